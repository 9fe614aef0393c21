"""Need for memories whose histories grow a little at a time."""

import numpy as np
from numpy.typing import ArrayLike

from fmie.arrays import Floats
from fmie.burrell.histories import Histories, Prior
from fmie.burrell.reading import read_need


class Tracker:
    """The histories of `len(b)` memories, with the same need as `read_need` gives."""

    def __init__(self, b: Floats, prior: Prior) -> None:
        self._b, self._prior = np.array(b, float), prior
        self._events: list[list[tuple[float, bool]]] = [[] for _ in self._b]

    def add(self, memory: ArrayLike, time: ArrayLike, is_use: ArrayLike) -> None:
        """Append events, which are in order of time within each memory."""
        for m, t, use in zip(*map(np.atleast_1d, (memory, time, is_use)), strict=True):
            self._events[m].append((t, use))

    def need(self, memories: ArrayLike, at: float) -> Floats:
        """Return the need of `memories` at a time not before any of their events."""
        memories = np.asarray(memories, int)
        rows = [self._events[m] for m in memories]
        time, is_use = np.array([event for row in rows for event in row]).reshape(-1, 2).T
        offsets = np.cumsum([0, *map(len, rows)])
        histories = Histories(offsets, time, is_use > 0, time, self._b[memories])
        return read_need(histories, np.array([at]), self._prior)[:, 0]
