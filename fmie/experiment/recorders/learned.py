"""The links as they end, in a run in which they learn."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fmie.experiment.recording import Batch, Job, Recorder
from fmie.process.setup import Setup
from fmie.process.wiring import entries
from fmie.results.variables import labelled


class Learned(Recorder):
    """Records `run_new_links`, and replicate 0's `end_component` and `final_link_` variables."""

    @staticmethod
    def is_wanted(setup: Setup) -> bool:
        return setup.scenario.meetings.learning > 0

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._arrays: dict[str, Any] = {"run_new_links": np.zeros(job.setup.scenario.replicates, np.int64)}

    def add_batch(self, batch: Batch) -> None:
        assert batch.learning
        self._arrays["run_new_links"][batch.rows] = batch.learning.new_links(batch.links.connectivity)
        if batch.replicates.start > 0:
            return
        learned = batch.learning.weights(0)
        final = (batch.links.weights + learned).tocsr()
        listed = final.tocoo() if self.setup.has_matrix else sparse.triu(final, format="coo")
        self._arrays |= {
            "end_component": connected_components(final, directed=False)[1],
            "final_link_source": listed.row.astype(np.int32),
            "final_link_target": listed.col.astype(np.int32),
            "final_link_weight": listed.data,
            "final_link_learned": entries(learned, listed.row, listed.col),
        }

    def variables(self) -> dict[str, Any]:
        return labelled(self._arrays)
