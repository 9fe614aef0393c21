"""Need at some fixed times, read from the tiles of a run.

With a single use, a memory's need follows one curve before the use arrives and another after. Replicates then
differ only in when it arrives, so the two curves are read once for all of them.
"""

import numpy as np

from fmie.burrell import Histories, read_need
from fmie.experiment.one_pass import TILE_VALUES
from fmie.experiment.recording import Job, Tile
from fmie.process.events import adoptions_matter
from fmie.process.setup import Setup
from fmie.scenario.rules import properties_of
from fmie.support.arrays import Flags, Floats
from fmie.support.threads import ordered_map, slices


def follows_one_use(setup: Setup) -> bool:
    """Whether there is one use, which reaches a memory whole or not at all."""
    return setup.has_single_use and not properties_of(setup.scenario.meetings.rule).blends


class NeedReader:
    """Reads need at the clock times `times`."""

    def __init__(self, job: Job, times: Floats) -> None:
        self._setup, self._at = job.setup, times + job.setup.age
        self.has_curves = follows_one_use(job.setup) and job.setup.scenario.replicates > 1
        """If so, its recorder must ask for the whole log."""
        if self.has_curves:
            used = np.arange(len(job.setup.b)) == job.setup.given.memory[0]
            self._before = self._curves(used, used, job.threads)
            self._after = self._curves(used, used | adoptions_matter(job.setup), job.threads)

    def read_conditions(self, tile: Tile) -> list[Floats]:
        """Need in the network and, unless the batch shares an earlier one's, in the baseline."""
        return [self.read(tile, network) for network in (True, False)[: tile.batch.conditions]]

    def read(self, tile: Tile, network: bool) -> Floats:
        """Need in one condition, on [memory, replicate, time]."""
        batch = tile.batch
        if not (self.has_curves and batch.holds_one_stamp):
            need = read_need(tile.histories(network), self._at, self._setup.prior)
            return need.reshape(-1, len(batch.replicates), len(self._at))
        before = self._before[tile.memories, np.newaxis]
        if not network:
            return before.repeat(len(batch.replicates), axis=1)
        arrived = (batch.arrivals[tile.memories] + self._setup.age)[..., np.newaxis] <= self._at
        return np.where(arrived, self._after[tile.memories, np.newaxis], before)

    def _curves(self, used: Flags, reached: Flags, threads: int) -> Floats:
        """Need on [memory, time], where the `reached` memories have the use in their history."""
        setup = self._setup
        time = np.full(reached.sum(), setup.given.time[0] + setup.age)
        is_use = used[reached] | (setup.scenario.meetings.adoption == "use")
        histories = Histories(np.append(0, np.cumsum(reached)), time, is_use, time, setup.b)
        curves = np.empty((len(used), len(self._at)))

        def fill(rows: slice) -> None:
            curves[rows] = read_need(histories, self._at, setup.prior, rows.start, rows.stop)

        list(ordered_map(fill, slices(len(used), TILE_VALUES // len(self._at)), threads))
        return curves
