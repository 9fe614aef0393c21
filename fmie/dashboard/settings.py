"""What a session starts from: the scenario that was opened, and the keys that were changed on the page."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from fmie.process.setup import Setup, prepare
from fmie.scenario import Scenario, idle_keys
from fmie.support.idle import refuse_idle
from fmie.tables import UseLog
from fmie.topology import Topology

# The page shows one replicate, with its need, for as long as it is played.
_AS_SHOWN = {"replicates": 1, "record": ["need", "age"], "stop_at_consensus": False}


@dataclass(frozen=True, eq=False)
class Settings:
    """A scenario whose files have been read once, with changes by dotted key."""

    opened: Scenario
    topology: Topology
    log: UseLog | None
    changes: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, scenario: Scenario) -> Self:
        """Read the scenario's files, and refuse keys that cannot act."""
        setup = prepare(scenario)
        refuse_idle(idle_keys(setup.scenario, setup.log, purpose="model"))
        return cls(scenario, setup.topology, setup.log)

    @cached_property
    def setup(self) -> Setup:
        """The start, before anything is done by hand."""
        return self.prepared(self.opened.changed({**self.changes, **_AS_SHOWN}))

    def prepared(self, scenario: Scenario) -> Setup:
        """A variant of the scenario, on the same graph and log."""
        return prepare(scenario, self.topology, self.log)

    def changed(self, key: str, value: Any) -> Self:
        """The settings with another value for one key."""
        return replace(self, changes={**self.changes, key: value})
