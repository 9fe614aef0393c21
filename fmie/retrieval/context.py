"""The context factor: Equations 2, 5 and 13 of Anderson & Milson (1989).

Cue i multiplies the need of a memory by n(x|i) / n(x) for each term x in it. The paper asks for an estimate
that starts at a default and moves to the observed proportion with experience, but gives none. Here the
default is the base rate, as a Dirichlet prior worth m observations:

    n(x|i) = (count(i, x) + m·n(x)) / (count(i) + m)

So every unseen pair of a cue has the same ratio, m / (count(i) + m), and the rest is as sparse as the counts.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from fmie.retrieval.sources import Need, checked, labelled_need, named, need_scale, positions, prior_of
from fmie.support.arrays import Floats
from fmie.support.checks import as_positive
from fmie.support.errors import InputError


class CueStrengths:
    """The ratios n(x|i) / n(x) among a set of terms, each of which can also be a cue.

    Parameters
    ----------
    counts : square array, sparse matrix or DataFrame
        `counts[i, x]` says how often x was needed with i in the context.
    names : list of str, optional
        The terms, in the order of the rows.
    smoothing : float
        The prior is worth this many times the total of an average cue, so counts and proportions give the
        same strengths.

    Examples
    --------
    >>> from fmie.retrieval import CueStrengths
    >>> round(CueStrengths([[3, 1], [1, 3]], ["cat", "sun"]).ratio("cat", "sun"), 2)
    0.75
    """

    def __init__(self, counts: Any, names: Sequence[str] | None = None, *, smoothing: float = 1) -> None:
        as_positive("smoothing", smoothing)
        table, self.names = _square_table(counts, names)
        totals = table.sum(axis=1)
        if not totals.any():
            raise InputError("Every count is 0, so there is nothing to estimate cue strengths from.")
        prior_count = smoothing * totals[totals > 0].mean()
        base = table.sum(axis=0) / totals.sum()
        self.base_rates = pd.Series(base, self.names, name="base_rate")
        """n(x). Weighted by these, the ratios of any cue average to 1."""
        self._log_unseen = -np.log1p(totals / prior_count)
        table.data = np.log1p(table.data / (prior_count * base[table.indices]))
        self._log_gain = table

    @classmethod
    def from_norms(cls, source: Any, *, smoothing: float = 1, own_share: float = 0.5) -> Self:
        """Estimate strengths from association norms.

        Parameters
        ----------
        source : Topology, or anything that `load_topology` reads
        smoothing : float
            The prior is worth this many times the total of an average cue, so counts and proportions give the
            same strengths.
        own_share : float
            The share of each cue's count that is moved to the cue itself. Norms never list a cue as its own
            response, though a word in view is likely to be needed.

        Returns
        -------
        CueStrengths

        Examples
        --------
        >>> from fmie.retrieval import CueStrengths
        >>> CueStrengths.from_norms("cat-dog").ratio("meows", "cat") > 1
        True
        """
        from fmie.topology import load_topology

        if not 0 <= own_share < 1:
            raise InputError(f"own_share must be at least 0 and less than 1, not {own_share:g}.")
        topology = load_topology(source)
        links = topology.links if topology.directed else topology.connectivity
        counts = (1 - own_share) * links + sparse.diags_array(own_share * np.ravel(links.sum(axis=1)))
        return cls(counts, topology.names, smoothing=smoothing)

    @classmethod
    def from_contexts(cls, contexts: Iterable[Iterable[str]], *, smoothing: float = 1) -> Self:
        """Estimate strengths from co-occurrence in sentences, days or other groups of terms.

        Parameters
        ----------
        contexts : iterable of lists of str
            Each term counts once in a context, and occurs with itself.
        smoothing : float
            The prior is worth this many times the total of an average cue, so counts and proportions give the
            same strengths.

        Returns
        -------
        CueStrengths

        Examples
        --------
        >>> from fmie.retrieval import CueStrengths
        >>> strengths = CueStrengths.from_contexts([["cat", "dog"], ["sun", "sky"]])
        >>> list(strengths.names)
        ['cat', 'dog', 'sun', 'sky']
        """
        groups = [_terms_of(context) for context in contexts]
        names = pd.Index(list(dict.fromkeys(term for group in groups for term in group)))
        present = _incidence(groups, names)
        return cls(present.T @ present, names, smoothing=smoothing)

    def ratio(self, cue: str, term: str) -> float:
        """Return n(term | cue) / n(term).

        Parameters
        ----------
        cue, term : str

        Returns
        -------
        float

        Examples
        --------
        >>> from fmie.retrieval import CueStrengths
        >>> strengths = CueStrengths.from_contexts([["cat", "dog"], ["sun", "sky"]])
        >>> round(strengths.ratio("cat", "dog"), 2), round(strengths.ratio("cat", "sky"), 2)
        (1.5, 0.5)
        """
        row, column = positions(self.names, [cue, term], "The table of strengths", "term")
        return float(np.exp(self._log_unseen[row] + self._log_gain[row, column]))

    def factor(
        self, cues: str | Iterable[str], traces: Mapping[str, Iterable[str]] | None = None
    ) -> pd.Series:
        """Return the product of the ratios over some cues, for each memory.

        Parameters
        ----------
        cues : str or list of str
        traces : dict, optional
            Memories of several terms, as in {"fact": ["hippie", "park"]}. By default each term is a memory.

        Returns
        -------
        pandas.Series
            By memory.

        Examples
        --------
        >>> from fmie.retrieval import CueStrengths
        >>> strengths = CueStrengths.from_contexts([["cat", "dog"], ["sun", "sky"]])
        >>> strengths.factor(["cat", "dog"]).round(2).to_dict()
        {'cat': 2.25, 'dog': 2.25, 'sun': 0.25, 'sky': 0.25}
        """
        logs = self.log_factors(_incidence([[cues] if isinstance(cues, str) else cues], self.names))[0]
        index = self.names
        if traces is not None:
            logs = _incidence([_terms_of(terms) for terms in traces.values()], self.names) @ logs
            index = pd.Index(list(traces), name="memory")
        return pd.Series(np.exp(logs), index, name="context_factor")

    def log_factors(self, contexts: Any) -> Floats:
        """Return the log factor of every term in many contexts at once.

        Parameters
        ----------
        contexts : matrix, best sparse
            Shaped (contexts, terms), with 1 where a term is a cue. Any other value is the power to which that
            cue's ratios are raised.

        Returns
        -------
        array
            Of the same shape.

        Examples
        --------
        >>> from fmie.retrieval import CueStrengths
        >>> strengths = CueStrengths.from_contexts([["cat", "dog"], ["sun", "sky"]])
        >>> strengths.log_factors([[1, 0, 0, 0]]).round(2).tolist()
        [[0.41, 0.41, -0.69, -0.69]]
        """
        cues = sparse.csr_array(contexts, dtype=float)
        if cues.ndim != 2 or cues.shape[1] != len(self.names):
            raise InputError(
                f"contexts needs a row for each context and {len(self.names)} columns, one for each term; "
                f"its shape is {cues.shape}."
            )
        logs = (cues @ self._log_gain).toarray()
        logs += (cues @ self._log_unseen)[:, None]
        return logs


def in_context(need: Need, factor: Any, *, equation: int = 5) -> Any:
    """Return need given both history and context.

    Parameters
    ----------
    need : anything that `latency` takes
    factor : number, array, Series or dict
        As from `CueStrengths.factor`. Labelled values are matched by memory name.
    equation : {5, 2}
        Equation 5 multiplies need by the factor. Equation 2 multiplies its odds, which comes to the same
        while the outcome is small.

    Returns
    -------
    array, Series or DataArray
        In the units of `need`, with its labels.

    Examples
    --------
    >>> from fmie.retrieval import in_context
    >>> in_context({"cat": 0.02, "sun": 0.02}, {"sun": 0.5, "cat": 2}).to_dict()
    {'cat': 0.04, 'sun': 0.01}
    """
    if equation not in (2, 5):
        raise InputError(f"equation must be 2 (odds) or 5 (need), not {equation!r}.")
    prior, scale, need = prior_of(need), need_scale(need), labelled_need(need)
    factor = _matched(pd.Series(factor) if isinstance(factor, Mapping) else factor, need)
    cued = need * factor if equation == 5 else np.log1p(np.expm1(need * scale) * factor) / scale
    return named(cued, "need", prior)


def _matched(factor: Any, need: Any) -> Any:
    """Return the factor in a form that multiplies `need` memory by memory."""
    values = checked("factor", factor)
    if isinstance(factor, pd.Series):
        if np.ndim(need) == 0:
            return factor
        if isinstance(need, pd.Series):
            return values[positions(factor.index, need.index, "The context factor")]
        if "memory" in getattr(need, "dims", ()):
            memory = need["memory"]
            return memory.copy(
                data=values[positions(factor.index, memory.values.tolist(), "The context factor")]
            )
    try:
        np.broadcast_shapes(np.shape(need), values.shape)
    except ValueError:
        raise InputError(f"factor has shape {values.shape}, but need has shape {np.shape(need)}.") from None
    return values


def _square_table(counts: Any, names: Sequence[str] | None) -> tuple[sparse.csr_array, pd.Index]:
    if isinstance(counts, pd.DataFrame):
        if counts.index.has_duplicates or counts.columns.has_duplicates:
            raise InputError("counts names a cue or term twice. Add up its rows or columns first.")
        names = counts.index.union(counts.columns, sort=False) if names is None else names
        counts = counts.reindex(index=names, columns=names, fill_value=0)
    if not sparse.issparse(counts):
        counts = checked("counts", counts)
    if counts.ndim != 2 or counts.shape[0] != counts.shape[1]:
        raise InputError(f"counts must be square, with cues as rows; its shape is {counts.shape}.")
    table = sparse.csr_array(counts, dtype=float, copy=True)
    checked("counts", table.data)
    table.sum_duplicates()
    table.eliminate_zeros()
    size = table.shape[0]
    index = pd.Index(list(map(str, range(size)) if names is None else names), name="memory")
    if len(index) != size or index.has_duplicates:
        raise InputError(f"names must hold {size} different names, one for each row of counts.")
    return table, index


def _terms_of(group: Iterable[str]) -> list[str]:
    if isinstance(group, str):
        raise InputError(f"Give a list of terms, not the text {group!r}. Split it into terms first.")
    return list(group)


def _incidence(groups: Sequence[Iterable[str]], names: pd.Index) -> sparse.csr_array:
    """Return a row for each group, with 1 for each term that it holds."""
    distinct = [dict.fromkeys(group) for group in groups]
    columns = positions(
        names, [term for group in distinct for term in group], "The table of strengths", "term"
    )
    offsets = np.cumsum([0, *map(len, distinct)])
    return sparse.csr_array((np.ones(len(columns)), columns, offsets), shape=(len(groups), len(names)))
