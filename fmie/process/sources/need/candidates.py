"""The candidates for uses: a Poisson process of rate 1 on the plane of time and height, for each history.

A point is a use if its height is below the memory's need at its time, which makes need the rate of the uses
(Lewis & Shedler 1979; Ogata 1981). The points follow from the seed alone. A bound only says which of them are
worth a reading, so no use depends on it, and runs that differ in their meetings share all their luck.

The plane is cut into strips that double in height, and each strip into cells of area 1 that have a random
stream each. So the points near any time can be found without drawing those before.
"""

from typing import NamedTuple

import numpy as np

from fmie.process.kernel.draws import Keys, bits, exponential, uniform
from fmie.process.kernel.jit import inner, int64, kernel
from fmie.process.kernel.state import USE, Record, Records
from fmie.process.sources.need.bound import KNOWN, bound, ceiling, forget_readings
from fmie.support.arrays import Flags, Floats, Ints

HISTORY = np.dtype(
    [
        # Its next point under the bound, and its need then: NaN until read, and after any new event.
        ("due", "f8"),
        ("height", "f8"),
        ("need_then", "f8"),
        # The time of its last event, and the source's round in which that came.
        ("latest", "f8"),
        ("round", "i8"),
        # Candidates that failed since its last use or reading of desirability.
        ("failures", "i8"),
        *KNOWN,
    ]
)
_BUSY = 12
"""A history with so many uses is dear to read and soon changes, so it is not read ahead."""
_STALE, _PATIENCE = 1.3, 3
"""Desirability is worth reading after so many failures, if the last is so much higher than its old value."""
_SPARE = 1.25


class Plane(NamedTuple):
    """What fixes the points and the bounds."""

    keys: Keys
    """For each replicate."""
    b: Floats
    v: float
    beta: float
    age: float


class Queue(NamedTuple):
    """The next candidate of each history, and the first of them in each replicate."""

    histories: Records
    """Numbered as in the log."""
    winners: Ints
    """[replicate, node]: a tournament among the histories, in which node 1 is the one due first."""
    all_uses: Ints
    """For each replicate, its uses and assigned states so far."""
    adoptable: Ints
    """For each replicate, a round number not below `all_uses` while adoptions count as uses, and else 0."""


def empty_queue(replicates: int, memories: int, age: float) -> Queue:
    """A queue in which every history is overdue, and so gets its candidate when the queue is next read."""
    histories = np.zeros(memories * replicates, HISTORY)
    histories["latest"] = -age
    winners = np.empty((replicates, 2 * memories), np.int32)
    winners[:, memories:] = np.arange(len(histories)).reshape(memories, replicates).T
    queue = Queue(histories, winners, *np.zeros((2, replicates), np.int64))
    restart(queue, False)
    return queue


@kernel
def restart(queue: Queue, adopts_uses: bool) -> None:
    """Drop all readings and candidates."""
    for row in range(len(queue.winners)):
        _restart(queue, row, adopts_uses)


@kernel
def mark_news(foreseen: Floats, events: Records, marks: Flags) -> None:
    """Mark all events but the uses up to each history's time in `foreseen`."""
    for k in range(len(events)):
        marks[k] = events[k]["source"] != USE or events[k]["time"] > foreseen[events[k]["memory"]]


@kernel
def note_events(queue: Queue, events: Records, is_use: Flags, modes: tuple[bool, bool], round_: int) -> bool:
    """Take in events. Returns False if a memory adopted more uses than there were."""
    sound, (apart, adopts_uses) = True, modes
    for k in range(len(events)):
        event = events[k]
        history, row = queue.histories[event["memory"]], event["memory"] % len(queue.winners)
        history["latest"], history["round"] = event["stamp"], round_
        history["need_then"] = np.nan
        history["uses"] += is_use[k]
        queue.all_uses[row] += event["source"] <= USE
        if adopts_uses:
            sound &= history["uses"] <= queue.all_uses[row]
            if queue.all_uses[row] > queue.adoptable[row]:
                _restart(queue, row, adopts_uses)
        elif is_use[k] or apart:
            forget_readings(history)
            history["due"], history["failures"] = -np.inf, 0
            _climb(queue, int64(event["memory"]))
    return sound


@kernel
def list_unread(queue: Queue, numbers: Ints, ahead: int, unread: Ints, dues: Floats) -> int:
    """List those of `numbers` that want a reading, each with its replicate's next `ahead` that do."""
    count = 0
    for number in numbers:
        if not np.isnan(queue.histories[number]["need_then"]):
            continue
        first, winners = count, queue.winners[number % len(queue.winners)]
        for k in range(first, first + ahead):  # each in turn is set aside, so that the next one wins
            unread[k] = winners[1] if k > first else number
            dues[k] = queue.histories[unread[k]]["due"]
            if ahead > 1:
                queue.histories[unread[k]]["due"] = np.inf
                _climb(queue, unread[k])
        for k in range(first, first + ahead):
            history = queue.histories[unread[k]]
            if ahead > 1:
                history["due"] = dues[k]
                _climb(queue, unread[k])
            if k == first or (np.isnan(history["need_then"]) and history["uses"] < _BUSY):
                unread[count], dues[count] = unread[k], dues[k]
                count += 1
        if 3 * (count - first) < 2 * ahead:  # too few to share much
            count = first + 1
    return count


@kernel
def judge(queue: Queue, numbers: Ints, apart: bool, used: Flags, stale: Flags) -> tuple[int, int]:
    """Mark and count the candidates that are uses, and those whose bound wants a reading of desirability."""
    uses = readings = 0
    for k in range(len(numbers)):
        history = queue.histories[numbers[k]]
        used[k], stale[k] = history["height"] < history["need_then"], False
        if not used[k] and not queue.adoptable[numbers[k] % len(queue.winners)]:
            history["failures"] += 1
            if apart:
                history["need"], history["need_at"] = history["need_then"], history["due"]
            old, at = history["desirability"], history["due"] if apart else history["latest"]
            is_loose = old == np.inf or history["height"] > _STALE * old
            if is_loose and at > history["desirability_at"] and history["failures"] >= _PATIENCE:
                stale[k], history["desirability_at"], history["failures"] = True, at, 0
        uses, readings = uses + used[k], readings + stale[k]
    return uses, readings


@kernel
def find_first(plane: Plane, queue: Queue, rows: Ints, after: Floats, first: Ints) -> None:
    """For each of `rows`, the history with the first candidate `after` its time."""
    for k in range(len(rows)):
        while queue.histories[queue.winners[rows[k], 1]]["due"] <= after[k]:
            _schedule(plane, queue, int64(queue.winners[rows[k], 1]), after[k])
        first[k] = queue.winners[rows[k], 1]


@kernel
def move_on(plane: Plane, queue: Queue, numbers: Ints, after: Floats) -> None:
    """Give each of these histories its next candidate `after` its time."""
    for k in range(len(numbers)):
        _schedule(plane, queue, numbers[k], after[k])


@kernel
def mark_points(plane: Plane, queue: Queue, uses: Records, marks: Flags) -> None:
    """Mark the uses that fall on a point of the plane, as those from a script or by hand do not."""
    for k in range(len(uses)):
        number, time = int64(uses[k]["memory"]), uses[k]["time"]
        memory, row = divmod(number, len(plane.keys))
        top = ceiling(plane.v, plane.b[memory], queue.histories[number]["uses"])
        before = np.nextafter(time, -np.inf)
        marks[k] = _next_point(plane, memory, row, queue.histories[number], top, before, False)[0] == time


@inner
def _restart(queue: Queue, row: int, adopts_uses: bool) -> None:
    queue.adoptable[row] = int64(_SPARE * queue.all_uses[row]) + 1 if adopts_uses else 0
    winners = queue.winners[row]
    for node in range(len(winners) - 1, 0, -1):
        if 2 * node < len(winners):
            winners[node] = winners[2 * node]
        else:
            forget_readings(queue.histories[winners[node]])
            queue.histories[winners[node]]["due"] = -np.inf


@inner
def _schedule(plane: Plane, queue: Queue, number: int, after: float) -> None:
    history, (memory, row) = queue.histories[number], divmod(number, len(plane.keys))
    top = ceiling(plane.v, plane.b[memory], max(history["uses"], queue.adoptable[row]))
    history["due"], history["height"] = _next_point(plane, memory, row, history, top, after, True)
    history["need_then"] = np.nan
    _climb(queue, number)


@inner
def _climb(queue: Queue, number: int) -> None:
    memory, row = divmod(number, len(queue.winners))
    winners, histories = queue.winners[row], queue.histories
    node = (len(winners) // 2 + memory) // 2
    while node:
        left, right = winners[2 * node], winners[2 * node + 1]
        winners[node] = left if histories[left]["due"] <= histories[right]["due"] else right
        node //= 2


@inner
def _next_point(
    plane: Plane, memory: int, row: int, history: Record, top: float, after: float, bounded: bool
) -> tuple[float, float]:
    """The time and height of the first point `after` a time that lies below `top`, and perhaps the bound."""
    key, due, height = bits(plane.keys[row], memory), np.inf, np.inf
    strip, floor, width = int64(0), 0.0, 2 * plane.v / plane.b[memory]
    while floor < (bound(history, top, plane.beta, due) if bounded else top):
        # Starting a little early keeps rounding from passing over a point.
        cell = max(int64((after + plane.age) * width * (1 - 1e-14) - 0.01), 0)
        while cell / width - plane.age < due:
            stream, draw = bits(bits(key, strip), cell), int64(0)
            place = exponential(stream, draw)
            while place < 1:
                time, level = (cell + place) / width - plane.age, floor + width * uniform(stream, draw + 1)
                if after < time < due and level < (bound(history, top, plane.beta, time) if bounded else top):
                    due, height = time, level
                draw += 2
                place += exponential(stream, draw)
            cell += 1
        strip, floor = strip + 1, floor + width
        width = floor
    return due, height
