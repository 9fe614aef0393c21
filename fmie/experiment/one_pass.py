"""The one pass over the replicates of a run: each batch is simulated once, and shown to every recorder."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from fmie.experiment.batches import BATCH_VALUES, Batches
from fmie.experiment.limits import expected_events
from fmie.experiment.recording import Batch, Frames, Job, Recorder, Tile
from fmie.experiment.tiled_log import TiledLog, log_store
from fmie.process.baseline import without_meetings
from fmie.process.events import adoptions_matter
from fmie.process.simulation import Simulation
from fmie.support.threads import ordered_map, slices

TILE_VALUES = 250_000
"""About how many values are read from a tile, so that they stay in the cache."""
_MOST_TILES = 4096  # since the estimate of events can be far too high
_MEETINGS_SHARE = 0.2  # of the progress bar, when tiles follow


def record(
    job: Job, recorders: Sequence[Recorder], replicates: range | None = None, stage: str = "Simulating"
) -> None:
    """Simulate some replicates, by default the scenario's own, and feed the recorders."""
    replicates = range(job.setup.scenario.replicates) if replicates is None else replicates
    batches = Batches(job, replicates, stage)
    batches.run(_Pass(job, recorders, batches).run_batch)


class _Pass:
    def __init__(self, job: Job, recorders: Sequence[Recorder], batches: Batches) -> None:
        setup, memories = job.setup, len(job.setup.b)
        self._setup, self._recorders, self._batches, self._start = setup, recorders, batches, job.start
        self._links = setup.links()
        self._readers = [each for each in recorders if each.values_per_history]
        values = sum(each.values_per_history for each in recorders) + expected_events(setup) / memories
        self._width = max(int(TILE_VALUES / (batches.size * max(values, 1))), memories // _MOST_TILES, 1)
        self._tiles = list(slices(memories, self._width))
        self._tile_threads = max(job.threads // batches.threads, 1)

    def run_batch(self, number: int, replicates: range) -> None:
        setup = self._setup
        whole_log = any(each.needs_whole_log(replicates) for each in self._recorders)
        adoptions = whole_log or (bool(self._readers) and adoptions_matter(setup))
        conditions = 2 if number == 0 or not setup.shares_uses else 1
        simulation = self._start(setup, replicates, adoptions=adoptions, links=self._links)
        simulation.on_progress = partial(self._report_meetings, number, len(replicates))
        baseline = without_meetings(setup, replicates, self._links) if setup.is_closed else None
        if baseline:
            baseline.on_progress = lambda *_: self._batches.report(number, 0)
        with log_store() as store, log_store() as other_store:
            log, baseline_log = (
                TiledLog(each, self._width * len(replicates), len(self._tiles))
                for each in (store, other_store)
            )
            if self._readers and not whole_log:
                simulation.on_long_log = log.take
            self._show_frames(number, replicates, simulation, baseline, conditions)
            if self._readers:
                log.take(simulation.events)
            events = log.uses if simulation.on_long_log else simulation.events
            batch = Batch(
                setup,
                replicates,
                conditions,
                simulation.state.cursors,
                simulation.desirability,
                events,
                simulation.links,
                simulation.learning,
            )
            if baseline:
                batch.baseline_events = baseline.events
                baseline_log.take(baseline.events)
            del simulation, baseline  # their arrays make room for the tiles
            with self._batches.turns.turn(number):
                for recorder in self._recorders:
                    recorder.add_batch(batch)
            if self._readers:
                self._show_tiles(number, batch, log, baseline_log)

    def _show_frames(
        self,
        number: int,
        replicates: range,
        simulation: Simulation,
        baseline: Simulation | None,
        conditions: int,
    ) -> None:
        times, step = self._setup.times, BATCH_VALUES // (self._batches.size * len(self._setup.b))
        wanted = conditions if any(each.needs_ages for each in self._recorders) else 0
        for span in slices(len(times), step):
            frames = Frames(replicates, span, *simulation.sample(times[span], wanted))
            if baseline:
                frames.ages[1:] = baseline.sample(times[span], min(wanted, 1))[0]
            with self._batches.turns.turn(number):
                for recorder in self._recorders:
                    recorder.add_frames(frames)

    def _show_tiles(self, number: int, batch: Batch, log: TiledLog, baseline_log: TiledLog) -> None:
        def read(place: int) -> tuple[Tile, list[Any]]:
            baseline = partial(baseline_log.tile, place) if self._setup.is_closed else None
            tile = Tile(batch, self._tiles[place], partial(log.tile, place), baseline)
            return tile, [recorder.read_tile(tile) for recorder in self._readers]

        for tile, readings in ordered_map(read, range(len(self._tiles)), self._tile_threads):
            with self._batches.turns.turn(number):
                for recorder, reading in zip(self._readers, readings, strict=True):
                    recorder.add_tile(tile, reading)
            done = _MEETINGS_SHARE + (1 - _MEETINGS_SHARE) * tile.memories.stop / len(self._setup.b)
            self._batches.report(number, len(batch.replicates) * done)

    def _report_meetings(self, number: int, size: int, replicate: int, time: float) -> None:
        elapsed = min(max(time / self._setup.duration, 0), 1)
        share = _MEETINGS_SHARE if self._readers else 1.0
        self._batches.report(number, share * elapsed * min(replicate + 1, size))
