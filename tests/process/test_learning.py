"""Links that learn from successive uses."""

import copy
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from process import twin
from scipy import stats

import fmie
from fmie.experiment.summary import summarize

USES = [(-30, "e"), (-2, "f"), (0, "a"), (4, "a"), (4, "h"), (5, "a"), (5.5, "c"), (7.5, "d"), (8, "b")]
DESIRABILITY = {name: 2 / b for name, b in twin.prior_rates(twin.uneven_graph()).items()}
CHANGES = [
    {"time": 6, "cut": [["h", "a"], ["a", "c"]], "rate": 4},
    {"time": 7, "silence": ["f"], "link": [["a", "e", 0.5]]},
]


def learner(uses=USES, graph=None, **keys):
    usual = {"duration": 10, "frames": 6, "record": ["age"], "meetings__rate": 10, "meetings__learning": 0.7}
    return twin.scenario(uses, graph, **usual | keys)


def weights(graph):
    return {frozenset(pair): weight for *pair, weight in graph.edges(data="weight", default=1)}


def compare(graph, uses, scenario, changes=()):
    result, meetings = fmie.run(scenario), twin.meetings_of(scenario)
    graphs = twin.learned_graphs(graph, uses, scenario.meetings.learning, changes)
    plain = twin.Twin(graph, meetings, uses, scenario.meetings.rule, graphs=graphs)
    assert result.meetings.item() == len(meetings)
    assert all(plain.graph_at(time).has_edge(*pair) for time, *pair in meetings)
    np.testing.assert_array_equal(result.age[0], [plain.ages(at) for at in result.time.values])
    np.testing.assert_allclose(result.agreement, [plain.agreement(at) for at in result.time.values])
    np.testing.assert_equal(result.consensus_time.item(), plain.consensus_time())
    assert weights(fmie.final_topology(result).to_networkx()) == pytest.approx(weights(graphs[-1][1]))
    assert result.end_component.max() + 1 == nx.number_connected_components(graphs[-1][1])


@given(
    size=st.integers(2, 7),
    density=st.sampled_from([0, 0.2, 0.6]),
    seed=st.integers(0, 1000),
    rule=st.sampled_from(list(twin.RULES)),
    rate=st.sampled_from([0, 3, 30, 300]),
    uses=st.lists(st.tuples(st.sampled_from([-50, -1, 0, 0.5, 2, 6, 10]), st.integers(0, 6)), max_size=8),
)
def test_states_consensus_and_links_match_the_twin_on_any_graph(size, density, seed, rule, rate, uses):
    graph = nx.relabel_nodes(nx.gnp_random_graph(size, density, seed), str)
    uses = [(time, str(memory % size)) for time, memory in [(-1, 0), (0.5, 1), *uses]]
    compare(graph, uses, learner(uses, graph, seed=seed, meetings__rule=rule, meetings__rate=rate))


@pytest.mark.parametrize("rule", ["min", "voter"])
def test_interventions_act_on_learned_links(rule):
    scenario = learner(interventions=CHANGES, meetings__rule=rule, duration=60)
    compare(twin.uneven_graph(), USES, scenario, CHANGES)


@pytest.mark.parametrize("blank", [False, True])
def test_each_pair_meets_at_the_rate_of_its_present_weight(blank):
    graph = nx.create_empty_copy(twin.uneven_graph()) if blank else twin.uneven_graph()
    desirability = {name: 2 / b for name, b in twin.prior_rates(graph).items()}
    seen = pd.DataFrame(twin.meetings_of(learner(graph=graph, meetings__rate=20_000)), columns=list("tij"))
    counts, means = [], []
    for start, end, rates in twin.learned_rates(graph, USES, 0.7, desirability, 20_000, 10):
        held = seen[seen.t.between(start, end)].value_counts(["i", "j"])
        assert set(held.index) <= set(rates)
        counts += [held.get(pair, 0) for pair in rates]
        means += [rate * (end - start) for rate in rates.values()]
    misfit = np.sum((np.array(counts) - means) ** 2 / means)
    assert 0.001 < stats.chi2.sf(misfit, len(means)) < 0.999


@pytest.mark.parametrize("rule", ["min", "voter"])
def test_means_match_the_twin_on_its_own_meetings(rule):
    graph, rng = twin.uneven_graph(), np.random.default_rng(1)
    spans = twin.learned_rates(graph, USES, 0.7, DESIRABILITY, 10, 10)
    plain = []
    for _ in range(600):
        meetings = [
            (start + time, *pair)
            for start, end, rates in spans
            for time, *pair in twin.draw_meetings(rates, end - start, rng)
        ]
        plain.append([*twin.Twin(graph, meetings, USES, rule).ages(10), len(meetings)])
    result = fmie.run(learner(replicates=10_000, frames=2, meetings__rule=rule))
    ours = np.append(result.age[0, -1], result.meetings.mean())
    error = np.hypot(np.append(result.age_sem[0, -1], stats.sem(result.meetings)), stats.sem(plain))
    assert np.all(np.abs(ours - np.mean(plain, axis=0)) <= 4 * error)


def test_a_graph_learned_from_a_walk_recovers_the_graph_that_was_walked(tmp_path):
    walked = fmie.load_topology("cat-dog")
    walk = fmie.run({"uses": {"environment": "walk", "walk_rate": 100}, "record": []})
    log = pd.DataFrame({"time": walk.use_time, "memory": walk.memory.values[walk.use_memory]})
    log.to_csv(tmp_path / "walk.csv", index=False)
    blank = {"source": nx.empty_graph(walked.names)}
    keys = {"uses": {"log": tmp_path / "walk.csv"}, "meetings": {"learning": 1, "rate": 0}, "record": []}
    learned = weights(fmie.final_topology(fmie.run(keys | {"topology": blank})).to_networkx())
    heaviest = sorted(learned, key=learned.get)[-walked.link_count :]
    assert set(heaviest) == set(weights(walked.to_networkx()))

    # A step from i to j has the chance π_i · (0.85 / degree of i, if they are linked, + 0.15 / n).
    links = walked.connectivity.toarray()
    steps = (len(log) - 1) * walked.pagerank[:, None] * (0.85 * links / links.sum(1)[:, None] + 0.15 / 22)
    for pair, weight in learned.items():
        i, j = map(walked.index, pair)
        expected = steps[i, j] + steps[j, i]
        assert abs(weight - expected) < 7 * np.sqrt(expected)  # steps there and back come together


@pytest.mark.parametrize("environment", ["walk", "burrell"])
@pytest.mark.parametrize("desirability", ["prior", "sampled"])
def test_a_model_a_saved_model_and_a_run_give_the_same_numbers(tmp_path, environment, desirability):
    keys = {"uses__environment": environment, "meetings__desirability": desirability, "memory__b": 2}
    scenario = learner(meetings__rate=0.2, interventions=CHANGES, replicates=3, **keys)
    result = fmie.run(scenario, jobs=1)
    twin.assert_same_numbers(result, fmie.run(scenario, jobs=2))
    ages = []
    for replicate in range(3):
        model = fmie.MemoryNetwork(scenario, replicate=replicate)
        for time in (0.3, 5.7, 6.5):
            model.run_until(time)
            model.save(tmp_path / "model.npz", overwrite=True)
            model = copy.deepcopy(fmie.MemoryNetwork.load(tmp_path / "model.npz"))
        model.run_until(10)
        assert model.meetings == result.meetings[replicate]
        ages.append(model.ages)
        if replicate == 0:
            final = fmie.final_topology(result).to_networkx()
            assert all(
                {each.name for each in memory.neighbors} == set(final[memory.name]) for memory in model
            )
            assert model.space.G.size("weight") == pytest.approx(final.size("weight"))
    np.testing.assert_allclose(np.mean(ages, axis=0), result.age[0, -1], rtol=1e-12)


def test_stopping_at_consensus_changes_no_course():
    scenario = learner(duration=500, replicates=20)
    stopped = fmie.run(scenario.changed({"stop_at_consensus": True}))
    np.testing.assert_array_equal(stopped.consensus_time, fmie.run(scenario).consensus_time)
    whole = fmie.run(scenario.changed({"duration": stopped.time.values[-1]}))
    np.testing.assert_array_equal(stopped.meetings, whole.meetings)


def test_uses_by_hand_and_in_meetings_teach_and_a_removed_memory_learns_nothing():
    used = []

    class Reminded(fmie.Memory):
        def meet(self, other):
            if len(used) < 200:
                used.append(other.name)
                other.use()

    model = fmie.MemoryNetwork(learner([], meetings__rate=500), memory_class=Reminded)
    model["h"].use()
    model["h"].remove()
    model["h"].use()
    model.run_until(10)
    assert model["h"].neighbors == []
    graph = twin.uneven_graph()
    gained = 0.7 * graph.size("weight") / graph.size() * sum(a != b for a, b in pairwise(used))
    assert len(used) == 200
    assert model.space.G.size("weight") == pytest.approx(graph.size("weight") + gained)


def test_a_matrix_learns_both_ways_in_units_of_its_mean_rate():
    script = [{"memory": "0", "time": 0}, {"memory": "1", "time": 1}, {"memory": "2", "time": 2}]
    meetings = {"matrix": [[0, 3, 0], [0, 0, 0], [1, 0, 0]], "learning": 0.5}
    result = fmie.run({"meetings": meetings, "uses": {"script": script}})
    assert fmie.final_topology(result).links.toarray().tolist() == [[0, 4, 0], [1, 0, 1], [1, 1, 0]]
    assert fmie.final_topology(result, learned_only=True).links.sum() == 4
    assert result.run_new_links.item() == 1
    assert result.meetings.item() == pytest.approx(4 + 6 + 98 * 8, abs=4 * 28)


def test_the_folder_holds_the_final_links_and_replays(tmp_path):
    keys = {
        "uses": {"environment": "walk"},
        "meetings": {"learning": 0.5},
        "record": ["age"],
        "replicates": 3,
    }
    result = fmie.run(keys)
    folder = fmie.save_result(result, tmp_path / "run", report=False)
    exported = weights(fmie.load_topology(folder / "final-links.csv").to_networkx())
    assert exported == weights(fmie.final_topology(fmie.open_result(folder)).to_networkx())
    assert len(exported) == 27 + result.run_new_links[0]
    assert any("new links" in sentence for sentence in summarize(result))
    twin.assert_same_numbers(result, fmie.run(folder))


def test_a_sweep_varies_learning(tmp_path):
    scenario = learner(replicates=3)
    sweep = fmie.sweep(scenario, {"meetings.learning": [0, 0.7]}, keep="age,run_new_links", jobs=1)
    np.testing.assert_array_equal(sweep.age[1], fmie.run(scenario).age)
    np.testing.assert_array_equal(sweep.age[0], fmie.run(scenario.changed({"meetings.learning": 0})).age)
    assert sweep.run_new_links[1].values.tolist() == [4, 4, 4]


def test_what_cannot_follow_learning_refuses_it():
    trials = pd.DataFrame({"prime": ["a"], "target": ["b"]})
    for attempt in (
        lambda: fmie.run(learner(USES[:1])),
        lambda: fmie.run(learner(meetings__learning=1e300)),
        lambda: fmie.MemoryNetwork(learner(USES[2:], meetings__learning=1e300)).run_until(10),
        lambda: fmie.theory.mean_age(learner(meetings__rule="voter")),
        lambda: fmie.probe(trials, learner()),
        lambda: fmie.fit(learner()),
        lambda: fmie.final_topology(fmie.run(learner(meetings__learning=0))),
    ):
        with pytest.raises(fmie.InputError, match=r"meetings\.learning"):
            attempt()
