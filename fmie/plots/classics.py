"""Draw a reproduced result."""

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fmie.classics.outcome import Outcome, Panel
from fmie.plots.drawing.style import MUTED, new_figure, plain_log_ticks, styled
from fmie.support.errors import InputError

STYLES: dict[str, dict] = {
    "line": {},
    "marked": {"marker": "o", "markersize": 4},
    "points": {"marker": "o", "markersize": 5, "linestyle": "none"},
    "cloud": {"marker": "o", "markersize": 3, "markeredgewidth": 0, "alpha": 0.35, "linestyle": "none"},
    "guide": {"color": MUTED, "linestyle": "--", "linewidth": 1, "zorder": 1},
}


@styled
def plot_outcome(outcome: Outcome) -> Figure:
    """Draw the panels of one item of `reproduce`, under its title and verdict."""
    if not outcome.panels:
        raise InputError(
            f"{outcome.title} was not run, so there is nothing to draw. {' '.join(outcome.notes)}"
        )
    columns = 3 if len(outcome.panels) > 4 else min(len(outcome.panels), 2)
    rows = -(-len(outcome.panels) // columns)
    figure = new_figure(2.8 + 3.6 * columns, 0.6 + 3.5 * rows)
    figure.suptitle(f"{outcome.title} ({outcome.verdict})", x=0.01, ha="left", fontweight="bold")
    for place, panel in enumerate(outcome.panels, start=1):
        _draw(figure.add_subplot(rows, columns, place), panel)
    return figure


def _draw(ax: Axes, panel: Panel) -> None:
    curves = [curve for curve in panel.curves if np.size(curve.x)]
    bars = sum(curve.style == "bars" for curve in curves)
    for place, curve in enumerate(curves):
        x, y = np.asarray(curve.x), np.asarray(curve.y)
        label = None if curve.label == panel.y_label else curve.label
        if curve.style == "bars":
            width, ticks = 0.6 / bars, np.arange(len(x))
            ax.bar(ticks + width * (place - (bars - 1) / 2), y, width, label=label)
            ax.set_xticks(ticks, x)
            ax.set_ymargin(0.15)  # room for the legend
        else:
            ax.plot(x, y, label=label, **STYLES[curve.style])
    ax.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
    if "x" in panel.log:
        ax.set_xscale("log")
        plain_log_ticks(ax.xaxis)
    elif all(np.asarray(curve.x).dtype.kind == "i" for curve in curves):
        ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if "y" in panel.log:
        ax.set_yscale("log")
        plain_log_ticks(ax.yaxis)
    if panel.y_range:
        ax.set_ylim(panel.y_range)
    if len(curves) > 1:
        ax.legend()
