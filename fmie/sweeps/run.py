"""Run the points of a checked plan that are not finished yet."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any

import psutil
import xarray as xr

from fmie.support.errors import InputError
from fmie.support.progress import Progress
from fmie.support.threads import thread_count
from fmie.sweeps.cluster import Cluster, connected
from fmie.sweeps.dataset import Gathered
from fmie.sweeps.grid import Point
from fmie.sweeps.plan import Plan, Task
from fmie.sweeps.point import Outcome
from fmie.sweeps.workers import Outcomes, outcomes, processes, threads

# With fewer points, the Python that threads cannot share takes less time than starting processes.
POINTS_FOR_PROCESSES = 300


@contextmanager
def place_to_run(jobs: int | None, scheduler: Any) -> Iterator[int | Cluster]:
    """A number of local cores, or a cluster that has answered."""
    if scheduler is None:
        yield thread_count(jobs)
        return
    if jobs is not None:
        raise InputError("jobs counts local cores, which a sweep on a scheduler does not use. Leave one out.")
    with connected(scheduler) as cluster:
        yield cluster


def run_plan(
    plan: Plan,
    place: int | Cluster,
    progress: Progress,
    earlier: Iterable[tuple[Point, Outcome]] = (),
    save: Callable[[Point, Outcome], None] = lambda point, outcome: None,
) -> xr.Dataset:
    """The outcome of a sweep. Points that finished `earlier` are not run, and each new one goes to `save`."""
    grid, gathered = plan.grid, Gathered(plan)
    for point, outcome in earlier:
        gathered.add(point, outcome)
    tasks = plan.tasks(point for point in grid if not gathered.has[point])
    with closing(_outcomes(plan, place, tasks, grid.size - gathered.count)) as stream:
        for finished in stream:
            if finished:
                save(*finished)
                gathered.add(*finished)
            is_idle = isinstance(place, Cluster) and place.is_empty
            stage = "Waiting for a Dask worker" if is_idle else f"Running {grid.size:,} points"
            progress(stage, gathered.count / grid.size)
    return gathered.dataset()


def _outcomes(plan: Plan, place: int | Cluster, tasks: Iterator[Task], count: int) -> Outcomes:
    if isinstance(place, Cluster):
        with place.workers(plan.keep) as workers:
            yield from outcomes(workers, tasks)
        return
    # Points that would not fit side by side take turns, and share the cores among their own threads.
    fitting = max(1, psutil.virtual_memory().available // (2 * plan.largest))
    many = 1 < place <= fitting and count >= POINTS_FOR_PROCESSES
    # One point here fills the cache of compiled code, so that the processes do not each compile it.
    if here := 1 if many else count:
        with threads(plan.keep, min(place, here, fitting), place) as workers:
            yield from outcomes(workers, islice(tasks, here))
    if many:
        with processes(plan.keep, place) as workers:
            yield from outcomes(workers, tasks)
