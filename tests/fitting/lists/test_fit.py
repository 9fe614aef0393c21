import numpy as np
import pandas as pd
import pytest
from fitting.lists.made_up_lists import HABITAT, WORDS, animal_lists, recall_lists
from scipy import stats

import fmie
from fmie import InputError

LISTS = animal_lists([3] * 16)


@pytest.fixture(scope="module")
def plain(fit_of):
    return fit_of(LISTS)


def test_planted_clusters_are_learned_without_norms(animals):
    rivals = ["static foraging", "censored random walk", "spreading activation"]
    assert (animals.table.loc[["fmie", *rivals], "log_loss_gain_low"] > 0.3).all()
    assert animals.table.loc["shuffled graph", "log_loss_gain_high"] < 0.03
    assert animals.gain("fmie", over="frequency").value == pytest.approx(
        animals.table.loc["frequency", "fmie_lead"]
    )
    size = animals.patterns.query("measure == 'log frequency'").set_index("source")["value"]
    assert size["fmie"] == pytest.approx(size["people"], abs=0.03)


def test_lists_without_clusters_bring_no_claim(fit_of):
    assert "no clear gain" in repr(fit_of(animal_lists([0] * 16)))


def test_nothing_that_is_scored_has_a_part_in_choosing(fit_of, plain):
    mate = plain.corpus.lists[plain.folds[0].stopping.index[0]].person
    changed = LISTS.copy()
    own = changed["person"] == plain.people.index[mate]
    changed.loc[own, "word"] = ["unicorn", *WORDS.T.flat[:17]]
    others = plain.responses["list"].isin(plain.folds[0].stopping.index + 1) & ~own
    pd.testing.assert_frame_equal(fit_of(changed).responses[others], plain.responses[others], rtol=1e-6)


def test_jobs_change_no_number_and_the_seed_does(fit_of, plain):
    pd.testing.assert_frame_equal(fit_of(LISTS, jobs=2).table, plain.table, check_exact=True)
    assert fit_of(LISTS, seed=1).table["log_loss"].ne(plain.table["log_loss"]).all()


def test_norms_help_and_their_words_cue_unheard(fit_of, plain, tmp_path):
    pairs = [(word, f"habitat {k}") for word, k in zip(WORDS.flat, HABITAT, strict=True)]
    pairs += [
        (one, other)
        for row in WORDS
        for one in row
        for other in [*row, "yak" * ("cow" in row)]
        if other > one
    ]
    pd.DataFrame(pairs, columns=["source", "target"]).to_csv(tmp_path / "norms.csv", index=False)
    fit = fit_of(LISTS, topology={"source": tmp_path / "norms.csv"})
    assert fit.table.loc["fmie", "log_loss"] < plain.table.loc["fmie", "log_loss"] - 0.1
    assert fit.next(["yak"]).index[0] in WORDS[1]
    assert fit.next(["cow"], among=["yak", "yeti"])["yak"] > 0.7


def test_a_clock_is_used_only_if_it_predicts(fit_of, plain):
    habitat = LISTS["word"].map(dict(zip(WORDS.flat, HABITAT, strict=True)))
    telling = fit_of(LISTS.assign(rt=np.where(habitat.diff() == 0, 1, 4)))
    assert telling.parameters.loc["clock", "value"] > 0
    assert telling.table.loc["fmie", "log_loss"] < plain.table.loc["fmie", "log_loss"] - 0.1
    pd.testing.assert_series_equal(telling.next(["cow"]), plain.next(["cow"]), rtol=0.02)
    noise = fit_of(LISTS.assign(rt=np.random.default_rng(0).lognormal(0, 2, len(LISTS))))
    assert noise.parameters.loc["clock", "value"] == 0


def test_spellings_repeats_and_intrusions_are_reported(fit_of, tmp_path):
    (tmp_path / "fix.csv").write_text("typed,correct\nkow,cow\num,\n")
    pd.DataFrame({"cluster": HABITAT, "word": WORDS.flat}).to_csv(tmp_path / "clusters.csv", index=False)
    more = pd.DataFrame({"person": "p99", "word": ["Dogs", "kow", "um", "table", "dog", "cat"]})
    fit = fit_of(
        pd.concat([LISTS, more]), {"spellings": tmp_path / "fix.csv", "clusters": tmp_path / "clusters.csv"}
    )
    assert fit.people.loc["p99", ["responses", "repeats", "intrusions", "scored"]].tolist() == [6, 1, 2, 3]
    assert "'kow' to 'cow'" in repr(fit) and "'Dogs' to 'dog'" in repr(fit)
    habitat = LISTS["word"].map(dict(zip(WORDS.flat, HABITAT, strict=True)))
    switches = habitat.groupby(LISTS["person"]).diff().dropna().ne(0).sum() + 3
    real = fit.patterns.query("source == 'people'").set_index("measure")["value"]
    assert real["switches"] == pytest.approx(switches / 17)


def test_each_category_has_its_own_candidates(fit_of):
    both = pd.concat(
        [LISTS.assign(category="real"), LISTS.assign(category="toy", word="toy " + LISTS["word"])]
    )
    fit = fit_of(both)
    assert fit.next(["toy cow"]).index.str.startswith("toy").all()
    assert not fit.generate(3, category="real")["word"].str.startswith("toy").any()
    assert len(fit_of(both, {"where": {"category": "toy"}}).responses) == len(LISTS)


def test_next(animals):
    chances = animals.next(["Cows", "a stranger", "pig"])
    assert chances.sum() == pytest.approx(1) and chances.is_monotonic_decreasing
    assert chances["cow"] == chances["pig"] == 0 and chances.index[0] in WORDS[1]
    some = animals.next(["Cows", "a stranger", "pig"], among=["shark", "GOATS", "pig"])
    assert some.tolist() == pytest.approx(
        np.array([chances["shark"], chances["goat"], 0]) / chances[["shark", "goat"]].sum()
    )
    assert animals.next([], among=["yeti", "nessie"]).tolist() == [0.5, 0.5]
    for said, among in (("dog", None), (["dog"], ["dog"]), ([], [])):
        with pytest.raises(InputError):
            animals.next(said, among)


def test_generate_draws_from_next(animals):
    made = animals.generate(lists=3000, length=2, seed=1)
    assert list(made) == ["list", "position", "word"]
    pairs = made.pivot(index="list", columns="position", values="word")
    chances = animals.next(["dog"])[:6]
    counts = pairs[2][pairs[1] == "dog"].value_counts()
    expected = counts.sum() * np.append(chances, 1 - chances.sum())
    assert (
        stats.chisquare([*counts[chances.index], counts.drop(chances.index).sum()], expected).pvalue > 0.001
    )
    assert sorted(animals.generate(1, 99)["word"]) == sorted(WORDS.flat)
    assert animals.generate(2).equals(animals.generate(2)) and not animals.generate(2).equals(
        animals.generate(2, seed=1)
    )


def test_free_recall(recall):
    assert recall.table.loc["fmie", "transition_gain_low"] > 0
    curves = recall.patterns.set_index(["measure", "source", "x"])["value"].sort_index()
    for measure in ("serial position", "first recall"):
        assert (curves[measure, "fmie"] - curves[measure, "people"]).abs().max() < 0.15
    assert curves["lag", "fmie", 1] == pytest.approx(curves["lag", "people", 1], abs=0.06)
    made = recall.generate(400).query("trial_type == 'recall'")
    assert len(made) / 400 == pytest.approx(6, abs=0.4)
    # The same place in the study list is held by a word of the cue's habitat, or of another.
    near, far = (
        sum(
            recall.next([cue], among=[word, "x", "y", cue])[word]
            for cue, word in zip(WORDS[:, 0], words, strict=True)
        )
        for words in (WORDS[:, 1], WORDS[::-1, 1])
    )
    assert near / (6 - near) > 1.5 * far / (6 - far)


def test_the_chances_of_all_lengths_of_recall_sum_to_one(recall):
    said, stopping = recall.corpus.lists[0], recall.refit.speaker.stopping
    lengths = [stopping.log_likelihood(said._replace(words=said.studied[:count])) for count in range(11)]
    assert np.exp(lengths).sum() == pytest.approx(1)


def test_the_curves_are_psifrs(recall):
    """psifr 0.10.1 gave these for the same lists, by fr.spc, fr.pnr and fr.lag_crp."""
    curves = recall.patterns.query("source == 'people'").set_index(["measure", "x"])["value"]
    assert curves["serial position"][[1, 5, 10]].tolist() == pytest.approx(
        [0.48125, 0.60625, 0.74375], abs=1e-6
    )
    assert curves["first recall"][[5, 9, 10]].tolist() == pytest.approx([0.03125, 0.275, 0.4], abs=1e-6)
    assert curves["lag"][[-3, -1, 1, 2]].tolist() == pytest.approx(
        [0.120005, 0.109468, 0.410784, 0.114171], abs=1e-6
    )


def test_speech_scores_repeats_and_has_act_r(fit_of):
    talk = animal_lists([3] * 60, length=10).assign(person=lambda rows: rows.index // 60)
    fit = fit_of(talk, {"repeats": True})
    assert fit.responses["fmie"].count() > 0.95 * len(talk)
    assert (fit.table.loc[["fmie", "ACT-R"], "log_loss_gain_low"] > 0).all()
    assert fit.next(["cow", "pig"])["cow"] > 0


def test_given_settings_are_held(plain, animals):
    assert plain.scenario.meetings.power == 1 and list(plain.parameters.index) == ["a", "gamma"]
    assert "meetings.power" in animals.parameters.index


@pytest.mark.parametrize(
    ("table", "uses", "keys", "message"),
    [
        (LISTS[:36], {}, {}, "at least 3, and there are 2"),
        (LISTS.assign(word=LISTS["person"] + LISTS["word"]), {}, {}, "too few words in common"),
        (LISTS.assign(dx="a"), {"group": "dx"}, {}, "nothing to compare"),
        (recall_lists(3), {"repeats": True}, {}, "uses.repeats has no effect"),
        (LISTS, {"sheet": 2}, {}, "uses.sheet has no effect"),
        (LISTS, {"environment": "walk"}, {}, "uses.environment has no effect"),
        (LISTS, {}, {"replicates": 5}, "replicates has no effect"),
        (LISTS, {}, {"meetings": {"rule": "voter"}}, "meetings.rule has no effect"),
    ],
)
def test_refusals(fit_of, table, uses, keys, message):
    with pytest.raises(InputError, match=message):
        fit_of(table, uses, **keys)


def test_lists_are_not_run_and_their_keys_need_lists():
    with pytest.raises(InputError, match="fmie fit"):
        fmie.run({"uses": {"lists": "animals"}})
    with pytest.raises(InputError, match=r"uses\.group has no effect"):
        fmie.run({"uses": {"group": "diagnosis"}})


@pytest.mark.parametrize("seed", range(6))
def test_tiny_studies_fit_or_are_refused(fit_of, seed, tmp_path):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"person": rng.integers(3 + seed, size=14), "word": rng.choice(WORDS[0, : 2 + seed], 14)}
    )
    try:
        fit = fit_of(table, {"repeats": seed % 3 == 0})
    except InputError:
        return
    assert np.isfinite(fit.table["log_loss"]).all() and fit.next([]).sum() == pytest.approx(1)
    assert (fit.save(tmp_path / "fit") / "report.html").exists()
