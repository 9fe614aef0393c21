"""Gains: the values, one for each mode of each node, whose posterior mean is the quantity that is read."""

from typing import NamedTuple

import numpy as np

from fmie.burrell.fixed.rules import Rule
from fmie.burrell.numerics.collocation import Modes
from fmie.burrell.numerics.quantity import Quantity
from fmie.burrell.numerics.vector_math import WIDTH
from fmie.support.arrays import Floats

type Gains = tuple[Floats, float, Floats]
"""The gain of each mode; that of λ = 0; and for a silence each mode's chance of no use, else nothing."""

_NOTHING = np.empty((0, 0, WIDTH))


class Wanted(NamedTuple):
    """What is read, in units of 1/β."""

    quantity: Quantity
    horizon: float = 0.0
    mean_decay: float = 0.0
    """Under the prior, if decay is read."""

    def gains(self, rule: Rule, modes: Modes) -> Gains:
        """Return the gains on this rule."""
        if self.quantity is Quantity.SILENCE:
            # Only a failed filter has a negative rate, and it is caught by disagreeing with the next.
            exponent = -self.horizon * np.maximum(modes.rate, 0)
            return -np.expm1(exponent), 0.0, np.exp(np.maximum(exponent, -600))
        if self.quantity in (Quantity.DESIRABILITY, Quantity.DECAY):
            values = rule.delta if self.quantity is Quantity.DECAY else rule.lam
            return values[:, None].repeat(modes.rate.shape[1], axis=1), self.mean_decay, _NOTHING
        return modes.rate, 0.0, _NOTHING
