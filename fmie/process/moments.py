"""Times that differ only by rounding are one moment.

A value at time t includes all that happened at or before t. But 0.7 / 7 is less than 0.1, so a time that is
computed, such as a frame, moves onto a planned time that lies a rounding error away.
"""

import numpy as np

from fmie.support.arrays import Floats

ROUNDING = 1e-12
"""As a share of the time. It allows for the sum of some thousands of steps."""
_ORIGIN_ROUNDING = 2.0**-50


def slack[T: (float, Floats)](time: T, origin: float) -> T:
    """How far off the same moment may be. Times found by subtracting an `origin` carry its rounding too."""
    return ROUNDING * abs(time) + _ORIGIN_ROUNDING * abs(origin)


def snapped(times: Floats, planned: Floats, origin: float) -> Floats:
    """`times`, each moved to the latest of the sorted `planned` times that is the same moment, if one is."""
    if not len(planned):
        return times
    most = slack(times, origin)
    nearest = planned[np.searchsorted(planned, times + most, side="right") - 1]
    return np.where(np.abs(nearest - times) <= most, nearest, times)
