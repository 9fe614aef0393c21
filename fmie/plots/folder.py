"""The figures of a result folder."""

from collections.abc import Callable, Iterator
from pathlib import Path

from matplotlib.figure import Figure

from fmie.plots.curves import plot_curve_grid
from fmie.plots.drawing.style import FORMATS, save_figure
from fmie.plots.graph import plot_snapshots
from fmie.plots.matrices import plot_heatmap, plot_meeting_matrix, who_meets
from fmie.plots.quantities import recorded_quantities
from fmie.plots.spread import plot_spread
from fmie.plots.tree import plot_tree
from fmie.plots.view import Result, View, view_of
from fmie.support.errors import InputError


def write_figures(
    result: Result, folder: str | Path, *, format: str = "png", everything: bool = False
) -> list[Path]:
    """Write graph, curves, age, spread and scores, where they apply, and return their paths.

    `everything` adds heatmap, meetings and tree.
    """
    if format not in FORMATS:
        raise InputError(f"Figures can be {', '.join(FORMATS)}, but not {format!r}.")
    view, folder = view_of(result), Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    return [save_figure(plot(view), folder / f"{name}.{format}") for name, plot in _plots(view, everything)]


def _plots(view: View, everything: bool) -> Iterator[tuple[str, Callable[[View], Figure]]]:
    result = view.result
    if recorded_quantities(result):
        yield "graph", plot_snapshots
        yield "curves", plot_curve_grid
        if "need" in result and "age" in result and {"age", "long_run_age"} & set(view.exact):
            yield "age", lambda view: plot_curve_grid(view, quantity="age")
        if everything:
            yield "heatmap", plot_heatmap
    yield "spread", plot_spread
    if "log_loss" in result:
        from fmie.plots.scores import plot_calibration

        yield "scores", lambda view: plot_calibration(view.result)
    if everything and who_meets(view, view.scene.memories).any():
        yield "meetings", plot_meeting_matrix
    if everything and "event_time" in result and result.sizes["use"]:
        yield "tree", plot_tree
