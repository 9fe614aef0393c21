"""Run the replicates of a scenario in batches, on threads, and keep running totals of them."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from fmie.arrays import Floats
from fmie.burrell import Histories, read_need
from fmie.experiment.limits import expected_meetings, expected_uses, value_type
from fmie.experiment.moments import Arrivals, Moments
from fmie.experiment.threads import Turns, ordered_map
from fmie.process.histories import adoptions_matter, histories_of
from fmie.process.setup import Setup
from fmie.process.simulation import Simulation
from fmie.process.state import EVENT
from fmie.process.wiring import Links
from fmie.progress import Progress

NETWORK, BASELINE = range(2)
_BATCH_VALUES = 1_000_000  # ages and events that a batch holds at once
_TILE_VALUES = 100_000  # need is read in tiles that fit the cache
_EVENT_COST = 10  # of filtering one event, in values read


class Batches:
    """The replicates, cut into batches in a way that depends on the scenario alone."""

    def __init__(self, setup: Setup, threads: int, progress: Progress, stage: str) -> None:
        scenario, memories = setup.scenario, len(setup.b)
        uses = expected_uses(setup)
        self.events = uses + min(expected_meetings(setup), uses * memories)
        """Roughly the most that one replicate logs."""
        largest = _BATCH_VALUES / (scenario.frames * memories + self.events)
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


class Totals:
    """Everything that a run records. Making one runs it."""

    def __init__(self, setup: Setup, threads: int, progress: Progress) -> None:
        scenario, memories = setup.scenario, len(setup.b)
        self._setup, self._times = setup, setup.times
        self._batches = Batches(setup, threads, progress, "Simulating")
        self._tile_threads = max(threads // self._batches.threads, 1)

        def moments(wanted: bool, conditions: int) -> Moments | None:
            shape = (conditions, scenario.frames, memories)
            return Moments(shape, scenario.replicates, value_type(setup)) if wanted else None

        self.age, self.need = moments("age" in scenario.record, 2), moments("need" in scenario.record, 2)
        # A baseline that all replicates share adds no spread, so the network's own serves for the difference.
        self.difference = moments(bool(self.need) and scenario.replicates > 1 and not setup.shares_uses, 1)
        self.agreement = Moments((1, scenario.frames, 1), scenario.replicates)
        self.arrivals = None
        if setup.has_single_use and scenario.meetings.rule != "average":
            self.arrivals = Arrivals(memories, scenario.replicates, setup.given.time[0])
        self.consensus_time = np.empty(scenario.replicates)
        self.meetings = np.empty(scenario.replicates, np.int64)
        self.first_events, self.first_desirability = np.empty(0, EVENT), np.empty(0)
        self._batches.run(self._run_batch)

    def _run_batch(self, number: int, replicates: range) -> None:
        setup, first = self._setup, replicates.start
        wants_events = first == 0 and "events" in setup.scenario.record
        adoptions = bool(self.arrivals or wants_events or (self.need and adoptions_matter(setup)))
        simulation = self._batches.start(number, replicates, adoptions, share=0.2 if self.need else 1.0)
        conditions = 2 if first == 0 or not setup.shares_uses else 1

        for frames in _slices(len(self._times), _BATCH_VALUES // (self._batches.size * len(setup.b))):
            ages, agreement = simulation.sample(self._times[frames], conditions if self.age else 0)
            with self._batches.turns.turn(number):
                self.agreement.add(0, (frames, slice(None)), first, agreement[..., np.newaxis])
                for condition in range(len(ages)):
                    assert self.age is not None
                    self.age.add(condition, (frames, slice(None)), first, ages[condition])

        self.consensus_time[first : replicates.stop] = simulation.state.cursors["consensus"]
        self.meetings[first : replicates.stop] = simulation.state.cursors["meetings"]
        if first == 0:
            self.first_events = simulation.events if wants_events else simulation.uses
            self.first_desirability = simulation.desirability[0]
        if self.arrivals:
            times = np.full(len(setup.b) * len(replicates), np.inf)
            np.minimum.at(times, simulation.events["memory"], simulation.events["time"])
            with self._batches.turns.turn(number):
                self.arrivals.add(times.reshape(-1, len(replicates)))
        if self.need:
            histories = [histories_of(simulation, network=c == NETWORK) for c in range(conditions)]
            del simulation
            self._add_need(self.need, number, replicates, histories)

    def _add_need(self, need: Moments, number: int, replicates: range, histories: list[Histories]) -> None:
        setup, size, at = self._setup, len(replicates), self._times + self._setup.age
        memories = len(setup.b)

        def read(tile: slice) -> tuple[slice, list[Floats]]:
            rows = [
                read_need(each, at, setup.prior, tile.start * size, tile.stop * size) for each in histories
            ]
            return tile, [values.reshape(-1, size, len(at)).transpose(1, 2, 0) for values in rows]

        cost = self._batches.size * (len(at) + _EVENT_COST * self._batches.events / memories)
        for tile, values in ordered_map(
            read, _slices(memories, int(_TILE_VALUES / cost)), self._tile_threads
        ):
            with self._batches.turns.turn(number):
                for condition, each in enumerate(values):
                    need.add(condition, (slice(None), tile), replicates.start, each)
                if self.difference:
                    self.difference.add(
                        0, (slice(None), tile), replicates.start, values[NETWORK] - values[BASELINE]
                    )
            self._batches.report(number, size * (0.2 + 0.8 * tile.stop / memories))


def _slices(length: int, step: int) -> Iterator[slice]:
    step = max(step, 1)
    return (slice(start, min(start + step, length)) for start in range(0, length, step))
