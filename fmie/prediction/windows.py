"""Cut time into the windows whose uses are predicted."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fmie.arrays import Floats, Ints

FEWEST_BY_DEFAULT, MOST_BY_DEFAULT = 50, 5000

# Each window opens this share of its width early, so that a use stamped on its edge falls inside it, and
# after its prediction, however the stamp was rounded.
_LEAD = 1e-6


@dataclass(frozen=True)
class Windows:
    """Window k holds the uses from k·width up to, but not including, (k + 1)·width.

    Window 0 is never scored: it may begin at creation, when nothing lies before it.
    """

    width: float
    count: int

    @classmethod
    def covering(cls, span: float, width: float) -> "Windows":
        """As many whole windows as fit between time 0 and `span`."""
        return cls(width, max(0, math.floor(span / width + _LEAD)))

    def opening(self, window: Ints) -> Floats:
        """The clock time at which each of these windows is predicted."""
        return (window - _LEAD) * self.width

    def holding(self, time: Floats) -> Ints:
        """The window of each time. It is negative, or `count` and over, for a time outside them all."""
        return np.ceil(time / self.width + _LEAD).astype(np.int64) - 1

    def used(self, memory: Ints, time: Floats, memories: int) -> sparse.csr_array:
        """Whether each memory (row) was used in each window (column)."""
        window = self.holding(time)
        inside = (window >= 0) & (window < self.count)
        cells = memory[inside], window[inside]
        return sparse.csr_array((np.ones(inside.sum(), bool), cells), shape=(memories, self.count))


def default_width(span: float, stamps: Floats) -> float:
    """One time unit, unless that gives too few or too many windows, or is finer than a log's `stamps`."""
    width = 1.0
    while span / width < FEWEST_BY_DEFAULT:
        width /= 10
    steps = np.diff(np.unique(stamps))
    if len(steps) and len(stamps) > 1.1 * (len(steps) + 1):  # Ties show that the times were rounded.
        width = max(width, float(f"{steps.min():.12g}"))
    return width * max(1, math.ceil(span / width / MOST_BY_DEFAULT))
