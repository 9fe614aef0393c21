"""The same run, told in days and in hours, predicts the same behaviour."""

import numpy as np
import pytest

import fmie
from fmie.retrieval import (
    free_recall,
    in_context,
    latency,
    need_scale,
    needs,
    recall_probability,
    search,
    study_list,
)


def in_units(per_day):
    """Times and b are multiplied, and rates divided. Meetings follow v/b, so they keep their `rate`."""
    memory = {"b": 100 * per_day, "alpha": 2.5 * per_day, "beta": 0.04 / per_day, "age": 100 * per_day}
    changes = {f"memory.{key}": value for key, value in memory.items()}
    return fmie.load_scenario("priming", changes | {"duration": 4 * per_day, "frames": 3, "replicates": 4})


@pytest.fixture(scope="module")
def results():
    return fmie.run(in_units(1)), fmie.run(in_units(24))


def test_need_itself_is_a_rate(results):
    days, hours = results
    assert (need_scale(days), need_scale(hours)) == pytest.approx((1, 24))
    np.testing.assert_allclose(days.need.values, 24 * hours.need.values, rtol=2e-3)


@pytest.mark.parametrize("behaviour", [latency, recall_probability])
@pytest.mark.parametrize(
    "part",
    [
        lambda result: result,
        lambda result: result.need.sel(memory="cat", condition="network"),
        needs,
        lambda result: needs(result).nlargest(3),
        lambda result: in_context(result, 3),
        lambda result: in_context(needs(result), 30, equation=2),
        lambda result: result.need.values * need_scale(result),
    ],
)
def test_behaviour_from_a_result(results, behaviour, part):
    days, hours = (np.asarray(behaviour(part(result))) for result in results)
    np.testing.assert_allclose(hours, days, rtol=4e-3)


def test_search(results):
    days, hours = (search(result, "cat") for result in results)
    assert days.found and hours.payoff == days.payoff
    np.testing.assert_allclose(hours.inspected, days.inspected, rtol=2e-3)


def test_behaviour_from_a_live_model():
    days, hours = fmie.MemoryNetwork(in_units(1)), fmie.MemoryNetwork(in_units(24))
    days.run_until(2)
    hours.run_until(48)
    for behaviour in (latency, recall_probability, lambda model: search(model).inspected):
        np.testing.assert_allclose(behaviour(hours), behaviour(days), rtol=4e-3)


def test_each_point_of_a_sweep_has_its_own_scale():
    swept = fmie.sweep(in_units(1), {"memory.b": [100, 400]}, keep=["need"])
    alone = fmie.run(in_units(1).changed({"memory.b": 400}))
    for source in (swept, swept.need):
        np.testing.assert_allclose(latency(source).sel({"memory.b": 400}), latency(alone), rtol=1e-6)


def test_need_from_a_saved_result(results, tmp_path):
    days, hours = results
    saved = fmie.open_result(fmie.save_result(hours, tmp_path / "hours", report=False))
    np.testing.assert_allclose(latency(saved.need).values, latency(days.need).values, rtol=4e-3)


def test_free_recall():
    study = study_list(8, 1, subjects=10)
    halved = free_recall(study, seconds_per_unit=1, b=200, alpha=5, beta=0.02)
    np.testing.assert_allclose(halved.recall, free_recall(study, seconds_per_unit=2).recall, atol=5e-3)
