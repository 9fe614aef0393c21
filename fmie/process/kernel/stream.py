"""The times of one replicate's meetings, as a function of its key alone.

Meetings come in blocks. The operational times at which blocks end are found by bisection: sums of
exponential gaps are Gamma, and a midpoint given both ends is Beta. So any block can be reached without
drawing the ones before it. Within a block, the gaps are exponentials scaled to its length.

Often all that matters is which meetings come before a use. A sum of gaps is −log of a product of uniforms,
so one logarithm a run settles that. Where rounding could decide, the exact times do.
"""

import math

import numpy as np

from fmie.process.kernel.block import (
    BLOCK,
    EDGES,
    EXACT,
    GAPS,
    LEVELS,
    ROUGH,
    RUN,
    RUNS,
    UNPAIRED,
    UNTIMED,
    Block,
)
from fmie.process.kernel.draws import bits, exponential, gamma, minus_log, uniform
from fmie.process.kernel.jit import inlined, inner, int64
from fmie.process.kernel.state import Record
from fmie.support.arrays import Floats
from fmie.support.compiling import keep_apart

# Both are well above what rounding can do: to a sum of gaps, and to a clock time as a share of it.
_SUM_ERROR, _CLOCK_ERROR = 1e-8, 2.0**-48


@inner
def _clock(cursor: Record, operational: float) -> float:
    return cursor["clock_origin"] + (operational - cursor["operational_origin"]) / cursor["rate"]


@inner
def seek(block: Block, cursor: Record, skip_to: float) -> None:
    """Move to the block of the next meeting, passing over the blocks that end by the clock time `skip_to`."""
    keep_apart()
    wanted = cursor["meetings"] // BLOCK
    key = bits(cursor["key"], int64(EDGES))
    known, times = block.known_edges, block.edge_times
    low, high, start, end = 0, 1, 0.0, 0.0
    for level in range(LEVELS):
        if known[level] != high:
            known[level], times[level] = high, start + gamma(bits(key, 2 * high), float((high - low) * BLOCK))
        end = times[level]
        if high > wanted and _clock(cursor, end) > skip_to:
            break
        low, high, start = high, 2 * high, end
    level = LEVELS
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
    header["index"], header["operational_start"], header["operational_end"] = low, start, end
    header["timing"], header["pairs"] = UNTIMED, UNPAIRED
    set_clock(header, cursor)
    cursor["meetings"] = max(cursor["meetings"], low * BLOCK)


@inner
def set_clock(header: Record, cursor: Record) -> None:
    """Place the block on the clock, at the cursor's present rate."""
    header["start"] = _clock(cursor, header["operational_start"])
    header["end"] = _clock(cursor, header["operational_end"])
    header["scale"] = (header["end"] - header["start"]) / header["total"]


@inlined
def time_of(block: Block, cursor: Record, slot: int) -> float:
    """The clock time of the meeting at a place in the block."""
    header = block.header[0]
    if header["timing"] != EXACT:
        _draw_exactly(header, cursor, block.sums)
    return header["end"] - (header["total"] - block.sums[np.uint64(slot)]) * header["scale"]


@inner
def _draw_exactly(header: Record, cursor: Record, sums: Floats) -> None:
    keep_apart()
    key, first = bits(cursor["key"], int64(GAPS)), header["index"] * BLOCK
    for k in range(BLOCK):
        sums[k] = exponential(key, first + k)
    total = 0.0
    for k in range(BLOCK):
        total += sums[k]
        sums[k] = total
    header["timing"], header["total"] = EXACT, total
    set_clock(header, cursor)


@inner
def _draw_roughly(header: Record, cursor: Record, sums: Floats, products: Floats) -> None:
    keep_apart()
    key, first = bits(cursor["key"], int64(GAPS)), header["index"] * BLOCK
    for run in range(RUNS):
        sums[run] = 1.0
    for place in range(RUN):
        for run in range(RUNS):
            sums[run] *= uniform(key, first + run * RUN + place)
            products[place * RUNS + run] = sums[run]
    for run in range(RUNS):
        sums[run] = minus_log(sums[run])
    total = 0.0
    for run in range(RUNS):
        sums[run], total = total, total + sums[run]
    header["timing"], header["total"] = ROUGH, total
    set_clock(header, cursor)


@inner
def _rough_count(header: Record, sums: Floats, products: Floats, time: float) -> int:
    """How many of the block's meetings fall by `time`, or −1 if that is too close to call."""
    per_time = 1 / header["scale"]
    reach = header["total"] - (header["end"] - time) * per_time
    doubt = _SUM_ERROR + _CLOCK_ERROR * (abs(header["end"]) + abs(header["start"])) * per_time
    run = -1
    for k in range(RUNS):
        run += sums[k] <= reach
    if run < 0 or not reach - sums[run] > doubt:
        return -1
    least = math.exp(sums[run] - reach)
    surely = possibly = 0
    for place in range(RUN):
        product = products[np.uint64(place * RUNS + run)]
        surely += product * (1 - doubt) > least
        possibly += product > least * (1 - doubt)
    return run * RUN + surely if surely == possibly else -1


@inlined
def first_after(block: Block, cursor: Record, time: float) -> int:
    """The place in the block of the first meeting still to come after `time`, or BLOCK if there is none."""
    header, place = block.header[0], cursor["meetings"] % BLOCK
    if header["end"] <= time:
        return int64(BLOCK)
    if header["timing"] == UNTIMED:
        _draw_roughly(header, cursor, block.sums, block.products)
    if header["timing"] == ROUGH:
        count = _rough_count(header, block.sums, block.products, time)
        if count >= 0:
            return max(place, count)
    while time_of(block, cursor, place) <= time:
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
