"""PageRank without weights: the long-run share of time of a surfer who starts anywhere.

With chance `damping` the surfer follows one of the current memory's links; otherwise, or if there is none,
it jumps to any memory. At damping 1 the result is the limit from below, which exists on every graph.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from fmie.support.arrays import Floats
from fmie.support.errors import InputError

_TOLERANCE = 1e-12
_RESIDUAL = 1e-11
_MOST_STEPS = 300
_SLIGHT_FACTORING_WORK = 1e8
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
        # There are up to 1 / (1 - damping) visits for each start, and rounding errors to match.
        rank = _visits(step, np.ones(count), not directed, min(max(_RESIDUAL, 1e-14 / (1 - damping)), 1e-6))
    return rank / rank.sum()


def _iterate(step: sparse.csc_array, damping: float, directed: bool) -> Floats | None:
    """Power iteration, or None if it is slow to settle."""
    count = step.shape[0]
    # An undirected walk has real eigenvalues, so this momentum (Chebyshev's, in the limit) is safe.
    momentum = 0.0 if directed else 2 / (1 + np.sqrt(1 - damping**2)) - 1
    # Adding up a hub's many links leaves rounding noise that no iteration removes.
    tolerance = _TOLERANCE + 8 * np.finfo(float).eps * np.bincount(step.indices, minlength=count)
    dead_ends = np.flatnonzero(np.diff(step.indptr) == 0)
    rank = earlier = np.full(count, 1 / count)
    for done in range(_MOST_STEPS):
        following = step @ rank
        following += (1 - damping + damping * rank[dead_ends].sum()) / count
        if done % 4 == 0 and (np.abs(following - rank) <= tolerance * following).all():
            return following
        if momentum:
            following += momentum * (following - earlier)
        rank, earlier = following, rank
    return None


def _visits(
    step: sparse.csc_array, start: Floats, symmetric: bool = False, residual: float = _RESIDUAL
) -> Floats:
    """Expected visits by a walk that ends in time: the solution of visits = start + step @ visits.

    Long thin graphs defeat iteration but factor cheaply; well-mixed ones are the other way round.
    """
    system = sparse.eye_array(len(start), format="csc") - step
    order = csgraph.reverse_cuthill_mckee((system + system.T).tocsr(), symmetric_mode=True)
    system, start = system.tocsr()[order][:, order].tocsc(), start[order]
    work = _factoring_work(system)
    visits = None
    if work > _SLIGHT_FACTORING_WORK:
        visits = _krylov(system, start, symmetric, residual, 200 if work <= _MOST_FACTORING_WORK else 5000)
    if visits is None:
        if work > _MOST_FACTORING_WORK:
            raise InputError("PageRank does not settle on this graph with damping so near 1. Lower damping.")
        visits = linalg.splu(system).solve(start)
    return np.maximum(visits, 0)[np.argsort(order)]


def _krylov(
    system: sparse.csc_array, start: Floats, symmetric: bool, residual: float, products: int
) -> Floats | None:
    if symmetric:
        degree = sparse.diags_array(np.maximum(np.diff(system.indptr) - 1.0, 1.0))
        scaled = (system @ degree).tocsr()
        solution, failed = linalg.cg(scaled, start, rtol=residual, maxiter=products, M=degree.power(-1))
        visits = degree @ solution
    else:
        # A Gauss-Seidel sweep each way carries visits along a whole chain of one-way links at once.
        lower, upper = (
            linalg.splu(half(system, format="csc"), "NATURAL", diag_pivot_thresh=0, relax=1, panel_size=1)
            for half in (sparse.tril, sparse.triu)
        )
        sweeps = linalg.LinearOperator(system.shape, lambda x: upper.solve(lower.solve(x)), dtype=float)
        visits, failed = linalg.gcrotmk(
            system, start, rtol=residual, maxiter=products // 40, M=sweeps, m=15, k=5
        )
    # On a long walk, rounding can keep the residual above a tolerance that is relative to `start` alone.
    settled = not failed or np.abs(system @ visits - start).sum() <= 1e-14 * visits.sum()
    return visits if settled else None


def _factoring_work(system: sparse.csc_array) -> float:
    """A rough upper estimate, from the width of the matrix's band."""
    pattern = (system + system.T).tocsr()
    reach = np.arange(pattern.shape[0]) - np.minimum.reduceat(pattern.indices, pattern.indptr[:-1])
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
