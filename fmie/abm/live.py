"""One replicate that is watched and handled as it goes, by memory position. The Mesa model is its face."""

import math
from collections import defaultdict, deque
from collections.abc import Callable
from itertools import islice, takewhile
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from fmie.burrell import read_need
from fmie.process.baseline import Follower
from fmie.process.events import RunningNeed, counts_as_use
from fmie.process.histories import group_events
from fmie.process.interventions import does_nothing, without
from fmie.process.kernel import consensus, rules
from fmie.process.kernel.state import ASSIGNED, EVENT, USE
from fmie.process.setup import Setup
from fmie.process.simulation import Simulation
from fmie.process.sources.source import Runaway
from fmie.process.wiring import Links
from fmie.scenario import Intervention
from fmie.support.arrays import Flags, Floats
from fmie.support.checks import as_number
from fmie.support.errors import InputError

# One agent's need is read with that of the next few. Each further miss reads more, as all may be wanted.
_FIRST_READ, _GROWTH = 32, 8
_RECENT_READS = 8
_stands_for = rules.stands_for.py_func


class Event(NamedTuple):
    """An entry in a memory's history. Times are clock times."""

    time: float
    kind: Literal["use", "revival"]
    learned: float
    """When the memory took it on, which for its own use is `time`."""
    source: str | None
    """The memory that passed it on, if one did."""


class Live:
    """A `Simulation` of one replicate, with its clock and the changes made to it by hand."""

    def __init__(self, setup: Setup, replicate: int) -> None:
        self.setup, self.replicate = setup, replicate
        keeps_history = bool({"need", "events"} & set(setup.scenario.record))
        self.simulation = Simulation(setup, range(replicate, replicate + 1), adoptions=keeps_history)
        self.rule_on_ages = rules.on_ages(setup.scenario.meetings.rule)
        self.time = 0.0
        self.in_loop = False
        """True while the loop runs, when the only Python that can run is a rule."""
        self.pending: list[tuple[float, float, int, int]] = []
        """Uses and assignments of the present moment that the loop has yet to see."""
        self.on_use: Callable[[int], None] | None = None
        """If set, it is called in place of each use that a source gives, and may make it with `use`."""
        self.is_postponed = False
        """True while the time up to 0 waits to be run, until some state is first read."""
        self.held: list[tuple[float, float, int, int]] | None = None
        """If a list, changes wait in it until the uses up to time 0 have gone through `on_use`."""
        self._due: deque[tuple[float, int]] = deque()
        self._use_time: float | None = None
        self._stamps = self.simulation.state.stamps[0]
        self._pending_stamps: dict[int, float] = {}
        self._ages_read: dict[float, tuple[float, int]] = {}
        self._ages_read_at = math.nan
        self._baseline: Follower | None = None
        self._trackers: dict[bool, RunningNeed] = {}
        self._needs: dict[bool, dict[int, float]] = {True: {}, False: {}}
        self._entries: defaultdict[int, list[int]] = defaultdict(list)
        self._entries_seen = 0
        self._learned: tuple[tuple[Links, int], Links] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves out the code and the filters, which can be made again."""
        self.refuse_if_busy("Copying the model")
        return vars(self) | {"rule_on_ages": None, "_trackers": {}, "_baseline": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.rule_on_ages = rules.on_ages(self.setup.scenario.meetings.rule)
        self._stamps = self.simulation.state.stamps[0]  # copying made this view an array of its own

    @property
    def now(self) -> float:
        """The time of the meeting or the use in hand, or else `time`."""
        if self.in_loop:
            return self.simulation.rule.exchange["now"].item()
        return self.time if self._use_time is None else self._use_time

    @property
    def is_busy(self) -> bool:
        """Whether a user's code is being called for a meeting or a use."""
        return self.in_loop or self._use_time is not None

    @property
    def uses_are_due(self) -> bool:
        """Whether an error in `on_use` left other uses of its moment waiting."""
        return bool(self._due)

    @property
    def links(self) -> Links:
        """The present links, learned ones included."""
        self.settle()
        links, learning = self.simulation.links, self.simulation.learning
        if learning is None:
            return links
        state = links, learning.lessons.progress["size"].item()
        if self._learned is None or self._learned[0] != state:
            weights = (links.weights + learning.weights(0)).tocsr()
            self._learned = state, Links(weights, weights, one_way=self.setup.has_matrix)
        return self._learned[1]

    def neighbours(self, memory: int) -> list[int]:
        """The memories that one is linked to now. Unlike `links`, this never builds the graph anew."""
        self.settle()
        links, learning = self.simulation.links.connectivity, self.simulation.learning
        row = links.indices[links.indptr[memory] : links.indptr[memory + 1]]
        if learning:
            pairs = learning.pairs(0)
            row = np.union1d(row, pairs[:, ::-1][pairs == memory])
        return row.tolist()

    def moment_of(self, time: float) -> float:
        """`time`, or the use, intervention, step or end that comes only a rounding error after it."""
        limit = time + self.setup.slack(time)
        changes = (change.time for change in self.simulation.interventions)
        planned = list(takewhile(lambda each: each <= limit, changes))
        planned += [self.setup.duration] if self.setup.duration <= limit else []
        return float(max(time, math.floor(limit), self.simulation.given.last_use(limit), *planned))

    def next_stop(self, until: float) -> float:
        """The time of the next call of `on_use`, or `until` if that comes first."""
        if self.on_use is None:
            return until
        self.settle()
        self.time = until
        time = self._due[0][0] if self._due else self._in_loop(self.simulation.advance_to_use, until)
        return until if time is None else time

    def advance(self, until: float) -> None:
        """Run up to and including `until`."""
        self.is_postponed = False
        if self.held is not None and self.on_use:
            held, self.held = self.held, None
            self.advance(self.time)
            self.pending += held
        self.settle()
        self.time = until
        while self.on_use and self._has_use_by(until):
            self._hand_over_use(self.on_use)
        if self.simulation.time != until or self.simulation.interventions:
            self._in_loop(self.simulation.advance, until)

    def settle(self) -> None:
        """Bring the arrays up to date with what was done by hand. In a meeting, that has to wait."""
        if self.is_postponed:
            self.advance(self.time)
        if self.pending and not self.in_loop:
            self.apply_pending()

    def apply_pending(self) -> None:
        """Hand the changes of this moment to the loop."""
        events, self.pending = np.array(self.pending, EVENT), []
        self._pending_stamps.clear()
        self._forget_needs()
        self.simulation.apply(events)

    def use(self, memory: int) -> None:
        """A use now."""
        self._change(memory, self.now, USE)

    def schedule_use(self, memory: int, time: float) -> None:
        """A use at a later time."""
        self._refuse_in_meeting("Scheduling a use")
        self.simulation.schedule_use(memory, time)

    def intervene(self, change: Intervention) -> None:
        """Plan an intervention, and make it at once if its time is now."""
        self._refuse_in_meeting("An intervention")
        self.simulation.schedule_intervention(change)
        if self.is_busy:
            self._in_loop(self.simulation.advance, self.now)
        elif self.held is None:
            self.advance(self.time)

    def drop_plans_for(self, name: str) -> None:
        """Cancel the cuts and links still to come that involve a memory, and let it learn none."""
        self._refuse_in_meeting("Removing a memory")
        if self.simulation.learning:
            self.settle()
            self.simulation.learning.bar(self.setup.topology.index(name))
        if planned := self.simulation.interventions:
            left = (without(change, name) for change in planned)
            self.simulation.replan([change for change in left if not does_nothing(change)])

    def age(self, memory: int) -> float:
        """The last-use state. Its timestamp is remembered, in case it is assigned to another memory."""
        if self.is_postponed:
            self.settle()
        stamp = self._pending_stamps.get(memory)
        if stamp is None:
            stamp = self._stamps.item(memory)
        now = self.now
        if now != self._ages_read_at:
            self._ages_read, self._ages_read_at = {}, now
        age = now - stamp
        self._ages_read.pop(age, None)  # so that the latest reads come last
        self._ages_read[age] = stamp, memory
        return age

    def set_age(self, memory: int, age: float) -> None:
        """An age that was just read from a memory, but for rounding, keeps its timestamp and that source."""
        if not (isinstance(age, Real) and 0 <= float(age) < math.inf):
            raise InputError(f"An age must be a finite number that is not below 0, not {age!r}.")
        stamp, source = self._stamp_of(memory, age)
        self._change(memory, stamp, ASSIGNED if source == memory else source)

    def set_ages(self, ages: dict[int, float]) -> None:
        """Assign ages that these memories may have taken from each other."""
        for memory in ages:
            self.age(memory)
        for memory, age in ages.items():
            self.set_age(memory, age)

    def own_age(self, memory: int) -> float:
        """The time since the memory's own last use."""
        self.settle()
        return self.now - self._run_of(False).state.own_use.item(0, memory)

    def ages(self, network: bool) -> Floats:
        """The last-use states of one condition."""
        self.settle()
        return self.now - (self._stamps if network else self._run_of(False).state.own_use[0])

    def last_used(self, network: bool) -> Flags:
        """Which memories had the latest use in one condition, if there was any."""
        self.settle()
        uses = self._run_of(network).state.own_use[0]
        return (uses == uses.max()) & (uses > -self.setup.age)

    def need(self, memory: int, network: bool) -> float:
        """One memory's need now."""
        if self.in_loop:
            return float(self.needs(network, np.array([memory]))[0])
        if self.pending or self.is_postponed:
            self.settle()
        known = self._needs[network]
        if memory not in known:
            size = len(self._stamps)
            memories = np.arange(memory, memory + min(max(_FIRST_READ, _GROWTH * len(known)), size)) % size
            known.update(zip(memories.tolist(), self.needs(network, memories).tolist(), strict=True))
        return known[memory]

    def needs(self, network: bool, memories: np.ndarray) -> Floats:
        """Each history is filtered once, as far as it has grown since the last reading."""
        setup = self.setup
        if "need" not in setup.scenario.record:
            raise InputError(
                "Need is not kept, since the scenario's `record` leaves it out. Add 'need' to it."
            )
        self.settle()
        if network not in self._trackers:
            self._trackers[network] = RunningNeed(setup, 1, network)
        tracker = self._trackers[network]
        tracker.add(self._run_of(network).events[tracker.seen :])
        return tracker.at(memories, self.now)

    def past_needs(self, network: bool, memories: np.ndarray, times: Floats) -> Floats:
        """The need [memory, time] that some memories had at ascending times up to now."""
        self.settle()
        setup, events = self.setup, self._run_of(network).events
        places = np.full(len(setup.b), -1)
        places[memories] = np.arange(len(memories))
        own = events.take(np.flatnonzero((places >= 0).take(events["memory"])))
        own["memory"] = places[own["memory"]]
        return read_need(group_events(setup, own, setup.b[memories], network), times + setup.age, setup.prior)

    def history(self, memory: int) -> list[Event]:
        """The memory's uses and adoptions so far."""
        if not self.simulation.log.adoptions:
            raise InputError("Histories are not kept. Add 'need' or 'events' to the scenario's `record`.")
        self.settle()
        events, names = self.simulation.events, self.setup.topology.names
        for position, owner in enumerate(events["memory"][self._entries_seen :].tolist(), self._entries_seen):
            self._entries[owner].append(position)
        self._entries_seen = len(events)
        own = events[self._entries[memory]]
        return [
            Event(stamp, "use" if is_use else "revival", time, names[source] if source >= 0 else None)
            for (time, stamp, _, source), is_use in zip(
                own.tolist(), counts_as_use(self.setup, own), strict=True
            )
        ]

    def agreement(self) -> float:
        """The share of memories that hold the freshest value in their component."""
        self.settle()
        return consensus.agreement(self._stamps, self.simulation.wiring, 0, self.simulation.rule.tolerance)

    def counter(self, name: Literal["meetings", "consensus"]) -> float:
        """The count of meetings, or the time of consensus."""
        self.settle()
        return self.simulation.state.cursors[name].item()

    def is_settled(self) -> bool:
        """Whether there is a consensus that nothing still planned can restart."""
        last = self.simulation.last_planned(self.setup.duration)
        return last <= self.time and not math.isnan(self.counter("consensus"))

    def checked_time(self, time: float | None) -> float:
        """A time to plan something for. None, or a time that is the present but for rounding, gives `now`."""
        now = self.now
        if time is None or abs((time := as_number("at", time)) - now) <= self.setup.slack(now):
            return now
        if time < now:
            raise InputError(f"The time must be finite and not before the present, {now:g}; it is {time:g}.")
        return time

    def refuse_if_busy(self, action: str) -> None:
        """Refuse what cannot be done from within a meeting or a use."""
        if self.is_busy:
            self._refuse_in_meeting(action)
            raise InputError(f"{action} cannot happen inside Memory.use. Note it there, and do it in step().")

    def _run_of(self, network: bool) -> Simulation:
        """The simulation that holds a condition. Where uses follow need, the baseline has one of its own."""
        if network or not self.setup.is_closed:
            return self.simulation
        self._baseline = self._baseline or Follower(self.simulation, self.replicate)
        return self._baseline.at(self.now)

    def _in_loop[T](self, run: Callable[[float], T], until: float) -> T:
        self.settle()
        self.in_loop = True
        try:
            return run(until)
        except Runaway:
            self.time = self.simulation.time
            raise
        finally:
            self.in_loop = False
            self._forget_needs()

    def _has_use_by(self, until: float) -> bool:
        if not self._due and (time := self._in_loop(self.simulation.advance_to_use, until)) is not None:
            self._due.extend((time, memory) for memory in self.simulation.take_uses(time))
        return bool(self._due) and self._due[0][0] <= until

    def _hand_over_use(self, on_use: Callable[[int], None]) -> None:
        if self.simulation.time < self._due[0][0]:
            self._in_loop(self.simulation.advance, self._due[0][0])
        self._use_time, memory = self._due.popleft()
        try:
            on_use(memory)
        finally:
            self._use_time = None
            self.settle()

    def _stamp_of(self, memory: int, age: float) -> tuple[float, int]:
        """The timestamp that an age stands for, and the memory that it came from."""
        self.age(memory)
        now, own = self.now, self._pending_stamps.get(memory, self._stamps.item(memory))
        if _stands_for(age, now, own):
            return own, ASSIGNED
        if age in self._ages_read:
            return self._ages_read[age]
        latest = self.simulation.state.latest.item(0, memory), ASSIGNED
        recent = islice(reversed(self._ages_read.values()), _RECENT_READS)
        return next(
            (each for each in (*recent, latest) if _stands_for(age, now, each[0])), (now - age, ASSIGNED)
        )

    def _change(self, memory: int, stamp: float, source: int) -> None:
        if self.held is not None and not self.on_use:
            self.held.append((self.time, stamp, memory, source))
            return
        if not self.is_busy and (self.simulation.time < self.time or self._due):
            self.advance(self.time)  # an error or Ctrl-C cut the last step short
        self.pending.append((self.now, stamp, memory, source))
        self._pending_stamps[memory] = stamp

    def _forget_needs(self) -> None:
        self._needs = {True: {}, False: {}}

    def _refuse_in_meeting(self, action: str) -> None:
        if self.in_loop:
            raise InputError(
                f"{action} cannot happen inside Memory.meet. Note it there, and do it in step()."
            )
