"""How closely need is computed."""

import math
from typing import NamedTuple


class Precision(NamedTuple):
    """The tolerances of one reading."""

    deviations: float
    """Quadrature errors and tails left out are as small as a normal law's density this far from its mean."""
    agreement: float
    """Is asked of two orders of collocation. The higher is then used, and is as a rule ten times closer."""
    ripple: float
    """A generous bound on the error of an adaptive grid's step in δ."""
    chain_nats: float
    """The chain of pending uses leaves out what is this far below its total."""
    sharpest: float
    """The sharpest posterior of δ that a fixed rule must suit, as the shape of a Gamma law."""
    most_uses: int
    """Longer histories get grids of their own."""

    @property
    def nats(self) -> float:
        return self.deviations**2 / 2


FULL = Precision(4.4, 2e-4, 6e-4, 25.0, math.inf, 60)
WIDE = FULL._replace(deviations=5.2)  # for the means of λ and δ, which lean on the tails
ROUGH = Precision(2.6, 3e-2, 1.0, 6.0, 12, 124)
