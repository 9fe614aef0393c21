"""The last-use state of each memory at each frame."""

from typing import Any

import numpy as np

from fmie.experiment.limits import value_type
from fmie.experiment.moments import Course, Moments
from fmie.experiment.recording import Frames, Job, Recorder
from fmie.process.setup import Setup
from fmie.results.variables import labelled


class Ages(Recorder):
    """Records `age`, its standard error, and its mean in each replicate."""

    needs_ages = True

    @staticmethod
    def is_wanted(setup: Setup) -> bool:
        return "age" in setup.scenario.record

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        scenario = job.setup.scenario
        self._ages = Moments(
            (2, scenario.frames, len(job.setup.b)), scenario.replicates, value_type(job.setup)
        )
        self._sums = np.zeros((2, scenario.replicates))
        self._course = Course("age_course", scenario.frames, scenario.replicates) if job.courses else None

    def add_frames(self, frames: Frames) -> None:
        for condition, ages in enumerate(frames.ages):
            self._ages.add(condition, (frames.span, slice(None)), frames.replicates.start, ages)
        self._sums[: len(frames.ages), frames.replicates] += frames.ages.sum(axis=(2, 3))
        if self._course:
            self._course.add(frames.span, frames.replicates.start, frames.ages[0].mean(axis=2))

    def variables(self) -> dict[str, Any]:
        age, sem = self._ages.finish()
        if self.setup.shares_uses:
            self._sums[1] = self._sums[1, 0]
        course = self._course.arrays() if self._course else {}
        return labelled({"age": age, "age_sem": sem, "run_age": self._sums / age[0].size} | course)
