"""95% intervals for a ratio of two sums, such as bits over uses, by the method of batch means.

Neighbouring windows depend on each other, so only whole blocks of them count as independent, and so do whole
replicates. With totals y and counts n in k such units, the ratio r = Σy / Σn has the variance
k · var(y − r·n) / (Σn)², on k − 1 degrees of freedom. Where there are both blocks and replicates, the two
variances add, and Satterthwaite's rule gives the degrees of freedom.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from fmie.support.arrays import Floats, Ints

BLOCKS = 10
LEVEL = 0.95
ENDS = ("", "_low", "_high")
"""What the names of a stored estimate and of its two limits end in."""


class Interval(NamedTuple):
    """An estimate and its 95% interval. The limits are NaN where the data are too few to give them."""

    value: float
    low: float
    high: float


def block_of(window: Ints, first: int, stop: int) -> Ints:
    """Number the consecutive, nearly equal blocks into which windows `first:stop` fall."""
    return (window - first) * min(BLOCKS, stop - first) // (stop - first)


def in_blocks(values: Floats) -> Floats:
    """Add up the windows (last axis) of each block."""
    block = block_of(np.arange(values.shape[-1]), 0, values.shape[-1])
    return np.add.reduceat(values, np.unique(block, return_index=True)[1], axis=-1)


def half_width(error: Floats | float, freedom: float) -> Floats:
    """Half the width of the interval for a standard error with these degrees of freedom."""
    return stdtrit(freedom, (1 + LEVEL) / 2) * error


def ratio_interval(totals: Floats, counts: Floats) -> Interval:
    """Estimate Σ totals / Σ counts. Both are [window] or [replicate, window].

    An axis of length 1 adds no error.
    """
    ratio = float(totals.sum() / counts.sum())
    totals, counts = (in_blocks(np.atleast_2d(each)) for each in (totals, counts))
    units = [(totals.sum(axis), counts.sum(axis)) for axis in (0, 1) if counts.shape[1 - axis] > 1]
    if not units or any(np.count_nonzero(n) < 2 for _, n in units):
        return Interval(ratio, np.nan, np.nan)
    variances = np.array([len(n) * np.var(y - ratio * n, ddof=1) for y, n in units]) / counts.sum() ** 2
    if not variances.any():
        return Interval(ratio, ratio, ratio)
    freedom = 1 / sum((variances / variances.sum()) ** 2 / [len(n) - 1 for _, n in units])
    half = float(half_width(np.sqrt(variances.sum()), freedom))
    return Interval(ratio, ratio - half, ratio + half)


def share_interval(hits: Floats, tries: Floats) -> Interval:
    """`ratio_interval` for a share, which stays within 0 and 1 and has a width even without a hit.

    It is Wilson's interval for as many independent tries as would give the same error, or for all of them
    if that is fewer.
    """
    share, _, high = ratio_interval(hits, tries)
    if np.isnan(high):
        return Interval(share, np.nan, np.nan)
    pull = ndtri((1 + LEVEL) / 2) ** 2 / tries.sum()
    if 0 < share < 1:
        pull = max(pull, (high - share) ** 2 / (share * (1 - share)))
    centre, half = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return Interval(
        share, *np.clip([(centre - half) / (1 + pull), (centre + half) / (1 + pull)], 0, 1).tolist()
    )
