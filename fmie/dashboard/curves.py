"""The recent need of a few chosen memories. Old samples are dropped, so that steps keep their cost."""

import numpy as np

from fmie.abm.live import Live
from fmie.support.arrays import Floats

MOST_CURVES = 6
MOST_SAMPLES = 201


class Curves:
    """Samples of need, in the network and in the baseline."""

    def __init__(self, live: Live) -> None:
        self._live = live
        self.colours: dict[int, int] = {}
        """The chosen memories, oldest first, each with its place in the palette."""
        self.times: Floats = np.array([live.time])
        self.values: Floats = np.empty((2, 0, 1))
        """[condition, memory, time]"""

    def add(self, memory: int) -> None:
        """Choose a memory, whose past is filled in. The one chosen longest ago may have to make room."""
        colour = self.colours.get(memory)
        self.remove(memory)
        if len(self.colours) == MOST_CURVES:
            self.remove(next(iter(self.colours)))
        free = min(set(range(MOST_CURVES)) - set(self.colours.values()))
        self.values = np.concatenate([self.values, self._past([memory])], axis=1)
        self.colours[memory] = free if colour is None else colour

    def remove(self, memory: int) -> None:
        """Drop a memory's curves, if it has any."""
        self.values = self.values[:, [other != memory for other in self.colours]]
        self.colours.pop(memory, None)

    def sample(self) -> None:
        """Take the present values. As in a result, they include what was done at this very moment."""
        live, memories = self._live, np.array(list(self.colours), int)
        now = np.array([live.needs(network, memories) for network in (True, False)])
        kept = np.flatnonzero(self.times < live.time)[1 - MOST_SAMPLES :]
        self.times = np.append(self.times[kept], live.time)
        self.values = np.concatenate([self.values[..., kept], now[..., None]], axis=2)

    def follow(self, live: Live) -> None:
        """Take all values afresh, from a replicate that was run to the same time under other settings."""
        self._live = live
        self.values = self._past(list(self.colours))

    def _past(self, memories: list[int]) -> Floats:
        chosen = np.array(memories, int)
        return np.array([self._live.past_needs(network, chosen, self.times) for network in (True, False)])
