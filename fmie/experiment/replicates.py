"""Running totals over the replicates of a scenario."""

import numpy as np

from fmie.experiment.backlog import Backlog
from fmie.experiment.batches import BATCH_VALUES, Batches
from fmie.experiment.limits import value_type
from fmie.experiment.moments import Arrivals, Moments
from fmie.experiment.needs import TILE_VALUES, Reader, TwoCurves, backlog_reader, history_reader
from fmie.process.histories import adoptions_matter
from fmie.process.kernel.state import EVENT, USE
from fmie.process.setup import Setup
from fmie.process.simulation import Simulation
from fmie.support.progress import Progress
from fmie.support.threads import ordered_map, slices

NETWORK, BASELINE = range(2)
_MOST_TILES = 4096  # since the estimate of events can be far too high
_MEETINGS_SHARE = 0.2  # of the progress bar, when need follows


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
        self._curves = None
        if self.need and self.arrivals and scenario.replicates > 1:
            self._curves = TwoCurves(setup, threads)
        events = 0 if self._curves else self._batches.events / memories
        cost = self._batches.size * (scenario.frames + events)
        self._tile = max(int(TILE_VALUES / cost), memories // _MOST_TILES, 1)
        self._batches.run(self._run_batch)

    def _run_batch(self, number: int, replicates: range) -> None:
        setup, first, size = self._setup, replicates.start, len(replicates)
        wants_events = first == 0 and "events" in setup.scenario.record
        adoptions = bool(self.arrivals or wants_events or (self.need and adoptions_matter(setup)))
        simulation = self._batches.start(number, replicates, adoptions, _MEETINGS_SHARE if self.need else 1.0)
        backlog = Backlog(self._times, len(setup.b), size, self._tile)
        if self.need and not (wants_events or self.arrivals):
            simulation.on_long_log = backlog.take
        conditions = 2 if first == 0 or not setup.shares_uses else 1
        self._add_states(number, replicates, simulation, conditions)

        events, read = simulation.events, None
        if first == 0:
            uses = np.concatenate([*backlog.uses, events[events["source"] == USE]])
            self.first_events = events if wants_events else uses
            self.first_desirability = simulation.desirability[0]
        if simulation.handed_over:
            backlog.take(events)
            read = backlog_reader(setup, backlog, size, conditions)
        del simulation

        if self.arrivals:
            times = np.full((len(setup.b), size), np.inf)
            np.minimum.at(times.ravel(), events["memory"], events["time"])
            with self._batches.turns.turn(number):
                self.arrivals.add(times)
            # A user's rule may have passed on something other than the use itself.
            if self._curves and np.all(events["stamp"] == setup.given.time[0]):
                read = self._curves.reader(times, conditions)
        if self.need:
            read = read or history_reader(setup, slice(0, len(setup.b)), events, size, conditions)
            del events
            self._add_need(self.need, number, replicates, read)

    def _add_states(self, number: int, replicates: range, simulation: Simulation, conditions: int) -> None:
        """Run the batch through its frames."""
        first, step = replicates.start, BATCH_VALUES // (self._batches.size * len(self._setup.b))
        for frames in slices(len(self._times), step):
            ages, agreement = simulation.sample(self._times[frames], conditions if self.age else 0)
            with self._batches.turns.turn(number):
                self.agreement.add(0, (frames, slice(None)), first, agreement[..., np.newaxis])
                for condition in range(len(ages)):
                    assert self.age is not None
                    self.age.add(condition, (frames, slice(None)), first, ages[condition])
        self.consensus_time[first : replicates.stop] = simulation.state.cursors["consensus"]
        self.meetings[first : replicates.stop] = simulation.state.cursors["meetings"]

    def _add_need(self, need: Moments, number: int, replicates: range, read: Reader) -> None:
        first, tiles = replicates.start, list(slices(len(self._setup.b), self._tile))
        for tile, rows in zip(tiles, ordered_map(read, tiles, self._tile_threads), strict=True):
            values = [each.transpose(1, 2, 0) for each in rows]
            with self._batches.turns.turn(number):
                for condition, each in enumerate(values):
                    need.add(condition, (slice(None), tile), first, each)
                if self.difference:
                    self.difference.add(0, (slice(None), tile), first, values[NETWORK] - values[BASELINE])
            done = _MEETINGS_SHARE + (1 - _MEETINGS_SHARE) * tile.stop / len(self._setup.b)
            self._batches.report(number, len(replicates) * done)
