"""Links that learn. A lesson is two successive uses of different memories, which adds a step to their link.

The rates are then a sum: those of the graph, and for each lesson (a, b) one of step · d_a for b calling on a
and one of step · d_b for a calling on b. The meetings are one Poisson stream at the total rate, which changes
only at a use, and each falls to a term of the sum in proportion to it. That is exact. A lesson is only
appended to a list, so its cost owes nothing to the size of the graph.
"""

from typing import NamedTuple

import numpy as np

from fmie.process.kernel import consensus, stream
from fmie.process.kernel.block import BLOCK, LEARNED, Block
from fmie.process.kernel.draws import bits, uniform
from fmie.process.kernel.jit import inlined, inner, int64
from fmie.process.kernel.state import Record, Records, Wiring
from fmie.support.arrays import Floats, Ints

PROGRESS = np.dtype([("previous", "i8"), ("size", "i8"), ("given", "f8"), ("learned", "f8")])
"""The memory last used or −1, the number of terms, and Σ_ij d_j · X_ij of the graph and of the lessons."""


class Lessons(NamedTuple):
    """What each replicate of a batch has learned."""

    progress: Records
    callees: Ints
    """[replicate, term]. Terms 2k and 2k + 1 are the two memories of lesson k, each the other's caller."""
    sums: Floats
    """[replicate, term]: the running sum of step · d."""
    desirability: Floats
    """A row for each replicate, or one for all."""
    unheeded_until: Floats
    """For each memory, the time up to which its uses are passed over."""
    step: float
    pace: float
    """Meetings per time unit for each unit of d · X."""
    scratch: Ints
    """[2, BLOCK]"""


@inner
def is_full(lessons: Lessons, replicate: int) -> bool:
    """Whether another lesson would not fit."""
    return lessons.progress[replicate]["size"] + 2 > lessons.callees.shape[1]


@inner
def learn(
    lessons: Lessons, wiring: Wiring, header: Record, cursor: Record, replicate: int, use: Record
) -> None:
    """Take in a use."""
    progress, memory = lessons.progress[replicate], int64(use["memory"])
    if use["time"] <= lessons.unheeded_until[memory]:
        return
    previous, progress["previous"] = progress["previous"], memory
    if previous < 0 or previous == memory:
        return
    for callee in (previous, memory):
        progress["learned"] += (
            lessons.step * lessons.desirability[replicate % len(lessons.desirability), callee]
        )
        lessons.callees[replicate, progress["size"]] = callee
        lessons.sums[replicate, progress["size"]] = progress["learned"]
        progress["size"] += 1
    consensus.join(wiring, replicate, previous, memory)
    if use["time"] > cursor["clock_origin"]:
        cursor["operational_origin"] += (use["time"] - cursor["clock_origin"]) * cursor["rate"]
        cursor["clock_origin"] = use["time"]
    cursor["rate"] = (progress["given"] + progress["learned"]) * lessons.pace
    stream.set_clock(header, cursor)


@inner
def stand_alone(lessons: Lessons | None, replicate: int) -> bool:
    """Whether all meetings are theirs, so that the graph has none to draw."""
    if lessons is None:
        return False
    return lessons.progress[replicate]["given"] == 0


@inlined
def redirect(
    lessons: Lessons | None, block: Block, cursor: Record, replicate: int, first: int, last: int
) -> None:
    """Give the lessons their share of a span of the block's meetings.

    That share only grows, so a span that a use cut short can be redirected again.
    """
    if lessons is None:
        return
    progress, sums, callees = lessons.progress[replicate], lessons.sums[replicate], lessons.callees[replicate]
    if stand_alone(lessons, replicate):
        block.header[0]["pairs"] = BLOCK
        for slot in range(first, last):
            block.slots[slot] = slot
    given, total = progress["given"], progress["given"] + progress["learned"]
    key, origin = bits(cursor["key"], int64(LEARNED)), block.header[0]["index"] * BLOCK
    targets, slots, terms, count = block.draws, lessons.scratch[0], lessons.scratch[1], np.uint64(0)
    for slot in range(first, last):
        targets[count], slots[count], terms[count] = uniform(key, origin + slot) * total - given, slot, 0
        count += np.uint64(not targets[count] < 0)  # so that even an overflow leaves no pair unset
    # All are bisected side by side, so that their cache misses overlap.
    span = progress["size"]
    while span > 1:
        half = np.uint32(span // 2)
        for k in range(count):
            terms[k] += half * (sums[np.uint32(terms[k] + half - 1)] < targets[k])
        span -= int64(half)
    for k in range(count):
        block.callees[slots[k]], block.callers[slots[k]] = callees[terms[k]], callees[terms[k] ^ 1]
