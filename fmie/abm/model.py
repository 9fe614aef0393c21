"""The network of memories as a Mesa model."""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from os import PathLike
from typing import Any, Self

import mesa
import networkx as nx
import numpy as np
from mesa.discrete_space import Network

from fmie.abm.agents import Memory, PythonRule
from fmie.abm.live import Live
from fmie.abm.saving import read_model, write_model
from fmie.process.kernel.rules import AgeRule
from fmie.process.setup import prepare
from fmie.process.wiring import Links
from fmie.scenario import Scenario, load_scenario
from fmie.scenario.load import ScenarioSource
from fmie.support.arrays import Floats
from fmie.support.errors import InputError

_LARGEST_SPRING_LAYOUT = 300
_MESA_TIME: Any = mesa.Model.time


class MemoryNetwork(mesa.Model[Memory, Any]):
    """One replicate of a scenario, to step, cue and watch. `model["dog"]` is an agent.

    A step lasts one time unit, and meetings fall at their exact times within it. The numbers are those of
    the same replicate of `fmie.run`, however time is cut into steps. `rng` replaces the scenario's seed.
    """

    _user_step: Callable[[], None]

    def __init__(
        self,
        scenario: ScenarioSource | Live = "priming",
        *,
        memory_class: type[Memory] = Memory,
        replicate: int = 0,
        rng: int | None = None,
    ) -> None:
        if not isinstance(scenario, Live):
            if not isinstance(replicate, int | np.integer) or not 0 <= replicate < 2**63 - 1:
                raise InputError(f"replicate must be a whole number from 0 on, not {replicate!r}.")
            settings = load_scenario(scenario, None if rng is None else {"seed": rng})
            scenario = Live(prepare(settings), int(replicate))
        self._live = live = scenario
        self.settings: Scenario = live.setup.scenario
        """The scenario. (Mesa keeps the name `scenario` for itself.)"""
        self.topology = live.setup.topology
        self._space: tuple[Links, Network] | None = None
        self._following = False
        super().__init__(rng=np.random.default_rng([self.settings.seed, live.replicate]))
        self._catch_up(live.time)
        self.memories = tuple(memory_class(self, index) for index in range(len(self.topology.names)))
        """The agents, in the order of the model's arrays."""
        if memory_class.meet is not Memory.meet:
            self._python_rule = PythonRule(live, self.memories)
        self._following = True
        self.time = live.time

    def __getitem__(self, name: str | Memory) -> Memory:
        return self.memories[self.topology.index(_name_of(name))]

    def __iter__(self) -> Iterator[Memory]:
        return iter(self.memories)

    def __contains__(self, name: object) -> bool:
        return _name_of(name) in self.topology.positions

    def __copy__(self) -> Self:
        """Two models cannot share one simulation, so any copy is deep."""
        return deepcopy(self)

    @property
    def time(self) -> float:
        """The clock. Within `Memory.meet` it is the time of that meeting."""
        return self._live.now if self._live.in_loop else _MESA_TIME.__get__(self, type(self))

    @time.setter
    def time(self, time: float) -> None:
        """Mesa sets the clock before each event and at the end of a run, and the simulation follows it."""
        if self._following:
            if not self.time <= time < math.inf:
                raise InputError(
                    f"The clock cannot move from {self.time:g} to {time:g}. To start again, make a new model."
                )
            if time != self._live.simulation.time:
                self._live.advance(time)
            if time >= self._live.setup.duration or (
                self.settings.stop_at_consensus and self._live.is_settled()
            ):
                self.running = False
        _MESA_TIME.__set__(self, time)

    @property
    def need(self) -> Floats:
        return self._live.needs(True, np.arange(len(self.memories)))

    @property
    def baseline_need(self) -> Floats:
        return self._live.needs(False, np.arange(len(self.memories)))

    @property
    def ages(self) -> Floats:
        return self._live.ages(network=True)

    @property
    def baseline_ages(self) -> Floats:
        return self._live.ages(network=False)

    @property
    def agreement(self) -> float:
        """The share of memories that hold the freshest value in their component."""
        return self._live.agreement()

    @property
    def consensus_time(self) -> float:
        """When each component first held one value after the last use, or NaN if that is still to come."""
        return self._live.counter("consensus")

    @property
    def meetings(self) -> int:
        return int(self._live.counter("meetings"))

    @property
    def space(self) -> Network:
        """The present links as a Mesa network, with a cell for each name, built on first use."""
        links = self._live.simulation.links
        if self._space is None or self._space[0] is not links:
            graph = nx.from_scipy_sparse_array(links.connectivity)
            graph = nx.relabel_nodes(graph, dict(enumerate(self.topology.names)))
            small = len(graph) <= _LARGEST_SPRING_LAYOUT
            layout = nx.spring_layout(graph, seed=0) if small else nx.circular_layout(graph)
            self._space = links, Network(graph, random=self.random, layout=layout)
            for memory in self.memories:
                if memory in self.agents:
                    self._space[1][memory.name].add_agent(memory)
        return self._space[1]

    grid = space  # the name that Mesa's examples use

    def run_model(self) -> None:
        """Step while `running`, and end at `duration` itself even if it falls within a step."""
        while self.running:
            self.run_until(min(self.time + 1, max(self.time, self._live.setup.duration)))

    def remove_all_agents(self) -> None:
        self._intervene(None, silence=self.topology.names)  # at once, since each rewiring costs a whole graph
        super().remove_all_agents()

    def cue(self, name: str | Memory, at: float | None = None) -> None:
        """Use a memory now, or at a later time."""
        if at is None:
            self[name].use()
        else:
            self._live.use(self[name].index, at)

    def cut(self, first: str | Memory, second: str | Memory, at: float | None = None) -> None:
        """Remove a link, now or at a later time."""
        self._intervene(at, cut=[[_name_of(first), _name_of(second)]])

    def link(
        self, first: str | Memory, second: str | Memory, weight: float | None = None, at: float | None = None
    ) -> None:
        """Add a link or change its weight, which by default is the graph's mean weight."""
        pair = [_name_of(first), _name_of(second)]
        self._intervene(at, link=[pair if weight is None else [*pair, weight]])

    def silence(self, name: str | Memory, at: float | None = None) -> None:
        """Cut all the links of a memory. It keeps its own uses."""
        self._intervene(at, silence=[_name_of(name)])

    def set_rate(self, rate: float, at: float | None = None) -> None:
        """Change `meetings.rate`."""
        self._intervene(at, rate=rate)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the whole model, graph included, to one .npz file of flat arrays."""
        write_model(path, self._live, self.memories, self, overwrite)

    @classmethod
    def load(
        cls, path: str | PathLike[str], *, memory_class: type[Memory] = Memory, rule: AgeRule | None = None
    ) -> Self:
        """Open a saved model, which goes on to the same numbers. Pass any code of your own again."""
        live, restore = read_model(path, memory_class, rule)
        model = cls(live, memory_class=memory_class)
        restore(model, model.memories)
        return model

    def _intervene(self, at: float | None, **change: Any) -> None:
        table = {"interventions": [{"time": self.time if at is None else at, **change}]}
        self._live.intervene(Scenario.from_table(table).interventions[0])

    def _advance_time(self, until: float) -> None:
        if not math.isfinite(until):  # Mesa would step for ever
            raise InputError(f"A model cannot run until {until}. Give a finite time, or call run_model().")
        # Mesa takes an event off its list and then sets the clock. Ctrl-C or an error among the meetings
        # would lose that event, and with it all later steps. So the clock gets there first.
        events = self._event_list
        while not events.is_empty():
            events.add_event(event := events.pop_event())  # peek_ahead would search the whole list
            if event.time > until:
                break
            self.time = float(event.time)
            super()._advance_time(self.time)
        super()._advance_time(until)

    def _catch_up(self, time: float) -> None:
        """Bring Mesa's clock and step count up to a loaded model's, without calling `step`."""
        step = self._user_step
        self._user_step = lambda: None
        self.run_until(time)
        self._user_step = step


def _name_of(memory: object) -> str:
    """An agent, or a node of the graph that was given, stands for its name."""
    return memory.name if isinstance(memory, Memory) else str(memory)
