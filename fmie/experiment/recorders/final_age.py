"""The last-use state of each memory at the end of each replicate."""

from typing import Any

import numpy as np

from fmie.experiment.recording import Frames, Job, Recorder
from fmie.process.setup import Setup
from fmie.results.variables import labelled


class FinalAges(Recorder):
    """Records `final_age`."""

    needs_ages = True

    @staticmethod
    def is_wanted(setup: Setup) -> bool:
        return "final_age" in setup.scenario.record

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._ages = np.empty((job.setup.scenario.replicates, len(job.setup.b)))

    def add_frames(self, frames: Frames) -> None:
        self._ages[frames.replicates] = frames.ages[0, :, -1]

    def variables(self) -> dict[str, Any]:
        return labelled({"final_age": self._ages})
