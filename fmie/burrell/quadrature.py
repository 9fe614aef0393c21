"""The trapezoid rule in log λ and log δ: how wide and how fine it must be.

Given the revivals, λ has a Gamma posterior of shape v + n, and that of δ is no sharper than one of shape
v + n + 1. The true posterior is a mixture of these, so their bounds hold for it too.
"""

import math

import numpy as np

from fmie.arrays import Floats, Ints

UNIT = 0.8 / 2**12  # every node is a whole number of these from λ = δ = β, so that all rules share tables


def widest_step(shape: float) -> float:
    """Return the step that integrates a Gamma law of this shape to 1e-4."""
    return 1.41 / math.sqrt(shape + 2.3)


def high_end[Shape: (float, Floats)](shape: Shape, deviations: float = 4) -> Shape:
    """Return a point above which a Gamma law of rate 1 has no more mass than a normal law beyond `deviations`."""
    return shape + deviations * shape**0.5 + deviations**2 / 3


def low_end(shape: float) -> float:
    """Return a point below which it has about 1e-4 of its mass or less."""
    power_law = math.exp((math.lgamma(shape + 1) - 9.2) / shape)
    return max(power_law, shape - 3.8 * math.sqrt(shape))


def value(index: Ints) -> Floats:
    """Return λ or δ at these places on the lattice."""
    return np.exp(UNIT * index)


def log_prior(shape: float, rate: float, values: Floats) -> Floats:
    """Return the log density of the log of a Gamma variable."""
    return shape * np.log(rate * values) - rate * values - math.lgamma(shape)
