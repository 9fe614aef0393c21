"""Cut time into the windows whose uses are predicted."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fmie.burrell import Histories
from fmie.process.setup import Setup
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError

FEWEST_BY_DEFAULT, MOST_BY_DEFAULT = 50, 5000
MOST_WINDOWS, MOST_CELLS_IN_A_RUN = 1_000_000, 10**10
CHUNK_CELLS = 250_000

# Each window opens this share of its width early, so that a use stamped on its edge falls inside it, and
# after its prediction, however the stamp was rounded.
_LEAD = 1e-6


@dataclass(frozen=True)
class Windows:
    """Window k holds the uses from clock time k·width up to, but not including, (k + 1)·width.

    Window 0 is never scored: it may begin at creation, when nothing lies before it. Times given to and by
    the methods count from creation, `age` before time 0, as in a history.
    """

    width: float
    count: int
    age: float = 0.0

    @classmethod
    def of(cls, setup: Setup) -> "Windows":
        """As many whole windows as fit in the time for which the run has uses."""
        uses, span = setup.scenario.uses, setup.duration
        if uses.environment != "none" and uses.until is not None:
            span = min(span, max(uses.until, setup.log.span if setup.log else 0))
        elif uses.environment == "none" and setup.log:
            span = min(span, setup.log.span)
        if span <= 0:
            return cls(1.0, 0, setup.age)
        width = setup.scenario.scoring.window or default_width(
            span, setup.log.time if setup.log else np.empty(0)
        )
        steps = setup.given.time / width
        if setup.log and setup.shares_uses and np.abs(steps - steps.round()).max() < _LEAD:
            span += width  # The log names its windows, as a daily log does, so the last one is whole too.
        return cls(width, math.floor(min(span / width + _LEAD, 1e18)), setup.age)

    def opening(self, window: Ints) -> Floats:
        """The time at which each of these windows is predicted. A use at that very time is in the past."""
        return (window - _LEAD) * self.width + self.age

    def used(self, uses: Histories, kind: type = bool) -> sparse.csr_array:
        """Whether each history (row) has a use in each window (column); as `int`, how many."""
        window = np.searchsorted(self.opening(np.arange(self.count + 1)), uses.time) - 1
        row = np.repeat(np.arange(len(uses.b)), np.diff(uses.offsets))
        inside = (window >= 0) & (window < self.count)
        cells = row[inside], window[inside]
        return sparse.csr_array((np.ones(inside.sum(), kind), cells), shape=(len(uses.b), self.count))


def default_width(span: float, stamps: Floats) -> float:
    """One time unit, unless that gives too few or too many windows, or is finer than a log's `stamps`."""
    width = 1.0
    are_whole = len(stamps) > 0 and not (stamps % 1).any()
    while span / width < FEWEST_BY_DEFAULT and not are_whole:
        width /= 10
    steps = np.diff(np.unique(stamps))
    if len(steps) and len(stamps) > 1.1 * (len(steps) + 1):  # Ties show that the times were rounded.
        width = max(width, float(f"{steps.min():.12g}"))
    return width * max(1, math.ceil(span / width / MOST_BY_DEFAULT))


def chunks(memories: int, windows: int) -> list[range]:
    """Split the memories into runs whose cells (pairs of a memory and a window) fit in a few megabytes."""
    size = max(1, min(CHUNK_CELLS // windows, max(16, memories // 16)))
    return [range(start, min(start + size, memories)) for start in range(0, memories, size)]


def check_cells(memories: int, windows: Windows, most: int) -> None:
    """Refuse, before any work, more predictions than `most`."""
    if windows.count > MOST_WINDOWS or memories * windows.count > most:
        raise InputError(
            f"scoring.window: {windows.count:,} windows of length {windows.width:g} make "
            f"{memories * windows.count:,} predictions, and the limits are {MOST_WINDOWS:,} windows and "
            f"{most:,} predictions. Set a longer window, or use a smaller graph or a shorter time."
        )


def check_scored_run(setup: Setup) -> None:
    """Refuse a run whose scores, if it records them, take too many predictions."""
    if "scores" in setup.scenario.record:
        check_cells(len(setup.b) * setup.scenario.replicates, Windows.of(setup), MOST_CELLS_IN_A_RUN)
