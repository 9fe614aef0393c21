"""Chances that are not small, for many pairs: each end is grown once and serves all of its pairs."""

from collections.abc import Iterator
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np

from fmie.process.kernel.draws import Keys
from fmie.process.kernel.passage.halves import Growth, count_overlaps, grow_sets, mark_sets
from fmie.process.kernel.passage.spread import GROUPS, Sets, Spread, Words, strata
from fmie.process.passage.network import Estimate, Network, rows_by
from fmie.support.arrays import Floats, Ints
from fmie.support.progress import Done
from fmie.support.threads import ordered_map

_HELD_AT_ONCE = 2**25
"""Members of the targets' samples. Past this, primes are grown again for the next targets."""
_MEMORIES_A_TASK, _MOST_ENDS_A_TASK = 2**18, 64


class _Side(NamedTuple):
    spread: Spread
    starts: Sets
    time: float
    key: Keys
    orders: Words

    def samples(self, which: tuple[int, ...]) -> Iterator[Sets]:
        """Those of each start in turn, in one buffer."""
        size = self.orders.shape[1]
        room, most = Growth.of(self.spread, size), GROUPS * size * len(self.spread.slots)
        out = Sets(np.empty(GROUPS * size + 1, np.int64), np.empty(most, np.uint32))
        for start in which:
            grow_sets(self.spread, self.starts, start, self.time, self.key, self.orders, room, out)
            yield out


def from_both_ends(
    network: Network, primes: Sets, prime: Ints, target: Ints, delay: float, size: int, threads: int, done: Done
) -> Estimate:
    """For pairs of a set of `primes` and a target, with `size` samples to a group."""
    totals, orders, finished = np.zeros((len(target), 2)), strata(size), 0
    alone = Sets(np.arange(network.size + 1), np.arange(network.size, dtype=np.uint32))
    step = int(np.clip(_MEMORIES_A_TASK // network.size, 4, _MOST_ENDS_A_TASK))
    for turn in range(network.rounds):
        forward = _Side(network.forward, primes, delay / 2, network.key(0, turn), orders)
        backward = _Side(network.backward, alone, delay / 2, network.key(1, turn), orders)
        for held, offsets, members in _held_targets(backward, np.unique(target), step, threads):
            rows = np.flatnonzero((held[0] <= target) & (target <= held[-1]))
            count = partial(_count, forward, offsets, members, np.searchsorted(held, target[rows]))
            for some, values in ordered_map(count, batched(rows_by(prime[rows]), step), threads):
                totals[rows[some]] += values
                finished += len(some)
                done(finished / len(target) / network.rounds)
    mean, samples = totals[:, 0] / network.rounds, GROUPS * size * network.rounds
    # When every sample agrees, one in so many might still not have.
    return Estimate(mean, np.sqrt(totals[:, 1] / network.rounds**2 + (mean / samples) ** 2))


def _held_targets(side: _Side, targets: Ints, step: int, threads: int) -> Iterator[tuple[Ints, Ints, Words]]:
    """As many targets at a time as can be held, with the bounds and the members of their samples."""

    def grow(which: tuple[int, ...]) -> list[Sets]:
        return [Sets(out.offsets.copy(), out.members[: out.offsets[-1]].copy()) for out in side.samples(which)]

    if not len(targets):
        return
    members = np.empty(_HELD_AT_ONCE + GROUPS * side.orders.shape[1] * len(side.spread.slots), np.uint32)
    offsets: list[Ints] = []
    grown = (each for part in ordered_map(grow, batched(targets.tolist(), step), threads) for each in part)
    for stop, samples in enumerate(grown, 1):
        offsets.append(samples.offsets + (offsets[-1][-1] if offsets else 0))
        members[offsets[-1][0] : offsets[-1][-1]] = samples.members
        if offsets[-1][-1] + 2 * len(offsets) * len(samples.offsets) > _HELD_AT_ONCE or stop == len(targets):
            yield targets[stop - len(offsets) : stop], np.array(offsets), members
            offsets = []


def _count(
    side: _Side, offsets: Ints, members: Words, ends: Ints, task: tuple[tuple[int, Ints], ...]
) -> tuple[Ints, Floats]:
    primes, rows = zip(*task, strict=True)
    marks, hits = np.zeros((len(side.spread.slots), GROUPS), np.uint32), np.empty((GROUPS, GROUPS), np.uint32)
    values = [np.empty((len(some), 2)) for some in rows]
    for samples, some, out in zip(side.samples(primes), rows, values, strict=True):
        mark_sets(samples, marks)
        count_overlaps(marks, offsets, members, ends[some], hits, out)
        mark_sets(samples, marks)
    return np.concatenate(rows), np.concatenate(values)
