"""The peak of each memory's need over the baseline, and whether the uses primed it.

The even replicates choose each peak's time and the order of the memories; the odd ones give every figure.
A memory is primed if, at its peak, need is at least `LEAST_RISE` times what it is after unrelated uses, and
each half on its own finds the difference clear. The measuring half allows for the number of memories put to
it (Bonferroni), so the chance that any memory is called primed with no difference behind it is about 2.5% at
most.
"""

from typing import Any

import numpy as np
from scipy.special import ndtri

from fmie.experiment.distances import distances
from fmie.experiment.needs import NeedReader
from fmie.experiment.priming.halves import CHOOSING, MEASURING, Estimate, Halves
from fmie.experiment.priming.limits import LEAST_RISE
from fmie.experiment.priming.times import peak_times
from fmie.experiment.priming.unrelated import unrelated_ratios
from fmie.experiment.recording import Job, Recorder, Tile
from fmie.process.setup import Setup
from fmie.results.variables import labelled
from fmie.support.arrays import Floats

DISTANCES = 3
"""Memories this many links or fewer from a use are also followed as groups."""


class Peaks(Recorder):
    """Records the `peak_`, `control_` and `distance_peak_` variables, and `primed`."""

    @staticmethod
    def is_wanted(setup: Setup) -> bool:
        return len(peak_times(setup)) > 0

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        setup, memories = job.setup, len(job.setup.b)
        self._times = peak_times(setup)
        self.values_per_history = len(self._times)
        self._reader = NeedReader(job, self._times)
        self._baseline = np.empty((memories, len(self._times)))
        self._ratios = Halves(memories, len(self._times))

        distance = distances(
            setup.topology.connectivity, setup.given.memory[setup.given.time <= setup.duration]
        )
        members = distance == np.arange(1, DISTANCES + 1)[:, np.newaxis]
        members = members[members.any(axis=1)]
        self._group_weights = members / members.sum(axis=1, keepdims=True)
        self._groups = Halves(len(members), len(self._times))
        self._open_groups: dict[range, Floats] = {}

    def needs_whole_log(self, replicates: range) -> bool:
        return self._reader.has_curves

    def read_tile(self, tile: Tile) -> list[Floats]:
        return self._reader.read_conditions(tile)

    def add_tile(self, tile: Tile, reading: list[Floats]) -> None:
        rows, replicates = tile.memories, tile.batch.replicates
        if len(reading) == 2:
            self._baseline[rows] = reading[1][:, 0]
        ratios = np.divide(reading[0], self._baseline[rows, np.newaxis], out=reading[0])
        self._ratios.add(rows, replicates.start, ratios)
        groups = self._open_groups.pop(replicates, 0) + np.einsum(
            "gm,mrt->grt", self._group_weights[:, rows], ratios
        )
        if rows.stop < len(self._baseline):
            self._open_groups[replicates] = groups
        else:
            self._groups.add(slice(0, None), replicates.start, groups)

    def variables(self) -> dict[str, Any]:
        peak, group_peak = self._ratios.peaks(), self._groups.peaks()
        baseline = self._baseline[np.arange(len(peak)), peak]
        chosen, measured = (self._ratios.at(half, peak) for half in (CHOOSING, MEASURING))
        groups = self._groups.at(MEASURING, group_peak)
        arrays = {
            "peak_time": self._times[peak],
            "peak_ratio": measured.mean,
            "peak_ratio_sem": measured.sem,
            "peak_baseline_need": baseline,
            "peak_rank": _ranks(chosen.mean),
            "peak_horizon": self._times[-1],
            "distance_peak_time": self._times[group_peak],
            "distance_peak_ratio": groups.mean,
            "distance_peak_ratio_sem": groups.sem,
        }
        if self.job.controls and chosen.mean.max() >= LEAST_RISE:
            arrays |= _against(unrelated_ratios(self.job, self._times[peak], baseline), chosen, measured)
        return labelled(arrays)


def _against(unrelated: Halves, chosen: Estimate, measured: Estimate) -> dict[str, Any]:
    """The variables that need the control. The primed memories now rank first, by their lead over it."""
    first, control = unrelated.at(CHOOSING, 0), unrelated.at(MEASURING, 0)
    candidate = _exceeds(chosen, first, 2)
    primed = candidate & _exceeds(measured, control, -ndtri(0.025 / max(candidate.sum(), 1)))
    lead = (chosen.mean - 2 * np.hypot(chosen.sem, first.sem)) / first.mean
    return {
        "control_ratio": control.mean,
        "control_ratio_sem": control.sem,
        "primed": primed.astype(np.int8),
        "peak_rank": _ranks(np.where(primed, chosen.mean.max() + lead, chosen.mean)),
    }


def _exceeds(ratio: Estimate, control: Estimate, errors: float) -> Any:
    clear = ratio.mean - control.mean > errors * np.hypot(ratio.sem, control.sem)
    return clear & (ratio.mean >= LEAST_RISE * np.maximum(control.mean, 1))


def _ranks(values: Floats) -> Any:
    return np.argsort(np.argsort(-values, kind="stable")).astype(np.int32) + 1
