"""How well each condition's need, as it stands, predicts the next window's uses, beside a control.

Replicates are independent, so their spread gives the error. Uses from a log or a script are the same in all,
and what luck lies in them shows only between stretches of time; so does all the error of a lone replicate.
"""

import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from fmie.burrell import Histories
from fmie.experiment.recording import Batch, Job, Recorder, Tile
from fmie.experiment.shuffled_control import control_histories, uses_by_replicate
from fmie.prediction.intervals import BLOCKS, in_blocks
from fmie.prediction.predictor import Cells, need_predictor
from fmie.prediction.scores import Scores, Tally, interval_variables, score_dataset
from fmie.prediction.windows import Windows
from fmie.process.histories import adoptions_matter
from fmie.process.setup import Setup
from fmie.results.conditions import CONDITIONS
from fmie.results.variables import VARIABLES

_MOST_ROWS = 1000
"""Further replicates are added to the rows of earlier ones, which leaves the rows independent."""


class Scorer(Recorder):
    """Records the scores, pooled over replicates. With no use to predict, there are none."""

    @staticmethod
    def is_wanted(setup: Setup) -> bool:
        return "scores" in setup.scenario.record and not setup.is_closed and Windows.of(setup).count >= 2

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._windows, self._top = Windows.of(job.setup), job.setup.scenario.scoring.top
        self.values_per_history = self._windows.count
        self._controls: dict[int, Callable[[], Histories]] = {}
        self._open: dict[tuple[int, str], Tally] = {}
        self._totals = {name: _Totals(job.setup) for name in (*CONDITIONS, "control")}

    def add_batch(self, batch: Batch) -> None:
        if adoptions_matter(self.setup):
            uses = uses_by_replicate(batch.events, len(batch.replicates))
            self._controls[batch.replicates.start] = _once(
                partial(control_histories, self.setup, batch.replicates, uses)
            )

    def read_tile(self, tile: Tile) -> dict[str, Tally]:
        """The replicates of a batch lie side by side, as if they were further windows."""
        windows, memories = self._windows, range(tile.memories.start, tile.memories.stop)
        used = windows.used(tile.histories(network=False))[:, 1:].toarray()

        def tally(histories: Histories, first: int = 0) -> Tally:
            cells = Cells.grid(range(first, first + len(used)), range(1, windows.count))
            log_hazard, shape = (
                need_predictor(histories, self.setup.prior, windows)(cells),
                (len(memories), -1),
            )
            return Tally.of(log_hazard.reshape(shape), used.reshape(shape), memories, self._top)

        tallies = {
            name: tally(tile.histories(name == "network")) for name in CONDITIONS[: tile.batch.conditions]
        }
        replicates = tile.batch.replicates
        if control := self._controls.get(replicates.start):
            return tallies | {"control": tally(control(), memories.start * len(replicates))}
        return tallies | {"control": tallies["network"]}

    def add_tile(self, tile: Tile, reading: dict[str, Tally]) -> None:
        replicates = tile.batch.replicates
        for name, tally in reading.items():
            earlier = self._open.pop((replicates.start, name), None)
            tally = earlier.joined(tally, self._top) if earlier else tally
            if tile.memories.stop < len(self.setup.b):
                self._open[replicates.start, name] = tally
            else:
                self._totals[name].add(replicates, Scores.of([tally], self._top))
                self._controls.pop(replicates.start, None)

    def variables(self) -> Any:
        scores = {name: totals.scores() for name, totals in self._totals.items()}
        control, windows = scores.pop("control"), self._windows
        if not control.uses.any():
            return {}
        result = score_dataset(scores, "condition", "baseline", windows.width, windows.count - 1, self._top)
        name, gains = "log_loss_gain_control", [each.log_loss_gain(control) for each in scores.values()]
        return result.assign(interval_variables(name, VARIABLES[name].meaning, "condition", gains)).data_vars


class _Totals:
    """One condition's scores, by replicate and block of windows."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._count = setup, 0
        self._rows = np.arange(setup.scenario.replicates) % _MOST_ROWS
        self._sums = np.zeros((min(len(self._rows), _MOST_ROWS), 4, BLOCKS))
        self._calibration: Any = 0.0

    def add(self, replicates: range, scores: Scores) -> None:
        by_window = np.array([scores.bits, scores.uses, scores.hits, scores.picks])
        by_block = in_blocks(by_window.reshape(4, len(replicates), -1)).swapaxes(0, 1)
        self._sums = self._sums[
            ..., : max(by_block.shape[2], 2)
        ]  # an empty block leaves a lone one no interval
        np.add.at(
            self._sums[..., : by_block.shape[2]], self._rows[replicates.start : replicates.stop], by_block
        )
        self._calibration += scores.calibration
        self._count += len(replicates)

    def scores(self) -> Scores:
        setup, sums, calibration = self._setup, self._sums, self._calibration
        if setup.shares_uses:  # Replicates repeat the same outcomes, and must not pass for more evidence.
            if self._count == 1:  # the baseline, which they all share
                sums = sums[0] * np.bincount(self._rows)[:, None, None]
            sums, calibration = sums / len(self._rows), calibration / self._count
        elif len(sums) > 1 and not len(setup.given.time):
            sums = sums.sum(axis=2, keepdims=True)
        bits, uses, hits, picks = sums.swapaxes(0, 1)
        return Scores(bits, uses, hits, picks, calibration)


def _once(make: Callable[[], Histories]) -> Callable[[], Histories]:
    """The first thread that asks makes them, so that batches need not take turns at it."""
    lock, kept = threading.Lock(), cache(make)

    def get() -> Histories:
        with lock:
            return kept()

    return get
