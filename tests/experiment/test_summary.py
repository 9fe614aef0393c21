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
from fmie.experiment import effects
from fmie.experiment.summary import distance_from_use, most_affected, summarize
from fmie.scenario import bundled_scenarios
from fmie.support.wording import estimate, named, number, share


def run(changes, name="priming"):
    return fmie.run(fmie.load_scenario(name, {"frames": 6, "replicates": 4} | changes))


def text(result):
    return "\n".join(summarize(result))


@pytest.fixture
def made_up():
    """A chain 0-1-2, with round numbers put in place of the simulated ones."""
    changes = {"topology.source": "path:3", "uses.script.0.memory": 0, "frames": 3, "duration": 4}
    result = run(changes).copy(deep=True)
    result["need"][:] = 0.005
    result["need"][0, 1, 1], result["need"][0, 2, 2] = 0.02, 0.0075
    result["difference_sem"][:] = 0.0005
    result["consensus_time"][:] = [1, 2, 3, 4]
    return result


def test_figures_match_sums_by_hand(made_up):
    said = text(made_up)
    assert "'1': at time 2 its need was 4.00 ± 0.10 times the baseline" in said
    # 0.3 + sqrt(0.02/p) seconds is 2.3 at 0.005 and 1.3 at 0.02.
    assert "1,000 ms faster (2,300 to 1,300 ms)" in said
    low, high = (1 / (1 + math.exp((-5 - math.log(p / (1 - p))) / 0.5)) for p in (0.005, 0.02))
    assert f"recall up from {low:.0%} to {high:.0%}" in said
    assert "Next was '2': 1.50 ± 0.10 times at time 4" in said
    assert "Next was '0'" not in said
    assert "2 links from a use ('2'): need peaked at 1.50 times the baseline, at time 4." in said
    assert "Consensus came at time 2.5 ± 0.6." in said


@pytest.mark.parametrize(
    ("times", "sentence"),
    [
        ([1, 2, 3, np.nan], "in 3 of 4 replicates; the median time was 2.5."),
        ([1, 2, np.nan, np.nan], "in 2 of 4 replicates."),
        ([np.nan] * 4, "Consensus had not come by time 4"),
    ],
)
def test_unfinished_replicates_are_not_averaged_away(made_up, times, sentence):
    made_up["consensus_time"][:] = times
    assert sentence in text(made_up)


@pytest.mark.parametrize(
    ("changes", "said", "unsaid"),
    [
        ({"uses.script": []}, "No memory was used", "Consensus"),
        ({"uses.script.0.time": 1000}, "No memory was used", "primed"),
        ({"meetings.rate": 0}, "No memory was primed", "Most primed"),
        ({"meetings.coupling": 0}, "No memory was primed", "Most primed"),
        ({"replicates": 1}, "One replicate gives no error bars", "±"),
        ({"record": "age"}, "Meetings refreshed", "primed"),
        ({"record": "age", "meetings.rate": 0}, "gave no memory a more recent", "refreshed"),
        ({"record": []}, "'dog' was used once", "primed"),
        ({"topology.source": "path:1", "uses.script.0.memory": 0}, "1 memory with 0 links", "Most primed"),
        ({"topology.source": nx.Graph(["ab", "cd"]), "uses.script.0.memory": "a"}, "every component", "'c'"),
        ({"uses.environment": "steady"}, "over the run its need", "from a use"),
        ({"uses.environment": "steady", "uses.until": 0}, "Consensus", "On average over the run"),
        ({"meetings.rule": lambda a, b: (min(a, b), min(a, b))}, "<lambda> rule", "theory"),
        ({"duration": 500, "stop_at_consensus": True}, "Consensus came at time", "500"),
    ],
)
def test_unusual_runs(changes, said, unsaid):
    summary = text(run(changes))
    assert said in summary
    assert unsaid not in summary
    assert not re.search(r"\b(nan|inf)\b", summary)


@pytest.mark.parametrize("name", bundled_scenarios())
def test_each_bundled_scenario_shows_an_effect(name):
    assert re.search("Most primed|Meetings refreshed", text(run({"frames": 21}, name)))


def test_a_reordered_result_is_refused_not_misread(made_up, tmp_path):
    for use in (summarize, distance_from_use, lambda result: fmie.save_result(result, tmp_path)):
        with pytest.raises(fmie.InputError, match="reordered"):
            use(made_up.sortby("memory", ascending=False))


def test_ranking_in_blocks_equals_ranking_at_once(monkeypatch):
    result = run({"frames": 12})
    monkeypatch.setattr(effects, "_CELLS_AT_ONCE", 110)
    ratio = result["need"].sel(condition="network") / result["need"].sel(condition="baseline")
    ranked = most_affected(result, None).set_index("memory")
    assert ranked["ratio"].is_monotonic_decreasing
    assert ranked["ratio"].to_dict() == ratio.max("time").to_pandas().to_dict()
    assert ranked["time"].to_dict() == ratio.idxmax("time").to_pandas().to_dict()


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
