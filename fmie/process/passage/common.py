"""Chances that are not small, for many pairs: each end is grown once and serves all of its pairs."""

from collections.abc import Iterator
from functools import partial
from itertools import batched, chain
from typing import NamedTuple

import numpy as np

from fmie.process.kernel.passage.halves import GROUP_SIZE, Growth, Tally, grow_sets, overlaps
from fmie.process.kernel.passage.spread import GROUPS, Sets, Spread, Words, strata
from fmie.process.passage.network import ROUND, Estimate, Network, tasks_by
from fmie.support.arrays import Floats, Ints, on_cache_line
from fmie.support.progress import Done
from fmie.support.threads import ordered_map

_HELD_AT_ONCE = 2**25
"""Members of the targets' samples. Past this, primes are grown again for the next targets."""
_MEMORIES_A_TASK, _MOST_ENDS_A_TASK = 2**19, 64
_ORDERS = strata(GROUP_SIZE)


def from_both_ends(
    network: Network, primes: Sets, prime: Ints, target: Ints, delay: float, threads: int, done: Done
) -> Estimate:
    """For pairs of a set of `primes` and a target."""
    totals, finished = np.zeros((len(target), 2)), 0
    step = int(np.clip(_MEMORIES_A_TASK // network.size, 4, _MOST_ENDS_A_TASK))

    def count(turn: int, held: _Held, rows: Ints) -> tuple[Ints, Floats]:
        marks, hits = (
            on_cache_line(np.zeros, (network.size, GROUPS), np.uint32),
            on_cache_line(np.zeros, (GROUPS, GROUPS), np.uint32),
        )
        ends, found = np.searchsorted(held.targets, target[rows]), np.empty((len(rows), 2))
        tally, key = Tally(held.offsets, held.members, ends, marks, hits, found), network.key(0, turn)
        overlaps(
            network.forward, primes, prime[rows], delay / 2, key, _ORDERS, *_room(network.forward), tally
        )
        return rows, found

    for turn in range(network.rounds if len(target) else 0):
        for held in _held_targets(network, np.unique(target), delay / 2, turn, step, threads):
            rows = np.flatnonzero((held.targets[0] <= target) & (target <= held.targets[-1]))
            tasks = (rows[some] for some in tasks_by(prime[rows], step))
            for some, found in ordered_map(partial(count, turn, held), tasks, threads):
                totals[some] += found
                finished += len(some)
                done(finished / len(target) / network.rounds)
    mean = totals[:, 0] / network.rounds
    # When every sample agrees, one in so many might still not have.
    return Estimate(mean, np.sqrt(totals[:, 1] + (mean / ROUND) ** 2) / network.rounds)


class _Held(NamedTuple):
    targets: Ints
    offsets: Ints
    members: Words


def _room(spread: Spread) -> tuple[Growth, Sets]:
    """Only the part that is used is ever touched."""
    return Growth.of(spread), Sets(
        np.empty(ROUND + 1, np.int64), np.empty(ROUND * len(spread.slots), np.uint32)
    )


def _held_targets(
    network: Network, targets: Ints, time: float, turn: int, step: int, threads: int
) -> Iterator[_Held]:
    """As many targets at a time as can be held, with their samples."""
    alone, key = (
        Sets(np.arange(network.size + 1), np.arange(network.size, dtype=np.uint32)),
        network.key(1, turn),
    )

    def grow(some: tuple[int, ...]) -> list[Sets]:
        (room, out), grown = _room(network.backward), []
        for target in some:
            grow_sets(network.backward, alone, target, time, key, _ORDERS, room, out)
            grown.append(Sets(out.offsets.copy(), out.members[: out.offsets[-1]].copy()))
        return grown

    members = np.empty(_HELD_AT_ONCE + ROUND * network.size, np.uint32)
    offsets: list[Ints] = []
    parts = ordered_map(grow, batched(targets.tolist(), step // 4), threads)
    for stop, samples in enumerate(chain.from_iterable(parts), 1):
        offsets.append(samples.offsets + (offsets[-1][-1] if offsets else 0))
        members[offsets[-1][0] : offsets[-1][-1]] = samples.members
        if offsets[-1][-1] + 2 * ROUND * len(offsets) > _HELD_AT_ONCE or stop == len(targets):
            yield _Held(targets[stop - len(offsets) : stop], np.array(offsets), members)
            offsets = []
