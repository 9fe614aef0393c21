"""fmie's parameters, with 95% intervals that allow for each other and for differences between people.

A setting's effect on the pulls is taken as linear between its neighbours on the grid. It is then one more
exponent, and the jackknife over people gives the covariance of them all. An interval is widened to hold the
grid's value.
"""

from functools import partial

import numpy as np

from fmie.fitting.lists.luce import RIDGE, moments
from fmie.fitting.lists.tuning import Tuned, Tuner, slopes_at
from fmie.fitting.parameters import Estimate
from fmie.prediction.intervals import half_width

KEYS = {
    "alpha": "memory.alpha",
    "beta": "memory.beta",
    "per_memory": "meetings.per_memory",
    "power": "meetings.power",
    "balance": "meetings.balance",
}
"""The settings that are keys of a scenario."""


def estimates(tuner: Tuner, tuned: Tuned) -> dict[str, Estimate]:
    """The two exponents, and every setting that was searched."""
    (model, setting, exponents), choices = tuned, tuner.choices
    slopes = slopes_at(model, setting, partial(tuner.factor, model))
    features = [*choices.terms, tuner.factor(model, setting)]
    pulls = exponents @ features + choices.correction
    features += [exponents[-1] * slope for slope in slopes.values()]
    people, person = np.unique(choices.person, return_inverse=True)
    _, slope, curvature = moments(choices, np.array(features), pulls, person, len(people))
    total = curvature.sum(axis=0) + RIDGE * np.eye(len(features))
    step = np.linalg.solve(total, slope.sum(axis=0))
    step /= np.abs(step[len(exponents) :]).max(initial=1)  # the search found nothing better a step away
    without = np.linalg.solve(total - curvature, (slope.sum(axis=0) - slope)[..., np.newaxis])[..., 0]
    # Where the data say nothing, leaving a person out changes nothing, so the curvature must speak.
    variance = np.maximum((len(people) - 1) * without.var(axis=0), np.diag(np.linalg.inv(total)))
    half = half_width(np.sqrt(variance), len(people) - 1)
    reach = np.column_stack([np.minimum(step - half, 0), np.maximum(step + half, 0)])

    found = {
        name: Estimate(exponents[k], exponents[k] + reach[k, 0], exponents[k] + reach[k, 1], at_bound=False)
        for name, k in (("a", 0), ("gamma", len(exponents) - 1))
    }
    for name, ends in zip(slopes, reach[len(exponents) :], strict=True):
        values = model.grid[name]
        place = values.index(setting[name])
        low, high = np.interp(place + ends, range(len(values)), values, left=0, right=np.inf)
        found[KEYS.get(name, name)] = Estimate(setting[name], low, high, place in (0, len(values) - 1))
    return found
