"""Uses drawn at random."""

from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from process import twin
from scipy import stats

import fmie


def uses(environment, graph=None, **options):
    options = {"frames": 2, "record": [], "uses__environment": environment} | options
    return fmie.run(twin.scenario(graph=graph, **options))


def test_steady_uses_come_at_the_prior_mean_from_creation_on():
    result = uses("steady", duration=1e5, memory__age=1e5)
    expected = np.array([2e5 * 2 / b for b in twin.prior_rates(twin.uneven_graph()).values()])
    assert np.all(np.abs(np.bincount(result.use_memory) - expected) < 4 * expected**0.5)
    assert stats.kstest(result.use_time, stats.uniform(-1e5, 2e5).cdf).pvalue > 0.001


@pytest.mark.parametrize("environment", ["steady", "burrell", "walk"])
def test_until_ends_the_uses_and_changes_none_before(environment):
    whole, cut = uses(environment, memory__b=5), uses(environment, memory__b=5, uses__until=20)
    assert 0 < cut.sizes["use"] < whole.sizes["use"]
    np.testing.assert_array_equal(cut.use_time, whole.use_time[whole.use_time <= 20])


@pytest.mark.parametrize("environment", ["steady", "burrell", "walk"])
def test_the_meeting_rate_leaves_the_uses_as_they_were(environment):
    options = {"record": ["need"], "replicates": 3, "memory__b": 20}
    slow, fast = (uses(environment, meetings__rate=rate, **options) for rate in (1, 9))
    np.testing.assert_array_equal(slow.need.sel(condition="baseline"), fast.need.sel(condition="baseline"))
    assert not np.array_equal(slow.need, fast.need)


def test_the_walk_is_the_random_surfer():
    graph = nx.DiGraph([("a", "b"), ("b", "c"), ("b", "a"), ("c", "a"), ("c", "d")])
    result = uses("walk", graph, topology__damping=0.7, uses__walk_rate=200)
    assert abs(result.sizes["use"] - 40_000) < 4 * 200
    path = result.use_memory.values.tolist()
    visits, steps = Counter(path[:-1]), Counter(pairwise(path))
    for (here, there), chance in np.ndenumerate(nx.google_matrix(graph, 0.7)):
        assert stats.binomtest(steps[here, there], visits[here], chance).pvalue > 1e-4


def test_the_walk_starts_from_pagerank_at_the_default_rate():
    # Each memory is then used at the steady rate, so its chance of no use is nearly exp(−rate·t).
    result = uses("walk", "star:5", memory__age=0, duration=0.2, replicates=400_000, record=["age"])
    final, rate = result.sel(condition="baseline", time=0.2), 5 * 0.02 * result.pagerank
    assert np.all(np.abs(final.age + np.expm1(-rate * 0.2) / rate) < 4 * final.age_sem + 1e-5)


def test_burrell_uses_match_a_plain_simulation():
    rng, size = np.random.default_rng(0), 4000
    result = uses("burrell", f"ring:{size}", memory__prior="uniform", memory__b=2, meetings__rate=0)
    counts = []
    for rate, decay in zip(rng.gamma(2, 1 / 2, size), rng.exponential(1 / 2.5, size), strict=True):
        stretches = np.diff([0, *np.sort(rng.uniform(0, 200, rng.poisson(0.04 * 200))), 200])
        counts.append(rng.poisson(rate * np.sum(-np.expm1(-decay * stretches)) / decay))
    assert stats.ks_2samp(np.bincount(result.use_memory, minlength=size), counts).pvalue > 0.001


def test_burrell_shares_its_draw_with_sampled_desirability():
    options = {"memory__prior": "uniform", "memory__b": 1, "memory__alpha": 1e9, "meetings__rate": 0}
    result = uses("burrell", "ring:300", meetings__desirability="sampled", **options)
    mean = 200 * result.desirability
    assert np.all(np.abs(np.bincount(result.use_memory, minlength=300) - mean) < 5 * mean**0.5 + 2)


def test_the_baseline_is_calibrated_under_burrell():
    """Expected uses equal the integral of need, for the memories that seem most needed and for the rest."""
    options = {"memory__prior": "uniform", "memory__b": 20, "memory__age": 40, "meetings__rate": 0}
    result = uses("burrell", "ring:4000", duration=20, frames=201, record=["need"], **options)
    need = result.need.sel(condition="baseline")
    used = np.bincount(result.use_memory[result.use_time > 0], minlength=4000)
    surplus = used - need.integrate("time").values
    high = (need[0] > need[0].quantile(0.8)).values
    assert used[high].mean() > 1.5 * used[~high].mean()
    for group in (high, ~high):
        assert abs(surplus[group].mean()) < 4 * stats.sem(surplus[group])


def test_a_script_mixes_with_an_environment():
    alone, mixed = uses("steady"), uses("steady", uses__script=[{"memory": "h", "time": 3}])
    np.testing.assert_array_equal(mixed.use_time, np.sort([*alone.use_time.values, 3]))
