"""Histories as the need core takes them: flat arrays of uses and known revivals."""

from typing import NamedTuple

import numpy as np

from fmie.support.arrays import Flags, Floats, Ints


class Histories(NamedTuple):
    """The events of many memories, as flat arrays.

    Attributes
    ----------
    offsets : ndarray of int
        The events of history h are `offsets[h]:offsets[h + 1]`.
    time : ndarray
        Of each event, since creation; ascending within a history.
    is_use : ndarray of bool
        False marks a known revival.
    known : ndarray
        When the memory learned of the event: ascending within a history, and not before `time`.
    b : ndarray
        The rate of desirability's prior, for each history.

    Examples
    --------
    >>> import numpy as np
    >>> from fmie.burrell import Histories, Prior, read_need
    >>> time = np.array([1.0, 2.0])  # two uses of one memory, and none of another
    >>> histories = Histories(np.array([0, 2, 2]), time, np.ones(2, bool), time, np.full(2, 100.0))
    >>> read_need(histories, [32], Prior()).shape
    (2, 1)
    """

    offsets: Ints
    time: Floats
    is_use: Flags
    known: Floats
    b: Floats


def runs(first: Ints, count: Ints) -> Ints:
    """Return the ranges `first[i]:first[i] + count[i]`, end to end."""
    return np.arange(count.sum()) + np.repeat(first - np.cumsum(count) + count, count)
