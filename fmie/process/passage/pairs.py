"""The chance that news of primes used at one moment has reached a target, for many pairs."""

import threading
from collections.abc import Sequence

import numpy as np

from fmie.process.kernel.passage.routes import Script
from fmie.process.kernel.passage.spread import Sets
from fmie.process.kernel.passage.vectors import LANES
from fmie.process.passage.common import from_both_ends
from fmie.process.passage.network import Estimate, Network, as_sets, tasks_by
from fmie.process.passage.rare import ROUTES, Planter, mean_of_routes
from fmie.support.arrays import Floats, Ints
from fmie.support.progress import Done, part_of, unwatched
from fmie.support.threads import ordered_map, slices

LARGEST_RARE = 0.5
_MOST_MEETINGS, _MOST_REACHED = 4.5, 150
"""A route costs as much as the memories that are reached. Past these, the two ends are tried first."""
_POOR, _SECOND_TRY = 0.2, 3
"""An estimate with a larger relative error in one round is made again, from so many times the routes."""
_ROUTES_AT_ONCE = 2**17


def chances(
    network: Network,
    primes: Sequence[Sequence[int]],
    prime: Ints,
    target: Ints,
    delay: float,
    *,
    threads: int = 1,
    done: Done = unwatched,
) -> Estimate:
    """For each k, the chance that news of any of `primes[prime[k]]` has reached `target[k]` after `delay`."""
    network.check_span(delay)
    sets = as_sets(primes)
    pairs, place = np.unique(np.asarray(prime, np.int64) * network.size + target, return_inverse=True)
    prime, target = np.divmod(pairs, network.size)
    owner = np.repeat(np.arange(len(primes)), np.diff(sets.offsets)) * network.size
    is_prime = np.isin(pairs, owner + sets.members)
    is_joined = np.isin(
        prime * network.size + network.component[target], owner + network.component[sets.members]
    )
    found = np.array([is_prime, np.zeros(len(pairs))], float)
    rows = np.flatnonzero(is_joined & ~is_prime & (delay > 0))

    if network.mean_rate * delay <= _MOST_MEETINGS:
        found[:, rows] = _by_routes(
            network, sets, prime[rows], target[rows], delay, 0, threads, part_of(done, 0, 0.5)
        )
        common = rows[np.isnan(found[0, rows])]
    else:
        common = rows
    found[:, common] = from_both_ends(
        network, sets, prime[common], target[common], delay, threads, part_of(done, 0.5, 0.4)
    )
    poor = rows[found[1, rows] * np.sqrt(network.rounds) >= _POOR * found[0, rows]]
    again = _by_routes(
        network, sets, prime[poor], target[poor], delay, _SECOND_TRY, threads, part_of(done, 0.9, 0.1)
    )
    usable = (again[0] > 0) & (again[1] * found[0, poor] <= found[1, poor] * again[0])
    found[:, poor[usable]] = again[:, usable]
    return Estimate(np.minimum(found[0, place], 1), found[1, place])


def rough_chances(network: Network, primes: Sequence[Sequence[int]], targets: Ints, delay: float) -> Floats:
    """The guide's own figures, on [set of primes, target]: quick and free of noise, but not the model's.

    They serve to shortlist targets and to start a search. On word norms they run 10% to 60% too high.
    """
    planter, table = Planter(network, delay), np.empty((len(primes), len(targets)))
    sets = as_sets(primes)
    for some in slices(len(primes), LANES):
        table[some] = planter.rough(sets, np.arange(some.start, some.stop))[targets].T
    return table


def _by_routes(
    network: Network, sets: Sets, prime: Ints, target: Ints, delay: float, more: int, threads: int, done: Done
) -> Floats:
    """Means and errors from `more` times the routes or, if that is 0, for small chances alone; else NaN."""
    found, local, finished = np.full((2, len(target)), np.nan), threading.local(), 0
    scripts = Script(
        sets.members, np.zeros(len(sets.members)), np.ones(len(sets.members), np.int64), float(delay)
    )
    routes = ROUTES * network.rounds * (more or 1)

    def plant(rows: Ints) -> int:
        if not hasattr(local, "planter"):
            local.planter = Planter(network, delay)
        uses, targets = sets.offsets[np.column_stack([prime[rows], prime[rows] + 1])], target[rows]
        for guided in local.planter.guides(sets, prime[rows], targets):
            rare = (
                guided
                if more
                else guided.only((guided.rough < LARGEST_RARE) & (guided.reach < _MOST_REACHED))
            )
            for some in map(rare.only, slices(len(rare.rows), _ROUTES_AT_ONCE // routes)):
                batch = local.planter.plant(scripts, uses, 1, some, targets, routes)
                found[:, rows[some.rows]] = mean_of_routes(batch.weights)
        return len(rows)

    for count in ordered_map(plant, tasks_by(prime, LANES), threads):
        finished += count
        done(finished / len(target))
    return found
