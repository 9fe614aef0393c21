"""Each memory is used at the rate of its present need, in exact continuous time.

A candidate is judged by need as it stands at the candidate's time, so as a rule the simulation runs up to
just before each. While no meeting can change a history, memories do not depend on each other, and all of them
are taken through a stretch side by side.
"""

import math

import numpy as np

from fmie.burrell import Tracker
from fmie.process.events import counts_as_use, events_that_count, use_events
from fmie.process.kernel.draws import Stream, stream_keys
from fmie.process.kernel.state import EVENT, Records
from fmie.process.setup import Setup
from fmie.process.sources.need import candidates
from fmie.process.sources.source import Request, Runaway, Source, Stretch
from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.errors import InputError

_NO_USES = np.empty(0, EVENT)
_MOST_AHEAD, _MEMORIES_FOR_EACH = 64, 100
"""On a large graph the next candidates share a reading's fixed cost, as few change before their turn."""


class Need(Source):
    """Thins the candidates of a batch by the need of its histories, which it learns from the log."""

    name = "need"
    reacts = True

    def __init__(self, setup: Setup, replicates: range) -> None:
        super().__init__(setup, replicates)
        prior, rows, memories = setup.prior, len(replicates), len(setup.b)
        keys = stream_keys(setup.scenario.seed, replicates, Stream.USES)
        self._plane = candidates.Plane(keys, setup.b, float(prior.v), float(prior.beta), float(setup.age))
        self._queue = candidates.empty_queue(rows, memories, setup.age)
        self._tracker = Tracker(np.repeat(setup.b, rows), prior)
        self._unread: list[Ints] = []
        """Events that the tracker has yet to be given. They wait until one of their histories is read."""
        self._round = 1
        self._foreseen = np.full(rows * memories, -np.inf)
        """The last use of each history that was taken in before the log had it."""
        self._most_uses = setup.scenario.uses.limit + np.bincount(setup.given.memory, minlength=memories)
        self._runaway: Runaway | None = None
        self._apart = True
        self._ahead = min(1 + memories // _MEMORIES_FOR_EACH, _MOST_AHEAD)

    def observe(self, events: Records) -> None:
        """Take in all but the uses that it foresaw."""
        events = events_that_count(self.setup, events, network=True)
        is_news = np.empty(len(events), bool)
        candidates.mark_news(self._foreseen, events, is_news)
        self._take_in(events.compress(is_news))

    def draw(self, request: Request) -> Stretch:
        """A stretch never passes the limit or a given use. Raises Runaway when no replicate can go on."""
        rows, known, end = request.rows, request.known_until, self.setup.uses_end
        earliest = known.item(known.argmin())
        if earliest >= end:
            return super().draw(request)
        if earliest >= self._last_moment():
            raise self._runaway or AssertionError
        if self._apart != request.apart:
            self._apart = request.apart
            candidates.restart(self._queue, self._adopts_uses)
        until = np.minimum(request.next_given, min(request.limit, end), out=np.empty(len(rows)))
        after = np.maximum(known, self.setup.uses_begin)
        if request.apart and request.undisturbed:
            numbers, times = self._side_by_side(rows, after, until)
        else:
            numbers, times, until = self._one_each(rows, after, until, request.undisturbed)
        until = np.maximum(np.minimum(until, self._last_moment()) if self._runaway else until, known)
        if not len(numbers):
            return Stretch(_NO_USES, 0, 0, until)
        memory, row = np.divmod(numbers, len(self.replicates))
        return Stretch(
            use_events(memory, times), row.searchsorted(rows), row.searchsorted(rows, "right"), until
        )

    def drew(self, uses: Records) -> Flags:
        """Which of these uses, all of which it has observed, were its own."""
        marks = np.empty(len(uses), bool)
        candidates.mark_points(self._plane, self._queue, uses, marks)
        return marks

    def last_use_by(self) -> float:
        """`uses.until`, if that is set."""
        return self.setup.uses_end

    @property
    def _adopts_uses(self) -> bool:
        return not self._apart and self.setup.scenario.meetings.adoption == "use"

    def _last_moment(self) -> float:
        return math.nextafter(self._runaway.time, -math.inf) if self._runaway else math.inf

    def _first(self, rows: Ints, after: Floats) -> tuple[Ints, Floats]:
        first = np.empty(len(rows), np.int64)
        candidates.find_first(self._plane, self._queue, rows, after, first)
        return first, self._queue.histories["due"][first]

    def _one_each(
        self, rows: Ints, after: Floats, until: Floats, undisturbed: bool
    ) -> tuple[Ints, Floats, Floats]:
        """Judge the candidates that are at hand. Returns the uses, and the ends of the stretches."""
        numbers, times = self._first(rows, after)
        (places,) = ((times == np.nextafter(after, np.inf)) & (times <= until)).nonzero()
        numbers, times = numbers[places], times[places]
        if len(places):
            used = self._judge(numbers, times, undisturbed, self._ahead)
            after[places], numbers, times = times, numbers[used], times[used]
            if not undisturbed:  # the use may be replaced by something else
                until[places[used]] = times
        return numbers, times, np.minimum(until, np.nextafter(self._first(rows, after)[1], -np.inf))

    def _side_by_side(self, rows: Ints, after: Floats, until: Floats) -> tuple[Ints, Floats]:
        """All the uses up to `until`, by replicate and then by time."""
        ends, due = np.full(len(self.replicates), -np.inf), self._queue.histories["due"]
        ends[rows] = until
        self._first(rows, after)
        numbers = np.flatnonzero(due.reshape(-1, len(ends)) <= ends)
        found = [(numbers[:0], due[:0])]
        while len(numbers):
            times = due[numbers]
            used = self._judge(numbers, times, True, 1)
            found.append((numbers[used], times[used]))
            numbers = numbers[due[numbers] <= np.minimum(ends[numbers % len(ends)], self._last_moment())]
        numbers, times = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((times, numbers % len(ends)))
        order = order[times[order] <= self._last_moment()]
        return numbers[order], times[order]

    def _judge(self, numbers: Ints, times: Floats, undisturbed: bool, ahead: int) -> Flags:
        """Whether each of these histories' candidates is a use. They all move on to their next."""
        histories, age = self._queue.histories, self.setup.age
        self._read(numbers, ahead)
        used, stale = np.empty((2, len(numbers)), bool)
        uses, readings = candidates.judge(self._queue, numbers, self._apart, used, stale)
        if readings:
            at = histories["desirability_at"][numbers[stale]]
            histories["desirability"][numbers[stale]] = self._tracker.desirability(numbers[stale], at + age)
        if uses:
            self._check_limit(numbers[used], times[used])
            used &= times <= self._last_moment()
            if undisturbed:
                self._foreseen[numbers[used]] = times[used]
                self._take_in(use_events(numbers[used], times[used]))
        candidates.move_on(self._plane, self._queue, numbers, times)
        return used

    def _read(self, numbers: Ints, ahead: int) -> None:
        """See that these histories' need is known at their candidates."""
        unread, times = np.empty(len(numbers) * ahead, np.int64), np.empty(len(numbers) * ahead)
        if not (count := candidates.list_unread(self._queue, numbers, ahead, unread, times)):
            return
        histories, unread, age = self._queue.histories, unread[:count], self.setup.age
        if histories["round"][unread].max() == self._round:
            events, self._unread, self._round = np.concatenate(self._unread).view(EVENT), [], self._round + 1
            self._tracker.add(events["memory"], events["stamp"] + age, counts_as_use(self.setup, events))
        histories["need_then"][unread] = self._tracker.need(unread, times[:count] + age)

    def _check_limit(self, numbers: Ints, times: Floats) -> None:
        memory = numbers // len(self.replicates)
        beyond = self._queue.histories["uses"][numbers] >= self._most_uses[memory]
        if beyond.any() and times[beyond].min() <= self._last_moment():
            first = times[beyond].argmin()
            name = self.setup.topology.names[memory[beyond][first]]
            self._runaway = Runaway.of(name, float(times[beyond][first]), self.setup.scenario.uses.limit)

    def _take_in(self, events: Records) -> None:
        if not len(events):
            return
        self._unread.append(events.view(np.int64))  # as plain words, they are joined far quicker
        is_use = counts_as_use(self.setup, events)
        if not candidates.note_events(
            self._queue, events, is_use, (self._apart, self._adopts_uses), self._round
        ):
            raise InputError(
                "meetings.adoption: this rule makes up last uses, and as they count as uses, need has no "
                "bound. Under uses.environment = 'need', set adoption to 'revival'."
            )
