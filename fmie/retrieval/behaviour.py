"""Latency and recall probability: Equations 17 to 19 of Anderson & Milson (1989)."""

from typing import Any

import numpy as np

from fmie.burrell.inputs import check_positive
from fmie.retrieval.sources import Need, labelled_need, named
from fmie.support.errors import InputError


def latency(need: Need, *, intercept: float = 0.3, scale: float = 0.02, exponent: float = 2) -> Any:
    """Return the seconds taken to retrieve a memory: intercept + (scale / need)^(1 / exponent).

    The three parameters are l, r and d of Equation 17. Numbers and arrays keep their shape and labels; a
    result gives a DataArray, and a live model a Series. A need of 0 takes for ever.
    """
    check_positive(scale=scale, exponent=exponent)
    if not 0 <= intercept < np.inf:
        raise InputError(f"intercept must be finite and not negative, not {intercept:g}.")
    with np.errstate(divide="ignore", over="ignore"):
        return named(intercept + (scale / labelled_need(need)) ** (1 / exponent), "latency")


def recall_probability(need: Need, *, threshold: float = -5, noise: float = 0.5) -> Any:
    """Return the chance that the log odds of need, plus logistic noise, pass a threshold.

    The two parameters are θ and s of Equation 18. Need is a rate, so its odds are those of at least one use
    in a time unit, exp(need) − 1. `need` takes the same forms as in `latency`.
    """
    check_positive(noise=noise)
    if not np.isfinite(threshold):
        raise InputError(f"threshold must be a finite number, not {threshold:g}.")
    with np.errstate(divide="ignore", over="ignore"):
        log_odds = np.log(np.expm1(labelled_need(need)))
        return named(1 / (1 + np.exp((threshold - log_odds) / noise)), "recall_probability")
