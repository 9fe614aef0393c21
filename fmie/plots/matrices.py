"""Two grids of colour: memory by time, and the meeting matrix N."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from fmie.plots.drawing.colour_bar import colour_scale, draw_colour_bar
from fmie.plots.drawing.labels import shortened
from fmie.plots.drawing.quantities import Quantity, condition_index, measure, quantity_of, time_label
from fmie.plots.drawing.style import INK, MUTED, axes_or_new, figure_of, footnote, literal, styled
from fmie.plots.drawing.view import Names, Result, Viewpoint, view_of
from fmie.process.rates import Pace
from fmie.results.links import starting_links
from fmie.results.provenance import scenario_of
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError

_MOST_NAMED = 60
_MEETING_RATE = Quantity("rate", "Rate of calls", "per {time}", "log")


def _rows(view: Viewpoint, memories: Names) -> Ints:
    """The memories named, or else the drawn ones from the used memory outwards."""
    if memories is not None:
        return view.positions(memories)
    drawn = view.scene.memories
    return drawn[
        np.lexsort((pd.Index(view.prominent).get_indexer(drawn) % len(view.prominent), view.distance[drawn]))
    ]


def _name_ticks(axis: Axis, view: Viewpoint, rows: Ints) -> None:
    places = np.arange(0, len(rows), -(-len(rows) // _MOST_NAMED))
    labels = [literal(shortened(name)) for name in view.names(rows[places])]
    axis.set_ticks(places, labels, size=8, color=INK)
    axis.set_tick_params(length=0)


def _state_selection(ax: Axes, view: Viewpoint, rows: Ints) -> None:
    if len(rows) < view.count:
        ax.set_title(f"{len(rows):,} of {view.count:,} memories", loc="right", size=8, color=MUTED)


@styled
def plot_heatmap(
    result: Result,
    memories: Names = None,
    quantity: str | None = None,
    *,
    condition: str = "network",
    ax: Axes | None = None,
) -> Figure:
    """Draw a row of colour over time for each memory.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    memories : str or list of str, optional
        By default those of the drawn graph, from the used memory outwards.
    quantity : str, optional
        "need", "ratio", "share", "share_ratio", "age", "latency" or "recall". By default ratio, or age if
        need was not recorded.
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
    >>> fmie.plots.plot_heatmap(result).axes[0].get_title("left")
    'Network ÷ baseline'
    """
    view = view_of(result)
    shown, side = quantity_of(view.result, quantity, "ratio"), condition_index(condition)
    rows, frames = _rows(view, memories), view.frames(2000)
    values = measure(view.result, shown, rows, frames).value
    scale = colour_scale(shown, values)
    ax = axes_or_new(ax, 8, 1.6 + 0.15 * np.clip(len(rows), 6, _MOST_NAMED))
    colours: dict[str, Any] = {"norm": scale.norm, "cmap": scale.cmap, "rasterized": True}
    ax.pcolormesh(view.times[frames], np.arange(len(rows)), values[side].T, shading="nearest", **colours)
    ax.set(
        xlabel=literal(time_label(view.result)), ylim=(len(rows) - 0.5, -0.5), title=shown.panel_title(side)
    )
    if memories is None and len(steps := np.flatnonzero(view.distance[rows][1:] > view.distance[rows][:-1])):
        ax.hlines(steps + 0.5, 0, 1, transform=ax.get_yaxis_transform(), color=INK, linewidth=0.5)
        ax.set_ylabel("Memories, grouped by links from a use")
    _name_ticks(ax.yaxis, view, rows)
    footnote(ax, view.sampling)
    _state_selection(ax, view, rows)
    draw_colour_bar(ax.inset_axes((1.02, 0, 0.025, 1)), scale, shown, shown.label(view.result))
    return figure_of(ax)


def who_meets(view: Viewpoint, memories: Ints) -> Floats:
    """The rows and columns of N that belong to some memories."""
    # Weights are scaled and balanced over the whole graph, not over the part that is drawn.
    result = view.result
    pace = Pace(starting_links(result), result["desirability"].values, scenario_of(result).meetings)
    return pace.matrix()[memories][:, memories].toarray()


@styled
def plot_meeting_matrix(result: Result, memories: Names = None, *, ax: Axes | None = None) -> Figure:
    """Draw N at the start of the first replicate: how often each row calls on each column.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    memories : str or list of str, optional
        By default those of the drawn graph.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on, in place of a new figure.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> fmie.plots.plot_meeting_matrix(result).axes[0].images[0].get_array().shape
    (22, 22)
    """
    view = view_of(result)
    rows = _rows(view, memories)
    rates = np.ma.masked_equal(who_meets(view, rows), 0)
    if not rates.count():
        raise InputError(
            "These memories never meet, so the meeting matrix is empty. Check links and meetings.rate."
        )
    scale = colour_scale(_MEETING_RATE, rates.compressed()[:, None])
    side = 3.2 + 0.13 * np.clip(len(rows), 10, _MOST_NAMED)
    ax = axes_or_new(ax, side + 1, side)
    image = ax.imshow(rates, cmap=scale.cmap.with_extremes(bad="#F3F4F6"), norm="log", interpolation="none")
    image.set_clim(*scale.get_clim())
    ax.set(xlabel="Memory called on, j", ylabel="Caller, i", title="Meeting matrix N at the start")
    for axis in (ax.xaxis, ax.yaxis):
        _name_ticks(axis, view, rows)
    ax.tick_params("x", labelrotation=90)
    _state_selection(ax, view, rows)
    draw_colour_bar(ax.inset_axes((1.03, 0, 0.03, 1)), scale, _MEETING_RATE, _MEETING_RATE.label(view.result))
    return figure_of(ax)
