"""When a single use first reached each memory in each replicate."""

from typing import Any

import numpy as np

from fmie.experiment.needs import follows_one_use
from fmie.experiment.recording import Batch, Job, Recorder
from fmie.process.setup import Setup
from fmie.results.variables import labelled


class ArrivalTimes(Recorder):
    """Records `arrivals`."""

    @staticmethod
    def is_wanted(setup: Setup) -> bool:
        return "arrivals" in setup.scenario.record and follows_one_use(setup)

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._times = np.empty((job.setup.scenario.replicates, len(job.setup.b)))

    def needs_whole_log(self, replicates: range) -> bool:
        return True

    def add_batch(self, batch: Batch) -> None:
        self._times[batch.rows] = batch.arrivals.T

    def variables(self) -> dict[str, Any]:
        return labelled({"arrivals": self._times})
