"""The network of memories as a Mesa model."""

import warnings
from collections.abc import Iterator
from copy import deepcopy
from os import PathLike
from types import EllipsisType
from typing import Any, Self

import numpy as np
from mesa.experimental.scenarios import Scenario as MesaScenario

from fmie.abm.agents import Memory
from fmie.abm.clock import ClockedModel
from fmie.abm.live import Live
from fmie.abm.python_rule import PythonRule
from fmie.abm.restart import Restart, Start, restart_of
from fmie.abm.saving import read_model, write_model
from fmie.abm.seeds import Seed, scenario_seed
from fmie.abm.space import MemorySpace
from fmie.process.kernel.rules import AgeRule
from fmie.process.setup import prepare
from fmie.scenario import Scenario, idle_keys, load_scenario
from fmie.scenario.load import ScenarioSource
from fmie.support.arrays import Floats
from fmie.support.checks import as_whole, refusal
from fmie.support.errors import InputError
from fmie.support.idle import refuse_idle
from fmie.topology import Topology


class MemoryNetwork(ClockedModel[Memory]):
    """One replicate of a scenario, to step, cue and watch. `model["dog"]` is an agent.

    A step lasts one time unit, and meetings fall at their exact times within it. The numbers are those of
    the same replicate of `fmie.run`, however time is cut into steps.

    Parameters
    ----------
    scenario : str, path, dict or Scenario
        As for `fmie.run`.
    memory_class : type, optional
        A subclass of `Memory`, for the agents.
    replicate : int, optional
        Which replicate of the scenario this is.
    rng : int, None, SeedSequence, BitGenerator or Generator, optional
        Replaces the scenario's seed. As in Mesa, None means fresh entropy. `settings.seed` has the outcome.

    Examples
    --------
    >>> import fmie
    >>> model = fmie.MemoryNetwork("priming", rng=1)
    >>> model.run_until(20)
    >>> model["barks"].age, model["barks"].baseline_age
    (20.0, 120.0)
    """

    def __init__(
        self,
        scenario: ScenarioSource | Restart | Live = "priming",
        *,
        memory_class: type[Memory] = Memory,
        replicate: int = 0,
        rng: Seed | EllipsisType = ...,
    ) -> None:
        if isinstance(scenario, Restart):
            memory_class = scenario.start.memory_class if memory_class is Memory else memory_class
            replicate = replicate or scenario.start.replicate
        if not (isinstance(memory_class, type) and issubclass(memory_class, Memory)):
            raise refusal("memory_class", "a subclass of fmie.Memory", memory_class)
        own_rule = memory_class.meet is not Memory.meet
        if isinstance(scenario, Live):
            live, given = scenario, scenario.setup.scenario
        else:
            replicate = as_whole("replicate", replicate, least=0)
            seed = {} if rng is ... else {"seed": scenario_seed(rng)}
            given, topology = (
                scenario.inputs(seed)
                if isinstance(scenario, Restart)
                else (load_scenario(scenario, seed), None)
            )
            setup = prepare(given, topology)
            refuse_idle(idle_keys(setup.scenario, setup.log, purpose="model", own_rule=own_rule))
            live = Live(setup, replicate)
        super().__init__(live)
        self._mesa_scenario: MesaScenario | None = None  # in place of the empty one that Mesa assigned
        self._start = Start(given, live.setup.topology, memory_class, live.replicate)
        self._space: MemorySpace | None = None
        own_use = memory_class.use is not Memory.use
        if own_use and live.simulation.time < 0:
            live.held = []
        else:
            live.advance(live.time)  # so that an agent's constructor finds the state of time 0
        self.memories = tuple(self._make_memory(memory_class, index) for index in range(len(live.setup.b)))
        """The agents, in the order of the model's arrays."""
        self._index_to_make: int | None = None
        if own_rule:
            self._python_rule = PythonRule(live, self.memories)
        if own_use:
            live.on_use = self._use
            # An agent's `use` may read attributes that a subclass of the model has yet to set.
            live.is_postponed = live.held is not None and type(self).__init__ is not MemoryNetwork.__init__
        if not live.is_postponed:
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
    def settings(self) -> Scenario:
        """The scenario. (Mesa keeps the name `scenario` for itself.)"""
        return self._live.setup.scenario

    @property
    def scenario(self) -> MesaScenario:
        """Mesa's own kind of scenario, from which Reset in `SolaraViz` makes the model again."""
        if self._mesa_scenario is None:
            self._mesa_scenario = restart_of(self._start)
        return self._mesa_scenario

    @scenario.setter
    def scenario(self, scenario: MesaScenario) -> None:
        self._mesa_scenario = scenario
        scenario.model = self

    @property
    def topology(self) -> Topology:
        """The starting graph."""
        return self._live.setup.topology

    @property
    def need(self) -> Floats:
        """Each memory's need now. Like the other arrays, it is a reading that cannot be written to."""
        return _read_only(self._live.needs(True, np.arange(len(self.memories))))

    @property
    def baseline_need(self) -> Floats:
        """Each memory's need without meetings, on the same uses unless those follow need."""
        return _read_only(self._live.needs(False, np.arange(len(self.memories))))

    @property
    def ages(self) -> Floats:
        """Each memory's last-use state. To change one, assign to that agent's `age`."""
        return _read_only(self._live.ages(network=True))

    @property
    def baseline_ages(self) -> Floats:
        """The time since each memory's own last use."""
        return _read_only(self._live.ages(network=False))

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
        """How many meetings have been held."""
        return int(self._live.counter("meetings"))

    @property
    def space(self) -> MemorySpace:
        """The present links as a Mesa network, built on first use. `space["dog"]` is a cell."""
        links = self._live.links.connectivity
        if self._space is None:
            self._space = MemorySpace(self.topology, links, self.random)
            for memory in self.memories:
                if memory in self.agents:
                    self._space[memory.index].add_agent(memory)
        self._space.follow(links)
        return self._space

    grid = space  # the name that Mesa's examples use

    def deregister_agent(self, agent: Any) -> None:
        """Take an agent out of `agents` and `space`. Mesa calls this from the agent's `remove`.

        Parameters
        ----------
        agent : mesa.Agent

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> cell = model["barks"].cell
        >>> model["barks"].remove()
        >>> cell.agents
        []
        """
        super().deregister_agent(agent)
        if self._space and isinstance(agent, Memory):
            self._space[agent.index].remove_agent(agent)

    def remove_all_agents(self) -> None:
        """Remove every agent, and with them all links.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> model.remove_all_agents()
        >>> len(model.agents)
        0
        """
        for name in self.topology.names:
            self._live.drop_plans_for(name)
        self._intervene(None, silence=self.topology.names)  # at once, since each rewiring costs a whole graph
        super().remove_all_agents()

    def cue(self, name: str | Memory, at: float | None = None) -> None:
        """Use a memory, now or later.

        Parameters
        ----------
        name : str or Memory
        at : float, optional
            A time from now on. By default, now.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> model.cue("dog", at=2.5)
        >>> model.run_until(3)
        >>> model["dog"].age
        0.5
        """
        memory, time = self[name], self._live.checked_time(at)
        if time == self._live.now:
            self._live.settle()
            memory.use()
        else:
            self._live.schedule_use(memory.index, time)

    def cut(self, first: str | Memory, second: str | Memory, at: float | None = None) -> None:
        """Remove a link, now or later.

        Parameters
        ----------
        first, second : str or Memory
        at : float, optional
            A time from now on. By default, now.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> model.cut("dog", "barks")
        >>> model["barks"].neighbors
        []
        """
        self._intervene(at, cut=[[_name_of(first), _name_of(second)]])

    def link(
        self, first: str | Memory, second: str | Memory, weight: float | None = None, at: float | None = None
    ) -> None:
        """Add a link or change its weight, now or later.

        Parameters
        ----------
        first, second : str or Memory
        weight : float, optional
            By default, the mean weight of the starting graph.
        at : float, optional
            A time from now on. By default, now.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> model.link("cat", "dog")
        >>> model["cat"] in model["dog"].neighbors
        True
        """
        pair = [_name_of(first), _name_of(second)]
        for name in pair:
            if name in self and self[name] not in self.agents:
                raise InputError(
                    f"{name!r} was removed, and cannot be linked. To part it for a time, silence it."
                )
        self._intervene(at, link=[pair if weight is None else [*pair, weight]])

    def silence(self, name: str | Memory, at: float | None = None) -> None:
        """Cut all the links of a memory, now or later. It keeps its own uses.

        Parameters
        ----------
        name : str or Memory
        at : float, optional
            A time from now on. By default, now.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> model.silence("dog")
        >>> model["dog"].neighbors
        []
        """
        self._intervene(at, silence=[_name_of(name)])

    def set_rate(self, rate: float, at: float | None = None) -> None:
        """Change `meetings.rate`, now or later.

        Parameters
        ----------
        rate : float
        at : float, optional
            A time from now on. By default, now.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> model.set_rate(0)
        >>> model.run_until(10)
        >>> model.meetings
        0
        """
        self._intervene(at, rate=rate)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the whole model, graph included, to one .npz file of flat arrays.

        Parameters
        ----------
        path : str or path
        overwrite : bool, optional
            Whether to replace a file that is there.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> model.run_until(3)
        >>> model.save("model.npz", overwrite=True)
        >>> fmie.MemoryNetwork.load("model.npz").time
        3.0
        """
        if self._has_own_events():
            warnings.warn(
                "Events given to schedule_event are code, which a file does not hold. Schedule them again "
                "after load(), or use cue(name, at=...), which is saved.",
                stacklevel=2,
            )
        write_model(path, self._live, self.memories, self, overwrite)

    @classmethod
    def load(
        cls, path: str | PathLike[str], *, memory_class: type[Memory] = Memory, rule: AgeRule | None = None
    ) -> Self:
        """Open a saved model, which goes on to the same numbers.

        Parameters
        ----------
        path : str or path
        memory_class : type, optional
        rule : callable, optional
            The file holds no code, so a subclass of `Memory` or a rule of your own is passed again.

        Returns
        -------
        MemoryNetwork

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork("priming")
        >>> model.save("start.npz", overwrite=True)
        >>> again = fmie.MemoryNetwork.load("start.npz")
        >>> model.run_until(5)
        >>> again.run_until(5)
        >>> again.meetings == model.meetings
        True
        """
        live, restore = read_model(path, memory_class, rule)
        model = cls(live, memory_class=memory_class)
        restore(model, model.memories)
        return model

    def _intervene(self, at: float | None, **change: Any) -> None:
        table = {"interventions": [{"time": max(self._live.checked_time(at), 0.0), **change}]}
        self._live.intervene(Scenario.from_table(table).interventions[0])

    def _make_memory(self, memory_class: type[Memory], index: int) -> Memory:
        self._index_to_make = index
        return memory_class(self, index)

    def _use(self, index: int) -> None:
        self.memories[index].use()


def _read_only(values: Floats) -> Floats:
    values.flags.writeable = False
    return values


def _name_of(memory: object) -> str:
    """An agent, or a node of the graph that was given, stands for its name."""
    return memory.name if isinstance(memory, Memory) else str(memory)
