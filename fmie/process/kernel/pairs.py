"""Who meets in a block: a callee j in proportion to Σ_i N_ij, then i in proportion to N_ij.

Each step is a loop of its own, so that the arithmetic is vectorized. On a large graph a step first asks for
all that it will read, so that the cache misses of many meetings overlap.
"""

import numpy as np

from fmie.process.kernel.alias import choose, settle, split
from fmie.process.kernel.block import BLOCK, CALLEES, CALLERS, Block
from fmie.process.kernel.draws import bits, uniform
from fmie.process.kernel.jit import inner, int64, keep_small, prefetch
from fmie.process.kernel.sieve import sift
from fmie.process.kernel.state import Record, Wiring
from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import keep_apart

_CACHED_LINKS = 200_000


@inner
def draw_pairs(block: Block, cursor: Record, wiring: Wiring, replicate: int) -> None:
    """Fill the block's callers and callees, for the meetings that its sieve lets through."""
    keep_apart()
    header, callers, callees, draws = block.header[0], block.callers, block.callees, block.draws
    first, offsets, neighbours = header["index"] * BLOCK, wiring.offsets, wiring.neighbours
    table = wiring.callee_tables[replicate % len(wiring.callee_tables)]
    large, weighted = len(neighbours) > _CACHED_LINKS, len(wiring.caller_table) > 0

    key, pairs = bits(cursor["key"], int64(CALLEES)), int64(BLOCK)
    for k in range(BLOCK):
        callees[k], callers[k] = split(len(table), uniform(key, first + k))  # `callers` holds the coins
        block.slots[k] = k
    if block.sieve.status[0]["ready"]:
        pairs = sift(block.sieve, callees, block.slots)
        for k in range(pairs):
            callees[k], callers[k] = callees[block.slots[k]], callers[block.slots[k]]
    header["pairs"] = pairs
    if large:
        _prefetch_all(table, callees, pairs)
    for k in range(pairs):
        callees[k] = settle(table[callees[k]], int64(callees[k]), int64(callers[k]))
    if large:
        _prefetch_all(offsets, callees, pairs)

    key = bits(cursor["key"], int64(CALLERS))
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


@inner
def prefetch_states(block: Block, wiring: Wiring, states: Floats, pairs: int) -> None:
    """On a large graph, ask for what the first pairs hold in an array over the memories."""
    if len(wiring.neighbours) > _CACHED_LINKS:
        _prefetch_all(states, block.callers, pairs)
        _prefetch_all(states, block.callees, pairs)


@inner
def pairs_before(pairs: int, slots: Ints, slot: int) -> int:
    """How many of the block's pairs come before a place in it."""
    if pairs == BLOCK or slot == BLOCK:
        return min(pairs, slot)
    count = 0
    while count < pairs and slots[count] < slot:
        count += 1
    return count


@inner
def _prefetch_all(array: Floats | Ints, positions: Ints, count: int) -> None:
    keep_apart()
    keep_small()
    for k in range(count):
        prefetch(array, positions[k])
