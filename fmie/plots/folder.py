"""The figures of a result folder."""

from pathlib import Path

from matplotlib.figure import Figure

from fmie.plots.curves import plot_curve_grid
from fmie.plots.drawing.quantities import recorded_quantities
from fmie.plots.drawing.style import save_figure
from fmie.plots.drawing.view import Result, Viewpoint, view_of
from fmie.plots.graph import plot_snapshots
from fmie.plots.matrices import plot_heatmap, plot_meeting_matrix, who_meets
from fmie.plots.names import FIGURE_NAMES, FORMATS
from fmie.plots.spread import plot_spread
from fmie.plots.tree import plot_tree
from fmie.support.errors import InputError
from fmie.support.files import PathLike, user_path


def write_figures(
    result: Result, folder: PathLike, *, format: str = "png", everything: bool = False
) -> list[Path]:
    """Write the figures graph, curves, age, spread and scores, where they apply.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    folder : str or path
        Figures of the same names in it are replaced.
    format : {"png", "svg", "pdf"}
    everything : bool
        Adds heatmap, meetings and tree.

    Returns
    -------
    list of pathlib.Path

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> [path.name for path in fmie.plots.write_figures(result, "figures", format="svg")]
    ['graph.svg', 'curves.svg', 'spread.svg']
    """
    if format not in FORMATS:
        raise InputError(f"Figures can be {', '.join(FORMATS)}, but not {format!r}.")
    view, folder = view_of(result), user_path(folder)
    figures = ((name, _figure(name, view, everything)) for name in FIGURE_NAMES)
    return [save_figure(figure, folder / f"{name}.{format}") for name, figure in figures if figure]


def _figure(name: str, view: Viewpoint, everything: bool) -> Figure | None:
    """The figure of that name, if it applies."""
    result, has_curves = view.result, bool(recorded_quantities(view.result))
    match name:
        case "graph" if has_curves:
            return plot_snapshots(view)
        case "curves" if has_curves:
            return plot_curve_grid(view)
        case "age" if "need" in result and "age" in result and {"age", "long_run_age"} & set(view.exact):
            return plot_curve_grid(view, quantity="age")
        case "heatmap" if everything and has_curves:
            return plot_heatmap(view)
        case "spread":
            return plot_spread(view)
        case "scores" if "log_loss" in result:
            from fmie.plots.scores import plot_calibration

            return plot_calibration(result)
        case "meetings" if everything and who_meets(view, view.scene.memories).any():
            return plot_meeting_matrix(view)
        case "tree" if everything and "event_time" in result and result.sizes["use"]:
            return plot_tree(view)
    return None
