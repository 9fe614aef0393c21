"""A set that grows at random, followed exactly through every state it can reach.

Member j brings in outsider k at rate W[j, k], and stops the growth at rate u[j]. Forwards this is the
spread of one use (Aldous 2013, the pandemic process). Backwards it is the set of memories whose next use
would reach a given one, so its mean lifetime is that memory's long-run last-use state (Yates 2021).

Twins, memories that can be swapped without changing any rate, are only counted, not told apart. That
leaves a complete graph or a star with n states instead of 2ⁿ, and cat-dog with under two thousand.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from fmie.support.arrays import Flags, Floats, Ints
from fmie.theory.limits import TooLargeError

# Rates that differ by less than this share differ by rounding in PageRank.
_SAME_RATE = 1e-11
# The fixed cost of one more member, however few states there are.
_LEVEL_WORK = 1500


@dataclass(frozen=True)
class _Twins:
    """`group` of each memory, `size` and `stop` rate of each group, and `pulled[b, a]` = W[one a, one b]."""

    group: Ints
    size: Ints
    stop: Floats
    pulled: sparse.csr_array


def spread_times(rates: sparse.csr_array, start: int, work: float) -> tuple[float, Floats]:
    """Mean time until the set from `start` stops growing, and until each memory joins it (or infinity)."""
    reached = np.sort(csgraph.breadth_first_order(rates, start, return_predecessors=False))
    twins = _find_twins(rates[reached][:, reached], np.zeros(len(reached)), work)
    first = twins.group[np.searchsorted(reached, start)]
    lifetime, waited = _grow(twins, first, work)
    others = twins.size - (np.arange(len(twins.size)) == first)
    arrival = np.full(rates.shape[0], np.inf)
    arrival[reached] = (waited / np.maximum(others, 1))[twins.group]
    arrival[start] = 0
    return lifetime, arrival


def lifetimes(rates: sparse.csr_array, stop: Floats, work: float) -> Floats:
    """Mean time until the set that grows from each memory is stopped."""
    twins = _find_twins(rates, stop, work)
    groups = len(twins.size)
    times = np.array([_grow(twins, first, work / groups)[0] for first in range(groups)])
    return np.where(leads_to(rates, stop > 0), times[twins.group], np.inf)


def leads_to(rates: sparse.csr_array, goal: Flags) -> Flags:
    """Which memories have a path of positive rates to some memory in `goal`."""
    if not goal.any():
        return goal
    steps = csgraph.dijkstra(rates.T, indices=np.flatnonzero(goal), unweighted=True, min_only=True)
    return np.isfinite(steps)


def _grow(twins: _Twins, first: int, work: float) -> tuple[float, Floats]:
    """The set's mean lifetime, and the mean total time that each group's members wait outside it."""
    groups = len(twins.size)
    state_work = groups + twins.pulled.nnz / 200
    marks = _marks(groups, 0)
    # One column for each state with the present number of members: how many of each group it holds.
    held = (np.arange(groups) == first).astype(np.float64)[:, None]
    key, chance = marks[[first]], np.ones(1)
    lifetime, waited = 0.0, np.zeros(groups)
    while len(key):
        outside = twins.size[:, None] - held
        joining = (twins.pulled @ held) * outside
        leaving = joining.sum(axis=0) + twins.stop @ held
        stay = np.divide(chance, leaving, out=np.zeros_like(chance), where=leaving > 0)
        lifetime += stay.sum()
        waited += outside @ stay

        # Any choice among a state's neighbours is a later state, which foretells most refusals at once.
        foretold = np.log1p(outside[joining[:, 0] > 0, 0]).sum()
        work -= _LEVEL_WORK + len(key) * state_work
        if work < 0 or np.exp(min(foretold, 100)) * state_work > work + state_work:
            raise _too_many_sets()

        group, parent = np.nonzero(joining)
        key, child = np.unique(key[parent] + marks[group], return_inverse=True)
        if len(key) * state_work > work:
            raise _too_many_sets()
        chance = np.bincount(child, joining[group, parent] * stay[parent])
        one_way = np.empty(len(key), np.intp)
        one_way[child] = np.arange(len(child))
        held = held.take(parent[one_way], axis=1)
        held[group[one_way], np.arange(len(key))] += 1
    return float(lifetime), waited


def _find_twins(rates: sparse.csr_array, stop: Floats, work: float) -> _Twins:
    n = len(stop)
    if n * _LEVEL_WORK / 2 + 2 * rates.nnz > work:
        raise _too_many_sets()
    # A memory's print is a 64-bit hash of its row, its column and its stop rate.
    labelled = sparse.csr_array((_labels(rates.data, 1), rates.indices, rates.indptr), shape=(n, n))
    as_target, as_source = _marks(n, 2), _marks(n, 3)
    prints = labelled @ as_target + labelled.T @ as_source + _labels(stop, 4)
    _, one_alike, alike = np.unique(prints, return_index=True, return_inverse=True)

    # Twins that are linked have equal prints once each is given that same link to itself.
    links = labelled.tocoo()
    own = as_target + as_source
    linked = (
        prints[links.row] + links.data * own[links.row] == prints[links.col] + links.data * own[links.col]
    )
    ends = np.r_[np.arange(n), links.row[linked]], np.r_[one_alike[alike], links.col[linked]]
    pairs = sparse.coo_array((np.ones(len(ends[0])), ends), shape=(n, n))
    _, group = csgraph.connected_components(pairs, directed=False)

    size = np.bincount(group)
    member = sparse.csr_array((np.ones(n), (np.arange(n), group)))
    totals = (member.T @ rates @ member).tocoo()
    each = totals.data / size[totals.row] / (size[totals.col] - (totals.row == totals.col))
    pulled = sparse.csr_array((each, (totals.col, totals.row)), shape=totals.shape)
    return _Twins(group, size, np.bincount(group, stop) / size, pulled)


def _labels(values: Floats, seed: int) -> NDArray[np.uint64]:
    """One random mark for each distinct value."""
    distinct, which = np.unique(values, return_inverse=True)
    label = np.cumsum(np.diff(distinct, prepend=distinct[:1]) > _SAME_RATE * distinct)
    return _marks(len(distinct), seed)[label[which]]


def _marks(count: int, seed: int) -> NDArray[np.uint64]:
    # Odd, so that a product of marks loses no bits.
    return np.random.PCG64(seed).random_raw(count) | np.uint64(1)


def _too_many_sets() -> TooLargeError:
    return TooLargeError(
        "This graph has too many sets of memories to follow exactly. Any graph of 22 memories works "
        "(18 for long-run states), and larger ones only if regular, such as a complete graph, star, "
        "path or ring. Simulate it with fmie.run instead."
    )
