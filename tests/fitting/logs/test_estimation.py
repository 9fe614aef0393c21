import numpy as np
import pytest
from scipy import optimize, sparse

from fmie.fitting.logs.estimation import estimate
from fmie.fitting.logs.link import total_loss
from fmie.fitting.logs.sample import draw_sample
from fmie.fitting.parameters import Estimate

TRUTH = {"v": 0.8, "b": 80.0}
WIDE = {"v": (0.01, 100), "b": (0.1, 1e5)}


def gamma_poisson(seed, share=1.0):
    """Burrell's model without decay, whose chance of silence has a closed form."""
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.gamma(TRUTH["v"], 1 / TRUTH["b"], (600, 1)), (600, 80))
    sample = draw_sample(sparse.csr_array(counts > 0), np.full(600, share), 2500, rng)
    window = sample.cells.window
    before = counts.cumsum(axis=1)[sample.cells.memory, window - 1]
    return sample, lambda x: np.log((x[0] + before) * np.log1p(1 / (x[1] + window)))


def fitted(sample, predict, bounds=WIDE):
    return estimate(predict, sample, [np.array([3.0, 20.0, 1.0])[: len(bounds)]], bounds, lambda done: None)


def test_the_estimate_is_the_maximum_that_a_plain_search_finds():
    sample, predict = gamma_poisson(0)
    plain = optimize.minimize(lambda x: total_loss(predict(np.exp(x)), sample), [0, 4], method="Nelder-Mead")
    found = fitted(sample, predict)
    assert [each.value for each in found.values()] == pytest.approx(np.exp(plain.x), rel=0.03)
    assert [each.remark for each in found.values()] == ["", ""]


@pytest.mark.parametrize("share", [1.0, 0.5])
def test_intervals_cover_and_are_not_needlessly_wide(share):
    found = np.array(
        [[each[:3] for each in fitted(*gamma_poisson(seed, share)).values()] for seed in range(50)]
    )
    value, low, high = np.log(np.moveaxis(found, 2, 0).clip(1e-9))
    truth = np.log(list(TRUTH.values()))
    assert np.mean((low < truth) & (truth < high)) > 0.95 - 2.5 * np.sqrt(0.95 * 0.05 / 50)
    assert (np.median(high - low, axis=0) < 1.6 * 2 * 1.96 * value.std(axis=0)).all()


def test_a_bound_is_reported():
    found = fitted(*gamma_poisson(0), {"v": (2, 100), "b": WIDE["b"]})
    assert found["v"].value == pytest.approx(2, rel=0.05)
    assert (found["v"].remark, found["v"].low) == ("at a bound", 0)


def test_a_parameter_without_effect_is_poorly_determined():
    found = fitted(*gamma_poisson(0), WIDE | {"idle": (1e-3, 1e3)})
    assert found["idle"] == Estimate(pytest.approx(1, rel=0.5), 0, np.inf, False)
    assert [each.remark for each in found.values()] == ["", "", "poorly determined"]


def test_numerical_jumps_do_not_pass_for_information():
    sample, predict = gamma_poisson(0)
    jumps = np.random.default_rng(0).normal(0, 0.01, len(sample.used))
    found = fitted(sample, lambda x: predict(x) + jumps * (x[2] > 1.03), WIDE | {"idle": (1e-3, 1e3)})
    assert found["idle"].remark == "poorly determined"
