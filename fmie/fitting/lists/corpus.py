"""Lists as numbered words, with the norms among those words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from fmie.fitting.lists.spelling import Speller
from fmie.support.arrays import Floats, Ints
from fmie.tables.lists import Responses
from fmie.topology import Topology

type Kind = Literal["fluency", "free recall", "speech"]

_GAPS = 0.05, 20.0
"""In median gaps. A clock that stuck, or a break in the session, should not count without bound."""


class Said(NamedTuple):
    """One list. Free recall has neither repeats nor intrusions here."""

    person: int
    category: int
    words: Ints
    gaps: Floats
    """Before each word, in units of the median."""
    studied: Ints = np.empty(0, np.int64)
    number: int = 0
    """Its place among all the lists."""


@dataclass(frozen=True)
class Corpus:
    """Words are places in `names`: first those of the lists, then the rest of the norms'."""

    kind: Kind
    names: list[str]
    spoken: int
    """How many words the lists hold."""
    norms: sparse.csr_array
    """Symmetric, with a mean link weight of 1."""
    lists: list[Said]
    people: pd.DataFrame
    """By name: the group, and the numbers of lists, responses, repeats and intrusions."""
    categories: list[str]
    speller: Speller
    spellings: pd.DataFrame
    clusters: sparse.csr_array | None
    """On [word, cluster], if the user has a scheme."""

    @property
    def is_timed(self) -> bool:
        """Whether there is a clock besides the order of the responses."""
        return any((said.gaps != 1).any() for said in self.lists)


def corpus_of(
    responses: Responses,
    norms: Topology | None = None,
    *,
    repeats: bool = False,
    spellings: Sequence[tuple[str, str]] = (),
    clusters: Sequence[tuple[str, str]] = (),
) -> Corpus:
    """Match the words, and count repeats and intrusions.

    An intrusion is a recall that was not studied, a word that the spellings drop, or one outside the
    clusters.
    """
    rows, known = responses.rows, norms.names if norms else []
    kind: Kind = "free recall" if rows["is_study"].any() else "speech" if repeats else "fluency"
    typed = rows["word"].value_counts().to_dict()
    speller = Speller(typed, known, spellings, plurals=kind != "speech")
    table = speller.table(typed)
    spoken = sorted(set(table["word"]) - {""})
    names = pd.Index([*spoken, *sorted(set(known).difference(spoken))])
    word = names.get_indexer(table["word"])[pd.Index(table["typed"]).get_indexer(rows["word"])]
    rows = rows.assign(word=word, gap=(rows["gap"] / rows["gap"][rows["gap"] > 0].median()).clip(*_GAPS))

    scheme = _scheme([(cluster, speller.name(member)) for cluster, member in clusters], names)
    is_said, is_dropped = ~rows["is_study"], rows["word"] < 0
    if kind == "free recall":
        is_dropped |= ~rows.groupby(["list", "word"])["is_study"].transform("any")
    is_repeat = is_said & ~is_dropped & rows.duplicated(["list", "is_study", "word"])
    is_outside = False if scheme is None or kind != "fluency" else scheme.sum(axis=1)[word] == 0
    counted = rows.assign(
        responses=is_said, repeats=is_repeat, intrusions=is_said & (is_dropped | is_outside)
    )
    totals = dict.fromkeys(["responses", "repeats", "intrusions"], "sum")
    people = counted.groupby("person").agg({"group": "first", "list": "nunique"} | totals)

    kept = rows[~(is_dropped | (is_repeat & (kind == "free recall")))]
    categories = sorted(set(rows["category"]))
    return Corpus(
        kind,
        names.tolist(),
        len(spoken),
        _renumbered(norms, names),
        _lists(kept, people.index, pd.Index(categories)),
        people.rename(columns={"list": "lists"}),
        categories,
        speller,
        table,
        scheme,
    )


def _lists(rows: pd.DataFrame, people: pd.Index, categories: pd.Index) -> list[Said]:
    person, category = people.get_indexer(rows["person"]), categories.get_indexer(rows["category"])
    word, gap, is_study = (
        rows["word"].to_numpy(),
        rows["gap"].fillna(1).to_numpy(),
        rows["is_study"].to_numpy(),
    )
    lists = []
    for own in rows.groupby("list").indices.values():
        said, studied = own[~is_study[own]], own[is_study[own]]
        lists.append(Said(int(person[own[0]]), int(category[own[0]]), word[said], gap[said], word[studied]))
    lists.sort(key=lambda said: said.person)
    return [said._replace(number=number) for number, said in enumerate(lists)]


def _renumbered(norms: Topology | None, names: pd.Index) -> sparse.csr_array:
    if norms is None or not norms.link_count:
        return sparse.csr_array((len(names), len(names)))
    links, place = norms.connectivity.tocoo(), names.get_indexer(norms.names)
    return sparse.csr_array(
        (links.data / links.data.mean(), (place[links.row], place[links.col])), (len(names),) * 2
    )


def _scheme(pairs: Sequence[tuple[str, str]], names: pd.Index) -> sparse.csr_array | None:
    if not pairs:
        return None
    cluster, word = (
        pd.factorize(np.array([pair[0] for pair in pairs]))[0],
        names.get_indexer([p[1] for p in pairs]),
    )
    members = word[word >= 0], cluster[word >= 0]
    return sparse.csr_array((np.ones(len(members[0])), members), (len(names), cluster.max() + 1))
