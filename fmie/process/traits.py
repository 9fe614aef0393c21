"""The one draw of desirability λ and decay δ that each memory has in each replicate."""

from typing import NamedTuple

import numpy as np

from fmie.burrell import Prior
from fmie.process.kernel.draws import Keys, Stream, bits, exponential, gamma, stream_keys
from fmie.process.kernel.jit import kernel
from fmie.process.setup import Setup
from fmie.support.arrays import Floats


class Traits(NamedTuple):
    """Both are [replicate, memory]."""

    desirability: Floats
    decay: Floats


def draw_traits(setup: Setup, replicates: range) -> Traits:
    """λ ~ Gamma(v, b_i) and δ ~ Exp(α) for each memory of each replicate."""
    traits = Traits(*np.empty((2, len(replicates), len(setup.b))))
    keys = stream_keys(setup.scenario.seed, replicates, Stream.TRAITS)
    _draw(keys, setup.prior, setup.b, traits)
    return traits


def meeting_desirability(setup: Setup, replicates: range) -> Floats:
    """d, with a row for each replicate, or one row for all."""
    choice = setup.scenario.meetings.in_force().desirability
    if choice not in ("sampled", "decay"):
        return setup.desirability[np.newaxis]
    traits = draw_traits(setup, replicates)
    return traits.desirability if choice == "sampled" else traits.decay


@kernel
def _draw(keys: Keys, prior: Prior, b: Floats, traits: Traits) -> None:
    v, alpha = prior.v, prior.alpha
    for replicate in range(len(keys)):
        for memory in range(len(b)):
            traits.desirability[replicate, memory] = gamma(bits(keys[replicate], 2 * memory), v) / b[memory]
            traits.decay[replicate, memory] = exponential(keys[replicate], 2 * memory + 1) / alpha
