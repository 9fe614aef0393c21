"""Latency and recall probability: Equations 17 to 19 of Anderson & Milson (1989)."""

from typing import Any

import numpy as np

from fmie.retrieval.sources import Need, named, scaled_need
from fmie.support.checks import as_number, as_positive


def latency(need: Need, *, intercept: float = 0.3, scale: float = 0.02, exponent: float = 2) -> Any:
    """Return the seconds taken to retrieve a memory: intercept + (scale / need)^(1 / exponent).

    Parameters
    ----------
    need : number, array, Series, DataArray, dict, result or live model
        Need from a run is first multiplied by `need_scale`, so that the time unit does not matter.
    intercept, scale, exponent : float
        l, r and d of Equation 17.

    Returns
    -------
    array, Series or DataArray
        With the shape and labels of `need`: a DataArray for a result, a Series for a live model. A need of 0
        takes for ever.

    Examples
    --------
    >>> from fmie.retrieval import latency
    >>> latency([0.02, 0.08])
    array([1.3, 0.8])
    """
    as_positive("scale", scale)
    as_positive("exponent", exponent)
    as_number("intercept", intercept, least=0)
    with np.errstate(divide="ignore", over="ignore"):
        return named(intercept + (scale / scaled_need(need)) ** (1 / exponent), "latency")


def recall_probability(need: Need, *, threshold: float = -5, noise: float = 0.5) -> Any:
    """Return the chance that the log odds of need, plus logistic noise, pass a threshold.

    Need is a rate, so its odds are those of at least one use in a time unit, exp(need) − 1.

    Parameters
    ----------
    need : number, array, Series, DataArray, dict, result or live model
        Need from a run is first multiplied by `need_scale`, so that the time unit does not matter.
    threshold, noise : float
        θ and s of Equation 18.

    Returns
    -------
    array, Series or DataArray
        With the shape and labels of `need`: a DataArray for a result, a Series for a live model.

    Examples
    --------
    >>> from fmie.retrieval import recall_probability
    >>> recall_probability([0.002, 0.02]).round(2)
    array([0.08, 0.9 ])
    """
    as_positive("noise", noise)
    as_number("threshold", threshold)
    with np.errstate(divide="ignore", over="ignore"):
        log_odds = np.log(np.expm1(scaled_need(need)))
        return named(1 / (1 + np.exp((threshold - log_odds) / noise)), "recall_probability")
