import numpy as np
import pytest
from scipy import sparse

from fmie.fitting.logs.link import fit_link, linked_loss, total_loss
from fmie.fitting.logs.sample import draw_sample, memory_chances
from fmie.prediction.predictor import Cells
from fmie.prediction.scores import chance


@pytest.fixture(scope="module")
def world():
    rng = np.random.default_rng(0)
    log_hazard = rng.normal(-4, 1.5, (300, 1)) + rng.normal(0, 0.5, (300, 400))
    return log_hazard, sparse.csr_array(rng.random(log_hazard.shape) < chance(log_hazard))


def at(values, sample):
    return values[sample.cells.memory, sample.cells.window]


def test_a_small_log_is_taken_whole(world):
    sample = draw_sample(world[1], np.ones(300), 10**6, np.random.default_rng(0))
    assert np.array_equal(sample.used.reshape(300, 399), world[1].toarray()[:, 1:])
    assert (sample.weight == 1).all()


def test_a_weighted_sample_estimates_the_whole_loss_without_bias(world):
    log_hazard, used = world
    rng = np.random.default_rng(1)
    whole = draw_sample(used, np.ones(300), 10**6, rng)
    samples = [draw_sample(used, np.linspace(0.2, 1, 300), 3000, rng) for _ in range(60)]
    losses = [total_loss(at(log_hazard, sample), sample) for sample in samples]
    assert max(len(sample.used) for sample in samples) < len(whole.used) / 10
    assert abs(np.mean(losses) - total_loss(at(log_hazard, whole), whole)) < 3.5 * np.std(losses) / np.sqrt(
        60
    )


@pytest.mark.parametrize("distort", [lambda x: x, lambda x: 0.4 * x + 7, lambda x: 3 * np.arcsinh(x + 2)])
def test_the_link_undoes_any_rising_distortion(world, distort):
    sample = draw_sample(world[1], np.ones(300), 10**6, np.random.default_rng(0))
    truth = at(world[0], sample)
    assert linked_loss(distort(truth), sample) == pytest.approx(total_loss(truth, sample), abs=20)
    levels = np.array([-4.0, -3, -2, -1])
    assert fit_link(distort(truth), sample)(distort(levels)) == pytest.approx(levels, abs=0.15)


def test_a_constant_score_is_linked_to_the_base_rate(world):
    sample = draw_sample(world[1], np.ones(300), 10**6, np.random.default_rng(0))
    link = fit_link(np.full(len(sample.used), 3.0), sample)
    assert chance(link(np.array([3.0]))) == pytest.approx(sample.used.mean(), rel=1e-3)


def test_later_windows_follow_each_memorys_own_cells():
    cells = (
        Cells(0, np.array([0, 1, 3, 3, 4]), np.array([2, 1, 3, 2])).part(range(1, 4)).followed_by(range(5, 7))
    )
    assert cells.window.tolist() == [1, 3, 5, 6, 5, 6, 2, 5, 6]
    assert cells.memory.tolist() == [1, 1, 1, 1, 2, 2, 3, 3, 3]


def test_memories_are_drawn_within_a_budget_unless_all_fit():
    counts = np.random.default_rng(0).geometric(0.05, 5000) - 1
    assert (memory_chances(counts, 1, 1e6) == 1).all()
    chances = memory_chances(counts, 1, 10_000)
    assert chances @ (counts + 1) == pytest.approx(10_000, rel=0.1)
    assert chances.min() > 0
    assert memory_chances(np.full(100, 5000), 1, 10_000).sum() >= 60


def test_beyond_the_scores_it_saw_the_link_keeps_its_slope(world):
    sample = draw_sample(world[1], np.ones(300), 10**6, np.random.default_rng(0))
    link = fit_link(3 * at(world[0], sample), sample)
    assert np.diff(link(link.knots[-1] + np.array([1.0, 2.0]))) == pytest.approx(1 / 3, abs=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_the_link_has_no_step_above_the_highest_score_that_was_used(seed):
    """Such a step would punish every model whose scores go on rising in the later part, as ACT-R's do."""
    rng = np.random.default_rng(seed)
    score = rng.normal(-2.5, 0.5, (20, 80))
    used = (rng.random(score.shape) < chance(score)) & (score < -1.4)
    sample = draw_sample(sparse.csr_array(used), np.ones(20), 10**6, rng)
    link = fit_link(at(score, sample), sample)
    assert (np.diff(link(np.linspace(-2.5, -1, 100))) > 0).all()
