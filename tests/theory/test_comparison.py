"""Theory is set beside a result only where it holds."""

import re

import networkx as nx
import numpy as np
import pytest
from theory.graphs import scenario, uneven_graph

import fmie
from fmie import theory

STEADY = {"uses.script": [], "uses.environment": "steady", "memory.b": 2, "meetings.rate": 1}
SPREAD = {"consensus_time", "arrival_time"}


def run(changes):
    return fmie.run(scenario(uneven_graph(), "7", replicates=20).changed(changes))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, SPREAD),
        ({"meetings.rule": "pull"}, SPREAD),
        ({"stop_at_consensus": True}, SPREAD),
        ({"duration": 0.5}, set()),
        ({"uses.script": [{"memory": 0, "time": 0}, {"memory": 1, "time": 1}]}, set()),
        ({"meetings.rule": "voter"}, {"win_probability", "age"}),
        ({"meetings.rule": "voter", "record": []}, {"win_probability"}),
        ({"meetings.rule": "average"}, {"age"}),
        (STEADY, {"long_run_age"}),
        (STEADY | {"meetings.rule": "token"}, {"long_run_age", "age"}),
        (STEADY | {"duration": 0.5}, set()),
        (STEADY | {"uses.until": 50}, set()),
        (STEADY | {"uses.script": [{"memory": 0, "time": 99.9}]}, set()),
        (STEADY | {"uses.environment": "walk", "meetings.rule": "token"}, set()),
        ({"topology.source": "scale-free:100:m=3"}, set()),
    ],
)
def test_what_applies(changes, expected):
    result = run(changes)
    assert set(theory.predictions(result)) == expected | {"spectral_gap"}
    assert bool(theory.theory_sentences(result)) == bool(expected)


@pytest.mark.parametrize(
    "changes",
    [
        {"meetings.desirability": "sampled"},
        {"meetings.desirability": "decay"},
        {"interventions": [{"time": 0.1, "rate": 500}]},
        {"meetings.rate": 0},
        {"topology.source": "ring:6000", "replicates": 1},
    ],
)
def test_nothing_applies(changes):
    assert not theory.predictions(run(changes))


def test_other_components_are_never_reached_and_do_not_delay_consensus():
    graph = nx.disjoint_union(nx.path_graph(8), nx.path_graph(2))
    known = theory.predictions(run({"topology.source": graph, "memory.prior": "uniform"}))
    assert float(known.consensus_time) == pytest.approx(7 / 2)
    assert np.isnan(known.arrival_time[8:]).all() and "spectral_gap" not in known


def test_a_saved_result_is_enough(tmp_path):
    result = run({})
    saved = fmie.open_result(fmie.save_result(result, tmp_path / "saved", report=False))
    assert theory.predictions(saved).equals(theory.predictions(result))


def test_sentences_hold_both_numbers():
    result = run({"topology.source": "path:8", "memory.prior": "uniform", "replicates": 1})
    (sentence,) = theory.theory_sentences(result)
    assert "time of 3.5;" in sentence and f"{float(result.consensus_time[0]):.3g}" in sentence


def test_sentences_on_a_graph_in_parts_speak_of_the_component_of_the_use():
    parts = {"topology.source": nx.disjoint_union(nx.path_graph(8), nx.empty_graph(1))}
    assert "within the component of the use" in theory.theory_sentences(run(parts))[0]
    assert "wins its component" in theory.theory_sentences(run(parts | {"meetings.rule": "voter"}))[0]
    assert theory.theory_sentences(run(parts | {"uses.script.0.memory": "8"})) == []


def test_nothing_is_said_of_a_split_network_or_of_part_of_a_result():
    assert theory.theory_sentences(fmie.run(fmie.load_scenario("lesion", {"replicates": 2}))) == []
    with pytest.raises(fmie.InputError, match="whole result"):
        theory.theory_sentences(run({"meetings.rule": "voter", "frames": 5}).isel(time=slice(2)))


def test_the_mean_path_is_quoted_for_the_used_memory():
    pair = {"topology.source": "path:2", "uses.script.0.memory": 1, "meetings.rule": "token"}
    result = run(pair | {"duration": 1, "frames": 4, "replicates": 4000})
    # The pair meets at rate 2, so the token forgets its start at rate 4.
    expected = 1 / 3 + 50 * (1 - np.exp(-4 / 3))
    path, gap = theory.theory_sentences(result)
    assert f"'1' a mean last-use state of {expected:.5g} at time 0.333;" in path and gap.endswith("is 4.")
    assert float(re.search(r"gave (\S+)", path)[1]) == pytest.approx(expected, abs=3)


@pytest.mark.parametrize("stop", [False, True])
def test_wins_are_counted(stop):
    changes = {"topology.source": "complete:8", "meetings.rule": "voter", "stop_at_consensus": stop}
    result = run(changes | {"uses.script.0.time": 3, "replicates": 4000})
    wins = int(re.search(r"won in (\d+) of 4,000", theory.theory_sentences(result)[0])[1])
    assert abs(wins - 500) < 4 * np.sqrt(500)


def test_a_sorted_result_is_refused_since_its_links_are_by_position():
    result = fmie.run(fmie.load_scenario("priming", {"replicates": 1, "record": []})).sortby("memory")
    with pytest.raises(fmie.InputError, match="reordered"):
        theory.consensus_time(result)
    with pytest.raises(fmie.InputError, match="reordered"):
        theory.predictions(result)
