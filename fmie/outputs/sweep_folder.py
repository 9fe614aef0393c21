"""A sweep and its folder. Unlike a run's, the folder fills up gradually, so that it can be resumed."""

import re
import warnings
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import xarray as xr

from fmie.outputs.publish import DEFAULT_PARENT, is_empty
from fmie.outputs.sweep_store import STORE_FILE, open_store
from fmie.plots.names import SWEEP_FIGURE_FILES
from fmie.results.netcdf import read_netcdf, write_netcdf
from fmie.results.provenance import with_prior
from fmie.scenario.load import ScenarioSource
from fmie.support.errors import InputError
from fmie.support.files import PathLike, user_path, whole_file
from fmie.support.progress import Progress, ProgressChoice, reporting
from fmie.support.wording import counted
from fmie.sweeps.cluster import Cluster
from fmie.sweeps.dataset import all_keys, sweep_table
from fmie.sweeps.fingerprints import digest
from fmie.sweeps.grid import Pairing, Variations, label_text
from fmie.sweeps.plan import Plan
from fmie.sweeps.run import place_to_run, run_plan
from fmie.sweeps.wording import failure_report, runaway_report, unkept_report
from fmie.tables import write_csv

DATASET_FILE = "sweep.nc"
TABLE_FILE = "sweep.csv"


class Saved(NamedTuple):
    """The outcome of a sweep that was saved, and what became of its folder's earlier contents."""

    dataset: xr.Dataset
    resumed: int
    """How many points were already finished."""
    notes: list[str]


def sweep(
    scenario: ScenarioSource,
    vary: Variations,
    *,
    pair: Pairing = (),
    keep: str | Iterable[str] = (),
    out: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: ProgressChoice = None,
) -> xr.Dataset:
    """Run a scenario at every combination of some values.

    Every point has the scenario's seed, so their differences are paired. A point that fails is marked in
    `failed` and `error`, with a warning, and the rest go on.

    Parameters
    ----------
    scenario : str, path, dict or Scenario
        What `fmie.run` takes.
    vary : dict
        For each dotted key its values, as a list or as a dict by label.
    pair : list of str, or a list of such lists
        Keys of `vary` whose values go together, first with first, rather than in every combination. They
        share one dimension.
    keep : str or list of str
        Variables of each result to keep whole, such as ``"need"``.
    out : path, optional
        A folder in which each point is saved as it finishes. The same call then resumes the sweep.
    overwrite : bool
        Start afresh, rather than resume the sweep in `out`.
    jobs : int, optional
        Local cores, by default all. It never changes the numbers.
    scheduler : str or distributed.Client, optional
        A Dask cluster to run on instead.
    progress : bool or callable, optional
        True shows a line of progress. A function is called with the stage and the fraction that is done.

    Returns
    -------
    xarray.Dataset
        The summaries of each point and the kept variables, with a dimension for each key.

    Examples
    --------
    >>> import fmie
    >>> scenario = fmie.load_scenario("priming", {"replicates": 20, "record": []})
    >>> sweep = fmie.sweep(scenario, {"meetings.rate": [10, 20]})
    >>> slow, quick = sweep.mean_consensus_time.values
    >>> round(slow / quick)
    2
    >>> vary = {"meetings.rate": [10, 20], "memory.age": [50, 100]}
    >>> fmie.sweep(scenario, vary, pair=["meetings.rate", "memory.age"])["memory.age"].values.tolist()
    [50, 100]
    """
    notes: list[str] = []
    with reporting(progress) as show:
        plan = Plan(scenario, vary, keep, pair)
        folder = None if out is None else checked_folder(out)
        plan.check(show)
        with place_to_run(jobs, scheduler) as place:
            if folder is None:
                dataset = run_plan(plan, place, show)
            else:
                dataset, _, notes = run_in_folder(plan, place, folder, overwrite, show)
    notes += unkept_report(dataset, plan.keep) + runaway_report(dataset)
    if dataset["failed"].any():
        notes.append(failure_report(dataset))
    for note in notes:
        warnings.warn(note, RuntimeWarning, stacklevel=2)
    return dataset


def open_sweep(folder: PathLike) -> xr.Dataset:
    """Read a finished sweep into memory.

    Parameters
    ----------
    folder : path
        The sweep's folder, or its sweep.nc.

    Returns
    -------
    xarray.Dataset
        What `fmie.sweep` returned.

    Examples
    --------
    >>> import fmie
    >>> scenario = fmie.load_scenario("priming", {"replicates": 2, "record": []})
    >>> sweep = fmie.sweep(scenario, {"seed": [0, 1]}, out="two-seeds")
    >>> fmie.open_sweep("two-seeds").identical(sweep)
    True
    """
    path = user_path(folder)
    file = path / DATASET_FILE if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"There is no {file}. If the sweep was interrupted, run it again to finish it.")
    return with_prior(read_netcdf(file))


def default_folder(plan: Plan) -> Path:
    """The same for the same sweep, so that repeating a command resumes it, and different for any other."""
    stem = re.sub(r"\W+", "-", plan.scenario.name).strip("-")[:60]
    files = [
        value
        for value in (plan.scenario.graph_source, plan.scenario.uses.log)
        if isinstance(value, str | tuple)
    ]
    return DEFAULT_PARENT / f"{stem}-sweep-{digest(sorted(plan.identity.items()), files)[:6]}"


def checked_folder(out: PathLike) -> Path:
    """The folder, unless it holds something other than a sweep."""
    folder = user_path(out)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, but the output is a folder. Choose another name.")
    if folder.is_dir() and not is_empty(folder) and not (folder / STORE_FILE).is_file():
        raise InputError(f"{folder} is not empty and holds no sweep to resume. Choose a new or empty folder.")
    return folder


def run_in_folder(
    plan: Plan, place: int | Cluster, folder: Path, overwrite: bool, progress: Progress
) -> Saved:
    """Run what the folder lacks of a checked plan, and write the outcome there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}. Choose another folder.") from None
    with open_store(folder, plan) as store:
        store.start(overwrite)
        dataset = run_plan(plan, place, progress, store.finished(), store.put)
        notes = _write(dataset, folder, overwrite)
    if store.outdated:
        points = counted(store.outdated, "point")
        notes.insert(0, f"An earlier fmie computed {points} differently, so this one did it again.")
    return Saved(dataset, store.resumed, notes)


def _write(sweep: xr.Dataset, folder: Path, overwrite: bool) -> list[str]:
    """Replace the folder's outcome. One that holds numbers which the new one lacks is set aside."""
    table, notes = sweep_table(sweep), []
    with whole_file(folder / TABLE_FILE, overwrite=True) as table_draft:
        write_csv(table, table_draft)
        with whole_file(folder / DATASET_FILE, overwrite=True) as draft:
            write_netcdf(sweep, draft)
            if not overwrite and (lost := _points_lacking(table, folder)):
                notes.append(
                    f"This outcome lacks the numbers of {counted(lost, 'point')} of the one before it, "
                    f"which is now in {_set_aside(folder)}."
                )
    for name in SWEEP_FIGURE_FILES:
        (folder / name).unlink(missing_ok=True)
    return notes


def _points_lacking(table: pd.DataFrame, folder: Path) -> int:
    """How many finished points of the folder's outcome are missing from the table, or differ in it."""
    try:
        earlier = read_netcdf(folder / DATASET_FILE)
    except InputError:  # There is none, or none that could be of use.
        return 0
    before = sweep_table(earlier).query("error == ''").copy()
    now = table.reindex(columns=before.columns)
    for rows in (before, now):
        for key in all_keys(earlier):
            rows[key] = rows[key].map(label_text).astype(str)
    return len(before) - len(before.merge(now.drop_duplicates()))


def _set_aside(folder: Path) -> Path:
    aside = next(path for number in count(1) if not (path := folder / f"earlier-{number}").exists())
    aside.mkdir()
    for name in (DATASET_FILE, TABLE_FILE, *SWEEP_FIGURE_FILES):
        if (folder / name).exists():
            (folder / name).rename(aside / name)
    return aside
