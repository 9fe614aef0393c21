"""How much activity there was, with and without meetings, in a run whose uses follow need."""

from typing import Any

import numpy as np

from fmie.experiment.recording import Batch, Job, Recorder
from fmie.process.kernel.state import USE
from fmie.process.setup import Setup
from fmie.results.variables import LATE_SHARE, labelled


class Activity(Recorder):
    """Records `run_uses` and `run_late_rate`. Neither counts the uses of a script or a log."""

    @staticmethod
    def is_wanted(setup: Setup) -> bool:
        return setup.is_closed and setup.uses_end > 0

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._end = min(job.setup.duration, job.setup.uses_end)
        self._counts = np.zeros((2, 2, job.setup.scenario.replicates), np.int64)

    def add_batch(self, batch: Batch) -> None:
        size, given = len(batch.replicates), self.setup.given.time
        for condition, events in enumerate((batch.events, batch.baseline_events)):
            assert events is not None
            uses = events[(events["source"] == USE) & (events["time"] <= self._end)]
            for counts, start in zip(self._counts, (0, (1 - LATE_SHARE) * self._end), strict=True):
                made = np.bincount(uses["memory"][uses["time"] > start] % size, minlength=size)
                counts[condition, batch.rows] = made - np.count_nonzero(
                    (start < given) & (given <= self._end)
                )

    def variables(self) -> dict[str, Any]:
        uses, late = self._counts
        return labelled({"run_uses": uses, "run_late_rate": late / (LATE_SHARE * self._end)})
