"""Mesa's clock, tied to a replicate: whenever it moves, the simulation runs to the same time.

This is the one module that leans on Mesa's private names, since its list of events has no public face.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import mesa
import numpy as np

from fmie.abm.live import Live
from fmie.process.sources.source import Runaway
from fmie.support.errors import InputError

_MESA_TIME: Any = mesa.Model.time


class ClockedModel[A: mesa.Agent[Any]](mesa.Model[A, Any]):
    """A Mesa model whose time is that of a `Live` replicate."""

    _user_step: Callable[[], None]

    def __init__(self, live: Live) -> None:
        self._live, self._following = live, False
        super().__init__(rng=np.random.default_rng([live.setup.scenario.seed, live.replicate]))
        # A loaded model's clock and count of steps catch up without a call of `step`.
        step, self._user_step = self._user_step, lambda: None
        super()._advance_time(live.time)
        self._user_step, self._following = step, True

    @property
    def time(self) -> float:
        """The clock. Within `Memory.meet` or `Memory.use` it is the time of that meeting or use."""
        return self._live.now if self._live.is_busy else _MESA_TIME.__get__(self, type(self))

    @time.setter
    def time(self, time: float) -> None:
        if self._following:
            time = self._follow(time)
        _MESA_TIME.__set__(self, time)

    def run_for(self, duration: float) -> None:
        """Run on for some time. Durations add up as they are written, so three of 0.1 make 0.3.

        Parameters
        ----------
        duration : float

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork("priming")
        >>> for _ in range(3):
        ...     model.run_for(0.1)
        >>> model.time
        0.3
        """
        _check_finite(duration)
        self._advance_time(float(Fraction(str(float(self.time))) + Fraction(str(float(duration)))))

    def run_model(self) -> None:
        """Step while `running`, and end at `duration` itself even if it falls within a step.

        Examples
        --------
        >>> import fmie
        >>> model = fmie.MemoryNetwork({"duration": 2.5})
        >>> model.run_model()
        >>> model.time, model.steps
        (2.5, 2)
        """
        while self.running:
            self.run_until(min(self.time + 1, max(self.time, self._live.setup.duration)))

    def _follow(self, time: float) -> float:
        """Run the simulation to the moment that `time` stands for, and return that."""
        live = self._live
        live.refuse_if_busy("Running the model")
        if time != live.simulation.time or live.uses_are_due:
            now = self.time
            if not now - live.setup.slack(now) <= time < math.inf:
                raise InputError(
                    f"The clock cannot move from {now:g} to {time:g}. To start again, make a new model."
                )
            live.advance(time := max(now, live.moment_of(time)))
        if time >= live.setup.duration or (live.setup.scenario.stop_at_consensus and live.is_settled()):
            self.running = False
        return time

    def _has_own_events(self) -> bool:
        return len(self._event_list) > 1  # the one is Mesa's next step

    def _advance_time(self, until: float) -> None:
        _check_finite(until)
        self._live.refuse_if_busy("Running the model")
        if until < self.time:
            return super()._advance_time(until)  # which warns
        # Mesa takes an event off its list and then sets the clock. Ctrl-C or an error among the meetings
        # would lose that event, and with it all later steps. So the clock gets there first. It also stops
        # at each call of an agent's `use`, which may schedule an event.
        until = self._live.moment_of(float(until))
        while True:
            try:
                self.time = max(self._live.next_stop(min(self._next_event_time(), until)), self.time)
            except Runaway:  # the model stays at its last moment, and can be read and saved
                _MESA_TIME.__set__(self, self._live.time)
                self.running = False
                raise
            super()._advance_time(self.time)
            if self.time >= until:
                return None

    def _next_event_time(self) -> float:
        events = self._event_list
        if events.is_empty():
            return math.inf
        events.add_event(event := events.pop_event())  # peek_ahead would search the whole list
        return max(float(event.time), self.time)


def _check_finite(time: float) -> None:
    if not math.isfinite(time):  # Mesa would step for ever
        raise InputError(f"A model cannot run until {time}. Give a finite time, or call run_model().")
