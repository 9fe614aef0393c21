"""A memory as a Mesa agent, and the way by which the meeting loop calls a subclass's `meet`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import mesa
from mesa.discrete_space import Cell

from fmie.abm.live import Event, Live
from fmie.process.kernel import rules

if TYPE_CHECKING:
    from fmie.abm.model import MemoryNetwork


class Memory(mesa.Agent["MemoryNetwork"]):
    """One memory. Its state lives in the model's arrays. Override `meet` to give it a rule of your own."""

    def __init__(self, model: "MemoryNetwork", index: int) -> None:
        super().__init__(model)
        self.index = index
        """Its position in the model's arrays."""
        self.name: str = model.topology.names[index]
        self._live = model._live
        self._meeting_age: float | None = None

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
        return self._live.need(self.index, True)

    @property
    def baseline_need(self) -> float:
        """Its need given the same uses and no meetings."""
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
        links = self._live.simulation.links.connectivity
        row = links.indices[links.indptr[self.index] : links.indptr[self.index + 1]]
        return [self.model.memories[other] for other in row.tolist()]

    @property
    def cell(self) -> Cell:
        """Its place in `model.space`."""
        return self.model.space[self.name]

    def use(self) -> None:
        """Use it now."""
        self._live.use(self.index)
        if self._meeting_age is not None:
            self._meeting_age = 0.0

    def meet(self, other: "Memory") -> None:
        """Call on `other`, under the scenario's rule."""
        self.age, other.age = self._live.rule_on_ages(self.age, other.age)

    def remove(self) -> None:
        """Leave the model's agents, and meet no more."""
        if self.neighbors:
            self.model.silence(self.name)
        super().remove()


class PythonRule:
    """Makes the loop hand each meeting to the caller's `meet`."""

    def __init__(self, live: Live, memories: Sequence[Memory]) -> None:
        self._live, self._memories = live, memories
        self._error: BaseException | None = None
        self._exchange = live.simulation.rule.exchange
        self._start()
        live.simulation.on_pause = self._after_pause

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of the model needs a generator of its own."""
        return type(self), (self._live, self._memories)

    def _start(self) -> None:
        self._server = self._serve()
        next(self._server)
        self._live.simulation.rule = rules.generator_rule(
            self._server, self._live.setup.scenario.meetings.tolerance, self._exchange
        )

    def _serve(self) -> Iterator[None]:
        """Holds one meeting each time it is resumed. Its one `try` also catches Ctrl-C between meetings."""
        live, memories = self._live, self._memories
        meeting, go_on = rules.Exchange.from_buffer(self._exchange.view("u1").data), rules.GO_ON
        caller = callee = memories[0]
        try:
            while True:
                yield
                caller, callee = memories[meeting.caller], memories[meeting.callee]
                caller._meeting_age, callee._meeting_age = meeting.caller_age, meeting.callee_age
                caller.meet(callee)
                if live.pending:
                    # Uses made in the meeting come first, and then its outcome.
                    live.set_ages({caller.index: caller.age, callee.index: callee.age})
                else:
                    meeting.caller_age, meeting.callee_age = caller._meeting_age, callee._meeting_age
                    meeting.status = go_on
                caller._meeting_age = callee._meeting_age = None
        except GeneratorExit:
            raise
        except BaseException as error:  # none can cross the compiled loop, so it is raised after the pause
            self._error = error
            caller._meeting_age = callee._meeting_age = None
        yield

    def _after_pause(self) -> None:
        if self._live.pending:
            self._live.apply_pending()
        error, self._error = self._error, None
        if error:
            self._start()
            raise error
