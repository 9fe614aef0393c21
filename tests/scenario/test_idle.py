"""Keys that cannot act are refused, and natural uses of them are not."""

import re
import shlex
import tomllib
from functools import reduce
from pathlib import Path

import pytest
import xarray as xr

import fmie
from fmie.experiment.summary import summarize
from fmie.scenario import Scenario, as_stored, bundled_scenarios, idle_keys, load_scenario, parse_assignment
from fmie.scenario.load import scenario_text
from fmie.support.errors import InputError
from fmie.support.idle import idle_in_both, refuse_idle

CUT = {"time": 30, "silence": "dog"}
LATE_USE = [{"memory": "dog", "time": 30}]

# The key that is refused, the keys that make it so, and a change that gives it an effect.
CASES = [
    ("uses.walk_rate", {"uses.walk_rate": 3}, {"uses.environment": "walk"}),
    ("uses.walk_rate", {"uses.walk_rate": 0, "uses.environment": "steady"}, {"uses.environment": "walk"}),
    ("uses.until", {"uses.until": 5}, {"uses.environment": "steady"}),
    ("uses.until", {"uses.until": 25, "uses.environment": "steady"}, {"duration": 40}),
    (
        "uses.environment",
        {"uses.environment": "steady", "uses.until": -5, "memory.age": 5},
        {"memory.age": 9},
    ),
    ("uses.script", {"uses.script": LATE_USE}, {"duration": 40}),
    ("uses.end", {"uses.end": 5}, {"uses.log": "uses.csv"}),
    ("uses.encoding", {"uses.encoding": "cp1252"}, {"uses.log": "uses.csv"}),
    ("uses.sheet", {"uses.sheet": 2, "uses.log": "uses.csv"}, {"uses.log": "uses.xlsx"}),
    ("topology.sheet", {"topology.sheet": 2}, {"topology.source": "uses.xlsx"}),
    ("topology.layout", {"topology.layout": "matrix"}, {"topology.source": "uses.csv"}),
    ("topology.seed", {"topology.seed": 2}, {"topology.source": "random:30"}),
    ("topology.radius", {"topology.radius": 2}, {"topology.around": "dog"}),
    ("topology.features", {"topology.features": 2}, {"topology.concepts": "dog"}),
    ("scoring.window", {"scoring.window": 2}, {"record": "scores"}),
    ("scoring.top", {"scoring.top": 1}, {"record": "scores"}),
    ("meetings.tolerance", {"meetings.tolerance": 5}, {"meetings.rule": "average"}),
    ("meetings.tolerance", {"meetings.tolerance": 5, "meetings.rule": "voter"}, {"meetings.rule": max}),
    ("meetings.coupling", {"meetings.coupling": 0.5, "record": "age"}, {"record": "need"}),
    ("meetings.adoption", {"meetings.adoption": "use", "record": "age,events"}, {"record": "scores"}),
    ("memory.alpha", {"memory.alpha": 1, "record": "age"}, {"meetings.desirability": "decay"}),
    ("memory.beta", {"memory.beta": 1, "record": "age"}, {"uses.environment": "burrell"}),
    ("interventions.0", {"interventions": [CUT]}, {"duration": 30}),
]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("uses.csv").write_text("time,memory\n0,dog\n3,cat\n9,dog\n")
    Path("uses.xlsx").touch()


def short(overrides):
    return load_scenario("priming", {"replicates": 2, "frames": 5} | overrides)


def refused(scenario, **use):
    return {key for key, message in idle_keys(scenario, **use).items() if message}


@pytest.mark.parametrize(("key", "keys", "remedy"), CASES)
def test_an_idle_key_is_refused_with_a_remedy_that_works(key, keys, remedy):
    assert refused(short(keys)) == {key}
    with pytest.raises(InputError, match=rf"^{key} has no effect, because .*[Ll]eave (it|the key) out\.$"):
        refuse_idle(idle_keys(short(keys)))
    assert refused(short(keys | remedy)) == set()
    assert refused(short(keys).changed(remedy)) == set()


@pytest.mark.parametrize(("key", "keys", "remedy"), CASES)
def test_an_unrelated_change_does_not_excuse_a_key(key, keys, remedy):
    assert refused(short(keys).changed({"seed": 1})) == {key}


@pytest.mark.parametrize(("key", "keys", "remedy"), CASES)
def test_a_stored_scenario_runs_as_it_is(key, keys, remedy):
    stored = Scenario.from_table(tomllib.loads(short(keys).to_toml()))
    assert stored == short(keys)
    assert refused(stored) == refused(stored.changed({"seed": 1})) == refused(as_stored(short(keys))) == set()


def test_a_new_idle_key_is_refused_on_a_stored_scenario():
    assert refused(as_stored(short({})).changed({"uses.walk_rate": 1})) == {"uses.walk_rate"}


@pytest.mark.parametrize("record", ["age", "need"])
def test_keys_at_their_defaults_are_never_refused(record):
    assert refused(load_scenario(tomllib.loads(short({"record": record}).to_toml()))) == set()


def test_switching_a_part_off_leaves_its_settings_alone():
    switched = load_scenario("average", {"meetings.rule": "min"})
    assert refused(switched) == refused(switched.changed({"seed": 1})) == set()
    assert switched.changed({"meetings.rule": "average"}).meetings.tolerance == 0.5
    assert refused(switched.changed({"meetings.tolerance": 2})) == {"meetings.tolerance"}
    both = {"meetings.rule": "min", "meetings.tolerance": 2}
    assert refused(load_scenario("average", both)) == {"meetings.tolerance"}
    scored = {"uses": {"environment": "walk", "walk_rate": 1}, "scoring": {"top": 3}}
    assert refused(load_scenario(scored, {"record": "age", "uses.environment": "steady"})) == set()


def test_a_shortened_run_does_not_lose_its_intervention_unnoticed():
    with pytest.raises(
        InputError, match=r"^lesion: interventions\.0 .* time 25, and the run ends at 10\. Raise"
    ):
        refuse_idle(idle_keys(load_scenario("lesion", {"duration": 10})))
    assert refused(load_scenario("lesion", {"duration": 10, "interventions": []})) == set()


@pytest.mark.parametrize("name", bundled_scenarios())
def test_bundled_scenarios_take_their_own_suggestions_and_the_usual_controls(name):
    comment = " ".join(re.findall(r"^# ?(.*)", scenario_text(name), re.MULTILINE))
    commands = re.findall(r"(?:--set (?:'[^']*'|[^\s,]+) ?)+", comment)
    assert bool(commands) == ("Try:" in comment)
    trials = [dict(parse_assignment(word) for word in shlex.split(text)[1::2]) for text in commands]
    for overrides in [{}, {"meetings.rate": 0}, {"meetings.rule": "min"}, {"record": "age"}, *trials]:
        assert refused(load_scenario(name, overrides)) == set()
    assert refused(load_scenario(name, {"meetings.coupling": 0, "record": "need"})) == set()


def test_a_fit_and_a_model_use_more_keys_than_a_run():
    scenario = short({"scoring.top": 1, "memory.beta": 1, "record": "age", "interventions": [CUT]})
    assert refused(scenario) == {"scoring.top", "memory.beta", "interventions.0"}
    assert refused(scenario, purpose="fit") == {"interventions.0"}
    assert refused(scenario, purpose="model") == set()
    scenario = short({"meetings.tolerance": 1})
    assert refused(scenario, purpose="model") == {"meetings.tolerance"}
    assert refused(scenario, purpose="model", own_rule=True) == set()


def test_several_runs_refuse_only_a_key_that_none_of_them_uses():
    def refuse(base, key, values):
        refuse_idle(reduce(idle_in_both, (idle_keys(short(base).changed({key: each})) for each in values)))

    refuse({"uses.walk_rate": 1}, "uses.environment", ["steady", "walk"])
    with pytest.raises(InputError, match=r"uses\.walk_rate has no effect"):
        refuse({"uses.walk_rate": 1}, "uses.environment", ["steady", "burrell"])
    with pytest.raises(InputError, match=r"meetings\.tolerance has no effect"):
        refuse({}, "meetings.tolerance", [1e-6, 1])


def test_the_file_is_named_for_its_own_keys_only():
    Path("s.toml").write_text('[uses]\nlog = "uses.csv"\nuntil = 5')
    idle = idle_keys(load_scenario("s.toml", {"uses.walk_rate": 1}))
    assert re.match(r"s\.toml: uses\.until .* To cut the log, set uses\.end", idle["uses.until"])
    assert idle["uses.walk_rate"].startswith("uses.walk_rate")


@pytest.mark.parametrize(("key", "keys", "remedy"), CASES)
def test_a_run_refuses_the_key_and_is_the_same_without_it(key, keys, remedy):
    with pytest.raises(InputError, match=f"{key} has no effect"):
        fmie.run(short(keys))
    with_key, without = (fmie.run(as_stored(short(keys).changed(change))) for change in ({}, {key: None}))
    # Some variables exist only for a kind of scenario, such as one with a single use.
    shared = [name for name in without if name in with_key]
    assert "age" in shared
    # A single use has a route of its own, which sums in another order.
    xr.testing.assert_allclose(with_key[shared], without[shared], rtol=1e-14, atol=0)


def test_a_stored_result_with_idle_keys_opens_and_replays():
    keys = {"uses.walk_rate": 3, "scoring.top": 1, "meetings.tolerance": 5, "interventions": [CUT]}
    result = fmie.run(as_stored(short(keys)))
    fmie.save_result(result, "saved", report=False)
    assert summarize(fmie.open_result("saved")) == summarize(result)
    assert fmie.run("saved").equals(result)
    assert fmie.run("saved/scenario.toml").equals(result)
    with pytest.raises(InputError, match=r"^uses\.until has no effect[^\n]*$"):
        fmie.run(load_scenario("saved", {"uses.until": 1}))


def test_a_key_that_only_the_log_s_content_shows_to_be_idle():
    scenario = short({"uses.log": "uses.csv", "uses.day_first": True})
    with pytest.raises(InputError, match=r"uses\.day_first has no effect, because the times in uses\.csv"):
        fmie.run(scenario)
    assert fmie.run(as_stored(scenario)).equals(fmie.run(scenario.changed({"uses.day_first": None})))
