"""Run a scenario, network and baseline, into a Dataset."""

from dataclasses import replace

import numpy as np
import xarray as xr

from fmie.experiment.batches import consensus_times
from fmie.experiment.limits import check_limits
from fmie.experiment.replicates import Totals
from fmie.experiment.result import build_result
from fmie.process.setup import Setup, prepare
from fmie.results.provenance import provenance
from fmie.scenario import load_scenario
from fmie.scenario.load import ScenarioSource
from fmie.support.progress import Progress, no_progress
from fmie.support.threads import thread_count


def run(scenario: ScenarioSource, *, jobs: int | None = None, progress: Progress | None = None) -> xr.Dataset:
    """Run a scenario: a bundled name, a TOML file, a result folder or a dict. Writes no file.

    `jobs` is the number of threads, by default one for each core. It never changes the numbers.
    `progress` is called now and then with the stage and the fraction of it that is done.
    """
    return run_setup(prepare(load_scenario(scenario)), jobs=jobs, progress=progress)


def run_setup(setup: Setup, *, jobs: int | None = None, progress: Progress | None = None) -> xr.Dataset:
    threads, progress = thread_count(jobs), progress or no_progress
    check_limits(setup)
    attributes = provenance(setup)
    if setup.scenario.stop_at_consensus:
        slowest = np.max(consensus_times(setup, threads, progress))
        if slowest > 0:  # and not NaN
            setup = replace(setup, duration=float(slowest))
    result = build_result(setup, Totals(setup, threads, progress), attributes)
    if "scores" in setup.scenario.record:
        from fmie.prediction.scoring import score_run

        result.update(score_run(setup, threads, progress))
    return result
