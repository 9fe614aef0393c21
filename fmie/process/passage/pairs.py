"""The chance that news of primes used at one moment has reached a target, for many pairs."""

import threading
from collections.abc import Sequence
from itertools import batched

import numpy as np

from fmie.process.kernel.passage.halves import LARGEST_GROUP
from fmie.process.kernel.passage.routes import Script
from fmie.process.kernel.passage.spread import Sets
from fmie.process.kernel.passage.vectors import LANES
from fmie.process.passage.common import from_both_ends
from fmie.process.passage.network import Estimate, Network, as_sets, rows_by
from fmie.process.passage.rare import Planter, mean_of_routes
from fmie.support.arrays import Floats, Ints
from fmie.support.progress import Done, part_of
from fmie.support.threads import ordered_map

LARGEST_RARE = 0.3
_RARE_REACH = 2.0
"""A route costs as much as the memories reached, so a chance counts as small below this over their number."""
_POOR, _SECOND_TRY = 0.2, 4
"""An estimate with a larger relative error is made again, from so many times the routes."""
_QUICK_GROUP = 8
_ROUTED_AT_ONCE = 1024


def _unwatched(fraction: float) -> None:
    pass


def chances(
    network: Network,
    primes: Sequence[Sequence[int]],
    prime: Ints,
    target: Ints,
    delay: float,
    *,
    quick: bool = False,
    threads: int = 1,
    done: Done = _unwatched,
) -> Estimate:
    """For each k, the chance that news of any of `primes[prime[k]]` has reached `target[k]` after `delay`.

    `quick` draws a quarter of the samples and plants no routes. It is as unbiased, but its errors are absolute:
    a chance below about 1e-4 may come out as 0.
    """
    network.check_span(delay)
    sets = as_sets(primes)
    pairs, place = np.unique(np.asarray(prime, np.int64) * network.size + target, return_inverse=True)
    prime, target = np.divmod(pairs, network.size)
    owner = np.repeat(np.arange(len(primes)), np.diff(sets.offsets)) * network.size
    is_prime = np.isin(pairs, owner + sets.members)
    is_joined = np.isin(prime * network.size + network.component[target], owner + network.component[sets.members])
    found = np.array([is_prime, np.zeros(len(pairs))], float)
    rows = np.flatnonzero(is_joined & ~is_prime & (delay > 0))

    def routes(rows: Ints, more: int, done: Done) -> Floats:
        return _by_routes(network, sets, prime[rows], target[rows], delay, more, threads, done)

    def ends(rows: Ints, size: int, done: Done) -> Estimate:
        return from_both_ends(network, sets, prime[rows], target[rows], delay, size, threads, done)

    if quick:
        found[:, rows] = ends(rows, _QUICK_GROUP, done)
    else:
        found[:, rows] = routes(rows, 0, part_of(done, 0, 0.4))
        common = rows[np.isnan(found[0, rows])]
        found[:, common] = ends(common, LARGEST_GROUP, part_of(done, 0.4, 0.5))
        poor = rows[found[1, rows] >= _POOR * found[0, rows]]
        again = routes(poor, _SECOND_TRY, part_of(done, 0.9, 0.1))
        usable = (again[0] > 0) & ((found[0, poor] == 0) | (again[1] < 2 * _POOR * again[0]))
        found[:, poor[usable]] = again[:, usable]
    return Estimate(np.minimum(found[0, place], 1), found[1, place])


def _by_routes(
    network: Network, sets: Sets, prime: Ints, target: Ints, delay: float, more: int, threads: int, done: Done
) -> Floats:
    """Means and errors from `more` times the routes or, if that is 0, for small chances alone; else NaN."""
    found, local, finished = np.full((2, len(target)), np.nan), threading.local(), 0

    def plant(task: tuple[tuple[int, Ints], ...]) -> int:
        if not hasattr(local, "planter"):
            local.planter = Planter(network, delay)
        lanes, rows = zip(*task, strict=True)
        for guided in local.planter.guides(sets, np.array(lanes), [target[some] for some in rows]):
            is_rare = guided.rough < (np.inf if more else min(LARGEST_RARE, _RARE_REACH / guided.reach))
            chosen, which = rows[guided.lane][guided.rows[is_rare]], lanes[guided.lane]
            members = sets.members[sets.offsets[which] : sets.offsets[which + 1]]
            for start in range(0, len(chosen), _ROUTED_AT_ONCE):
                some = chosen[start : start + _ROUTED_AT_ONCE]
                script = Script(members, np.zeros(len(members)), np.ones(len(members), np.int64), float(delay))
                weights, _ = local.planter.plant(script, guided.proposal, target[some], more or 1)
                found[:, some] = mean_of_routes(weights)
        return sum(map(len, rows))

    for count in ordered_map(plant, batched(rows_by(prime), LANES), threads):
        finished += count
        done(finished / len(target))
    return found
