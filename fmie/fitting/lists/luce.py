"""Luce's choice rule: an option's chance is proportional to exp(exponents · features).

With log frequency and log need ratio as features, that is base^a · ratio^γ. The log-likelihood is concave in
the exponents, so Newton's method finds the one maximum.
"""

import math

import numpy as np

from fmie.fitting.lists.choices import Choices
from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import cached_kernel

_MOST_STEPS, _SETTLED, _RIDGE = 50, 1e-6, 1e-6


def surprise(choices: Choices, features: Floats, exponents: Floats) -> Floats:
    """The bits that each choice costs. `features` is on [feature, option]."""
    return -_evaluate(choices, features, exponents)[0] / math.log(2)


def best_exponents(choices: Choices, features: Floats, start: Floats | None = None) -> Floats:
    """Those of maximum likelihood."""
    exponents = np.zeros(len(features)) if start is None else np.array(start, float)
    best, step = -np.inf, np.zeros(len(features))
    for _ in range(_MOST_STEPS):
        log_chances, slope, curvature = _evaluate(choices, features, exponents + step)
        if not log_chances.sum() >= best:
            step /= 2
            continue
        exponents, best = exponents + step, log_chances.sum()
        step = np.linalg.solve(curvature + _RIDGE * np.eye(len(step)), slope)
        if step @ slope < _SETTLED * len(log_chances):
            break
    return exponents


def _evaluate(choices: Choices, features: Floats, exponents: Floats) -> tuple[Floats, Floats, Floats]:
    """Each choice's log chance, and the gradient and the negative Hessian of their sum."""
    pulls = exponents @ features
    _below_each_peak(pulls, choices.offsets)
    return _moments(np.exp(pulls), pulls[choices.chosen], features, choices.offsets, choices.chosen)


@cached_kernel()
def _below_each_peak(pulls: Floats, offsets: Ints) -> None:
    for choice in range(len(offsets) - 1):
        options = pulls[offsets[choice] : offsets[choice + 1]]
        options -= options.max()


@cached_kernel(fastmath={"reassoc", "contract"})
def _moments(
    weights: Floats, log_chances: Floats, features: Floats, offsets: Ints, chosen: Ints
) -> tuple[Floats, Floats, Floats]:
    count = len(features)
    slope, curvature, means = np.zeros(count), np.zeros((count, count)), np.zeros(count)
    for choice in range(len(chosen)):
        options = slice(offsets[choice], offsets[choice + 1])
        weight = weights[options]
        total = weight.sum()
        log_chances[choice] -= math.log(total)
        for f in range(count):
            one = features[f][options]
            for g in range(f + 1):
                other, first, second = features[g][options], 0.0, 0.0
                for k in range(len(weight)):
                    first += weight[k] * one[k]
                    second += weight[k] * one[k] * other[k]
                means[f] = first / total
                curvature[f, g] += second / total - means[f] * means[g]
                curvature[g, f] = curvature[f, g]
            slope[f] += features[f, chosen[choice]] - means[f]
    return log_chances, slope, curvature
