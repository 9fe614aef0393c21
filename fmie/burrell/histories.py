"""Histories as the need core takes them: flat arrays of uses and known revivals."""

from typing import NamedTuple

import numpy as np

from fmie.burrell.prior import Prior as Prior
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


class Events(NamedTuple):
    """One history as the filters take it."""

    gap: Floats
    """The time since the event before, in units of 1/β."""
    is_use: Flags
    coupling: float
    time: Floats
    """Of the creation, and then of each event."""
    use_time: Floats
    use_place: Ints
    """Where the uses stand among the events."""

    @classmethod
    def of(cls, time: Floats, is_use: Flags, beta: float, coupling: float) -> "Events":
        gap, scaled = np.diff(time, prepend=0) * beta, np.append(0, time) * beta
        return cls(gap, is_use, coupling, scaled, scaled[1:][is_use], np.flatnonzero(is_use))

    def queries(self, seen: Ints, elapsed: Floats, horizon: float) -> "Queries":
        """Return these moments, each followed by the end of its horizon if there is one."""
        if horizon:
            seen, elapsed = seen.repeat(2), np.add.outer(elapsed, [0, horizon]).ravel()
        return Queries(seen, elapsed, self.time[seen] + elapsed, np.searchsorted(self.use_place, seen))


class Queries(NamedTuple):
    """Moments at which one history is read, in order of `seen`."""

    seen: Ints
    """How many events are known."""
    elapsed: Floats
    """The time since the last of them."""
    age: Floats
    """The time since creation."""
    uses: Ints
    """How many of the known events are uses."""

    def only(self, which: Ints | slice) -> "Queries":
        return Queries(self.seen[which], self.elapsed[which], self.age[which], self.uses[which])


def runs(first: Ints, count: Ints) -> Ints:
    """Return the ranges `first[i]:first[i] + count[i]`, end to end."""
    return np.arange(count.sum()) + np.repeat(first - np.cumsum(count) + count, count)
