"""Pass over meetings that can change nothing, without drawing their callers.

Under a monotone rule, a memory that holds the freshest value of its component keeps it until the next use.
A meeting then matters only if its callee lacks that value, or has a neighbour that does. Most of the wait for
consensus is for a few stragglers, so few callees are left. The sieve is laid over the slots of their alias
table, so that most meetings need not even read that.

Links that learn are not sieved.
"""

from typing import NamedTuple

import numpy as np

from fmie.process.kernel.alias import alias_of
from fmie.process.kernel.consensus import freshest_in
from fmie.process.kernel.jit import inner, int64, pasted
from fmie.process.kernel.state import Records, Wiring
from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import keep_apart

_ITSELF, _ALIAS = 1, 2
_STATUS = np.dtype([("replicate", "i8"), ("wait", "i8"), ("patience", "i8"), ("ready", "?")], align=True)


class Sieve(NamedTuple):
    """Which callees can still take part in a change."""

    status: Records
    matters: Ints
    """For each slot, not 0 if it or its alias matters. That stays true as the stragglers grow fewer."""


def empty_sieve(memories: int) -> Sieve:
    """A sieve that belongs to no replicate yet."""
    status = np.zeros(1, _STATUS)
    status["replicate"] = -1
    return Sieve(status, np.empty(memories, np.uint8))


@inner
def reset(sieve: Sieve, replicate: int) -> None:
    """Let all meetings through, until the stragglers are next marked."""
    status = sieve.status[0]
    status["replicate"], status["ready"] = replicate, False
    status["wait"] = status["patience"] = 2 * len(sieve.matters)


@pasted
def count_meetings(sieve: Sieve, stamps: Floats, wiring: Wiring, meetings: int) -> None:
    """Marking costs a pass over the memories, so it waits for more meetings than that, and ever longer."""
    status = sieve.status[0]
    status["wait"] -= meetings
    if status["wait"] <= 0:
        status["ready"] = _mark(sieve.matters, stamps, wiring, status["replicate"])
        status["wait"] = status["patience"]
        status["patience"] += status["patience"] // 4


@inner
def _mark(matters: Ints, stamps: Floats, wiring: Wiring, replicate: int) -> bool:
    """Gives up, and returns False, if the stragglers are still many."""
    keep_apart()
    members, offsets, marks = wiring.members, wiring.member_offsets, 0
    for memory in range(len(matters)):
        matters[memory] = 0
    for component in range(len(offsets) - 1):
        freshest = freshest_in(component, stamps, wiring, replicate)
        for position in range(offsets[component], offsets[component + 1]):
            straggler = members[np.uint64(position)]
            if stamps[straggler] < freshest:
                start, end = wiring.offsets[straggler], wiring.offsets[straggler + 1]
                marks += int64(end) - int64(start) + 1
                if marks > len(matters):
                    return False
                matters[straggler] = _ITSELF
                for link in range(start, end):
                    matters[wiring.neighbours[link]] = _ITSELF
    table = wiring.callee_tables[replicate % len(wiring.callee_tables)]
    for slot in range(len(matters)):
        matters[slot] |= _ALIAS * (matters[alias_of(table[slot])] & _ITSELF)
    return True


@inner
def sift(sieve: Sieve, choices: Ints, slots: Ints) -> int:
    """List the places in the block whose slot of the alias table matters. Returns their number."""
    kept = np.uint64(0)
    for k in range(len(choices)):
        slots[kept] = k
        kept += np.uint64(sieve.matters[choices[k]] != 0)
    return int64(kept)
