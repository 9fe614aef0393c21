"""How many links lie between each memory and the nearest one that was used."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from fmie.support.arrays import Floats, Ints


def distances(links: sparse.csr_array, used: Ints) -> Floats:
    """Infinite where there is no path. Each link need be given in only one direction."""
    if not len(used):
        return np.full(links.shape[0], np.inf)
    return dijkstra(links, directed=False, indices=np.unique(used), unweighted=True, min_only=True)
