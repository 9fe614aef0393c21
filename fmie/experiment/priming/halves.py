"""Ratios of need to the baseline, summed apart over the even and the odd replicates.

The largest of many noisy means is too high. So the even replicates choose (a time, a memory), and the odd
ones, which had no part in that, measure what was chosen.

Arrivals are all or nothing, so a small sample may show too little spread, or none. The measuring half's
variance is therefore the larger of its own and that of both halves. Each error also allows for an outcome
that was not seen: by the rule of three, up to 3/n of all replicates could be at the baseline.

Where need falls steeply, the highest mean may rest on one or two early arrivals, which the other half cannot
confirm. So a peak is looked for among the times at which the rise is clear, if there are any.
"""

from typing import NamedTuple

import numpy as np

from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import cached_kernel
from fmie.support.threads import slices

CHOOSING, MEASURING = range(2)
CLEAR = 5
"""In standard errors."""
_ROWS_AT_ONCE = 1000  # keeps the scratch arrays small


class Estimate(NamedTuple):
    """Mean ratios with their standard errors."""

    mean: Floats
    sem: Floats


class Halves:
    """Sums for a table of cases (rows) and times (columns). A row's count may differ from another's."""

    def __init__(self, rows: int, times: int) -> None:
        self._counts = np.zeros((2, rows))
        self._sums, self._squares = np.zeros((2, 2, rows, times))

    def add(self, rows: slice, first: int, ratios: Floats) -> None:
        """Take in `ratios` on [row, replicate, time], for the replicates from `first` on. NaN is left out."""
        _add(self._counts, self._sums, self._squares, rows.start, first, ratios)

    def peaks(self) -> Ints:
        """For each row, the time at which the choosing half is highest, of those at which it is clear."""
        peaks = np.empty(self._counts.shape[1], np.int64)
        for rows in slices(len(peaks), _ROWS_AT_ONCE):
            count, sums = self._counts[CHOOSING, rows, np.newaxis], self._sums[CHOOSING, rows]
            ratio = _estimate(count, sums, _variance(count, sums, self._squares[CHOOSING, rows]))
            clear = ratio.mean - 1 > CLEAR * ratio.sem
            peaks[rows] = np.where(clear | ~clear.any(axis=1, keepdims=True), sums, -np.inf).argmax(axis=1)
        return peaks

    def at(self, half: int, times: Ints | int) -> Estimate:
        """One half's estimate for each row, at a time for each. It is NaN with fewer than two replicates."""
        rows = np.arange(self._counts.shape[1])
        counts = np.where(self._counts > 1, self._counts, np.nan)
        sums, squares = self._sums[:, rows, times], self._squares[:, rows, times]
        variance = _variance(counts[half], sums[half], squares[half])
        if half == MEASURING:
            variance = np.maximum(
                variance, _variance(*(each.sum(axis=0) for each in (counts, sums, squares)))
            )
        return _estimate(counts[half], sums[half], variance)


def _estimate(count: Floats, total: Floats, variance: Floats) -> Estimate:
    rise = total / count
    return Estimate(1 + rise, np.sqrt(variance / count + (1.5 * rise / count) ** 2))


def _variance(count: Floats, total: Floats, squares: Floats) -> Floats:
    return np.maximum(squares - total**2 / count, 0) / (count - 1)


@cached_kernel()
def _add(counts: Floats, sums: Floats, squares: Floats, start: int, first: int, ratios: Floats) -> None:
    for row in range(len(ratios)):
        for replicate in range(ratios.shape[1]):
            if np.isnan(ratios[row, replicate, 0]):
                continue
            half = (first + replicate) % 2
            counts[half, start + row] += 1
            for time in range(ratios.shape[2]):
                rise = ratios[row, replicate, time] - 1
                sums[half, start + row, time] += rise
                squares[half, start + row, time] += rise * rise
