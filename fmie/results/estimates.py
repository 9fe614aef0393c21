"""Estimates from one value for each replicate, with their errors. NaN stands for what they do not give."""

import numpy as np
from scipy.special import bdtr

from fmie.support.arrays import Floats


def mean_and_error(values: Floats) -> tuple[float, float]:
    """The mean and its standard error. A time that some replicate never reached has no mean."""
    return values.mean(), values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else np.nan


def median_and_interval(times: Floats) -> tuple[float, float, float]:
    """The median, and the two order statistics that hold the true one at least 95% of the time.

    A replicate that never got there (NaN) is later than all that did.
    """
    ordered = np.sort(np.where(np.isnan(times), np.inf, times))
    outside = np.count_nonzero(bdtr(np.arange(len(times)), len(times), 0.5) <= 0.025)
    ends = ordered[[outside - 1, -outside]] if outside else (np.inf, np.inf)
    median, low, high = (value if value < np.inf else np.nan for value in (np.median(ordered), *ends))
    return median, low, high
