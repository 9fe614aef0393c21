"""Need for memories whose histories grow a little at a time."""

import numpy as np
from numpy.typing import ArrayLike

from fmie.burrell.histories import Histories, runs
from fmie.burrell.prior import Prior
from fmie.burrell.reading import Kept, Quantity, Reader
from fmie.support.arrays import Floats, Ints


class Tracker:
    """Histories that grow, with the same need as `read_need` gives.

    A memory with more than a few events keeps its filter between reads, so each event is filtered once.

    Parameters
    ----------
    b : array_like
        The rate of desirability's prior, for each memory.
    prior : Prior

    Examples
    --------
    >>> from fmie.burrell import Prior, Tracker
    >>> tracker = Tracker([100, 100], Prior())
    >>> tracker.add([0, 0], [1, 2], [True, True])
    >>> tracker.need([0, 1], 32).round(3)
    array([0.009, 0.003])
    """

    def __init__(self, b: Floats, prior: Prior) -> None:
        self._b, self._prior, self._kept = np.array(b, float), prior, Kept()
        # Each memory has a run of places in one pool, and moves to a larger run when that is full.
        self._first, self._count, self._room = np.zeros((3, len(self._b)), np.int64)
        self._time, self._is_use, self._taken = np.zeros(1), np.zeros(1, bool), 0

    def add(self, memory: ArrayLike, time: ArrayLike, is_use: ArrayLike) -> None:
        """Append events.

        Parameters
        ----------
        memory : array_like of int
            Whose event each is.
        time : array_like
            Since creation; ascending within each memory.
        is_use : array_like of bool
            False marks a known revival.

        Examples
        --------
        >>> from fmie.burrell import Prior, Tracker
        >>> tracker = Tracker([100, 100], Prior())
        >>> tracker.add(1, 30, False)  # a revival restarts the decay
        >>> tracker.need([0, 1], 30).round(3)
        array([0.003, 0.019])
        """
        owners = np.atleast_1d(np.asarray(memory, np.int64))
        order = np.argsort(owners, kind="stable")
        touched, added = np.unique(owners, return_counts=True)
        needed = self._count[touched] + added
        full = needed > self._room[touched]
        self._move(touched[full], 2 * needed[full])
        places = runs(self._first[touched] + self._count[touched], added)
        self._time[places], self._is_use[places] = np.atleast_1d(time)[order], np.atleast_1d(is_use)[order]
        self._count[touched] = needed

    def need(self, memories: ArrayLike, at: ArrayLike) -> Floats:
        """Return the need of some memories.

        Parameters
        ----------
        memories : array_like of int
        at : float or array_like
            A time that is not before any of their events, or such a time for each.

        Returns
        -------
        ndarray
            One value for each of `memories`.

        Examples
        --------
        >>> from fmie.burrell import Prior, Tracker
        >>> tracker = Tracker([100, 100], Prior())
        >>> tracker.add([0, 0], [1, 2], [True, True])
        >>> tracker.need([0, 1], 32).round(3)
        array([0.009, 0.003])
        """
        return self._read(Quantity.NEED, memories, at)

    def desirability(self, memories: ArrayLike, at: ArrayLike) -> Floats:
        """Return the posterior mean of λ, on the filters that serve need. They leave it within 1%.

        Parameters
        ----------
        memories : array_like of int
        at : float or array_like
            As for `need`.

        Returns
        -------
        ndarray
            One value for each of `memories`.

        Examples
        --------
        >>> from fmie.burrell import Prior, Tracker
        >>> tracker = Tracker([100, 100], Prior())
        >>> tracker.add([0, 0], [1, 2], [True, True])
        >>> tracker.desirability([0, 1], [2, 0]).round(2)
        array([0.04, 0.02])
        """
        return self._read(Quantity.DESIRABILITY, memories, at)

    def _read(self, quantity: Quantity, memories: ArrayLike, at: ArrayLike) -> Floats:
        rows = np.asarray(memories, np.int64)
        times, first = np.full(len(rows), at, float), self._first[rows]
        last = first + self._count[rows]
        if (early := (self._time[last - 1] > times) & (last > first)).any():
            raise ValueError(
                f"A tracker cannot go back to {times[early][0]:g}, before an event that it was given."
            )
        pool = Histories(self._first, self._time, self._is_use, self._time, self._b)
        reader = Reader(quantity, pool, times, self._prior, kept=self._kept)
        return reader.read(rows, first, last, np.arange(len(rows)), np.ones_like(rows))

    def _move(self, memories: Ints, room: Ints) -> None:
        first = self._taken + np.cumsum(room) - room
        self._taken += int(room.sum())
        if self._taken > len(self._time):
            self._time, self._is_use = (np.pad(pool, (0, self._taken)) for pool in (self._time, self._is_use))
        old, new = (runs(start, self._count[memories]) for start in (self._first[memories], first))
        self._time[new], self._is_use[new] = self._time[old], self._is_use[old]
        self._first[memories], self._room[memories] = first, room
