"""Quadrature in log λ and log δ: how wide and fine the trapezoid rule must be, and Gauss rules that beat it.

Given the revivals, λ has a Gamma posterior of shape v + n, and that of δ is no sharper than one of shape
v + n + 1. The true posterior is a mixture of these, so their bounds hold for it too. The bounds are for a
Gamma law of rate 1, and leave errors like a normal law's density `deviations` from its mean.
"""

import math
from functools import lru_cache

import numpy as np

from fmie.burrell.numerics.precision import Precision
from fmie.support.arrays import Floats, Ints

UNIT = 0.8 / 2**12  # every node is a whole number of these from λ = δ = β, so that all rules share tables


def widest_step(shape: float, deviations: float) -> int:
    """Return the widest step that will do, in units of the lattice."""
    return int(2 * math.pi / deviations / math.sqrt(shape + deviations**2 / 8) / UNIT)


def high_end[Shape: (float, Floats)](shape: Shape, deviations: float) -> Shape:
    """Return where the law's upper tail may be cut."""
    return shape + (deviations - 0.4) * shape**0.5 + (deviations - 0.4) ** 2 / 3


def low_end(shape: float, deviations: float) -> float:
    """Return where the law's lower tail may be cut."""
    power_law = math.exp((math.lgamma(shape + 1) + 0.5 - deviations**2 / 2) / shape)
    return max(power_law, shape - (deviations - 0.6) * math.sqrt(shape))


def value(index: Ints) -> Floats:
    """Return λ or δ at these places on the lattice."""
    return np.exp(UNIT * index)


def log_prior(shape: float, rate: float, values: Floats) -> Floats:
    """Return the log density of the log of a Gamma variable."""
    return shape * np.log(rate * values) - rate * values - math.lgamma(shape)


@lru_cache(maxsize=10_000)
def gamma_rule(least: float, most: float, ratio: float, precision: Precision) -> tuple[Floats, Floats]:
    """Return nodes x and log weights for ∫ x^a·exp(−s·x) d(log x), with a in [least, most], s in [1, ratio].

    Over a narrow range, a Gauss rule for these very functions needs under half of the trapezoid rule's
    nodes. They start at the eigenvalues of log x in the leading singular space of the functions' square
    roots, and are moved by the Gauss–Newton method. The rule with the fewest nodes that passes is returned.
    """
    deviations = precision.deviations + 0.4
    step = UNIT * widest_step(most, precision.deviations)
    start, stop = math.log(low_end(least, deviations) / ratio), math.log(high_end(most, deviations)) + step
    along = np.linspace(0, 1, int(4 * math.log(ratio) / step) + 6)
    shape = np.geomspace(least, most, 7).repeat(len(along))[:, None]
    rate = np.tile(ratio ** (along / 2 + (1 - np.cos(np.pi * along)) / 4), 7)[:, None]
    constant = shape * np.log(rate) - np.vectorize(math.lgamma)(shape)

    def densities(logs: Floats) -> Floats:
        return np.exp(constant + shape * logs - rate * np.exp(logs))

    fine = np.arange(start, stop, step / 1.5)
    _, sizes, basis = np.linalg.svd(np.sqrt(densities(fine)), full_matrices=False)
    for count in range(int((sizes**2 > precision.tolerance * sizes[0] ** 2).sum()), len(sizes)):
        logs = np.linalg.eigvalsh(basis[:count] * fine @ basis[:count].T)
        weights = np.linalg.lstsq(densities(logs), np.ones(len(shape)))[0]
        for _ in range(6):
            terms = densities(logs) * weights
            errors = 1 - terms.sum(1)
            if np.abs(errors).max() < precision.tolerance and weights.min() > 0:
                return np.exp(logs), np.log(weights)
            slopes = np.hstack((terms, terms * (shape - rate * np.exp(logs))))
            move = np.linalg.solve(slopes.T @ slopes + 1e-12 * np.eye(2 * count), slopes.T @ errors)
            move /= max(1, np.abs(move).max() / 0.4)
            weights, logs = weights * np.exp(move[:count]), logs + move[count:]
    return np.exp(fine), np.full(len(fine), math.log(step / 1.5))
