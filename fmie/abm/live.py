"""One replicate that is watched and handled as it goes, by memory position. The Mesa model is its face."""

import math
from collections import defaultdict
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from fmie.process.events import RunningNeed, counts_as_use
from fmie.process.kernel import consensus, rules
from fmie.process.kernel.state import ASSIGNED, EVENT, USE
from fmie.process.setup import Setup
from fmie.process.simulation import Simulation
from fmie.scenario import Intervention
from fmie.support.arrays import Floats
from fmie.support.errors import InputError

# One agent's need is read with that of the next few. Each further miss reads more, as all may be wanted.
_FIRST_READ, _GROWTH = 32, 8


class Event(NamedTuple):
    """An entry in a memory's history. Times are clock times."""

    time: float
    kind: Literal["use", "revival"]
    learned: float
    """When the memory took it on, which for its own use is `time`."""
    source: str | None
    """The memory that passed it on, if one did."""


class Live:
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
        self._stamps = self.simulation.state.stamps[0]
        self._pending_stamps: dict[int, float] = {}
        self._ages_read: dict[float, tuple[float, int]] = {}
        self._ages_read_at = math.nan
        self._trackers: dict[bool, RunningNeed] = {}
        self._needs: dict[bool, dict[int, float]] = {True: {}, False: {}}
        self._entries: defaultdict[int, list[int]] = defaultdict(list)
        self._entries_seen = 0

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves out the code and the filters, which can be made again."""
        self._refuse_in_meeting("Copying the model")
        return vars(self) | {"rule_on_ages": None, "_trackers": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.rule_on_ages = rules.on_ages(self.setup.scenario.meetings.rule)
        self._stamps = self.simulation.state.stamps[0]  # copying made this view an array of its own

    @property
    def now(self) -> float:
        return self.simulation.rule.exchange["now"].item() if self.in_loop else self.time

    def advance(self, until: float) -> None:
        self.settle()
        self.time, self.in_loop = until, True
        try:
            self.simulation.advance(until)
        finally:
            self.in_loop = False
            self._forget_needs()

    def settle(self) -> None:
        """Bring the arrays up to date with what was done by hand. In a meeting, that has to wait."""
        if self.pending and not self.in_loop:
            self.apply_pending()

    def apply_pending(self) -> None:
        events, self.pending = np.array(self.pending, EVENT), []
        self._pending_stamps.clear()
        self._forget_needs()
        self.simulation.apply(events)

    def use(self, memory: int, at: float | None = None) -> None:
        if at is None or self._checked_time(at) == self.now:
            self._change(memory, self.now, USE)
        else:
            self._refuse_in_meeting("Scheduling a use")
            self.simulation.schedule_use(memory, at)

    def intervene(self, change: Intervention) -> None:
        self._refuse_in_meeting("An intervention")
        self._checked_time(change.time)
        self.simulation.schedule_intervention(change)
        self.advance(self.time)

    def age(self, memory: int) -> float:
        stamp = self._pending_stamps.get(memory)
        if stamp is None:
            stamp = self._stamps.item(memory)
        now = self.now
        if now != self._ages_read_at:
            self._ages_read, self._ages_read_at = {}, now
        age = now - stamp
        self._ages_read[age] = stamp, memory
        return age

    def set_age(self, memory: int, age: float) -> None:
        """An age that was just read from a memory keeps its exact timestamp, and that source."""
        if not (isinstance(age, Real) and 0 <= float(age) < math.inf):
            raise InputError(f"An age must be a finite number that is not below 0, not {age!r}.")
        known = self._ages_read if self.now == self._ages_read_at else {}
        stamp, source = known.get(age, (self.now - age, ASSIGNED))
        self._change(memory, stamp, ASSIGNED if source == memory else source)

    def set_ages(self, ages: dict[int, float]) -> None:
        """Assign ages that these memories may have taken from each other."""
        for memory in ages:
            self.age(memory)
        for memory, age in ages.items():
            self.set_age(memory, age)

    def own_age(self, memory: int) -> float:
        self.settle()
        return self.now - self.simulation.state.own_use.item(0, memory)

    def ages(self, network: bool) -> Floats:
        self.settle()
        return self.now - (self._stamps if network else self.simulation.state.own_use[0])

    def need(self, memory: int, network: bool) -> float:
        if self.in_loop:
            return float(self.needs(network, np.array([memory]))[0])
        if self.pending:
            self.apply_pending()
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
        tracker.add(self.simulation.events[tracker.seen :])
        return tracker.at(memories, self.now)

    def history(self, memory: int) -> list[Event]:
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
        self.settle()
        return consensus.agreement(self._stamps, self.simulation.wiring, self.simulation.rule.tolerance)

    def counter(self, name: Literal["meetings", "consensus"]) -> float:
        self.settle()
        return self.simulation.state.cursors[name].item()

    def is_settled(self) -> bool:
        """Whether there is a consensus that nothing still planned can restart."""
        last = self.simulation.last_planned(self.setup.duration)
        return last <= self.time and not math.isnan(self.counter("consensus"))

    def _change(self, memory: int, stamp: float, source: int) -> None:
        if (
            not self.in_loop and self.simulation.time < self.time
        ):  # an error or Ctrl-C cut the last step short
            self.advance(self.time)
        self.pending.append((self.now, stamp, memory, source))
        self._pending_stamps[memory] = stamp

    def _forget_needs(self) -> None:
        self._needs = {True: {}, False: {}}

    def _checked_time(self, time: float) -> float:
        if not self.now <= time < math.inf:
            raise InputError(
                f"The time must be finite and not before the present, {self.now:g}; it is {time:g}."
            )
        return time

    def _refuse_in_meeting(self, action: str) -> None:
        if self.in_loop:
            raise InputError(
                f"{action} cannot happen inside Memory.meet. Note it there, and do it in step()."
            )
