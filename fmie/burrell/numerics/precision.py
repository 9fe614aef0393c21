"""How closely need is computed."""

import math
from typing import NamedTuple


class Precision(NamedTuple):
    """The tolerances of one reading."""

    deviations: float
    """Quadrature errors and tails left out are as small as a normal law's density this far from its mean."""
    tolerance: float
    """The largest relative error of a Gauss rule in λ."""
    agreement: float
    """Is asked of two orders of collocation. The higher is then used, and is as a rule ten times closer."""
    sharpest: float
    """The sharpest posterior of δ that a fixed rule must suit, as the shape of a Gamma law."""
    most_uses: int
    """Longer histories get grids of their own."""
    rough: bool
    """Whether those grids, and their filters, are the coarse kind."""


FULL = Precision(4.4, 1e-4, 2e-4, math.inf, 60, False)
WIDE = FULL._replace(deviations=5.2, tolerance=2e-5)  # for the likelihood and the means of λ and δ
ROUGH = Precision(2.6, 1e-2, 3e-2, 12, 124, True)
