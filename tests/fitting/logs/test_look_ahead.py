"""Whatever happens from a window's opening on, no model's prediction for that window may change."""

from dataclasses import replace

import numpy as np
import pytest

from fmie.fitting.logs.baseline import baseline_predictor
from fmie.fitting.logs.cueing import read_context
from fmie.fitting.logs.link import fit_link
from fmie.fitting.logs.network import Network
from fmie.fitting.logs.rivals import Rivals
from fmie.fitting.logs.study import Study
from fmie.prediction.windows import Windows
from fmie.process.histories import replicate_histories
from fmie.process.setup import Uses, prepare
from fmie.scenario import load_scenario

SPLIT, CHANGE, END = 20, 30, 40


def readings(seed, age, whole_days):
    """Every model's readings, on uses that depend on the seed only from time CHANGE on."""
    past, future = np.random.default_rng(0), np.random.default_rng(seed)
    memory = np.append(past.integers(0, 22, 120), future.integers(0, 22, 60))
    time = np.concatenate(
        [np.sort(past.uniform(0, CHANGE, 120)), [CHANGE] * 5, np.sort(future.uniform(CHANGE, END, 55))]
    )
    setup = prepare(load_scenario({"duration": END, "memory": {"age": age}}))
    setup = replace(setup, given=Uses(memory, np.floor(time) if whole_days else time))
    uses, windows = replicate_histories(setup).baseline, Windows(1.0, END, age)
    study = Study(windows, windows.used(uses), SPLIT, top=5, seed=0, threads=1)
    rivals, network = Rivals(study, uses), Network(study, setup)
    predictors = {
        "frequency": rivals.fit_frequency()[0],
        "recency": rivals.recency,
        "ACT-R": rivals.fit_lagged_activation()[0],
        "baseline": baseline_predictor(uses, np.ones(22), windows, (2, 100, 2.5, 0.04)),
        "network": network.predictor(network.histories(5.0), 0.5),
    }
    found = {name: study.read(predictor, lambda done: None) for name, predictor in predictors.items()}
    return study, found | {"context": read_context(study, setup.topology)}


@pytest.mark.parametrize(("age", "whole_days"), [(0.0, True), (33.3, True), (5.0, False)])
def test_no_prediction_depends_on_its_own_window_or_a_later_one(age, whole_days):
    (study, first), (other, second) = (readings(seed, age, whole_days) for seed in (1, 2))
    assert (study.used[:, [CHANGE]] != other.used[:, [CHANGE]]).nnz
    known = CHANGE - SPLIT + 1
    for name, one in first.items():
        two = second[name]
        assert one.later[:, :known] == pytest.approx(two.later[:, :known], abs=1e-6), name
        assert np.abs(one.later[:, known] - two.later[:, known]).max() > 0.01, name
        links = fit_link(one.earlier, study.sample), fit_link(two.earlier, other.sample)
        assert links[0](one.earlier) == pytest.approx(links[1](two.earlier), abs=1e-6), name
