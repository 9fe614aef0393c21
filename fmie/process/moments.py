"""Times that differ only by rounding are one moment.

A value at time t includes all that happened at or before t. But 0.7 / 7 is less than 0.1, so a time that is
computed, such as a frame, moves onto a planned time that lies a rounding error away.
"""

import numpy as np

from fmie.support.arrays import Floats

ROUNDING = 1e-12
"""As a share of the time. It allows for the sum of some thousands of steps."""
_ORIGIN_ROUNDING = 2.0**-50


def snapped(times: Floats, planned: Floats, origin: float = 0.0) -> Floats:
    """`times`, each moved to the latest of the sorted `planned` times that is the same moment, if one is.

    Planned times that were found by subtracting an `origin` carry its rounding too.
    """
    if not len(planned):
        return times
    slack = ROUNDING * np.abs(times) + _ORIGIN_ROUNDING * abs(origin)
    nearest = planned[np.searchsorted(planned, times + slack, side="right") - 1]
    return np.where(np.abs(nearest - times) <= slack, nearest, times)
