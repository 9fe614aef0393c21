"""The rivals' measures of how much one word activates another. Each is a table on [cue, cued].

Each divides by the cued word's summed weight, relative to the mean, to the power `balance`: the same means
against hubs that the meetings have.
"""

import numpy as np
from scipy import sparse

from fmie.fitting.lists.stage import Table
from fmie.process.weights import shaped_weights
from fmie.support.arrays import Floats, Ints
from fmie.support.threads import slices
from fmie.topology import Topology

_CUES_AT_ONCE, _WALK_STEPS = 64, 6


def spreading_activation(
    graph: Topology, cues: Ints, *, power: float, retention: float, steps: int, balance: float
) -> Floats:
    """`activation` over a whole graph."""
    return activation(
        graph.connectivity, cues, np.arange(len(graph)), power, balance, retention, steps
    ).astype(float)


def link_strength(graph: Topology, cues: Ints, *, power: float, balance: float, both_ways: bool) -> Floats:
    """On [cue, memory]: the weight from the cue, or the larger of the two, with a mean sum of 1."""
    weights = shaped_weights(graph.connectivity if both_ways else graph.links, power, balance)
    return weights[cues].toarray() * (len(graph) / weights.sum())


def activation(
    links: sparse.csr_array,
    cues: Ints,
    cued: Ints,
    power: float,
    balance: float,
    retention: float,
    steps: int,
) -> Table:
    """At each step a memory keeps `retention` and shares out the rest, as in spreadr (Siew 2019)."""
    moves, strength = walk_moves(links, power)
    step = sparse.csr_array(retention * sparse.eye_array(len(strength)) + (1 - retention) * moves.T)
    return _walked(step, cues, cued, np.eye(steps + 1)[-1]) * (strength[cued] ** -balance).astype(np.float32)


def association(links: sparse.csr_array, cues: Ints, cued: Ints, power: float, balance: float) -> Table:
    """The share of a cue's weight that goes to a word. It falls with the cue's fan, as in ACT-R."""
    return activation(links, cues, cued, power, balance, retention=0, steps=1)


def similarity(
    links: sparse.csr_array, cues: Ints, cued: Ints, power: float, balance: float, onward: float
) -> Table:
    """The cosine between random walks from two words, which go on with the chance `onward`."""
    moves, strength = walk_moves(links, power)
    both, place = np.unique(np.append(cues, cued), return_inverse=True)
    visits = _walked(
        moves.T.tocsr(), both, np.arange(len(strength)), np.power(onward, np.arange(4), dtype=float)
    )
    visits *= strength**-balance
    visits /= np.linalg.norm(visits, axis=1, keepdims=True)
    return visits[place[: len(cues)]] @ visits[place[len(cues) :]].T


def first_meeting(links: sparse.csr_array, cues: Ints, cued: Ints, power: float, onward: float) -> Table:
    """Of the words `cued`, which one a walk meets first. Routes through many other memories are left out."""
    shares = onward ** np.arange(_WALK_STEPS + 1.0) * (np.arange(_WALK_STEPS + 1) > 0)
    table = _walked(walk_moves(links, power)[0].T.tocsr(), cues, cued, shares, stops=cued)
    return table / (1 - (table * (cues[:, np.newaxis] == cued)).sum(axis=1, keepdims=True))


def walk_moves(links: sparse.csr_array, power: float) -> tuple[sparse.csr_array, Floats]:
    """A random walk's chances on [from, to], and each memory's summed weight relative to the mean."""
    weights = shaped_weights(links, power)
    strength = weights.sum(axis=1)
    strength[strength == 0] = strength.mean() or 1
    return sparse.csr_array(sparse.diags_array(1 / strength) @ weights), strength / strength.mean()


def _walked(
    step: sparse.csr_array, cues: Ints, cued: Ints, shares: Floats, stops: Ints | None = None
) -> Table:
    """Σ_m shares[m] · step^m on [cue, cued]. What arrives at `stops` goes no further."""
    table, step = np.zeros((len(cues), len(cued)), np.float32), step.astype(np.float32)
    for some in slices(len(cues), _CUES_AT_ONCE):
        held = np.zeros((step.shape[0], some.stop - some.start), np.float32)
        held[cues[some], np.arange(held.shape[1])] = 1
        total = np.float32(shares[0]) * held[cued]
        for share in shares[1:].astype(np.float32):
            held = step @ held
            if share:
                total += share * held[cued]
            if stops is not None:
                held[stops] = 0
        table[some] = total.T
    return table
