"""The folder of a sweep. Unlike a run's it fills up gradually, so that it can be resumed."""

import re
from os import PathLike
from pathlib import Path

import xarray as xr

from fmie.results.netcdf import read_netcdf, write_netcdf
from fmie.results.publish import DEFAULT_PARENT
from fmie.support.errors import InputError
from fmie.sweeps.dataset import sweep_table
from fmie.sweeps.fingerprints import digest
from fmie.sweeps.plan import Plan
from fmie.sweeps.store import STORE_FILE
from fmie.tables import write_csv

DATASET_FILE = "sweep.nc"
TABLE_FILE = "sweep.csv"
FIGURE_FILES = tuple(f"{name}.{kind}" for name in ("summaries", "courses") for kind in ("png", "svg"))


def default_folder(plan: Plan) -> Path:
    """The same for the same sweep, so that repeating a command resumes it, and different for any other."""
    stem = re.sub(r"\W+", "-", plan.scenario.name).strip("-")[:60]
    files = [
        value
        for value in (plan.scenario.topology.source, plan.scenario.uses.log)
        if isinstance(value, str | tuple)
    ]
    return DEFAULT_PARENT / f"{stem}-sweep-{digest(sorted(plan.identity.items()), files)[:6]}"


def checked_folder(out: str | PathLike[str]) -> Path:
    folder = Path(out).expanduser()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, but the output is a folder. Choose another name.")
    if folder.is_dir() and any(folder.iterdir()) and not (folder / STORE_FILE).is_file():
        raise InputError(f"{folder} is not empty and holds no sweep to resume. Choose a new or empty folder.")
    return folder


def write_outputs(sweep: xr.Dataset, folder: Path) -> None:
    """Each file appears whole, and figures of an earlier outcome go."""
    partial = folder / ".partial"
    try:
        write_netcdf(sweep, partial)
        partial.replace(folder / DATASET_FILE)
        write_csv(sweep_table(sweep), partial)
        partial.replace(folder / TABLE_FILE)
    finally:
        partial.unlink(missing_ok=True)
    for name in FIGURE_FILES:
        (folder / name).unlink(missing_ok=True)


def open_sweep(folder: str | PathLike[str]) -> xr.Dataset:
    """Read a sweep's folder, or its sweep.nc, into memory."""
    path = Path(folder).expanduser()
    file = path / DATASET_FILE if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"There is no {file}. If the sweep was interrupted, run it again to finish it.")
    return read_netcdf(file)
