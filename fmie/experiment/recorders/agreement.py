"""How far the memories agree at each frame, when they reach consensus, and how often they met."""

from typing import Any

import numpy as np

from fmie.experiment.moments import Moments
from fmie.experiment.recording import Batch, Frames, Job, Recorder
from fmie.results.variables import labelled


class Agreement(Recorder):
    """Records `agreement`, `consensus_time` and `meetings`."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        scenario = job.setup.scenario
        self._agreement = Moments((1, scenario.frames, 1), scenario.replicates)
        self._sums, self._consensus = np.zeros((2, scenario.replicates))
        self._meetings = np.zeros(scenario.replicates, np.int64)

    def add_frames(self, frames: Frames) -> None:
        self._agreement.add(
            0, (frames.span, slice(None)), frames.replicates.start, frames.agreement[..., None]
        )
        self._sums[frames.replicates] += frames.agreement.sum(axis=1)

    def add_batch(self, batch: Batch) -> None:
        self._consensus[batch.rows] = batch.cursors["consensus"]
        self._meetings[batch.rows] = batch.cursors["meetings"]

    def variables(self) -> dict[str, Any]:
        mean, sem = self._agreement.finish()
        return labelled(
            {
                "agreement": mean.ravel(),
                "agreement_sem": sem.flatten(),
                "run_agreement": self._sums / mean.size,
                "consensus_time": self._consensus,
                "meetings": self._meetings,
            }
        )
