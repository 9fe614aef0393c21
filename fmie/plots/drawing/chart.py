"""A Chart, drawn with matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from fmie.plots.drawing.style import MUTED, literal, plain_log_ticks
from fmie.results.chart import Chart, Curve

_LINES: dict[str, dict[str, Any]] = {
    "line": {},
    "dotted": {"linestyle": ":"},
    "marked": {"marker": "o", "markersize": 4},
    "points": {"marker": "o", "markersize": 5, "linestyle": "none"},
    "cloud": {"marker": "o", "markersize": 3, "markeredgewidth": 0, "alpha": 0.35, "linestyle": "none"},
    "guide": {"color": MUTED, "linestyle": "--", "linewidth": 1, "zorder": 1},
}


def draw_chart(ax: Axes, chart: Chart) -> None:
    """Draw the curves, their margins, the titles and, for more than one curve, a legend."""
    curves = [curve for curve in chart.curves if np.size(curve.x)]
    bars = sum(curve.style == "bars" for curve in curves)
    for place, curve in enumerate(curves):
        x, y = np.asarray(curve.x), np.asarray(curve.y)
        label = "" if curve.label == chart.y_label else curve.label
        if curve.style == "bars":
            width, ticks = 0.6 / bars, np.arange(len(x))
            ax.bar(ticks + width * (place - (bars - 1) / 2), y, width, yerr=curve.margin, label=label)
            ax.set_xticks(ticks, x)
            ax.set_ymargin(0.15)  # room for the legend
        elif curve.style == "histogram":
            half = (x[1] - x[0]) / 2
            ax.stairs(y, [x[0] - half, *x + half], fill=True, color=curve.colour)
            ax.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        else:
            draw_line(ax, curve, label)
    mark_interventions(ax, chart.interventions)
    ax.set_title(chart.title, y=1)
    ax.set_title(literal(chart.note), loc="right", y=1, size=8, color=MUTED)
    ax.set(xlabel=literal(chart.x_label), ylabel=literal(chart.y_label))
    if all(np.asarray(curve.x).dtype.kind == "i" for curve in curves):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    for name in chart.log:
        ax.set(**{f"{name}scale": "log"})
        plain_log_ticks(getattr(ax, f"{name}axis"))
    if chart.y_range:
        ax.set_ylim(chart.y_range)
    if len(curves) + len(chart.interventions) > 1 and ax.get_legend_handles_labels()[0]:
        ax.legend()


def mark_interventions(ax: Axes, times: Sequence[float]) -> None:
    """Draw an upright dash-dotted line at each time."""
    if ends := [[(time, 0), (time, 1)] for time in times]:
        lines = LineCollection(ends, colors=MUTED, lw=0.8, ls="-.", transform=ax.get_xaxis_transform())
        ax.add_collection(lines, autolim=False).set_label("intervention")


def draw_line(ax: Axes, curve: Curve, label: str = "") -> None:
    """Draw a line with its band, or points with their bars."""
    look: dict[str, Any] = {"color": curve.colour, **_LINES[curve.style]}
    (line,) = ax.plot(curve.x, curve.y, label=label, **look)
    ends = np.subtract(curve.y, curve.margin), np.add(curve.y, curve.margin)
    if curve.style == "points":
        ax.vlines(curve.x, *ends, color=line.get_color(), linewidth=1)
    elif np.isfinite(curve.margin).any():
        ax.fill_between(curve.x, *ends, color=line.get_color(), alpha=0.2, linewidth=0)
