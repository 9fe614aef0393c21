"""A scenario says what to simulate. It is checked once, here, into typed values."""

from fmie.scenario.keys import Intervention
from fmie.scenario.load import bundled_scenarios, load_scenario
from fmie.scenario.overrides import parse_assignment, parse_value
from fmie.scenario.schema import Scenario, as_stored, idle_keys

__all__ = [
    "Intervention",
    "Scenario",
    "as_stored",
    "bundled_scenarios",
    "idle_keys",
    "load_scenario",
    "parse_assignment",
    "parse_value",
]
