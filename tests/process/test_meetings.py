"""Who meets whom, and when."""

from collections import Counter

import numpy as np
import pytest
from process import twin
from scipy import stats

import fmie
from fmie.process.rates import meeting_rates

GRAPH = twin.uneven_graph()
PRIOR = {name: 2 / b for name, b in twin.prior_rates(GRAPH).items()}


@pytest.mark.parametrize(
    ("options", "desirability", "normalize"),
    [
        ({}, PRIOR, True),
        ({"meetings__normalize": False}, PRIOR, False),
        ({"memory__prior": "uniform", "memory__v": 3}, dict.fromkeys(GRAPH, 0.03), True),
        ({"meetings__desirability": {"a": 0.1, "d": 0}}, PRIOR | {"a": 0.1, "d": 0}, True),
    ],
)
def test_each_ordered_pair_meets_at_its_rate(options, desirability, normalize):
    seen = Counter(
        tuple(pair) for _, *pair in twin.meetings_of(twin.scenario(meetings__rate=1000, **options))
    )
    expected = {
        pair: 100 * rate for pair, rate in twin.call_rates(GRAPH, desirability, 1000, normalize).items()
    }
    assert set(seen) == {pair for pair, mean in expected.items() if mean}
    assert all(abs(seen[pair] - mean) <= 4 * mean**0.5 for pair, mean in expected.items())


def test_the_rate_matrix_is_the_twins():
    topology = fmie.load_topology(GRAPH)
    rates = meeting_rates(topology.connectivity, np.array([PRIOR[name] for name in topology.names]), rate=3)
    found = {(topology.names[i], topology.names[j]): rate for (i, j), rate in rates.todok().items()}
    assert found == pytest.approx(twin.call_rates(GRAPH, PRIOR, 3))


def test_gaps_are_independent_exponentials():
    times = [time for time, *_ in twin.meetings_of(twin.scenario(meetings__rate=2000))]
    gaps = np.diff([0, *times]) * sum(twin.call_rates(GRAPH, PRIOR, 2000).values())
    assert len(gaps) > 40_000
    assert stats.kstest(gaps, "expon").pvalue > 0.001
    assert abs(np.corrcoef(gaps[:-1], gaps[1:])[0, 1]) < 4 / len(gaps) ** 0.5


@pytest.mark.parametrize("rate", [0.1, 40, 1e4, 1e12])
def test_the_count_is_poisson_even_when_meetings_are_only_counted(rate):
    counts = fmie.run(
        twin.scenario(meetings__rate=rate, replicates=4000, frames=2, record=[])
    ).meetings.values
    mean = 100 * sum(twin.call_rates(GRAPH, PRIOR, rate).values())
    scores = (counts - mean) / mean**0.5
    assert abs(scores.mean()) < 4 / len(counts) ** 0.5
    assert abs(scores.var() - 1) < 4 * ((2 + 1 / mean) / len(counts)) ** 0.5


def test_a_graph_too_large_for_the_cache_meets_along_its_links_by_weight():
    links = fmie.load_topology("grid:240x240").connectivity.tocoo()
    links.data = 1.0 + 2 * (abs(links.row - links.col) == 1)
    seen = twin.meetings_of(twin.scenario(graph=links, duration=5, memory__prior="uniform", record=[]))
    steps = Counter(abs(int(caller) - int(callee)) for _, caller, callee in seen)
    assert set(steps) == {1, 240}
    assert stats.binomtest(steps[1], len(seen), 0.75).pvalue > 0.001


@pytest.mark.parametrize(
    ("choice", "v", "law"),
    [
        ("sampled", 2, stats.gamma(2, scale=0.01)),
        ("sampled", 0.3, stats.gamma(0.3, scale=0.01)),
        ("decay", 2, stats.expon(scale=0.4)),
    ],
)
def test_drawn_desirability_follows_its_prior_and_sets_the_rates(choice, v, law):
    options = {"memory__prior": "uniform", "memory__v": v, "meetings__desirability": choice}
    result = fmie.run(twin.scenario(graph="ring:5000", frames=2, record=[], **options))
    assert stats.kstest(result.desirability, law.cdf).pvalue > 0.001
    mean = 2 * 100 * result.desirability.sum().item()
    assert abs(result.meetings.item() - mean) < 4 * mean**0.5


def test_each_replicate_draws_its_own_desirability():
    options = {"memory__prior": "uniform", "meetings__desirability": "sampled", "meetings__rate": 1e9}
    result = fmie.run(twin.scenario(graph="path:2", replicates=2000, frames=2, record=[], **options))
    assert stats.kstest(result.meetings / 1e11, stats.gamma(4, scale=0.01).cdf).pvalue > 0.001


def test_weights_as_counts_or_proportions_give_the_same_run():
    links = fmie.load_topology(GRAPH).connectivity
    first, second = (fmie.run(twin.scenario([(0, "0")], links * scale, replicates=5)) for scale in (1, 64))
    np.testing.assert_array_equal(first.need, second.need)
