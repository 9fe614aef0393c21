"""Replicates cut into batches, and the threads that work through them.

A batch is a run of consecutive replicates that one `Simulation` holds side by side. How replicates are cut
depends on the scenario alone, and batches take turns, in order, to add to any total. So the number of threads
never changes a digit.
"""

import math
from collections.abc import Callable

from fmie.experiment.limits import expected_events
from fmie.experiment.recording import Job
from fmie.support.threads import Turns, ordered_map

BATCH_VALUES = 1_000_000
"""About how many ages and events a batch holds at once."""


class Batches:
    """The batches of some replicates. The first is alone in its batch, as others may share its work."""

    def __init__(self, job: Job, replicates: range, stage: str) -> None:
        setup = job.setup
        largest = BATCH_VALUES / (setup.scenario.frames * len(setup.b) + expected_events(setup))
        # Enough batches to keep threads busy, unless that would make them tiny.
        self.size = job.batch_size or math.ceil(min(largest, max(len(replicates) / 32, largest / 8)))
        self._replicates, self._count = replicates, 1 + len(replicates[1 :: self.size])
        self.threads = min(job.threads, self._count)
        self.turns = Turns()
        self._progress, self._stage = job.progress, stage
        self._done, self._underway = 0, dict[int, float]()

    def run(self, work: Callable[[int, range], None]) -> None:
        """Call `work` with the number and the replicates of each batch."""

        def run_one(number: int) -> int:
            stop = 1 + number * self.size
            replicates = self._replicates[max(stop - self.size, 0) : stop]
            work(number, replicates)
            self.turns.retire(number)
            return len(replicates)

        try:
            for number, size in enumerate(ordered_map(run_one, range(self._count), self.threads)):
                self._done += size
                self._underway.pop(number, None)
        finally:
            self.turns.cancel()
        self._progress(self._stage, 1.0)

    def report(self, number: int, replicates_done: float) -> None:
        """Say how far a batch has got. This is also where a batch learns that the run was stopped."""
        self.turns.check()
        self._underway[number] = max(replicates_done, self._underway.get(number, 0))
        done = self._done + sum(self._underway.copy().values())
        self._progress(self._stage, min(done / len(self._replicates), 1.0))
