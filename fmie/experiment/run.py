"""Run a scenario, network and baseline, into a Dataset."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from fmie.experiment.limits import check_limits
from fmie.experiment.one_pass import record
from fmie.experiment.plan import check_arrivals
from fmie.experiment.recorders import recorders_for
from fmie.experiment.recording import Job
from fmie.experiment.runaway import cut_short
from fmie.experiment.stopping import until_consensus
from fmie.process.setup import Setup, prepare
from fmie.process.sources.source import Runaway
from fmie.results.conditions import CONDITIONS
from fmie.results.provenance import provenance, sealed, with_prior
from fmie.results.variables import VARIABLES
from fmie.scenario import idle_keys, load_scenario
from fmie.scenario.load import ScenarioSource
from fmie.support.idle import refuse_idle
from fmie.support.progress import Progress, ProgressChoice, no_progress, reporting
from fmie.support.threads import thread_count


def run(scenario: ScenarioSource, *, jobs: int | None = None, progress: ProgressChoice = None) -> xr.Dataset:
    """Run a scenario, with meetings and without, and return the result. It saves nothing.

    Parameters
    ----------
    scenario : str, path, dict or Scenario
        A bundled name, a TOML file, a result folder to replay, or the keys themselves.
    jobs : int, optional
        Threads, by default one for each core. It never changes the numbers.
    progress : bool or callable, optional
        True shows a line of progress. A function is called now and then with the stage and the fraction of
        it that is done.

    Returns
    -------
    xarray.Dataset
        Means over replicates with their standard errors, on `condition`, `time` and `memory`.

    Examples
    --------
    >>> import fmie
    >>> need = fmie.run("priming").need.sel(memory="cat", time=2)
    >>> bool(need.sel(condition="network") > 4 * need.sel(condition="baseline"))
    True
    """
    with reporting(progress) as progress:
        setup = prepare(load_scenario(scenario))
        refuse_idle(idle_keys(setup.scenario, setup.log))
        check_arrivals(setup)
        result = run_setup(setup, jobs=jobs, progress=progress)
    if "ran_away" in result.attrs:
        from fmie.experiment.summary.activity import runaway_sentence

        warnings.warn(runaway_sentence(result, setup.scenario), RuntimeWarning, stacklevel=2)
    return result


def run_setup(
    setup: Setup,
    *,
    jobs: int | None = None,
    progress: Progress = no_progress,
    controls: bool = True,
    courses: bool = False,
) -> xr.Dataset:
    """As `run`, for a scenario whose files have been read. `controls` and `courses` are as in `Job`."""
    job = Job(setup, thread_count(jobs), progress, controls, courses=courses)
    check_limits(setup)
    attributes = provenance(setup) | {"shared_uses": int(setup.shares_uses)}
    while True:
        try:
            job, variables = _recorded(job)
            break
        except Runaway as runaway:  # another replicate may yet do so earlier
            job, attributes["ran_away"] = replace(job, setup=cut_short(job.setup, runaway)), 1
    coordinates = {
        "condition": np.array(CONDITIONS, object),
        "time": job.setup.times,
        "memory": np.array(setup.topology.names, object),
        "replicate": np.arange(setup.scenario.replicates),
    }
    in_order = dict.fromkeys(name for name in VARIABLES if name in variables) | variables
    return sealed(with_prior(xr.Dataset(in_order, coordinates, attributes), setup.scenario))


def _recorded(job: Job) -> tuple[Job, dict[str, Any]]:
    if job.setup.scenario.stop_at_consensus:
        job = until_consensus(job)
    recorders = recorders_for(job)
    record(job, recorders)
    return job, {name: values for recorder in recorders for name, values in recorder.variables().items()}
