"""Luce's choice rule: an option's chance is proportional to exp(pull), and its pull is exponents · features.

With log frequency and log need ratio as features, that is base^a · ratio^γ. The log-likelihood is concave in
the exponents, so Newton's method finds the one maximum.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import cached_kernel

_MOST_STEPS, _SETTLED = 50, 0.05
RIDGE = 0.01
"""The precision of a wide normal prior, which keeps an exponent finite when the data would let it run off."""


class Options(Protocol):
    """Choice c is among the options `offsets[c]:offsets[c + 1]`, and fell on `chosen[c]`."""

    @property
    def offsets(self) -> Ints: ...
    @property
    def chosen(self) -> Ints: ...


class Moments(NamedTuple):
    """A log-likelihood, its gradient in the exponents, and its negative Hessian, for each set of choices."""

    nats: Floats
    slope: Floats
    curvature: Floats


def log_chances(offsets: Ints, pulls: Floats, of: Ints) -> Floats:
    """For the option `of[c]` in each choice."""
    pulls = _below_each_peak(pulls.astype(np.float32), offsets)
    return pulls[of] - np.log(np.add.reduceat(np.exp(pulls), offsets[:-1]), dtype=float)


def moments(
    options: Options, features: Floats, pulls: Floats, label: Ints | None = None, sets: int = 1
) -> Moments:
    """`features` is on [feature, option]. `label` sorts the choices into `sets`, numbered from 0."""
    label = np.zeros(len(options.chosen), np.int64) if label is None else label
    count = len(features)
    found = Moments(np.zeros(sets), np.zeros((sets, count)), np.zeros((sets, count, count)))
    pulls = _below_each_peak(pulls.copy(), options.offsets)
    _add_moments(np.exp(pulls), pulls, features, options.offsets, options.chosen, label, *found)
    return found


def best_exponents(
    options: Options, features: Floats, start: Floats | None = None, fixed: Floats | float = 0
) -> tuple[Floats, float]:
    """Those of maximum likelihood, and the log-likelihood. `fixed` is added to the pulls."""
    exponents = np.zeros(len(features)) if start is None else np.array(start, float)
    best, step = -np.inf, np.zeros(len(features))
    for _ in range(_MOST_STEPS):
        trial = exponents + step
        (nats,), (slope,), (curvature,) = moments(options, features, trial @ features + fixed)
        if not (nats := nats - RIDGE * trial @ trial / 2) >= best:
            step /= 2
            continue
        exponents, best, slope = trial, nats, slope - RIDGE * trial
        step = np.linalg.solve(curvature + RIDGE * np.eye(len(step)), slope)
        if step @ slope < _SETTLED:
            return exponents + step, best + step @ slope / 2
    return exponents, best


@cached_kernel(fastmath=True)
def _below_each_peak(pulls: Floats, offsets: Ints) -> Floats:
    for choice in range(len(offsets) - 1):
        options, peak = pulls[offsets[choice] : offsets[choice + 1]], -1e30
        for k in range(len(options)):
            peak = max(peak, options[k])
        for k in range(len(options)):
            options[k] -= peak
    return pulls


@cached_kernel(fastmath={"reassoc", "contract"})
def _add_moments(
    weights: Floats,
    pulls: Floats,
    features: Floats,
    offsets: Ints,
    chosen: Ints,
    label: Ints,
    nats: Floats,
    slope: Floats,
    curvature: Floats,
) -> None:
    means = np.zeros(len(features))
    for choice in range(len(chosen)):
        start, stop, own = np.uint64(offsets[choice]), np.uint64(offsets[choice + 1]), label[choice]
        total = 0.0
        for k in range(start, stop):
            total += weights[k]
        nats[own] += pulls[chosen[choice]] - math.log(total)
        for f in range(len(features)):
            for g in range(f + 1):
                first = second = 0.0
                for k in range(start, stop):
                    first += weights[k] * features[f, k]
                    second += weights[k] * features[f, k] * features[g, k]
                means[f] = first / total
                curvature[own, f, g] += second / total - means[f] * means[g]
                curvature[own, g, f] = curvature[own, f, g]
            slope[own, f] += features[f, chosen[choice]] - means[f]
