"""A batch of replicates in motion: it owns their arrays and drives the meeting loop."""

import math
from bisect import bisect
from collections.abc import Callable
from typing import Any

import numpy as np
import psutil
from scipy import sparse

from fmie.process.environments import Environment
from fmie.process.interventions import rewire
from fmie.process.kernel import consensus, loop, rules
from fmie.process.kernel.draws import Stream, stream_keys
from fmie.process.kernel.state import CURSOR, EVENT, USE, Agenda, Log, Records, State
from fmie.process.kernel.stream import empty_block
from fmie.process.rates import MOST_MEETINGS
from fmie.process.setup import Setup
from fmie.process.traits import meeting_desirability
from fmie.process.wiring import Links
from fmie.scenario import Intervention
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError

# Python gets control, to show progress or to take Ctrl-C, after about this many meetings.
_BUDGET = 2_000_000
LONG_LOG = 500_000
_NO_FRAMES = np.empty(0), np.empty((0, 0, 0, 0)), np.empty((0, 0))


def use_events(memory: Ints, time: Floats) -> Records:
    events = np.empty(len(time), EVENT)
    events["time"], events["stamp"], events["memory"], events["source"] = time, time, memory, USE
    return events


def most_events() -> int:
    """The log and the histories made from it need about twice the log's own size."""
    return psutil.virtual_memory().total // (2 * EVENT.itemsize)


def _ignore(*news: object) -> None:
    pass


class Simulation:
    """Replicate r has the same course in any batch, and however its time is cut into calls."""

    def __init__(
        self, setup: Setup, replicates: range, *, adoptions: bool, links: Links | None = None
    ) -> None:
        """`adoptions` says whether the log keeps them. `links` lets batches share the graph's tables."""
        scenario, topology = setup.scenario, setup.topology
        self.setup = setup
        self.time = -math.inf
        self.rule = rules.make_rule(scenario.meetings.rule, scenario.meetings.tolerance)
        self.on_pause: Callable[[], None] = _ignore
        """Called when an external rule has stopped the loop, just after its meeting."""
        self.on_progress: Callable[[int, float], None] = _ignore
        self.on_long_log: Callable[[Records], None] | None = None
        """If set, it is handed the log's events whenever they grow many, and the log starts afresh."""
        self.handed_over = 0

        shape = (len(replicates), len(setup.b))
        self.state = State(np.zeros(len(replicates), CURSOR), *np.full((3, *shape), -setup.age))
        self.state.cursors["key"] = stream_keys(scenario.seed, replicates, Stream.MEETINGS)
        self.log = Log(np.empty(2 * loop.LOG_ROOM, EVENT), np.zeros(1, np.int64), adoptions)
        self.queued = use_events(*setup.given)
        self.environment = None if setup.shares_uses else Environment(setup, replicates)
        self.drawn: Records = np.empty(0, EVENT)
        self.drawn_ends: Ints = np.zeros(len(replicates), np.int64)
        self.drawn_until = math.inf if setup.shares_uses else -setup.age
        self.interventions = sorted(scenario.interventions, key=lambda change: change.time)
        """Those still to come."""
        self._links_after_them: sparse.csr_array | None = None

        self.desirability = meeting_desirability(setup, replicates)
        self.rate = scenario.meetings.rate
        self.connect(links or Links(topology.connectivity, topology.component))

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
        return self.log.events[: self.log.size[0]]

    def advance(self, until: float) -> None:
        """Run up to and including the time `until`."""
        self._advance(until, *_NO_FRAMES)

    def last_planned(self, limit: float) -> float:
        """The last time up to `limit` at which a use or an intervention may fall, or else 0."""
        planned = [change.time for change in self.interventions if change.time <= limit]
        planned += self.queued["time"][: bisect(self.queued["time"], limit)][-1:].tolist()
        if self.environment:
            planned.append(min(self.environment.end, limit))
        return max([0.0, *planned])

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
        self._advance(times[-1], times, ages, agreement)
        return ages, agreement

    def apply(self, events: Records) -> None:
        """Apply events of the present moment."""
        cursors = self.state.cursors
        waiting = cursors["queued"].copy()
        cursors["queued"] = 0
        try:
            self._run(events["time"][0], Agenda(events, self.drawn, self.drawn_ends, *_NO_FRAMES))
        finally:
            cursors["queued"] = waiting

    def schedule_use(self, memory: int, time: float) -> None:
        position = np.searchsorted(self.queued["time"], time, side="right")
        self.queued = np.insert(self.queued, position, use_events(np.array([memory]), np.array([time])))

    def schedule_intervention(self, change: Intervention) -> None:
        """The plan is tried out first, so that a bad one is refused now, and changes nothing."""
        earlier = bisect(self.interventions, change.time, key=lambda change: change.time)
        planned = [*self.interventions[:earlier], change, *self.interventions[earlier:]]
        connectivity, untried = self.links.connectivity, planned
        if self._links_after_them is not None and earlier == len(self.interventions):
            connectivity, untried = self._links_after_them, [change]
        for step in untried:
            connectivity = rewire(connectivity, step, self.setup.topology)
        self.interventions, self._links_after_them = planned, connectivity

    def connect(self, links: Links) -> None:
        """Hold further meetings on `links`, at the present `rate`."""
        self.links, self._block = links, empty_block(len(self.setup.b))
        self.wiring, calls = links.wiring(self.desirability)
        self.state.cursors["rate"] = calls * (self.rate / self.setup.weight_unit)

    def _advance(self, until: float, frames: Floats, ages: Floats, agreement: Floats) -> None:
        while True:
            change = self.interventions[0] if self.interventions else None
            if change and change.time > min(until, self.drawn_until):
                change = None
            stop = change.time if change else min(until, self.drawn_until)
            # A frame at the moment of an intervention comes after it.
            before = frames[: np.searchsorted(frames, stop)] if change else frames
            self._run(stop, Agenda(self.queued, self.drawn, self.drawn_ends, before, ages, agreement))
            self.time = stop
            if change:
                self._intervene(self.interventions.pop(0))
            elif stop == until:
                return
            else:
                self._draw_uses(max(until, self.setup.duration))

    def _draw_uses(self, limit: float) -> None:
        assert self.environment is not None
        self.drawn, self.drawn_ends, self.drawn_until = self.environment.draw(self.drawn_until, limit)
        self.state.cursors["drawn"] = np.append(0, self.drawn_ends[:-1])

    def _intervene(self, change: Intervention) -> None:
        cursors = self.state.cursors
        cursors["operational_origin"] += (change.time - cursors["clock_origin"]) * cursors["rate"]
        cursors["clock_origin"] = change.time
        if change.rate is not None:
            self.rate = change.rate
        connectivity = rewire(self.links.connectivity, change, self.setup.topology)
        self.connect(self.links if connectivity is self.links.connectivity else Links(connectivity))
        consensus.note_rewiring(self.state, self.wiring, self.rule.tolerance, change.time)

    def _run(self, until: float, agenda: Agenda) -> None:
        cursors, until = self.state.cursors, float(until)
        meetings = cursors["operational_origin"] + (until - cursors["clock_origin"]) * cursors["rate"]
        if until > 0 and not meetings.max() <= 2 * MOST_MEETINGS:
            raise InputError(
                f"Running to time {until:g} takes about {meetings.max():.0e} meetings, and the limit is "
                f"{MOST_MEETINGS:.0e}. Lower meetings.rate, or the time."
            )
        replicate = 0
        while replicate < len(cursors):
            if self.log.size[0] + loop.LOG_ROOM > len(self.log.events):
                self._make_room()
            replicate, reached = loop.advance(
                self.state, self.wiring, self.rule, agenda, self.log, self._block, until, replicate, _BUDGET
            )
            status = self.rule.exchange[rules.STATUS]
            self.rule.exchange[rules.STATUS] = rules.GO_ON
            if status == rules.BAD_AGE:
                raise InputError(
                    f"The meeting rule failed at time {reached:g}. It must give two finite ages, from 0 up."
                )
            if status == rules.PAUSE:
                self.on_pause()
            self.on_progress(replicate, reached)

    def _make_room(self) -> None:
        size, most = int(self.log.size[0]), most_events()
        if self.handed_over // 4 + size + loop.LOG_ROOM > most:  # those handed over are packed
            raise InputError(
                f"The histories have reached {self.handed_over + size:,} events, and fill the memory. "
                "Lower duration or meetings.rate, or leave 'need' out of record."
            )
        if self.on_long_log and size >= LONG_LOG:
            self.on_long_log(self.events)
            self.handed_over += size
            self.log.size[0] = 0
        else:
            self.reserve(min(4 * len(self.log.events), most))

    def reserve(self, events: int) -> None:
        """Give the log room for this many events."""
        grown = np.empty(events, EVENT)
        grown[: self.log.size[0]] = self.events
        self.log = self.log._replace(events=grown)
