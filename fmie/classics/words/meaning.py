"""Whether priming follows meaning: direct associates, relatedness, false recall and remote associates.

Each read-out was fixed from the task's procedure. All look one time unit after a use, the time of one
response.
"""

import numpy as np
import pandas as pd

from fmie.classics.outcome import Findings
from fmie.classics.words.comparing import FROZEN, Scores, correlations, in_norms, means
from fmie.classics.words.contenders import OURS, Activation, Meetings, contenders
from fmie.results.chart import Chart, Curve
from fmie.support.arrays import Floats, Ints
from fmie.tables.names import matching
from fmie.topology import Topology

CUES, MOST_PRIMED = 500, 8
_SHORTLIST = 20
_NO_LINK = 1e-30
"""Stands for a strength of 0 in a product, so that two links still beat one."""


def associates(usf: Topology) -> Findings:
    """The share of a word's most primed memories that are linked to it."""
    linked = np.flatnonzero(usf.links.sum(axis=1))
    cues = np.random.default_rng(0).permutation(linked)[:CUES]
    links = usf.connectivity[cues].toarray() > 0
    shares = {
        name: np.array(
            [row[best].sum() for row, best in zip(links, model.most_primed(cues, MOST_PRIMED), strict=True)]
        )
        / MOST_PRIMED
        for name, model in contenders(usf).items()
    }
    scores = Scores("share linked", means(shares))
    notes = [
        f"For {len(cues):,} cues drawn at random; a link in either direction counts. {scores.listed()}.",
        "The two strengths can name nothing but links, so they lose only on cues with fewer than eight.",
        FROZEN,
    ]
    check = scores.above("A word primes its own associates most", 0.9)
    return Findings([check], [scores.chart("The eight most primed words")], notes)


def relatedness(usf: Topology, pairs: pd.DataFrame) -> Findings:
    """Rank correlation with ratings. A rating has no direction, so the two directions are averaged."""
    checks, panels, notes, models = [], [], [], contenders(usf)
    for dataset, rows in pairs.groupby("dataset", sort=False):
        items, note = in_norms(rows, ["word1", "word2"], usf, f"{dataset} pairs")
        words = items[["word1", "word2"]].to_numpy().T
        strengths = {
            name: model.strength(words.ravel(), words[::-1].ravel()).reshape(2, -1).mean(axis=0)
            for name, model in models.items()
        }
        scores = Scores(
            f"Spearman on {dataset}", correlations(strengths, items.rating.to_numpy(), ranked=True)
        )
        checks += [scores.above("People rate related words higher", 0), *scores.against_rivals()]
        panels.append(scores.chart(f"{dataset}: {len(items):,} pairs"))
        notes.append(note)
    return Findings(checks, panels, [*notes, FROZEN])


def false_recall(usf: Topology, lists: pd.DataFrame) -> Findings:
    """How often a list's unstudied lure is recalled, against how often the list is expected to revive it."""
    items, note = in_norms(lists, ["lure"], usf, "lures")
    studied = [matching([word.strip() for word in words.split(";")], usf.names) for words in items.words]
    owner, word = np.repeat(np.arange(len(items)), list(map(len, studied))), np.concatenate(studied)
    found, people = word >= 0, items.false_recall.to_numpy()
    revivals = {
        name: np.bincount(
            owner[found], model.strength(word[found], items.lure.to_numpy()[owner[found]]), len(items)
        )
        for name, model in contenders(usf).items()
    }
    scores = Scores("r over lists", correlations(revivals, people))
    cloud = Chart(
        "fmie by list",
        "expected revivals of the lure",
        "false recall",
        [Curve("lists", revivals[OURS], people, "points")],
    )
    notes = [
        f"{note} So do {found.mean():.0%} of their lists' words. A list's score is the sum of its "
        "words' strengths to the lure. Forward strength, from word to lure, is what this literature calls "
        "backward strength.",
        FROZEN,
    ]
    checks = [
        scores.above("Some lists bring their lure to mind more than others", 0),
        *scores.against_rivals(),
    ]
    return Findings(checks, [scores.chart("False recall"), cloud], notes)


def remote_associates(usf: Topology, problems: pd.DataFrame) -> Findings:
    """The first guess is the word with the largest product of strengths from the three cues."""
    items, note = in_norms(problems, ["cue1", "cue2", "cue3", "solution"], usf, "problems")
    cues, solution = items[["cue1", "cue2", "cue3"]].to_numpy(), items.solution.to_numpy()
    scores = Scores(
        "share solved",
        means({name: _solved(model, cues, solution) for name, model in contenders(usf).items()}),
    )
    checks = [
        scores.above("The solution is the word that goes with all three cues", 0),
        *scores.against_rivals(),
    ]
    notes = [f"{note} Every word but the cues is a candidate, and tied guesses share the credit.", FROZEN]
    return Findings(checks, [scores.chart("Solved at the first guess")], notes)


def _solved(model: Meetings | Activation, cues: Ints, solution: Ints) -> Floats:
    rough = np.log(model.survey(cues.ravel()) + _NO_LINK).reshape(*cues.shape, -1).sum(axis=1)
    np.put_along_axis(rough, cues, -np.inf, axis=1)
    guesses = np.argsort(-rough)[:, : min(_SHORTLIST, rough.shape[1] - 3)]
    prime, target = np.broadcast_arrays(cues[:, :, np.newaxis], guesses[:, np.newaxis])
    products = (
        np.log(model.strength(prime.ravel(), target.ravel()) + _NO_LINK).reshape(prime.shape).sum(axis=1)
    )
    is_best = products >= products.max(axis=1, keepdims=True) - 1e-9
    return (is_best & (guesses == solution[:, np.newaxis])).sum(axis=1) / is_best.sum(axis=1)
