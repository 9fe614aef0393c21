"""What a session starts from: the scenario that was opened, and the keys that were changed on the page."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from fmie.dashboard.steps import round_below
from fmie.process.setup import Setup, prepare
from fmie.scenario import Scenario, idle_keys
from fmie.scenario.keys import PACES
from fmie.scenario.presets import PRESETS
from fmie.support.idle import refuse_idle
from fmie.topology import Topology

# The page shows one replicate, with its need, for as long as it is played.
_AS_SHOWN = {"replicates": 1, "record": ["need", "age"], "stop_at_consensus": False}
_OF_A_PRESET = {f"meetings.{key}" for key in PACES} | {
    f"{section}.{key}" for preset in PRESETS.values() for section, values in preset.items() for key in values
}
_MEETINGS_IN_A_TICK = 0.2
"""For the mean memory. News then spreads slowly enough to be followed."""
_FEWEST_TICKS, _MOST_TICKS = 200, 2000
"""In the scenario's duration."""


@dataclass(frozen=True, eq=False)
class Settings:
    """A scenario whose graph and log have been read once, with changes by dotted key."""

    opened: Scenario
    usual: Setup
    """That scenario under the chosen preset, without the changes."""
    changes: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, scenario: Scenario) -> Self:
        """Read the scenario's files, and refuse keys that cannot act."""
        setup = prepare(scenario)
        refuse_idle(idle_keys(setup.scenario, setup.log, purpose="model"))
        return cls(scenario, setup)

    @property
    def topology(self) -> Topology:
        """The starting graph."""
        return self.usual.topology

    @cached_property
    def setup(self) -> Setup:
        """The start, before anything is done by hand."""
        return self.prepared(self.usual.scenario.changed({**self.changes, **_AS_SHOWN}))

    @property
    def pace_key(self) -> str:
        """The one of `PACES` in which the scenario says how often memories meet."""
        usual = self.usual
        return "rate" if usual.has_matrix or usual.scenario.meetings.per_memory is None else "per_memory"

    @cached_property
    def tick(self) -> float:
        """The length of a step. It does not follow the rate's slider, whose effect it would hide."""
        usual = self.usual
        meetings = 2 * usual.pace.rate * usual.pace.calls / len(usual.b) * usual.duration
        return round_below(
            usual.duration / min(max(meetings / _MEETINGS_IN_A_TICK, _FEWEST_TICKS), _MOST_TICKS)
        )

    def prepared(self, scenario: Scenario) -> Setup:
        """A variant of the scenario, on the same graph and log."""
        return prepare(scenario, self.topology, self.usual.log)

    def changed(self, key: str, value: Any) -> Self:
        """The settings with another value for one key.

        A preset is taken whole, even where the scenario has values of its own, since those suit another time
        scale. They come back with the scenario's preset.
        """
        if key != "preset":
            return replace(self, changes={**self.changes, key: value})
        whole = {} if value == self.opened.preset else dict.fromkeys(_OF_A_PRESET) | {"preset": value}
        kept = {key: each for key, each in self.changes.items() if key not in _OF_A_PRESET}
        return replace(self, usual=self.prepared(self.opened.changed(whole)), changes=kept)
