"""What a scenario says to a fit of lists, and what the fit says back as a scenario."""

import json
import tomllib
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path

import tomli_w

from fmie.fitting.lists.estimates import KEYS
from fmie.results.provenance import versions
from fmie.scenario import Scenario, load_scenario
from fmie.scenario.manifest import checksum
from fmie.topology import Topology


def as_fitted(scenario: Scenario) -> Scenario:
    """The preset is "words" unless the scenario names one."""
    return scenario if "preset" in scenario.model_fields_set else scenario.changed({"preset": "words"})


def held_settings(scenario: Scenario) -> dict[str, float]:
    """Those that the scenario gives itself. The fit searches for the rest."""
    return {name: attrgetter(key)(scenario) for name, key in KEYS.items() if _is_given(scenario, key)}


def provenance_of(scenario: Scenario) -> dict[str, str]:
    """The scenario to replay, without the keys that were left to the fit, and its inputs and versions."""
    table, uses = tomllib.loads(scenario.to_toml()), scenario.uses
    for key in (*KEYS.values(), "topology.source"):
        if not _is_given(scenario, key):
            table[key.split(".")[0]].pop(key.split(".")[1], None)
    source = scenario.topology.source
    names = [*(source if isinstance(source, tuple) else [source]), uses.lists, uses.spellings, uses.clusters]
    files = [Path(name) for name in names if isinstance(name, str) and Path(name).is_absolute()]
    inputs = [{"path": str(path), "sha256": checksum(path)} for path in files]
    return {
        "scenario": tomli_w.dumps(table),
        "inputs": json.dumps(inputs),
        "versions": json.dumps(versions()),
    }


def fitted_scenario(scenario: Scenario, setting: Mapping[str, float], graph: Topology | Path) -> Scenario:
    """The fitted model on its learned graph, without any uses."""
    memory = scenario.memory
    table = {"name": scenario.name, "preset": "words", "topology": {"source": graph}}
    values = {"memory.v": memory.v, "memory.b": memory.b, "memory.age": memory.age or 0.0}
    return load_scenario(table, values | {key: setting[name] for name, key in KEYS.items()})


def _is_given(scenario: Scenario, key: str) -> bool:
    section, name = key.split(".")
    return name in getattr(scenario, section).model_fields_set
