"""How the holders of news pass it on, one step at a time and with no queue of events.

Each holder takes a whole number of slots, which all fire at one rate. The next step therefore comes after an
exponential time, from a slot chosen uniformly, and goes to a neighbour chosen by the alias method. A holder
whose rates do not fill its slots tells itself with the remainder, which changes nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fmie.process.kernel.alias import alias_segments
from fmie.process.kernel.draws import bits
from fmie.process.kernel.jit import inner, int64
from fmie.process.kernel.passage.vectors import LANES, fill_lanes
from fmie.support.arrays import Ints

type Words = NDArray[np.uint32]

GROUPS = 16
"""An estimate is the mean of so many independent groups of samples, whose scatter gives its error."""
SPARE_SLOTS = LANES
"""`take_slots` always writes so many, since a loop of varying length is slower."""
_SLOTS_A_MEMORY = 6
_ORDERS = 256


class Spread(NamedTuple):
    """The rates at which memories pass news on, in the form that is sampled."""

    slot_rate: float
    slots: Words
    """How many each memory takes."""
    component_slots: Ints
    """For each memory, those of its whole component. News that holds them all can go no further."""
    offsets: Words
    choices: Words
    """An alias table for each memory: [entry, (threshold, memory below it, memory above it)]."""


class Sets(NamedTuple):
    """Sets of memories, end to end. Set k is `members[offsets[k]:offsets[k + 1]]`."""

    offsets: Ints
    members: Words


def spread_of(rates: sparse.csr_array, component: Ints) -> Spread:
    """`rates[i, j]` is the rate at which i passes news to j."""
    total = rates.sum(axis=1)
    slot_rate = float(total.mean()) / _SLOTS_A_MEMORY or 1.0
    slots = np.floor(total / slot_rate) + 1
    padded = sparse.csr_array(rates + sparse.diags_array(np.maximum(slots * slot_rate - total, 0)))
    table = alias_segments(padded.data, padded.indptr)
    alias = np.repeat(padded.indptr[:-1], np.diff(padded.indptr)) + (table >> 32)
    choices = np.column_stack([table & 0xFFFFFFFF, padded.indices, padded.indices[alias]])
    whole = np.bincount(component, slots).astype(np.int64)[component]
    return Spread(
        slot_rate, slots.astype(np.uint32), whole, padded.indptr.astype(np.uint32), choices.astype(np.uint32)
    )


def strata(size: int) -> Words:
    """Orders in which the `size` samples of a group share out the range of a 32-bit draw."""
    starts = np.tile(np.arange(size) * 2**32 // size, (_ORDERS, 1))
    return np.random.default_rng(size).permuted(starts, axis=1).astype(np.uint32)


@inner
def stratified(orders: Words, draw: np.uint64, sample: int) -> np.uint32:
    """32 bits for one sample of a group that shares `draw`: uniform alone, and evenly spaced together."""
    return np.uint32((draw >> np.uint64(32)) + orders[draw & np.uint64(_ORDERS - 1), np.uint64(sample)])


@inner
def set_key(key: np.uint64, sets: Sets, which: int) -> np.uint64:
    """A stream that depends on the members of a set, and not on its place among the others."""
    for k in range(sets.offsets[which], sets.offsets[which + 1]):
        key = bits(key, int64(sets.members[k]) + 1)
    return key


@inner
def next_step(spread: Spread, holders: Words, count: int, draw: np.uint32) -> tuple[np.uint32, np.uint32]:
    """Who tells whom, when the first `count` slots of `holders` are taken."""
    low, half = np.uint64(0xFFFFFFFF), np.uint64(32)
    scaled = np.uint64(draw) * np.uint64(count)
    teller = holders[scaled >> half]
    start = np.uint64(spread.offsets[teller])
    scaled = (scaled & low) * (np.uint64(spread.offsets[np.uint64(teller) + np.uint64(1)]) - start)
    entry = start + (scaled >> half)
    above = np.uint64((scaled & low) >= spread.choices[entry, 0])
    return teller, spread.choices[entry, np.uint64(1) + above]


@inner
def take_slots(holders: Words, count: int, memory: np.uint32, slots: int) -> int:
    """Give `memory` so many slots after the first `count`, and return the new count."""
    fill_lanes(holders, count, memory)
    for k in range(SPARE_SLOTS, slots, LANES):
        fill_lanes(holders, count + k, memory)
    return count + slots


@inner
def wait(draw: np.uint32) -> np.float32:
    """An exponential time of mean 1, to single precision, in a form that loops can vectorize."""
    single = np.float32
    raw = single((single(draw) + single(0.5)) * single(2.0**-32)).view(np.int32)
    power = np.int32(np.int32(raw - 0x3F3504F3) >> 23)  # leaves a mantissa between √½ and √2
    mantissa = np.int32(raw - np.int32(power << 23)).view(np.float32)
    s = (mantissa - single(1)) / (mantissa + single(1))
    q = s * s
    series = single(2) + q * (single(2 / 3) + q * (single(2 / 5) + q * single(2 / 7)))
    return -single(power) * single(0.6931471805599453) - s * series
