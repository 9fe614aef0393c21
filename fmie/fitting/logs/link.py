"""The link from a model's score to the chance of use, fitted by maximum likelihood.

The log hazard is the score plus a correction that is linear between knots. A weak normal prior draws the
corrections toward a straight line, which steadies knots with few uses and carries the link beyond its ends.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from fmie.fitting.logs.sample import Sample
from fmie.prediction.scores import HIGHEST, LOWEST, surprise
from fmie.support.arrays import Flags, Floats

# Knots follow the scores of the cells that were used, since that is where the evidence lies.
_KNOT_QUANTILES = (0.002, 0.02, 0.08, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96, 0.998)
_USES_PER_KNOT = 100
_LEVEL_VARIANCE, _SLOPE_VARIANCE, _BEND_VARIANCE = 100.0, 1.0, 0.5


@dataclass(frozen=True)
class Link:
    """A map from scores to log hazards: the `corrections` at the `knots`, and their slope beyond those."""

    knots: Floats
    corrections: Floats
    outer_slope: float

    def __call__(self, score: Floats) -> Floats:
        """The log hazard for each score."""
        beyond = score - np.clip(score, self.knots[0], self.knots[-1])
        return score + np.interp(score, self.knots, self.corrections) + self.outer_slope * beyond


def fit_link(score: Floats, sample: Sample) -> Link:
    """Fit a free link, which leaves a model little but its ranking of the cells to be judged on."""
    among_used = score[sample.used]
    count = np.clip(len(among_used) // _USES_PER_KNOT, 2, len(_KNOT_QUANTILES))
    shares = np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(_KNOT_QUANTILES)), _KNOT_QUANTILES)
    knots = np.quantile(among_used, shares)
    knots = np.unique(np.append(knots, min(score.min(), knots[0] - 1)).round(6))
    level = (
        np.log(sample.weight[sample.used].sum() / (sample.weight @ np.exp(score - score.max()))) - score.max()
    )
    centred = knots - np.median(among_used)
    precision = np.linalg.inv(
        _LEVEL_VARIANCE + _SLOPE_VARIANCE * np.outer(centred, centred) + _BEND_VARIANCE * np.eye(len(knots))
    )
    corrections = _fit_corrections(score + level, _hat_basis(score, knots), precision, sample)
    return Link(knots, level + corrections, float(_SLOPE_VARIANCE * centred @ precision @ corrections))


def _hat_basis(score: Floats, knots: Floats) -> sparse.csr_array:
    """The matrix whose product with values at the knots interpolates them at each score."""
    place = np.interp(score, knots, np.arange(len(knots)))
    left = np.minimum(place.astype(np.int32), len(knots) - 2)
    shares = np.column_stack([left + 1 - place, place - left]).ravel()
    columns = np.column_stack([left, left + 1]).ravel()
    return sparse.csr_array(
        (shares, columns, np.arange(0, len(shares) + 1, 2)), shape=(len(score), len(knots))
    )


def _fit_corrections(score: Floats, basis: sparse.csr_array, precision: Floats, sample: Sample) -> Floats:
    """Find the c for which the log hazard `score + basis @ c` is most probable. The problem is convex."""
    transposed = basis.T.tocsr()

    def loss(c: Floats) -> tuple[float, Floats]:
        log_hazard = score + basis @ c
        gradient = transposed @ (sample.weight * slope(log_hazard, sample.used))
        return total_loss(log_hazard, sample) + float(c @ precision @ c) / 2, gradient + precision @ c

    def curvature(c: Floats) -> Floats:
        weight = sample.weight * _curvature(score + basis @ c, sample.used)
        weighted = sparse.csr_array(
            (transposed.data * weight[transposed.indices], transposed.indices, transposed.indptr),
            shape=transposed.shape,
        )
        return (weighted @ basis).toarray() + precision

    options = {"gtol": 1e-2, "initial_trust_radius": 5.0}
    return optimize.minimize(
        loss, np.zeros(basis.shape[1]), jac=True, hess=curvature, method="trust-exact", options=options
    ).x


def total_loss(log_hazard: Floats, sample: Sample) -> float:
    """The estimated loss over all cells, in nats."""
    return float(sample.weight @ surprise(log_hazard, sample.used))


def linked_loss(score: Floats, sample: Sample) -> float:
    """The loss of a model's scores under their best link."""
    return total_loss(fit_link(score, sample)(score), sample)


def slope(log_hazard: Floats, used: Flags) -> Floats:
    """The derivative of each cell's loss with respect to its log hazard."""
    hazard = np.exp(np.clip(log_hazard, LOWEST, HIGHEST))
    hazard[used] /= -np.expm1(hazard[used])
    return hazard


def _curvature(log_hazard: Floats, used: Flags) -> Floats:
    hazard = np.exp(np.clip(log_hazard, LOWEST, HIGHEST))
    pull = hazard[used] / np.expm1(hazard[used])
    hazard[used] = pull * (hazard[used] + pull - 1)
    return hazard
