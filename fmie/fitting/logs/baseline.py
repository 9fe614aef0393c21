"""The baseline as a predictor, and the fit of its four parameters v, b, α and β."""

from collections.abc import Iterable

import numpy as np

from fmie.burrell import Histories, Prior
from fmie.fitting.logs.estimation import estimate
from fmie.fitting.logs.study import Study
from fmie.fitting.parameters import Estimate
from fmie.prediction.predictor import Predictor, need_predictor
from fmie.prediction.windows import Windows
from fmie.support.arrays import Floats
from fmie.support.progress import Done, part_of

_FIRST_BUDGET, _SEARCH_BUDGET = 8_000, 90_000
"""In uses. The long way from a first guess is covered on a small sample."""
_CAP_SHARPNESS = 16


def baseline_predictor(
    uses: Histories, spread: Floats, windows: Windows, values: Iterable[float]
) -> Predictor:
    """The baseline, for `values` in the order v, b, α, β. Each memory's own b is b times its `spread`."""
    v, b, alpha, beta = values
    return need_predictor(uses._replace(b=b * spread), Prior(v, alpha, beta), windows)


def fit_baseline(
    study: Study, uses: Histories, spread: Floats, done: Done, near: Iterable[float] | None = None
) -> dict[str, Estimate]:
    """Estimate v, b, α and β on the earlier part. Values `near` the answer save time on a long log.

    The link is not free here, or it would take over the level of need, and the parameters would not be rates.
    """
    width, span = study.windows.width, study.split * study.windows.width
    bounds = {
        "v": (0.02, 50),
        "b": (0.01 * width, 1e7 * width),
        "alpha": (0.1 * width, min(100 * span, 5e4 * width)),
        "beta": (max(0.1 / span, 2e-4 / width), 1 / width),
    }
    is_capped = study.windows.used(uses, int)[:, : study.split].max() == 1

    def search(budget: float, starts: list[Floats], done: Done) -> dict[str, Estimate]:
        sample = study.draw_for_search(budget)

        def predict(values: Floats) -> Floats:
            log_hazard = study.predict(baseline_predictor(uses, spread, study.windows, values), sample)
            return _capped(log_hazard) if is_capped else log_hazard

        return estimate(predict, sample, starts, bounds, done)

    if study.earlier_counts.sum() <= 2 * _FIRST_BUDGET:
        return search(_SEARCH_BUDGET, _first_guesses(study, spread), done)
    if near is None:
        first = search(_FIRST_BUDGET, _first_guesses(study, spread), part_of(done, 0, 0.4))
        near, done = [each.value for each in first.values()], part_of(done, 0.4, 0.6)
    return search(_SEARCH_BUDGET, [np.array(list(near))], done)


def _first_guesses(study: Study, spread: Floats) -> list[Floats]:
    """The moments of the counts, at each of three time scales."""
    counts, width, span = (
        study.earlier_counts * spread,
        study.windows.width,
        study.split * study.windows.width,
    )
    v = float(np.clip(counts.mean() ** 2 / max(counts.var() - counts.mean(), 1e-9), 0.2, 3))
    b = v * span / counts.mean() / 2
    return [np.array([v, b, scale, 1 / scale]) for scale in np.geomspace(3 * width, span / 10, 3)]


def _capped(log_hazard: Floats) -> Floats:
    """Where a log has one row at most for a memory and window, the rate of rows is itself their chance."""
    log_chance = -np.logaddexp(0, -_CAP_SHARPNESS * log_hazard) / _CAP_SHARPNESS  # A smooth min(rate, 1).
    return np.log(-np.log1p(-0.999 * np.exp(log_chance)))
