"""The range of parameters that the need core supports. Apart from v, it does not depend on the time unit."""

import numpy as np
from numpy.typing import ArrayLike

from fmie.support.errors import InputError

V_RANGE = (0.01, 100.0)
B_BETA_RANGE = (1e-9, 1e9)
ALPHA_BETA_RANGE = (1e-5, 1e5)
LONGEST_TIME_BETA = 2e9


def check_range(v: float, b: ArrayLike, alpha: float, beta: float, longest_time: float) -> None:
    """Raise InputError unless need can be computed for every `b`, up to `longest_time` after creation."""
    if not 0 < beta < np.inf:
        raise InputError(f"beta must be a positive, finite number, not {beta:g}.")
    _check("v", v, *V_RANGE, "")
    given = f" when beta is {beta:g}"
    _check("b", b, B_BETA_RANGE[0] / beta, B_BETA_RANGE[1] / beta, given)
    _check("alpha", alpha, ALPHA_BETA_RANGE[0] / beta, ALPHA_BETA_RANGE[1] / beta, given)
    _check("The time since creation", longest_time, 0, LONGEST_TIME_BETA / beta, given)


def _check(name: str, values: ArrayLike, low: float, high: float, given: str) -> None:
    values = np.asarray(values, dtype=float)
    outside = ~((values >= low * (1 - 1e-12)) & (values <= high * (1 + 1e-12)))
    if outside.any():
        raise InputError(f"{name} must be from {low:g} to {high:g}{given}, not {values[outside][0]:g}.")
