"""Each person's two exponents, a for frequency and γ for need, and their means in each group.

People's exponents are normal about their group's mean, with one covariance. Each person's log-likelihood is
taken as quadratic about their estimate (Laplace), and the covariance is found by EM, with the prior of Chung
et al. (2015) that keeps it from 0. A person's estimate is their posterior mode, so it is shrunk toward the
group's as far as their own lists say little. A group's error is the jackknife's over its people.
"""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.linalg import inv

from fmie.fitting.lists.choices import Choices
from fmie.fitting.lists.luce import RIDGE, moments
from fmie.prediction.intervals import half_width
from fmie.support.arrays import Floats, Ints

EXPONENTS = "a", "gamma"
_ROUNDS, _EM_STEPS, _LONGEST_STEP = 6, 30, 1.0


class Shares(NamedTuple):
    """What each person adds to a group's mean, which is (Σ weight)⁻¹ · Σ total."""

    total: Floats
    """On [person, quantity]."""
    weight: Floats
    """On [person, quantity, quantity]."""

    @classmethod
    def of_ratio(cls, above: pd.Series, below: pd.Series) -> "Shares":
        """For the one quantity Σ above / Σ below."""
        return cls(above.to_numpy(float)[:, np.newaxis], below.to_numpy(float)[:, np.newaxis, np.newaxis])


def shrunk_exponents(
    choices: Choices, factor: Floats, exponents: Floats, group: Ints
) -> tuple[pd.DataFrame, Shares]:
    """By person, each exponent with its 95% interval. `exponents` are the pooled ones."""
    features, pooled = np.stack([choices.terms[0], factor]), exponents[[0, -1]]
    fixed = exponents[1:-1] @ choices.terms[1:] + choices.correction
    owner, member = np.repeat(choices.person, np.diff(choices.offsets)), np.eye(group.max() + 1)[group]
    own, spread, unit = np.tile(pooled, (len(group), 1)), np.eye(2) / 10, np.eye(2)
    for _ in range(_ROUNDS):
        pulls = own[owner, 0] * features[0] + own[owner, 1] * features[1] + fixed
        _, slope, curvature = moments(choices, features, pulls, choices.person, len(group))
        evidence = np.matvec(curvature, own) + slope
        for _ in range(_EM_STEPS):
            damping = inv(unit + curvature @ spread)
            shares = Shares(np.matvec(damping, evidence), damping @ curvature)
            doubt = inv(np.einsum("pg,pij->gij", member, shares.weight) + RIDGE * unit)[group]
            mean = np.matvec(doubt, (member.T @ shares.total)[group] + RIDGE * pooled)
            away = np.matvec(spread, shares.total - np.matvec(shares.weight, mean))
            taught = shares.weight - shares.weight @ doubt @ shares.weight
            squares = away.T @ away + (spread - spread @ taught @ spread).sum(axis=0)
            spread = np.clip((squares + squares.T) / 2 / (len(group) - 1), -4, 4) + 1e-6 * unit
        own += np.clip(mean + away - own, -_LONGEST_STEP, _LONGEST_STEP)
    covariance = damping.mT @ spread + damping.mT @ doubt @ damping
    half = half_width(np.sqrt(np.diagonal(covariance, axis1=1, axis2=2)), len(group) - 1)
    ends = {"": own, "_low": own - half, "_high": own + half}
    columns = {name + end: values[:, k] for k, name in enumerate(EXPONENTS) for end, values in ends.items()}
    return pd.DataFrame(columns), shares


def compared_groups(group: pd.Series, quantities: Mapping[tuple[str, ...], Shares]) -> pd.DataFrame:
    """Each group's means, and each two groups' differences (Welch), with 95% intervals."""
    rows: dict[tuple[str, str], tuple[float, float, float]] = {}
    for names, shares in quantities.items():
        found = {name: _jackknife(shares, (group == name).to_numpy()) for name in sorted(set(group))}
        for one, other in combinations(list(found), 2):
            (first, variance, freedom), (second, more, further) = found[one], found[other]
            spread = variance**2 / freedom + more**2 / further
            pooled = np.divide((variance + more) ** 2, spread, np.ones(len(names)), where=spread > 0)
            found[f"{one} - {other}"] = first - second, variance + more, pooled
        for name, (mean, variance, freedom) in found.items():
            half = list(map(half_width, np.sqrt(variance), freedom))
            rows |= {
                (quantity, name): (x, x - h, x + h) for quantity, x, h in zip(names, mean, half, strict=True)
            }
    table = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows), ["value", "low", "high"])
    order = [quantity for names in quantities for quantity in names]
    return table.rename_axis(["quantity", "group"]).loc[order]


def _jackknife(shares: Shares, is_member: Ints) -> tuple[Floats, Floats, Floats]:
    """The mean, its variance, and that variance's degrees of freedom."""
    total, weight = shares.total[is_member], shares.weight[is_member]
    mean = np.linalg.pinv(weight.sum(axis=0)) @ total.sum(axis=0)
    if len(total) < 2:
        return mean, mean * np.nan, mean * np.nan
    without = np.matvec(np.linalg.pinv(weight.sum(axis=0) - weight), total.sum(axis=0) - total)
    return mean, (len(total) - 1) * without.var(axis=0), np.full(len(mean), len(total) - 1.0)
