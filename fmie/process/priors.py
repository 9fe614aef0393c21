"""Each memory's own prior rate b_i.

Under the PageRank prior b_i = b / (n·π_i), so that the mean desirability v/b_i is proportional to PageRank π
and still averages v/b over the n memories. Under the uniform prior b_i = b.
"""

import numpy as np

from fmie.support.arrays import Floats


def prior_rates(prior: str, b: float, pagerank: Floats) -> Floats:
    """b_i for each memory, under a value of `memory.prior`."""
    size = len(pagerank)
    return np.full(size, b) if prior == "uniform" else b / (size * pagerank)
