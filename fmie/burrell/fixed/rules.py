"""Fixed quadrature rules, each for a band of short histories. Time is in units of 1/β.

A band is a range of b, of age and of the number of uses. Its rule covers every posterior in it.
"""

import math
from typing import NamedTuple

import numpy as np

from fmie.burrell.numerics.precision import Precision
from fmie.burrell.numerics.quadrature import UNIT, high_end, log_prior, low_end, value, widest_step
from fmie.burrell.numerics.vector_math import WIDTH, pack
from fmie.support.arrays import Floats

MOST_USES = (0, 2, 5, 12, 28, 60, 124)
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
    lowest: Floats
    """The weight of δ for nodes at the lowest λ, which share the tail below them with λ = 0."""
    tail: Floats
    """The λ of that tail, and their log weights."""


def round_up(parameter: float) -> float:
    """Round to steps of √2, which avoid round numbers."""
    return 2 ** (math.ceil(2 * math.log2(parameter) - 0.1) / 2 + 0.049)


def make_rule(v: float, alpha: float, band: Band, precision: Precision) -> Rule:
    """Return a rule that covers every posterior in the band."""
    b, age, deviations = band.least_b, band.oldest, precision.deviations
    uses, fewest = MOST_USES[band.uses], MOST_USES[band.uses - 1] + 1 if band.uses else 0
    shape = round_up(v) + uses + 1
    load = shape * age / (b + age)  # bounds the uses that a likely λ would give in all that time
    delta, log_weight = _decays(alpha, 1 + load, round_up(alpha) + (uses + load + 1) * min(age, 3), precision)

    step, high = _step(shape, deviations), high_end(shape, deviations)
    first = math.floor(math.log(low_end(v + max(fewest, 2), deviations) / (2 * b + age)) / UNIT / step)
    lam = value(step * np.arange(first, math.log(high / b) / UNIT / step))
    row, column = np.nonzero(np.outer(b - np.expm1(-delta * band.youngest) / delta, lam) <= high)
    constant = math.log(UNIT * step) - math.lgamma(v)
    weights, lowest = np.full((2, -(-len(row) // WIDTH), WIDTH), [[[-np.inf]], [[0.0]]])
    weights.flat[: len(row)] = log_weight[row] + v * np.log(lam[column]) + constant
    lowest.flat[: len(row)] = np.exp(log_weight[row]) * (column == 0)

    below = value(step * (first - 1 - np.arange(WIDTH)))
    tail = np.array([below, v * np.log(below) + constant if fewest < 2 else np.full(WIDTH, -np.inf)])
    # The last of them stands for all that are lower still.
    tail[1, -1] -= math.log(-math.expm1(-v * UNIT * step))
    tail[0, -1] *= math.expm1(-v * UNIT * step) / math.expm1(-(v + 1) * UNIT * step)
    return Rule(pack(lam[column]), pack(delta[row]), weights, lowest, tail)


def _step(shape: float, deviations: float) -> int:
    """Return a fine enough step, from few choices so that rules share nodes."""
    widest = widest_step(shape, deviations)
    dropped = widest.bit_length() - 4
    return widest >> dropped << dropped


def _decays(alpha: float, shape: float, sensitivity: float, precision: Precision) -> tuple[Floats, Floats]:
    """Return the values of δ and their log weights, for a log posterior no steeper than `sensitivity`."""
    deviations = precision.deviations
    step = _step(min(shape, precision.sharpest), deviations)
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
