"""The summary's figures against sums done by hand, and its truth in unusual runs."""

import math
import re

import networkx as nx
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import fmie
from fmie.experiment.summary import distance_from_use, most_affected, summarize
from fmie.scenario import bundled_scenarios
from fmie.support.wording import estimate, named, number, share


def run(changes, name="priming"):
    return fmie.run(fmie.load_scenario(name, {"frames": 6, "replicates": 100} | changes))


def text(result):
    return "\n".join(summarize(result))


@pytest.fixture
def made_up():
    """A chain 0-1-2, with round numbers put in place of the simulated ones."""
    changes = {"topology.source": "path:3", "uses.script.0.memory": 0, "duration": 9, "replicates": 20}
    result = run(changes).copy(deep=True)
    figures = {
        "peak_baseline_need": 0.005,
        "peak_time": [1, 2, 4],
        "peak_ratio": [1, 4, 1.5],
        "peak_ratio_sem": [0, 0.1, 0.1],
        "control_ratio": [np.nan, 1.2, 1.1],
        "control_ratio_sem": 0.05,
        "primed": [0, 1, 1],
        "peak_rank": [3, 1, 2],
        "distance_peak_time": [2, 4],
        "distance_peak_ratio": [4, 1.5],
        "distance_peak_ratio_sem": 0.1,
        "consensus_time": np.repeat([1, 2, 3, 4], 5),
    }
    for name, values in figures.items():
        result[name][:] = values
    return result


def test_figures_match_sums_by_hand(made_up):
    said = text(made_up)
    assert "'1': at time 2 its need was 4.00 ± 0.10 times the baseline without meetings, against 1.20" in said
    # 0.3 + sqrt(0.02/p) seconds is 2.3 at 0.005 and 1.3 at 0.02, where 2.5% more need saves 12.5 ms.
    assert re.search(r"1,000 ± 1[23] ms faster \(from 2,300 ms\)", said)
    low, high = (1 / (1 + math.exp((-5 - math.log(math.expm1(p))) / 0.5)) for p in (0.005, 0.02))
    assert f"recall up from {low:.0%} to {100 * high:.1f} ± {100 * high * (1 - high) * 0.05:.1f}%" in said
    assert "Next was '2': 1.50 ± 0.10 times at time 4" in said
    assert "Next was '0'" not in said
    assert "2 links from a use ('2'): need peaked at 1.50 ± 0.10 times the baseline, at time 4." in said
    assert "Consensus came at time 2.5 ± 0.3." in said


@pytest.mark.parametrize(
    ("finished", "sentence"),
    [
        # Published tables give ranks 6 and 15 as the 95% interval of the median of 20.
        (15, "in 15 of 20 replicates; the median time was 10.5 (95% interval 6 to 15)."),
        (14, "in 14 of 20 replicates."),
        (0, "Consensus had not come by time 9"),
    ],
)
def test_unfinished_replicates_are_not_averaged_away(made_up, finished, sentence):
    made_up["consensus_time"][:] = [time if time <= finished else np.nan for time in range(1, 21)]
    assert sentence in text(made_up)


def test_a_use_after_the_end_is_refused():
    with pytest.raises(fmie.InputError, match="has no effect"):
        run({"uses.script.0.time": 1000})


def test_a_split_network_has_no_consensus():
    said = text(run({}, "lesion"))
    assert "split the network into 2 parts" in said
    assert "consensus" not in said.lower()
    assert "Consensus came" in text(run({"interventions.0.link": [["cat", "dog", 5]]}, "lesion"))


def test_a_flood_is_called_one_and_a_wave_is_not():
    dense = {"topology.source": "complete:200", "uses.script.0.memory": 0, "frames": 21}
    for replicates in (1, 40):
        said = text(run(dense | {"replicates": replicates}))
        assert "The use floods the graph" in said
        assert "--set preset=words" in said
        assert "Most primed" not in said
    assert "flood" not in text(run({}, "propagation"))


@pytest.mark.parametrize("replicates", [1, 500])
def test_the_preset_for_words_ends_the_flood(shared_data, replicates):
    words = {
        "topology.source": shared_data / "norms" / "usf-cues.csv",
        "preset": "words",
        "meetings.rate": None,
    }
    result = run(words | {"duration": 3, "frames": 16, "replicates": replicates, "record": "need"})
    assert "flood" not in text(result)
    assert " ms " not in text(result)
    if replicates > 1:
        primed = most_affected(result, None).query("primed")
        assert {"cat", "puppy"} <= set(primed["memory"])
        assert (distance_from_use(result)[primed.index[:8]] == 1).all()


def test_on_a_lexicon_dog_primes_its_associates_and_not_the_hubs(shared_data):
    result = run({"topology.source": shared_data / "norms" / "usf-cues.csv", "duration": 2})
    primed = most_affected(result, None).query("primed")
    assert primed["memory"].iloc[0] == "cat"
    assert 5 <= len(primed) < 50
    assert np.median(distance_from_use(result)[primed.index]) == 1
    assert not {"water", "money"} & set(primed["memory"])
    assert "The use floods the graph" in text(result)


@pytest.mark.parametrize(
    ("changes", "said", "unsaid"),
    [
        ({"uses.script": []}, "No memory was used", "Consensus"),
        ({"meetings.rate": 0}, "No memory was primed", "Most primed"),
        ({"meetings.coupling": 0}, "No memory was primed", "Most primed"),
        ({"replicates": 1}, "One replicate gives no error bars", "±"),
        ({"replicates": 19}, "with fewer than 20 replicates", "Most primed"),
        ({"duration": 0.5}, "ended before that was seen to fall", "peaked"),
        ({"record": "age"}, "back with meetings", "primed"),
        ({"record": "age", "meetings.rate": 0}, "as it is without them", "back with meetings"),
        ({"record": []}, "'dog' was used once", "primed"),
        ({"topology.source": "path:1", "uses.script.0.memory": 0}, "1 memory with 0 links", "Most primed"),
        ({"topology.source": nx.Graph(["ab", "cd"]), "uses.script.0.memory": "a"}, "every component", "'c'"),
        ({"uses.environment": "steady"}, "Averaged over memories and frames, need", "primed"),
        ({"uses.environment": "steady", "uses.until": 0}, "Consensus", "On average over the run"),
        ({"meetings.rule": lambda a, b: (min(a, b), min(a, b))}, "<lambda> rule", "theory"),
        ({"duration": 500, "stop_at_consensus": True}, "Consensus came at time", "for 500"),
    ],
)
def test_unusual_runs(changes, said, unsaid):
    summary = text(run(changes))
    assert said in summary
    assert unsaid not in summary
    assert not re.search(r"\b(nan|inf)\b", summary)


@pytest.mark.parametrize("name", bundled_scenarios())
def test_each_bundled_scenario_shows_an_effect(name):
    assert re.search(
        r"its need .*was [1-9]\.\d+ ± |need was 1\.[1-9]|need caused [1-9]|mean last-use state",
        text(run({"frames": 21}, name)),
    )


def test_a_reordered_result_is_refused_not_misread(made_up, tmp_path):
    for use in (summarize, distance_from_use, lambda result: fmie.save_result(result, tmp_path)):
        with pytest.raises(fmie.InputError, match="reordered"):
            use(made_up.sortby("memory", ascending=False))


def test_without_peaks_memories_rank_by_their_mean_over_the_frames():
    result = run({"replicates": 4}, "everyday")
    ratio = result["need"].sel(condition="network").mean("time") / result["need"][1].mean("time")
    ranked = most_affected(result, None).set_index("memory")
    assert ranked["ratio"].is_monotonic_decreasing
    assert ranked["ratio"].to_dict() == pytest.approx(ratio.to_pandas().to_dict())
    assert ranked["time"].isna().all()


@pytest.mark.parametrize(
    "part", [{"time": slice(3)}, {"time": 0}, {"condition": 0}, {"replicate": [0, 1]}, {"memory": [1]}]
)
def test_a_slice_of_a_result_is_refused(made_up, part):
    for describe in (summarize, most_affected):
        with pytest.raises(fmie.InputError, match="not a whole result"):
            describe(made_up.isel(part))


@given(size=st.integers(1, 30), links=st.integers(0, 40), seed=st.integers(0, 99), uses=st.integers(0, 3))
def test_distances_match_networkx(size, links, seed, uses):
    graph = nx.gnm_random_graph(size, links, seed)
    used = np.random.default_rng(seed).integers(size, size=uses)
    ends = np.array(graph.edges, int).reshape(-1, 2).T
    variables = {
        "link_source": ("link", ends[0]),
        "link_target": ("link", ends[1]),
        "use_memory": ("use", used),
    }
    expected = nx.multi_source_dijkstra_path_length(graph, set(used)) if uses else {}
    distance = distance_from_use(xr.Dataset(variables, {"memory": range(size)}))
    assert distance.tolist() == [expected.get(node, math.inf) for node in graph]


def test_wording():
    assert [number(value) for value in (-0.0, 0.01234, 99.96, 1234.5)] == ["0", "0.0123", "100", "1,234"]
    assert [estimate(1234.567, error) for error in (0.04, 0.012, 30, 0, math.nan)] == [
        "1,234.57 ± 0.04",
        "1,234.567 ± 0.012",
        "1,235 ± 30",
        "1,235",
        "1,235",
    ]
    assert [share(value) for value in (0, 1e-6, 0.031, 0.5, 0.996, 0.99999, 1)] == [
        *("0%", "under 0.1%", "3.1%", "50%", "99.6%", "over 99.9%", "100%")
    ]
    assert named(["a", "b"], 5) == "'a', 'b' and 3 more"
