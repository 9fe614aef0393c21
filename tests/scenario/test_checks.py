"""What a scenario accepts, and how it words what it refuses."""

import datetime
import pickle
import tomllib

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fmie.scenario import Scenario, load_scenario, parse_assignment
from fmie.support.errors import InputError


def test_defaults_are_the_published_ones():
    scenario = load_scenario({})
    memory, meetings = scenario.memory, scenario.meetings
    assert (memory.v, memory.b, memory.alpha, memory.beta, memory.prior) == (2, 100, 2.5, 0.04, "pagerank")
    assert (meetings.rate, meetings.rule, meetings.adoption, meetings.coupling) == (1, "min", "revival", 1)
    assert (scenario.frames, scenario.replicates, scenario.record) == (101, 1, ("need", "age"))
    assert (scenario.topology.source, scenario.topology.damping) == ("cat-dog", 0.85)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"durration": 5}, "durration is not a scenario key. Did you mean 'duration'?"),
        ({"meeting": {"rate": 2}}, "Did you mean 'meetings'?"),
        ({"meetings": {"rat": 2}}, "meetings.rat is not a scenario key. Did you mean 'rate'?"),
        ({"rate": 2}, "Did you mean 'meetings.rate'? In a file, it goes under [meetings]."),
        ({"uses": {"duration": 2}}, "it goes above the first [section]"),
        ({"scoring": {"zzz": 2}}, "The keys there are window, top."),
        ({"uses": {"script": [{"memory": "dog", "tim": 0}]}}, "Did you mean 'time'?"),
        ({"uses": {"script": [{"memory": "dog"}]}}, "uses.script.0.time is missing."),
        (
            {"uses": {"script": [{"memory": True, "time": 0}]}},
            "uses.script.0.memory must be a name in quotes",
        ),
        ({"uses": {"script": [{"memory": 1.10, "time": 0}]}}, "must be a name in quotes"),
        ({"uses": {"script": "dog"}}, "uses.script must be a list"),
        ({"uses": {"log": 3}}, "uses.log must be text in quotes"),
        ({"meetings": 3}, "meetings must be a table"),
        ({"meetings": {"rate": -1}}, "meetings.rate must be at least 0, not -1."),
        ({"meetings": {"rate": float("nan")}}, "meetings.rate must be a finite number"),
        ({"meetings": {"rate": "fast"}}, "meetings.rate must be a number, not 'fast'."),
        ({"meetings": {"rate": True}}, "meetings.rate must be a number, not true."),
        ({"topology": {"damping": True}}, "topology.damping must be a number, not true."),
        ({"topology": {"damping": 1.5}}, "topology.damping must be at most 1"),
        ({"topology": {"layout": "grid"}}, "topology.layout must be one of 'edges', 'matrix'"),
        ({"topology": {"source": 5}}, "topology.source must be a bundled name"),
        ({"topology": {"source": []}}, "topology.source must be a bundled name"),
        ({"duration": float("inf")}, "duration must be a finite number"),
        ({"duration": 0}, "duration must be greater than 0"),
        ({"frames": 2.5}, "frames must be a whole number, not 2.5."),
        ({"frames": 1}, "frames must be at least 2"),
        ({"seed": 1e30}, "seed must be less than"),
        ({"meetings.rate": 2}, "Put 'rate' inside the table 'meetings'"),
        ({"replicates": np.True_}, "replicates must be a number, not true."),
        ({"record": ["needs"]}, "Did you mean 'need'?"),
        ({"meetings": {"rule": "votr"}}, "Did you mean 'voter'?"),
        ({"meetings": {"rule": "os.system"}}, "meetings.rule must be one of 'min', "),
        ({"meetings": {"coupling": 1.5}}, "meetings.coupling must be at most 1"),
        ({"meetings": {"adoption": "use", "coupling": 0.5}}, "meetings.coupling must be 1 when"),
        ({"meetings": {"desirability": {"dog": -1}}}, "meetings.desirability.dog must be at least 0"),
        ({"meetings": {"desirability": {"dog": True}}}, "meetings.desirability.dog must be a number"),
        ({"interventions": [{"time": 1}]}, "does nothing"),
        ({"interventions": [{"time": 1, "cut": [["a", "a"]]}]}, "interventions.0.cut.0 names 'a' twice"),
        ({"interventions": [{"time": 1, "cut": ["a", "b"]}]}, "interventions.0.cut.0 must be a list"),
        ({"interventions": [{"time": 1, "link": [["a", "b", 0]]}]}, "link.0.2 must be greater than 0"),
    ],
)
def test_refusals_name_the_key_and_the_remedy(table, message):
    with pytest.raises(InputError) as refusal:
        load_scenario(table)
    assert message in str(refusal.value)


def test_many_faults_are_counted_not_listed():
    with pytest.raises(InputError, match="And 95 more"):
        load_scenario({"uses": {"script": [{"memory": "dog"}] * 100}})


def test_numpy_values_and_numeric_names_become_plain():
    scenario = load_scenario(
        {
            "seed": np.int64(3),
            "frames": 1e3,
            "stop_at_consensus": np.True_,
            "meetings": {"rate": np.float32(0.5), "desirability": {np.int64(7): np.float64(2)}},
            "uses": {"script": [{"memory": 0, "time": np.int32(1)}]},
            "interventions": [{"time": 1, "cut": np.array([[0, 1]]), "link": [(1, 2, 3)], "silence": 4}],
        }
    )
    assert (type(scenario.seed), scenario.frames, scenario.stop_at_consensus) == (int, 1000, True)
    assert scenario.meetings.desirability == {"7": 2.0}
    assert scenario.uses.script[0].memory == "0"
    change = scenario.interventions[0]
    assert (change.cut, change.link, change.silence) == ((("0", "1"),), (("1", "2", 3.0),), ("4",))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("k=2", 2),
        ("k = 2.5 ", 2.5),
        ("k=false", False),
        ("k=voter", "voter"),
        ("k=ring:50", "ring:50"),
        ('k="default"', "default"),
        ("k=default", None),
        ("k=need,age", "need,age"),
        ("k=1,5", "1,5"),
        ("k=a=b.csv", "a=b.csv"),
        ("k=2022-08-01", datetime.date(2022, 8, 1)),
        ('k=[{memory="dog", time=0}]', [{"memory": "dog", "time": 0}]),
    ],
)
def test_assignments(text, value):
    assert parse_assignment(text) == ("k", value)


@pytest.mark.parametrize("text", ["rate", "=2", "rate="])
def test_an_assignment_needs_both_sides(text):
    with pytest.raises(InputError, match="KEY=VALUE"):
        parse_assignment(text)


def test_changed_copies_and_keeps_the_rest():
    first = load_scenario(
        {"meetings": {"rate": 3, "rule": "pull"}, "uses": {"script": [{"memory": "a", "time": 0}]}}
    )
    second = first.changed({"meetings": {"rate": None}, "uses.script.0.time": 5, "record": "age, events"})
    assert (second.meetings.rate, second.meetings.rule, second.uses.script[0].time) == (1, "pull", 5)
    assert second.record == ("age", "events")
    assert (first.meetings.rate, first.uses.script[0].time) == (3, 0)
    assert "record" not in first.changed({"seed": 1}).model_fields_set
    assert first.changed({"uses.script.0": None}).uses.script == ()
    with pytest.raises(InputError, match="no item '1'"):
        first.changed({"uses.script.1.time": 5})
    with pytest.raises(InputError, match="not a scenario key"):
        first.changed({"meetings.rat": None})


def test_python_objects_are_kept_and_saved_by_name_only():
    graph = nx.path_graph(3)
    scenario = load_scenario({"topology": {"source": graph}, "meetings": {"rule": max}}).changed({"seed": 1})
    assert scenario.topology.source is graph
    assert scenario.meetings.rule is max
    saved = tomllib.loads(scenario.to_toml())
    with pytest.raises(InputError, match=r"topology\.source: the graph of this run was a Python object"):
        load_scenario(saved)
    with pytest.raises(InputError, match=r"meetings\.rule: the rule of this run was a Python object"):
        load_scenario(saved, {"topology.source": graph})
    assert load_scenario(saved, {"topology.source": graph, "meetings.rule": max}).seed == 1


names = st.text(min_size=1, max_size=8)
amounts = st.floats(0, 1e300)


@given(
    name=names,
    rate=amounts,
    seed=st.integers(0, 2**63 - 1),
    values=st.dictionaries(names, amounts, max_size=3),
    script=st.lists(st.fixed_dictionaries({"memory": names, "time": st.floats(-1e9, 1e9)}), max_size=3),
)
def test_toml_and_pickle_give_the_same_scenario_back(name, rate, seed, values, script):
    scenario = load_scenario(
        {
            "name": name,
            "seed": seed,
            "meetings": {"rate": rate, "desirability": values},
            "uses": {"script": script},
            "interventions": [{"time": rate, "link": [["a", "b"], ["b", "c", 2]], "silence": [name]}],
        }
    )
    assert load_scenario(tomllib.loads(scenario.to_toml())) == scenario
    assert pickle.loads(pickle.dumps(scenario)) == scenario


def all_keys():
    for name, value in Scenario():
        yield name
        yield from (f"{name}.{inner}" for inner in getattr(type(value), "model_fields", ()))


anything = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.dates() | st.times(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@given(value=anything)
def test_any_value_under_any_key_is_taken_or_refused_cleanly(value):
    for key in all_keys():
        try:
            scenario = load_scenario({}, {key: value})
        except InputError as error:
            assert key.partition(".")[0] in str(error)
        else:
            assert tomllib.loads(scenario.to_toml())
