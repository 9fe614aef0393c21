"""A scenario with its files read and its names looked up: all that a simulation needs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fmie.burrell.histories import Prior
from fmie.burrell.limits import check_range
from fmie.process.interventions import rewire
from fmie.process.rates import weight_unit
from fmie.scenario import Scenario
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError
from fmie.tables import UseLog, read_use_log
from fmie.topology import Topology, load_topology

DEFAULT_DURATION = 100.0
DEFAULT_AGE = 100.0


class Uses(NamedTuple):
    """In order of time."""

    memory: Ints
    time: Floats


@dataclass(frozen=True, eq=False)
class Setup:
    scenario: Scenario
    topology: Topology
    log: UseLog | None
    duration: float
    age: float
    b: Floats
    """For each memory."""
    given: Uses
    """The uses of the script and the log."""
    inputs: tuple[Path, ...] = ()
    """The files that were read."""

    @property
    def times(self) -> Floats:
        # Dividing last makes a frame such as 0.3 equal to a use written as 0.3.
        steps = self.scenario.frames - 1
        times = np.arange(steps + 1) * self.duration / steps
        times[-1] = self.duration
        return times

    @property
    def prior(self) -> Prior:
        memory = self.scenario.memory
        return Prior(memory.v, memory.alpha, memory.beta, self.scenario.meetings.coupling)

    @property
    def desirability(self) -> Floats:
        """The mean of d, which is d itself unless each replicate draws its own."""
        choice = self.scenario.meetings.desirability
        if choice == "decay":
            return np.full(len(self.b), 1 / self.scenario.memory.alpha)
        values = self.scenario.memory.v / self.b
        if isinstance(choice, dict):
            values[_positions(self.topology, list(choice), "meetings.desirability")] = list(choice.values())
        return values

    @cached_property
    def weight_unit(self) -> float:
        return weight_unit(self.topology.connectivity, self.scenario.meetings.normalize)

    @cached_property
    def calls(self) -> float:
        """Mean meetings per time unit on the starting graph, at a `rate` of 1."""
        return float((self.topology.connectivity @ self.desirability).sum()) / self.weight_unit

    @property
    def use_rate(self) -> float:
        """The environment's mean uses per time unit, before any decay."""
        uses, memory = self.scenario.uses, self.scenario.memory
        if uses.environment == "walk":
            return len(self.b) * memory.v / memory.b if uses.walk_rate is None else uses.walk_rate
        return 0.0 if uses.environment == "none" else float(np.sum(memory.v / self.b))

    @property
    def shares_uses(self) -> bool:
        """Whether all replicates have the same uses, and so the same baseline."""
        return self.scenario.uses.environment == "none"

    @property
    def has_single_use(self) -> bool:
        return self.shares_uses and np.count_nonzero(self.given.time <= self.duration) == 1


def prepare(scenario: Scenario, topology: Topology | None = None, log: UseLog | None = None) -> Setup:
    """Read what the scenario names, unless it is passed in, and make the checks that need the graph."""
    read: list[object] = []
    if topology is None:
        source = scenario.topology.source
        topology = load_topology(source, **scenario.topology.options())
        read += source if isinstance(source, tuple) else [source]
    if log is None and scenario.uses.log is not None:
        log = read_use_log(scenario.uses.log, topology.names, **scenario.uses.options())
        read.append(scenario.uses.log)
    # A loaded scenario's paths are absolute, unlike the names of bundled and generated graphs.
    inputs = tuple(Path(name) for name in read if isinstance(name, str) and Path(name).is_absolute())
    duration = scenario.duration or (DEFAULT_DURATION if log is None else log.span)
    if duration <= 0:
        raise InputError(f"{scenario.uses.log}: all its uses fall at one time. Set duration.")
    age = scenario.memory.age
    if age is None:
        age = DEFAULT_AGE if log is None else 0.0
    settled = {"duration": duration, "memory.age": age, "topology.damping": topology.damping}
    if tuple(settled.values()) != (scenario.duration, scenario.memory.age, scenario.topology.damping):
        scenario = scenario.changed(settled)

    given = _given_uses(scenario, topology, log, age)
    setup = Setup(scenario, topology, log, duration, age, _prior_rates(scenario, topology), given, inputs)
    if isinstance(scenario.meetings.desirability, dict):
        _positions(topology, list(scenario.meetings.desirability), "meetings.desirability")
    if {"need", "scores"} & set(scenario.record):
        _check_prior(setup)
    links = topology.connectivity
    for change in sorted(scenario.interventions, key=lambda change: change.time):
        links = rewire(links, change, topology)
    return setup


def _positions(topology: Topology, names: list[str], key: str) -> Ints:
    try:
        return np.array([topology.index(name) for name in names], np.int64)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def _prior_rates(scenario: Scenario, topology: Topology) -> Floats:
    size = len(topology.names)
    if scenario.memory.prior == "uniform":
        return np.full(size, scenario.memory.b)
    if topology.pagerank.min() <= 0:
        raise InputError(
            f"topology.damping: {topology.names[topology.pagerank.argmin()]!r} has a PageRank of 0, so it "
            "could never be needed. Set damping below 1, or memory.prior to 'uniform'."
        )
    return scenario.memory.b / (size * topology.pagerank)


def _check_prior(setup: Setup) -> None:
    memory = setup.scenario.memory
    try:
        check_range(memory.v, setup.b, memory.alpha, memory.beta, setup.age + setup.duration)
    except InputError as error:
        raise InputError(
            f"memory: {error} Change it, or leave 'need' out of record. "
            "(The PageRank prior gives each memory its own b, and time runs to memory.age + duration.)"
        ) from None


def _given_uses(scenario: Scenario, topology: Topology, log: UseLog | None, age: float) -> Uses:
    script = scenario.uses.script
    memory = _positions(topology, [use.memory for use in script], "uses.script")
    time = np.array([use.time for use in script], float)
    if len(script) and time.min() < -age:
        early = script[time.argmin()]
        raise InputError(
            f"uses.script: {early.memory!r} is used at time {early.time:g}, before the memories are "
            f"created at {0 - age:g}. Move the use, or raise memory.age above {-early.time:g}."
        )
    if len(script) and time.max() == -age and log is None and scenario.uses.environment == "none":
        raise InputError(
            f"uses.script: every use falls at time {0 - age:g}, the moment of creation. All memories are "
            "equally fresh then, so nothing could spread. Raise memory.age, or make the uses later."
        )
    if log is not None:
        memory, time = np.append(memory, log.memory), np.append(time, log.time)
    order = np.argsort(time, kind="stable")
    return Uses(memory[order], time[order])
