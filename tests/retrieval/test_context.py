import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from fmie.retrieval import CueStrengths, in_context
from fmie.support.errors import InputError

NAMES = ["dog", "cat", "lip"]
COUNTS = np.array([[0, 6, 0], [3, 0, 1], [0, 0, 2]])
STRENGTHS = CueStrengths(COUNTS, NAMES)
tables = arrays(int, (4, 4), elements=st.integers(0, 9), fill=st.just(0))


def all_ratios(strengths):
    return np.exp(strengths.log_factors(np.eye(len(strengths.names))))


def test_ratios_worked_by_hand():
    # The prior is worth 12 / 3 = 4 counts, and n(cat) = 1/2.
    assert STRENGTHS.ratio("dog", "cat") == pytest.approx((6 + 4 / 2) / (6 + 4) / (1 / 2))
    assert STRENGTHS.ratio("dog", "lip") == pytest.approx(4 / (6 + 4))


@given(tables, st.floats(0.01, 100))
def test_ratios_match_the_plain_formula_and_average_to_one(counts, smoothing):
    assume(counts.any())
    strengths = CueStrengths(sparse.coo_array(counts), smoothing=smoothing)
    totals, base = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    prior = smoothing * totals[totals > 0].mean()
    conditional = (counts + prior * base) / (totals[:, None] + prior)
    assert all_ratios(strengths) * base == pytest.approx(conditional)
    assert all_ratios(strengths) @ strengths.base_rates.values == pytest.approx(np.ones(4))


def test_counts_proportions_and_labelled_tables_agree():
    shuffled = pd.DataFrame(COUNTS, NAMES, NAMES).iloc[:, ::-1]
    assert all_ratios(CueStrengths(COUNTS / 150)) == pytest.approx(all_ratios(STRENGTHS))
    assert all_ratios(CueStrengths(shuffled)) == pytest.approx(all_ratios(STRENGTHS))


def test_the_callers_matrix_is_left_alone():
    counts = sparse.csr_array(COUNTS, dtype=float)
    CueStrengths(counts)
    assert (counts.toarray() == COUNTS).all()


def test_the_factor_is_a_product_over_cues_and_terms():
    factor = STRENGTHS.factor(["dog", "lip", "dog"], {"pair": ["cat", "lip"], "blank": []})
    product = np.prod([STRENGTHS.ratio(cue, term) for cue in ("dog", "lip") for term in ("cat", "lip")])
    assert factor.to_dict() == pytest.approx({"pair": product, "blank": 1})
    assert (STRENGTHS.factor([]) == 1).all()


def test_many_contexts_at_once_and_tempered_cues():
    logs = STRENGTHS.log_factors(sparse.csr_array([[1, 0, 1], [0, 0.5, 0]]))
    assert np.exp(logs[0]) == pytest.approx(STRENGTHS.factor(["dog", "lip"]).values)
    assert np.exp(logs[1]) == pytest.approx(STRENGTHS.factor("cat").values ** 0.5)


def test_contexts_are_counted_once_each():
    counted = CueStrengths.from_contexts([["a", "b", "a"], ["b", "c"]], smoothing=2)
    expected = CueStrengths([[1, 1, 0], [1, 2, 1], [0, 1, 1]], smoothing=2)
    assert all_ratios(counted) == pytest.approx(all_ratios(expected))


def test_norms_keep_their_direction_and_weights_and_a_cue_primes_itself():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("dog", "cat", 6), ("cat", "dog", 3), ("cat", "lip", 1)])
    strengths = CueStrengths.from_norms(graph, own_share=0.25, smoothing=2)
    expected = CueStrengths([[1.5, 4.5, 0], [2.25, 1, 0.75], [0, 0, 0]], NAMES, smoothing=2)
    for cue in NAMES:
        assert strengths.factor(cue).to_dict() == pytest.approx(expected.factor(cue).to_dict())
    assert CueStrengths.from_norms(graph).ratio("dog", "dog") > 1


def test_usf_associates_are_primed(shared_data):
    factor = CueStrengths.from_norms(shared_data / "norms/usf-cues.csv").factor("dog")
    assert factor["cat"] > 10 > 1 > factor["lip"]


def test_equation_5_scales_need_and_equation_2_its_odds():
    assert in_context(0.1, 3) == pytest.approx(0.3)
    before, after = 1 - np.exp(-0.1), 1 - np.exp(-in_context(0.1, 3, equation=2))
    assert after / (1 - after) == pytest.approx(3 * before / (1 - before))


def test_factors_are_matched_by_name():
    assert in_context({"b": 1, "a": 2}, {"a": 10, "c": 0, "b": 3}).to_dict() == {"b": 3, "a": 20}
    assert in_context(2, {"a": 10}).to_dict() == {"a": 20}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: STRENGTHS.factor("dogs"), "Did you mean 'dog'"),
        (lambda: STRENGTHS.factor("dog", {"fact": "cat"}), "list of terms"),
        (lambda: STRENGTHS.log_factors(np.ones((2, 2))), "3 columns"),
        (lambda: CueStrengths(np.ones((2, 3))), "square"),
        (lambda: CueStrengths(sparse.csr_array(-COUNTS)), "not negative"),
        (lambda: CueStrengths(0 * COUNTS), "Every count is 0"),
        (lambda: CueStrengths(COUNTS, ["a", "a", "b"]), "3 different names"),
        (lambda: CueStrengths(COUNTS, smoothing=0), "smoothing"),
        (lambda: CueStrengths.from_contexts(["the dog barks"]), "Split it"),
        (lambda: CueStrengths.from_contexts([]), "Every count is 0"),
        (lambda: CueStrengths.from_norms("cat-dog", own_share=1), "own_share"),
        (lambda: in_context({"a": 1}, {"b": 1}), "context factor has no memory 'a'"),
        (lambda: in_context([1, 2], [1, 2, 3]), "shape"),
        (lambda: in_context(1, 1, equation=13), "equation"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
