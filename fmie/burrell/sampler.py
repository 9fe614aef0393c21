"""Anderson & Milson's (1989) Monte Carlo estimate of need, as a reference.

Each run draws a decay δ and the revivals. With a(t) the time since the last revival and M the integral of
exp(−δ·a) up to T, the run's need is (v + n)·exp(−δ·a(T)) / (b + M), and its weight is
exp(−δ·Σ a(use)) / (b + M)^(v + n). This corrects misprints in the paper's A3 and A6.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from fmie.burrell.inputs import as_events, as_times, check_positive
from fmie.burrell.prior import DEFAULT_ALPHA, DEFAULT_B, DEFAULT_BETA, DEFAULT_V
from fmie.support.arrays import Floats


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
    """Estimate need by the paper's method, shaped like `at`. It is noisy, above all on long histories."""
    check_positive(runs=runs, v=v, b=b, alpha=alpha, beta=beta)
    times, queries = as_events("uses", uses), as_times("at", at)
    parameters = float(v), float(b), float(alpha), float(beta)
    values = [
        _sample(times[times <= t], t, int(runs), np.random.default_rng(seed), *parameters)
        for t in queries.flat
    ]
    return np.reshape(values, queries.shape)[()]


@njit(cache=True, nogil=True)
def _sample(
    uses: Floats,
    at: float,
    runs: int,
    rng: np.random.Generator,
    v: float,
    b: float,
    alpha: float,
    beta: float,
) -> float:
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
