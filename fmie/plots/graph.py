"""The graph with its memories coloured by a quantity: at one time, or side by side at several."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fmie.plots.drawing.canvas import Drawing, Sheet
from fmie.plots.drawing.colour_bar import colour_scale, draw_colour_bar
from fmie.plots.drawing.quantities import condition_index, measure, quantity_of, time_text
from fmie.plots.drawing.style import MUTED, figure_of, styled
from fmie.plots.drawing.view import Result, view_of
from fmie.support.errors import InputError

_MOST_SNAPSHOTS = 12


@styled
def plot_graph(
    result: Result,
    time: float | None = None,
    quantity: str | None = None,
    *,
    condition: str = "network",
    ax: Axes | None = None,
) -> Figure:
    """Draw the graph at one time, with its memories coloured by a quantity.

    The colour scale spans both conditions and the whole run, so that any two drawings can be compared.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    time : float, optional
        Snaps to the nearest frame. By default the frame in which network and baseline differ most.
    quantity : str, optional
        "need", "ratio", "share", "share_ratio", "age", "latency" or "recall". By default need, or age if need
        was not recorded.
    condition : {"network", "baseline"}
    ax : matplotlib.axes.Axes, optional
        Axes to draw on, in place of a new figure.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> fmie.plots.plot_graph(result, time=2, quantity="ratio").axes[0].get_title("left")
    'Network ÷ baseline, time 2'
    """
    view = view_of(result)
    shown, side = quantity_of(view.result, quantity), condition_index(condition)
    frame = view.telling_frame if time is None else view.frame_at(time)
    values = measure(view.result, shown, view.scene.memories, np.append(view.frames(200), frame)).value
    scale = colour_scale(shown, values)
    if ax is None:
        sheet = Sheet(1, 1, 5.6, view.caption)
        ax, bar = sheet.panel(0, 0), sheet.bar(0, 0)
    else:
        bar = ax.inset_axes((1.03, 0.1, 0.03, 0.8))
        ax.text(0, 0, textwrap.fill(view.scene.note, 70), size=7, color=MUTED, va="top")
    Drawing(ax, view, scale).show(values[side, -1], frame, side)
    ax.set_title(f"{shown.panel_title(side)}, {time_text(view.result, frame)}")
    draw_colour_bar(bar, scale, shown, shown.label(view.result))
    return figure_of(ax)


@styled
def plot_snapshots(
    result: Result, times: Sequence[float] | None = None, quantities: str | Sequence[str] | None = None
) -> Figure:
    """Draw the graph at several times.

    A ratio takes one row. Any other quantity takes one for each condition, on one colour scale.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    times : list of float, optional
        Up to 12; by default four round the frame in which network and baseline differ most.
    quantities : str or list of str, optional
        As for `plot_graph`; by default need and ratio.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> figure = fmie.plots.plot_snapshots(result, [0, 2, 10], "ratio")
    >>> len(figure.axes)  # three graphs and a colour bar
    4
    """
    view = view_of(result)
    frames = view.key_frames if times is None else np.array([view.frame_at(time) for time in times])
    if not 0 < len(frames) <= _MOST_SNAPSHOTS:
        raise InputError(
            f"Give 1 to {_MOST_SNAPSHOTS} times, not {len(frames)}. For more, make an animation."
        )
    if quantities is None:
        quantities = ["need", "ratio"] if "need" in view.result else ["age"]
    shown = [
        quantity_of(view.result, key) for key in ([quantities] if isinstance(quantities, str) else quantities)
    ]
    sides = [1 if quantity.scale == "ratio" else 2 for quantity in shown]

    sheet = Sheet(sum(sides), len(frames), 3.6, view.caption)
    for quantity, count, top in zip(shown, sides, np.cumsum([0, *sides]), strict=False):
        values = measure(view.result, quantity, view.scene.memories, frames).value
        scale = colour_scale(quantity, values)
        draw_colour_bar(sheet.bar(top, top + count - 1), scale, quantity, quantity.label(view.result))
        for side, column in np.ndindex(count, len(frames)):
            ax, frame = sheet.panel(top + side, column), int(frames[column])
            Drawing(ax, view, scale).show(values[side, column], frame, side)
            ax.set_title(f"{quantity.panel_title(side)}, {time_text(view.result, frame)}", y=1)
    return sheet.figure
