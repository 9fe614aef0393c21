"""A scenario says what to simulate. It is checked once, here, into typed values."""

from fmie.scenario.load import bundled_scenarios, load_scenario
from fmie.scenario.overrides import parse_assignment, parse_value
from fmie.scenario.schema import Intervention, Scenario

__all__ = [
    "Intervention",
    "Scenario",
    "bundled_scenarios",
    "load_scenario",
    "parse_assignment",
    "parse_value",
]
