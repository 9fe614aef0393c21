"""How far the memories agree at each frame, when they reach consensus, and how often they met."""

from typing import Any

import numpy as np

from fmie.experiment.moments import Course
from fmie.experiment.recording import Batch, Frames, Job, Recorder
from fmie.results.variables import labelled


class Agreement(Recorder):
    """Records `agreement`, `consensus_time` and `meetings`."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        scenario = job.setup.scenario
        self._agreement = Course("agreement", scenario.frames, scenario.replicates)
        self._sums, self._consensus = np.zeros((2, scenario.replicates))
        self._meetings = np.zeros(scenario.replicates, np.int64)

    def add_frames(self, frames: Frames) -> None:
        self._agreement.add(frames.span, frames.replicates.start, frames.agreement)
        self._sums[frames.replicates] += frames.agreement.sum(axis=1)

    def add_batch(self, batch: Batch) -> None:
        self._consensus[batch.rows] = batch.cursors["consensus"]
        self._meetings[batch.rows] = batch.cursors["meetings"]

    def variables(self) -> dict[str, Any]:
        return labelled(
            {
                **self._agreement.arrays(),
                "run_agreement": self._sums / self.setup.scenario.frames,
                "consensus_time": self._consensus,
                "meetings": self._meetings,
            }
        )
