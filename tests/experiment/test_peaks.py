"""Peaks of need and priming: against the exact course on a complete graph, and against chance."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

import fmie
from fmie.experiment.priming.halves import CHOOSING, MEASURING, Halves
from fmie.experiment.summary import most_affected

SIZE, RATE = 200, 0.15


def run(name="priming", **changes):
    changes = {key.replace("__", "."): value for key, value in changes.items()}
    return fmie.run(fmie.load_scenario(name, {"frames": 2, "record": "need"} | changes))


def exact_ratio(time):
    """On a complete graph the number reached is a birth process, and all memories are alike."""
    reached = np.arange(1, SIZE + 1)
    births = reached * (SIZE - reached) * 2 * RATE * 0.02
    chances = linalg.expm(time * (np.diag(births[:-1], 1) - np.diag(births)))[0]
    revived = fmie.need([], 100 + time, revivals=[100]) / fmie.need([], 100 + time)
    return 1 + (revived - 1) * (chances @ (reached - 1)) / (SIZE - 1)


@pytest.mark.parametrize("change", [{"duration": 5000}, {"frames": 37}, {"duration": 7.3, "frames": 3}])
def test_a_peak_depends_on_neither_frames_nor_duration(change):
    usual, changed = (most_affected(run(**each), None) for each in ({}, change))
    assert usual["memory"].iloc[0] == "cat"
    xr.testing.assert_allclose(changed.to_xarray(), usual.to_xarray(), rtol=1e-9)


def test_a_peak_is_the_same_in_any_time_unit():
    days = most_affected(run(), None)
    scaled = {"memory__b": 2400, "memory__alpha": 60, "memory__beta": 0.04 / 24, "memory__age": 2400}
    hours = most_affected(run(duration=480, **scaled), None)
    np.testing.assert_allclose(hours["time"], 24 * days["time"])
    same = ["ratio", "control_ratio", "latency_ms", "recall"]
    np.testing.assert_allclose(hours[same], days[same], rtol=1e-6)


@pytest.mark.parametrize("replicates", [20, 200])
def test_the_interval_of_the_highest_peak_covers(replicates):
    graph = fmie.load_topology(f"complete:{SIZE}")
    options = {"topology__source": graph, "uses__script__0__memory": 0, "meetings__rate": RATE}
    tops = [
        next(most_affected(run(seed=s, replicates=replicates, **options), 1).itertuples()) for s in range(60)
    ]
    truth = {time: exact_ratio(time) for time in {top.time for top in tops}}
    errors = np.array([top.ratio - truth[top.time] for top in tops])
    covered = np.abs(errors) <= 1.96 * np.array([top.ratio_sem for top in tops])
    assert covered.sum() >= stats.binom.ppf(0.001, len(tops), 0.95)
    assert abs(errors.mean()) < 3 * stats.sem(errors)


def test_the_peak_of_a_group_is_the_exact_one():
    options = {"topology__source": f"complete:{SIZE}", "uses__script__0__memory": 0, "meetings__rate": RATE}
    result = run(replicates=1000, **options)
    peak = max(map(exact_ratio, np.arange(4, 10, 0.5)))
    assert abs(result.distance_peak_ratio.item() - peak) < 3 * result.distance_peak_ratio_sem.item()


def test_a_use_like_any_other_primes_nothing():
    """Every leaf of a star raises every other leaf alike."""
    options = {"topology__source": "star:30", "uses__script__0__memory": 7, "meetings__rate": 200}
    results = [run(seed=seed, replicates=40, **options) for seed in range(40)]
    assert all(result.peak_ratio.median() > 2 for result in results)
    assert sum(bool(result.primed.any()) for result in results) <= stats.binom.ppf(0.999, len(results), 0.025)


def test_the_control_is_the_mean_of_runs_with_each_unrelated_use():
    options = {"topology__source": "ring:9", "memory__prior": "uniform", "meetings__rate": 20}
    target = run(uses__script__0__memory=0, replicates=1000, **options).sel(memory="1")
    at_peak = options | {"duration": target.peak_time.item(), "replicates": 2000}
    needs = [
        run(uses__script__0__memory=other, **at_peak).need.sel(memory="1")[:, -1] for other in range(3, 9)
    ]
    expected = np.mean([network / baseline for network, baseline in needs])
    assert abs(target.control_ratio - expected) < 3.5 * target.control_ratio_sem
    assert target.primed


def test_each_of_several_uses_has_its_peaks():
    times = run("competition", replicates=200, duration=20).peak_time
    assert times.sel(memory="meows") < 10 < times.sel(memory="barks")


def test_a_peak_is_the_highest_mean_that_does_not_rest_on_a_few_arrivals():
    ratios = np.ones((2, 200, 3))
    ratios[:, :4, 0] = 1000
    ratios[0, :100, 1], ratios[0, :, 2] = 20, 3
    ratios[:, 1::2] = [1, 1, 5000]  # the measuring half has no say
    halves = Halves(2, 3)
    halves.add(slice(0, 2), 0, ratios)
    assert halves.peaks().tolist() == [1, 0]


@given(first=st.integers(0, 5), count=st.integers(4, 30), seed=st.integers(0, 99))
def test_halves_hold_the_means_of_even_and_odd_replicates(first, count, seed):
    ratios = np.random.default_rng(seed).uniform(0.5, 3, (3, count, 4))
    halves = Halves(3, 4)
    halves.add(slice(0, 3), first, ratios[:, :2])
    halves.add(slice(0, 3), first + 2, ratios[:, 2:])
    even, odd = ratios[:, first % 2 :: 2], ratios[:, 1 - first % 2 :: 2]
    np.testing.assert_allclose(halves.at(CHOOSING, 1).mean, even[..., 1].mean(axis=1))
    np.testing.assert_allclose(halves.at(MEASURING, 1).mean, odd[..., 1].mean(axis=1))
    assert np.all(halves.at(MEASURING, 1).sem >= stats.sem(odd[..., 1], axis=1) * (1 - 1e-9))
