"""Meeting rates as a Topology, whose directed `links` are N itself: i calls on j at links[i, j]."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from scipy import io, sparse

from fmie.support.errors import InputError
from fmie.support.files import user_path
from fmie.tables.kinds import file_suffix
from fmie.topology.assemble import assemble
from fmie.topology.links import Links, distinct_names
from fmie.topology.load import read_links
from fmie.topology.objects import from_matrix
from fmie.topology.options import RateOptions
from fmie.topology.topology import Topology

_TABLE_FILES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_ARRAY_FILES: dict[str, tuple[str, Callable[[Path], Any]]] = {
    ".npy": ("numpy.save", lambda path: np.load(path, allow_pickle=False)),
    ".npz": ("scipy.sparse.save_npz", sparse.load_npz),
    ".mtx": ("scipy.io.mmwrite", lambda path: io.mmread(path, spmatrix=False)),
}


def load_rates(source: Any, **options: Any) -> Topology:
    """Read a file, an array, a DataFrame or a graph. Only the diagonal is dropped, as it changes nothing."""
    settings = RateOptions.checked(options)
    listed = _listed(source, settings)
    if listed.weight is None:
        raise InputError(f"{listed.reading.source} lists links but no rates. Add a column headed 'rate'.")
    if listed.directed is not False:
        listed.directed, listed.reading.direction = True, "from the caller to the memory called on"
    topology = assemble(listed, settings)
    topology.reading.opposite = 0  # opposite rates are both kept
    return topology


def is_matrix(source: Any) -> bool:
    """Whether something that may be a scenario or a matrix of rates is the matrix."""
    if isinstance(source, str | os.PathLike):
        return file_suffix(Path(source)) in (*_ARRAY_FILES, *_TABLE_FILES)
    return isinstance(source, np.ndarray | list | tuple | pd.DataFrame) or sparse.issparse(source)


def _listed(source: Any, options: RateOptions) -> Links:
    if isinstance(source, str | os.PathLike) and file_suffix(Path(source)) in _ARRAY_FILES:
        return _from_array_file(user_path(source), options)
    if isinstance(source, list | tuple):
        return from_matrix(_from_rows(source), options)
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, options)
    return read_links(source, options)


def _from_array_file(path: Path, options: RateOptions) -> Links:
    writer, read = _ARRAY_FILES[file_suffix(path)]
    try:
        matrix = read(path)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        links = from_matrix(matrix, options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, ValueError, TypeError, KeyError, AttributeError, EOFError, BadZipFile) as error:
        raise InputError(f"{path} cannot be read as one matrix ({error}). Save it with {writer}.") from None
    links.reading.source = str(path)
    return links


def _from_rows(rows: Any, names: list[str] | None = None) -> np.ndarray:
    if not len(rows):
        raise InputError("The matrix is empty. Give it a row for each memory.")
    labels = list(map(repr, names or range(len(rows))))
    for label, row in zip(labels, rows, strict=True):
        if not isinstance(row, list | tuple | np.ndarray) or len(row) != len(rows):
            raise InputError(f"Row {label} of the matrix must hold {len(rows):,} rates, one for each memory.")
        if getattr(row, "dtype", np.dtype(object)).kind in "biuf":
            continue
        for column, cell in zip(labels, row, strict=True):
            if not isinstance(cell, int | float | np.integer | np.floating):
                raise InputError(f"Row {label}, column {column} of the matrix: {cell!r} is not a number.")
    return np.array(rows, float)


def _from_frame(frame: pd.DataFrame, options: RateOptions) -> Links:
    rows, columns = (distinct_names(list(map(str, axis)), "the matrix") for axis in frame.axes)
    if rows == list(map(str, range(len(columns)))) and set(rows) != set(columns):
        rows = columns
    if odd := sorted(set(rows) ^ set(columns)):
        raise InputError(
            f"The matrix has {odd[0]!r} as a {'row' if odd[0] in rows else 'column'} only. "
            "Its index and its columns must name the same memories."
        )
    cells = frame.set_axis(columns, axis=1)[rows].to_numpy()
    return from_matrix(_from_rows(cells, rows), options, rows)
