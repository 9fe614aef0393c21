"""Retrieval from a partial description, after Austerweil's slides.

A memory is a vector of D bits, and a query leaves m of them out. If the missing bits are chosen at random,
the query's likelihood is m!(D−m)!/D! for each memory that agrees with it, and 0 for the rest.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import comb
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from fmie.results.provenance import check_whole
from fmie.retrieval.sources import checked, is_model, is_result, needs, positions
from fmie.support.arrays import Floats
from fmie.support.errors import InputError

PRIORS = ("uniform", "pagerank", "frequency", "need")


class _Vectors(NamedTuple):
    bits: sparse.csr_array
    concepts: pd.Index
    features: pd.Index
    pagerank: Floats | None


def partial_query(
    norms: Any,
    has: str | Iterable[str] = (),
    lacks: str | Iterable[str] = (),
    *,
    prior: str | Mapping[str, float] | pd.Series = "uniform",
    history: Any = None,
    at: float | None = None,
) -> pd.DataFrame:
    """Rank the concepts that have all the features in `has` and none in `lacks`.

    Parameters
    ----------
    norms : feature norms that `load_topology` reads, a live model or a DataFrame
        A DataFrame has a row for each concept and a column for each feature.
    has, lacks : str or list of str
    prior : {"uniform", "pagerank", "frequency", "need"}, or weights by concept
    history : result, live model, or list of names, optional
        Where frequency and need come from. Each count is raised by one, so that none is 0.
    at : float, optional
        The time at which a result is read; by default its end.

    Returns
    -------
    pandas.DataFrame
        A row for each concept that agrees, best first, with its prior, likelihood and posterior.

    Examples
    --------
    >>> from fmie.retrieval import partial_query
    >>> partial_query("cat-dog", has="has fur", lacks="barks").posterior.to_dict()
    {'cat': 1.0}
    """
    from_history = isinstance(prior, str) and prior in ("frequency", "need")
    if not from_history and (history is not None or at is not None):
        raise InputError("history and at are used only with prior='frequency' or prior='need'.")
    if is_model(norms):
        norms, history = norms.topology, norms if history is None else history
    if from_history and history is None:
        raise InputError(f"prior={prior!r} needs history: pass a result or a live model.")
    vectors = _vectors(norms)
    present, absent = (
        np.unique(positions(vectors.features, names, "The table of norms", "feature"))
        for names in (has, lacks)
    )
    if len(both := np.intersect1d(present, absent)):
        raise InputError(f"{vectors.features[both[0]]!r} is in both has and lacks. Keep it in one.")

    agrees = (vectors.bits[:, present].sum(axis=1) == len(present)) & (
        vectors.bits[:, absent].sum(axis=1) == 0
    )
    weights = _weights(prior, vectors, history, at)
    if agrees.any() and not weights[agrees].any():
        raise InputError("Every concept that agrees with the query has a prior of 0. Choose another prior.")
    ranking = {
        "prior": weights[agrees] / weights.sum(),
        "likelihood": 1 / comb(len(vectors.features), len(present) + len(absent)),
        "posterior": weights[agrees] / weights[agrees].sum(),
    }
    table = pd.DataFrame(ranking, vectors.concepts[agrees].rename("concept"))
    return table.sort_values("posterior", ascending=False, kind="stable")


def _vectors(norms: Any) -> _Vectors:
    if isinstance(norms, pd.DataFrame):
        if norms.index.has_duplicates or norms.columns.has_duplicates:
            raise InputError("The table names a concept or a feature twice. Give each one row or column.")
        return _Vectors(sparse.csr_array(checked("Each cell", norms) > 0), norms.index, norms.columns, None)
    if is_result(norms):
        raise InputError("Pass the feature norms first, and the result as history.")
    from fmie.topology import load_topology

    topology = load_topology(norms)
    concept = topology.concepts
    if concept is None:
        raise InputError(
            "This graph does not say which memories are concepts. Use feature norms: a table with Concept "
            "and Feature columns, or a concept-by-feature matrix."
        )
    names = pd.Index(topology.names)
    bits = sparse.csr_array(topology.connectivity[concept][:, ~concept] > 0)
    return _Vectors(bits, names[concept], names[~concept], topology.pagerank[concept])


def _weights(prior: Any, vectors: _Vectors, history: Any, at: float | None) -> Floats:
    if isinstance(prior, Mapping | pd.Series):
        given = pd.Series(prior)
    elif not isinstance(prior, str) or prior not in PRIORS:
        raise InputError(
            f"prior must be {', '.join(map(repr, PRIORS))} or weights by concept, not {prior!r}."
        )
    elif prior == "uniform":
        return np.ones(len(vectors.concepts))
    elif prior == "pagerank":
        if vectors.pagerank is None:
            raise InputError("A DataFrame has no PageRank. Pass a topology, or give the weights as prior.")
        return vectors.pagerank
    elif prior == "frequency":
        counts = _use_counts(history, at)
        if counts and not vectors.concepts.union(vectors.features).isin(counts).any():
            raise InputError("No name in history is in the norms. Check their spelling and case.")
        return np.array([counts[name] + 1.0 for name in vectors.concepts])
    else:
        given = needs(history, at)
    return checked("prior", given)[positions(given.index, vectors.concepts, "The prior", "concept")]


def _use_counts(history: Any, at: float | None) -> Counter[str]:
    if is_result(history):
        check_whole(history, some_times=True)
        so_far = history["use_time"].values <= (np.inf if at is None else at)
        return Counter(history["memory"].values[history["use_memory"].values[so_far]])
    if at is not None:
        raise InputError("at applies only to a result.")
    if is_model(history):
        events = ((memory.name, event) for memory in history for event in memory.history)
        return Counter(name for name, event in events if event.kind == "use" and event.source is None)
    counts = Counter(
        dict(history) if isinstance(history, pd.Series) and history.dtype.kind in "iuf" else history
    )
    checked("Each count in history", list(counts.values()))
    return counts
