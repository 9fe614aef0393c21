from .classics import plot_outcome as plot_outcome
from .style import save_figure as save_figure
