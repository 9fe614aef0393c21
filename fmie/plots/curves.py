"""Memories over time, network against baseline, with confidence bands, uses and exact values."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fmie.plots.drawing.chart import draw_line, mark_interventions
from fmie.plots.drawing.labels import shortened
from fmie.plots.drawing.quantities import (
    WIDE_RANGE,
    Quantity,
    distance_text,
    measure,
    quantity_of,
    time_label,
)
from fmie.plots.drawing.style import (
    CONDITION_COLOURS,
    CONDITION_LINES,
    INK,
    MUTED,
    PALETTE,
    axes_or_new,
    figure_of,
    footnote,
    grid_of_axes,
    literal,
    plain_log_ticks,
    styled,
)
from fmie.plots.drawing.view import Names, Result, Viewpoint, view_of
from fmie.results.conditions import CONDITIONS
from fmie.support.arrays import Ints
from fmie.support.errors import InputError

_MOST_FRAMES = 4000
_MOST_PANELS = 36


def telling_memories(view: Viewpoint, count: int) -> Ints:
    """The first in rank at each of the nearest distances from a use, then the last."""
    ranked = view.prominent
    distance = view.distance[ranked]
    most = np.unique(distance, return_index=True)[1][: count - 1]
    least = len(ranked) - 1 - np.unique(distance[::-1], return_index=True)[1]
    first = np.arange(min(count, len(ranked)))
    # The last that were ranked are the least affected only if all were ranked.
    places = pd.unique(
        np.concatenate([most, first[:2], least if len(ranked) == view.count else most, first])
    )[:count]
    return ranked[places[np.lexsort((places, distance[places]))]]


class _Curves:
    """The curves of some memories, drawn one at a time, and the legend that they come to need."""

    def __init__(self, view: Viewpoint, quantity: Quantity, memories: Ints) -> None:
        self.view, self.quantity = view, quantity
        frames = view.frames(_MOST_FRAMES)
        self.times = view.times[frames]
        self.measured = measure(view.result, quantity, memories, frames)
        self.peaks = [view.peak(memory, quantity) for memory in memories]
        self.uses = view.use_times(memories)
        self.exact = view.exact_age(memories, frames) if quantity.key == "age" else None

    def draw(self, ax: Axes, column: int, colour: str | None = None) -> None:
        """Draw one memory in both conditions."""
        value, low, high = self.measured
        for side, condition in enumerate(CONDITIONS):
            shade = colour or CONDITION_COLOURS[condition]
            if side and self.quantity.scale == "ratio" and colour:
                shade = MUTED
            if self.view.replicates > 1:
                band = low[side, :, column], high[side, :, column]
                ax.fill_between(self.times, *band, color=shade, alpha=0.2, linewidth=0)
            width = 1.8 if len(self.times) < 300 else 1
            ax.plot(self.times, value[side, :, column], CONDITION_LINES[condition], color=shade, lw=width)
        if self.exact:
            ax.plot(self.times, self.exact[1][:, column], ":", color=INK, linewidth=1.3)
        if peak := self.peaks[column]:
            draw_line(ax, peak._replace(colour=colour or peak.colour))
        if len(uses := self.uses[column]):
            (marks,) = ax.plot(uses, np.full(len(uses), 0.02), "|", transform=ax.get_xaxis_transform())
            marks.set(color=colour or INK, markersize=9, markeredgewidth=1.4, clip_on=False, in_layout=False)

    def finish(self, ax: Axes, shared_by_all: bool) -> None:
        """Mark interventions and choose the scale, once the curves are on the axes."""
        mark_interventions(ax, self.view.intervention_times)
        over = None if shared_by_all else (0, 1)
        values = self.measured.value
        if self.quantity.scale != "linear" and np.any(values.max(over) > WIDE_RANGE * values.min(over)):
            ax.set_yscale("log")
            plain_log_ticks(ax.yaxis)
        elif self.quantity.scale == "log":
            ax.set_ylim(0, 1.03 * ax.get_ylim()[1])

    def legend(self, colour: str | None = None) -> list[Line2D | Patch]:
        """An entry for each kind of mark that was drawn."""
        entries: list[Line2D | Patch] = [
            Line2D([], [], color=colour or CONDITION_COLOURS[name], ls=CONDITION_LINES[name], label=name)
            for name in CONDITIONS
        ]
        if self.view.replicates > 1:
            entries.append(
                Patch(
                    color=MUTED,
                    alpha=0.25,
                    linewidth=0,
                    label="at least " * self.quantity.of_total + "95% confidence",
                )
            )
        if self.exact:
            entries.append(Line2D([], [], color=INK, linestyle=":", label=self.exact[0]))
        if peak := next(filter(None, self.peaks), None):
            entries.append(Line2D([], [], color=colour or peak.colour, ls="", marker="o", label=peak.label))
        if self.view.interventions:
            entries.append(Line2D([], [], color=MUTED, linewidth=0.8, linestyle="-.", label="intervention"))
        if any(map(len, self.uses)):
            entries.append(
                Line2D([], [], color=INK, ls="", marker="|", mew=1.4, ms=9, label=self.view.uses_label)
            )
        return entries


@styled
def plot_curves(
    result: Result, memories: Names = None, quantity: str | None = None, *, ax: Axes | None = None
) -> Figure:
    """Draw up to seven memories over time on one pair of axes, network against baseline.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    memories : str or list of str, optional
        By default four, from the used one outwards.
    quantity : str, optional
        "need", "ratio", "share", "share_ratio", "age", "latency" or "recall". By default need, or age if need
        was not recorded.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on, in place of a new figure.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> fmie.plots.plot_curves(result, ["cat", "meows"], "latency").axes[0].get_ylabel()
    'Latency (ms)'
    """
    view = view_of(result)
    shown = quantity_of(view.result, quantity)
    chosen = telling_memories(view, 4) if memories is None else view.positions(memories)
    if len(chosen) > len(PALETTE):
        raise InputError(
            f"More than {len(PALETTE)} memories cannot be told apart by colour. Use plot_curve_grid."
        )
    names = [literal(shortened(name)) for name in view.names(chosen)]
    curves = _Curves(view, shown, chosen)
    ax = axes_or_new(ax, 6.4 if len(chosen) == 1 else 7.6)
    if len(chosen) == 1:
        curves.draw(ax, 0)
        ax.set_title(names[0])
        ax.legend(handles=curves.legend())
    else:
        for column in range(len(chosen)):
            curves.draw(ax, column, PALETTE[column])
        entries = [Patch(color=colour) for colour in PALETTE[: len(chosen)]] + curves.legend(MUTED)
        labels = names + [str(entry.get_label()) for entry in entries[len(names) :]]
        ax.legend(entries, labels, loc="upper left", bbox_to_anchor=(1, 1))
    curves.finish(ax, shared_by_all=True)
    footnote(ax, view.sampling)
    ax.set(xlabel=literal(time_label(view.result)), ylabel=literal(shown.label(view.result)))
    return figure_of(ax)


@styled
def plot_curve_grid(result: Result, memories: Names = None, quantity: str | None = None) -> Figure:
    """Draw up to 36 memories over time, each in a panel of its own.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    memories : str or list of str, optional
        By default six, from the used one outwards.
    quantity : str, optional
        "need", "ratio", "share", "share_ratio", "age", "latency" or "recall". By default need, or age if need
        was not recorded.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> fmie.plots.plot_curve_grid(result, ["cat", "meows"]).axes[0].get_title("left")
    'cat (2 links away)'
    """
    view = view_of(result)
    shown = quantity_of(view.result, quantity)
    chosen = telling_memories(view, 6) if memories is None else view.positions(memories)
    if len(chosen) > _MOST_PANELS:
        raise InputError(
            f"A grid holds {_MOST_PANELS} memories, not {len(chosen)}. Use plot_heatmap for more."
        )
    columns = min(len(chosen), 2 if len(chosen) == 4 else 3)
    axes = grid_of_axes(len(chosen), columns, 3.7, 2.85, heading=0.55)
    curves = _Curves(view, shown, chosen)
    distances = view.distance[chosen]
    for place, (ax, name) in enumerate(zip(axes, view.names(chosen), strict=True)):
        curves.draw(ax, place)
        ax.locator_params(nbins=5)
        curves.finish(ax, shared_by_all=False)
        where = f" ({distance_text(distances[place])})" if len(set(distances)) > 1 else ""
        ax.set_title(literal(shortened(name, 37 - len(where))) + where, y=1, size=10)
        if place % columns == 0:
            ax.set_ylabel(literal(shown.label(view.result)))
        if place + columns >= len(chosen):
            ax.set_xlabel(literal(time_label(view.result)))
    figure = figure_of(axes[0])
    key: dict[str, Any] = {
        "title": literal(view.sampling),
        "title_fontsize": 9,
        "ncols": 6 if columns > 2 else 3,
    }
    figure.legend(handles=curves.legend(), loc="upper center", **key)
    return figure
