"""PageRank without weights: the long-run share of time of a surfer who starts anywhere.

With chance `damping` the surfer follows one of the current memory's links; otherwise, or if there is none,
it jumps to any memory. At damping 1 the result is the limit from below, which exists on every graph.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from fmie.arrays import Floats
from fmie.errors import InputError

_TOLERANCE = 1e-12
_MOST_STEPS = 300
_MOST_FACTORING_WORK = 3e10


def pagerank(links: sparse.csr_array, damping: float, directed: bool) -> Floats:
    """`links[i, j]` is a link from i to j, and must be symmetric unless `directed`."""
    count = links.shape[0]
    ways_out = np.diff(links.indptr)
    if not links.nnz:
        return np.full(count, 1 / count)
    if damping == 1 and not directed:
        _, component = csgraph.connected_components(links, directed=False)
        share = np.bincount(component) / np.maximum(np.bincount(component, ways_out), 1)
        rank = ways_out * share[component]
        return rank / rank.sum()
    chance = np.repeat(damping / np.maximum(ways_out, 1), ways_out)
    step = sparse.csr_array((chance, links.indices, links.indptr), shape=links.shape).T
    if damping == 1:
        rank = _without_damping(step)
    elif (settled := _iterate(step, damping, directed)) is not None:
        rank = settled
    else:
        rank = _visits(step, np.ones(count), symmetric=not directed)
    return rank / rank.sum()


def _iterate(step: sparse.csc_array, damping: float, directed: bool) -> Floats | None:
    """Power iteration, or None if it is slow to settle."""
    count = step.shape[0]
    # An undirected walk has real eigenvalues, so this momentum (Chebyshev's, in the limit) is safe.
    momentum = 0.0 if directed else 2 / (1 + np.sqrt(1 - damping**2)) - 1
    # Adding up a hub's many links leaves rounding noise that no iteration removes.
    tolerance = _TOLERANCE + 8 * np.finfo(float).eps * np.bincount(step.indices, minlength=count)
    rank = earlier = np.full(count, 1 / count)
    for done in range(_MOST_STEPS):
        following = step @ rank
        following += (1 - following.sum()) / count
        if done % 4 == 0 and (np.abs(following - rank) <= tolerance * following).all():
            return following
        if momentum:
            following += momentum * (following - earlier)
        rank, earlier = following, rank
    return None


def _visits(step: sparse.csc_array, start: Floats, symmetric: bool = False) -> Floats:
    """Expected visits by a walk that ends in time: the solution of visits = start + step @ visits.

    Long thin graphs defeat iteration but factor cheaply; well-mixed ones are the other way round.
    """
    system = (sparse.eye_array(len(start), format="csc") - step).tocsc()
    if _factoring_work(system) <= _MOST_FACTORING_WORK:
        return np.maximum(linalg.splu(system).solve(start), 0)
    if symmetric:
        degree = sparse.diags_array(np.maximum(np.diff(step.indptr), 1.0))
        scaled = (system @ degree).tocsr()
        solution, failed = linalg.cg(scaled, start, rtol=1e-10, maxiter=20000, M=degree.power(-1))
        visits = degree @ solution
    else:
        visits, failed = linalg.gcrotmk(system, start, rtol=1e-10, maxiter=250, m=15, k=5)
    # Near damping 1, rounding keeps the residual above a tolerance that is relative to `start` alone.
    if failed and not np.abs(system @ visits - start).sum() <= _TOLERANCE * visits.sum():
        raise InputError("PageRank does not settle on this graph with damping so near 1. Lower damping.")
    return np.maximum(visits, 0)


def _factoring_work(system: sparse.csc_array) -> float:
    """An upper estimate, from the width of the band into which the matrix can be ordered."""
    pattern = (system + system.T).tocsr()
    place = np.argsort(csgraph.reverse_cuthill_mckee(pattern, symmetric_mode=True))
    reach = place - np.minimum.reduceat(place[pattern.indices], pattern.indptr[:-1])
    # A row far wider than the rest is a hub, which costs its length and not the square of it.
    return float(np.sum(reach * np.minimum(reach, np.quantile(reach, 0.99))))


def _without_damping(step: sparse.csc_array) -> Floats:
    """The surfer ends up in groups that no link leaves, and within each has the walk's stationary law."""
    count = step.shape[0]
    groups, group = csgraph.connected_components(step, connection="strong")
    to, origin = step.tocoo().coords
    is_trap = np.bincount(group) > 1
    is_trap[group[origin[group[origin] != group[to]]]] = False
    trapped = is_trap[group]
    # Visits until the first trapped memory, which gives each trap its share of the surfers.
    arrivals = _visits(step @ sparse.diags_array(~trapped, dtype=float), np.ones(count))
    if not trapped.any():
        return arrivals
    # Visits between two returns to one memory of a trap are in proportion to the stationary law.
    by_links_in = np.argsort(-np.bincount(to, minlength=count), kind="stable")
    home = np.zeros(count, bool)
    home[by_links_in[np.unique(group[by_links_in], return_index=True)[1][is_trap]]] = True
    cycle = _visits(sparse.diags_array(trapped & ~home, dtype=float) @ step, home.astype(float))
    share = np.bincount(group, arrivals)[is_trap] / np.bincount(group, cycle)[is_trap]
    scale = np.zeros(groups)
    scale[is_trap] = share
    return cycle * scale[group]
