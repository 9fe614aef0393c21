"""A batch of replicates in motion: it owns their arrays and drives the meeting loop."""

import math
from bisect import bisect
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import psutil
from scipy import sparse

from fmie.process.events import adoptions_matter, use_events
from fmie.process.interventions import rewire
from fmie.process.kernel import consensus, loop, rules
from fmie.process.kernel.block import empty_block
from fmie.process.kernel.draws import Stream, stream_keys
from fmie.process.kernel.journal import Journal, blank_journal, closed
from fmie.process.kernel.state import CURSOR, EVENT, Agenda, Frames, Log, Records, State
from fmie.process.learning import Learning
from fmie.process.rates import MOST_MEETINGS
from fmie.process.setup import Setup
from fmie.process.sources.feed import Feed
from fmie.process.sources.kinds import source_kinds
from fmie.process.sources.source import Request
from fmie.process.traits import meeting_desirability
from fmie.process.wiring import Links
from fmie.scenario import Intervention
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError

LONG_LOG = 500_000
_NO_FRAMES = Frames(np.empty(0), np.empty((0, 0, 0, 0)), np.empty((0, 0)))


@cache  # asking takes as long as a small replicate
def most_events() -> int:
    """The log and the histories made from it need about twice the log's own size."""
    return psutil.virtual_memory().total // (2 * EVENT.itemsize)


def _ignore(*news: object) -> None:
    pass


class Simulation:
    """Replicate r has the same course in any batch, and however its time is cut into calls."""

    def __init__(
        self,
        setup: Setup,
        replicates: range,
        *,
        adoptions: bool,
        links: Links | None = None,
        journal_bytes: int = 0,
        replay: Journal | None = None,
    ) -> None:
        """`adoptions` says whether the log keeps them. `links` lets batches share the graph's tables.

        With `journal_bytes` it keeps a `journal` of at most that size. Given that as `replay`, a simulation
        of the same replicates reaches the same numbers without drawing the meetings again.
        """
        scenario = setup.scenario
        self.setup = setup
        self.time = -math.inf
        self.rule = rules.make_rule(scenario.meetings.rule, scenario.meetings.tolerance)
        self.on_pause: Callable[[], None] = _ignore
        """Called when a user's rule has stopped the loop, just after its meeting."""
        self.on_progress: Callable[[int, float], None] = _ignore
        self.on_long_log: Callable[[Records], None] | None = None
        """If set, it is handed the log's events whenever they grow many, and the log starts afresh."""
        self.handed_over = 0

        shape = (len(replicates), len(setup.b))
        self.state = State(np.zeros(len(replicates), CURSOR), *np.full((3, *shape), -setup.age))
        self.state.cursors["key"] = stream_keys(scenario.seed, replicates, Stream.MEETINGS)
        given, environment = (kind(setup, replicates) for kind in source_kinds(setup))
        self.given = Feed(given, self.state.cursors, "queued")
        self.environment = Feed(environment, self.state.cursors, "drawn")
        self._observed, self._reach = 0, np.zeros(len(replicates))
        adoptions = adoptions or (environment.reacts and adoptions_matter(setup))
        self.log = Log(np.empty(2 * loop.LOG_ROOM, EVENT), np.zeros(1, np.int64), adoptions)
        # A replay counts the meetings at one rate, so links that learn have theirs drawn again.
        self._journal = blank_journal(len(replicates), 0 if scenario.meetings.learning else journal_bytes)
        if replay is not None:
            self._journal = replay._replace(columns=replay.columns.copy())
        self.interventions = sorted(scenario.interventions, key=lambda change: change.time)
        """Those still to come."""
        self._links_after_them: sparse.csr_array | None = None

        self.desirability = meeting_desirability(setup, replicates)
        self.rate = setup.pace.rate
        self.learning: Learning | None = None
        if scenario.meetings.learning:
            self.learning = Learning(len(replicates), self.desirability, setup.pace.step)
            if setup.start is not None:
                listed = np.isfinite(setup.start)
                self.learning.lessons.unheeded_until[listed] = -setup.start[listed]
        self.connect(links or setup.links())
        self._draw_uses(-setup.age, setup.duration, by_hand=True)

    def __getstate__(self) -> dict[str, Any]:
        """A rule's address means nothing to a copy, and most of the log is empty."""
        log = self.log._replace(events=self.events)
        return vars(self) | {"rule": None, "on_pause": _ignore, "log": log}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        meetings = self.setup.scenario.meetings
        self.rule = rules.make_rule(meetings.rule, meetings.tolerance)
        self.reserve(len(self.events) + 2 * loop.LOG_ROOM)

    @property
    def events(self) -> Records:
        """The log so far, without what was handed over."""
        return self.log.events[: self.log.size[0]]

    def journal(self) -> Journal:
        """The meetings so far that changed something, as far as they fitted in `journal_bytes`."""
        return closed(self._journal, self.time)

    def advance(self, until: float) -> None:
        """Run up to and including the time `until`."""
        self._advance(until, _NO_FRAMES)

    def last_planned(self, limit: float) -> float:
        """The last time up to `limit` at which a use or an intervention may fall, or else 0."""
        planned = [change.time for change in self.interventions if change.time <= limit]
        return max(0.0, *planned, self.given.last_use(limit), self.environment.last_use(limit))

    def advance_to_consensus(self, limit: float) -> None:
        """Run to `limit`, or until all replicates have a consensus that nothing planned restarts."""
        start = self.last_planned(limit)
        self.advance(start)
        cursors = self.state.cursors
        wait = len(self.setup.b) / max(cursors["rate"].max(), 1e-300)
        while self.time < limit and np.isnan(cursors["consensus"]).any():
            self.advance(min(start + wait, limit))
            wait *= 2

    def sample(self, times: Floats, conditions: int) -> tuple[Floats, Floats]:
        """Run through `times`. Returns ages as [condition, replicate, time, memory], and agreement."""
        replicates, memories = self.state.stamps.shape
        ages, agreement = (
            np.empty((conditions, replicates, len(times), memories)),
            np.empty((replicates, len(times))),
        )
        self.state.cursors["frame"] = 0
        self._advance(times[-1], Frames(times, ages, agreement))
        return ages, agreement

    def apply(self, events: Records) -> None:
        """Apply events of the present moment to a lone replicate."""
        place, none = self.given.next[0], np.zeros(1, np.int64)
        self.given.next[0] = 0
        try:
            self._run(
                Agenda(events, none + len(events), events[:0], none, events["time"][:1].copy()), _NO_FRAMES
            )
        finally:
            self.given.next[0] = place
        if self.environment.source.reacts:  # a meeting may have made them, in the middle of a stretch
            np.minimum(self.environment.known_until, events["time"][0], out=self.environment.known_until)
            np.minimum(self._reach, events["time"][0], out=self._reach)

    def advance_to_use(self, until: float) -> float | None:
        """Run a lone replicate to just before its next use, and return its time if that is by `until`."""
        while True:
            time = min(self.given.next_time(), self.environment.next_time())
            known = self.environment.known_until.item()
            if min(time, until) <= known:
                break
            self.advance(known)
            self._draw_uses(until, max(until, self.setup.duration), by_hand=True)
        if time > until:
            return None
        if self.time < time:
            self.advance(math.nextafter(time, -math.inf))
        return time

    def take_uses(self, time: float) -> list[int]:
        """The memories that a lone replicate uses at `time`. The caller must `apply` those uses."""
        return self.given.take(time) + self.environment.take(time)

    def schedule_use(self, memory: int, time: float) -> None:
        """Plan a use in a lone replicate."""
        self.given.insert(use_events(np.array([memory]), np.array([time])))

    def schedule_intervention(self, change: Intervention) -> None:
        """The plan is tried out first, so that a bad one is refused now, and changes nothing."""
        earlier = bisect(self.interventions, change.time, key=lambda change: change.time)
        planned = [*self.interventions[:earlier], change, *self.interventions[earlier:]]
        connectivity, untried = self.links.listed, planned
        if self._links_after_them is not None and earlier == len(self.interventions):
            connectivity, untried = self._links_after_them, [change]
        for step in untried:
            connectivity = rewire(connectivity, step, self.setup.topology, self.setup.scenario.meetings)
        self.interventions, self._links_after_them = planned, connectivity

    def replan(self, interventions: list[Intervention]) -> None:
        """Replace the interventions still to come by others, which are in order of time."""
        self.interventions, self._links_after_them = interventions, None

    def connect(self, links: Links) -> None:
        """Hold further meetings on `links`, at the present `rate`."""
        self.links, self._block = links, empty_block(len(self.setup.b))
        self.wiring, calls = links.wiring(self.desirability, len(self.state.cursors))
        pace = self.rate / self.setup.pace.unit
        if self.learning:
            self.wiring, calls = self.learning.connect(self.wiring, calls, pace)
        self.state.cursors["rate"] = calls * pace

    def _advance(self, until: float, frames: Frames) -> None:
        while self.interventions and (time := self.interventions[0].time) <= until:
            # A frame at the moment of an intervention comes after it.
            before = frames._replace(times=frames.times[: np.searchsorted(frames.times, time)])
            self._run_to(time, before, max(until, self.setup.duration))
            self._intervene(self.interventions.pop(0))
        self._run_to(until, frames, max(until, self.setup.duration))

    def _run_to(self, time: float, frames: Frames, limit: float) -> None:
        """Each replicate runs as far as its uses are known, and then the sources are asked for more."""
        given, drawn = self.given, self.environment
        self._check_meetings(time)
        while True:
            reach = self._reach = np.minimum(drawn.known_until, time)
            self._run(Agenda(given.uses, given.ends, drawn.uses, drawn.ends, reach), frames)
            self.time = float(reach[reach.argmin()])
            if self.time == time:
                return
            self._draw_uses(time, limit)

    def show_log(self) -> None:
        """Bring a source that reacts up to date."""
        if self.environment.source.reacts:
            self.environment.source.observe(self.events[self._observed - self.handed_over :])
            self._observed = self.handed_over + len(self.events)

    def _draw_uses(self, time: float, limit: float, by_hand: bool = False) -> None:
        for feed in (self.given, self.environment):
            if len(rows := (feed.known_until < time).nonzero()[0]):
                if feed.source.reacts:
                    self._react(rows, time, by_hand)
                else:
                    feed.refill(Request(rows, feed.known_until[rows], limit))

    def _react(self, rows: Ints, time: float, by_hand: bool) -> None:
        """Ask a source that reacts, for a span in which meetings neither begin nor change."""
        feed, known = self.environment, self.environment.known_until[rows]
        early = known.item(known.argmin()) < 0
        limit = min(time, 0.0 if early else self.interventions[0].time if self.interventions else time)
        apart = early or self.rate == 0 or not adoptions_matter(self.setup)
        undisturbed = not by_hand and self.rule.code != rules.PYTHON
        try:
            self.show_log()
            feed.refill(Request(rows, known, limit, self.given.next_times(rows), apart, undisturbed))
        except KeyboardInterrupt:  # it may have taken in uses that it never handed out, so it starts afresh
            feed.source, self._observed = type(feed.source)(self.setup, feed.source.replicates), 0
            raise

    def _intervene(self, change: Intervention) -> None:
        cursors = self.state.cursors
        cursors["operational_origin"] += (change.time - cursors["clock_origin"]) * cursors["rate"]
        cursors["clock_origin"] = change.time
        self.rate = self.setup.pace.rate_after(change, self.rate)
        listed = rewire(self.links.listed, change, self.setup.topology, self.setup.scenario.meetings)
        if self.learning:
            self.learning.forget(change, self.setup.topology)
        self.connect(self.links if listed is self.links.listed else self.setup.links(listed))
        consensus.note_rewiring(self.state, self.wiring, self.rule.tolerance, change.time)

    def _run(self, agenda: Agenda, frames: Frames) -> None:
        cursors = self.state.cursors
        replicate = 0
        while replicate < len(cursors):
            if self.log.size[0] + loop.LOG_ROOM > len(self.log.events):
                self._make_room()
            lessons = self.learning.lessons if self.learning else None
            batch = loop.Batch(self.state, self.wiring, self.rule, self.log, self._journal, self._block)
            replicate, reached = loop.advance(batch, lessons, agenda, frames, replicate)
            if self.learning:
                self._check_learning(agenda.until.max())
            statuses = self.rule.exchange["status"]
            status, statuses[0] = statuses.item(), rules.GO_ON
            if status == rules.BAD_AGE:
                raise InputError(
                    f"The meeting rule failed at time {reached:g}. It must give two finite ages, from 0 up."
                )
            if status == rules.PAUSE:
                self.on_pause()
            self.on_progress(replicate, reached)

    def _check_learning(self, time: float) -> None:
        """Make room for the next lesson, unless the links have grown too much."""
        assert self.learning
        self._check_meetings(time)
        terms = int(self.learning.lessons.progress["size"].max()) + 2
        if terms > self.learning.lessons.callees.shape[1] and terms * len(self.state.cursors) > most_events():
            raise InputError(f"What {terms // 2:,} uses have taught fills the memory. Lower duration.")
        self.learning.make_room(terms)

    def _check_meetings(self, time: float) -> None:
        cursors = self.state.cursors
        meetings = cursors["operational_origin"] + (time - cursors["clock_origin"]) * cursors["rate"]
        if time > 0 and not meetings.max() <= 2 * MOST_MEETINGS:
            also = ", meetings.learning" if self.learning else ""
            raise InputError(
                f"Running to time {time:g} takes about {meetings.max():.0e} meetings, and the limit is "
                f"{MOST_MEETINGS:.0e}. Lower meetings.rate{also} or the time."
            )

    def _make_room(self) -> None:
        size, most = int(self.log.size[0]), most_events()
        if self.handed_over // 4 + size + loop.LOG_ROOM > most:  # those handed over are on disk
            raise InputError(
                f"The histories have reached {self.handed_over + size:,} events, and fill the memory. "
                "Lower duration or meetings.rate, or leave 'need' out of record."
            )
        if self.on_long_log and size >= LONG_LOG:
            self.show_log()
            self.on_long_log(self.events)
            self.handed_over += size
            self.log.size[0] = 0
        else:
            self.reserve(min(4 * len(self.log.events), most))

    def reserve(self, events: int) -> None:
        """Give the log room for this many events."""
        grown = np.empty(events, EVENT)
        grown[: self.log.size[0]].view(np.int64)[:] = self.events.view(np.int64)  # far quicker as words
        self.log = self.log._replace(events=grown)
