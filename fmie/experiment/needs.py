"""Need at the frames of a batch of replicates, read for a slice of the memories at a time."""

from collections.abc import Callable

import numpy as np

from fmie.burrell import Histories, read_need
from fmie.experiment.backlog import Backlog
from fmie.process.histories import adoptions_matter, group_events
from fmie.process.kernel.state import Records
from fmie.process.setup import Setup
from fmie.support.arrays import Floats
from fmie.support.threads import ordered_map, slices

type Reader = Callable[[slice], list[Floats]]
"""For the network, and perhaps the baseline, need on [memory, replicate, time]."""

TILE_VALUES = 250_000
"""How many values are read at once, so that they stay in the cache."""


def history_reader(setup: Setup, memories: slice, events: Records, size: int, conditions: int) -> Reader:
    """For the events of `size` replicates of these memories, numbered from the first of them."""
    b, at = np.repeat(setup.b[memories], size), setup.times + setup.age
    histories = [group_events(setup, events, b, network) for network in (True, False)[:conditions]]

    def read(tile: slice) -> list[Floats]:
        start, stop = (tile.start - memories.start) * size, (tile.stop - memories.start) * size
        return [
            read_need(each, at, setup.prior, start, stop).reshape(-1, size, len(at)) for each in histories
        ]

    return read


def backlog_reader(setup: Setup, backlog: Backlog, size: int, conditions: int) -> Reader:
    return lambda tile: history_reader(setup, tile, backlog.release(tile), size, conditions)(tile)


class TwoCurves:
    """With a single use, a memory's need follows one curve before the use arrives and another after.

    Replicates differ only in when it arrives, so the curves are read once for all of them.
    """

    def __init__(self, setup: Setup, threads: int) -> None:
        memories, used = len(setup.b), setup.given.memory[0]
        self._age, self._at = setup.age, setup.times + setup.age
        self._before, self._after = np.empty((2, memories, len(self._at)))
        own = np.arange(memories) == used
        for curves, has_event in ((self._before, own), (self._after, own | adoptions_matter(setup))):
            time = np.full(has_event.sum(), setup.given.time[0] + setup.age)
            is_use = own[has_event] | (setup.scenario.meetings.adoption == "use")
            histories = Histories(np.append(0, np.cumsum(has_event)), time, is_use, time, setup.b)

            def fill(tile: slice, curves: Floats = curves, histories: Histories = histories) -> None:
                curves[tile] = read_need(histories, self._at, setup.prior, tile.start, tile.stop)

            list(ordered_map(fill, slices(memories, TILE_VALUES // len(self._at)), threads))

    def reader(self, arrivals: Floats, conditions: int) -> Reader:
        """`arrivals` is on [memory, replicate]."""

        def read(tile: slice) -> list[Floats]:
            before, after = self._before[tile, np.newaxis], self._after[tile, np.newaxis]
            arrived = (arrivals[tile] + self._age)[..., np.newaxis] <= self._at
            return [np.where(arrived, after, before), np.broadcast_to(before, arrived.shape)][:conditions]

        return read
