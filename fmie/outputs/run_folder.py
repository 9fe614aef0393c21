"""The result folder: what goes into it, and how it is opened again."""

import errno
import traceback
from collections.abc import Callable
from pathlib import Path
from shutil import rmtree
from typing import TYPE_CHECKING
from warnings import warn

from fmie.outputs.publish import FIGURES, REPORT_FILE, output_folder
from fmie.results.provenance import check_whole, manifest_of, sealed, with_prior
from fmie.scenario.load import SCENARIO_FILE
from fmie.support.errors import InputError
from fmie.support.files import PathLike, user_path
from fmie.support.progress import Progress, no_progress

if TYPE_CHECKING:
    import xarray as xr

RESULT_FILE = "result.nc"
SUMMARY_FILE = "summary.txt"

# A full disk fails the whole save, so that a poorer result never replaces an earlier one.
_DISK_IS_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def save_result(
    result: "xr.Dataset", folder: PathLike, *, overwrite: bool = False, report: bool = True
) -> Path:
    """Write the folder that `fmie run` writes, whole or not at all.

    Parameters
    ----------
    result : xarray.Dataset
        A whole result, from `fmie.run` or `fmie.open_result`.
    folder : path
        A new or empty folder.
    overwrite : bool
        Replace an earlier result there. Other files are never replaced.
    report : bool
        Draw the figures and report.html too.

    Returns
    -------
    pathlib.Path
        The folder.

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 5}))
    >>> folder = fmie.save_result(result, "primed", report=False)
    >>> (folder / "curves.csv").exists()
    True
    """
    with output_folder(folder, overwrite) as staging:
        failures = write_result(result, staging, report=report)
    for failure in failures:
        warn(failure, RuntimeWarning, stacklevel=2)
    return user_path(folder)


def open_result(folder: PathLike) -> "xr.Dataset":
    """Read a saved result into memory. Its input files are not needed.

    Parameters
    ----------
    folder : path
        A result folder, or a result.nc on its own.

    Returns
    -------
    xarray.Dataset
        What `fmie.run` returned.

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 5}))
    >>> fmie.open_result(fmie.save_result(result, "kept", report=False)).identical(result)
    True
    """
    from fmie.results.netcdf import read_netcdf

    path = user_path(folder)
    if not path.exists():
        raise InputError(f"{folder} does not exist. Give a folder that `fmie run` wrote.")
    if path.is_dir() and not (path / RESULT_FILE).is_file():
        raise InputError(f"{folder} holds no {RESULT_FILE}. Give a folder that `fmie run` wrote.")
    result = with_prior(read_netcdf(path / RESULT_FILE if path.is_dir() else path))
    return result if "contents" in result.attrs else sealed(result)


def write_result(
    result: "xr.Dataset", staging: Path, *, report: bool, progress: Progress = no_progress
) -> list[str]:
    """Fill a folder from `output_folder`, and return a sentence for each part that could not be made.

    The numbers go first. All else can be made again from them, so no failure there may cost the run.
    """
    from fmie.results.netcdf import write_netcdf

    check_whole(result)
    manifest = manifest_of(result)
    progress("Saving", 0)
    write_netcdf(result, staging / RESULT_FILE)
    (staging / SCENARIO_FILE).write_text(result.attrs["scenario"], encoding="utf-8")
    manifest.write(staging)

    parts: dict[str, Callable[[xr.Dataset, Path], None]] = {SUMMARY_FILE: _summary, "tables": _tables}
    if report:
        parts |= {FIGURES: _figures, REPORT_FILE: _report}
    failures = []
    for done, (name, write) in enumerate(parts.items(), 1):
        progress(f"Writing {name}", done / (len(parts) + 1))
        before = set(staging.iterdir())
        try:
            write(result, staging)
        except Exception as error:
            for half_made in set(staging.iterdir()) - before:
                rmtree(half_made) if half_made.is_dir() else half_made.unlink()
            if isinstance(error, OSError) and error.errno in _DISK_IS_FULL:
                raise
            cause = traceback.format_exception_only(error)[-1].strip()
            failures.append(f"The numbers are saved, but {name} could not be made. {cause}")
    return failures


def saved_summary(folder: Path) -> list[str]:
    """The sentences of a folder's summary, if it could be made."""
    path = folder / SUMMARY_FILE
    return path.read_text(encoding="utf-8").splitlines() if path.exists() else []


def where_to_look(folder: Path) -> list[str]:
    """Sentences that point to what was saved."""
    from fmie.outputs.tidy import SOME_CURVES

    sentences = [f"Saved in {folder}"]
    if (folder / SOME_CURVES).exists():
        sentences.append(
            f"The curves outgrow a spreadsheet: {SOME_CURVES} has a selection, {RESULT_FILE} has all."
        )
    if (folder / REPORT_FILE).exists():
        sentences.append(f"Open {folder / REPORT_FILE} in a browser.")
    return sentences


def _summary(result: "xr.Dataset", folder: Path) -> None:
    from fmie.experiment.summary import summarize

    (folder / SUMMARY_FILE).write_text("".join(f"{line}\n" for line in summarize(result)), encoding="utf-8")


def _tables(result: "xr.Dataset", folder: Path) -> None:
    from fmie.outputs.tidy import write_tables

    write_tables(result, folder)


def _figures(result: "xr.Dataset", folder: Path) -> None:
    from fmie.plots import write_figures

    (folder / FIGURES).mkdir()
    write_figures(result, folder / FIGURES)


def _report(result: "xr.Dataset", folder: Path) -> None:
    from fmie.plots import write_report

    write_report(result, folder / REPORT_FILE)
