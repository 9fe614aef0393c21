"""Need against reference values, closed forms and methods that share no code with it."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from burrell.slow_need import slow_posterior
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import expm
from scipy.special import gammaln
from scipy.stats import poisson

import fmie
from fmie.burrell import Prior
from fmie.burrell.adaptive.grids import Adaptive
from fmie.burrell.adaptive.method import method_for
from fmie.burrell.numerics.precision import FULL
from fmie.burrell.numerics.quadrature import gamma_rule
from fmie.burrell.numerics.quantity import Quantity

CASES = json.loads(Path(__file__).with_name("need.json").read_text())
KEYS = "uses", "at", "revivals", "coupling", "v", "b", "alpha", "beta"


def log_uniform(low, high):
    return st.floats(np.log(low), np.log(high)).map(np.exp)


def on_adaptive_grids(uses, at, revivals=(), coupling=1.0, *, v, b, alpha, beta):
    """Return need by the method for long histories, and its filters."""
    time = np.concatenate((revivals, uses))
    order, at = np.argsort(time, kind="stable"), np.atleast_1d(np.asarray(at, float))
    seen = time[order].searchsorted(at, "right")
    elapsed = at - np.append(0, time[order])[seen]
    adaptive = Adaptive(
        Prior(float(v), float(alpha * beta), 1.0, float(coupling)), float(b * beta), 0.0, False
    )
    need = adaptive.read(Quantity.NEED, time[order], order >= len(revivals), seen, elapsed, float(beta))
    return beta * need, adaptive


@pytest.mark.parametrize("case", CASES, ids=[f"{i}-{case['family']}" for i, case in enumerate(CASES)])
def test_reference_cases(case):
    found = fmie.posterior(**{key: case[key] for key in KEYS})
    assert_allclose(found.need, case["need"], rtol=3e-4)
    assert_allclose(found.log_likelihood, case["log_likelihood"], atol=1e-3)
    assert_allclose(on_adaptive_grids(**{key: case[key] for key in KEYS})[0], case["need"], rtol=3e-4)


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
    assert_allclose(on_adaptive_grids(uses, at, revivals, **prior)[0], need, rtol=1e-3)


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
    (expected,), _ = on_adaptive_grids(uses, sum(gaps) + silence, v=v, b=b, alpha=alpha, beta=beta)
    found = fmie.need(uses, sum(gaps) + silence, v=v, b=b, alpha=alpha, beta=beta)
    assert 0 < found == pytest.approx(expected, rel=5e-4)


def dense_chain(lam, delta, time, is_use, at, coupling):
    """Return the log-likelihood and need of one node, from every count of pending uses."""
    pending = np.arange(int(lam / delta + 10 * np.sqrt(lam / delta)) + 30)
    law = poisson.pmf(pending, lam / delta)
    generator = law - np.diag(pending * delta + 1)
    state, scale, passing = law, 0.0, cache(lambda gap: expm(generator * gap))
    for gap, used in zip(np.diff(time, prepend=0).round(12), is_use, strict=True):
        state = state @ passing(gap)
        revived = coupling * state.sum() * law + (1 - coupling) * state
        state = np.append((state * pending * delta)[1:], 0) if used else revived
        state, scale = state / state.sum(), scale + np.log(state.sum())
    state = state @ passing(at - time[-1])
    return scale + np.log(state.sum()), delta * (state @ pending) / state.sum()


@pytest.mark.parametrize(
    ("time", "is_use", "coupling"),
    [
        ([0.1, 0.1, 0.3, 2.0, 2.5, 9.0], [1, 1, 0, 1, 0, 1], 0.4),
        (np.arange(1, 61) / 20, np.arange(60) % 7 < 2, 1.0),  # runs of sure revivals are read from a table
        (np.arange(1, 201) / 50, np.ones(200), 1.0),  # counts above 40 are interpolated
    ],
)
@pytest.mark.parametrize("elapsed", [0.0, 0.2, 30.0])
def test_chains_match_the_matrix_exponential(time, is_use, coupling, elapsed):
    time, is_use, at = np.array(time), np.array(is_use, bool), time[-1] + elapsed
    _, adaptive = on_adaptive_grids(time[is_use], at, time[~is_use], coupling, v=2, b=0.05, alpha=0.3, beta=1)
    nodes = adaptive._nodes[: adaptive._status["nodes"][0]]
    lam, delta = nodes["settled"]["lam"], nodes["settled"]["delta"]
    matter = np.flatnonzero((nodes["log_weight"] > nodes["log_weight"].max() - 10) & (lam < 150 * delta))
    for i in matter[np.linspace(0, len(matter) - 1, 4, dtype=int)]:
        likelihood, need = dense_chain(lam[i], delta[i], time, is_use, at, coupling)
        # A tenth of the bound on need is the filter's part of the error; the rest is the grid's.
        assert nodes["log_weight"][i] - nodes["log_prior"][i] == pytest.approx(likelihood, abs=1e-4)
        assert nodes["gain"][i] == pytest.approx(need, rel=1e-4)


@pytest.mark.parametrize(("rough", "error"), [(False, 3e-10), (True, 2e-6)])
def test_poles_give_the_exponential_on_the_whole_line(rough, error):
    poles, x = method_for(rough).poles, np.append(0, np.geomspace(1e-3, 1e9, 500))[:, None]
    poles = poles[poles["reach"] == np.inf]
    assert_allclose(
        (poles["residue"] / (poles["pole"] + x)).real.sum(1), np.exp(-x[:, 0]), rtol=0, atol=error
    )


@settings(max_examples=15)
@given(least=st.floats(1, 30), spread=st.floats(1.1, 2.2), ratio=log_uniform(2, 50))
def test_rules_in_desirability_give_the_gamma_function(least, spread, ratio):
    nodes, log_weights = gamma_rule(least, least * spread, ratio, FULL)
    shape, rate = np.random.default_rng(0).uniform((least, 0), (least * spread, 1), (200, 2)).T[:, :, None]
    terms = log_weights + shape * np.log(nodes * ratio**rate) - nodes * ratio**rate - gammaln(shape)
    assert_allclose(np.exp(terms).sum(1), 1, rtol=2 * FULL.tolerance)


def test_a_weight_below_the_smallest_float_is_recovered():
    # With 2,000 uses pending, the likely way to stay silent is for them to have come at once. Need is then
    # the rate of revivals, each of which brings a use.
    uses = np.random.default_rng(0).exponential(0.5, 2000)
    assert fmie.need(uses, 40, b=1e-4, alpha=0.5, beta=1) == pytest.approx(1, rel=1e-4)


def test_a_peak_among_failed_collocations_is_found():
    # Busy spells between long silences. The value is from the exact chain on a dense grid.
    uses = np.concatenate([start + np.arange(50.0) for start in (0, 300, 480, 900)])
    assert fmie.need(uses, 1100, v=0.2, b=8, alpha=300, beta=0.005) == pytest.approx(0.00525352, rel=1e-3)


def test_a_long_silence_can_hand_the_lead_to_a_distant_peak():
    uses, at = np.linspace(0.05, 3.2, 48), np.array([103.2, 203.2])
    prior = {"v": 9.1, "b": 0.25, "alpha": 5.1, "beta": 1}
    assert_allclose(on_adaptive_grids(uses, at, **prior)[0], fmie.need(uses, at, **prior), rtol=3e-4)


def test_a_host_of_close_revivals_adds_up_no_error():
    uses, revivals = np.linspace(0, 0.08, 16), np.linspace(0, 0.09, 300)
    found = fmie.need(uses, 0.09, revivals=revivals, v=15, b=20, alpha=18, beta=0.004)
    assert found == pytest.approx(fmie.equation_11(uses, 0.09, v=15, b=20), rel=3e-4)


@pytest.mark.parametrize("count", [1000, 40_000])
def test_a_huge_burst_is_put_down_to_fast_decay(count):
    # Need is (v + n)/(b + exposure). Slow decay would make the exposure 5, and fast decay nearly 0.
    assert (count + 2) / 101.5 < fmie.need(np.full(count, 5.0), 5) < (count + 2) / 100


@pytest.mark.parametrize(("count", "at"), [(1000, 3.0), (10_000, 6.0)])
def test_a_decaying_burst_is_equation_10_averaged_over_decay(count, at):
    uses = -2.5 * np.log1p(-(np.arange(count) + 0.5) / count)
    uses, decay = uses[uses < at], np.linspace(0.1, 0.8, 2000)
    exposure = 0.01 - np.expm1(-decay * at) / decay
    log_weight = -decay * (2.5 + uses.sum()) - (2 + len(uses)) * np.log(exposure)
    need = (2 + len(uses)) * np.exp(-decay * at) / exposure
    expected = np.average(need, weights=np.exp(log_weight - log_weight.max()))
    assert fmie.need(uses, at, b=0.01, beta=4e-6) == pytest.approx(expected, rel=3e-4)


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
