"""Each published result, against figures that were worked out apart from this code."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress, spearmanr

import fmie
from fmie.classics import published, reproduce
from fmie.classics.lists import HUMAN, fit_murdock
from fmie.classics.outcome import Check, Outcome
from fmie.classics.spacing import bahrick_table
from fmie.retrieval import free_recall, study_list


def points(name):
    outcome = reproduce(name)
    assert outcome.verdict == "reproduced", [check for check in outcome.checks if not check.holds]
    return outcome.table()


def log_log_fits(table):
    return [linregress(np.log(panel.x), np.log(panel.y)) for _, panel in table.groupby("panel", sort=False)]


@pytest.mark.parametrize(
    ("held", "verdict"),
    [([], "not run"), ([1, 1], "reproduced"), ([1, 0], "partly reproduced"), ([0, 0], "not reproduced")],
)
def test_the_verdict_follows_from_the_checks(held, verdict):
    assert Outcome("", [Check("", "", "", bool(holds)) for holds in held], [], []).verdict == verdict


def test_a_wrong_model_loses_its_verdict(monkeypatch):
    monkeypatch.setattr("fmie.classics.history.need", lambda uses, at: 0.02 * np.exp(-0.1 * at))
    assert reproduce("retention").verdict == "not reproduced"


def test_retention_is_near_a_power_law():
    model, _ = log_log_fits(points("retention"))
    assert (model.slope, model.rvalue**2) == pytest.approx((-0.42, 0.99), abs=0.005)


def test_practice_is_near_a_power_law():
    assert [fit.slope for fit in log_log_fits(points("practice"))] == pytest.approx([0.98, 1.29], abs=0.006)


def test_spacing_hurts_at_once_and_helps_later():
    need = points("spacing").pivot(index="x", columns="curve", values="y")
    assert need["test after 2 items"].is_monotonic_decreasing
    assert all(need.loc[:20, f"test after {items} items"].is_monotonic_increasing for items in (32, 64))


def test_bahrick_agrees_but_for_two_values_and_says_so():
    table = bahrick_table()
    far = table[abs(table.published / table.need - 1) > 0.025]
    assert (len(table), far.published.tolist()) == (20, [0.0075, 0.0214])
    assert far.need.tolist() == pytest.approx([0.00857, 0.02249], rel=1e-3)
    assert spearmanr(table.need, table.recall).statistic == pytest.approx(0.945, abs=0.002)
    outcome = reproduce("bahrick")
    assert outcome.verdict == "partly reproduced"
    assert "0.0075" in outcome.notes[0] and "0.0214" in outcome.notes[1]


def test_latency_and_recall_transform_retention():
    first = points("latency").groupby("panel").y.first()
    need = fmie.need([], 1)
    assert first["Figure 6: delay"] == pytest.approx(0.3 + np.sqrt(0.02 / need))
    assert first["Figure 7: delay"] == pytest.approx(
        1 / (1 + (np.exp(-5) * (1 - need) / need) ** 2), rel=0.01
    )


def test_murdock_shows_primacy_and_recency():
    model = points("murdock").query("curve == 'model'")
    assert np.corrcoef(model.y, HUMAN)[0, 1] >= 0.9
    for _, recall in model.groupby("panel").y:
        assert recall.iloc[0] > recall.iloc[4] + 0.05 and recall.iloc[-1] > recall.iloc[4] + 0.2


def test_the_defaults_of_free_recall_are_the_murdock_fit():
    study = study_list(20, 1, subjects=50)
    fitted = free_recall(study, **fit_murdock()._asdict())
    assert free_recall(study).recall.values == pytest.approx(fitted.recall.values, abs=0.03)


def test_roberts_longer_lists_yield_more_in_equal_time():
    words = points("roberts").query("x == 80").set_index("curve").y
    assert words["2 s per word"] > words["4 s per word"] > words["8 s per word"]


def test_context_primes_and_inhibits():
    table = points("context")
    factor = table.query("panel == 'Priming and inhibition'").set_index("category").y
    assert factor["related"] > 1 > factor["unrelated"]
    assert table.query("curve == 'recognition'").y.is_monotonic_decreasing
    assert table.query("curve == 'one cue'").y.is_monotonic_increasing


def test_network_priming_says_which_patterns_it_lacks():
    outcome = reproduce("priming")
    unmet = [check.published for check in outcome.checks if not check.holds]
    assert unmet == ["Priming is weaker further from the prime", "Priming wears off"]
    assert (outcome.verdict, len(outcome.checks)) == ("partly reproduced", 5)
    table = outcome.table().query("panel.str.startswith('Need')")
    # Later every replicate is in consensus, and all have the same need.
    assert (table.query("0 < x < 20").margin > 0).all()
    ratio = table.pivot(index="x", columns="curve", values="y")
    assert ratio.iloc[0].values == pytest.approx(1)
    assert ratio["1 link away"].max() > ratio["3 links away"].max() > 1.05
    assert ratio.iloc[-1].values == pytest.approx(1, abs=0.1)


def test_the_published_numbers_were_copied_rightly(shared_data):
    def read(name):
        return pd.read_csv(shared_data / "human" / f"{name}.csv")

    assert pytest.approx(read("murdock1962").p_recall.values, abs=5e-5) == HUMAN
    assert dict(read("ebbinghaus1885").values) == published.EBBINGHAUS
    bahrick = read("bahrick1979").groupby(["training_sessions", "interval_days"])
    copied = {key: list(zip(rows.recall_pct, rows.need_AM1989, strict=True)) for key, rows in bahrick}
    assert copied == published.BAHRICK
