"""Each memory's own prior rate b_i.

Under the PageRank prior b_i = b / (n·π_i), so that the mean desirability v/b_i is proportional to PageRank π
and still averages v/b over the n memories. Weights by name, such as word frequencies, take π's place once
they are scaled to sum to 1 over the graph. Under the uniform prior b_i = b.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fmie.scenario.keys import MemorySection
from fmie.support.arrays import Floats
from fmie.support.errors import InputError
from fmie.support.wording import named
from fmie.tables.names import composed, matching
from fmie.tables.weights import read_weights


def prior_rates(kind: str, b: float, pagerank: Floats, weights: Floats | None = None) -> Floats:
    """b_i for each memory, under a value of `memory.prior_kind`."""
    size = len(pagerank)
    if kind == "uniform":
        return np.full(size, b)
    return b / (size * (pagerank if kind == "pagerank" or weights is None else weights))


def prior_weights(memory: MemorySection, names: Sequence[str]) -> Floats | None:
    """Each memory's share of the given weights, if there are any. Names outside the graph are passed over."""
    if isinstance(memory.prior, dict):
        owner, listed, weights = (
            "the table",
            list(map(composed, memory.prior)),
            np.array([*memory.prior.values()]),
        )
    elif memory.prior_file is not None:
        owner, (listed, weights) = memory.prior_file, read_weights(memory.prior_file)
    else:
        return None
    places = matching(list(map(composed, names)), listed)
    counts = dict(zip(*np.unique(listed, return_counts=True), strict=True))
    faults: dict[str, Any] = {
        "no positive weight for {}. Give every memory one, or cut the graph": (places < 0)
        | (weights[places] <= 0),
        "more than one weight for {}. Add them up": [counts[listed[place]] > 1 for place in places],
    }
    for message, holds in faults.items():
        if len(bad := np.flatnonzero(holds)):
            raise InputError(
                f"memory.prior: {owner} has {message.format(named((names[at] for at in bad[:5]), len(bad)))}."
            )
    shares = weights[places] / weights[places].max()
    return shares / shares.sum()
