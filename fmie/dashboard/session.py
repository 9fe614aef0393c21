"""One replicate that is steered by hand, with the record of what was done.

All that can be done has a place in a scenario: a use in the script, and a cut or a new rate among the
interventions. A replicate's course does not depend on how its time is cut up, so that scenario replays it.
"""

import math
from fractions import Fraction
from typing import Any

from fmie.abm.live import Live
from fmie.dashboard.limits import check_wait
from fmie.dashboard.settings import Settings
from fmie.process.setup import Setup
from fmie.scenario import Intervention, Scenario, idle_keys
from fmie.scenario.plain import given_values
from fmie.support.errors import InputError

MOST_FRAMES = 1001
_HEADING = "# What was done in `fmie serve`. Raise `replicates` for means with their errors.\n\n"


class Session:
    """The replicate, its clock, and the uses and interventions that were made by hand."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._uses: list[dict[str, Any]] = []
        self._interventions: list[Intervention] = []
        self.live = _run_until(settings.setup, 0.0)

    @property
    def time(self) -> float:
        """The clock."""
        return self.live.time

    @property
    def tick(self) -> float:
        """The length of a step."""
        return self.settings.tick

    @property
    def interventions(self) -> list[Intervention]:
        """Those that have happened, the scenario's and those by hand, in order of time."""
        planned = [each for each in self.settings.setup.scenario.interventions if each.time <= self.time]
        return sorted(planned + self._interventions, key=lambda change: change.time)

    @property
    def rate(self) -> float:
        """How often memories meet now, in the terms of the settings' `pace_key`."""
        unit = self.live.setup.pace.rate_after(_intervention(0, {self.settings.pace_key: 1}), 0)
        return float(f"{self.live.simulation.rate / (unit or 1):.12g}")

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
        names, start, now = self.settings.topology.names, self.live.setup.listed, self.live.links.connectivity
        pair = names[first], names[second]
        if now[first, second] or now[second, first]:
            self._intervene(cut=[pair])
            return False
        if (weight := float(start[first, second])) != start[second, first]:
            raise InputError("The two rates of this link differ, so only Reset can restore it.")
        if not weight:
            raise InputError(f"There is no link between {pair[0]!r} and {pair[1]!r}.")
        self._intervene(link=[(*pair, weight)])
        return True

    def set_rate(self, rate: float) -> None:
        """Change how often memories meet, from now on."""
        key = self.settings.pace_key
        # A matrix is used as given, and only an intervention can scale it.
        if self.time == 0 and not (self.live.setup.has_matrix or any(map(_sets_pace, self.interventions))):
            return self.change(f"meetings.{key}", rate)
        self._intervene(**{key: rate})
        # A slider that is dragged passes values that hold for no time.
        *earlier, last = self._interventions
        if earlier and earlier[-1].time == last.time and _sets_pace(earlier[-1]):
            del self._interventions[-2]

    def change(self, key: str, value: Any) -> None:
        """Change a key from the start, and run up to the present again with all that was done.

        A preset brings its own pace, and so takes the place of the rates that were set by hand.
        """
        settings = self.settings.changed(key, value)
        kept = [change for change in self._interventions if key != "preset" or not _sets_pace(change)]
        live = _run_until(settings.prepared(self._scenario(settings, kept)), self.time)
        self.settings, self.live, self._interventions = settings, live, kept

    def restarted(self) -> "Session":
        """A session at time 0, with the settings and the rate that were last chosen."""
        session = Session(self.settings)
        if paces := list(filter(_sets_pace, self._interventions)):
            session.set_rate(getattr(paces[-1], self.settings.pace_key))
        return session

    def to_toml(self) -> str:
        """A scenario that ends at the present, or after one step if none was taken yet."""
        duration = self.time or self.tick
        frames = min(math.ceil(round(duration / self.tick, 6)) + 1, MOST_FRAMES)
        scenario = self._scenario(self.settings, self._interventions)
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
        idle = idle_keys(scenario, self.live.setup.log)
        return _HEADING + scenario.changed(dict.fromkeys(idle)).to_toml()

    def _intervene(self, **parts: Any) -> None:
        change = _intervention(self.time, parts)
        self.live.intervene(change)
        self._interventions.append(change)

    def _scenario(self, settings: Settings, interventions: list[Intervention]) -> Scenario:
        scenario = settings.setup.scenario
        return scenario.changed(
            {
                "uses.script": [*map(dict, scenario.uses.script), *self._uses],
                "interventions": list(map(given_values, (*scenario.interventions, *interventions))),
            }
        )


def _run_until(setup: Setup, time: float) -> Live:
    check_wait(setup, time)
    live = Live(setup, 0)
    live.advance(time)
    return live


def _intervention(time: float, parts: dict[str, Any]) -> Intervention:
    return Scenario.from_table({"interventions": [{"time": time, **parts}]}).interventions[0]


def _sets_pace(change: Intervention) -> bool:
    return change.rate is not None or change.per_memory is not None
