"""ACT-R's base-level activation, log Σ age^(−decay), in time that grows linearly with the history.

The power law is a mixture of exponentials: age^(−d) = ∫ exp(d·u − age·exp(u)) du / Γ(d). The trapezoid rule
turns it into a few dozen terms, each of which is one running sum for all of a memory's uses.
"""

import math

import numpy as np

from fmie.burrell import Histories
from fmie.prediction.predictor import Cells
from fmie.support.arrays import Floats
from fmie.support.compiling import cached_kernel

_STEP = 0.6
"""Gives a relative error under 1e-4 for decays up to 3."""


def base_level(uses: Histories, cells: Cells, at: Floats, ahead: float, decay: float) -> Floats:
    """Activation a positive time `ahead` after each time in `at`, from the uses up to that time.

    As in ACT-R, the creation of a memory is its first presentation.
    """
    longest = at.max(initial=0) + ahead
    u = np.arange(math.log(25 / ahead), math.log(1e-5 / longest), -_STEP)
    weights = _STEP * np.exp(decay * u - ahead * np.exp(u) - math.lgamma(decay))
    weights[-1] /= -math.expm1(-decay * _STEP)  # All slower terms are as flat as the last.
    offsets = uses.offsets[cells.first : cells.stop + 1].astype(np.int64)
    return _activation(
        offsets,
        np.require(uses.time, float, ["C", "W"]),
        cells.offsets.astype(np.int64),
        at,
        np.exp(u),
        weights,
    )


@cached_kernel(fastmath=True)
def _activation(
    use_offsets: np.ndarray,
    use_time: Floats,
    offsets: np.ndarray,
    at: Floats,
    rates: Floats,
    weights: Floats,
) -> Floats:
    out, sums = np.empty(len(at)), np.empty(len(rates))
    # Logs and windows repeat a few steps over and over, so the fading over recent steps is kept.
    steps, fading = np.full(1024, -1.0), np.empty((1024, len(rates)))
    for row in range(len(offsets) - 1):
        use, now = use_offsets[row], 0.0
        sums[:] = weights
        cell = offsets[row]
        while cell < offsets[row + 1]:
            is_use = use < use_offsets[row + 1] and use_time[use] <= at[cell]
            then = use_time[use] if is_use else at[cell]
            step = np.float32(then - now)
            slot = (np.float32(step).view(np.uint32) * np.uint32(2654435761) >> 22) & 1023
            if steps[slot] != step:
                steps[slot] = step
                for k in range(len(rates)):
                    fading[slot, k] = math.exp(-min(rates[k] * step, 200.0))
            total = 0.0
            for k in range(len(rates)):
                sums[k] = sums[k] * fading[slot, k] + (weights[k] if is_use else 1e-100)
                total += sums[k]
            now = then
            if is_use:
                use += 1
            else:
                out[cell] = math.log(total)
                cell += 1
    return out
