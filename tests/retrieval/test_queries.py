from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fmie.retrieval import partial_query
from fmie.support.errors import InputError
from fmie.topology import load_topology

NORMS = pd.DataFrame([[9, 0, 4], [7, 5, 0], [0, 3, 0]], ["cat", "dog", "seal"], ["fur", "barks", "meows"])


@given(arrays(int, (5, 4), elements=st.integers(0, 1)), st.sets(st.integers(0, 3)))
def test_it_is_bayes_rule_over_every_way_to_hide_bits(bits, shown):
    query = {bit: bits[0, bit] for bit in shown}
    masks = list(combinations(range(4), len(shown)))
    likelihood = np.array(
        [np.mean([{bit: row[bit] for bit in mask} == query for mask in masks]) for row in bits]
    )
    prior = np.arange(1, 6) / 15
    has, lacks = ([bit for bit in shown if query[bit] == value] for value in (1, 0))
    ranking = partial_query(pd.DataFrame(bits), has, lacks, prior=dict(enumerate(range(1, 6))))
    assert ranking.posterior.is_monotonic_decreasing
    everyone = ranking.reindex(range(5), fill_value=0)
    assert everyone.likelihood.values == pytest.approx(likelihood)
    assert everyone.posterior.values == pytest.approx(prior * likelihood / (prior @ likelihood))


def test_a_query_that_nothing_matches_gives_no_rows():
    assert partial_query(NORMS, ["barks", "meows"]).empty


@pytest.mark.parametrize("history", [["dog", "dog", "seal"], {"dog": 2}, pd.Series({"dog": 2})])
def test_frequency_adds_one_to_each_count(history):
    ranking = partial_query(NORMS, "fur", prior="frequency", history=history)
    assert ranking.posterior.to_dict() == {"dog": 0.75, "cat": 0.25}


def test_cat_and_dog():
    assert list(partial_query("cat-dog", ["has fur", "barks"]).index) == ["dog"]
    assert list(partial_query("cat-dog", "has fur", lacks="barks").index) == ["cat"]
    assert partial_query("cat-dog", "has fur").posterior.tolist() == [0.5, 0.5]
    topology = load_topology("cat-dog")
    dog, cat = (topology.pagerank[topology.index(name)] for name in ("dog", "cat"))
    ranking = partial_query(topology, "has fur", prior="pagerank")
    assert ranking.posterior["dog"] == pytest.approx(dog / (dog + cat))


def test_mcrae_norms_agree_with_a_plain_lookup(shared_data):
    path = shared_data / "norms/CONCS_FEATS_concstats_brm.txt"
    features = pd.read_csv(path, sep="\t").groupby("Concept").Feature.agg(set)
    expected = {concept for concept, own in features.items() if {"has_fur", "a_pet"} <= own}
    assert set(partial_query(path, ["has_fur", "a_pet"]).index) == expected >= {"cat", "dog"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"has": "bark"}, "Did you mean 'barks'"),
        ({"has": "fur", "lacks": "fur"}, "both"),
        ({"prior": "flat"}, "prior must be"),
        ({"prior": "pagerank"}, "no PageRank"),
        ({"prior": "need"}, "needs history"),
        ({"history": ["dog"]}, "only with prior"),
        ({"prior": "frequency", "history": ["DOG"]}, "spelling"),
        ({"prior": {"cat": 1}}, "prior has no concept 'dog'"),
        ({"has": "meows", "prior": {"cat": 0, "dog": 1, "seal": 1}}, "prior of 0"),
        ({"norms": "ring:5"}, "which memories are concepts"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        partial_query(**{"norms": NORMS} | options)
