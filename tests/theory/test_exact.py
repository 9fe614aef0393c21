"""The exact results against closed forms, and against slow recursions that share no code with them."""

from functools import cache

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import linalg, sparse
from theory.graphs import scenario, uneven_graph

import fmie
from fmie import InputError, theory


def harmonic(k):
    return (1 / np.arange(1, k + 1)).sum()


def meeting_at(graph, pair_rate):
    return nx.to_scipy_sparse_array(graph) * (pair_rate / 2)


def plain_lifetime(rates, stop, first, target=None):
    """Mean time until a set that j enlarges by k at rates[j, k] is stopped, holds `target`, or is whole."""

    @cache
    def remaining(members):
        if target in members or (len(members) == len(stop) and not stop.any()):
            return 0.0
        joins = {k: sum(rates[j, k] for j in members) for k in range(len(stop)) if k not in members}
        total = sum(joins.values()) + sum(stop[j] for j in members)
        return (1 + sum(rate * remaining(members | {k}) for k, rate in joins.items() if rate)) / total

    return remaining(frozenset([first]))


@st.composite
def rate_matrices(draw):
    """Strongly connected, with rates by kind of memory, so that twins and near twins are common."""
    kinds = draw(st.lists(st.integers(0, 2), min_size=2, max_size=6))
    by_kind = np.reshape(draw(st.lists(st.sampled_from([0, 1, 1, 2.5]), min_size=9, max_size=9)), (3, 3))
    rates = by_kind[np.ix_(kinds, kinds)].astype(float)
    rates[0, :] += 1
    rates[:, 0] += 0.5
    rates[-1, 1] += draw(st.sampled_from([0, 0, 1e-3]))
    np.fill_diagonal(rates, 0)
    return rates


@pytest.mark.parametrize("n", [2, 7, 300])
def test_closed_forms_of_the_consensus_time(n):
    for graph, expected in (
        (nx.complete_graph(n), 2 * harmonic(n - 1) / n),
        (nx.star_graph(n - 1), harmonic(n - 1)),
        (nx.path_graph(n), n - 1),
    ):
        assert theory.consensus_time(meeting_at(graph, 0.4), 0) == pytest.approx(expected / 0.4)


@given(rate_matrices(), st.sampled_from(["min", "pull"]))
def test_spread_and_long_run_equal_the_plain_recursion(rates, rule):
    n, copying = len(rates), rates + rates.T if rule == "min" else rates
    none, uses = np.zeros(n), np.r_[0, np.ones(n - 2), 0.3]
    assert theory.consensus_time(rates, 1, rule=rule) == pytest.approx(plain_lifetime(copying.T, none, 1))
    assert_allclose(
        theory.arrival_times(rates, 1, rule=rule), [plain_lifetime(copying.T, none, 1, k) for k in range(n)]
    )
    assert_allclose(
        theory.long_run_age(rates, uses, rule=rule), [plain_lifetime(copying, uses, k) for k in range(n)]
    )


@given(rate_matrices())
def test_voter_odds_are_where_the_mean_path_ends(rates):
    ends = theory.mean_path(rates, {1: 1}, 200, rule="voter")
    assert_allclose(ends, float(theory.voter_odds(rates)[1]), rtol=1e-8)


def test_voter_odds_of_a_scenario_equal_those_of_its_matrix_in_each_component():
    graph = nx.disjoint_union(uneven_graph(), nx.path_graph(3))
    graph.add_node(11)
    nx.set_edge_attributes(graph, {link: 2 for link in graph.edges if link[0] > 7}, "weight")
    topology = fmie.load_topology(graph)
    odds = theory.voter_odds(scenario(topology))
    assert_allclose(odds, theory.voter_odds(topology.connectivity.toarray() * topology.pagerank))
    assert_allclose(np.bincount(topology.component, odds), 1)


def test_no_value_wins_between_two_memories_that_never_copy():
    assert not theory.voter_odds([[0, 0, 0], [1, 0, 1], [0, 0, 0]]).any()
    assert theory.voter_odds([[0, 0], [1, 0]]).values.tolist() == [1, 0]


@pytest.mark.parametrize("n", [8, 400])
def test_the_mean_path_of_average_is_the_matrix_exponential(n):
    graph = uneven_graph(n)
    values, times = np.random.default_rng(0).random(n), [0, 0.01, 0.01, 0.07]
    laplacian = nx.laplacian_matrix(graph).toarray()
    expected = [linalg.expm(-time * laplacian / 2) @ values for time in times]
    assert_allclose(theory.mean_path(meeting_at(graph, 1), values, times), expected, rtol=1e-9)


@pytest.mark.parametrize("rule", ["voter", "average", "token"])
def test_mean_ages_settle_at_the_long_run_age(rule):
    steady = scenario(uneven_graph(), uses__environment="steady", meetings__rule=rule)
    assert_allclose(theory.mean_age(steady, 5000)[0], theory.long_run_age(steady))


@pytest.mark.parametrize("rule", ["min", "pull", "voter", "average", "token"])
def test_a_component_that_is_never_used_ages_without_end(rule):
    rates = linalg.block_diag(np.ones((2, 2)), np.ones((2, 2)), 0)
    ages = theory.long_run_age(rates, {0: 1, 4: 0.5}, rule=rule).values
    assert np.isfinite(ages[:2]).all() and ages[2:].tolist() == [np.inf, np.inf, 2]


def test_spread_stays_in_its_component_and_follows_the_direction_of_calls():
    rates = linalg.block_diag([[0, 2], [0, 0]], 0)
    assert theory.arrival_times(rates, 1, rule="pull").values.tolist() == [0.5, 0, np.inf]
    assert [theory.consensus_time(rates, start, rule="pull") for start in range(3)] == [np.inf, 0.5, 0]


@pytest.mark.parametrize("n", [5, 2000])
def test_spectral_gap_of_a_ring(n):
    gap = theory.spectral_gap(meeting_at(nx.cycle_graph(n), 3))
    assert gap == pytest.approx(3 * (2 - 2 * np.cos(2 * np.pi / n)), rel=1e-8)


def test_spectral_gap_of_uneven_and_broken_graphs():
    graph = uneven_graph(650)
    assert theory.spectral_gap(meeting_at(graph, 1)) == pytest.approx(nx.laplacian_spectrum(graph)[1])
    assert theory.spectral_gap(np.eye(3)) == theory.spectral_gap([[0]]) == 0


def test_a_scenario_gives_its_rates_names_and_clock():
    late = scenario("path:4", memory__prior="uniform", uses__script=[{"memory": 3, "time": 7}])
    assert_allclose(theory.pair_rates(late).data, 2 * 50 * 2 / 100)
    assert theory.consensus_time(late) == pytest.approx(7 + 3 / 2)
    assert theory.consensus_time(late, rule="pull") == pytest.approx(7 + 3)
    assert float(theory.arrival_times(late, "0").sel(memory="2")) == pytest.approx(1)


@pytest.mark.parametrize(
    "call",
    [
        lambda: theory.consensus_time(scenario("scale-free:300:m=3", "0")),
        lambda: theory.long_run_age(scenario("scale-free:300:m=3"), 1),
        lambda: theory.spectral_gap(scenario("ring:13000")),
        lambda: theory.mean_age(scenario("ring:13000", meetings__rate=1e6), rule="token"),
    ],
)
def test_what_is_too_large_is_refused(call):
    with pytest.raises(theory.TooLargeError, match=r"fmie\.run"):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.spectral_gap(np.ones((2, 3))), "square"),
        (lambda: theory.spectral_gap([["a"]]), "Row 0, column 0 of the matrix: .a. is not a number"),
        (lambda: theory.spectral_gap(-sparse.eye_array(2)), "negative"),
        (lambda: theory.consensus_time(np.ones((2, 2))), "start"),
        (lambda: theory.consensus_time(scenario("cat-dog")), "no single use"),
        (lambda: theory.consensus_time("priming", "dgo"), "Did you mean 'dog'"),
        (lambda: theory.consensus_time("priming", rule="voter"), "min, pull"),
        (lambda: theory.consensus_time(scenario("ring:3", "0", meetings__desirability="decay")), "own"),
        (lambda: theory.spectral_gap(scenario("ring:3", interventions=[{"time": 1, "rate": 2}])), "interv"),
        (lambda: theory.long_run_age("priming"), "steady"),
        (lambda: theory.long_run_age("priming", -1), "negative"),
        (lambda: theory.long_run_age("priming", [1, 2]), "each of the 22"),
        (lambda: theory.mean_age(scenario("ring:3", uses__environment="walk"), rule="token"), "walk"),
        (lambda: theory.mean_path(np.ones((2, 2)), [0, 1], [2, 1]), "ascending"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
