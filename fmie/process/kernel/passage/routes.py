"""Small chances, by planting a route from the prime to the target and weighing it.

News that arrives has exactly one route by which it came first. The chance of arrival is therefore the sum,
over routes and the times of their steps, of Π rates · P(nothing else tells a memory on the route sooner).
A route is drawn backward from the target under the guide, and times are drawn for it. The rest of the process
then runs around it. Whatever would overtake the route is held off, and its hazard H is charged instead, so
the sample's weight is Π rates · exp(−H) over the density of the draw. Its mean is the chance, however small.

Primes used at different times carry different stamps, and a memory adopts only a stamp later than its own. A
route is then planted for one stamp, as the last that the target adopts. With no route, this is a plain run.
"""

import math
from typing import NamedTuple

import numpy as np

from fmie.process.kernel.draws import Keys, bits
from fmie.process.kernel.jit import inner, int64, kernel
from fmie.process.kernel.passage.guide import Inflow, Worths
from fmie.process.kernel.passage.spread import (
    SPARE_SLOTS,
    Spread,
    Words,
    next_step,
    stratified,
    take_slots,
    wait,
)
from fmie.support.arrays import Floats, Ints

MOST_STAMPS = 62
"""The stamps that a memory has adopted are the bits of a number."""


class Script(NamedTuple):
    """The uses of a trial, in order of time, and when it is read. Uses at one time share a stamp, from 1."""

    memory: Words
    time: Floats
    stamp: Ints
    end: float


class Room(NamedTuple):
    """The state of one sample. Between samples, no memory has news or a place on a route."""

    stamp: Ints
    adopted: Ints
    since: Floats
    """When each memory first held [the planted stamp or a later one, a later one]."""
    place: Ints
    """On the route, from 1 at the target; 0 if off it."""
    above_primes: Ints
    """How many primes hang from each memory. No route enters a dangling tree that holds none."""
    holders: Words
    told: Words
    route: Words
    """From place 1, the target, back to the prime."""
    times: Floats
    """When the news comes to each place. Place 0 has the end of the trial."""
    rates: Floats
    """Of the link into each place."""
    sums: Floats

    @classmethod
    def of(cls, spread: Spread) -> "Room":
        """For one thread."""
        size = len(spread.slots)
        stamp, adopted, *marks = np.zeros((4, size), np.int64)
        holders = np.empty(int(spread.slots.sum()) + SPARE_SLOTS, np.uint32)
        lists, numbers = np.empty((2, size + 2), np.uint32), np.empty((3, size + 2))
        return cls._make([stamp, adopted, np.full((2, size), np.inf), *marks, holders, *lists, *numbers])


class Proposal(NamedTuple):
    """What routes are drawn by: a guide, and rate · time for each link as the guide took it."""

    pulls: Worths
    guide: Worths


class Batch(NamedTuple):
    """The pairs for which routes are planted, and what is found on [pair, sample]."""

    lane: Ints
    """In the guide."""
    target: Ints
    uses: Ints
    """On [pair, (start, stop)]: its own stretch of the script."""
    weights: Floats
    adopted: Ints


@kernel
def plant_routes(
    spread: Spread,
    inflow: Inflow,
    scripts: Script,
    stamp: int,
    proposal: Proposal,
    batch: Batch,
    key: Keys,
    orders: Words,
    room: Room,
) -> None:
    """Plant routes for one stamp, group after group."""
    size = orders.shape[1]
    for pair in range(len(batch.target)):
        own, target = slice(batch.uses[pair, 0], batch.uses[pair, 1]), batch.target[pair]
        script = Script(scripts.memory[own], scripts.time[own], scripts.stamp[own], scripts.end)
        stream, start = bits(bits(key[0], stamp), target), 0.0
        for use in range(len(script.memory)):
            stream = bits(stream, int64(script.memory[use]) + 1)
            if script.stamp[use] == stamp:
                start = script.time[use]
        _mark_stems(inflow, script, stamp, int64(1), room)
        for sample in range(batch.weights.shape[1]):
            shared, lane = bits(stream, sample // size), np.uint64(batch.lane[pair])
            places, weight = _draw_route(inflow, proposal, lane, target, shared, orders, sample % size, room)
            if weight > 0:
                weight *= _draw_times(places, start, script.end, bits(shared, -1 - 2 * sample), room)
                told, intact = _run(spread, script, stamp, places, bits(shared, -2 - 2 * sample), room)
                weight *= intact * math.exp(-_hazard(inflow, places, stamp < script.stamp[-1], room))
                batch.weights[pair, sample], batch.adopted[pair, sample] = weight, room.adopted[target]
                _forget(told, room)
            for place in range(1, places + 1):
                room.place[room.route[place]] = 0
        _mark_stems(inflow, script, stamp, int64(-1), room)


@kernel
def run_plainly(spread: Spread, script: Script, targets: Ints, key: Keys, room: Room, adopted: Ints) -> None:
    """Fill [target, sample] with the stamps that each target adopted in independent runs."""
    stream = key[0]
    for memory in script.memory:
        stream = bits(stream, int64(memory) + 1)
    for sample in range(adopted.shape[1]):
        told, _ = _run(spread, script, int64(MOST_STAMPS + 1), int64(0), bits(stream, sample), room)
        for row in range(len(targets)):
            adopted[row, sample] = room.adopted[targets[row]]
        _forget(told, room)


@inner
def _mark_stems(inflow: Inflow, script: Script, stamp: int, change: int, room: Room) -> None:
    for use in range(len(script.memory)):
        memory = int64(script.memory[use] if script.stamp[use] == stamp else -1)
        while memory >= 0:
            room.above_primes[memory] += change
            memory = int64(inflow.stem[memory])


@inner
def _draw_route(
    inflow: Inflow,
    proposal: Proposal,
    lane: np.uint64,
    target: int,
    key: np.uint64,
    orders: Words,
    sample: int,
    room: Room,
) -> tuple[int, float]:
    """Its places, and 1 over the chance of drawing it; 0 if it came to a dead end."""
    pulls, guide = proposal
    last, places, weight, memory = len(guide) - 3, int64(1), 1.0, np.uint32(target)
    while True:
        room.route[places], room.place[memory] = memory, places
        if guide[0, memory, lane] == 1:
            return places, weight
        worths, total = guide[min(places, last)], 0.0
        back = guide[min(places + 1, last), memory, lane] / (places + 1)
        start, stop = inflow.offsets[memory], inflow.offsets[memory + 1]
        for k in range(stop - start):
            link = np.uint64(start + k)
            teller, pull = inflow.tellers[link], pulls[link]
            worth = worths[teller, lane]
            # Part of a neighbour's worth comes by way of this very memory, which a route cannot pass twice.
            worth = max(worth - pull * back * (1 - worth), 0.05 * worth)
            is_blind = inflow.stem[teller] == memory and room.above_primes[teller] == 0
            total += pull * worth if room.place[teller] == 0 and not is_blind else 0.0
            room.sums[k] = total
        if total == 0:
            return places, 0.0
        goal = (stratified(orders, bits(key, places), sample) + 0.5) * 2.0**-32 * total
        chosen = int64(0)
        for k in range(stop - start - 1):
            chosen += room.sums[k] < goal
        chance = (room.sums[chosen] - (room.sums[chosen - 1] if chosen else 0.0)) / total
        room.rates[places], memory = inflow.rates[start + chosen], inflow.tellers[start + chosen]
        places, weight = places + 1, weight / chance


@inner
def _draw_times(places: int, start: float, end: float, key: np.uint64, room: Room) -> float:
    """Cut the time into gaps, shorter before a fast link. Return Π rates over the density of the draw."""
    span, total, plain, factor = end - start, 0.0, 0.0, 1.0
    for place in range(places):
        haste = 1 + room.rates[place] * span / places if place else 1.0
        gap = float(wait(np.uint32(bits(key, place)))) + 1e-12
        room.times[place] = total
        total, plain, factor = total + gap / haste, plain + gap, factor / haste
    for place in range(places):
        room.times[place] = end - span * room.times[place] / total
        factor *= plain / total * (room.rates[place] * span / place if place else 1.0)
    room.times[places] = start
    return factor


@inner
def _run(
    spread: Spread, script: Script, planted: int, places: int, key: np.uint64, room: Room
) -> tuple[int, bool]:
    """Run a trial around the route. Return how many have news, and False if a later use broke the route."""
    now, use, place, count, told, step = 0.0, 0, places - 1, int64(0), int64(0), int64(0)
    while True:
        next_use = script.time[use] if use < len(script.time) else math.inf
        next_planted = room.times[place] if place > 0 else math.inf
        due, draw = min(next_use, next_planted, script.end), bits(key, step)
        now += (wait(np.uint32(draw)) + 1e-12) / (count * spread.slot_rate)
        step += 1
        if now < due:
            teller, memory = next_step(spread, room.holders, count, np.uint32(draw >> np.uint64(32)))
            stamp = room.stamp[teller]
            if stamp <= room.stamp[memory] or _overtakes(stamp, planted, room.place[memory], now, room):
                continue
        elif next_use == due:
            now, memory, stamp, use = due, script.memory[use], script.stamp[use], use + 1
            if _overtakes(stamp, planted, room.place[memory], now, room):
                return told, False
        elif next_planted == due:
            now, memory, stamp, place = due, room.route[place], planted, place - 1
        else:
            return told, True
        if room.stamp[memory] == 0:
            count = take_slots(room.holders, count, memory, int64(spread.slots[memory]))
            room.told[told], told = memory, told + 1
        if room.stamp[memory] < planted <= stamp:
            room.since[0, memory] = now
        if room.stamp[memory] <= planted < stamp:
            room.since[1, memory] = now
        room.stamp[memory] = stamp
        room.adopted[memory] |= 1 << (stamp - 1)
        if place == 0 and planted == script.stamp[-1]:  # the target can hear of nothing later
            return told, True


@inner
def _overtakes(stamp: int, planted: int, place: int, now: float, room: Room) -> bool:
    """Whether a stamp would reach a place before the route, or replace the route's before it moves on."""
    if place == 0 or stamp < planted:
        return False
    return now < room.times[place] if stamp == planted else now <= room.times[place - 1]


@inner
def _hazard(inflow: Inflow, places: int, has_later: bool, room: Room) -> float:
    """The expected number of meetings that were held off."""
    total = 0.0
    for place in range(1, places + has_later):
        memory, comes, leaves = room.route[place], room.times[place], room.times[place - 1]
        for k in range(inflow.offsets[memory], inflow.offsets[memory + 1]):
            teller = inflow.tellers[np.uint64(k)]
            exposed = max(comes - room.since[0, teller], 0.0)
            if has_later:
                exposed += max(leaves - max(room.since[1, teller], comes), 0.0)
            total += inflow.rates[np.uint64(k)] * exposed
    return total


@inner
def _forget(told: int, room: Room) -> None:
    for memory in room.told[:told]:
        room.stamp[memory] = room.adopted[memory] = 0
        room.since[0, memory] = room.since[1, memory] = math.inf
