"""The range of parameters that the need core supports, and what reading need costs.

Apart from v, neither depends on the time unit.
"""

import numpy as np
from numpy.typing import ArrayLike

from fmie.burrell.prior import Prior
from fmie.support.errors import InputError

V_RANGE = (0.01, 100.0)
B_BETA_RANGE = (1e-9, 1e9)
ALPHA_BETA_RANGE = (1e-5, 1e5)
LONGEST_TIME_BETA = 2e9


def check_range(v: float, b: ArrayLike, alpha: float, beta: float, longest_time: float) -> None:
    """Raise InputError unless need can be computed with these parameters.

    Parameters
    ----------
    v, alpha, beta : float
        As in `Prior`.
    b : array_like
        One value, or one for each memory.
    longest_time : float
        The latest time to be read, since creation.

    Examples
    --------
    >>> from fmie.burrell import check_range
    >>> check_range(2, [100, 1e-12], 2.5, 0.04, 30)
    Traceback (most recent call last):
    fmie.support.errors.InputError: b must be from 2.5e-08 to 2.5e+10 when beta is 0.04, not 1e-12.
    """
    if not 0 < beta < np.inf:
        raise InputError(f"beta must be a positive, finite number, not {beta:g}.")
    _check("v", v, *V_RANGE, "")
    given = f" when beta is {beta:g}"
    _check("b", b, B_BETA_RANGE[0] / beta, B_BETA_RANGE[1] / beta, given)
    _check("alpha", alpha, ALPHA_BETA_RANGE[0] / beta, ALPHA_BETA_RANGE[1] / beta, given)
    _check("The time since creation", longest_time, 0, LONGEST_TIME_BETA / beta, given)


def reading_seconds(uses: ArrayLike, revivals: ArrayLike, reads: float, span: float, prior: Prior) -> float:
    """Estimate the CPU time of reading the need of some histories, to within a factor of about three.

    Parameters
    ----------
    uses, revivals : array_like
        How many uses and known revivals each history is expected to have. They broadcast together.
    reads : float
        At how many times each history is read.
    span : float
        The time over which the events are spread.
    prior : Prior

    Returns
    -------
    float
        Seconds on one core for all the histories, without compiling.

    Examples
    --------
    >>> from fmie.burrell import Prior, reading_seconds
    >>> reading_seconds([4] * 22, 80, reads=101, span=200, prior=Prior()) < 0.01
    True
    """
    uses, revivals = np.asarray(uses, float), np.asarray(revivals, float) * (prior.coupling > 0)
    short = 2.2e-7 * (uses + 0.15 * (reads + revivals)) * (1 + (uses / 3) ** 2)
    # A chain's states grow as the root of the uses that follow one revival, and many reads need more nodes.
    crowd = uses / (1 + prior.beta * span + prior.coupling * revivals)
    long = 4e-5 * uses * (1 + np.sqrt(crowd) / 20) * (2 if reads > 10 else 1) + 3e-6 * revivals + 8e-5 * reads
    return float(np.where(uses <= 60, short, long).sum())


def _check(name: str, values: ArrayLike, low: float, high: float, given: str) -> None:
    values = np.asarray(values, dtype=float)
    outside = ~((values >= low * (1 - 1e-12)) & (values <= high * (1 + 1e-12)))
    if outside.any():
        raise InputError(f"{name} must be from {low:g} to {high:g}{given}, not {values[outside][0]:g}.")
