"""How well each condition's need, as it stands, predicts the next window's uses."""

from typing import Any

import xarray as xr

from fmie.experiment.recording import Job, Recorder, Tile
from fmie.prediction.predictor import Cells, need_predictor
from fmie.prediction.scores import Scores, Tally, score_dataset
from fmie.prediction.windows import Windows, check_cells
from fmie.process.setup import Setup
from fmie.results.conditions import CONDITIONS

MOST_CELLS = 10**10


class Scorer(Recorder):
    """Records the scores, pooled over replicates. With no use to predict, there are none."""

    @staticmethod
    def is_wanted(setup: Setup) -> bool:
        return "scores" in setup.scenario.record and Windows.of(setup).count >= 2

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._windows, self._top = Windows.of(job.setup), job.setup.scenario.scoring.top
        check_cells(len(job.setup.b) * job.setup.scenario.replicates, self._windows, MOST_CELLS)
        self.values_per_history = self._windows.count
        self._open: dict[tuple[int, str], Tally] = {}
        self._pooled: dict[str, Scores] = {}

    def read_tile(self, tile: Tile) -> dict[str, Tally]:
        """The replicates of a batch lie side by side, as if they were further windows."""
        windows, memories = self._windows, range(tile.memories.start, tile.memories.stop)
        used = windows.used(tile.histories(network=False))[:, 1:].toarray()
        cells, shape = Cells.grid(range(len(used)), range(1, windows.count)), (len(memories), -1)
        tallies = {}
        for name in CONDITIONS[: tile.batch.conditions]:
            log_hazard = need_predictor(tile.histories(name == "network"), self.setup.prior, windows)(cells)
            tallies[name] = Tally.of(log_hazard.reshape(shape), used.reshape(shape), memories, self._top)
        return tallies

    def add_tile(self, tile: Tile, reading: dict[str, Tally]) -> None:
        replicates = tile.batch.replicates
        for name, tally in reading.items():
            earlier = self._open.pop((replicates.start, name), None)
            tally = earlier.joined(tally, self._top) if earlier else tally
            if tile.memories.stop < len(self.setup.b):
                self._open[replicates.start, name] = tally
            else:
                scores = Scores.of([tally], self._top).pooled(len(replicates))
                self._pooled[name] = self._pooled[name] + scores if name in self._pooled else scores

    def variables(self) -> Any:
        if not self._pooled["baseline"].uses.any():
            return xr.Dataset()
        if (
            self.setup.shares_uses
        ):  # Replicates repeat the same outcomes, and must not pass for more evidence.
            self._pooled["network"] /= self.setup.scenario.replicates
        return score_dataset(self._pooled, "condition", "baseline", self._windows.width, self._top).data_vars
