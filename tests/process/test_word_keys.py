"""power, balance, per_memory, weights as a prior and presets, in everything that reads a scenario."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import fmie
from fmie import InputError, theory
from fmie.plots import plot_meeting_matrix
from fmie.process.setup import prepare

NAMES, WEIGHTS = list("abcd"), np.array([[0, 9, 4, 1], [9, 0, 1, 0], [4, 1, 0, 0], [1, 0, 0, 0.0]])
GRAPH = fmie.load_topology(nx.relabel_nodes(nx.from_numpy_array(WEIGHTS), dict(enumerate(NAMES))))
COUNTS = {"a": 1, "b": 2, "c": 3, "d": 10}
KEYS = {"meetings.power": 0.5, "meetings.balance": 0.75, "meetings.per_memory": 2, "memory.prior": COUNTS}
BASE = {
    "topology": {"source": GRAPH},
    "uses": {"script": [{"memory": "d", "time": 0}]},
    "duration": 200,
    "frames": 3,
}


def scenario(**others):
    return fmie.load_scenario(BASE, KEYS | {key.replace("__", "."): value for key, value in others.items()})


def by_hand():
    raised = np.sqrt(WEIGHTS)
    calls = raised / np.outer(raised.sum(1), raised.sum(1)) ** 0.75 * list(COUNTS.values())
    return calls * 2 / (calls + calls.T).sum(1).mean()


def test_the_rates_are_as_defined():
    setup = prepare(scenario())
    assert setup.pace.matrix().toarray() == pytest.approx(by_hand())
    assert 2 / setup.b == pytest.approx(0.02 * np.array([1, 2, 3, 10]) / 4)


@pytest.mark.parametrize("key", KEYS)
def test_each_key_changes_a_run(key):
    with_it, without = (fmie.run(scenario(replicates=50).changed(change)) for change in ({}, {key: None}))
    assert with_it.arrival_time.sum() != without.arrival_time.sum()


def test_a_run_its_theory_and_its_figure_have_those_rates(tmp_path):
    result = fmie.run(scenario(replicates=4000, record=["age"]))
    exact = theory.consensus_time(by_hand(), 3)
    assert abs(result.consensus_time.mean() - exact) < 4 * result.consensus_time.std() / 4000**0.5
    fmie.save_result(result, tmp_path / "saved", report=False)
    for source in (scenario(), fmie.open_result(tmp_path / "saved")):
        assert theory.consensus_time(source) == pytest.approx(exact)
    drawn = plot_meeting_matrix(result).axes[0].images[0].get_array().filled(0)
    assert np.sort(drawn, None) == pytest.approx(np.sort(by_hand(), None))


def test_the_theory_of_a_result_knows_its_prior_weights():
    steady = scenario(uses__environment="steady", uses__script=None, record=["age"])
    assert theory.long_run_age(fmie.run(steady)).values == pytest.approx(theory.long_run_age(steady).values)


def test_a_model_meets_at_that_pace_and_goes_on_alike_when_loaded(tmp_path):
    model = fmie.MemoryNetwork(scenario())
    model.run_until(2000)
    assert model.meetings == pytest.approx(2000 * 2 * 4 / 2, abs=4 * 8000**0.5)
    model.cut("a", "b")
    model.save(tmp_path / "model.npz")
    loaded, before = fmie.MemoryNetwork.load(tmp_path / "model.npz"), model.meetings
    for each in (model, loaded):
        each.run_until(12000)
    left = 10000 * (by_hand().sum() - by_hand()[0, 1] - by_hand()[1, 0])
    assert loaded.meetings == model.meetings == pytest.approx(before + left, abs=4 * left**0.5)


def test_an_intervention_may_set_the_pace():
    model = fmie.MemoryNetwork(
        scenario(meetings__per_memory=0, interventions=[{"time": 100, "per_memory": 50}])
    )
    model.run_until(200)
    assert model.meetings == pytest.approx(10000, abs=400)


def test_a_sweep_varies_the_keys_and_notices_a_changed_file(tmp_path):
    file = tmp_path / "counts.csv"
    pd.Series(COUNTS).to_csv(file, header=False)
    vary = {"meetings.per_memory": [1, 2], "memory.prior": [str(file), "uniform"]}
    exact = fmie.sweep(
        scenario(record=["age"]), vary, jobs=1, out=tmp_path / "sweep"
    ).exact_consensus_time.values
    assert exact[:, 0] == pytest.approx(np.array([2, 1]) * theory.consensus_time(by_hand(), 3))
    assert exact[0, 1] != pytest.approx(exact[0, 0])
    file.write_text(file.read_text().replace("10", "1"))
    with pytest.raises(InputError):
        fmie.sweep(scenario(record=["age"]), vary, jobs=1, out=tmp_path / "sweep")


def test_a_fit_tries_the_weights_beside_the_other_priors():
    fit = fmie.fit(scenario(uses__environment="steady", uses__script=None, duration=1500, memory__b=20))
    assert "baseline, fitted, given weights" in fit.table.index
    assert fit.scores.attrs["baseline"] == "baseline, fitted, given weights"
    assert (fit.scenario.meetings.balance, fit.scenario.meetings.per_memory) == (0.75, None)


@pytest.mark.parametrize(
    "text",
    [
        "a,1\nb,2\nc,3\nd,10\n",
        "Counts of words\n\nRank;Word;Freq\n1;D;10,0\n2;other;0\n3;C;3\n4;B;2\n5;A;1\n",
        "n\titem\n1\ta\n2\tb\n3\tc\n10\td\n",
    ],
)
def test_a_file_gives_the_same_prior_as_a_table(tmp_path, text):
    (tmp_path / "counts.csv").write_text(text)
    setup = prepare(scenario(memory__prior=str(tmp_path / "counts.csv")))
    assert setup.b == pytest.approx(prepare(scenario()).b)
    assert setup.inputs == (tmp_path / "counts.csv",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1\nb,2\nc,0\n", "no positive weight for 'c' and 'd'"),
        ("a,1\nb,2\nc,3\nd,4\na,5\n", "more than one weight for 'a'"),
        ("a,1\nb,many\nc,3\nd,4\n", "line 2"),
        ("word,x,y\na,1,2\n", "Head the names"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    (tmp_path / "counts.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        prepare(scenario(memory__prior=str(tmp_path / "counts.csv")))


def test_a_power_that_overflows_is_refused():
    with pytest.raises(InputError, match=r"meetings\.power"):
        fmie.run(scenario(meetings__power=500))


def test_under_the_preset_dog_primes_its_associates(shared_data):
    keys = {
        "preset": "words",
        "topology.source": shared_data / "norms/usf-cues.csv",
        "duration": 1,
        "frames": 2,
    }
    result = fmie.run(
        fmie.load_scenario({"uses": {"script": [{"memory": "dog", "time": 0}]}, "replicates": 1000}, keys)
    )
    need = result.need.sel(condition="network").isel(time=-1).to_series()
    assert need.idxmax() == "dog"
    assert need["cat"] > 3 * need[["water", "money"]].max()
