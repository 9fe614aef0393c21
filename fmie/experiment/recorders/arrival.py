"""When a single use first reached each memory, over the replicates in which it did."""

from typing import Any

import numpy as np

from fmie.experiment.needs import follows_one_use
from fmie.experiment.recording import Batch, Job, Recorder
from fmie.results.variables import labelled


class Arrivals(Recorder):
    """Records `arrival_time` and `reached` for each memory, and their means in each replicate."""

    is_wanted = staticmethod(follows_one_use)

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._use_time = job.setup.given.time[0]
        self._count, self._sum, self._squares = np.zeros((3, len(job.setup.b)))
        self._others, self._delays = np.zeros((2, job.setup.scenario.replicates))

    def needs_whole_log(self, replicates: range) -> bool:
        return True

    def add_batch(self, batch: Batch) -> None:
        reached = batch.arrivals < np.inf
        delays = np.where(reached, batch.arrivals - self._use_time, 0)
        self._count += reached.sum(axis=1)
        self._sum += delays.sum(axis=1)
        self._squares += np.square(delays).sum(axis=1)
        self._others[batch.rows] = np.count_nonzero(reached, axis=0) - 1
        self._delays[batch.rows] = np.einsum("mr->r", delays)

    def variables(self) -> dict[str, Any]:
        count = np.where(self._count > 0, self._count, np.nan)
        mean = self._sum / count
        spread = np.maximum(self._squares / count - mean**2, 0)
        return labelled(
            {
                "arrival_time": mean + self._use_time,
                "arrival_sem": np.sqrt(spread / np.where(count > 1, count - 1, np.nan)),
                "reached": self._count / len(self._others),
                "run_reached": self._others / max(len(count) - 1, 1),
                "run_arrival_time": self._delays / np.where(self._others, self._others, np.nan)
                + self._use_time,
            }
        )
