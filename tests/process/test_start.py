"""memory.start, and the variables by replicate and memory."""

import numpy as np
import pandas as pd
import pytest
from process import twin
from scipy import stats

import fmie

START = {"a": 0, "c": 2.5, "f": 7, "d": 30}
USES = [(-state, name) for name, state in START.items()]


def started(start=START, uses=(), **overrides):
    keys = {"meetings__rate": 10, "duration": 6, "frames": 3, "record": ["need", "age", "final_age"]}
    return twin.scenario(uses, memory__start=start, **keys | overrides)


@pytest.mark.parametrize("rule", twin.RULES)
def test_final_ages_are_the_slow_twins(rule):
    scenario = started(meetings__rule=rule, replicates=3)
    result = fmie.run(scenario)
    assert result.age[:, 0].values.tolist() == [[0, 100, 2.5, 30, 100, 7, 100, 100]] * 2
    for replicate in range(3):
        played = twin.Twin(twin.uneven_graph(), twin.meetings_of(scenario, replicate), USES, rule)
        np.testing.assert_allclose(result.final_age[replicate], played.ages(6))


@pytest.mark.parametrize("environment", ["steady", "burrell", "walk", "need"])
def test_an_environment_leaves_the_start_alone(environment, tmp_path):
    scenario = started(uses__environment=environment, memory__b=2, duration=20)
    result, model = fmie.run(scenario), fmie.MemoryNetwork(scenario)
    assert model.ages.tolist() == [0, 100, 2.5, 30, 100, 7, 100, 100] and (result.use_time > 0).any()
    model.save(tmp_path / "model.npz")
    model = fmie.MemoryNetwork.load(tmp_path / "model.npz")
    model.run_until(20)
    np.testing.assert_array_equal(model.ages, result.final_age[0])


def test_theory_starts_from_it():
    scenario = started(uses__environment="steady", meetings__rule="average", replicates=2000, record=["age"])
    result = fmie.run(scenario)
    assert (abs(result.age[0] - fmie.theory.mean_age(scenario)) <= 4 * result.age_sem[0] + 1e-9).all()


def test_memories_are_old_enough_by_default_and_their_age_means_never_used():
    assert fmie.MemoryNetwork(started({"a": 500})).ages[:2].tolist() == [500, 1000]
    assert fmie.run(started({"a": 0, "b": 1}, memory__age=1)).sizes["use"] == 1


def test_a_file_a_series_and_a_table_agree_in_runs_and_sweeps(tmp_path):
    file = tmp_path / "start.csv"
    file.write_text("Age;Memory\n0;A\n2,5;c\n7;f\n30;d\n")
    expected = fmie.run(started())
    twin.assert_same_numbers(fmie.run(started(file)), expected)
    twin.assert_same_numbers(fmie.run(started(pd.Series(START))), expected)
    vary = {"memory.start": {"file": file, "other": {"b": 1}}}
    sweep = fmie.sweep(started(None), vary, keep="final_age", out=tmp_path / "sweep")
    np.testing.assert_array_equal(sweep.final_age[0], expected.final_age)
    assert (sweep.final_age[1] != expected.final_age).any()
    file.write_text("memory,state\na,1\n")
    with pytest.raises(fmie.InputError, match="changed"):
        fmie.sweep(started(None), vary, keep="final_age", out=tmp_path / "sweep")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("memory,state\na,0\nb,-1\n", "line 3.*-1"),
        ("memory,state\na,0\nb,soon\n", "line 3.*soon"),
        ("memory,state\na,0\nb,\n", "line 3"),
        ("memory,state\na,0\nzebra,1\n", "'zebra', which the graph lacks"),
        ("memory,state\na,0\nA,1\n", "'a' several states"),
        ("memory,x,y\na,0,1\n", "Head the names"),
        ("memory,state\n", "start.csv"),
    ],
)
def test_a_bad_file_is_refused(text, message, tmp_path):
    (tmp_path / "start.csv").write_text(text)
    with pytest.raises(fmie.InputError, match=message):
        fmie.run(started(tmp_path / "start.csv"))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"start": {"a": -1}}, r"memory\.start\.a"),
        ({"start": [1, 2]}, "table of last-use states"),
        ({"memory__age": 10}, "'d' has the state 30"),
        ({"uses": [(-1, "c")]}, "uses it at time -1"),
        ({"uses__environment": "steady", "uses__until": 0}, "starts at time 0"),
        ({"record": ["arrivals"]}, "single use"),
    ],
)
def test_a_start_that_cannot_hold_is_refused(overrides, message):
    with pytest.raises(fmie.InputError, match=message):
        fmie.run(started(**overrides))


def test_arrivals_are_the_slow_twins():
    scenario = twin.scenario([(1, "a")], meetings__rate=10, duration=6, replicates=4, record=["arrivals"])
    result = fmie.run(scenario)
    for replicate in range(4):
        played = twin.Twin(twin.uneven_graph(), twin.meetings_of(scenario, replicate), [(1, "a")])
        expected = [history[0][0] if history else np.inf for history in played.histories.values()]
        np.testing.assert_array_equal(result.arrivals[replicate], expected)


def test_arrivals_along_a_path_have_gamma_laws_and_are_saved(tmp_path):
    table = {"topology": {"source": "path:4"}, "memory": {"prior": "uniform", "start": {"0": 0}}}
    result = fmie.run(table | {"meetings": {"rate": 25}, "replicates": 2000, "record": ["arrivals"]})
    for links in (1, 2, 3):
        assert stats.kstest(result.arrivals[:, links], stats.gamma(links).cdf).pvalue > 0.001
    folder = fmie.save_result(result, tmp_path / "out", report=False)
    np.testing.assert_array_equal(fmie.open_result(folder).arrivals, result.arrivals)
    saved = pd.read_csv(folder / "replicates-by-memory.csv")
    np.testing.assert_allclose(saved["arrivals"], result.arrivals.values.ravel(), rtol=1e-5)


def test_what_cannot_fit_is_refused_with_its_size():
    table = {"topology": {"source": "ring:100000"}, "memory": {"start": {"0": 0}}, "replicates": 10**7}
    with pytest.raises(fmie.InputError, match=r"GB.*'arrivals' out of record"):
        fmie.run(table | {"record": ["arrivals"]})
