"""Intervals for scores whose windows depend on their neighbours, by the method of batch means."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from fmie.support.arrays import Floats, Ints

BLOCKS = 10
LEVEL = 0.95


class Interval(NamedTuple):
    """An estimate and its 95% interval."""

    value: float
    low: float
    high: float


def block_of(window: Ints, first: int, stop: int) -> Ints:
    """Number the consecutive, nearly equal blocks into which windows `first:stop` fall."""
    return (window - first) * min(BLOCKS, stop - first) // (stop - first)


def half_width(error: Floats | float, blocks: int = BLOCKS) -> Floats:
    """Half the width of an interval whose standard error was taken from this many blocks."""
    return stdtrit(blocks - 1, (1 + LEVEL) / 2) * error


def ratio_interval(totals: Floats, counts: Floats) -> Interval:
    """Estimate Σ totals / Σ counts from their values in consecutive windows.

    Only whole blocks are taken as independent, so runs of good or bad windows widen the interval.
    """
    ratio = float(totals.sum() / counts.sum())
    block = block_of(np.arange(len(totals)), 0, len(totals))
    if np.count_nonzero(np.bincount(block, counts)) < 2:
        return Interval(ratio, np.nan, np.nan)
    residuals = np.bincount(block, totals - ratio * counts)
    error = np.sqrt(len(residuals) * residuals.var(ddof=1)) / counts.sum()
    half = float(half_width(error, len(residuals)))
    return Interval(ratio, ratio - half, ratio + half)
