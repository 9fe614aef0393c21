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

_BEST_SHARE = 0.75
"""About the share to fit on that asks for the fewest uses."""
_PARTS = 100
_UNRECORDED, _RECORDED = 0.03, 0.1
"""A stretch's uses as a share of the usual number: below the first it is taken as unrecorded."""
_MOST_UNRECORDED = 0.1


def first_later_window(uses: Ints, share: float, windows: Windows, is_log: bool = True) -> int:
    """The window that follows those holding the first `share` of the uses, given the uses in each window."""
    split, shortfall = _split(uses, share)
    if not shortfall:
        return split
    remedy = "Use a longer log" if is_log else "Set a longer duration"
    if not _split(uses, _BEST_SHARE)[1]:
        remedy = f"Set train to {_BEST_SHARE}"
    elif uses.sum() >= FEWEST_EARLIER_USES + FEWEST_LATER_USES:
        remedy += f" or, if the times allow, a scoring.window shorter than {windows.width:g}"
    raise InputError(f"The {'log' if is_log else 'run'} is too short to fit. {shortfall} {remedy}.")


def _split(uses: Ints, share: float) -> tuple[int, str]:
    """The first later window, and what the parts lack, if anything."""
    running = np.cumsum(np.append(0, uses))
    split = int(np.searchsorted(running, share * running[-1]))
    earlier, later = int(uses[1:split].sum()), int(uses[split:].sum())
    parts = max(0, split - 1), len(uses) - split
    if earlier >= FEWEST_EARLIER_USES and later >= FEWEST_LATER_USES and min(parts) >= BLOCKS:
        return split, ""
    return split, (
        f"It gives {earlier:,} uses in {parts[0]:,} windows to fit on, and {later:,} in {parts[1]:,} to "
        f"score. The parts need {FEWEST_EARLIER_USES} and {FEWEST_LATER_USES} uses, and {BLOCKS} windows "
        "each; a memory counts once in a window."
    )


def check_recorded(log: UseLog, windows: Windows, share: float = 0.7) -> None:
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
    kept = (log.time >= start) & (log.time <= end)
    cells = np.unique([(log.time[kept] - start) // windows.width, log.memory[kept]], axis=1)
    remedy = (
        f"Set `start` and `end` under [uses] to a well-recorded part, such as start = {show(start)} and "
        f"end = {show(end)}, which holds {kept.sum() / len(time):.0%} of the uses."
    )
    if shortfall := _split(np.bincount(cells[0].astype(int)), share)[1]:
        remedy = (
            f"Its best-recorded part, from {show(start)} to {show(end)}, is too short to fit. {shortfall}"
        )
    raise InputError(
        f"{1 - recorded.mean():.0%} of the log's span has almost no uses. If nothing was recorded then, a "
        f"fit would mistake that for disuse. {remedy}"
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
