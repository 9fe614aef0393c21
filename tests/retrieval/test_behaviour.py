import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fmie.retrieval import latency, recall_probability, search
from fmie.support.errors import InputError


def test_latency_is_equation_17():
    assert latency([0.02, 0.005, 0]) == pytest.approx([1.3, 2.3, np.inf])
    assert latency(0.001, intercept=0.5, scale=0.008, exponent=3) == pytest.approx(2.5)


def test_recall_is_even_at_the_threshold_and_certain_far_from_it():
    at_threshold = -np.log(1 - 1 / (1 + np.exp(5)))
    assert recall_probability([0, at_threshold, 1e6]) == pytest.approx([0, 0.5, 1])


@given(st.floats(1e-5, 0.1), st.floats(-6, 0), st.floats(0.3, 3))
def test_recall_odds_follow_equation_19(need, threshold, noise):
    chance = 1 - np.exp(-need)
    recall = recall_probability(need, threshold=threshold, noise=noise)
    expected = np.exp(-threshold / noise) * (chance / (1 - chance)) ** (1 / noise)
    assert recall / (1 - recall) == pytest.approx(expected, rel=1e-6)


def test_labels_are_kept_and_the_input_is_left_alone():
    need = pd.Series({"dog": 0.02, "topology": 0.005}, name="need")
    assert latency(need).to_dict() == pytest.approx({"dog": 1.3, "topology": 2.3})
    assert latency(need.to_dict()).equals(latency(need))
    assert (latency(need).name, need.name) == ("latency", "need")


def test_a_table_with_a_column_called_name_keeps_it():
    assert latency(pd.DataFrame({"name": [0.02]}))["name"].tolist() == pytest.approx([1.3])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: latency(-0.1), "need must be finite and not negative"),
        (lambda: latency("dog"), "plain numbers"),
        (lambda: latency(0.1, exponent=0), "exponent"),
        (lambda: latency(0.1, intercept=-1), "intercept"),
        (lambda: recall_probability([np.nan]), "need must be finite"),
        (lambda: recall_probability(0.1, noise=0), "noise"),
        (lambda: recall_probability(0.1, threshold=np.nan), "threshold"),
        (lambda: search({"dog": 0.1}, "dogs"), "Did you mean 'dog'"),
        (lambda: search({"dog": 0.1}, cost=0), "cost"),
        (lambda: search(np.ones((2, 2))), "one need for each memory"),
        (lambda: search(pd.Series([0.1, 0.2], ["a", "a"])), "'a' is named twice"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_latency_loads_no_heavy_library():
    heavy = "{'numba', 'mesa', 'pandas', 'xarray', 'scipy'} & set(sys.modules)"
    code = f"import sys; from fmie.retrieval import latency; latency(1); print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


NEEDS = {"rare": 0.001, "cat": 0.02, "dog": 0.05, "pet": 0.02}


def test_search_goes_by_need_and_stops_at_the_target():
    found = search(NEEDS, "cat")
    assert (list(found.inspected.index), found.found, found.payoff) == (["dog", "cat"], True, 148)


def test_search_gives_up_unless_the_stakes_are_raised():
    missed = search(NEEDS, "rare")
    assert (list(missed.inspected.index), missed.found, missed.payoff) == (["dog", "cat", "pet"], False, -3)
    assert search(NEEDS, "rare", gain=2000).found
    assert search(NEEDS, "rare", cost=0.1).found


@given(st.lists(st.floats(0, 3), max_size=8), st.floats(1, 100))
def test_no_other_stopping_point_has_a_higher_expected_payoff(need, gain):
    def payoff(chances):
        return sum(gain * chance - 1 for chance in chances)

    ordered = sorted(1 - np.exp(-np.array(need)), reverse=True)
    best = max(payoff(ordered[:stop]) for stop in range(len(need) + 1))
    assert payoff(search(need, gain=gain).inspected) == pytest.approx(best, abs=1e-9)
