"""The claim that the network predicts better, and the control behind it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from experiment import claims
from scipy import stats

import fmie
from fmie.experiment.shuffled_control import control_histories
from fmie.prediction import score_sentences, score_table
from fmie.process.histories import replicate_histories
from fmie.process.setup import Uses, prepare

CLAIM = "predicts better"
GAP = {"uses": {"log": str(Path(__file__).with_name("log-gap.csv"))}}


def scored(scenario, changes=None):
    return fmie.run(fmie.load_scenario(scenario, {"record": ["scores"], "frames": 2} | (changes or {})))


def said(result):
    return " ".join(score_sentences(result))


@pytest.fixture(scope="module")
def everyday():
    return scored("everyday")


@pytest.mark.parametrize(("scenario", "changes"), [("everyday", {"uses.environment": "steady"}), (GAP, {})])
def test_independent_uses_draw_no_claim_though_the_revivals_help(scenario, changes):
    result = scored(scenario, changes)
    network = score_table(result).set_index("condition").loc["network"]
    assert network["log_loss_gain_low"] > 0 > network["log_loss_gain_control_low"]
    assert CLAIM not in said(result)
    assert "no evidence that the links help" in said(result)


def test_the_walk_is_found_and_no_fit_is_recommended(everyday):
    assert "The network predicts better than the baseline" in said(everyday)
    assert "It predicts better than a control" in said(everyday)
    assert "fmie fit" not in said(everyday)


def test_a_result_stored_without_a_control_gets_no_claim(everyday):
    old = everyday.drop_vars([name for name in everyday if "control" in name])
    assert CLAIM not in said(old)
    assert "no control" in said(old)


def test_a_log_whose_topics_follow_the_graph_is_found_and_a_dealt_one_is_not(tmp_path):
    assert claims.trial("topics, rate 10", 0, tmp_path)["claim"]
    dealt = claims.trial("dealt topics, rate 10", 0, tmp_path)
    assert dealt["log_loss_gain_low"] > 0
    assert not dealt["claim"]


@pytest.mark.parametrize("case", ["steady, 3", "spells"])
def test_false_claims_are_as_rare_as_stated_and_intervals_cover(case, tmp_path):
    seeds = 60
    found = claims.rates(case, seeds, tmp_path)
    assert abs(found["mean over control"]) < 3 * found["its error"]
    assert found["beats control"] * seeds <= stats.binom.isf(0.005, seeds, 0.025)
    for name in claims.SCORES:
        assert found[f"covers {name}"] * seeds >= stats.binom.ppf(0.005, seeds, 0.95)


def with_uses(seed, changes):
    rng, setup = np.random.default_rng(seed), prepare(fmie.load_scenario({"seed": seed}, changes))
    memory = rng.choice(len(setup.b), 200, p=setup.topology.pagerank)
    return replace(setup, given=Uses(memory, np.sort(rng.uniform(0, 100, 200))))


@pytest.mark.parametrize("changes", [{}, {"meetings.rule": "voter"}, {"topology.source": "star:12"}])
def test_each_memory_keeps_its_uses_and_its_amount_of_revival(changes):
    surplus = []
    for seed in range(40):
        setup = with_uses(seed, changes | {"meetings.rate": 5})
        real, control = replicate_histories(setup).network, control_histories(setup, range(1), [setup.given])
        assert np.array_equal(real.time[real.is_use], control.time[control.is_use])
        surplus.append(np.diff(real.offsets) - np.diff(control.offsets))
    assert stats.ttest_1samp(surplus, 0).pvalue.min() > 0.01 / len(setup.b)


def test_later_uses_have_no_say_in_the_control_up_to_the_cut():
    setup = with_uses(0, {"memory.age": 0})
    memory, time = setup.given
    one, other = (
        control_histories(setup, range(1), [Uses(each, time)], cut=60)
        for each in (memory, np.where(time > 60, (memory + 5) % 22, memory))
    )
    assert np.array_equal(one.time[one.known <= 60], other.time[other.known <= 60])
    assert not np.array_equal(one.offsets, other.offsets)
