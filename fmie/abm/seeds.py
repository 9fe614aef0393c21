"""From what Mesa takes as `rng` to the one whole number that seeds a scenario."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np

from fmie.support.checks import refusal

type Seed = int | Sequence[int] | np.random.SeedSequence | np.random.BitGenerator | np.random.Generator | None

_SEEDS = 2**63


def scenario_seed(rng: Seed) -> int:
    """A whole number that fits is kept. From anything else one is drawn, and None is fresh entropy."""
    if not isinstance(rng, bool):
        if isinstance(rng, Integral) and 0 <= int(rng) < _SEEDS:
            return int(rng)
        try:
            return int(np.random.default_rng(rng).integers(_SEEDS))
        except (TypeError, ValueError):
            pass
    raise refusal("rng", "None, a whole number from 0 on, a SeedSequence or a numpy generator", rng)
