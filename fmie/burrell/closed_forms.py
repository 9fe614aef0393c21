"""The two cases of the model that have a closed form (Anderson & Milson, 1989)."""

import numpy as np
from numpy.typing import ArrayLike

from fmie.burrell.inputs import as_events, as_times
from fmie.burrell.prior import DEFAULT_B, DEFAULT_V
from fmie.support.arrays import Floats
from fmie.support.checks import as_number, as_positive


def equation_10(
    uses: ArrayLike, at: ArrayLike, *, decay: float, v: float = DEFAULT_V, b: float = DEFAULT_B
) -> Floats:
    """Return need with a known decay and no revivals: (v + n)·r(t) / (b + M(t)).

    Here r(t) = exp(−decay·t), M is its integral, and n counts the uses at or before t.

    Parameters
    ----------
    uses : array_like
        When the memory was used, in any order. It was created at time 0.
    at : array_like
        When to read it. A value takes in the events at or before its time.
    decay : float
        The rate at which use falls off.
    v, b : float
        The shape and rate of desirability's Gamma prior.

    Returns
    -------
    ndarray or float
        Shaped like `at`.

    Examples
    --------
    >>> import fmie
    >>> fmie.equation_10([1, 2], [2, 12], decay=0.1).round(4)
    array([0.0322, 0.0113])
    """
    v, b, decay = as_positive("v", v), as_positive("b", b), as_number("decay", decay, 0)
    t = as_times("at", at)
    n = np.searchsorted(as_events("uses", uses), t, side="right")
    exposure = -np.expm1(-decay * t) / decay if decay else t
    return (v + n) * np.exp(-decay * t) / (b + exposure)


def equation_11(uses: ArrayLike, at: ArrayLike, *, v: float = DEFAULT_V, b: float = DEFAULT_B) -> Floats:
    """Return need without decay, which depends on frequency alone: (v + n) / (b + t).

    Parameters
    ----------
    uses : array_like
        When the memory was used, in any order. It was created at time 0.
    at : array_like
        When to read it. A value takes in the events at or before its time.
    v, b : float
        The shape and rate of desirability's Gamma prior.

    Returns
    -------
    ndarray or float
        Shaped like `at`.

    Examples
    --------
    >>> import fmie
    >>> print(fmie.equation_11([1, 2], 100))
    0.02
    """
    return equation_10(uses, at, decay=0, v=v, b=b)
