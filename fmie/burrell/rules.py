"""Fixed quadrature rules, each for a class of short histories. Time is in units of 1/β.

A class is a band of b, of age and of the number of uses. Its rule covers every posterior that the class can have.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fmie.arrays import Floats
from fmie.burrell.collocation import Modes, collocate
from fmie.burrell.quadrature import UNIT, high_end, log_prior, low_end, value, widest_step
from fmie.burrell.vector_math import WIDTH, pack

MOST_USES = (0, 2, 5, 12, 28, 60)  # in each band; longer histories have no fixed rule
B_UNIT = 0.93  # bands of b are this times powers of 2, which keeps round numbers off their ends
AGE_UNIT = 0.59  # and bands of age end at this times powers of 4
CHECKED_ORDERS = 6, 8, 12, 17, 24


class Band(NamedTuple):
    """A class of queries."""

    b: int
    uses: int
    start: int
    """The band of the age at the query."""
    end: int
    """That of the age at the end of its horizon."""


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
    orders: tuple[int, ...]
    """One order of collocation that is known to be enough, or a ladder to climb until two agree."""
    modes: dict[int, Modes]

    def filters(self, order: int) -> Modes:
        if order not in self.modes:
            self.modes[order] = collocate(self.lam.ravel(), self.delta.ravel(), order)
        return self.modes[order]


@lru_cache(maxsize=256)
def rule_for(v: float, alpha: float, band: Band) -> Rule:
    b, age = B_UNIT * 2.0**band.b, AGE_UNIT * 4.0**band.end
    youngest = AGE_UNIT * 4.0 ** (band.start - 1) if band.start > min(band.b // 2 - 1, 0) else 0.0
    uses, fewest = MOST_USES[band.uses], MOST_USES[band.uses - 1] + 1 if band.uses else 0
    shape = v + uses + 1
    load = shape * age / (b + age)  # bounds the uses that a likely λ would give in all that time

    delta, log_weight = _decays(alpha, 1 + load, alpha + (uses + load + 1) * min(age, 3))
    step = _step(shape)
    first = math.floor(math.log(low_end(v + max(fewest, 2)) / (2 * b + age)) / UNIT / step)
    lam = value(step * np.arange(first, math.log(high_end(shape) / b) / UNIT / step))
    row, column = np.nonzero(lam * (b - np.expm1(-delta * youngest) / delta)[:, None] <= high_end(shape))
    constant = math.log(UNIT * step) - math.lgamma(v)
    weights = log_weight[row] + v * np.log(lam[column]) + constant
    lowest = np.pad(np.exp(log_weight[row]) * (column == 0), (0, -len(row) % WIDTH))
    weights = np.pad(weights, (0, -len(row) % WIDTH), constant_values=-np.inf)

    below = value(step * (first - 1 - np.arange(WIDTH)))
    tail = np.array([below, v * np.log(below) + constant if fewest < 2 else np.full(WIDTH, -np.inf)])
    tail[1, -1] -= math.log(-math.expm1(-v * UNIT * step))
    tail[0, -1] *= math.expm1(-v * UNIT * step) / math.expm1(-(v + 1) * UNIT * step)
    packed = map(pack, (lam[column], delta[row], weights, lowest))
    return Rule(*packed, tail, _orders(uses, load), {})


def _orders(uses: int, load: float) -> tuple[int, ...]:
    return CHECKED_ORDERS


def _step(shape: float) -> int:
    """Return a fine enough step, from few choices so that rules share nodes."""
    widest = int(widest_step(shape) / UNIT)
    dropped = widest.bit_length() - 4
    return widest >> dropped << dropped


def _decays(alpha: float, shape: float, sensitivity: float) -> tuple[Floats, Floats]:
    """Return the values of δ and their log weights. The log posterior's slope in δ is at most `sensitivity`."""
    step = _step(shape)
    first = math.floor(math.log(1.5 / sensitivity) / UNIT / step)
    delta = value(step * np.arange(first, math.log(high_end(shape) / alpha) / UNIT / step))
    # The endless tail of lower nodes is replaced by the two-point Gauss rule with the same four moments.
    m = 1 / np.expm1(UNIT * step * np.arange(1, 5))
    total, product = np.linalg.solve([[m[1], -m[0]], [m[2], -m[1]]], m[2:])
    points = total / 2 + math.sqrt(total**2 / 4 - product) * np.array([-1, 1])
    masses = np.linalg.solve([[1, 1], points], m[:2])
    widths = UNIT * step * np.append(masses / points, np.ones(len(delta)))
    delta = np.append(delta[0] * points, delta)
    return delta, log_prior(1, alpha, delta) + np.log(widths)
