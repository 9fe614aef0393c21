"""The consensus times of a run's replicates, in a few numbers."""

from typing import NamedTuple

import numpy as np

from fmie.support.arrays import Floats


class Consensus(NamedTuple):
    """NaN stands for a figure that the replicates do not give."""

    reached: int
    """How many replicates got there."""
    mean: float
    """Only if all did: the rest are slower than any that did, so leaving them out would flatter."""
    sem: float
    median: float
    """Only if most did."""


def consensus_of(times: Floats) -> Consensus:
    """Summarize consensus times, which are NaN for replicates that never agreed."""
    reached = np.isfinite(times)
    sem = times.std(ddof=1) / np.sqrt(len(times)) if len(times) > 1 else np.nan
    median = np.median(np.where(reached, times, np.inf))
    return Consensus(int(reached.sum()), times.mean(), sem, median if np.isfinite(median) else np.nan)
