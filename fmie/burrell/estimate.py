"""Need from plain lists of times."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fmie.burrell.histories import Histories
from fmie.burrell.inputs import as_events, as_number, as_numbers, as_times
from fmie.burrell.limits import check_range
from fmie.burrell.prior import DEFAULT_ALPHA, DEFAULT_B, DEFAULT_BETA, DEFAULT_V, Prior
from fmie.burrell.reading import Quantity, read
from fmie.support.arrays import Floats
from fmie.support.errors import InputError


class Posterior(NamedTuple):
    """What a history implies about a memory. Each field is shaped like `at`."""

    need: Floats
    log_likelihood: Floats
    """The log density of the uses so far, given the known revivals."""
    desirability: Floats
    """The posterior mean of λ."""
    decay: Floats
    """The posterior mean of δ."""


def need(
    uses: ArrayLike,
    at: ArrayLike,
    *,
    revivals: ArrayLike = (),
    coupling: float = 1,
    v: float = DEFAULT_V,
    b: float = DEFAULT_B,
    alpha: float = DEFAULT_ALPHA,
    beta: float = DEFAULT_BETA,
) -> Floats:
    """Return the expected rate of use at each time in `at`, for a memory created at time 0.

    A value takes in the `uses` and known `revivals` at or before its time; they may be in any order.
    Each known revival is real with prior probability `coupling`. Desirability is Gamma(shape `v`, rate `b`),
    decay is exponential with rate `alpha`, and unseen revivals come at rate `beta`.
    """
    return _read_one(Quantity.NEED, uses, at, revivals, b, _prior(v, alpha, beta, coupling))


def posterior(
    uses: ArrayLike,
    at: ArrayLike,
    *,
    revivals: ArrayLike = (),
    coupling: float = 1,
    v: float = DEFAULT_V,
    b: float = DEFAULT_B,
    alpha: float = DEFAULT_ALPHA,
    beta: float = DEFAULT_BETA,
) -> Posterior:
    """Return need, log-likelihood, mean desirability and mean decay. The arguments are those of `need`."""
    quantities = Quantity.NEED, Quantity.LOG_LIKELIHOOD, Quantity.DESIRABILITY, Quantity.DECAY
    prior = _prior(v, alpha, beta, coupling)
    rate, likelihood, desirability, decay = (_read_one(q, uses, at, revivals, b, prior) for q in quantities)
    # The core takes the density of each use in units of 1/β.
    likelihood += np.log(prior.beta) * np.searchsorted(
        as_events("uses", uses), as_times("at", at), side="right"
    )
    return Posterior(rate, likelihood, desirability, decay)


def need_many(
    histories: Iterable[ArrayLike],
    at: ArrayLike,
    *,
    v: float = DEFAULT_V,
    b: ArrayLike = DEFAULT_B,
    alpha: float = DEFAULT_ALPHA,
    beta: float = DEFAULT_BETA,
) -> Floats:
    """Return the need of many memories, each given by the times of its uses.

    `at` holds one time or one row of times for each history, and the result has its shape. A single time or
    a single row, of shape (1, times), serves all. `b` is one value, or one for each history.
    """
    offsets, time = _flatten(histories)
    count = len(offsets) - 1
    queries, rates = as_times("at", at), as_numbers("b", b)
    if queries.ndim > 2 or (queries.ndim and len(queries) not in (1, count)):
        raise InputError(
            f"at has shape {queries.shape}, but needs one time or one row of times for each of the {count} "
            "histories. To ask all of them at the same times, pass [times]."
        )
    if rates.shape not in ((), (count,)):
        raise InputError(f"b must be one value, or one for each of the {count} histories.")
    flat = Histories(offsets, time, np.ones(len(time), bool), time, np.full(count, rates))
    rows = queries if queries.ndim == 2 else queries.reshape(-1, 1)
    values = _read_unsorted(Quantity.NEED, flat, rows, _prior(v, alpha, beta, 1))
    return values if queries.ndim == 2 else values[:, 0]


def _prior(*values: float) -> Prior:
    prior = Prior(*map(as_number, Prior._fields, values))
    if not 0 <= prior.coupling <= 1:
        raise InputError(f"coupling must be from 0 to 1, not {prior.coupling:g}.")
    return prior


def _flatten(histories: Iterable[ArrayLike]) -> tuple[np.ndarray, Floats]:
    try:
        rows: list = list(histories)
        counts = np.fromiter(map(len, rows), np.int64, len(rows))
        time = np.concatenate(rows) if rows else np.empty(0)
        if time.ndim != 1:
            raise ValueError("too many levels of nesting")
    except (TypeError, ValueError) as error:
        raise InputError(
            "histories must hold one list of times for each memory, such as [[1, 2], []]."
        ) from error
    time = as_times("histories", time)
    owner = np.repeat(np.arange(len(rows)), counts)
    if np.any((time[1:] < time[:-1]) & (owner[1:] == owner[:-1])):
        time = time[np.lexsort((time, owner))]
    return np.concatenate(([0], np.cumsum(counts))), time


def _read_one(
    quantity: Quantity, uses: ArrayLike, at: ArrayLike, revivals: ArrayLike, b: float, prior: Prior
) -> Floats:
    revived, queries = as_events("revivals", revivals), as_times("at", at)
    time = np.concatenate((revived, as_events("uses", uses)))
    order = np.argsort(time, kind="stable")  # at one instant, the revival comes first
    time = time[order]
    history = Histories(
        np.array([0, len(time)]), time, order >= len(revived), time, np.array([as_number("b", b)])
    )
    values = _read_unsorted(quantity, history, queries.reshape(1, -1), prior)
    return values.reshape(queries.shape)[()]


def _read_unsorted(quantity: Quantity, histories: Histories, at: Floats, prior: Prior) -> Floats:
    check_range(prior.v, histories.b, prior.alpha, prior.beta, at.max(initial=0))
    if np.all(at[:, 1:] >= at[:, :-1]):
        return read(quantity, histories, at, prior)
    order = np.argsort(at, axis=1)
    values = read(quantity, histories, np.take_along_axis(at, order, axis=1), prior)
    return np.take_along_axis(values, np.argsort(order, axis=1), axis=1)
