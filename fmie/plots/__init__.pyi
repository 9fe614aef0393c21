from .classics import plot_outcome as plot_outcome
from .style import save_figure as save_figure
from .sweeps import plot_sweep as plot_sweep
from .sweeps import plot_sweep_courses as plot_sweep_courses
from .sweeps import write_sweep_figures as write_sweep_figures
