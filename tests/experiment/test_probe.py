import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fmie
from fmie import InputError
from fmie.retrieval import latency

NAMES = fmie.load_topology("cat-dog").names
PAIRS = pd.DataFrame(
    {"prime": ["barks", "meows", "dog"], "target": ["dog", "dog", "cat"], "other": "eats mice"}
)
SLIDES = {"preset": "slides", "meetings.rate": 10}


def scenario(keys):
    return fmie.load_scenario({"preset": "words"}, keys)


@pytest.mark.parametrize(
    ("primes", "interval", "keys"),
    [
        (["dog"], 0, {}),
        (["dog"], 0, SLIDES),
        (["barks", "meows", "meows"], 0, SLIDES | {"meetings.coupling": 0.3}),
        (["barks", "meows", "cat"], 0.7, {}),
        (["dog", "has paws", "dog"], 1, SLIDES | {"meetings.rule": "pull"}),
        (["barks", "meows"], 1, SLIDES | {"meetings.adoption": "use"}),
        (["barks", "meows"], 0.5, SLIDES | {"meetings.coupling": 0.5, "memory.age": 30}),
    ],
)
def test_a_trial_is_a_run_of_the_same_uses(primes, interval, keys):
    script = [{"memory": name, "time": k * interval} for k, name in enumerate(primes)]
    replicates = 4000 if keys or len(primes) == 1 else 600
    timing = {
        "uses.script": script,
        "duration": script[-1]["time"] + 1,
        "frames": 2,
        "replicates": replicates,
    }
    run = fmie.run(scenario(keys | timing)).isel(time=-1)
    found = fmie.probe(
        pd.DataFrame({"prime": [primes] * 22, "target": NAMES}), scenario(keys), interval=interval
    )
    need, baseline = run.need.values
    error = np.hypot(run.difference_sem.values, found.ratio_sem * baseline)
    assert found.baseline_need.to_numpy() == pytest.approx(baseline, rel=2e-3)
    assert (abs(found.need - need) <= 4.5 * error + 4e-3 * need).all()


def test_rows_keep_their_order_and_columns_at_each_delay():
    given = PAIRS.set_axis([7, 3, 5])
    found = fmie.probe(given, after=[2, 0.5])
    assert list(found)[:4] == ["prime", "target", "other", "after"]
    assert found.prime.tolist() == PAIRS.prime.tolist() * 2
    assert found.after.tolist() == [2] * 3 + [0.5] * 3
    assert found.reached[0] == pytest.approx(stats.expon.cdf(4 * -np.log(1 - found.reached[3])), rel=0.01)
    assert list(given) == ["prime", "target", "other"]


def test_numbers_depend_on_the_seed_alone():
    whole = fmie.probe(PAIRS, after=[1, 2], control="other", jobs=2)
    assert fmie.probe(PAIRS[1:2], after=2, jobs=1).ratio[0] == whole.ratio[4]
    assert fmie.probe(PAIRS, {"seed": 1}).ratio[1] != whole.ratio[1]


def test_priming_is_the_latency_saved_against_the_control():
    found = fmie.probe(PAIRS, control="other")
    alone = fmie.probe(PAIRS, prime="other")
    assert found.control_ratio.tolist() == alone.ratio.tolist()
    saved = latency(alone.need.to_numpy() / 1000) - latency(found.need.to_numpy() / 1000)
    assert found.priming_ms.to_numpy() == pytest.approx(1000 * saved)
    seeds = [fmie.probe(PAIRS[:1], {"seed": seed}, control="other").priming_ms[0] for seed in range(12)]
    assert np.std(seeds, ddof=1) == pytest.approx(found.priming_ms_sem[0], rel=0.6)


def test_missing_names_cost_only_their_rows():
    rows = [
        ("DOG ", "cat", "barks"),
        ("dgo;barks", "kat", "barks"),
        ("dog", "cat", "x"),
        ("dog", "cat", None),
    ]
    found = fmie.probe(pd.DataFrame([*rows, (None, "cat", "dog")], columns=list(PAIRS)), control="other")
    assert found.missing.tolist() == ["", "dgo;kat", "x", "", "(blank)"]
    assert found.ratio.notna().tolist() == [True, False, False, True, False]
    assert found.priming_ms.notna().tolist() == [True, False, False, False, False]
    assert fmie.probe(pd.DataFrame({"prime": ["x"], "target": ["y"]})).reached.isna().all()
    assert len(fmie.probe(PAIRS[:0], control="other")) == 0


def test_names_may_be_numbers_or_hold_the_separator():
    graph = {"topology": {"source": nx.Graph([("a;b", "1"), ("1", "2")])}}
    found = fmie.probe(pd.DataFrame({"prime": ["a;b", "1; 2", 1], "target": [1.0, 2, 1]}), graph)
    assert 0.5 < found.reached[0] < 1
    assert found[["reached", "reached_sem", "ratio"]][1:].to_numpy().tolist() == [[1, 0, 1]] * 2


@pytest.mark.parametrize(("prime", "interval"), [("barks", 0), ("barks;meows", 0), ("barks;meows", 2)])
def test_without_targets_the_most_primed_are_listed(prime, interval):
    keys = {
        "scenario": {"topology": {"source": "cat-dog"}, "memory": {"prior": "pagerank"}},
        "interval": interval,
    }
    found = fmie.probe(pd.DataFrame({"prime": [prime, "nobody"]}), top=3, **keys)
    everyone = fmie.probe(pd.DataFrame({"prime": prime, "target": NAMES}), **keys).set_index("target").ratio
    assert found["rank"].tolist() == [1, 2, 3, 1]
    assert found.ratio[:3].to_numpy() == pytest.approx(everyone.nlargest(3).to_numpy(), rel=0.05)
    assert found.missing[3] == "nobody"


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    text = "Study 1\n\n"
    text += 'Item;Prime;TARGET;rt;n\n007;"barks;meows";Dog;512,5;3\n;;;;\n008;null;cat;;4\nTotal;;;512,5;7\n'
    (tmp_path / "trials.csv").write_text(text, encoding="utf-8-sig")
    found = fmie.probe(tmp_path / "trials.csv")
    assert (
        found.ratio[0] == fmie.probe(pd.DataFrame({"prime": [["meows", "barks"]], "target": "dog"})).ratio[0]
    )
    assert (found.Item.tolist(), found.rt[0], found.n.tolist()) == (["007", "008"], 512.5, [3, 4])
    assert found.missing.tolist() == ["", "null"]
    assert json.loads(found.attrs["inputs"])[0]["path"] == str(tmp_path / "trials.csv")


def test_the_preset_is_words_unless_one_is_named():
    ratios = [
        fmie.probe(PAIRS, keys).ratio[0] for keys in (None, {}, {"preset": "words"}, {"preset": "slides"})
    ]
    assert ratios[0] == ratios[1] == ratios[2] > 10 * ratios[3]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"meetings.rule": "voter"}, "meetings.rule"),
        ({"meetings.desirability": "sampled"}, "meetings.desirability"),
        ({"uses.environment": "walk"}, "uses.environment"),
        ({"interventions": [{"time": 0, "silence": "dog"}]}, "interventions"),
        ({"memory.age": 0}, "memory.age"),
    ],
)
def test_what_trials_cannot_follow_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        fmie.probe(PAIRS, scenario(keys))


@pytest.mark.parametrize(
    ("trials", "options", "message"),
    [
        (PAIRS, {"after": [1, -1]}, "after must be at least 0"),
        (PAIRS, {"after": []}, "after must be"),
        (PAIRS, {"after": 1e9}, "Shorten the delay"),
        (PAIRS, {"interval": float("nan")}, "interval must be"),
        (PAIRS, {"control": "othre"}, "Did you mean 'other'"),
        (PAIRS.rename(columns={"target": "word"})[["prime", "word"]], {}, "'word' may hold targets"),
        (PAIRS.assign(ratio=1), {}, "would overwrite"),
        (PAIRS.assign(prime=";".join(["dog"] * 70)), {"interval": 1}, "70 primes"),
        ([1, 2], {}, "trials must be"),
    ],
)
def test_bad_trials_are_refused(trials, options, message):
    with pytest.raises(InputError, match=message):
        fmie.probe(trials, **options)


def test_means_have_students_interval_and_repeats_do_not_narrow_it():
    trials = pd.DataFrame({"prime": "dog", "target": NAMES, "side": ["a", "b"] * 11})
    found = fmie.probe(trials)
    once, twice = (
        fmie.probe_means(table, "side").query("measure == 'ratio' and side == 'b'").iloc[0]
        for table in (found, fmie.probe(pd.concat([trials, trials])))
    )
    expected = stats.ttest_1samp(found.ratio[1::2], 0).confidence_interval()
    assert (once.low, once.high) == pytest.approx(expected)
    assert (twice.low, twice.high, twice["items"], twice.trials) == pytest.approx((*expected, 11, 22))


def test_on_the_norms_far_pairs_have_small_errors_that_cover(shared_data):
    graph = fmie.load_topology(shared_data / "norms/usf-cues.csv")
    pairs = pd.DataFrame(np.random.default_rng(0).choice(graph.names, (300, 2)), columns=["prime", "target"])
    keys = {"topology": {"source": graph}}
    found, better = (
        fmie.probe(pairs, keys | more, after=[0.2, 1, 2]) for more in ({}, {"replicates": 3200, "seed": 1})
    )
    assert 0 < found.reached.min() < 1e-6
    assert (found.reached_sem / found.reached).max() < 0.2
    assert (
        np.mean(abs(found.reached - better.reached) < 2 * np.hypot(found.reached_sem, better.reached_sem))
        > 0.92
    )
