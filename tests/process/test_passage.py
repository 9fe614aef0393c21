import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from process.passage_twin import adopted_law, chain, complete
from scipy import sparse

from fmie import InputError
from fmie.process.passage import Network, adoptions, chances, common, rough_chances
from fmie.process.passage.network import ROUND


def rates_of(graph, rate=1.0):
    return nx.to_scipy_sparse_array(graph, sorted(graph), dtype=float) * rate


def from_one(rates, prime, targets, delay, **keys):
    targets = np.asarray(targets)
    return chances(Network(rates, **keys), [np.atleast_1d(prime).tolist()], 0 * targets, targets, delay)


def agrees(found, exact, within):
    assert (abs(found.mean - exact) <= 4.5 * found.sem + 1e-12 * exact).all()
    assert (found.sem <= within * exact).all()


def tangle(seed, size, one_way=False):
    random = np.random.default_rng(seed)
    rates = np.exp(random.normal(-1, 1.2, (size, size))) * (random.random((size, size)) < 0.6)
    np.fill_diagonal(rates, 0)
    return sparse.csr_array(rates if one_way else np.triu(rates) + np.triu(rates).T)


@pytest.mark.parametrize("delay", [0.01, 1, 12])
def test_far_along_a_path_chances_are_right_in_relative_terms(delay):
    rates = np.random.default_rng(0).uniform(0.3, 2, 59)
    found = from_one(sparse.diags_array([rates, rates], offsets=[1, -1]), 0, range(1, 60), delay)
    agrees(found, chain(rates, delay), 0.08)


@pytest.mark.parametrize("delay", [0.1, 2])
def test_in_a_tree_only_the_one_route_counts(delay):
    tree = nx.random_labeled_tree(200, seed=1)
    hops = nx.shortest_path_length(tree, 0)
    exact = chain(np.ones(40), delay)[[hops[target] - 1 for target in range(1, 200)]]
    agrees(from_one(rates_of(tree), 0, range(1, 200), delay), exact, 0.03)


def test_a_busy_hub_does_not_hide_a_long_tail():
    graph = nx.star_graph(500)
    nx.add_path(graph, [0, *range(501, 516)])
    agrees(from_one(rates_of(graph), 1, range(501, 516), 2), chain(np.ones(16), 2)[1:], 0.08)


def test_a_long_strong_route_is_not_lost_beside_a_feeble_link():
    graph = nx.path_graph(18)
    graph.add_edge(0, 17, weight=1e-14)
    agrees(from_one(rates_of(graph), 0, [17], 2), chain(np.ones(17), 2)[-1], 0.02)


@pytest.mark.parametrize(("size", "meetings"), [(6, 0.01), (6, 3), (40, 1), (40, 4), (200, 3), (200, 7)])
def test_complete_graphs_have_no_bias(size, meetings):
    rate = meetings / (size - 1)
    found = from_one(rates_of(nx.complete_graph(size), rate), 0, range(1, 6), 1, samples=4096)
    agrees(found, complete(size, rate, 1), 0.05)


@settings(max_examples=20)
@given(st.integers(0, 999), st.booleans(), st.sampled_from([0.05, 0.7, 4]), st.sampled_from([[0], [0, 1]]))
def test_small_graphs_follow_the_master_equation(seed, one_way, delay, primes):
    rates = tangle(seed, 6, one_way)
    exact = [adopted_law(rates, [(0, prime, 1) for prime in primes], delay, target)[1] for target in range(6)]
    agrees(from_one(rates, primes, range(6), delay), np.array(exact), 0.05)


@pytest.mark.parametrize(("interval", "delay"), [(0.5, 0.3), (2, 0.02), (0.02, 0.05), (1, 0)])
@pytest.mark.parametrize(("primes", "one_way"), [([0, 1, 2], False), ([0, 3, 0], True)])
def test_every_history_after_several_primes_follows_the_master_equation(primes, one_way, interval, delay):
    rates, uses = tangle(3, 5, one_way), [(k * interval, prime, k + 1) for k, prime in enumerate(primes)]
    found = adoptions(Network(rates), primes, interval, delay, np.arange(5))
    exact = np.array([adopted_law(rates, uses, 2 * interval + delay, target) for target in range(5)])
    worths = np.array([0, 1, 30, 10, 900, 400, 200, 100])
    agrees(found.mean(worths[found.stamps]), exact @ worths, 0.06)
    agrees(found.reached(), exact[:, 1:].sum(axis=1), 0.03)


@pytest.mark.parametrize("meetings", [0.5, 3, 6])
def test_errors_are_those_of_the_estimates(meetings):
    """On separate copies of one graph, so that every pair has the same chance and its own luck."""
    size, copies = 40, 300
    rates = sparse.block_diag([rates_of(nx.complete_graph(size), meetings / (size - 1))] * copies)
    first = np.arange(copies) * size
    found = chances(Network(rates), first[:, np.newaxis].tolist(), np.arange(copies), first + 1, 1)
    scores = (found.mean - complete(size, meetings / (size - 1), 1)) / found.sem
    assert scores.std() < 1.3
    assert scores.std() > 0.8 or np.median(found.sem / found.mean) < 0.017  # there the error is at its floor
    assert np.mean(abs(scores) < 2.2) > 0.9


def test_only_exact_values_have_no_error():
    rates = sparse.block_diag([rates_of(nx.path_graph(3))] * 2)
    assert np.array(from_one(rates, 0, [0, 4], 1)).tolist() == [[1, 0], [0, 0]]
    assert np.array(from_one(rates, 0, [0, 1], 0)).tolist() == [[1, 0], [0, 0]]
    flooded = from_one(rates, 0, [2], 500)
    assert flooded.mean == 1
    assert 0 < flooded.sem < 1e-3


@pytest.mark.parametrize("delay", [0.3, 0.9])
def test_a_pair_depends_on_the_seed_but_not_on_threads_or_other_pairs(delay, monkeypatch):
    rates = rates_of(nx.barabasi_albert_graph(3000, 3, seed=0))
    network, primes = Network(rates), [[k] for k in range(3000)]
    prime, target = np.random.default_rng(0).integers(0, 3000, (2, 80))
    whole = np.array(chances(network, primes, prime, target, delay))
    monkeypatch.setattr(common, "_HELD_AT_ONCE", 50_000)
    assert (np.array(chances(network, primes, prime, target, delay, threads=3)) == whole).all()
    assert (np.array(from_one(rates, prime[7], target[[7]], delay)) == whole[:, [7]]).all()
    assert from_one(rates, prime[7], target[[7]], delay, seed=1).mean != whole[0, 7]


def test_more_samples_give_smaller_errors():
    rates = rates_of(nx.complete_graph(150), 0.02)
    few, many = (
        from_one(rates, 0, range(1, 30), 1, samples=count).sem.mean() for count in (ROUND, 16 * ROUND)
    )
    assert many == pytest.approx(few / 4, rel=0.3)


def test_rough_chances_are_near_small_ones():
    rates = rates_of(nx.karate_club_graph(), 0.01)
    rough = rough_chances(Network(rates), [[k] for k in range(20)], np.arange(34), 1)
    assert rough[19] == pytest.approx(from_one(rates, 19, range(34), 1).mean, rel=0.2)


def test_a_trial_too_long_to_sample_is_refused():
    with pytest.raises(InputError, match="Shorten the delay"):
        from_one(rates_of(nx.path_graph(3)), 0, [1], 1e9)
