"""Anderson & Milson's (1989) Monte Carlo estimate of need, as a reference.

Each run draws a decay δ and the revivals. With a(t) the time since the last revival and M the integral of
exp(−δ·a) up to T, the run's need is (v + n)·exp(−δ·a(T)) / (b + M), and its weight is
exp(−δ·Σ a(use)) / (b + M)^(v + n). This corrects misprints in the paper's A3 and A6.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from fmie.burrell.inputs import as_events, as_times
from fmie.burrell.prior import DEFAULT_ALPHA, DEFAULT_B, DEFAULT_BETA, DEFAULT_V, Prior
from fmie.support.arrays import Floats
from fmie.support.checks import as_positive, as_whole
from fmie.support.compiling import cached_kernel


def sample_need(
    uses: ArrayLike,
    at: ArrayLike,
    *,
    runs: int = 100_000,
    seed: int = 0,
    v: float = DEFAULT_V,
    b: float = DEFAULT_B,
    alpha: float = DEFAULT_ALPHA,
    beta: float = DEFAULT_BETA,
) -> Floats:
    """Estimate need by the paper's method. It is noisy, above all on long histories.

    Parameters
    ----------
    uses : array_like
        When the memory was used, in any order. It was created at time 0.
    at : array_like
        When to read it. A value takes in the events at or before its time.
    runs : int
        How many samples make each value.
    seed : int
        Every time in `at` starts from this seed.
    v, b : float
        The shape and rate of desirability's Gamma prior.
    alpha : float
        The rate of decay's exponential prior.
    beta : float
        The rate of unseen revivals.

    Returns
    -------
    ndarray or float
        Shaped like `at`.

    Examples
    --------
    >>> import fmie
    >>> print(f"{fmie.sample_need([1, 2], 32):.3f}")
    0.009
    """
    runs, seed, b = as_whole("runs", runs, 1), as_whole("seed", seed, 0), as_positive("b", b)
    prior = Prior(*map(as_positive, Prior._fields, (v, alpha, beta)))
    times, queries = as_events("uses", uses), as_times("at", at)
    values = [
        _sample(times[times <= t], t, runs, np.random.default_rng(seed), b, prior) for t in queries.flat
    ]
    return np.reshape(values, queries.shape)[()]


@cached_kernel()
def _sample(uses: Floats, at: float, runs: int, rng: np.random.Generator, b: float, prior: Prior) -> float:
    v, alpha, beta, _ = prior
    shape = v + len(uses)
    peak, total, weighted = -np.inf, 0.0, 0.0
    for _ in range(runs):
        decay = rng.exponential(1 / alpha)
        revived, exposure, ages, seen = 0.0, 0.0, 0.0, 0
        while True:
            following = revived + rng.exponential(1 / beta)
            while seen < len(uses) and uses[seen] < following:
                ages += uses[seen] - revived
                seen += 1
            exposure -= math.expm1(-decay * (min(following, at) - revived)) / decay
            if following > at:
                break
            revived = following
        log_weight = -decay * ages - shape * math.log(b + exposure)
        if log_weight > peak:  # weights are kept relative to the largest, or they would underflow
            shrink = math.exp(peak - log_weight)
            peak, total, weighted = log_weight, total * shrink, weighted * shrink
        weight = math.exp(log_weight - peak)
        total += weight
        weighted += weight * shape * math.exp(-decay * (at - revived)) / (b + exposure)
    return weighted / total
