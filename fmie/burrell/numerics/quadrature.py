"""The trapezoid rule in log λ and log δ: how wide and how fine it must be.

Given the revivals, λ has a Gamma posterior of shape v + n, and that of δ is no sharper than one of shape
v + n + 1. The true posterior is a mixture of these, so their bounds hold for it too. The bounds are for a
Gamma law of rate 1, and leave errors like a normal law's density `deviations` from its mean.
"""

import math

import numpy as np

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
