"""Weighted choice in constant time, by Walker's alias method as Vose (1991) builds it."""

import numpy as np
from numpy.typing import NDArray

from fmie.process.kernel.jit import inner, int64, kernel
from fmie.support.arrays import Floats, Ints

type AliasTable = NDArray[np.int64]
"""One word for each slot: its alias in the high half, and in the low half its chance of keeping itself."""


def alias_segments(weights: Floats, offsets: Ints) -> AliasTable:
    """A table for each of the segments `weights[offsets[k]:offsets[k + 1]]`, end to end."""
    table = np.empty(len(weights), np.int64)
    longest = np.diff(offsets).max(initial=0)
    _build(np.array(weights, float), offsets.astype(np.int64), table, np.empty(longest, np.int64))
    return table


def alias_rows(weights: Floats) -> AliasTable:
    """A table for each row of a matrix."""
    rows, columns = weights.shape
    return alias_segments(weights.ravel(), np.arange(rows + 1) * columns).reshape(rows, columns)


@inner
def choose(table: AliasTable, start: int, size: int, u: float) -> int:
    """The position within the segment at `start` that the uniform number `u` picks."""
    slot, coin = split(size, u)
    return settle(table[np.uint64(start + slot)], slot, coin)


@inner
def split(size: int, u: float) -> tuple[int, int]:
    """The first half of `choose`: a slot, and 32 bits that decide between it and its alias."""
    fixed_point = int64(u * (size * 2.0**32))
    return fixed_point >> 32, fixed_point & 0xFFFFFFFF


@inner
def settle(entry: int, slot: int, coin: int) -> int:
    """The second half of `choose`, given the slot's entry."""
    return slot if coin < (entry & 0xFFFFFFFF) else int64(alias_of(entry))


@inner
def alias_of(entry: int) -> np.uint64:
    """Whom a slot stands for when it does not keep itself."""
    return np.uint64(entry >> 32)


@kernel
def _build(mass: Floats, offsets: Ints, table: AliasTable, stack: Ints) -> None:
    for segment in range(len(offsets) - 1):
        start, size = offsets[segment], offsets[segment + 1] - offsets[segment]
        total = 0.0
        for k in range(size):
            total += mass[start + k]
        # Light slots stack up from the front, heavy ones from the back.
        light, heavy = 0, size
        for k in range(size):
            mass[start + k] = mass[start + k] / total * size
            table[start + k] = k << 32
            if mass[start + k] < 1:
                stack[light] = k
                light += 1
            else:
                heavy -= 1
                stack[heavy] = k
        while light > 0 and heavy < size:
            taker, giver = start + stack[light - 1], stack[heavy]
            table[taker] = (giver << 32) | int64(mass[taker] * 2.0**32)
            mass[start + giver] = (mass[start + giver] + mass[taker]) - 1
            if mass[start + giver] < 1:
                stack[light - 1] = giver
                heavy += 1
            else:
                light -= 1
