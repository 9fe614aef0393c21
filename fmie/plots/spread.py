"""Agreement, consensus, and the effect and arrival of a use by distance, drawn with matplotlib."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fmie.plots.charts import (
    Chart,
    agreement_chart,
    arrival_chart,
    consensus_chart,
    distance_chart,
    spread_charts,
)
from fmie.plots.drawing.style import MUTED, axes_or_new, figure_of, literal, new_figure, styled
from fmie.plots.view import Result, view_of
from fmie.support.errors import InputError

_FORMATS = {"line": "-", "dotted": ":", "points": "o"}


@styled
def _draw(chart: Chart | None, ax: Axes | None, reason_for_none: str = "") -> Figure:
    if chart is None:
        raise InputError(reason_for_none)
    ax = axes_or_new(ax)
    for series in chart.series:
        if series.kind == "bars":
            half = (series.x[1] - series.x[0]) / 2
            ax.stairs(series.y, [series.x[0] - half, *series.x + half], fill=True, color=series.colour)
            ax.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        else:
            ax.plot(series.x, series.y, _FORMATS[series.kind], color=series.colour, label=series.name, ms=5)
    ax.set_title(chart.title, y=1)
    ax.set(xlabel=literal(chart.x_label), ylabel=literal(chart.y_label))
    if chart.y_range:
        ax.set_ylim(*chart.y_range)
    if chart.whole_x:
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    if chart.note:
        ax.set_title(chart.note, loc="right", y=1, size=8, color=MUTED)
    if any(series.name for series in chart.series):
        ax.legend()
    return figure_of(ax)


def plot_agreement(result: Result, *, ax: Axes | None = None) -> Figure:
    """The share of memories that hold the freshest value in their component, over time."""
    return _draw(agreement_chart(view_of(result)), ax)


def plot_consensus(result: Result, *, ax: Axes | None = None) -> Figure:
    """The distribution of consensus times, with the exact mean where theory gives it."""
    reason = "No replicate reached consensus. Raise `duration` or `meetings.rate`, or end the uses earlier."
    return _draw(consensus_chart(view_of(result)), ax, reason)


def plot_distance(result: Result, *, ax: Axes | None = None) -> Figure:
    """The network's mean effect over time at each distance from the used memories."""
    reason = "The effect by distance needs need or age recorded, and a used memory linked to an unused one."
    return _draw(distance_chart(view_of(result)), ax, reason)


def plot_arrival(result: Result, *, ax: Axes | None = None) -> Figure:
    """The mean time at which a single use reaches each distance, with the exact mean where known."""
    reason = "Arrival times need a run with a single use, long enough for it always to reach the neighbours."
    return _draw(arrival_chart(view_of(result)), ax, reason)


@styled
def plot_spread(result: Result) -> Figure:
    """Those of the agreement, consensus, distance and arrival charts that apply, in one figure."""
    charts = spread_charts(view_of(result))
    rows, columns = (2, 2) if len(charts) == 4 else (1, len(charts))
    width, height = 5.4 * columns, 3.9 * rows
    figure = new_figure(width, height, layout=None)
    edges = {"left": 0.85 / width, "right": 1 - 0.2 / width, "bottom": 0.6 / height, "top": 1 - 0.4 / height}
    grid = figure.add_gridspec(rows, columns, wspace=0.22, hspace=0.36, **edges)
    for place, chart in enumerate(charts):
        _draw(chart, figure.add_subplot(grid[place]))
    return figure
