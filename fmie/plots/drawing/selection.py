"""Which memories of a large graph to draw: a few dozen round the action, and the words that say so."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from fmie.support.arrays import Floats, Ints

_ASSOCIATES = 12
_RANKED = 14
_STEPS_BACK = 3
_RING = 6


def round_uses(upper: csr_array, used: Ints, ranked: Ints, distance: Floats, seed: int) -> tuple[Ints, str]:
    """A few used memories and what surrounds them, out to where the effect fades.

    `upper` holds each link once, `ranked` is Viewpoint.ranked, and `distance` is from a use.
    """
    associates = _strongest(_ties(upper, used), used, _ASSOCIATES)
    drawn = _joined(used, associates, ranked[:_RANKED])
    for _ in range(_STEPS_BACK):
        drawn = _joined(drawn, _steps_towards_use(upper, drawn, distance))
    random, core = np.random.default_rng(seed), len(drawn)
    for links in (2, 3):
        outwards = (_ties(upper, drawn) > 0) & (distance >= links)
        outwards[drawn] = False
        drawn = _joined(drawn, random.permutation(np.flatnonzero(outwards))[:_RING])
    further = f", and {len(drawn) - core} further out at random" if len(drawn) > core else ""
    return drawn, (
        f"the used, their {len(associates)} strongest associates, the {_RANKED} that stood out most, "
        f"memories on the way to them{further}"
    )


def round_ranked(upper: csr_array, ranked: Ints) -> tuple[Ints, str]:
    """The first in rank, and the neighbours that tie most of them together."""
    core = ranked[: 2 * _RANKED]
    neighbours = _strongest(_ties(csr_array(upper > 0), core), core, 20)
    which = f"the {len(core)} that stood out most, and {len(neighbours)} of their neighbours"
    return _joined(core, neighbours), which


def _joined(*groups: Ints) -> Ints:
    return pd.unique(np.concatenate(groups))


def _ties(upper: csr_array, memories: Ints) -> Floats:
    """The total weight with which each memory of the graph is linked to some memories."""
    given = np.zeros(upper.shape[0])
    given[memories] = 1
    return upper @ given + given @ upper


def _strongest(ties: Floats, excluded: Ints, count: int) -> Ints:
    linked = np.setdiff1d(np.flatnonzero(ties), excluded, assume_unique=True)
    return linked[np.argsort(-ties[linked], kind="stable")[:count]]


def _steps_towards_use(upper: csr_array, drawn: Ints, distance: Floats) -> Ints:
    """For each drawn memory with no drawn neighbour nearer to a use, its strongest such neighbour."""
    rows = csr_array(upper[drawn] + upper[:, drawn].T)
    steps: list[int] = []
    for memory, start, stop in zip(drawn, rows.indptr, rows.indptr[1:], strict=False):
        neighbours, weights = rows.indices[start:stop], rows.data[start:stop]
        nearer = distance[neighbours] < distance[memory]
        if nearer.any() and not np.isin(neighbours[nearer], [*drawn, *steps]).any():
            steps.append(neighbours[nearer][weights[nearer].argmax()])
    return np.array(steps, dtype=int)
