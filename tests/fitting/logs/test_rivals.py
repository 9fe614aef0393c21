import numpy as np
import pytest

import fmie
from fmie.burrell import Histories
from fmie.fitting.logs import baseline
from fmie.fitting.logs.cueing import read_context, with_context
from fmie.fitting.logs.rivals import Rivals
from fmie.fitting.logs.study import Readings, Study
from fmie.prediction.predictor import Cells
from fmie.prediction.windows import Windows
from fmie.retrieval import CueStrengths


def study_of(used):
    memory, time = np.nonzero(used)
    offsets, time = np.searchsorted(memory, np.arange(len(used) + 1)), time.astype(float)
    uses = Histories(offsets, time, np.ones(len(time), bool), time, np.ones(len(used)))
    windows = Windows(1.0, used.shape[1])
    return Study(windows, windows.used(uses), used.shape[1] * 3 // 4, top=3, seed=0, threads=1), uses


def test_frequency_is_equation_11_and_recency_ranks_by_the_last_use():
    used = np.zeros((4, 12), bool)
    used[1, [0, 2, 3]] = used[2, 7] = used[3, 5] = True
    rivals = Rivals(*study_of(used))
    frequency = rivals.frequency(Cells.grid(range(1, 3), range(1, 12)), v=0.5, b=7).reshape(2, -1)
    for row, uses in zip(frequency, ([0, 2, 3], [7]), strict=True):
        assert np.exp(row) == pytest.approx(fmie.equation_11(uses, np.arange(1, 12) - 1e-6, v=0.5, b=7))
    assert np.argsort(rivals.recency(Cells.grid(range(4), range(9, 10)))).tolist() == [0, 1, 3, 2]


def test_act_r_recovers_the_decay_of_uses_that_follow_it():
    rng = np.random.default_rng(0)
    used = np.zeros((300, 160), bool)
    used[:, 0] = True
    for day in range(1, 160):
        used[:, day] = rng.random(300) < 0.002 + 0.12 * used[:, :day] @ (day - np.arange(day) + 0.5) ** -0.8
    used[:, 0] = False
    assert Rivals(*study_of(used)).fit_activation()[1]["decay"] == pytest.approx(0.8, abs=0.25)


def test_context_is_the_factor_of_the_last_windows_uses_and_helps_when_uses_follow_it():
    topology, rng = fmie.load_topology("small-world:40:k=4:p=0.1"), np.random.default_rng(0)
    strengths, used = CueStrengths(topology.connectivity, topology.names), np.zeros((40, 600), bool)
    for day in range(1, 600):
        factor = strengths.log_factors(used[:, day - 1][None])[0]
        used[:, day] = rng.random(40) < -np.expm1(-0.05 * np.exp(0.5 * (factor - factor.mean())))
    study, _ = study_of(used)
    context = read_context(study, topology)
    day = study.split + int(np.argmax(used[:, study.split - 1 :].sum(axis=0)[:-1]))
    expected = np.log(strengths.factor([topology.names[i] for i in np.flatnonzero(used[:, day - 1])]))
    assert np.ptp(context.later[:, day - study.split] - expected) < 1e-5
    flat = Readings(np.zeros_like(context.earlier), np.zeros_like(context.later))
    cued, _ = with_context(study, flat, context)
    assert study.judge(cued).scores.log_loss_gain(study.judge(flat).scores).low > 0


def test_the_baseline_allows_for_one_row_a_day_and_a_long_log_is_fitted_in_two_stages(monkeypatch):
    rng = np.random.default_rng(0)
    study, uses = study_of(rng.random((80, 60)) < rng.gamma(20, 0.5 / 20, (80, 1)))
    monkeypatch.setattr(baseline, "_FIRST_BUDGET", 500)
    v, b, alpha, beta = (
        each.value for each in baseline.fit_baseline(study, uses, np.ones(80), lambda x: None).values()
    )
    need = fmie.need(np.arange(0, 40, 2), 41, v=v, b=b, alpha=alpha, beta=beta)
    # Read as Poisson counts, a row on half of all days would mean a rate of log 2 = 0.69.
    assert need == pytest.approx(0.5, abs=0.05)
