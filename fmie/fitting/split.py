"""Divide a log into an earlier part to fit and a later part to score, or say why it cannot be."""

from functools import partial

import numpy as np

from fmie.prediction.intervals import BLOCKS
from fmie.prediction.windows import Windows
from fmie.support.arrays import Ints
from fmie.support.errors import InputError
from fmie.tables import UseLog
from fmie.tables.clock import UNITS

FEWEST_EARLIER_USES, FEWEST_LATER_USES = 100, 30

_PARTS = 100
_UNRECORDED, _RECORDED = 0.03, 0.1
"""A stretch's uses as a share of the usual number: below the first it is taken as unrecorded."""
_MOST_UNRECORDED = 0.1


def first_later_window(uses: Ints, share: float, windows: Windows) -> int:
    """The window that follows those holding the first `share` of the uses, given the uses in each window."""
    running = np.cumsum(np.append(0, uses))
    split = int(np.searchsorted(running, share * running[-1]))
    earlier, later = int(uses[1:split].sum()), int(uses[split:].sum())
    parts = max(0, split - 1), windows.count - split
    if earlier < FEWEST_EARLIER_USES or later < FEWEST_LATER_USES or min(parts) < BLOCKS:
        raise InputError(
            f"The log is too short to fit. It gives {earlier:,} uses in {parts[0]:,} windows to fit on, and "
            f"{later:,} in {parts[1]:,} to score. The parts need {FEWEST_EARLIER_USES} and "
            f"{FEWEST_LATER_USES} uses, and {BLOCKS} windows each; a memory counts once in a window. Use a "
            f"longer log or, if its times allow, a scoring.window shorter than {windows.width:g}."
        )
    return split


def check_recorded(log: UseLog, windows: Windows) -> None:
    """Refuse a log much of which is nearly empty."""
    span = windows.count * windows.width
    time, show = log.time[log.time <= span], partial(_as_in_log, log)
    parts = max(1, min(len(time) // 30, windows.count, _PARTS))
    edges = np.linspace(0, windows.count, parts + 1).round() * windows.width
    counts = np.histogram(time, edges)[0]
    if not counts.any():
        return
    # The usual count is the one that the median use sees, which no amount of empty time can lower.
    usual = np.quantile(counts, 0.5, weights=counts, method="inverted_cdf")
    unrecorded = counts < _UNRECORDED * usual
    # Nights and weekends are a log's rhythm, and no gap in it, so a stretch must span several parts.
    runs = [run for run in _runs(unrecorded) if len(run) >= 3]
    if sum(map(len, runs)) <= _MOST_UNRECORDED * parts:
        return
    recorded = np.ones(parts, bool)
    for run in runs:
        recorded[run] = False
    best = max(_runs(recorded), key=lambda run: counts[run].sum())
    dense = best[counts[best] >= _RECORDED * usual] if counts[best].max() >= usual else best
    inside = time[(time >= edges[dense[0]]) & (time <= edges[dense[-1] + 1])]
    start, end = np.quantile(inside, [0.005, 0.995], method="nearest")
    raise InputError(
        f"{1 - recorded.mean():.0%} of the log's span has almost no uses. If nothing was recorded then, a "
        "fit would mistake that for disuse. Set `start` and `end` under [uses] to a well-recorded part, "
        f"such as start = {show(start)} and end = {show(end)}, which holds "
        f"{np.mean((time >= start) & (time <= end)):.0%} of the uses."
    )


def _as_in_log(log: UseLog, time: float) -> str:
    """A time as `start` and `end` take it."""
    try:
        return f"{float(log.origin) + time:.12g}"
    except ValueError:
        moment = np.datetime64(log.origin, "us") + np.timedelta64(
            round(time * UNITS[log.unit or "day"]), "us"
        )
        return f'"{np.datetime_as_string(moment, "s").removesuffix("T00:00:00")}"'


def _runs(flags: np.ndarray) -> list[Ints]:
    places = np.flatnonzero(flags)
    return np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
