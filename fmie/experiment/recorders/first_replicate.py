"""Replicate 0 in detail: its desirabilities, its uses and, if asked, each of its adoptions."""

from typing import Any

from fmie.experiment.recording import Batch, Job, Recorder
from fmie.process.kernel.state import USE
from fmie.results.variables import labelled


class FirstReplicate(Recorder):
    """Records `desirability`, the `use_` variables and the `event_` variables."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._keeps_events = "events" in job.setup.scenario.record
        self._arrays: dict[str, Any] = {}

    def needs_whole_log(self, replicates: range) -> bool:
        return self._keeps_events and replicates.start == 0

    def add_batch(self, batch: Batch) -> None:
        if batch.replicates.start > 0:
            return
        events = batch.events
        is_use = events["source"] == USE
        self._arrays = {f"use_{field}": events[field][is_use] for field in ("memory", "time")}
        self._arrays["desirability"] = batch.desirability[0]
        if self._keeps_events:
            fields = ("time", "stamp", "memory", "source")
            self._arrays |= {f"event_{field}": events[field].copy() for field in fields}

    def variables(self) -> dict[str, Any]:
        return labelled(self._arrays)
