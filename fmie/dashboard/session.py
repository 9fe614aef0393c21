"""One replicate that is steered by hand, with the record of what was done.

All that can be done has a place in a scenario: a use in the script, and a cut or a new rate among the
interventions. A replicate's course does not depend on how its time is cut up, so that scenario replays it.
"""

import math
from fractions import Fraction
from typing import Any

from fmie.abm.live import Live
from fmie.dashboard.settings import Settings
from fmie.dashboard.steps import round_below
from fmie.scenario import Intervention, Scenario, idle_keys
from fmie.scenario.plain import given_values
from fmie.support.errors import InputError

MOST_FRAMES = 1001
_STEPS_IN_DURATION = 200
_STEPS_IN_DECAY = 10
_HEADING = "# What was done in `fmie serve`. Raise `replicates` for means with their errors.\n\n"


class Session:
    """The replicate, its clock, and the uses and interventions that were made by hand."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._uses: list[dict[str, Any]] = []
        self._interventions: list[Intervention] = []
        self.live = Live(settings.setup, 0)
        self.live.advance(0.0)

    @property
    def time(self) -> float:
        """The clock."""
        return self.live.time

    @property
    def tick(self) -> float:
        """The length of a step: a round number, short beside both the run and a revival's mean life."""
        setup = self.settings.setup
        revival = setup.scenario.memory.alpha
        return round_below(min(setup.duration / _STEPS_IN_DURATION, revival / _STEPS_IN_DECAY))

    @property
    def interventions(self) -> list[Intervention]:
        """Those that have happened, the scenario's and those by hand, in order of time."""
        planned = [each for each in self.settings.setup.scenario.interventions if each.time <= self.time]
        return sorted(planned + self._interventions, key=lambda change: change.time)

    @property
    def rate(self) -> float:
        """The present value of `meetings.rate`."""
        return self.live.simulation.rate

    def step(self, ticks: int = 1) -> None:
        """Run on. Steps add up as they are written, so that times stay round."""
        until = Fraction(str(self.time)) + ticks * Fraction(str(self.tick))
        self.live.advance(self.live.moment_of(float(until)))

    def use(self, memory: int) -> None:
        """Use a memory now."""
        if self.time == -self.live.setup.age:
            raise InputError(
                "The memories are created at this moment, so a use could not spread. Step first."
            )
        self.live.use(memory)
        self._uses.append({"memory": self.settings.topology.names[memory], "time": self.time})

    def toggle_link(self, first: int, second: int) -> bool:
        """Cut a link, or restore one of the starting graph that was cut. Returns whether it is now there."""
        topology = self.settings.topology
        pair = topology.names[first], topology.names[second]
        if self.live.links.connectivity[first, second]:
            self._intervene(cut=[pair])
            return False
        if not (weight := float(topology.connectivity[first, second])):
            raise InputError(f"There is no link between {pair[0]!r} and {pair[1]!r}.")
        self._intervene(link=[(*pair, weight)])
        return True

    def set_rate(self, rate: float) -> None:
        """Change how often memories meet, from now on."""
        if self.time == 0 and not self.interventions:
            return self.change("meetings.rate", rate)
        self._intervene(rate=rate)
        # A slider that is dragged passes values that hold for no time.
        *earlier, last = self._interventions
        if earlier and earlier[-1].time == last.time and earlier[-1].rate is not None:
            del self._interventions[-2]

    def change(self, key: str, value: Any) -> None:
        """Change a key from the start, and run up to the present again with all that was done."""
        settings = self.settings.changed(key, value)
        live = Live(settings.prepared(self._with_what_was_done(settings)), 0)
        live.advance(self.time)
        self.settings, self.live = settings, live

    def restarted(self) -> "Session":
        """A session at time 0, with the settings and the rate that were last chosen."""
        rates = [change.rate for change in self._interventions if change.rate is not None]
        return Session(self.settings.changed("meetings.rate", rates[-1]) if rates else self.settings)

    def to_toml(self) -> str:
        """A scenario that ends at the present, or after one step if none was taken yet."""
        duration = self.time or self.tick
        frames = min(math.ceil(round(duration / self.tick, 6)) + 1, MOST_FRAMES)
        scenario = self._with_what_was_done(self.settings)
        scenario = scenario.changed(
            {
                "duration": duration,
                "frames": frames,
                "uses.script": [dict(use) for use in scenario.uses.script if use.time <= duration],
                "interventions": [
                    given_values(each) for each in scenario.interventions if each.time <= duration
                ],
            }
        )
        # `fmie run` refuses a key that cannot act, such as a tolerance once the rule is no longer "average".
        idle = idle_keys(scenario, self.settings.log)
        return _HEADING + scenario.changed(dict.fromkeys(idle)).to_toml()

    def _intervene(self, **parts: Any) -> None:
        (change,) = Scenario.from_table({"interventions": [{"time": self.time, **parts}]}).interventions
        self.live.intervene(change)
        self._interventions.append(change)

    def _with_what_was_done(self, settings: Settings) -> Scenario:
        scenario = settings.setup.scenario
        return scenario.changed(
            {
                "uses.script": [*map(dict, scenario.uses.script), *self._uses],
                "interventions": list(map(given_values, (*scenario.interventions, *self._interventions))),
            }
        )
