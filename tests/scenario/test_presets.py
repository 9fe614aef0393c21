"""Presets, the two ways to set the pace of meetings, and weights as a prior."""

import pickle
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from fmie.scenario import Scenario, idle_keys, load_scenario
from fmie.scenario.presets import PRESETS
from fmie.support.errors import InputError

WORDS = PRESETS["words"]
PER_MEMORY = WORDS["meetings"]["per_memory"]


def pace(holder):
    return holder.rate, holder.per_memory


def stored(scenario):
    return Scenario.from_table(tomllib.loads(scenario.to_toml()))


def test_a_preset_changes_defaults_and_any_key_overrides_it():
    scenario = load_scenario({"preset": "words", "memory": {"b": 100, "beta": None}})
    assert dict(scenario.memory) == dict(Scenario().memory) | WORDS["memory"] | {"b": 100}
    assert scenario.changed({"memory.b": None}).memory.b == WORDS["memory"]["b"]
    assert pickle.loads(pickle.dumps(scenario)).changed({"preset": "slides"}) == load_scenario({})
    assert load_scenario({}).changed({"preset": "words"}) == load_scenario({"preset": "words"})
    assert "preset" in scenario.changed({"seed": 1}).model_fields_set
    assert "preset" not in load_scenario({}).changed({"seed": 1}).model_fields_set


@pytest.mark.parametrize(
    ("table", "overrides", "expected"),
    [
        ({}, {}, (1, None)),
        ({"preset": "words"}, {}, (None, PER_MEMORY)),
        ({"preset": "words"}, {"meetings.rate": 2}, (2, None)),
        ({"preset": "words"}, {"meetings.rate": 1}, (1, None)),
        ({"preset": "words"}, {"meetings.rate": 0}, (0, None)),
        ({"meetings": {"rate": 5}}, {"preset": "words"}, (5, None)),
        ({"meetings": {"rate": 5}}, {"preset": "words", "meetings.rate": None}, (None, PER_MEMORY)),
        ({"meetings": {"rate": 5}}, {"meetings.per_memory": 0}, (None, 0)),
        ({"meetings": {"per_memory": 2}}, {"meetings": {"rate": 1}}, (1, None)),
        ({"meetings": {"per_memory": 2}}, {"meetings.rate": None}, (None, 2)),
        ({"meetings": {"per_memory": 2, "rate": 1}}, {}, (None, 2)),
        ({"meetings": {"per_memory": 2, "rate": 1}}, {"meetings.per_memory": None}, (1, None)),
    ],
)
def test_one_pace_holds_and_survives_storing(table, overrides, expected):
    scenario = load_scenario(table, overrides)
    assert pace(scenario.meetings) == expected
    assert scenario == load_scenario(table).changed(overrides) == stored(scenario).changed({"seed": 0})


def test_an_intervention_has_one_pace_too():
    scenario = load_scenario({"interventions": [{"time": 1, "rate": 2}]})
    assert pace(scenario.changed({"interventions.0.per_memory": 0}).interventions[0]) == (None, 0)


def test_a_replay_does_not_depend_on_the_preset_s_values(monkeypatch):
    scenario = load_scenario({"preset": "words"})
    table = tomllib.loads(scenario.to_toml())
    monkeypatch.setitem(PRESETS, "words", {"memory": {"b": 7}, "meetings": {"rate": 7, "power": 7}})
    assert Scenario.from_table(table) == scenario


@pytest.mark.parametrize(("first", "second"), [("slides", "words"), ("words", "slides")])
def test_a_stored_scenario_takes_another_preset_as_the_original_would(first, second):
    scenario = load_scenario({"preset": first, "memory": {"alpha": 7}})
    assert stored(scenario).changed({"preset": second}) == scenario.changed({"preset": second})


def test_the_preset_s_values_are_defaults_and_so_never_idle():
    scenario = load_scenario({"preset": "words", "record": "age"})
    assert not any(idle_keys(scenario).values())
    assert idle_keys(scenario.changed({"meetings.normalize": False}))["meetings.normalize"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"preset": "word"}, "Did you mean 'words'"),
        ({"preset": "words", "memory": 3}, "memory must be a table"),
        ({"meetings": {"rate": 2, "per_memory": 2}}, "takes the place of meetings.rate"),
        ({"meetings": {"balance": 2}}, "meetings.balance must be at most 1"),
        ({"meetings": {"power": -1}}, "meetings.power must be at least 0"),
        ({"interventions": [{"time": 1, "rate": 1, "per_memory": 1}]}, "Give only one"),
        ({"memory": {"prior": "unifrom"}}, "Did you mean 'uniform'"),
        ({"memory": {"prior": "gone.csv"}}, "memory.prior: There is no file"),
        ({"memory": {"prior": {}}}, "memory.prior must be 'pagerank'"),
        ({"memory": {"prior": {"dog": 0}}}, "memory.prior.dog must be greater than 0"),
        ({"memory": {"prior": pd.Series([1, 2], ["dog", "dog"])}}, "more than once"),
    ],
)
def test_refusals(table, message):
    with pytest.raises(InputError, match=message):
        load_scenario(table)


def test_weights_as_a_prior(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = load_scenario({}, {"memory.prior": pd.Series({"dog": 3, "cat": 1})})
    assert (table.memory.prior, table.memory.prior_file) == ({"dog": 3, "cat": 1}, None)
    assert stored(table) == table

    Path("study").mkdir()
    Path("study/counts.csv").touch()
    Path("study/s.toml").write_text('memory.prior = "counts.csv"')
    scenario = load_scenario("study/s.toml")
    assert scenario.memory.prior_file == str(tmp_path / "study" / "counts.csv")
    assert scenario.changed({"memory.prior": Path("study/counts.csv")}) == stored(scenario) == scenario
