"""What the exact results need to know, whether it comes from a scenario, a result or a matrix of rates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import xarray as xr
from scipy import sparse

from fmie.process.priors import prior_rates
from fmie.process.rates import Pace
from fmie.process.setup import Setup, Uses, prepare
from fmie.results.links import starting_links
from fmie.results.provenance import check_whole, scenario_of
from fmie.scenario import Scenario, idle_keys, load_scenario
from fmie.scenario.rules import DEFAULT_RULE, RULES
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError
from fmie.support.idle import refuse_idle
from fmie.tables.names import position
from fmie.theory.limits import ASKED, Limits
from fmie.topology.rates import is_matrix, load_rates

SPREADING = tuple(name for name, rule in RULES.items() if rule.monotone and not rule.blends)
"""The rules under which those who hold a use form a growing set."""
LINEAR = tuple(name for name, rule in RULES.items() if rule.linear)
COPYING = tuple(name for name in LINEAR if RULES[name].one_way and not RULES[name].blends)
"""The rules under which one memory's value comes to be everyone's, by chance."""


@dataclass(frozen=True, eq=False)
class Schedule:
    """A scenario's uses and sample times."""

    scenario: Scenario
    times: Floats
    given: Uses
    steady_rates: Floats
    """What the rates of use are if the environment is steady."""

    def single_use(self) -> tuple[int, float]:
        """The memory and time of the scenario's only use."""
        if self.scenario.uses.environment != "none" or len(self.given.time) != 1:
            raise InputError("This scenario has no single use to follow. Name the used memory with `start`.")
        return int(self.given.memory[0]), float(self.given.time[0])

    def use_rates(self) -> Floats:
        """Each memory's steady rate of use; 0 without an environment."""
        environment = self.scenario.uses.environment
        if environment not in ("none", "steady"):
            raise InputError(
                f"uses.environment: there is an exact result for 'steady', not for {environment!r}."
            )
        return self.steady_rates * (environment == "steady")


@dataclass(frozen=True, eq=False)
class System:
    """Fixed meeting rates among named memories, with the rule and the uses if they are known."""

    rates: sparse.csr_array
    """N: memory i calls on memory j at rates[i, j]."""
    component: Ints
    names: Any
    rule: Any = None
    schedule: Schedule | None = None
    desirability: Floats | None = None
    limits: Limits = ASKED

    @classmethod
    def of(cls, source: Any, rule: str | None = None) -> "System":
        """Read any source of the public functions."""
        if isinstance(source, System):
            system = source
        elif isinstance(source, xr.Dataset):
            system = cls._of_result(source)
        elif is_matrix(source):
            system = cls._of_matrix(source)
        elif isinstance(source, Setup):
            system = cls._of_setup(source)
        else:
            setup = prepare(load_scenario(source))
            refuse_idle(idle_keys(setup.scenario, setup.log, purpose="model"))
            system = cls._of_setup(setup)
        return system if rule is None else replace(system, rule=rule)

    @property
    def pair_rates(self) -> sparse.csr_array:
        """ν = N + Nᵀ."""
        return (self.rates + self.rates.T).tocsr()

    def rule_among(self, rules: tuple[str, ...], default: str = DEFAULT_RULE) -> str:
        """The rule, if an exact result holds for it. A bare matrix has the default."""
        rule = default if self.rule is None else self.rule
        if rule not in rules:
            raise InputError(
                f"This exact result holds under the rules {', '.join(rules)}, and not under "
                f"{rule if isinstance(rule, str) else 'one written in Python'}. Choose one with `rule`."
            )
        return str(rule)

    def copying(self, rule: str) -> sparse.csr_array:
        """C: memory i takes memory j's value, or moves to it in the mean, at rate C[i, j]."""
        meet = RULES[rule].on_stamps
        assert meet is not None
        return (meet(0, 1)[0] * self.rates + meet(1, 0)[1] * self.rates.T).tocsr()

    def scheduled(self, remedy: str) -> Schedule:
        """The uses and times, or for a bare matrix an error that ends in `remedy`."""
        if self.schedule is None:
            raise InputError(f"A matrix of rates says nothing about uses. {remedy}")
        return self.schedule

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {str(name): index for index, name in enumerate(self.names)}

    def position(self, memory: str | int) -> int:
        """The place of a memory."""
        return position(memory, self._positions)

    def by_memory(self, values: Any, times: Floats | None = None) -> xr.DataArray:
        """Values labelled as in a result."""
        names = self.names if isinstance(self.names, np.ndarray) else np.array(self.names, object)
        coordinates = {"memory": names} if times is None else {"time": times, "memory": names}
        return xr.DataArray(values, coordinates, tuple(coordinates))

    @classmethod
    def _of_matrix(cls, matrix: Any) -> Self:
        topology = load_rates(matrix)
        numbered = topology.names == list(map(str, range(len(topology))))
        return cls(
            topology.links, topology.component, np.arange(len(topology)) if numbered else topology.names
        )

    @classmethod
    def _of_setup(cls, setup: Setup) -> Self:
        topology, held = setup.topology, setup.given.time <= setup.duration
        given = Uses(setup.given.memory[held], setup.given.time[held])
        schedule = Schedule(setup.scenario, setup.times, given, setup.scenario.memory.v / setup.b)
        return cls._on_graph(schedule, setup.listed, setup.desirability, topology.component, topology.names)

    @classmethod
    def _of_result(cls, result: xr.Dataset) -> Self:
        if "link_source" not in result:
            raise InputError("Exact results need a whole result of fmie.run, not a part of one or a sweep.")
        check_whole(result, some_times=True)
        scenario = scenario_of(result)
        names, memory, uses = result["memory"].values, scenario.memory, scenario.uses
        if uses.environment == "none":
            given = Uses(result["use_memory"].values, result["use_time"].values)
        elif uses.log is None and memory.start is None:
            script = sorted(uses.script, key=lambda use: use.time)
            positions = result.indexes["memory"].get_indexer([use.memory for use in script])
            given = Uses(positions, np.array([use.time for use in script]))
        else:
            raise InputError(
                "This result does not tell given uses from drawn ones. Give its scenario instead."
            )
        weights = result["prior_weight"].values if "prior_weight" in result else None
        b = prior_rates(memory.prior_kind, memory.b, result["pagerank"].values, weights)
        schedule = Schedule(scenario, result["time"].values, given, memory.v / b)
        desirability, component = result["desirability"].values, result["component"].values
        return cls._on_graph(schedule, starting_links(result), desirability, component, names)

    @classmethod
    def _on_graph(
        cls, schedule: Schedule, links: sparse.csr_array, desirability: Floats, component: Ints, names: Any
    ) -> Self:
        meetings = schedule.scenario.meetings.in_force()
        if meetings.learning:
            raise InputError(
                "meetings.learning: exact results need rates that stay as they are. Leave it out."
            )
        if schedule.scenario.interventions:
            raise InputError("interventions: exact results need rates that stay as they are. Leave them out.")
        if meetings.desirability in ("sampled", "decay"):
            raise InputError(
                f"meetings.desirability: with {meetings.desirability!r} each replicate has rates of its own. "
                "For an exact result choose 'prior', or give a table."
            )
        rates = Pace(links, desirability, meetings).matrix()
        rates.eliminate_zeros()
        # Only then is N symmetric but for d, which gives the voter's odds a closed form.
        everyone_is_called = meetings.matrix is None and rates.nnz == links.nnz and desirability.min() > 0
        return cls(
            rates, component, names, meetings.rule, schedule, desirability if everyone_is_called else None
        )
