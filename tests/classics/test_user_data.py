"""The items that need the user's files."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from fmie.classics import published, reproduce
from fmie.classics.fluency import compare_ranks
from fmie.classics.reading import read_spp
from fmie.support.errors import InputError

RING = nx.relabel_nodes(nx.cycle_graph(30, nx.DiGraph), lambda node: f"W{node}")
ITEMS = pd.DataFrame(
    {
        "target": [f"w{node}" for node in range(12)],
        "related_prime": [f"w{node + 1}" for node in range(12)],
        "unrelated_prime": [f"w{node + 15}" for node in range(12)],
        "related_ms": 600.5 + np.arange(12),
        "unrelated_ms": 636.0,
    }
)


@pytest.fixture
def spp(tmp_path):
    ITEMS.to_csv(tmp_path / "spp.csv", index=False)
    return tmp_path / "spp.csv"


def test_missing_files_are_named():
    assert reproduce("fluency").verdict == "not run"
    outcome = reproduce("lexical-decision", usf=RING)
    assert outcome.verdict == "not run"
    assert [note.split()[1] for note in outcome.notes] == ["--spp"]


def test_ranks_are_within_a_letter_with_ties_in_alphabetical_order():
    words, scores = pd.Index(["bee", "ax", "ant", "ape"]), np.array([9, 2, 1, 2])
    ranks = compare_ranks({"a": "ant ape ax", "b": "bee boy"}, words, scores).fillna(0)
    assert ranks[["published", "ours"]].values.tolist() == [[1, 3], [2, 1], [3, 2], [1, 1], [2, 0]]


def test_associate_frequency_counts_links_among_cues_only():
    graph = nx.DiGraph()
    words = [top.upper().split() for top in published.TOP_BY_ASSOCIATE_FREQUENCY.values()]
    for top in words:
        for rank, word in enumerate(top):
            graph.add_edges_from((f"Z{cue}", word, {"weight": 10**rank}) for cue in range(10 - rank))
            graph.add_edges_from([(word, "Z0"), (word, "ANEVERACUE")], weight=1)
    checks = reproduce("fluency", usf=graph).checks
    assert [check.holds for check in checks] == [False, False, True, True]


@pytest.mark.parametrize("source", ["usf-cues.csv", "usf"])
def test_fluency_tables(shared_data, source):
    outcome = reproduce("fluency", usf=shared_data / "norms" / source)
    assert [int(check.ours.split()[0]) for check in outcome.checks] == [70, 68, 70, 70]


def test_neighbours_on_a_ring_prime(spp):
    outcome = reproduce("lexical-decision", usf=RING, spp=spp)
    means = outcome.table().query("panel == 'Mean priming, held-out targets'").set_index("category").y
    assert means["people"] == pytest.approx(29.5)
    assert means["fmie"] == pytest.approx(30.5, rel=0.05) and outcome.checks[0].holds


def test_norms_without_the_words_are_refused(spp):
    with pytest.raises(InputError, match="Only 0 of the 12"):
        reproduce("lexical-decision", usf="cat-dog", spp=spp)


def test_items_as_a_spreadsheet_saves_them(spp, tmp_path):
    saved = ITEMS.assign(target=ITEMS.target.str.upper()).iloc[:, ::-1].rename(columns=str.title)
    saved.to_csv(tmp_path / "excel.csv", index=False, sep=";", decimal=",", encoding="utf-8-sig")
    saved.to_excel(tmp_path / "excel.xlsx", index=False)
    for name in ("excel.csv", "excel.xlsx"):
        pd.testing.assert_frame_equal(read_spp(tmp_path / name), read_spp(spp))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("602.5", "fast", "line 4.*related_ms"), ("unrelated_ms", "other", "no column 'unrelated_ms'")],
)
def test_bad_items_are_named(spp, old, new, message):
    spp.write_text(spp.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_spp(spp)


def test_a_row_of_totals_is_no_item(spp):
    spp.write_text(spp.read_text() + "Total,,,7000,7400\n")
    with pytest.raises(InputError, match="all its words"):
        read_spp(spp)
