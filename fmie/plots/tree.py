"""Who passed a use to whom in the first replicate, from the result's event table."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fmie.plots.drawing.labels import shortened
from fmie.plots.drawing.quantities import time_label
from fmie.plots.drawing.style import FAINT, INK, MUTED, NETWORK, axes_or_new, figure_of, literal, styled
from fmie.plots.drawing.view import Result, Viewpoint, view_of
from fmie.support.errors import InputError

_MOST_ROWS = 60


@dataclass(frozen=True)
class Receipt:
    """When, and from whom, a memory first had a use."""

    time: float
    source: int
    """-1 for the use itself."""


def trace_use(view: Viewpoint, memory: str | None, time: float | None) -> dict[int, Receipt]:
    """When and from whom each memory first had a use, in order of time, the used memory first."""
    if "event_time" not in view.result:
        raise InputError('The tree needs the event table. Run again with "events" in `record`.')
    when, stamp, who, source = (
        view.result[f"event_{part}"].values for part in ("time", "stamp", "memory", "source")
    )
    uses = source < 0
    if memory is not None:
        uses &= who == view.positions(memory)[0]
    if time is not None:
        uses &= np.isclose(when, time)
    if not uses.any():
        raise InputError("The first replicate has no such use. Its uses are in `use_memory` and `use_time`.")
    passed = np.sort(stamp[source >= 0])
    reach = np.searchsorted(passed, stamp[uses], side="right") - np.searchsorted(passed, stamp[uses])
    use = np.flatnonzero(uses)[reach.argmax()]

    receipts = {int(who[use]): Receipt(float(when[use]), -1)}
    # Uses at one instant share a stamp, so an adoption counts only if it came from within the tree.
    rows = (stamp == stamp[use]) & (source >= 0)
    for at, taker, giver in zip(when[rows].tolist(), who[rows].tolist(), source[rows].tolist(), strict=True):
        if giver in receipts and taker not in receipts:
            receipts[taker] = Receipt(at, giver)
    return receipts


def _depth_first(receipts: dict[int, Receipt], memory: int) -> list[int]:
    """Later branches come first, so that no line crosses another."""
    takers = [taker for taker, receipt in receipts.items() if receipt.source == memory]
    return [memory, *(below for taker in reversed(takers) for below in _depth_first(receipts, taker))]


@styled
def plot_tree(
    result: Result, memory: str | None = None, time: float | None = None, *, ax: Axes | None = None
) -> Figure:
    """Draw who passed one use to whom in the first replicate.

    Parameters
    ----------
    result : xarray.Dataset or View
        Of a run with "events" in `record`.
    memory : str, optional
    time : float, optional
        These two pick the use. Of those that match, the one passed on most is drawn.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on, in place of a new figure.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 1, "record": ["events"]}))
    >>> fmie.plots.plot_tree(result).axes[0].get_title("left")
    'Who passed on the use of dog'
    """
    view = view_of(result)
    everyone = trace_use(view, memory, time)
    receipts = dict(list(everyone.items())[:_MOST_ROWS])
    order = _depth_first(receipts, next(iter(receipts)))
    names = [literal(shortened(name)) for name in view.names(np.array(order))]
    times = [receipts[taker].time for taker in order]

    ax = axes_or_new(ax, 7.5, 1.4 + 0.17 * max(len(order), 6))
    for row, taker in enumerate(order[1:], start=1):
        giver = order.index(receipts[taker].source)
        ax.plot([times[giver], times[row], times[row]], [giver, giver, row], color=MUTED, linewidth=1)
    ax.plot(times[1:], range(1, len(order)), "o", color=NETWORK, markersize=5)
    ax.plot(times[0], 0, "o", color=INK, markersize=7)
    ax.set_yticks(range(len(order)), names, size=8, color=INK)
    ax.tick_params("y", length=0)
    ax.grid(axis="y", color=FAINT, linewidth=0.5, linestyle=":")
    ax.spines["left"].set_visible(False)
    ax.set(xlabel=literal(time_label(view.result)), ylim=(len(order) - 0.4, -0.8))
    ax.set_title(f"Who passed on the use of {names[0]}")
    cut = f", first {len(order)} of {len(everyone):,} reached" if len(everyone) > len(order) else ""
    ax.set_title(f"first replicate{cut}", loc="right", size=8, color=MUTED)
    return figure_of(ax)
