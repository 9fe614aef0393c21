"""The rivals' measures of how much one word activates another: spreading activation, and link strength."""

import numpy as np
from scipy import sparse

from fmie.process.weights import shaped_weights
from fmie.support.arrays import Floats, Ints
from fmie.topology import Topology


def spreading_activation(
    graph: Topology, cues: Ints, *, power: float, retention: float, steps: int, balance: float
) -> Floats:
    """On [cue, memory]. At each step a memory keeps `retention` and shares out the rest by weight.

    That is the rule of spreadr (Siew 2019), without decay. The result is divided by each memory's summed
    weight, relative to the mean, to the power `balance`: the same means against hubs that the meetings have.
    """
    weights = shaped_weights(graph.connectivity, power)
    strength = weights.sum(axis=1)
    strength[strength == 0] = strength.mean() or 1
    shares = sparse.csr_array(weights @ sparse.diags_array((1 - retention) / strength))
    activation = np.zeros((len(graph), len(cues)))
    activation[cues, np.arange(len(cues))] = 1
    for _ in range(steps):
        activation = retention * activation + shares @ activation
    return activation.T / (strength / strength.mean()) ** balance


def link_strength(graph: Topology, cues: Ints, *, power: float, balance: float, both_ways: bool) -> Floats:
    """On [cue, memory]: the weight from the cue, or the larger of the two, with a mean sum of 1."""
    weights = shaped_weights(graph.connectivity if both_ways else graph.links, power, balance)
    return weights[cues].toarray() * (len(graph) / weights.sum())
