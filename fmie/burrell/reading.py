"""Read flat histories: short ones together on fixed rules, and the rest one by one on adaptive grids."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from fmie.burrell.adaptive.grids import Adaptive
from fmie.burrell.fixed.batch import Answers
from fmie.burrell.fixed.gains import Wanted
from fmie.burrell.fixed.jobs import (
    BAND,
    FIRST_EVENT,
    FIRST_OUT,
    FIRST_QUERY,
    HISTORY,
    LAST_EVENT,
    REVIVED,
    split_jobs,
)
from fmie.burrell.fixed.plans import States, plan_for
from fmie.burrell.histories import Histories, runs
from fmie.burrell.numerics.precision import FULL, ROUGH, WIDE, Precision
from fmie.burrell.numerics.quantity import Quantity
from fmie.burrell.prior import Prior
from fmie.support.arrays import Floats, Ints

VALUES_AT_ONCE = 2**19


def read_need(
    histories: Histories, at: Floats, prior: Prior, start: int = 0, stop: int | None = None
) -> Floats:
    """Return the need of many histories at the same times.

    Parameters
    ----------
    histories : Histories
    at : array_like
        Ascending times. Each value takes in the events known by then.
    prior : Prior
    start, stop : int, optional
        Read only these histories.

    Returns
    -------
    ndarray
        By history and time.

    Examples
    --------
    >>> import numpy as np
    >>> from fmie.burrell import Histories, Prior, read_need
    >>> time = np.array([1.0, 2.0])  # two uses of one memory, and none of another
    >>> histories = Histories(np.array([0, 2, 2]), time, np.ones(2, bool), time, np.full(2, 100.0))
    >>> read_need(histories, [32], Prior()).round(3).tolist()
    [[0.009], [0.003]]
    """
    return read(Quantity.NEED, histories, np.asarray(at)[None], prior, start, stop)


def read_silence(
    histories: Histories, at: Floats, horizon: float, prior: Prior, start: int = 0, stop: int | None = None
) -> Floats:
    """Return the log chance of no use in (t, t + horizon], given what is known at t.

    Parameters
    ----------
    histories : Histories
    at : array_like
        The times t, ascending.
    horizon : float
        The length of each window.
    prior : Prior
    start, stop : int, optional
        Read only these histories.

    Returns
    -------
    ndarray
        By history and time.

    Examples
    --------
    >>> import numpy as np
    >>> from fmie.burrell import Histories, Prior, read_silence
    >>> time = np.array([1.0, 2.0])  # two uses of one memory, and none of another
    >>> histories = Histories(np.array([0, 2, 2]), time, np.ones(2, bool), time, np.full(2, 100.0))
    >>> np.exp(read_silence(histories, [32], 10, Prior())).round(2).tolist()
    [[0.92], [0.97]]
    """
    return read(Quantity.SILENCE, histories, np.asarray(at)[None], prior, start, stop, horizon)


def read_silence_at(
    histories: Histories,
    offsets: Ints,
    at: Floats,
    horizon: float,
    prior: Prior,
    start: int = 0,
    stop: int | None = None,
    *,
    rough: bool = False,
) -> Floats:
    """Return what `read_silence` does, with each history read at times of its own.

    Parameters
    ----------
    histories : Histories
    offsets : ndarray of int
        History h is read at `at[offsets[h]:offsets[h + 1]]`.
    at : ndarray
        Ascending within each history.
    horizon : float
        The length of each window.
    prior : Prior
    start, stop : int, optional
        Read only these histories.
    rough : bool
        For steering a search: much quicker, and as a rule within 1% rather than 0.1%.

    Returns
    -------
    ndarray
        The histories' values, end to end.

    Examples
    --------
    >>> import numpy as np
    >>> from fmie.burrell import Histories, Prior, read_silence_at
    >>> time = np.array([1.0, 2.0])  # two uses of one memory, and none of another
    >>> histories = Histories(np.array([0, 2, 2]), time, np.ones(2, bool), time, np.full(2, 100.0))
    >>> silence = read_silence_at(histories, np.array([0, 0, 1]), np.array([32.0]), 10, Prior())
    >>> np.exp(silence).round(2)
    array([0.97])
    """
    rows = np.arange(*slice(start, stop).indices(len(histories.b)))
    ends, queries = np.asarray(histories.offsets), np.asarray(offsets)
    reader = Reader(Quantity.SILENCE, histories, at, prior, horizon, ROUGH if rough else FULL)
    return reader.read(rows, ends[rows], ends[rows + 1], queries[rows], queries[rows + 1] - queries[rows])


def read(
    quantity: Quantity,
    histories: Histories,
    at: Floats,
    prior: Prior,
    start: int = 0,
    stop: int | None = None,
    horizon: float = 0.0,
) -> Floats:
    """Return values by history and time. `at` has one ascending row, or one for each history."""
    rows = np.arange(*slice(start, stop).indices(len(histories.b)))
    ends, width = np.asarray(histories.offsets), at.shape[1]
    precision = FULL if quantity in (Quantity.NEED, Quantity.SILENCE) else WIDE
    reader = Reader(quantity, histories, at.ravel(), prior, horizon, precision)
    values = reader.read(
        rows, ends[rows], ends[rows + 1], rows * width * (len(at) > 1), np.full(len(rows), width)
    )
    return values.reshape(len(rows), width)


@dataclass
class Kept:
    """Filter states that outlast a read, by history, for histories that only grow."""

    fixed: States = field(default_factory=dict)
    adaptive: dict[int, Adaptive] = field(default_factory=dict)


class Reader:
    """One quantity, to be read from these histories at these times."""

    def __init__(
        self,
        quantity: Quantity,
        histories: Histories,
        at: Floats,
        prior: Prior,
        horizon: float = 0.0,
        precision: Precision = FULL,
        kept: Kept | None = None,
    ) -> None:
        self._quantity, self._horizon, self._precision, self._kept = quantity, float(horizon), precision, kept
        self._prior = Prior(*map(float, prior))
        mean_decay = 1 / (prior.alpha * prior.beta) if quantity is Quantity.DECAY else 0.0
        self._wanted = Wanted(quantity, self._horizon * self._prior.beta, mean_decay)
        # One layout and type each, so that the kernels compile once.
        columns = zip((*histories[1:], at), (float, bool, float, float, float), strict=True)
        self._columns = tuple(np.require(column, kind, ["C", "W"]) for column, kind in columns)

    def read(self, rows: Ints, first_event: Ints, last_event: Ints, first_query: Ints, count: Ints) -> Floats:
        """Return the values at each history's `count` times, end to end."""
        if self._prior.coupling == 0:
            first_event, last_event = self._drop_revivals(first_event, last_event)
        ends = count.cumsum()
        out, first = np.full(count.sum(), np.nan), 0
        while first < len(rows):  # in parts, so that scratch space stays small
            part = slice(first, ends.searchsorted(ends[first] + VALUES_AT_ONCE, "right"))
            done = ends[first] - count[first]
            columns = rows[part], first_event[part], last_event[part], first_query[part]
            whole = np.array((*columns, ends[part] - count[part] - done, count[part]), np.int64).T.copy()
            self._read_part(whole, out[done : ends[part][-1]])
            first = part.stop
        return out

    def _drop_revivals(self, first: Ints, last: Ints) -> tuple[Ints, Ints]:
        """Leave only these histories' uses, so that without coupling revivals do not even change rounding."""
        places = runs(first, last - first)
        is_use = self._columns[1][places]
        self._columns = (*(column[places[is_use]] for column in self._columns[:3]), *self._columns[3:])
        ends = np.append(0, is_use.cumsum())[np.append(0, (last - first).cumsum())]
        return ends[:-1], ends[1:]

    def _read_part(self, whole: Ints, out: Floats) -> None:
        jobs, most_uses = np.empty((len(out), REVIVED + 1), np.int64), self._precision.most_uses
        jobs = jobs[: split_jobs(whole, self._columns, self._prior.beta, self._horizon, most_uses, jobs)]
        jobs = jobs.take(jobs[:, BAND].argsort(kind="stable"), axis=0)
        before, kept = np.zeros((len(out), 2)), self._kept.fixed if self._kept else None
        answers = Answers(before, out, self._quantity is Quantity.LOG_LIKELIHOOD)
        codes = np.concatenate(([0], jobs[:, BAND], [0]))
        for first, last in pairwise((codes[1:] != codes[:-1]).nonzero()[0].tolist()):
            plan = plan_for(
                self._prior.v, self._prior.alpha * self._prior.beta, int(jobs[first, BAND]), self._precision
            )
            plan.read(jobs[first:last], self._columns, self._prior, self._wanted, answers, kept)
        unread = np.isnan(out).nonzero()[0]
        if self._quantity is Quantity.LOG_LIKELIHOOD:
            out[:] = before[:, 1]
        if len(unread):
            owner = whole[:, FIRST_OUT].searchsorted(unread, "right") - 1
            rows, starts = np.unique(owner, return_index=True)
            for row, places in zip(rows, np.split(unread, starts[1:]), strict=True):
                out[places] = self._read_adaptive(whole[row], places)

    def _read_adaptive(self, job: Ints, places: Ints) -> Floats:
        (v, alpha, beta, coupling), history = self._prior, int(job[HISTORY])
        time, is_use, known = (column[job[FIRST_EVENT] : job[LAST_EVENT]] for column in self._columns[:3])
        b, at = self._columns[3][history], self._columns[4][places - job[FIRST_OUT] + job[FIRST_QUERY]]
        adaptive = self._kept.adaptive.get(history) if self._kept else None
        if adaptive is None:
            prior = Prior(v, alpha * beta, 1.0, coupling)
            adaptive = Adaptive(prior, b * beta, self._horizon * beta, self._precision.rough)
        if self._kept:
            self._kept.adaptive[history] = adaptive
        seen = known.searchsorted(at, "right")
        values = adaptive.read(self._quantity, time, is_use, seen, at - np.append(0, time)[seen], beta)
        return values if self._quantity in (Quantity.SILENCE, Quantity.LOG_LIKELIHOOD) else beta * values
