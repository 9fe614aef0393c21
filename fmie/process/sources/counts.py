"""How many uses to expect. A run is sized, and perhaps refused, by these before any kernel is loaded."""

import math

import numpy as np

from fmie.process.setup import Setup


def walk_rate(setup: Setup) -> float:
    """The steps of a walk per time unit."""
    rate, memory = setup.scenario.uses.walk_rate, setup.scenario.memory
    return len(setup.b) * memory.v / memory.b if rate is None else rate


def expected_uses(setup: Setup) -> float:
    """Roughly how many one replicate has. An environment that is not named here counts as steady."""
    uses, prior, given = setup.scenario.uses, setup.prior, len(setup.given.time)
    if uses.environment == "none":
        return given
    span = max(min(setup.uses_end, setup.duration) - setup.uses_begin, 0)
    # Decay leaves a share E[β/(β+δ)] of the prior's rates, which is at least this. Meetings restore some.
    share = prior.beta / (prior.beta + 1 / prior.alpha)
    if uses.environment == "need":
        return given + float(np.minimum(prior.v / setup.b * math.sqrt(share) * span, uses.limit).sum())
    rate = walk_rate(setup) if uses.environment == "walk" else float(np.sum(prior.v / setup.b))
    return given + rate * span * (share if uses.environment == "burrell" else 1)
