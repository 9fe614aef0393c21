"""Each model's numbers against a plain twin, and fmie's against a whole run."""

import numpy as np
import pytest
from scipy.special import softmax

import fmie
from fmie.fitting.lists import rivals
from fmie.fitting.lists.activation import similarity
from fmie.fitting.lists.choices import Thinning, choices_in, joined, next_choice
from fmie.fitting.lists.corpus import Said
from fmie.fitting.lists.learning import successions
from fmie.fitting.lists.luce import best_exponents, log_chances
from fmie.fitting.lists.meetings import revived
from fmie.fitting.lists.tasks import Task
from fmie.fitting.lists.tuning import stage_for

FLUENCY = Task("fluency", np.empty(0))


def said(*words, **more):
    return Said(0, 0, np.array(words, np.int64), np.ones(len(words)), **more)


def test_repeats_and_strangers_cue_but_are_not_scored():
    choices = joined(choices_in(FLUENCY, [said(2, 3, 2, 0)], np.array([[4.0, 1, 2, 0]])))
    assert choices.step.tolist() == [0, 3]
    assert choices.word.tolist() == [0, 1, 2, 0, 1]
    assert choices.word[choices.chosen].tolist() == [2, 0]
    assert choices.cues[1].tolist() == [2, 3, 2]


def test_the_study_order_is_the_first_uses():
    task, one = Task("free recall", np.arange(9.0)), said(1, studied=np.array([3, 1, 0, 2]))
    choice = next_choice(task, one, np.ones(4))
    assert choice.cues.tolist() == [[1, 2, 0]]
    assert dict(zip(choice.word, choice.terms[1], strict=True)) == {2: 1, 0: 2, 3: 4}


def test_speech_terms_count_a_words_own_uses():
    terms = next_choice(Task("speech", np.arange(9.0)), said(1, 0, 1, 2), np.ones(4)).terms
    assert terms[1].tolist() == [2, 1, 0, 0]
    assert np.expm1(terms[2]) * 25 == pytest.approx([3**-0.5, 4**-0.5 + 2**-0.5, 1, 0])


def test_successions_stay_within_a_list():
    counts = successions([said(0, 1, 2), said(1, 0, 0)], 3, (1, 0.5)).toarray()
    assert counts.tolist() == [[0, 2.5, 0.5], [2.5, 0, 1], [0.5, 1, 0]]


@pytest.mark.parametrize("thinning", [None, Thinning(0.7, 15, np.random.default_rng(1))])
def test_the_exponent_that_made_the_choices_is_found_even_when_thinned(thinning):
    rng, frequency = np.random.default_rng(0), 1 / np.arange(1.0, 201)
    lists = [said(*np.argsort(-1.3 * np.log(frequency) - rng.gumbel(size=200))[:15]) for _ in range(300)]
    choices = joined(choices_in(FLUENCY, lists, frequency[np.newaxis], thinning))
    assert best_exponents(choices, choices.terms[:1], fixed=choices.correction)[0] == pytest.approx(
        1.3, abs=0.05
    )
    uniform = log_chances(choices.offsets, np.zeros(len(choices.word)), choices.chosen)
    assert uniform == pytest.approx(-np.log(np.diff(choices.offsets)))


def test_only_the_freshest_news_counts_and_chances_are_interpolated():
    tables, cues = np.float32([0.1, 0.5, 0.9]).reshape(3, 1, 1), np.zeros((1, 2), np.int64)
    for times, (first, second) in {
        (1.0, 2.0): (0.1, 0.5),
        (0.5, 2.5): (0.05, 0.7),
        (2.0, 9.0): (0.5, 0.9),
    }.items():
        ratio = revived(tables, cues, np.array([times]), np.array([[100.0, 10]]), np.arange(2), cues[0, :1])
        assert ratio == pytest.approx(first * 100 + (1 - first) * (second * 10 + 1 - second))


def test_the_censored_walk_solves_the_absorbing_chain(animals):
    learned, words = animals.refit.speaker.stage.learned, [3, 17, 8, 17, 30, 5]
    choices = joined(choices_in(FLUENCY, [said(*words)], learned.frequency))
    setting = {"gain": 1, "fading": 0.5, "clock": 0, "balance": 0, "learning": 1, "power": 1, "onward": 0.9}
    found = np.expm1(rivals.censored_walk(stage_for(learned, [], 1), choices, repeats=False, **setting))
    weights, passed = learned.links(1).toarray(), [3, 17, 8, 30]
    moves = 0.9 * weights / weights.sum(axis=1, keepdims=True)
    first = np.linalg.solve(np.eye(4) - moves[np.ix_(passed, passed)], moves[passed])
    expected = np.delete(first[3] + 0.5 * first[1] + 0.25 * first[2], passed)
    assert found[choices.offsets[-2] :] == pytest.approx(expected, rel=1e-4, abs=1e-7)


def test_similarity_is_the_cosine_between_walks(animals):
    links, words = animals.graph.connectivity, np.arange(48)
    moves = links.toarray() / links.sum(axis=1)[:, np.newaxis]
    visits = sum(np.linalg.matrix_power(0.5 * moves, steps) for steps in range(4))
    visits /= np.linalg.norm(visits, axis=1, keepdims=True)
    assert similarity(links, words[5:9], words, 1, 0, 0.5) == pytest.approx(visits[5:9] @ visits.T, abs=1e-5)


def test_the_shuffled_graph_keeps_degrees(animals):
    real, shuffled = (animals.folds[0].learned.links(1, shuffled) > 0 for shuffled in (False, True))
    assert (real.sum(axis=0) == shuffled.sum(axis=0)).all()
    assert (real != shuffled).nnz > real.nnz / 2


def test_the_short_cuts_predict_as_a_whole_run_does(animals):
    """The run has every use, every older revival and the exact meetings."""
    words, (a, slope, _, gamma) = ["owl", "hawk", "cow", "pig", "goat"], animals.refit.speaker.tuned.exponents
    script = [{"memory": word, "time": time} for time, word in enumerate(words)]
    run = fmie.run(
        animals.scenario.changed({"uses.script": script, "duration": 5, "frames": 2, "replicates": 250})
    )
    need = run["need"].isel(time=-1)
    ratio = (need.sel(condition="network") / need.sel(condition="baseline")).to_series().drop(words)
    base = animals.responses["word"].value_counts()[ratio.index]
    alone = (a + slope * np.log(0.6)) * np.log(base)
    whole, ours = softmax(alone + gamma * np.log(ratio)), animals.next(words, among=ratio.index)
    lost, at_stake = (whole @ np.log2(whole / chances) for chances in (ours, softmax(alone)))
    assert lost < 0.1 * at_stake
