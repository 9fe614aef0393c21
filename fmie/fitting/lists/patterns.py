"""What researchers measure in lists, for people's and for those that a model makes up in their place.

Fluency has cluster sizes, switches and word frequency, and free recall has its four curves, defined as in
psifr. Each is a ratio of two counts for each person, and then a mean over people.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from fmie.fitting.lists.corpus import Corpus, Said
from fmie.fitting.lists.learning import Learned, successions
from fmie.prediction.intervals import half_width
from fmie.support.arrays import Floats, Ints

PEOPLE = "people"
CLUSTER_SIZE, SWITCHES, WORD_FREQUENCY = "cluster size", "switches", "log frequency"
SERIAL, FIRST, LAG, SEMANTIC = "serial position", "first recall", "lag", "semantic clustering"
LINKED = 4
"""On the semantic curve x is the number of shared neighbours, up to 3, or this for a direct link."""

type Counts = Iterator[tuple[str, ArrayLike, ArrayLike, ArrayLike]]
"""A measure, and at each x its numerator and denominator."""


def patterns_of(
    corpus: Corpus, learned: Learned, taught: Sequence[Said], lists: Mapping[str, Sequence[Said]]
) -> pd.DataFrame:
    """The value by source, measure, x and person. The `lists` have no say in what is related."""
    related = corpus.norms
    if corpus.kind != "free recall" or not related.nnz:
        related = related + successions(taught, len(corpus.names))
    related = sparse.csr_array(related > 0, dtype=np.int32)[: corpus.spoken]
    count: Callable[[Said], Counts]
    if corpus.kind == "free recall":
        shared = (related @ related.T).minimum(LINKED - 1).maximum(LINKED * related[:, : corpus.spoken])
        count = partial(_recall_counts, shared.astype(np.int8).toarray())
    else:
        scheme = None if corpus.clusters is None else corpus.clusters[: corpus.spoken]
        joins = related[:, : corpus.spoken] if scheme is None else scheme @ scheme.T
        count = partial(_fluency_counts, sparse.csr_array(joins > 0).sorted_indices(), learned.frequency)
    labels, columns = [], []
    for source, own in lists.items():
        for said in own:
            for measure, *values in count(said):
                columns.append(np.broadcast_arrays(*map(np.atleast_1d, values)))
                labels.append((source, measure, said.person))
    table = pd.DataFrame(labels, columns=["source", "measure", "person"])
    table = table.loc[table.index.repeat([len(x) for x, _, _ in columns])]
    table[["x", "above", "below"]] = np.hstack(columns).T if columns else np.empty((0, 3))
    sums = table.groupby(["source", "measure", "x", "person"], sort=False).sum().query("below > 0")
    return (sums["above"] / sums["below"]).rename("value").reset_index()


def mean_patterns(patterns: pd.DataFrame) -> pd.DataFrame:
    """The mean of each measure at each x, with its 95% interval."""
    found = patterns.groupby(["measure", "source", "x"])["value"].agg(["mean", "sem", "count"]).reset_index()
    half = half_width(found["sem"], found["count"] - 1)
    ends = {"value": found["mean"], "low": found["mean"] - half, "high": found["mean"] + half}
    return found[["measure", "source"]].assign(x=found["x"].astype(int), **ends)


def _fluency_counts(joins: sparse.csr_array, frequency: Floats, said: Said) -> Counts:
    """A switch is a step between words that share no cluster. Words new to the model have no frequency."""
    if len(words := said.words):
        switches = len(words) - 1 - joins[words[:-1], words[1:]].sum()
        heard = frequency[said.category, words]
        yield CLUSTER_SIZE, 0, len(words) / (switches + 1), 1
        yield SWITCHES, 0, switches, 1
        yield WORD_FREQUENCY, 0, np.log10(heard[heard > 0]).sum(), np.count_nonzero(heard)


def _recall_counts(closeness: Ints, said: Said) -> Counts:
    """A transition's lag, or closeness, is set against those of all the words not yet recalled."""
    size, count = len(said.studied), len(said.words)
    order = (said.words[:, np.newaxis] == said.studied).argmax(axis=1) if count else said.words
    positions, output = np.arange(size), np.full(size, size)
    output[order] = np.arange(count)
    yield SERIAL, positions + 1, output < size, 1
    yield FIRST, positions + 1, output == 0, count > 0
    step, option = np.nonzero(output > np.arange(count - 1)[:, np.newaxis])
    made, before = output[option] == step + 1, order[step]
    lags, near = option - before + size, closeness[said.studied[before], said.studied[option]]
    yield LAG, np.arange(-size, size), np.bincount(lags, made, 2 * size), np.bincount(lags, None, 2 * size)
    yield (
        SEMANTIC,
        np.arange(LINKED + 1),
        np.bincount(near, made, LINKED + 1),
        np.bincount(near, None, LINKED + 1),
    )
