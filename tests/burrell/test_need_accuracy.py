"""Need against reference values, closed forms and methods that share no code with it."""

import json
from pathlib import Path

import numpy as np
import pytest
from burrell.slow_need import slow_posterior
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import expm
from scipy.stats import poisson

import fmie
from fmie.burrell.adaptive.grids import Adaptive
from fmie.burrell.adaptive.nodes import Nodes, Shelf
from fmie.burrell.adaptive.pending import Chain, most_pending
from fmie.burrell.histories import Events
from fmie.burrell.numerics.precision import FULL

CASES = json.loads(Path(__file__).with_name("need.json").read_text())
KEYS = "uses", "at", "revivals", "coupling", "v", "b", "alpha", "beta"


def log_uniform(low, high):
    return st.floats(np.log(low), np.log(high)).map(np.exp)


@pytest.mark.parametrize("case", CASES, ids=[f"{i}-{case['family']}" for i, case in enumerate(CASES)])
def test_reference_cases(case):
    found = fmie.posterior(**{key: case[key] for key in KEYS})
    assert_allclose(found.need, case["need"], rtol=3e-4)
    assert_allclose(found.log_likelihood, case["log_likelihood"], atol=1e-3)


@settings(max_examples=12)
@given(
    uses=st.lists(st.floats(0, 1), max_size=5),
    revivals=st.lists(st.floats(0, 1), max_size=3),
    at=st.floats(0.5, 15),
    coupling=st.sampled_from([0.3, 1.0]),
    v=st.floats(1.5, 5),
    b=log_uniform(5, 1e4),
    alpha=log_uniform(2.5, 30),
    beta=log_uniform(1e-3, 0.3),
)
def test_agrees_with_the_slow_method(uses, revivals, at, **prior):
    uses, revivals = at * np.array(uses), at * np.array(revivals)
    found = fmie.posterior(uses, at, revivals=revivals, **prior)
    need, likelihood, desirability, decay = slow_posterior(uses, at, revivals=revivals, **prior)
    assert_allclose([found.need, found.desirability, found.decay], [need, desirability, decay], rtol=1e-3)
    assert found.log_likelihood == pytest.approx(likelihood, abs=1e-3)


@settings(max_examples=20)
@given(
    gaps=st.lists(log_uniform(1e-3, 1e3), max_size=12),
    silence=log_uniform(1e-3, 1e5),
    v=log_uniform(0.1, 20),
    b=log_uniform(1e-4, 1e6),
    alpha=log_uniform(0.5, 100),
    beta=log_uniform(1e-3, 1),
)
def test_fixed_rules_agree_with_adaptive_grids(gaps, silence, v, b, alpha, beta):
    uses = np.cumsum(gaps)
    events = Events.of(uses, np.ones(len(uses), bool), beta, 1.0)
    adaptive = Adaptive(v, b * beta, alpha * beta, 0.0, FULL)
    expected = beta * adaptive.read(events, np.array([len(uses)]), np.array([silence * beta]))[0, 0, 0]
    found = fmie.need(uses, sum(gaps) + silence, v=v, b=b, alpha=alpha, beta=beta)
    assert 0 < found == pytest.approx(expected, rel=5e-4)


def dense_chain(lam, delta, events, elapsed):
    pending = np.arange(int(lam / delta + 10 * np.sqrt(lam / delta)) + 30)
    law = poisson.pmf(pending, lam / delta)
    generator = law - np.diag(pending * delta + 1)
    state = law
    for gap, is_use in zip(events.gap, events.is_use, strict=True):
        state = state @ expm(generator * gap)
        revived = events.coupling * state.sum() * law + (1 - events.coupling) * state
        state = np.append((state * pending * delta)[1:], 0) if is_use else revived
    state = state @ expm(generator * elapsed)
    return np.log(state.sum()), delta * (state @ pending) / state.sum()


def chain(lam, delta, events, elapsed, horizon=None):
    most = most_pending(events.use_time, lam / delta, delta, FULL.chain_nats)
    filtered = Chain(lam, delta, horizon or events.time[-1] + elapsed, most, FULL.chain_nats)
    return filtered.read(events, np.array([len(events.gap)]), np.array([elapsed]))[:, 0]


EVENTS = Events.of(np.array([0.1, 0.1, 0.3, 2.0, 2.5, 9.0]), np.array([1, 1, 0, 1, 0, 1], bool), 1.0, 0.4)


@pytest.mark.parametrize(("lam", "delta"), [(1e-3, 50.0), (0.5, 0.01), (13.0, 0.12), (40.0, 8.0)])
@pytest.mark.parametrize("elapsed", [0.0, 0.2, 30.0])
def test_chain_matches_the_matrix_exponential(lam, delta, elapsed):
    assert_allclose(chain(lam, delta, EVENTS, elapsed), dense_chain(lam, delta, EVENTS, elapsed), rtol=1e-8)


@pytest.mark.parametrize(("lam", "delta"), [(3.0, 1e-3), (60.0, 0.05)])
def test_keeping_every_few_states_changes_nothing(lam, delta):
    assert_allclose(chain(lam, delta, EVENTS, 4.0), chain(lam, delta, EVENTS, 4.0, horizon=1e9), rtol=1e-9)


def test_chain_recovers_a_weight_below_the_smallest_float():
    # With 1,000 uses pending, the likely way to stay silent is to have drawn none and not be revived.
    likelihood, need = chain(2000.0, 2.0, Events.of(np.empty(0), np.empty(0, bool), 1.0, 1.0), 40.0)
    assert likelihood == pytest.approx(-1000 - 40, abs=0.01)
    assert need == pytest.approx(1, rel=1e-6)


def test_collocation_doubts_itself_where_it_is_wrong():
    lam, delta = (grid.ravel() for grid in np.meshgrid(np.geomspace(0.01, 30, 8), np.geomspace(0.01, 30, 8)))
    queries = EVENTS.queries(np.array([6]), np.array([3.0]), 0.0)
    likelihood, _, doubt = Nodes(lam, delta, 1e4, 1.0, Shelf((9, 12)), 0).estimate(EVENTS, queries)[:, 0]
    error = np.abs(likelihood - [chain(*node, EVENTS, 3.0)[0] for node in zip(lam, delta, strict=True)])
    assert error.max() > 1
    assert np.median(error) < 1e-6
    assert np.all(np.minimum(error, 0.2) < doubt + 1e-9)


def test_a_peak_among_failed_collocations_is_found():
    # Busy spells between long silences: only the chain can filter these at the posterior's peak.
    uses = np.concatenate([start + np.arange(50.0) for start in (0, 300, 480, 900)])
    at, v, b, alpha, beta = 1100.0, 0.2, 8.0, 300.0, 0.005
    events = Events.of(uses, np.ones(len(uses), bool), beta, 1.0)
    nodes = [(lam, delta) for lam in np.geomspace(90, 500, 28) for delta in np.geomspace(2, 12, 24)]
    likelihood, need = np.transpose([chain(*node, events, (at - uses[-1]) * beta) for node in nodes])
    lam, delta = np.transpose(nodes)
    log_weight = likelihood + v * np.log(lam) + np.log(delta) - beta * (b * lam + alpha * delta)
    expected = beta * np.average(need, weights=np.exp(log_weight - log_weight.max()))
    assert fmie.need(uses, at, v=v, b=b, alpha=alpha, beta=beta) == pytest.approx(expected, rel=1e-3)


def test_a_long_silence_can_hand_the_lead_to_a_distant_peak():
    uses, silences, prior = np.linspace(0.05, 3.2, 48), np.array([100.0, 200.0]), (9.1, 0.25, 5.1)
    events = Events.of(uses, np.ones(48, bool), 1.0, 1.0)
    found = Adaptive(*prior, 0.0, FULL).read(events, np.array([48, 48]), silences)[0, :, 0]
    fixed = fmie.need(uses, 3.2 + silences, v=prior[0], b=prior[1], alpha=prior[2], beta=1)
    assert_allclose(found, fixed, rtol=3e-4)


def test_a_huge_burst_is_put_down_to_fast_decay():
    # Need is (v + n)/(b + exposure). Slow decay would make the exposure 5, and fast decay nearly 0.
    assert 1002 / 101.5 < fmie.need(np.full(1000, 5.0), 5) < 1002 / 100


def test_a_burst_too_large_for_the_chain_is_refused():
    with pytest.raises(fmie.InputError, match="too many uses close together"):
        fmie.need(np.full(40_000, 5.0), 5)


@pytest.mark.parametrize("count", [0, 3, 40, 10_000])
def test_without_decay_need_is_equation_11(count):
    uses, at = np.linspace(0, 1e-2, count), [5e-3, 2e-2]
    found = fmie.need(uses, at, b=0.1, alpha=1e5, beta=1)
    assert_allclose(found, fmie.equation_11(uses, at, b=0.1), rtol=2e-4)


@pytest.mark.parametrize("uses", [[], [1, 2, 6]])
def test_without_revivals_need_is_equation_10_averaged_over_decay(uses):
    at, v, b, alpha = 8.0, 2, 10, 2.5
    decay = np.geomspace(1e-7, 20, 400)
    exposure = b - np.expm1(-decay * at) / decay
    weight = decay * np.exp(-decay * (alpha + sum(uses))) / exposure ** (v + len(uses))
    expected = np.average([fmie.equation_10(uses, at, decay=one, b=b) for one in decay], weights=weight)
    assert fmie.need(uses, at, b=b, beta=4e-6) == pytest.approx(expected, rel=5e-4)


def test_the_papers_sampler_agrees():
    samples = [fmie.sample_need([1, 2], 32, runs=20_000, seed=seed) for seed in range(10)]
    assert abs(np.mean(samples) - fmie.need([1, 2], 32)) < 4 * np.std(samples, ddof=1) / np.sqrt(10)


@pytest.mark.parametrize(("v", "b"), [(0.01, 1e-9), (0.01, 1e9), (100, 1e-3), (100, 1e9)])
@pytest.mark.parametrize("alpha", [1e-5, 1e5])
def test_corners_of_the_range(v, b, alpha):
    found = fmie.need([1, 1, 1.5], [0, 1e-12, 2, 2e9], v=v, b=b, alpha=alpha, beta=1)
    assert found[0] == pytest.approx(v / b, rel=1e-3)
    assert np.all((found > 0) & np.isfinite(found))
