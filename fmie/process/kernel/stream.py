"""The meetings of one replicate, as a function of its key alone.

Meetings come in blocks. The operational times at which blocks end are found by bisection: sums of
exponential gaps are Gamma, and a midpoint given both ends is Beta. So any block can be reached without
drawing the ones before it. Within a block, the gaps are exponentials scaled to its length.
"""

from typing import NamedTuple

import numpy as np

from fmie.process.kernel.alias import choose
from fmie.process.kernel.draws import bits, exponential, gamma, uniform
from fmie.process.kernel.jit import inner, int64, prefetch
from fmie.process.kernel.sieve import Sieve, empty_sieve, sift
from fmie.process.kernel.state import Record, Records, Wiring
from fmie.support.arrays import Floats, Ints

BLOCK = 1024
_LEVELS = 52
_CACHED_LINKS = 200_000
_EDGES, _GAPS, _CALLEES, _CALLERS = range(4)
_HEADER = np.dtype(
    [("index", "i8"), ("start", "f8"), ("end", "f8"), ("pairs", "i8"), ("timed", "?")], align=True
)
UNPAIRED = -1


class Block(NamedTuple):
    """Scratch space for the current block."""

    header: Records
    times: Floats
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
    pairs = np.empty((3, BLOCK), np.uint32)
    edges = np.empty(2 * _LEVELS, np.int64), np.empty(2 * _LEVELS)
    header, times, draws = np.zeros(1, _HEADER), np.empty(BLOCK), np.empty(BLOCK)
    return Block(header, times, draws, pairs[0], pairs[1], pairs[2], *edges, empty_sieve(memories))


@inner
def forget(block: Block) -> None:
    """Drop what the block knows of the last replicate's stream."""
    block.header[0]["index"] = -1
    for level in range(2 * _LEVELS):
        block.known_edges[level] = -1


@inner
def _clock(cursor: Record, operational: float) -> float:
    return cursor["clock_origin"] + (operational - cursor["operational_origin"]) / cursor["rate"]


@inner
def seek(block: Block, cursor: Record, skip_to: float) -> None:
    """Move to the block of the next meeting, passing over the blocks that end by the clock time `skip_to`."""
    wanted = cursor["meetings"] // BLOCK
    key = bits(cursor["key"], int64(_EDGES))
    known, times = block.known_edges, block.edge_times
    low, high, start, end = 0, 1, 0.0, 0.0
    for level in range(_LEVELS):
        if known[level] != high:
            known[level], times[level] = high, start + gamma(bits(key, 2 * high), float((high - low) * BLOCK))
        end = times[level]
        if high > wanted and _clock(cursor, end) > skip_to:
            break
        low, high, start = high, 2 * high, end
    level = _LEVELS
    while high - low > 1:
        middle = (low + high) // 2
        if known[level] != middle:
            before = gamma(bits(key, 2 * middle), float((middle - low) * BLOCK))
            after = gamma(bits(key, 2 * middle + 1), float((middle - low) * BLOCK))
            known[level], times[level] = middle, start + (end - start) * before / (before + after)
        if middle > wanted and _clock(cursor, times[level]) > skip_to:
            high, end = middle, times[level]
        else:
            low, start = middle, times[level]
        level += 1
    header = block.header[0]
    header["index"], header["start"], header["end"] = low, _clock(cursor, start), _clock(cursor, end)
    header["timed"], header["pairs"] = False, UNPAIRED
    cursor["meetings"] = max(cursor["meetings"], low * BLOCK)


@inner
def draw_times(block: Block, cursor: Record) -> None:
    """Give the block's meetings their clock times, unless they have them."""
    header, times = block.header[0], block.times
    if header["timed"]:
        return
    header["timed"] = True
    key, first = bits(cursor["key"], int64(_GAPS)), header["index"] * BLOCK
    for k in range(BLOCK):
        times[k] = exponential(key, first + k)
    total = 0.0
    for k in range(BLOCK):
        total += times[k]
        times[k] = total
    end, scale = header["end"], (header["end"] - header["start"]) / total
    for k in range(BLOCK):
        times[k] = end - (total - times[k]) * scale


@inner
def first_after(block: Block, cursor: Record, time: float) -> int:
    """The place in the block of the first meeting still to come after `time`, or BLOCK if there is none."""
    if block.header[0]["end"] <= time:
        return int64(BLOCK)
    draw_times(block, cursor)
    place = cursor["meetings"] % BLOCK
    while block.times[np.uint64(place)] <= time:
        place += 1
    return place


@inner
def skip(block: Block, cursor: Record, time: float) -> int:
    """Count the meetings up to `time` without holding them. Returns the work done, in meetings."""
    header, work = block.header[0], 0
    if header["index"] != cursor["meetings"] // BLOCK or header["end"] <= time:
        seek(block, cursor, time)
        work = BLOCK
    cursor["meetings"] = header["index"] * BLOCK + first_after(block, cursor, time)
    return work


@inner
def draw_pairs(block: Block, cursor: Record, wiring: Wiring, replicate: int, stamps: Floats) -> None:
    """Draw each callee j in proportion to Σ_i N_ij, then its caller i in proportion to X_ij.

    Each step is a loop of its own, and on a large graph first asks for all that it will read,
    so that the cache misses of many meetings overlap.
    """
    header, callers, callees, draws = block.header[0], block.callers, block.callees, block.draws
    if header["pairs"] != UNPAIRED:
        return
    first, offsets, neighbours = header["index"] * BLOCK, wiring.offsets, wiring.neighbours
    table = wiring.callee_tables[replicate % len(wiring.callee_tables)]
    large, weighted = len(neighbours) > _CACHED_LINKS, len(wiring.caller_table) > 0

    key = bits(cursor["key"], int64(_CALLEES))
    for k in range(BLOCK):
        draws[k], block.slots[k] = uniform(key, first + k), k
    if large:
        for k in range(BLOCK):
            prefetch(table, int64(draws[k] * len(table)))
    for k in range(BLOCK):
        callees[k] = choose(table, int64(0), len(table), draws[k])
    pairs = header["pairs"] = (
        sift(block.sieve, callees, block.slots) if block.sieve.status[0]["ready"] else BLOCK
    )
    if large:
        _prefetch_all(offsets, callees, pairs)

    key = bits(cursor["key"], int64(_CALLERS))
    for k in range(pairs):
        draws[k] = uniform(key, first + block.slots[k])
    for k in range(pairs):
        start = int64(offsets[callees[k]])
        callers[k] = start + int64(draws[k] * (offsets[np.uint32(callees[k] + 1)] - start))
    if weighted:
        if large:
            _prefetch_all(wiring.caller_table, callers, pairs)
        for k in range(pairs):
            start = int64(offsets[callees[k]])
            degree = offsets[np.uint32(callees[k] + 1)] - start
            callers[k] = start + choose(wiring.caller_table, start, degree, draws[k])
    if large:
        _prefetch_all(neighbours, callers, pairs)
    for k in range(pairs):
        callers[k] = neighbours[callers[k]]
    if large:
        _prefetch_all(stamps, callers, pairs)
        _prefetch_all(stamps, callees, pairs)


@inner
def pairs_before(block: Block, slot: int) -> int:
    """How many of the block's pairs come before a place in it."""
    pairs = block.header[0]["pairs"]
    if pairs == BLOCK or slot == BLOCK:
        return min(pairs, slot)
    count = 0
    while count < pairs and block.slots[count] < slot:
        count += 1
    return count


@inner
def _prefetch_all(array: Floats | Ints, positions: Ints, count: int) -> None:
    for k in range(count):
        prefetch(array, positions[k])
