"""The replicates of a run, cut into batches for threads."""

import math
from collections.abc import Callable

import numpy as np

from fmie.experiment.limits import expected_meetings, expected_uses
from fmie.process.setup import Setup
from fmie.process.simulation import Simulation
from fmie.process.wiring import Links
from fmie.support.arrays import Floats
from fmie.support.progress import Progress
from fmie.support.threads import Turns, ordered_map

BATCH_VALUES = 1_000_000
"""About how many ages and events a batch holds at once."""


class Batches:
    """How they are cut depends on the scenario alone."""

    def __init__(self, setup: Setup, threads: int, progress: Progress, stage: str) -> None:
        scenario, memories = setup.scenario, len(setup.b)
        uses = expected_uses(setup)
        self.events = uses + min(expected_meetings(setup), uses * memories)
        """Roughly the most that one replicate logs."""
        largest = BATCH_VALUES / (scenario.frames * memories + self.events)
        # Enough batches to keep threads busy, unless that would make them tiny.
        self.size = math.ceil(min(largest, max(scenario.replicates / 32, largest / 8)))
        self._starts = range(1, scenario.replicates, self.size)
        self.threads = min(threads, 1 + len(self._starts))
        self.turns = Turns()
        self._setup, self._progress, self._stage = setup, progress, stage
        self._links = Links(setup.topology.connectivity, setup.topology.component)
        self._done, self._underway = 0, dict[int, float]()

    def run(self, work: Callable[[int, range], None]) -> None:
        """Call `work` with the number and the replicates of each batch. Replicate 0 is a batch by itself."""

        def run_one(number: int) -> int:
            start = self._starts[number - 1] if number else 0
            replicates = range(start, min(start + self.size, self._starts.stop) if number else 1)
            work(number, replicates)
            self.turns.retire(number)
            return len(replicates)

        try:
            for number, size in enumerate(ordered_map(run_one, range(1 + len(self._starts)), self.threads)):
                self._done += size
                self._underway.pop(number, None)
        finally:
            self.turns.cancel()
        self._progress(self._stage, 1.0)

    def start(self, number: int, replicates: range, adoptions: bool, share: float = 1.0) -> Simulation:
        """A simulation that reports its progress, as that `share` of the batch's work."""
        simulation = Simulation(self._setup, replicates, adoptions=adoptions, links=self._links)

        def report(replicate: int, time: float) -> None:
            elapsed = min(max(time / self._setup.duration, 0), 1)
            self.report(number, share * elapsed * min(replicate + 1, len(replicates)))

        simulation.on_progress = report
        return simulation

    def report(self, number: int, replicates_done: float) -> None:
        self.turns.check()
        self._underway[number] = max(replicates_done, self._underway.get(number, 0))
        done = self._done + sum(self._underway.copy().values())
        self._progress(self._stage, min(done / self._setup.scenario.replicates, 1.0))


def consensus_times(setup: Setup, threads: int, progress: Progress) -> Floats:
    """The time of consensus in each replicate, with nothing else recorded."""
    batches = Batches(setup, threads, progress, "Finding consensus")
    times = np.empty(setup.scenario.replicates)

    def work(number: int, replicates: range) -> None:
        simulation = batches.start(number, replicates, adoptions=False)
        simulation.advance_to_consensus(setup.duration)
        times[replicates.start : replicates.stop] = simulation.state.cursors["consensus"]

    batches.run(work)
    return times
