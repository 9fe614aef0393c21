"""A scenario with its files read and its names looked up: all that a simulation needs."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fmie.burrell import Prior, check_range
from fmie.process.interventions import rewire
from fmie.process.lookup import positions
from fmie.process.moments import slack, snapped
from fmie.process.priors import prior_rates, prior_weights
from fmie.process.rates import Pace, listed_weights
from fmie.process.start import check_kept, start_states, start_uses
from fmie.process.wiring import Links
from fmie.scenario import Scenario
from fmie.scenario.rules import properties_of
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError
from fmie.tables import UseLog, read_log
from fmie.topology import Topology, load_topology
from fmie.topology.rates import load_rates

DEFAULT_DURATION = 100.0
DEFAULT_AGE = 100.0
_FIRST_GAPS = 10


class Uses(NamedTuple):
    """In order of time."""

    memory: Ints
    """For one `Simulation`, it may have a row for each replicate, so that they use different memories."""
    time: Floats


@dataclass(frozen=True, eq=False)
class Setup:
    """What a scenario comes to, once its graph and its uses are known."""

    scenario: Scenario
    topology: Topology
    log: UseLog | None
    duration: float
    age: float
    b: Floats
    """For each memory."""
    given: Uses
    """The uses of the script and the log, and those that `memory.start` stands for."""
    inputs: tuple[Path, ...] = ()
    """The files that were read."""
    prior_weights: Floats | None = None
    """Each memory's share, if `memory.prior` gives weights."""
    start: Floats | None = None
    """Each memory's value in `memory.start`, or NaN."""

    @property
    def times(self) -> Floats:
        """The frames. One that is a rounding error away from a use or an intervention falls on it."""
        # Dividing last makes a frame such as 0.3 equal to a use written as 0.3.
        steps = self.scenario.frames - 1
        times = np.arange(steps + 1) * self.duration / steps
        times[1:] = _on_planned_times(times[1:], self.scenario, self.given, self.log)
        times[-1] = self.duration
        return times

    def slack(self, time: float) -> float:
        """How far a time may lie from this one and be the same moment."""
        return slack(time, _origin(self.log))

    @property
    def prior(self) -> Prior:
        """What the need core takes besides each memory's b."""
        memory = self.scenario.memory
        return Prior(memory.v, memory.alpha, memory.beta, self.scenario.meetings.coupling)

    @property
    def desirability(self) -> Floats:
        """The mean of d, which is d itself unless each replicate draws its own."""
        if self.has_matrix:
            return np.ones(len(self.b))
        choice = self.scenario.meetings.desirability
        if choice == "decay":
            return np.full(len(self.b), 1 / self.scenario.memory.alpha)
        values = self.scenario.memory.v / self.b
        if isinstance(choice, dict):
            values[positions(self.topology, choice, "meetings.desirability:")] = list(choice.values())
        return values

    @cached_property
    def pace(self) -> Pace:
        """The weights and the rate of the meetings."""
        return Pace(self.listed, self.desirability, self.scenario.meetings)

    @property
    def has_matrix(self) -> bool:
        """Whether the topology is `meetings.matrix`."""
        return self.scenario.meetings.matrix is not None

    @property
    def listed(self) -> sparse.csr_array:
        """The starting weights as they were read: symmetric, or else `meetings.matrix`."""
        return listed_weights(self.topology, self.scenario.meetings)

    def listed_at(self, time: float) -> sparse.csr_array:
        """`listed` after the interventions up to a time."""
        links = self.listed
        for change in sorted(self.scenario.interventions, key=lambda change: change.time):
            if change.time <= time:
                links = rewire(links, change, self.topology, self.scenario.meetings)
        return links

    def links(self, connectivity: sparse.csr_array | None = None) -> Links:
        """The starting graph, or a rewired one, as the meeting loop reads it."""
        if connectivity is None:
            return Links(self.listed, self.pace.weights, self.topology.component, one_way=self.has_matrix)
        return Links(connectivity, self.pace.shaped(connectivity), one_way=self.has_matrix)

    @property
    def uses_begin(self) -> float:
        """When the environment begins: at creation, unless `memory.start` says what came before time 0."""
        return -self.age if self.scenario.memory.start is None else 0.0

    @property
    def uses_end(self) -> float:
        """When the environment ends."""
        return math.inf if self.scenario.uses.until is None else self.scenario.uses.until

    @property
    def is_closed(self) -> bool:
        """Whether need causes uses, so that the baseline has uses of its own."""
        return self.scenario.uses.environment == "need"

    @property
    def shares_uses(self) -> bool:
        """Whether all replicates have the same uses, and so the same baseline."""
        return self.scenario.uses.environment == "none" and self.given.memory.ndim == 1

    @property
    def has_single_use(self) -> bool:
        """Whether the run follows one use, the same in all replicates."""
        return self.shares_uses and np.count_nonzero(self.given.time <= self.duration) == 1


def prepare(
    scenario: Scenario,
    topology: Topology | None = None,
    log: UseLog | None = None,
    weights: Floats | None = None,
    start: Floats | None = None,
) -> Setup:
    """Read what the scenario names, unless it is passed in, and make the checks that need the graph."""
    if scenario.uses.lists is not None:
        raise InputError(
            "uses.lists: people's lists are fitted, not run. Give this scenario to `fmie fit`. Its folder "
            "has the fitted model as fitted.toml, for `fmie probe --scenario` or, with uses, `fmie run`."
        )
    read: list[object] = []
    if topology is None:
        source, load = (
            scenario.graph_source,
            load_topology if scenario.meetings.matrix is None else load_rates,
        )
        topology = load(source, **scenario.graph_options())
        read += source if isinstance(source, tuple) else [source]
    if log is None and scenario.uses.log is not None:
        log = read_log(scenario.uses.log, topology.names, scenario.uses)
        read.append(scenario.uses.log)
    if weights is None:
        weights = prior_weights(scenario.memory, topology.names)
        read.append(scenario.memory.prior_file)
    if start is None:
        start = start_states(scenario.memory, topology)
        read.append(scenario.memory.start)
    # A loaded scenario's paths are absolute, unlike the names of bundled and generated graphs.
    inputs = tuple(Path(name) for name in read if isinstance(name, str) and Path(name).is_absolute())
    duration = scenario.duration or (DEFAULT_DURATION if log is None else log.span)
    if duration <= 0:
        raise InputError(f"{scenario.uses.log}: all its uses fall at one time. Set duration.")
    given = _given_uses(scenario, topology, log)
    duration = _on_planned_times(np.array([duration]), scenario, given, log).item()
    age = _default_age(given, log) if scenario.memory.age is None else scenario.memory.age
    if start is not None:
        age = max(age, 2 * float(np.nanmax(start))) if scenario.memory.age is None else age
        check_kept(start, *given, topology)
        memory, time = start_uses(start, age, topology)
        given = _in_order(np.append(memory, given.memory), np.append(time, given.time))
    _check_creation(scenario, topology, given, age)
    settled = {"duration": duration, "memory.age": age, "topology.damping": topology.damping}
    if tuple(settled.values()) != (scenario.duration, scenario.memory.age, scenario.topology.damping):
        scenario = scenario.changed(settled)

    setup = Setup(
        scenario,
        topology,
        log,
        duration,
        age,
        _prior_rates(scenario, topology, weights),
        given,
        inputs,
        weights,
        start,
    )
    if isinstance(scenario.meetings.desirability, dict) and not setup.has_matrix:
        positions(topology, scenario.meetings.desirability, "meetings.desirability:")
    if {"need", "scores"} & set(scenario.record) or setup.is_closed:
        _check_prior(setup)
    setup.listed_at(np.inf)  # which refuses a bad intervention
    if (
        setup.is_closed
        and scenario.meetings.adoption == "use"
        and properties_of(scenario.meetings.rule).blends
    ):
        raise InputError(
            "meetings.adoption: under this rule any meeting may bring a new last use, and if those count as "
            "uses, need has no bound. Under uses.environment = 'need', set adoption to 'revival'."
        )
    return setup


def _origin(log: UseLog | None) -> float:
    try:
        return float(log.origin) if log else 0.0
    except ValueError:  # dates are subtracted exactly
        return 0.0


def _on_planned_times(times: Floats, scenario: Scenario, given: Uses, log: UseLog | None) -> Floats:
    changes = [change.time for change in scenario.interventions]
    planned = np.sort(np.append(given.time, changes)) if changes else given.time
    return snapped(times, planned, _origin(log))


def _default_age(given: Uses, log: UseLog | None) -> float:
    """A log's time 0 is its first use, which could not spread if that were the creation too.

    So creation comes one typical gap before it. The gap is in the log's own unit, and is taken from the
    log's start alone, so that no prediction depends on later uses.
    """
    if log is None:
        return DEFAULT_AGE
    if given.time[0] > 0:
        return 0.0
    gaps = np.diff(log.time)
    gaps = gaps[gaps > 0][:_FIRST_GAPS]
    return float((gaps.mean() if len(gaps) else DEFAULT_AGE) - given.time[0])


def _prior_rates(scenario: Scenario, topology: Topology, weights: Floats | None) -> Floats:
    if scenario.memory.prior == "pagerank" and topology.pagerank.min() <= 0:
        raise InputError(
            f"topology.damping: {topology.names[topology.pagerank.argmin()]!r} has a PageRank of 0, so it "
            "could never be needed. Set damping below 1, or memory.prior to 'uniform'."
        )
    return prior_rates(scenario.memory.prior_kind, scenario.memory.b, topology.pagerank, weights)


def _check_prior(setup: Setup) -> None:
    memory = setup.scenario.memory
    try:
        check_range(memory.v, setup.b, memory.alpha, memory.beta, setup.age + setup.duration)
    except InputError as error:
        otherwise = "" if setup.is_closed else ", or leave 'need' out of record"
        raise InputError(
            f"memory: {error} Change it{otherwise}. "
            "(PageRank or weights give each memory its own b, and time runs to memory.age + duration.)"
        ) from None


def _check_creation(scenario: Scenario, topology: Topology, given: Uses, age: float) -> None:
    if not len(given.time):
        return
    if (first := given.time[0]) < -age:
        raise InputError(
            f"uses.script: {topology.names[given.memory[0]]!r} is used at time {first:g}, before the "
            f"memories are created at {0 - age:g}. Move the use, or raise memory.age above {-first:g}."
        )
    if given.time[-1] == -age and scenario.uses.environment == "none":
        raise InputError(
            f"uses.{'script' if scenario.uses.script else 'log'}: every use falls at time {0 - age:g}, the "
            "moment of creation. All memories are equally fresh then, so nothing could spread. "
            "Raise memory.age, or make the uses later."
        )


def _given_uses(scenario: Scenario, topology: Topology, log: UseLog | None) -> Uses:
    script = scenario.uses.script
    memory = np.array(positions(topology, [use.memory for use in script], "uses.script:"), np.int64)
    time = np.array([use.time for use in script], float)
    if log is not None:
        memory, time = np.append(memory, log.memory), np.append(time, log.time)
    return _in_order(memory, time)


def _in_order(memory: Ints, time: Floats) -> Uses:
    order = np.argsort(time, kind="stable")
    return Uses(memory[order], time[order])
