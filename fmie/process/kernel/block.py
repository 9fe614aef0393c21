"""Scratch space for one block of a replicate's meetings: when they fall, and who takes part."""

from typing import NamedTuple

import numpy as np

from fmie.process.kernel.jit import inner
from fmie.process.kernel.sieve import Sieve, empty_sieve
from fmie.process.kernel.state import Records
from fmie.support.arrays import Floats, Ints

BLOCK = 1024
LEVELS = 52
"""Of doubling and of bisection, so there are up to 2⁵² blocks."""
EDGES, GAPS, CALLEES, CALLERS, LEARNED = range(5)
"""The independent streams of random numbers within a replicate's stream of meetings."""
UNPAIRED = -1
UNTIMED, ROUGH, EXACT = range(3)
RUN = 16
"""Rough times are kept for runs of this many meetings. A product of so many uniforms cannot underflow."""
RUNS = BLOCK // RUN

_HEADER = np.dtype(
    [
        ("index", "i8"),
        ("operational_start", "f8"),
        ("operational_end", "f8"),
        ("start", "f8"),
        ("end", "f8"),
        ("timing", "i8"),
        # The sum of the gaps, and the clock time that a gap of 1 takes.
        ("total", "f8"),
        ("scale", "f8"),
        ("pairs", "i8"),
    ]
)


class Block(NamedTuple):
    """What has been drawn so far of the current block."""

    header: Records
    sums: Floats
    """The running sum of the gaps: after each meeting if EXACT, and before each run if ROUGH."""
    products: Floats
    """If ROUGH, the running product of each run's uniforms, as [place in the run, run] end to end."""
    draws: Floats
    callers: Ints
    callees: Ints
    slots: Ints
    """The place in the block of each of the header's `pairs`, which are the meetings that the sieve left."""
    known_edges: Ints
    """The block edge last found at each level of doubling and of bisection..."""
    edge_times: Floats
    """...and its operational time. The next block shares nearly all of them."""
    sieve: Sieve


def empty_block(memories: int) -> Block:
    """Scratch space for a graph of this size."""
    numbers, pairs = np.empty((3, BLOCK)), np.empty((3, BLOCK), np.uint32)
    edges = np.empty(2 * LEVELS, np.int64), np.empty(2 * LEVELS)
    return Block._make((np.zeros(1, _HEADER), *numbers, *pairs, *edges, empty_sieve(memories)))


@inner
def forget(block: Block) -> None:
    """Drop what the block knows of the last replicate's stream."""
    block.header[0]["index"] = -1
    for level in range(2 * LEVELS):
        block.known_edges[level] = -1
