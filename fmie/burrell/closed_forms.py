"""The two cases of the model that have a closed form (Anderson & Milson, 1989)."""

import numpy as np
from numpy.typing import ArrayLike

from fmie.burrell.inputs import as_events, as_times, check_positive
from fmie.burrell.prior import DEFAULT_B, DEFAULT_V
from fmie.support.arrays import Floats
from fmie.support.errors import InputError


def equation_10(
    uses: ArrayLike, at: ArrayLike, *, decay: float, v: float = DEFAULT_V, b: float = DEFAULT_B
) -> Floats:
    """Need with a known decay and no revivals: (v + n)·r(t) / (b + M(t)).

    Here r(t) = exp(−decay·t), M is its integral, and n counts the uses at or before t.
    """
    check_positive(v=v, b=b)
    if not 0 <= decay < np.inf:
        raise InputError(f"decay must be finite and not negative, not {decay:g}.")
    t = as_times("at", at)
    n = np.searchsorted(as_events("uses", uses), t, side="right")
    exposure = -np.expm1(-decay * t) / decay if decay else t
    return (v + n) * np.exp(-decay * t) / (b + exposure)


def equation_11(uses: ArrayLike, at: ArrayLike, *, v: float = DEFAULT_V, b: float = DEFAULT_B) -> Floats:
    """Need without decay, which depends on frequency alone: (v + n) / (b + t)."""
    return equation_10(uses, at, decay=0, v=v, b=b)
