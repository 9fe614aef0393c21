"""The tasks on words: on a ring, whose answers are known, and on the real files."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fmie.classics import reproduce
from fmie.classics.words.comparing import Scores, correlations

RING = nx.relabel_nodes(nx.watts_strogatz_graph(60, 8, 0), lambda node: f"w{node}")


def saved(tmp_path, **columns):
    pd.DataFrame(columns).to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def bars(outcome):
    table = outcome.table()
    return table[table.panel == table.panel[0]].set_index("category").y


def test_on_a_ring_the_most_primed_are_the_neighbours():
    outcome = reproduce("associates", usf=RING)
    assert bars(outcome)[["fmie", "link\nstrength"]].tolist() == [1, 1]


def test_relatedness_beyond_links_takes_spreading(tmp_path):
    file = saved(tmp_path, word1="w0", word2=[f"w{k}" for k in range(5, 25)], rating=-np.arange(20))
    found = bars(reproduce("relatedness", usf=RING, ratings=file))
    assert found["fmie"] > 0.98 and found["link\nstrength"] == 0


def test_false_recall_follows_the_words_near_the_lure(tmp_path):
    near = np.arange(12) % 4
    words = [";".join(f"w{k + 1 if k < count else k + 30}" for k in range(4)) + ";absent" for count in near]
    assert (
        bars(reproduce("drm", usf=RING, drm=saved(tmp_path, lure="w0", words=words, false_recall=near)))[
            "fmie"
        ]
        > 0.99
    )


def test_the_remote_associate_is_the_word_between_the_cues(tmp_path):
    graph = nx.Graph(
        (f"{cue}{k}", f"{end}{k}") for k in range(12) for cue in "abc" for end in ("s", f"x{cue}")
    )
    cues = {f"cue{n}": [f"{cue}{k}" for k in range(12)] for n, cue in enumerate("abc", 1)}
    file = saved(tmp_path, **cues, solution=[f"s{k}" if k < 9 else f"xa{k}" for k in range(12)])
    assert (bars(reproduce("rat", usf=graph, rat=file)) == 0.75).all()


def test_intervals_are_fishers_and_a_loss_is_called_one():
    people, *noise = np.random.default_rng(0).normal(size=(3, 500))
    scores = Scores("r", correlations({"fmie": people + 2 * noise[0], "rival": people + noise[1]}, people))
    expected = stats.pearsonr(people + 2 * noise[0], people)
    assert scores.values["fmie"][0] == pytest.approx(expected.statistic)
    assert np.quantile(scores.values["fmie"], [0.025, 0.975]) == pytest.approx(
        expected.confidence_interval(), abs=0.02
    )
    (check,) = scores.against_rivals()
    assert "BEHIND" in check.ours and not check.holds


@pytest.mark.parametrize(
    ("name", "option", "file", "documented"),
    [
        ("relatedness", "ratings", "relatedness.csv", 0.831),
        ("false-recall", "drm", "drm.csv", 0.528),
        ("remote-associates", "rat", "remote-associates.csv", 0.462),
        ("lexical-decision", "spp", "spp-priming.csv", 24.3),
    ],
)
def test_the_manuals_figures(shared_data, name, option, file, documented):
    outcome = reproduce(
        name, usf=shared_data / "norms/usf-cues.csv", **{option: shared_data / "human" / file}
    )
    assert bars(outcome).iloc[0] == pytest.approx(documented, rel=0.04)
