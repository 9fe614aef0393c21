"""What the need core is given: a prior, and histories as flat arrays."""

from typing import NamedTuple

from fmie.arrays import Flags, Floats, Ints


class Prior(NamedTuple):
    """The parameters that all memories share. Each memory's own `b` goes with its history."""

    v: float
    alpha: float
    beta: float
    coupling: float = 1.0


class Histories(NamedTuple):
    """The events of many memories. Those of history h are `offsets[h]:offsets[h + 1]`."""

    offsets: Ints
    time: Floats
    """Since creation; ascending within a history."""
    is_use: Flags
    """False marks a known revival."""
    known: Floats
    """When the memory learned of the event: ascending within a history, and not before `time`."""
    b: Floats
    """One for each history."""
