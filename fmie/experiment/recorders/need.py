"""The need of each memory at each frame, with and without meetings."""

from typing import Any

import numpy as np

from fmie.experiment.limits import value_type
from fmie.experiment.moments import Course, Moments
from fmie.experiment.needs import NeedReader
from fmie.experiment.recording import Job, Recorder, Tile
from fmie.process.setup import Setup
from fmie.results.variables import labelled
from fmie.support.arrays import Floats


class Needs(Recorder):
    """Records `need`, its standard errors, and its means in each replicate."""

    @staticmethod
    def is_wanted(setup: Setup) -> bool:
        return "need" in setup.scenario.record

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        setup, replicates = job.setup, job.setup.scenario.replicates
        self.values_per_history = setup.scenario.frames
        grid = (setup.scenario.frames, len(setup.b))
        self._reader = NeedReader(job, setup.times)
        self._need = Moments((2, *grid), replicates, value_type(setup))
        # A baseline that all replicates share adds no spread, so the network's own serves for the difference.
        self._difference = None if setup.shares_uses or replicates == 1 else Moments((1, *grid), replicates)
        self._sums, self._ratio_sums = np.zeros((2, replicates)), np.zeros(replicates)
        self._course = Course("need_ratio_course", grid[0], replicates) if job.courses else None
        self._open_courses: dict[range, Floats] = {}

    def needs_whole_log(self, replicates: range) -> bool:
        return self._reader.has_curves

    def read_tile(self, tile: Tile) -> list[Floats]:
        return self._reader.read_conditions(tile)

    def add_tile(self, tile: Tile, reading: list[Floats]) -> None:
        cells, rows = (slice(None), tile.memories), tile.batch.rows
        for condition, need in enumerate(reading):
            self._need.add(condition, cells, rows.start, need.transpose(1, 2, 0))
            self._sums[condition, rows] += np.einsum("mrt->r", need)
        if self._course:
            baseline = reading[1] if len(reading) == 2 else self._need.mean[1, *cells].T[:, np.newaxis]
            self._add_course(self._course, tile, (reading[0] / baseline).sum(axis=0))
        if len(reading) == 1:
            self._ratio_sums[rows] += np.einsum(
                "mrt,mt->r", reading[0], 1 / self._need.mean[1, *cells].T.copy()
            )
            return
        self._ratio_sums[rows] += np.einsum("mrt->r", reading[0] / reading[1])
        if self._difference:
            self._difference.add(0, cells, rows.start, (reading[0] - reading[1]).transpose(1, 2, 0))

    def _add_course(self, course: Course, tile: Tile, sums: Floats) -> None:
        replicates, memories = tile.batch.replicates, len(self.setup.b)
        self._open_courses[replicates] = self._open_courses.get(replicates, 0) + sums
        if tile.memories.stop >= memories:
            course.add(slice(None), replicates.start, self._open_courses.pop(replicates) / memories)

    def variables(self) -> dict[str, Any]:
        need, sem = self._need.finish()
        paired = self._difference.finish()[1][0] if self._difference else sem[0]
        if not self._difference and paired.flags.writeable:
            paired = paired.copy()  # or scaling one in place would scale the other
        if self.setup.shares_uses:
            self._sums[1] = self._sums[1, 0]
        means = {"run_need": self._sums / paired.size, "run_need_ratio": self._ratio_sums / paired.size}
        means |= self._course.arrays() if self._course else {}
        variables = labelled({"need": need, "need_sem": sem, "difference_sem": paired} | means)
        # Latency and recall go by need in units of v/b, also when they are given this variable alone.
        attributes: dict[str, Any] = variables["need"][2]
        attributes.update(v=self.setup.scenario.memory.v, b=self.setup.scenario.memory.b)
        return variables
