"""Means of a probed table by condition, with intervals over items."""

import json
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from fmie.experiment.trials.table import Trials, find_heading
from fmie.support.errors import InputError, suggestion

MEASURES = ("reached", "ratio", "control_ratio", "priming_ms")
_OWN = ("measure", "mean", "low", "high", "items", "trials")
MOST_LEVELS = 24
"""A column with more distinct values is not taken for a condition unless it is asked for."""


def probe_means(
    table: pd.DataFrame, by: str | Sequence[str] = (), *, item: str | None = None
) -> pd.DataFrame:
    """Return the mean of each measure at each delay, with a 95% interval over items.

    Parameters
    ----------
    table : pandas.DataFrame
        From `probe`. Trials with missing names are left out.
    by : str or list of str, optional
        Columns of conditions. Several are crossed.
    item : str, optional
        The column that says which trials are of one item; by default the target. Such trials are not
        independent, so the interval is Student's on the items, with a cluster-robust error.

    Returns
    -------
    pandas.DataFrame
        The columns of `by`, `after`, `measure`, `mean`, `low`, `high`, `items` and `trials`.

    Examples
    --------
    >>> import pandas as pd
    >>> import fmie
    >>> trials = pd.DataFrame({"prime": "dog", "target": ["barks", "chases", "meows", "a feline"]})
    >>> trials["owner"] = ["dog", "dog", "cat", "cat"]
    >>> means = fmie.probe_means(fmie.probe(trials, after=0.5), by="owner")
    >>> means.query("measure == 'reached'")["mean"].round(1).tolist()
    [0.5, 0.1]
    """
    options = json.loads(table.attrs.get("probe", "{}"))
    keys = list(dict.fromkeys([*([by] if isinstance(by, str) else by), "after"]))
    item = item or options.get("target") or "target"
    _check_columns(table, [*keys, item, "ratio"])
    if taken := [key for key in keys if key in _OWN]:
        raise InputError(
            f"The table of means has a column {taken[0]!r} of its own. Rename that of the trials."
        )
    parts = []
    for measure in (name for name in MEASURES if name in table):
        rows = table[table[measure].notna()]
        labels = [rows[key].map(as_text) if rows[key].dtype == object else rows[key] for key in keys]
        groups = rows[measure].groupby(labels, sort=False, dropna=False)
        part = groups.agg(mean="mean", trials="size")
        by_item = (rows[measure] - groups.transform("mean")).groupby([groups.ngroup(), rows[item]]).sum()
        squares = np.square(by_item).groupby(level=0)
        items = squares.size().to_numpy()
        error = np.sqrt(squares.sum().to_numpy() * items / np.maximum(items - 1, 1)) / part["trials"]
        margin = stdtrit(items - 1, 0.975) * error
        part = part.assign(
            measure=measure, low=part["mean"] - margin, high=part["mean"] + margin, items=items
        )
        parts.append(part[list(_OWN)].reset_index())
    return pd.concat(parts, ignore_index=True)


def _check_columns(table: pd.DataFrame, headings: Sequence[Hashable]) -> None:
    """Refuse a column that the table lacks."""
    for heading in headings:
        if heading not in table:
            raise InputError(
                f"The trials have no column {heading!r}.{suggestion(str(heading), map(str, table))}"
            )


def groupings(trials: Trials, by: Sequence[str] | None) -> list[tuple[str, ...]]:
    """Overall, and by the columns asked for or else by each that has a few recurring values."""
    if by:
        return [(), tuple(find_heading(list(trials.rows), name, "by", trials.path) for name in by)]
    others = trials.rows.drop(columns=[trials.prime, trials.target, trials.control, *_OWN], errors="ignore")
    most = min(MOST_LEVELS, len(others) - 1)
    return [(), *((name,) for name, column in others.items() if 1 < column.nunique() <= most)]


def as_text(cell: object) -> object:
    """Several primes as they are written in a file; anything else as it is."""
    return ";".join(map(str, cell)) if isinstance(cell, list | tuple) else cell
