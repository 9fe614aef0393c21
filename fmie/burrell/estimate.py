"""Need from plain lists of times."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fmie.burrell.histories import Histories
from fmie.burrell.inputs import as_events, as_times
from fmie.burrell.limits import check_range
from fmie.burrell.prior import DEFAULT_ALPHA, DEFAULT_B, DEFAULT_BETA, DEFAULT_V, Prior
from fmie.burrell.reading import Quantity, read
from fmie.support.arrays import Floats
from fmie.support.checks import as_number, as_numbers
from fmie.support.errors import InputError


class Posterior(NamedTuple):
    """What a history implies about a memory. Each field is shaped like `at`.

    Attributes
    ----------
    need : ndarray
        The expected rate of use.
    log_likelihood : ndarray
        The log density of the uses so far, given the known revivals.
    desirability, decay : ndarray
        The posterior means of λ and δ.

    Examples
    --------
    >>> import fmie
    >>> found = fmie.posterior([], 0)  # at creation, the prior
    >>> print(f"{found.desirability:.3f} {found.decay:.2f}")
    0.020 0.40
    """

    need: Floats
    log_likelihood: Floats
    desirability: Floats
    decay: Floats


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
    """Return a memory's expected rate of use, to within 0.1%.

    Parameters
    ----------
    uses : array_like
        When the memory was used, in any order. It was created at time 0.
    at : array_like
        When to read it. A value takes in the events at or before its time.
    revivals : array_like
        Its known revivals, in any order.
    coupling : float
        The prior chance that each known revival is real.
    v, b : float
        The shape and rate of desirability's Gamma prior.
    alpha : float
        The rate of decay's exponential prior.
    beta : float
        The rate of unseen revivals.

    Returns
    -------
    ndarray or float
        Uses per time unit, shaped like `at`.

    Examples
    --------
    >>> import fmie
    >>> fmie.need([1, 2], [3, 32]).round(4)
    array([0.0256, 0.0086])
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
    """Return a memory's need, with the likelihood of its uses and its likely desirability and decay.

    Parameters
    ----------
    uses : array_like
        When the memory was used, in any order. It was created at time 0.
    at : array_like
        When to read it. A value takes in the events at or before its time.
    revivals : array_like
        Its known revivals, in any order.
    coupling : float
        The prior chance that each known revival is real.
    v, b : float
        The shape and rate of desirability's Gamma prior.
    alpha : float
        The rate of decay's exponential prior.
    beta : float
        The rate of unseen revivals.

    Returns
    -------
    Posterior

    Examples
    --------
    >>> import fmie
    >>> print(f"{fmie.posterior([1, 2], 32).log_likelihood:.2f}")
    -8.65
    """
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
    """Return the need of many memories, far faster than one call for each.

    Parameters
    ----------
    histories : iterable of array_like
        For each memory, the times of its uses.
    at : array_like
        One time or one row of times for each history. One time, or a row of shape (1, times), serves all.
    v : float
        The shape of desirability's Gamma prior.
    b : array_like
        Its rate: one value, or one for each history.
    alpha : float
        The rate of decay's exponential prior.
    beta : float
        The rate of unseen revivals.

    Returns
    -------
    ndarray
        One value or one row for each history.

    Examples
    --------
    >>> import fmie
    >>> fmie.need_many([[1, 2], [], [30]], 32).round(3)
    array([0.009, 0.003, 0.013])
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
    offsets, steps_back = np.append(0, counts.cumsum()), np.zeros(len(time) + 1, bool)
    steps_back[1:-1], steps_back[offsets] = time[1:] < time[:-1], False
    if steps_back.any():
        time = time[np.lexsort((time, np.repeat(np.arange(len(rows)), counts)))]
    return offsets, time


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
