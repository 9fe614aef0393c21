"""Chances that are not small, by growing news from both ends for half the time.

The meetings of the two halves are independent. So news of a prime reaches a target within t exactly when the
memories that it reaches in t/2 include one from which news would reach the target in the other t/2. Every
sample of the one set can be tried against every sample of the other, and each set is about the square root
of the size that a whole run would reach.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fmie.process.kernel.draws import Keys, bits
from fmie.process.kernel.jit import inner, int64, kernel
from fmie.process.kernel.passage.spread import (
    GROUPS,
    SPARE_SLOTS,
    Sets,
    Spread,
    Words,
    next_step,
    set_key,
    stratified,
    take_slots,
    wait,
)
from fmie.process.kernel.passage.vectors import count_union
from fmie.support.arrays import Floats, Ints

GROUP_SIZE = 20
"""At most 32, since a group's samples are bits of one word."""


class Growth(NamedTuple):
    """Room for one group of samples. They take their steps in turn, so that none waits for the cache."""

    seen: Words
    """For each memory, the samples that have reached it. Zero between groups."""
    holders: Words
    found: Words
    slot_count: Ints
    found_count: Ints
    growing: Ints
    told: Ints
    left: Floats
    waits: NDArray[np.float32]

    @classmethod
    def of(cls, spread: Spread) -> "Growth":
        """For one thread."""
        size = GROUP_SIZE
        memories, slots = len(spread.slots), int(spread.slots.sum()) + SPARE_SLOTS
        lists = (np.empty((size, length | 17), np.uint32) for length in (slots, memories + 1))
        counts = np.empty((4, size), np.int64)
        marks, times = np.zeros(memories, np.uint32), (np.empty(size), np.empty(size, np.float32))
        return cls._make([marks, *lists, *counts, *times])


class Tally(NamedTuple):
    """The targets' samples, and what is found for each pair."""

    offsets: Ints
    """On [target, sample]: bounds in `members`."""
    members: Words
    end: Ints
    """For each pair, its target's row in `offsets`."""
    marks: Words
    hits: Words
    found: Floats
    """On [pair, (share of the pairs of samples that overlap, its variance)]."""


@kernel
def grow_sets(
    spread: Spread, starts: Sets, which: int, time: float, key: Keys, orders: Words, room: Growth, out: Sets
) -> None:
    """Fill `out` with samples, group by group, of the memories that one set of `starts` reaches in `time`."""
    size, filled = orders.shape[1], int64(0)
    stream = set_key(key[0], starts, which)
    members = starts.members[starts.offsets[which] : starts.offsets[which + 1]]
    out.offsets[0] = 0
    for group in range(GROUPS):
        _grow_group(spread, members, time, bits(stream, group), orders, room)
        for sample in range(size):
            for k in range(room.found_count[sample]):
                memory = room.found[sample, k]
                room.seen[memory], out.members[np.uint64(filled + k)] = 0, memory
            filled += room.found_count[sample]
            out.offsets[group * size + sample + 1] = filled


@inner
def _grow_group(
    spread: Spread, starts: Words, time: float, key: np.uint64, orders: Words, room: Growth
) -> None:
    seen, holders, found, slot_count, found_count, growing, told, left, waits = room
    alive, whole = orders.shape[1], int64(0)
    for memory in starts:
        seen[memory] = 0xFFFFFFFF
        whole += spread.component_slots[memory]
    for sample in range(alive):
        count = int64(0)
        for k in range(len(starts)):
            count = take_slots(holders[sample], count, starts[k], int64(spread.slots[starts[k]]))
            found[sample, k] = starts[k]
        slot_count[sample], found_count[sample] = count, len(starts)
        growing[sample], left[sample] = sample, time * spread.slot_rate
    step = int64(0)
    while alive:
        when, where = bits(key, step), bits(key, step + 1)
        for sample in range(len(waits)):
            waits[sample] = wait(stratified(orders, when, sample))
        # Short loops: a load that follows a store to an unknown place may have to wait for it.
        kept = int64(0)
        for k in range(alive):
            own = np.uint64(growing[k])
            told[k] = int64((waits[own] < left[own] * slot_count[own]) & (slot_count[own] < whole))
        for k in range(alive):
            growing[np.uint64(kept)] = growing[k]
            kept += told[k]
        for k in range(kept):
            own = np.uint64(growing[k])
            told[k] = next_step(spread, holders[own], slot_count[own], stratified(orders, where, int64(own)))[
                1
            ]
        for k in range(kept):
            own, memory = np.uint64(growing[k]), np.uint32(told[k])
            count, is_new = slot_count[own], 1 & ~int64(seen[memory] >> own)
            left[own] -= waits[own] / count
            seen[memory] |= 1 << int64(own)
            slot_count[own] = take_slots(holders[own], count, memory, is_new * int64(spread.slots[memory]))
            found[own, np.uint64(found_count[own])] = memory
            found_count[own] += is_new
        alive, step = kept, step + 2


@kernel
def overlaps(
    spread: Spread,
    starts: Sets,
    prime: Ints,
    time: float,
    key: Keys,
    orders: Words,
    room: Growth,
    own: Sets,
    tally: Tally,
) -> None:
    """Grow each set of primes, in `own`, and try it against its targets.

    Pairs with one `prime` lie together.
    """
    for pair in range(len(prime)):
        if pair == 0 or prime[pair] != prime[pair - 1]:
            if pair:
                _flip_marks(own, tally.marks)
            grow_sets(spread, starts, prime[pair], time, key, orders, room, own)
            _flip_marks(own, tally.marks)
        _count_overlaps(tally, pair)


@inner
def _flip_marks(sets: Sets, marks: Words) -> None:
    """Flip, in `marks[memory, group]`, the bit of each sample that holds the memory."""
    size = (len(sets.offsets) - 1) // GROUPS
    for sample in range(GROUPS * size):
        group, bit = sample // size, np.uint32(1 << (sample % size))
        for k in range(sets.offsets[sample], sets.offsets[sample + 1]):
            marks[sets.members[np.uint64(k)], np.uint64(group)] ^= bit


@inner
def _count_overlaps(tally: Tally, pair: int) -> None:
    """The groups of the two sides form a table of counts. The variance of its mean follows from the mean
    squares: (rows + columns − residual) / cells."""
    bounds, hits = tally.offsets[tally.end[pair]], tally.hits
    size = (len(bounds) - 1) // GROUPS
    for group in range(GROUPS):
        for other in range(GROUPS):
            hits[group, other] = 0
        for sample in range(group * size, (group + 1) * size):
            count_union(tally.marks, tally.members, bounds[sample], bounds[sample + 1], hits[group])
    total = rows = columns = cells = int64(0)
    for group in range(GROUPS):
        row = column = int64(0)
        for other in range(GROUPS):
            row, column = row + int64(hits[group, other]), column + int64(hits[other, group])
            cells += int64(hits[group, other]) ** 2
        total, rows, columns = total + row, rows + row**2, columns + column**2
    level = total**2 / GROUPS**2
    sides = (rows + columns) / GROUPS - 2 * level
    residual = (cells - level - sides) / (GROUPS - 1) ** 2
    tally.found[pair, 0] = total / (GROUPS * size) ** 2
    tally.found[pair, 1] = max(sides / (GROUPS - 1) - residual, residual) / (GROUPS * size**2) ** 2
