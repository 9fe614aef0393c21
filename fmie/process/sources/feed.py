"""The uses that a source has handed out, waiting for the meeting loop to reach them."""

import math
from bisect import bisect

import numpy as np

from fmie.process.kernel.state import EVENT, Records
from fmie.process.sources.source import Request, Source
from fmie.support.arrays import Floats, Ints


class Feed:
    """Replicate r has `uses[next[r]:ends[r]]` still to come, and no others up to `known_until[r]`."""

    def __init__(self, source: Source, cursors: Records, field: str) -> None:
        """The loop keeps its place in this `field` of the cursors."""
        self.source, self._cursors, self._field = source, cursors, field
        self.uses: Records = np.empty(0, EVENT)
        self.ends = np.zeros(len(cursors), np.int64)
        self.known_until = np.full(len(cursors), np.nextafter(-source.setup.age, -np.inf))

    @property
    def next(self) -> Ints:
        """Each replicate's place in `uses`."""
        return self._cursors[self._field]

    def refill(self, request: Request) -> None:
        """Ask the source for more uses of some replicates, which have none left."""
        rows, stretch = request.rows, self.source.draw(request)
        uses = stretch.uses
        if len(rows) < len(self.ends):
            left = self.ends - self.next
            ends = len(uses) + np.cumsum(left)
            places = np.arange(len(uses), ends[-1]) + np.repeat(self.ends - ends, left)
            uses = np.concatenate([uses, self.uses[places]])
            self.next[:], self.ends[:] = ends - left, ends
        self.uses, self.known_until[rows] = uses, stretch.until
        self.next[rows], self.ends[rows] = stretch.starts, stretch.ends

    def next_times(self, rows: Ints) -> Floats | float:
        """When the next use in hand falls in each of these replicates."""
        if len(self.ends) == 1:
            return self.next_time()
        places = self.next[rows]
        times = self.uses["time"].take(places, mode="clip") if len(self.uses) else math.inf
        return np.where(places < self.ends[rows], times, math.inf)

    def last_use(self, limit: float) -> float:
        """The last time up to `limit` at which a use may fall."""
        times = self.uses["time"]
        if len(self.ends) == 1:  # a model asks at every step, and its uses are in order
            count = bisect(times, limit)
            last = times.item(count - 1) if count else -math.inf
        else:
            last = times.max(initial=-math.inf, where=times <= limit)
        return max(min(self.source.last_use_by(), limit), last)

    # The rest serve a lone replicate.

    def next_time(self) -> float:
        """When the next use in hand falls."""
        return self.uses[self.next[0]]["time"].item() if self.next[0] < self.ends[0] else math.inf

    def take(self, time: float) -> list[int]:
        """Remove the uses up to `time`, which the loop then never sees, and return their memories."""
        memories = []
        while self.next_time() <= time:
            memories.append(self.uses[self.next[0]]["memory"].item())
            self.next[0] += 1
        return memories

    def insert(self, use: Records) -> None:
        """Add a use that is still to come, after any others of its moment."""
        self.uses = np.insert(self.uses, np.searchsorted(self.uses["time"], use["time"][0], "right"), use)
        self.ends += 1
