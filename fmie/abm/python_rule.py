"""The way by which the compiled meeting loop calls a subclass's `meet`."""

from collections.abc import Iterator, Sequence
from typing import Any

from fmie.abm.agents import Memory
from fmie.abm.live import Live
from fmie.process.kernel import rules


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
        # Of all ways to reach a number in an array from Python, a memoryview is the quickest.
        meeting: Any = {name: self._exchange[name].data for name in self._exchange.dtype.names or ()}
        calling, called, status = meeting["caller"], meeting["callee"], meeting["status"]
        caller_age, callee_age, go_on = meeting["caller_age"], meeting["callee_age"], rules.GO_ON
        caller = callee = memories[0]
        try:
            while True:
                yield
                caller, callee = memories[calling[0]], memories[called[0]]
                caller._meeting_age, callee._meeting_age = caller_age[0], callee_age[0]
                caller.meet(callee)
                if live.pending:
                    # Uses made in the meeting come first, and then its outcome.
                    live.set_ages({caller.index: caller.age, callee.index: callee.age})
                else:
                    caller_age[0], callee_age[0] = caller._meeting_age, callee._meeting_age
                    status[0] = go_on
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
