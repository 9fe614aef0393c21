import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

from fmie.burrell import Histories
from fmie.prediction import calibration_table, score_table
from fmie.prediction.intervals import Interval, ratio_interval, share_interval
from fmie.prediction.scores import Scores, Tally, score_dataset
from fmie.prediction.windows import Windows, default_width
from fmie.prediction.wording import verdict


def scores_of(chance, used, top, size):
    log_hazard, order = np.log(-np.log1p(-chance)), range(len(used))
    parts = [slice(start, start + size) for start in range(0, len(used), size)]
    return Scores.of((Tally.of(log_hazard[p], used[p], order[p], top) for p in parts), top)


@given(st.integers(0, 99), st.integers(1, 40), st.integers(1, 30))
def test_scores_match_their_definitions_however_the_memories_are_chunked(seed, top, size):
    rng = np.random.default_rng(seed)
    chance = rng.uniform(0.001, 0.999, (30, 12))
    used = rng.random(chance.shape) < chance
    scores = scores_of(chance, used, top, size)
    assert scores.bits == pytest.approx(-stats.bernoulli.logpmf(used, chance).sum(axis=0) / np.log(2))
    assert scores.hits.tolist() == [used[np.argsort(-chance[:, w])[:top], w].sum() for w in range(12)]
    assert set(scores.picks) == {min(top, 30)}
    assert scores.calibration.sum(axis=1) == pytest.approx([chance.size, chance.sum(), used.sum()])


def test_tied_predictions_gain_nothing_from_the_order_of_memories():
    used = np.zeros((1000, 3), bool)
    used[:100] = True
    for ordered in (used, used[::-1]):
        assert scores_of(np.full(used.shape, 0.1), ordered, 100, 300).hits.max() < 10 + 4 * 3


def test_the_true_chances_are_calibrated_and_beat_distorted_ones():
    rng = np.random.default_rng(1)
    chance = 10 ** rng.uniform(-3, -0.5, (500, 200))
    used = rng.random(chance.shape) < chance
    scores = {"true": scores_of(chance, used, 10, 100), "doubled": scores_of(2 * chance, used, 10, 100)}
    result = score_dataset(scores, "model", "doubled", 1.0, 200, 10)
    table = score_table(result).set_index("model")
    assert table.loc["true", "log_loss_gain_low"] > 0
    assert table.loc["true", "hit_rate_gain"] == 0
    bins = calibration_table(result).query("model == 'true'")
    assert (abs(bins["observed"] - bins["predicted"]) < 4 * np.sqrt(bins["predicted"] / bins["count"])).all()


def test_intervals_cover_when_windows_are_correlated():
    rng = np.random.default_rng(2)
    noise = signal.lfilter([1], [1, -0.8], rng.normal(size=(1000, 1000)))
    counts = rng.poisson(5, noise.shape).astype(float)
    _, low, high = np.transpose([ratio_interval(2 * n + e, n) for e, n in zip(noise, counts, strict=True)])
    assert np.mean((low < 2) & (high > 2)) == pytest.approx(0.95, abs=3 * np.sqrt(0.95 * 0.05 / 1000))
    # Taking the windows as independent would not have done.
    assert np.mean(abs(noise.mean(axis=1)) < 1.96 * noise.std(axis=1) / np.sqrt(1000)) < 0.6


def test_uses_in_a_single_block_give_no_interval():
    counts = np.zeros(100)
    counts[3] = 2
    assert np.isnan(ratio_interval(np.ones(100), counts).low)


@pytest.mark.parametrize(
    ("gain", "words"),
    [
        ((0.2, 0.1, 0.3), "better than B, by 0.200 bits per use (95% interval 0.100 to 0.300)"),
        ((-0.2, -0.3, -0.1), "worse than B, by 0.200 bits per use (95% interval 0.100 to 0.300)"),
        ((0.002, -0.1, 0.3), "does not clearly differ"),
        ((0, 0, 0), "as well as"),
        ((0.2, np.nan, np.nan), "too few uses"),
    ],
)
def test_verdicts(gain, words):
    assert words in verdict("A", "B", Interval(*gain))


@given(st.sampled_from([1, 7, 0.1, 1 / 24, 1 / 3]), st.integers(1, 5000))
def test_a_use_stamped_on_an_edge_falls_after_its_prediction(width, k):
    used = Windows(width, 6000, 100.0).used(histories([k / (1 / width) + 100], [k * width + 100]))
    assert used.indices.tolist() == [k, k]


def test_repeats_in_a_window_count_once_and_uses_outside_not_at_all():
    used = Windows(1.0, 3, 1.0).used(histories([2, 2.5], [0.5, 3.9, 4]))
    assert used.toarray().tolist() == [[False, True, False], [False, False, True]]


def histories(*uses):
    time = np.concatenate(uses)
    return Histories(
        np.cumsum([0, *map(len, uses)]), time, np.ones(len(time), bool), time, np.ones(len(uses))
    )


@pytest.mark.parametrize(
    ("span", "stamps", "width"),
    [
        (100, [], 1),
        (2, [], 0.01),
        (20, np.arange(20).repeat(3), 1),
        (700, np.arange(0, 700, 7).repeat(3), 7),
        (1e6, [], 200),
        (100, [3, 50], 1),
        (20, np.arange(21), 1),
    ],
)
def test_default_width(span, stamps, width):
    assert default_width(span, np.array(stamps, float)) == pytest.approx(width)


def test_independent_replicates_give_students_interval():
    values = np.random.default_rng(0).normal(size=(7, 1))
    _, low, high = ratio_interval(values, np.ones_like(values))
    assert (low, high) == pytest.approx(stats.ttest_1samp(values.ravel(), 0).confidence_interval())


def test_intervals_cover_when_both_replicates_and_stretches_of_time_differ():
    rng = np.random.default_rng(3)
    draws = rng.normal(size=(1000, 4, 1)) + rng.normal(size=(1000, 1, 10))
    _, low, high = np.transpose([ratio_interval(each, np.ones((4, 10))) for each in draws])
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=3 * np.sqrt(0.95 * 0.05 / 1000))


@pytest.mark.parametrize("hits", [0, 2, 10])
def test_a_share_without_spread_gets_wilsons_interval(hits):
    _, low, high = share_interval(np.full(20, float(hits)), np.full(20, 10.0))
    assert (low, high) == pytest.approx(stats.binomtest(20 * hits, 200).proportion_ci(method="wilson"))
