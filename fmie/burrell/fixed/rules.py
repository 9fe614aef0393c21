"""Fixed quadrature rules, each for a band of short histories. Time is in units of 1/β.

A band is a range of b, of age and of the number of uses. Its rule covers every posterior in it.
"""

import math
from typing import NamedTuple

import numpy as np

from fmie.burrell.numerics.precision import Precision
from fmie.burrell.numerics.quadrature import (
    UNIT,
    gamma_rule,
    high_end,
    log_prior,
    low_end,
    value,
    widest_step,
)
from fmie.burrell.numerics.vector_math import WIDTH, pack
from fmie.support.arrays import Floats

MOST_USES = (0, 1, 2, 3, 4, 5, 12, 28, 60, 124)
WIDEST_GAUSS = 50  # (b + M) / b, beyond which a Gauss rule saves less than sharing the lattice's nodes does
B_UNIT = 0.93  # bands of b start at this times powers of 2, which keeps round numbers off their ends
AGE_UNIT = 0.59  # bands of age end at this times powers of 4


class Band(NamedTuple):
    """The numbers of a query's bands. The first band of age reaches back to 0."""

    b: int
    uses: int
    start: int
    """The band of the age at the query."""
    end: int
    """That of the age at the end of its horizon."""

    @property
    def least_b(self) -> float:
        return B_UNIT * 2.0**self.b

    @property
    def youngest(self) -> float:
        return AGE_UNIT * 4.0 ** (self.start - 1) if self.start > min(self.b // 2 - 1, 0) else 0.0

    @property
    def oldest(self) -> float:
        return AGE_UNIT * 4.0**self.end


class Rule(NamedTuple):
    """Nodes and weights, packed in lanes."""

    lam: Floats
    delta: Floats
    log_weight: Floats
    """Without the factor b^v·exp(−b·λ), which is each history's own."""
    dormant: tuple[float, float]
    """The weight of λ = 0 is `dormant[0]`·(b / `dormant[1]`)^v."""


def round_up(parameter: float, steps: int = 2) -> float:
    """Round to so many steps an octave, which avoid round numbers."""
    return 2 ** ((math.ceil(steps * math.log2(parameter) - 0.1) + 0.098) / steps)


def make_rule(v: float, alpha: float, band: Band, precision: Precision, sharpest: float) -> Rule:
    """Return a rule that covers every posterior in the band whose Gamma shape in δ is at most `sharpest`.

    Given the exposure M, λ enters as λ^(v+n)·exp(−(b + M)·λ). Without uses, the rule serves for the flow of
    uses, and so for the mass that is lost; a node at λ = 0 makes up the mass that is left at the largest M.
    """
    b, age, deviations = band.least_b, band.oldest, precision.deviations
    uses, fewest = MOST_USES[band.uses], MOST_USES[band.uses - 1] + 1 if band.uses else 1
    shape = round_up(v + 1, 4) + uses  # rounded, so that nearby priors share their nodes
    load = shape * age / (b + age)  # bounds the uses that a likely λ would give in all that time
    sensitivity = round_up(alpha) + (uses + load + 1) * min(age, 3)
    delta, log_weight = _decays(alpha, 1 + load, sensitivity, deviations, min(sharpest, precision.sharpest))

    least_shape, most = max((shape - uses) / 2**0.251 - 1, 0) + fewest, 2 * b + age
    if most < WIDEST_GAUSS * b:
        scaled, log_width = gamma_rule(least_shape, shape, most / b, precision)
        lam = scaled / b
    else:
        step, high = _step(shape, deviations), high_end(shape, deviations) / b
        first = math.floor(math.log(low_end(least_shape, deviations + 0.4) / most) / UNIT / step)
        lam = value(step * np.arange(first, math.log(high) / UNIT / step + 1))
        log_width = np.full(len(lam), math.log(UNIT * step))
    log_prior_weight = log_width + v * np.log(lam) - math.lgamma(v)
    left = 0.0 if uses else 1 - np.exp(log_prior_weight + v * math.log(most) - most * lam).sum()
    exposure = b - np.expm1(-delta * band.youngest) / delta
    row, column = np.nonzero(np.outer(exposure, lam) <= high_end(shape, deviations + 0.5))
    weights = np.full((-(-len(row) // WIDTH), WIDTH), -np.inf)
    weights.flat[: len(row)] = log_weight[row] + log_prior_weight[column]
    return Rule(pack(lam[column]), pack(delta[row]), weights, (float(left), most))


def _step(shape: float, deviations: float) -> int:
    """Return a fine enough step, from few choices so that rules share nodes."""
    widest = widest_step(shape, deviations)
    dropped = widest.bit_length() - 4
    return widest >> dropped << dropped


def _decays(
    alpha: float, shape: float, sensitivity: float, deviations: float, sharpest: float
) -> tuple[Floats, Floats]:
    """Return the values of δ and their log weights, for a log posterior no steeper than `sensitivity`."""
    step = _step(min(shape, sharpest), deviations)
    first = math.floor(math.log(2 / sensitivity) / UNIT / step)
    delta = value(step * np.arange(first, math.log(high_end(shape, deviations) / alpha) / UNIT / step))
    # The endless tail of lower nodes is replaced by the two-point Gauss rule with the same four moments.
    m0, m1, m2, m3 = (1 / math.expm1(UNIT * step * power) for power in (1, 2, 3, 4))
    middle = (m0 * m3 - m1 * m2) / (m0 * m2 - m1 * m1) / 2
    points = middle + math.sqrt(middle**2 - (2 * middle * m1 - m2) / m0) * np.array([-1, 1])
    masses = (m0 * points[::-1] - m1) / (points[::-1] - points)
    widths = UNIT * step * np.append(masses / points, np.ones(len(delta)))
    delta = np.append(delta[0] * points, delta)
    return delta, log_prior(1, alpha, delta) + np.log(widths)
