"""How closely need is computed."""

import math
from typing import NamedTuple


class Precision(NamedTuple):
    deviations: float
    """Quadrature errors and tails left out are as small as a normal law's density this far from its mean."""
    agreement: float
    """Is asked of two orders of collocation. The higher is then used, and is as a rule ten times closer."""
    chain_nats: float
    """The chain of pending uses leaves out what is this far below its total."""
    sharpest: float
    """The sharpest posterior of δ that a fixed rule must suit, as the shape of a Gamma law."""
    most_uses: int
    """Longer histories get grids of their own."""

    @property
    def nats(self) -> float:
        return self.deviations**2 / 2


FULL = Precision(4.4, 2e-4, 25.0, math.inf, 60)
ROUGH = Precision(2.6, 3e-2, 6.0, 12, 124)
