"""The arrays that the meeting loop works on. It runs a batch of replicates, with a row or record for each."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fmie.support.arrays import Flags, Floats, Ints

type Records = NDArray[np.void]
type Record = Any

USE = -1
ASSIGNED = -2
EVENT = np.dtype([("time", "f8"), ("stamp", "f8"), ("memory", "i4"), ("source", "i4")])
"""At `time`, `memory` takes the last-use time `stamp` from the memory `source`, or by USE or as ASSIGNED."""

CURSOR = np.dtype(
    [
        ("key", "u8"),
        ("meetings", "i8"),
        # Meetings are drawn at rate 1 in "operational" time. These three turn it into clock time.
        ("rate", "f8"),
        ("clock_origin", "f8"),
        ("operational_origin", "f8"),
        # The next entry of each queue.
        ("queued", "i8"),
        ("drawn", "i8"),
        ("frame", "i8"),
        # Without consensus its time is NaN, and two witnesses in one component disagree.
        ("consensus", "f8"),
        ("witness", "i8"),
        ("dissenter", "i8"),
    ]
)


class State(NamedTuple):
    """What changes as a batch runs."""

    cursors: Records
    stamps: Floats
    """[replicate, memory]: the last-use state, as a clock time."""
    own_use: Floats
    """The same without meetings, which is the baseline."""
    latest: Floats
    """The time of the latest event in each history."""


class Wiring(NamedTuple):
    """Who can meet whom."""

    offsets: Ints
    neighbours: Ints
    """Each link is listed from both ends, even if only one of them ever calls."""
    callee_tables: Ints
    """An alias table over the memories for each replicate, or one for all."""
    caller_table: Ints
    """An alias table over each memory's neighbours; empty if all links weigh the same."""
    component: Ints
    members: Ints
    """The memories in order of component."""
    member_offsets: Ints
    groups: Ints
    """[replicate or all, component]. Learned links join components into groups, each named by one of them."""
    rings: Ints
    """[replicate or all, component]: the next component of the same group, round and round."""
    confined: Flags
    """For each replicate, whether all groups but the witnesses' are known to agree, and need no search."""


class Agenda(NamedTuple):
    """The uses between meetings. Each replicate reads from its cursor to its end, in order of time."""

    queued: Records
    """Those of the script and the log."""
    queued_ends: Ints
    drawn: Records
    """Those of the environment."""
    drawn_ends: Ints
    until: Floats
    """How far each replicate is to run."""


class Frames(NamedTuple):
    """The times at which states are sampled, and the arrays to fill."""

    times: Floats
    ages: Floats
    """[condition, replicate, frame, memory]. It may hold the network alone, or no condition."""
    agreement: Floats
    """[replicate, frame]."""


class Log(NamedTuple):
    """The events that joined a history. Memory m of replicate r is numbered m · replicates + r."""

    events: Records
    size: Ints
    """One number, which the loop moves on."""
    adoptions: bool
    """False keeps the uses alone."""
