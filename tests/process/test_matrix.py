"""Runs on a matrix of meeting rates, against exact results that are worked out here."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from process import twin
from scipy import linalg, sparse, stats

import fmie
from fmie import theory
from fmie.experiment.summary import summarize
from fmie.plots.drawing.view import view_of
from fmie.plots.matrices import who_meets
from fmie.results.links import ONE_WAY

N = np.array([[0, 2, 0, 0.1], [0.3, 0, 1, 0], [0, 0, 0, 1.5], [0.7, 0, 0.2, 0]])
START = np.array([0, 100, 100, 100])


def on(matrix=N, **keys):
    table = {
        "meetings": {"matrix": matrix},
        "uses": {"script": [{"memory": "0", "time": 0}]},
        "duration": 2,
        "frames": 3,
        "record": ["age"],
    }
    return fmie.load_scenario(table, {key.replace("__", "."): value for key, value in keys.items()})


def drift(copying):
    return copying - np.diag(copying.sum(axis=1))


def holders(hearing, time):
    """The chance that each memory holds a use of the first, where i hears from j at hearing[i, j]."""
    sets = [frozenset({0, *rest}) for size in range(4) for rest in combinations((1, 2, 3), size)]
    moves = np.zeros((len(sets), len(sets)))
    for row, held in enumerate(sets):
        for memory in set(range(4)) - held:
            moves[row, sets.index(held | {memory})] = hearing[memory, list(held)].sum()
    chances = linalg.expm(drift(moves) * time)[0]
    return np.array([chances @ [memory in held for held in sets] for memory in range(4)])


MEAN_AGE = {
    "voter": lambda time: time + linalg.expm(drift(N) * time) @ START,
    "average": lambda time: time + linalg.expm(drift(N + N.T) / 2 * time) @ START,
    "token": lambda time: time + linalg.expm(drift(N + N.T) * time) @ START,
    "min": lambda time: time + 100 * (1 - holders(N + N.T, time)),
    "pull": lambda time: time + 100 * (1 - holders(N, time)),
}


@pytest.mark.parametrize("rule", MEAN_AGE)
def test_mean_states_are_the_exact_ones(rule):
    scenario = on(meetings__rule=rule, replicates=40_000)
    result = fmie.run(scenario)
    exact = [MEAN_AGE[rule](time) for time in result.time.values]
    assert np.all(np.abs(result.age[0] - exact) <= 4 * result.age_sem[0] + 1e-9)
    assert result.meetings.mean() == pytest.approx(2 * N.sum(), abs=4 * stats.sem(result.meetings))
    if rule in ("voter", "average", "token"):
        np.testing.assert_allclose(theory.mean_age(scenario), exact)
        np.testing.assert_allclose(theory.predictions(result).age, exact)


def test_the_voter_wins_by_the_stationary_law():
    law = linalg.null_space(drift(N).T)[:, 0]
    result = fmie.run(on(meetings__rule="voter", duration=60, replicates=20_000))
    won, error = 1 - (result.age[0, -1, 0] - 60) / 100, result.age_sem[0, -1, 0] / 100
    assert won == pytest.approx(law[0] / law.sum(), abs=4 * float(error))
    assert theory.predictions(result).win_probability == pytest.approx(law[0] / law.sum())


@pytest.mark.parametrize("rule", ["min", "pull"])
def test_consensus_comes_when_theory_says(rule):
    scenario = on(meetings__rule=rule, duration=200, replicates=20_000, stop_at_consensus=True)
    times, exact = fmie.run(scenario).consensus_time, theory.consensus_time(scenario)
    assert exact == pytest.approx(theory.consensus_time(N, start=0, rule=rule))
    assert times.mean() == pytest.approx(exact, abs=4 * stats.sem(times))
    sweep = fmie.sweep(scenario.changed({"replicates": 2}), {"seed": [0]}, jobs=1)
    assert sweep.exact_consensus_time.item() == pytest.approx(exact)


@pytest.mark.parametrize("rule", twin.RULES)
def test_states_match_the_twin_and_each_call_is_made_at_its_rate(rule):
    matrix = np.pad(N * 40, (0, 1))
    scenario = on(matrix, meetings__rule=rule, duration=20, frames=40)
    result, meetings = fmie.run(scenario), twin.meetings_of(scenario)
    plain = twin.Twin(nx.relabel_nodes(nx.from_numpy_array(matrix), str), meetings, [(0, "0")], rule)
    np.testing.assert_array_equal(result.age[0], [plain.ages(at) for at in result.time.values])
    np.testing.assert_equal(result.consensus_time.item(), plain.consensus_time())
    counts = np.zeros((5, 5))
    for _, caller, callee in meetings:
        counts[int(caller), int(callee)] += 1
    assert np.all(np.abs(counts - 20 * matrix) <= 4 * np.sqrt(20 * matrix))


def test_every_form_gives_one_run_and_one_theory(tmp_path):
    pd.DataFrame(N).to_csv(tmp_path / "n.csv")
    with_diagonal = N + np.eye(4)
    for form in (sparse.csc_array(N), N.tolist(), pd.DataFrame(N), tmp_path / "n.csv", with_diagonal):
        twin.assert_same_numbers(fmie.run(on(form)), fmie.run(on()))
        np.testing.assert_allclose(theory.voter_odds(form), theory.voter_odds(on(form)))


def test_a_model_follows_the_run_through_saving_and_interventions(tmp_path):
    changes = [
        {"time": 0.5, "cut": [["2", "1"]], "rate": 30},
        {"time": 1.5, "link": [["0", "2", 4]], "silence": ["3"]},
    ]
    scenario = on(meetings__rule="average", interventions=changes)
    model, result = fmie.MemoryNetwork(scenario), fmie.run(scenario)
    assert [each.name for each in model["2"].neighbors] == ["1", "3"]
    model.run_until(1)
    model.save(tmp_path / "model.npz")
    model = fmie.MemoryNetwork.load(tmp_path / "model.npz")
    model.run_until(2)
    np.testing.assert_array_equal(model.ages, result.age[0, -1])
    assert model.meetings == result.meetings.item()
    mean = 0.5 * N.sum() + 30 * (N.sum() - 1) + 15 * (2 + 0.3 + 8)
    assert model.meetings == pytest.approx(mean, abs=4 * np.sqrt(mean))


def test_a_file_or_a_list_replays_and_an_array_must_be_given_again(tmp_path):
    np.save(tmp_path / "n.npy", N)
    for number, form in enumerate((tmp_path / "n.npy", N.tolist(), N)):
        result = fmie.run(on(form))
        folder = fmie.save_result(result, tmp_path / str(number), report=False)
        np.testing.assert_array_equal(who_meets(view_of(fmie.open_result(folder)), np.arange(4)), N)
        if form is N:
            with pytest.raises(fmie.InputError, match=r"meetings\.matrix.*give it again"):
                fmie.run(folder)
        twin.assert_same_numbers(
            result, fmie.run(fmie.load_scenario(folder, {"meetings.matrix": N} if form is N else {}))
        )


def test_a_sweep_varies_the_matrix():
    matrices = {"given": N, "turned": N.T}
    sweep = fmie.sweep(on(meetings__rule="voter"), {"meetings.matrix": matrices}, keep="age", jobs=1)
    for place, matrix in enumerate(matrices.values()):
        np.testing.assert_array_equal(sweep.age[place], fmie.run(on(matrix, meetings__rule="voter")).age)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("meetings.rate", 2),
        ("meetings.per_memory", 2),
        ("meetings.power", 2),
        ("meetings.balance", 0.5),
        ("meetings.normalize", False),
        ("meetings.desirability", "sampled"),
        ("topology.source", "ring:4"),
        ("topology.source", N),
        ("topology.weighted", False),
        ("topology.largest_component", True),
        ("topology.sheet", 2),
    ],
)
def test_keys_that_would_shape_the_rates_are_refused(key, value):
    with pytest.raises(fmie.InputError, match=f"{key} has no effect"):
        fmie.run(on().changed({key: value}))


def test_a_matrix_laid_over_a_scenario_is_still_used_as_given():
    shaped = {"preset": "words", "meetings__desirability": "sampled", "topology__source": "ring:9"}
    result = fmie.run(on(None, meetings__rate=7, **shaped).changed({"meetings.matrix": N}))
    np.testing.assert_array_equal(result.age, fmie.run(on()).age)


def test_one_way_links_that_bar_consensus_are_named():
    result = fmie.run(on([[0, 1], [0, 0]], meetings__rule="pull", duration=50, replicates=3))
    assert result.consensus_time.isnull().all()
    assert ONE_WAY in summarize(result)
    assert ONE_WAY not in summarize(fmie.run(on(meetings__rule="pull", duration=0.01)))


def test_a_matrix_of_zeros_holds_no_meetings():
    assert fmie.run(on(np.zeros((2, 2)))).meetings.item() == 0


@pytest.mark.parametrize("rule", ["min", "pull"])
def test_trials_follow_the_matrix(rule):
    trials = pd.DataFrame({"prime": "0", "target": ["1", "2", "3"]})
    found = fmie.probe(trials, {"meetings": {"matrix": N, "rule": rule}, "replicates": 20_000})
    exact = holders(N if rule == "pull" else N + N.T, 1)[1:]
    assert np.all(np.abs(found.reached - exact) <= 4 * found.reached_sem + 1e-9)


def test_a_fit_refuses_a_matrix():
    with pytest.raises(fmie.InputError, match=r"meetings\.matrix"):
        fmie.fit(on())
