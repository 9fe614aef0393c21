import numpy as np
import pytest

import fmie
from fmie.retrieval import free_recall, recall_probability, study_list
from fmie.support.errors import InputError


def expected_rehearsals(length, steps_per_item, buffer, chance):
    """A word survives each later one with probability 1 − 1/buffer, once the buffer is full."""
    stays = [
        sum((1 - 1 / buffer) ** max(0, now - max(word, buffer - 1)) for now in range(word, length))
        for word in range(length)
    ]
    return chance * steps_per_item * np.array(stays)


@pytest.mark.parametrize(
    ("seconds", "options"),
    [(2, {}), (1, {"buffer": 2, "rehearsal": 0.7}), (0.3, {"step": 0.1}), (1, {"buffer": 20})],
)
def test_rehearsals_match_the_closed_form(seconds, options):
    counts = study_list(12, seconds, subjects=4000, **options).rehearsals
    expected = expected_rehearsals(
        12, seconds / options.get("step", 1), options.get("buffer", 4), options.get("rehearsal", 0.2)
    )
    assert (np.abs(counts.mean(axis=0) - expected) < 4 * counts.std(axis=0) / np.sqrt(4000)).all()


def test_certain_rehearsal_gives_known_histories():
    study = study_list(2, 1.5, subjects=1, rehearsal=1)
    assert study.times.tolist() == [1, 2, 3, 0.5, 1.5]
    prior = {"v": 1, "b": 50, "alpha": 2, "beta": 0.1}
    curve = free_recall(study, seconds_per_unit=2, delay=5, threshold=-4, noise=0.3, **prior)
    need = [fmie.need([0.5, 1, 1.5], 4, **prior), fmie.need([0.25, 0.75], 3.25, **prior)]
    assert curve.need.tolist() == pytest.approx(need, rel=1e-3)
    assert curve.recall.values == pytest.approx(recall_probability(need, threshold=-4, noise=0.3), rel=1e-2)


def test_primacy_needs_rehearsal_and_recency_does_not():
    rehearsed = free_recall(study_list(10, 2, subjects=200)).recall
    assert rehearsed[1] > rehearsed[5] + 0.1 and rehearsed[10] > rehearsed[5] + 0.1
    assert free_recall(study_list(10, 2, subjects=2, rehearsal=0)).recall.is_monotonic_increasing


def test_a_list_that_ends_before_the_first_step_has_no_rehearsals():
    assert free_recall(study_list(3, 0.1, subjects=2)).rehearsals.tolist() == [0, 0, 0]


def test_the_seed_decides_the_rehearsals():
    first, again, other = (study_list(8, 1, seed=seed).rehearsals for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize(
    "options",
    [
        {"length": 0},
        {"length": 2.5},
        {"seconds_per_item": 0},
        {"rehearsal": 2},
        {"subjects": 10**9},
        {"seed": -1},
    ],
)
def test_bad_input_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        study_list(**{"length": 10, "seconds_per_item": 1} | options)
