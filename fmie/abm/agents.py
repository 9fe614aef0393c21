"""A memory as a Mesa agent."""

from typing import Any

import mesa
from mesa.discrete_space import Cell

from fmie.abm.live import Event, Live
from fmie.support.errors import InputError


class Memory(mesa.Agent[Any]):
    """One memory. Its state lives in the model's arrays. Override `meet` or `use` to change what it does.

    The model makes its memories, one for each name in its graph. Give it a subclass as `memory_class`.

    Parameters
    ----------
    model : MemoryNetwork
    index : int
        Its position in the model's arrays.

    Examples
    --------
    >>> import fmie
    >>> class Stubborn(fmie.Memory):
    ...     def meet(self, other):
    ...         other.age = min(self.age, other.age)
    >>> model = fmie.MemoryNetwork("priming", memory_class=Stubborn)
    >>> model.run_until(2)
    >>> model["dog"].age
    2.0
    """

    def __init__(self, model: Any, index: int) -> None:
        # Mesa registers an agent at once, so a refusal has to come first.
        if index is None or getattr(model, "_index_to_make", None) != index:
            raise InputError(
                "A MemoryNetwork makes its own memories, one for each name in its graph. Add the name to the "
                "graph, or pass a subclass as memory_class. Other agents should derive from mesa.Agent."
            )
        self.index = index
        self.name: str = model.topology.names[index]
        self._live: Live = model._live
        self._meeting_age: float | None = None
        super().__init__(model)

    @property
    def age(self) -> float:
        """The last-use state: the time since the last use that it holds. Assigning to it is an adoption."""
        age = self._meeting_age
        return self._live.age(self.index) if age is None else age

    @age.setter
    def age(self, age: float) -> None:
        if self._meeting_age is None:
            self._live.set_age(self.index, age)
        else:
            self._meeting_age = age

    @property
    def baseline_age(self) -> float:
        """The time since its own last use."""
        return self._live.own_age(self.index)

    @property
    def need(self) -> float:
        """Its expected rate of use now, given its history."""
        return self._live.need(self.index, True)

    @property
    def baseline_need(self) -> float:
        """Its need without meetings, on the same uses unless those follow need."""
        return self._live.need(self.index, False)

    @property
    def history(self) -> list[Event]:
        """Its uses and adoptions so far, in order."""
        return self._live.history(self.index)

    @property
    def desirability(self) -> float:
        """Its d in the meeting rates."""
        return self._live.simulation.desirability.item(0, self.index)

    @property
    def neighbors(self) -> list["Memory"]:
        """The memories that it is linked to now."""
        return [self.model.memories[other] for other in self._live.neighbours(self.index)]

    @property
    def cell(self) -> Cell | None:
        """Its place in `model.space`, or None once it is removed."""
        return self.model.space[self.name] if self in self.model.agents else None

    def use(self) -> None:
        """Use it now. The uses of a script, a log and an environment call this too.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> model["dog"].use()
        >>> model["dog"].age
        0.0
        """
        self._live.use(self.index)
        if self._meeting_age is not None:
            self._meeting_age = 0.0

    def meet(self, other: "Memory") -> None:
        """Call on another memory now, under the scenario's rule.

        Parameters
        ----------
        other : Memory
            The callee.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> model["dog"].use()
        >>> model["cat"].meet(model["dog"])
        >>> model["cat"].history
        [Event(time=0.0, kind='revival', learned=0.0, source='dog')]
        """
        if other._live is not self._live:
            raise InputError(f"{other.name!r} belongs to another model. Only memories of one model can meet.")
        self.age, other.age = self._live.rule_on_ages(self.age, other.age)

    def remove(self) -> None:
        """Leave the model's agents and its space, and meet no more. Links planned for it are cancelled.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"meetings": {"rate": 5}})
        >>> model["barks"].remove()
        >>> len(model.agents), model["barks"].neighbors
        (21, [])
        """
        self._live.drop_plans_for(self.name)
        if self.neighbors:
            self.model.silence(self.name)
        super().remove()
