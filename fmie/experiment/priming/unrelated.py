"""The control for priming: the same uses, at the same times, of other memories.

Any use raises need in all that it reaches, and a busy memory's use travels sooner. So each used memory is
replaced by one of those that meet most nearly as often as it does, in turn. As in an experiment on people, a
stand-in counts as unrelated to a target only if it is neither the target nor linked to it.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from fmie.experiment.needs import NeedReader
from fmie.experiment.one_pass import record
from fmie.experiment.priming.halves import Halves
from fmie.experiment.priming.times import meeting_frequency
from fmie.experiment.recording import Job, Recorder, Tile
from fmie.process.setup import Setup
from fmie.process.simulation import Simulation
from fmie.support.arrays import Floats, Ints

STAND_INS = 20
"""For each used memory."""
MOST_REPLICATES = 1000


def unrelated_ratios(job: Job, times: Floats, baseline: Floats) -> Halves:
    """Each memory's need over its `baseline`, at its one entry of `times`, after unrelated uses."""
    setup, count = job.setup, job.setup.scenario.replicates
    scenario = setup.scenario.model_copy(update={"frames": 2})
    job = replace(job, setup=replace(setup, scenario=scenario, duration=float(times.max())))
    control = _Control(job, times, baseline)
    if control.stand_ins.size:
        # Replicates that the run itself did not use, so that the two are independent.
        replicates = range(count, count + min(count, MOST_REPLICATES))
        job = replace(job, start=control.simulation, batch_size=None)
        record(job, [control], replicates, "Trying unrelated uses")
    return control.ratios


class _Control(Recorder):
    def __init__(self, job: Job, times: Floats, baseline: Floats) -> None:
        super().__init__(job)
        self._used, self._which = np.unique(job.setup.given.memory, return_inverse=True)
        self.stand_ins = _stand_ins(job.setup, self._used)
        self.ratios = Halves(len(times), 1)
        distinct, self._column = np.unique(times, return_inverse=True)
        self._reader, self._baseline = NeedReader(job, distinct), baseline
        self.values_per_history = len(distinct)

    def simulation(self, setup: Setup, replicates: range, **options: Any) -> Simulation:
        """A batch in which each replicate uses its own stand-ins."""
        given = setup.given._replace(memory=self._primes(replicates)[:, self._which])
        return Simulation(replace(setup, given=given), replicates, **options)

    def needs_whole_log(self, replicates: range) -> bool:
        return self._reader.has_curves

    def read_tile(self, tile: Tile) -> Floats:
        rows, primes = tile.memories, self._primes(tile.batch.replicates)
        need = np.take_along_axis(
            self._reader.read(tile, network=True), self._column[rows, None, None], axis=2
        )
        memories = np.arange(rows.start, rows.stop)
        linked = self.setup.topology.connectivity[primes.ravel()][:, rows].toarray().T != 0
        related = (linked | (memories[:, None] == primes.ravel())).reshape(len(memories), *primes.shape)
        need[related.any(axis=2) | np.isin(memories, self._used)[:, None]] = np.nan
        return need / self._baseline[rows, None, None]

    def add_tile(self, tile: Tile, reading: Floats) -> None:
        self.ratios.add(tile.memories, tile.batch.replicates.start, reading)

    def _primes(self, replicates: range) -> Ints:
        """[replicate, used memory]. Both halves get every stand-in, and two uses seldom share one."""
        used = np.arange(len(self._used))
        turn = np.array(replicates)[:, None] // 2 + used
        return self.stand_ins[used, turn % self.stand_ins.shape[1]]


def _stand_ins(setup: Setup, used: Ints) -> Ints:
    """[used memory, stand-in], nearest in how often they meet."""
    frequency = meeting_frequency(setup)
    others = np.setdiff1d(np.flatnonzero(frequency > 0), used)
    # Ties, as on a ring, would otherwise go to the first memories, which lie together.
    others = np.random.default_rng(0).permutation(others)
    gaps = (abs(frequency[others] - own) / (frequency[others] + own) for own in frequency[used])
    return np.array([others[np.argsort(gap, kind="stable")[:STAND_INS]] for gap in gaps])
