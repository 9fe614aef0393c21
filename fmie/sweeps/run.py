"""Run the points of a sweep that are not finished yet."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import islice
from os import PathLike
from typing import Any

import numpy as np
import psutil
import xarray as xr

from fmie.scenario.load import ScenarioSource
from fmie.support.errors import InputError
from fmie.support.progress import Progress, no_progress
from fmie.sweeps.cluster import Cluster
from fmie.sweeps.dataset import assemble
from fmie.sweeps.folder import checked_folder, write_outputs
from fmie.sweeps.grid import Variations
from fmie.sweeps.plan import Plan, Task
from fmie.sweeps.store import open_store
from fmie.sweeps.wording import failure_report
from fmie.sweeps.workers import Outcomes, Processes, Threads, outcomes

# With fewer points, the Python that threads cannot share takes less time than starting processes.
POINTS_FOR_PROCESSES = 300


def sweep(
    scenario: ScenarioSource,
    vary: Variations,
    *,
    keep: str | Iterable[str] = (),
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> xr.Dataset:
    """Run a scenario at every combination of some values, and return summaries with a dimension for each key.

    `vary` maps dotted keys to their values, as a list or as a dict by label. Every point has the
    scenario's seed, so their differences are paired. `keep` names variables of a result to keep whole.

    With `out`, each point is saved in that folder as it finishes, and the same call resumes the sweep;
    `overwrite` starts afresh. Points run on `jobs` cores (all by default), or on the Dask cluster that
    `scheduler` gives as an address or a Client. A point that fails is marked in `failed` and `error`.
    """
    plan = Plan(scenario, vary, keep)
    plan.check(progress or no_progress)
    result, _ = run_plan(plan, out, overwrite, jobs, scheduler, progress or no_progress)
    if result.failed.any():
        warnings.warn(failure_report(result), RuntimeWarning, stacklevel=2)
    return result


def run_plan(
    plan: Plan,
    out: str | PathLike[str] | None,
    overwrite: bool,
    jobs: int | None,
    scheduler: Any,
    progress: Progress,
) -> tuple[xr.Dataset, int]:
    """The outcome of a checked plan, and how many of its points were already finished."""
    from fmie.support.threads import thread_count

    if jobs is not None and scheduler is not None:
        raise InputError("jobs counts local cores, which a sweep on a scheduler does not use. Leave one out.")
    jobs = thread_count(jobs)
    folder = None if out is None else checked_folder(out)
    with ExitStack() as stack:
        cluster = None if scheduler is None else stack.enter_context(closing(Cluster(plan.keep, scheduler)))
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        store = stack.enter_context(open_store(folder))
        store.start(plan.identity, overwrite)
        grid = plan.grid
        pending = np.ones(grid.shape, dtype=bool)
        for point in grid:
            pending[point] = not store.has(grid.name(point), plan.fingerprints[point])
        done = resumed = grid.size - int(pending.sum())

        tasks = plan.tasks(point for point in grid if pending[point])
        stream = outcomes(cluster, tasks) if cluster else _locally(plan, tasks, grid.size - done, jobs)
        for finished in stack.enter_context(closing(stream)):
            if finished:
                task, outcome = finished
                store.put(task.name, plan.fingerprints[task.point], outcome)
                done += 1
            idle = cluster and not cluster.threads
            progress(
                "Waiting for a Dask worker" if idle else f"Running {grid.size:,} points", done / grid.size
            )

        result = assemble(plan, store)
        if folder:
            write_outputs(result, folder)
    return result, resumed


def _locally(plan: Plan, tasks: Iterator[Task], count: int, jobs: int) -> Outcomes:
    # Points that would not fit side by side take turns, and share the cores among their own threads.
    fitting = max(1, psutil.virtual_memory().available // (2 * plan.largest))
    many = 1 < jobs <= fitting and count >= POINTS_FOR_PROCESSES
    # One point here fills the cache of compiled code, so that the processes do not each compile it.
    if here := 1 if many else count:
        with closing(Threads(plan.keep, jobs, min(here, fitting))) as threads:
            yield from outcomes(threads, islice(tasks, here))
    if many:
        with closing(Processes(plan.keep, jobs)) as processes:
            yield from outcomes(processes, tasks)
