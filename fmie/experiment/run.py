"""Run a scenario, network and baseline, into a Dataset."""

import numpy as np
import xarray as xr

from fmie.experiment.limits import check_limits
from fmie.experiment.one_pass import record
from fmie.experiment.recorders import recorders_for
from fmie.experiment.recording import Job
from fmie.experiment.stopping import until_consensus
from fmie.process.setup import Setup, prepare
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
        return run_setup(setup, jobs=jobs, progress=progress)


def run_setup(
    setup: Setup, *, jobs: int | None = None, progress: Progress = no_progress, controls: bool = True
) -> xr.Dataset:
    """As `run`, for a scenario whose files have been read. `controls` is as in `Job`."""
    job = Job(setup, thread_count(jobs), progress, controls)
    check_limits(setup)
    attributes = provenance(setup) | {"shared_uses": int(setup.shares_uses)}
    if setup.scenario.stop_at_consensus:
        job = until_consensus(job)
    recorders = recorders_for(job)
    record(job, recorders)
    variables = {name: values for recorder in recorders for name, values in recorder.variables().items()}
    coordinates = {
        "condition": np.array(CONDITIONS, object),
        "time": job.setup.times,
        "memory": np.array(setup.topology.names, object),
        "replicate": np.arange(setup.scenario.replicates),
    }
    in_order = dict.fromkeys(name for name in VARIABLES if name in variables) | variables
    return sealed(with_prior(xr.Dataset(in_order, coordinates, attributes), setup.scenario))
