"""How Reset in Mesa's SolaraViz gets back to a model's own scenario.

Reset makes the new model from `type(model.scenario)(**inputs)`, and knows nothing else of the old one. So
each model has a class of Mesa scenario to itself, which holds what it was made from. The class declares
every dotted key, and Mesa then hands it the inputs that have those names.
"""

from typing import Any, ClassVar, NamedTuple

from mesa.experimental.scenarios import Scenario as MesaScenario
from pydantic import BaseModel

from fmie.abm.seeds import scenario_seed
from fmie.scenario import Scenario
from fmie.topology import Topology


class Start(NamedTuple):
    """What a model was made from."""

    scenario: Scenario
    topology: Topology
    memory_class: type
    replicate: int


class Restart(MesaScenario):
    """A model's start, with new values for some keys."""

    start: ClassVar[Start]

    def __init__(self, **changes: Any) -> None:
        super().__init__(**changes)
        self._changes = changes

    def __reduce__(self) -> tuple[Any, ...]:
        """Its class cannot be found by name, so a copy makes another."""
        return restart_of, (self.start,)

    def inputs(self, overrides: dict[str, Any]) -> tuple[Scenario, Topology | None]:
        """The scenario to start again from, and its graph unless that has to be read again."""
        changes = dict(self._changes)
        if "rng" in changes:
            changes["seed"] = scenario_seed(changes.pop("rng"))
        same_graph = not any(key.startswith(("topology.", "meetings.matrix")) for key in changes)
        return self.start.scenario.changed(changes | overrides), self.start.topology if same_graph else None


def restart_of(start: Start) -> Restart:
    """A Mesa scenario of a new class, whose defaults are the values of the model's keys."""
    values: dict[str, Any] = {}
    for name, value in start.scenario:
        values |= (
            {f"{name}.{key}": each for key, each in value} if isinstance(value, BaseModel) else {name: value}
        )
    namespace = values | {"start": start, "__annotations__": dict.fromkeys(values, Any)}
    kind: type[Restart] = type("Restart", (Restart,), namespace)
    return kind()
