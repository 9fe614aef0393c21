"""Maximum likelihood for a few positive parameters of a smooth model, and how well they are determined."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import count

import numpy as np
from scipy import optimize, sparse

from fmie.fitting.logs.link import slope, total_loss
from fmie.fitting.logs.sample import Sample
from fmie.fitting.parameters import Estimate
from fmie.prediction.intervals import block_of, half_width
from fmie.prediction.scores import HIGHEST, LOWEST
from fmie.support.arrays import Floats
from fmie.support.progress import Done

_DIFFERENCE_STEP = 0.15
"""In logs. It is long so that true slopes dwarf the errors of the need core's rough precision."""
_ENOUGH_NATS = 0.01
_MOST_STEPS = 25
_LEASH = 4.0
"""Moving this far from the start, in logs, costs half a nat. It stops a drift along a flat ridge."""


def estimate(
    predict: Callable[[Floats], Floats],
    sample: Sample,
    starts: list[Floats],
    bounds: Mapping[str, tuple[float, float]],
    stepped: Done,
) -> dict[str, Estimate]:
    """Fit by Fisher scoring in a trust region, from the best of `starts`.

    `predict` maps parameters to the log hazard of each cell in the sample. The search is over their logs.
    """
    lower, upper = np.log(list(bounds.values())).T
    likelihood = _Likelihood(predict, sample)
    start = min((np.clip(np.log(x), lower + 0.1, upper - 0.1) for x in starts), key=likelihood.loss)
    # Precision beyond the noise of having sampled the memories would be wasted.
    enough = _ENOUGH_NATS + 0.1 * (sample.weight[sample.used].mean() - 1)
    x = _descend(likelihood, start, lower, upper, enough, stepped)
    gradients, information = likelihood.derivatives(x, both_ways=True)
    values, vectors = np.linalg.eigh(information)
    inverse = vectors / np.maximum(np.abs(values), 1e-6) @ vectors.T
    half = np.maximum(cautious_half_width(gradients @ inverse, sample), 1.96 * np.sqrt(np.diag(inverse)))
    low, high = np.where(x - half > lower, x - half, -np.inf), np.where(x + half < upper, x + half, np.inf)
    at_bound = np.minimum(x - lower, upper - x) < 0.1
    rows = zip(*np.exp([x, low, high]).tolist(), at_bound.tolist(), strict=True)
    return dict(zip(bounds, map(Estimate._make, rows), strict=True))


def _descend(
    likelihood: "_Likelihood", start: Floats, lower: Floats, upper: Floats, enough: float, stepped: Done
) -> Floats:
    """Minimize until a further step would gain less than `enough` nats.

    SciPy's one bounded trust-region method that takes a Hessian cheaply is for sums of squares. So it is
    given one residual and a Jacobian that reproduce the loss, its gradient and the Fisher information.
    """
    steps = count(1)

    def residuals(shift: Floats) -> Floats:
        return np.append(np.sqrt(2 * likelihood.loss(start + shift)), [np.zeros_like(shift), shift / _LEASH])

    def jacobian(shift: Floats) -> Floats:
        stepped(1 - 0.7 ** next(steps))
        gradients, information = likelihood.derivatives(start + shift)
        row = gradients.sum(axis=0) / residuals(shift)[0]
        values, vectors = np.linalg.eigh(information - np.outer(row, row))
        matrix = np.vstack([row, (vectors * np.sqrt(np.maximum(values, 0))).T, np.eye(len(row)) / _LEASH])
        gradient = residuals(shift) @ matrix
        promised = gradient @ np.linalg.solve(matrix.T @ matrix, gradient) / 2
        return matrix * (promised > enough)  # With no slope left, SciPy stops without another dear step.

    limits = {"ftol": enough / likelihood.loss(start), "xtol": 3e-3, "max_nfev": _MOST_STEPS}
    origin, bounds = np.zeros_like(start), (lower - start, upper - start)
    return start + optimize.least_squares(residuals, origin, jacobian, bounds, **limits).x


def cautious_half_width(terms: Floats, sample: Sample) -> Floats:
    """Half the 95% interval of each column's sum over the sample's cells (rows).

    Cells depend on each other within a memory and within a stretch of time, so both groupings are tried and
    the wider interval is kept. The first also takes in the error of having sampled the memories.
    """
    window = sample.cells.window
    widths = []
    for group in (sample.cells.memory, block_of(window, 1, window.max() + 1)):
        members = sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))))
        sums = (members @ terms)[np.diff(members.indptr) > 0]
        if len(sums) > 1:
            widths.append(half_width(np.sqrt(len(sums) * sums.var(axis=0, ddof=1)), len(sums) - 1))
    return np.max(widths, axis=0)


class _Likelihood:
    """The loss as a function of the log parameters. It remembers its last few predictions, which are dear."""

    def __init__(self, predict: Callable[[Floats], Floats], sample: Sample) -> None:
        self._sample = sample
        self._predict = lru_cache(12)(lambda *x: predict(np.exp(x)))

    def loss(self, x: Floats) -> float:
        return total_loss(self._predict(*x), self._sample)

    def derivatives(self, x: Floats, *, both_ways: bool = False) -> tuple[Floats, Floats]:
        """Each cell's share of the gradient, and the Fisher information.

        Predictions jump a little where the core changes its quadrature, and a squared jump would pass for
        information. `both_ways` multiplies forward by backward differences, which do not share their jumps.
        """
        forward = self._slopes(x, _DIFFERENCE_STEP)
        backward = self._slopes(x, -_DIFFERENCE_STEP) if both_ways else forward
        log_hazard, used, weight = self._predict(*x), self._sample.used, self._sample.weight
        hazard = np.exp(np.clip(log_hazard, LOWEST, HIGHEST))
        information = (forward.T * (weight * hazard**2 / np.expm1(hazard))) @ backward
        pull = weight * slope(log_hazard, used)
        return (forward + backward) / 2 * pull[:, None], (information + information.T) / 2

    def _slopes(self, x: Floats, step: float) -> Floats:
        here = self._predict(*x)
        return np.column_stack([self._predict(*moved) - here for moved in x + step * np.eye(len(x))]) / step
