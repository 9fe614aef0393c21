"""How closely need is computed."""

from typing import NamedTuple


class Precision(NamedTuple):
    deviations: float
    """Quadrature errors and tails left out are as small as a normal law's density this far from its mean."""
    agreement: float
    """Is asked of two orders of collocation. The higher is then used, and is as a rule ten times closer."""
    most_uses: int
    """Longer histories get grids of their own."""

    @property
    def nats(self) -> float:
        return self.deviations**2 / 2


FULL = Precision(4.4, 2e-4, 60)
ROUGH = Precision(2.9, 2e-2, 252)
