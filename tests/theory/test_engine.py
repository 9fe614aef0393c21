"""The simulation against exact theory, and against an outside simulator."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.sparse import csgraph
from theory.graphs import scenario, uneven_graph

import fmie
from fmie import theory

UNEVEN = uneven_graph()
RULES = ["min", "pull", "voter", "average", "token"]


def assert_agrees(mean, error, exact):
    """Within 4.5 standard errors, which a right engine passes in a thousand comparisons at once."""
    mean, error, exact = (np.asarray(values, float) for values in (mean, error, exact))
    assert np.all(np.abs(mean - exact) <= 4.5 * error + 1e-9 * np.abs(exact) + 1e-12)
    assert error.max() < 0.025 * np.abs(exact).max(), "too few replicates to tell"


def assert_mean_consensus(result, exact):
    assert_agrees(result.consensus_time.values.mean(), stats.sem(result.consensus_time), exact)


def network_age(result):
    return result.age.sel(condition="network"), result.age_sem.sel(condition="network")


def rates_by_hand(graph, rate=50):
    """N from its definition, with networkx's PageRank."""
    rank = nx.pagerank(graph, weight=None, tol=1e-14, max_iter=1000)
    weights = nx.to_numpy_array(graph)
    return rate * weights / weights[weights > 0].mean() * [2 / 100 * len(graph) * rank[j] for j in graph]


def test_theory_reads_the_rates_of_the_definition():
    by_hand = rates_by_hand(UNEVEN)
    assert_allclose(theory.pair_rates(scenario(UNEVEN)).toarray(), by_hand + by_hand.T, rtol=1e-7)


@pytest.mark.parametrize(
    ("source", "in_pair_times"),
    [
        ("complete:30", 2 * sum(1 / k for k in range(1, 30)) / 30),
        ("star:30", sum(1 / k for k in range(1, 30))),
        ("path:30", 29),
    ],
)
def test_consensus_time_has_its_closed_form(source, in_pair_times):
    result = fmie.run(scenario(source, "0", memory__prior="uniform", replicates=4000))
    assert_mean_consensus(result, in_pair_times / 2)


@pytest.mark.parametrize("rule", ["min", "pull"])
@pytest.mark.parametrize(
    ("source", "used", "time"), [(UNEVEN, "7", 3), (UNEVEN, "0", -5), ("cat-dog", "dog", 0)]
)
def test_one_use_spreads_as_the_recursion_says(source, used, time, rule):
    script = [{"memory": used, "time": time}]
    once = scenario(source, uses__script=script, meetings__rule=rule, replicates=10_000)
    result = fmie.run(once)
    assert_mean_consensus(result, theory.consensus_time(once))
    assert_agrees(result.arrival_time, result.arrival_sem, theory.arrival_times(once))


def test_stopping_at_consensus_keeps_its_law():
    once = scenario(UNEVEN, "7", stop_at_consensus=True, replicates=10_000)
    assert_mean_consensus(fmie.run(once), theory.consensus_time(once))


def test_arrivals_are_shortest_paths_over_exponential_lengths():
    graph, rng = uneven_graph(60), np.random.default_rng(0)
    by_hand = rates_by_hand(graph)
    lengths = sparse.csr_array(np.triu(by_hand + by_hand.T))
    means, paths = 1 / lengths.data, []
    for _ in range(3000):
        lengths.data = rng.exponential(means)
        paths.append(csgraph.dijkstra(lengths, directed=False, indices=59))
    result = fmie.run(scenario(graph, "59", replicates=10_000))
    assert_agrees(result.arrival_time, np.hypot(result.arrival_sem, stats.sem(paths)), np.mean(paths, axis=0))
    assert stats.ks_2samp(result.consensus_time, np.max(paths, axis=1)).pvalue > 1e-3


@pytest.mark.filterwarnings("ignore:Please import `shift`:DeprecationWarning")
@pytest.mark.filterwarnings("ignore:invalid escape sequence:SyntaxWarning")  # in EoN's own docstrings
def test_one_use_spreads_like_an_epidemic_without_recovery_in_eon():
    import EoN

    graph, rng = uneven_graph(30), np.random.default_rng(0)
    by_hand = rates_by_hand(graph)
    contacts = nx.from_numpy_array(by_hand + by_hand.T)
    infections = [
        EoN.fast_SIR(contacts, 1, 0, initial_infecteds=[29], transmission_weight="weight", rng=rng)[0]
        for _ in range(2000)
    ]
    last = [times[-1] for times in infections]
    once = scenario(graph, "29", replicates=10_000, duration=30, frames=301, record=[])
    result = fmie.run(once)
    assert stats.ks_2samp(result.consensus_time, last).pvalue > 1e-3
    # The same test does tell a rate that is a tenth off.
    assert stats.ks_2samp(fmie.run(once.changed({"meetings.rate": 55})).consensus_time, last).pvalue < 1e-3

    infected = np.array([np.searchsorted(times, result.time[1:20], "right") / 30 for times in infections])
    error = infected.std(axis=0) * np.sqrt(1 / 2000 + 1 / 10_000)
    assert_agrees(result.agreement[1:20], error, infected.mean(axis=0))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("source", [UNEVEN, "cat-dog"])
def test_long_run_age_under_steady_uses(source, rule):
    steady = scenario(
        source, uses__environment="steady", memory__b=2, memory__age=0, duration=30, replicates=5000
    ).changed({"meetings.rule": rule, "meetings.rate": 0.5})
    age, error = network_age(fmie.run(steady))
    assert_agrees(age[-1], error[-1], theory.long_run_age(steady))


@pytest.mark.parametrize("used", ["0", "3", "7"])
def test_a_voter_wins_in_proportion_to_its_desirability(used):
    desirability = {str(k): 0.01 * (k + 2) for k in range(8)}
    once = scenario(
        UNEVEN, used, meetings__rule="voter", meetings__desirability=desirability, replicates=40_000
    )
    result = fmie.run(once)
    assert np.isfinite(result.consensus_time).all()
    # At time 100 the use is 100 old, and creation 200.
    age, error = network_age(result)
    odds = desirability[used] / sum(desirability.values())
    assert_agrees((200 - age[-1]) / 100, error[-1] / 100, odds)
    assert float(theory.voter_odds(once).sel(memory=used)) == pytest.approx(odds)


@pytest.mark.parametrize("rule", ["average", "token"])
def test_the_sum_is_conserved_in_a_single_run(rule):
    age, _ = network_age(fmie.run(scenario(UNEVEN, "7", meetings__rule=rule, duration=5, frames=11)))
    assert_allclose(age.sum("memory"), 700 + 8 * age.time)
    assert (age[1:].sel(memory="7") > age.time[1:]).any()


@pytest.mark.parametrize("rule", ["average", "token", "voter"])
def test_one_use_follows_the_mean_path(rule):
    once = scenario(UNEVEN, "7", meetings__rule=rule, duration=2, frames=5, replicates=20_000)
    age, error = network_age(fmie.run(once))
    head_start = theory.mean_path(rates_by_hand(UNEVEN), {7: 100}, age.time, rule=rule)
    assert_agrees(100 + age.time - age, error, head_start)


def test_a_token_ends_up_anywhere_alike():
    age, error = network_age(
        fmie.run(scenario(UNEVEN, "7", meetings__rule="token", duration=20, replicates=20_000))
    )
    assert_agrees((120 - age[-1]) / 100, error[-1] / 100, 1 / 8)


@pytest.mark.parametrize("rule", ["average", "token", "voter"])
@pytest.mark.parametrize("until", [None, 2.5, -4])
def test_mean_age_through_scripted_and_steady_uses(rule, until):
    script = [
        {"memory": k, "time": time} for k, time in ((1, -6), (2, -1), (7, 0), (0, 1), (3, 3.3), (4, 99))
    ]
    busy = scenario(
        UNEVEN, uses__script=script, uses__environment="steady", memory__b=10, memory__age=12, duration=5
    ).changed(
        {"uses.until": until, "meetings.rule": rule, "meetings.rate": 2, "frames": 6, "replicates": 10_000}
    )
    result = fmie.run(busy)
    assert_agrees(*network_age(result), theory.mean_age(busy))
    assert_allclose(theory.predictions(result).age, theory.mean_age(busy), atol=1e-12)
