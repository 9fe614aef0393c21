"""The letter-fluency tables of Austerweil's slides: the top words by PageRank and by associate frequency."""

import numpy as np
import pandas as pd

from fmie.classics.outcome import Check, Findings
from fmie.classics.published import TOP_BY_ASSOCIATE_FREQUENCY, TOP_BY_PAGERANK
from fmie.results.chart import Chart, Curve
from fmie.support.arrays import Floats
from fmie.support.errors import InputError
from fmie.topology import Topology, load_topology


def fluency(usf: Topology) -> Findings:
    """Compare the top words of the norms with the slides' tables."""
    # The tables rank only the words that were themselves given as cues.
    normed = np.flatnonzero(usf.links.sum(axis=1))
    links = usf.links[normed][:, normed]
    if not links.nnz:
        raise InputError(f"{usf.reading.source}: no response is also a cue. Supply all of the USF norms.")
    words = pd.Index(usf.names)[normed].str.lower()
    measures = [
        ("PageRank", TOP_BY_PAGERANK, load_topology(links, directed=True, damping=1).pagerank),
        ("Associate frequency", TOP_BY_ASSOCIATE_FREQUENCY, (links > 0).sum(axis=0)),
    ]
    checks, panels, notes = [], [], []
    for measure, published, scores in measures:
        table = compare_ranks(published, words, scores)
        found, in_place = table.ours <= 10, table.ours == table.published
        checks += [
            Check(
                f"{measure}: the top ten words for each of seven letters",
                f"{found.sum()} of {len(table)} words",
                "all of them",
                bool(found.all()),
            ),
            Check(
                f"{measure}: their order",
                f"{in_place.sum()} of {len(table)} in place",
                "all of them",
                bool(in_place.all()),
            ),
        ]
        if not in_place.all():
            moved = [f"{row.word} ({row.published}, {row.ours:.0f})" for row in table[~in_place].itertuples()]
            shown = ", ".join(moved[:6]).replace("nan)", "absent)") + (" and more" if len(moved) > 6 else "")
            notes.append(f"{measure}, words out of place (published rank, ours): {shown}.")
        curves = [
            Curve("in place", table.published[in_place], table.ours[in_place], "points"),
            Curve("moved", table.published[~in_place], table.ours[~in_place], "points"),
            Curve("equal", [1, 10], [1, 10], "guide"),
        ]
        title = f"{measure}: {in_place.sum()} of {len(table)} in place"
        panels.append(Chart(title, "published rank within the letter", "our rank", curves))
    notes.append(
        f"Ranked among {len(words):,} cues, on unweighted links, with damping 1. Ties go alphabetically."
    )
    return Findings(checks, panels, notes)


def compare_ranks(published: dict[str, str], words: pd.Index, scores: Floats) -> pd.DataFrame:
    """Return each published word's rank, and ours among the words with its first letter (NaN if absent)."""
    by_word = pd.Series(scores, words).groupby(level=0).max()
    ours = by_word.groupby(by_word.index.str[0]).rank(method="first", ascending=False)
    rows = [(word, rank) for top in published.values() for rank, word in enumerate(top.split(), start=1)]
    table = pd.DataFrame(rows, columns=["word", "published"])
    return table.assign(ours=table.word.map(ours))
