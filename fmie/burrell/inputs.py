"""Times as users pass them, turned into checked arrays."""

import numpy as np
from numpy.typing import ArrayLike

from fmie.support.arrays import Floats
from fmie.support.checks import as_numbers
from fmie.support.errors import InputError


def as_times(name: str, values: ArrayLike) -> Floats:
    """Return `values` as times since creation, in their own shape."""
    times = as_numbers(name, values)
    bad = ~((times >= 0) & (times < np.inf))
    if bad.any():
        raise InputError(
            f"{name} must be finite and not negative, since the memory is created at time 0; "
            f"got {times[bad][0]:g}."
        )
    return times


def as_events(name: str, values: ArrayLike) -> Floats:
    """Return the times of one memory's events as an ascending row."""
    times = np.atleast_1d(as_times(name, values))
    if times.ndim > 1:
        raise InputError(f"{name} must be one list of times. For several memories, call need_many.")
    return np.sort(times)
