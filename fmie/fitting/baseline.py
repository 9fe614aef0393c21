"""Fit the baseline's four parameters."""

import numpy as np

from fmie.arrays import Floats
from fmie.burrell import Histories, Prior
from fmie.fitting.estimation import Estimate, estimate
from fmie.fitting.study import Study
from fmie.prediction.predictor import Predictor, need_predictor
from fmie.prediction.watching import Done
from fmie.prediction.windows import Windows

SEARCH_USES = 40_000
"""The search for parameters sees memories that hold about this many uses."""
_CAP_SHARPNESS = 16


def baseline_predictor(
    uses: Histories, spread: Floats, windows: Windows, v: float, b: float, alpha: float, beta: float
) -> Predictor:
    """The baseline. Each memory's own b is b times its `spread`."""
    return need_predictor(uses._replace(b=b * spread), Prior(v, alpha, beta), windows)


def fit_baseline(study: Study, uses: Histories, spread: Floats, done: Done) -> dict[str, Estimate]:
    """Estimate v, b, α and β on the earlier part.

    The link is not free here, or it would take over the level of need, and the parameters would not be rates.
    """
    counts, width, span = study.earlier_counts, study.windows.width, study.split * study.windows.width
    sample = study.draw_for_search(np.full(study.memories, min(1, SEARCH_USES / counts.sum())))
    bounds = {
        "v": (0.02, 50),
        "b": (0.01 * width, 1e7 * width),
        "alpha": (0.1 * width, min(100 * span, 1e5 * width)),
        "beta": (max(0.1 / span, 1e-4 / width), 1 / width),
    }
    # Start from the moments of the counts, at whichever of three time scales suits the log best.
    mean = np.mean(counts * spread)
    v = float(np.clip(mean**2 / max(np.var(counts * spread) - mean, 1e-9), 0.2, 3))
    starts = [
        np.array([v, v * span / mean / 2, scale, 1 / scale]) for scale in np.geomspace(3 * width, span / 2, 3)
    ]

    is_capped = study.windows.used(uses, int)[:, : study.split].max() == 1

    def predict(values: Floats) -> Floats:
        log_hazard = study.predict(baseline_predictor(uses, spread, study.windows, *values), sample)
        return _capped(log_hazard) if is_capped else log_hazard

    return estimate(predict, sample, starts, bounds, done)


def _capped(log_hazard: Floats) -> Floats:
    """Where a log has one row at most for a memory and window, the rate of rows is itself their chance."""
    log_chance = -np.logaddexp(0, -_CAP_SHARPNESS * log_hazard) / _CAP_SHARPNESS  # A smooth min(rate, 1).
    return np.log(-np.log1p(-0.999 * np.exp(log_chance)))
