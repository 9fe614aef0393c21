"""A table of trials, from a file or a DataFrame, with its names looked up in a graph."""

from collections.abc import Container, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fmie.support.arrays import Ints
from fmie.support.checks import refusal
from fmie.support.errors import InputError, suggestion
from fmie.support.files import user_path
from fmie.tables import Table, has_columns, read_table
from fmie.tables.names import composed, matching
from fmie.tables.table import headed, heading_key, matches

SEPARATOR, BLANK = ";", "(blank)"
_UNNAMED = "The table of trials"


class Trials(NamedTuple):
    """The rows as they were given, and which columns hold names."""

    rows: pd.DataFrame
    prime: Any
    target: Any
    """None if there are no targets."""
    control: Any
    path: Path | None
    notes: list[str]

    @property
    def label(self) -> str:
        """What to call it in a message."""
        return str(self.path or _UNNAMED)


class Named(NamedTuple):
    """One column of names. Rows with the same cell share an entry."""

    entry: Ints
    """For each row."""
    memories: list[tuple[int, ...]]
    """For each entry; empty if it is blank or has a missing name."""
    missing: list[tuple[str, ...]]

    @property
    def is_found(self) -> np.ndarray:
        """For each row."""
        return np.array(list(map(bool, self.memories)), bool)[self.entry]


def read_trials(trials: Any, prime: Any, target: Any, control: Any) -> Trials:
    """A column called "target" may be absent. Any other that is named must be there."""
    path, notes = None, []
    if isinstance(trials, str) or hasattr(trials, "__fspath__"):
        table = read_table(path := user_path(trials).absolute(), known=lambda row: has_columns(row, [prime]))
        table = table.without_margins(
            *(at for name in (prime, target) if name and (at := table.headed(str(name))) is not None)
        )
        headings, notes = [table.label(index) for index in range(table.width)], table.notes
    elif isinstance(trials, pd.DataFrame):
        headings = list(trials.columns)
    else:
        raise refusal("trials", "the path of a table or a DataFrame", trials)
    owner = path or _UNNAMED
    if twice := [heading for heading in headings if headings.count(heading) > 1]:
        raise InputError(f"{owner} has more than one column {twice[0]!r}. Rename all but one.")
    columns = [
        find_heading(headings, name, role, owner)
        for role, name in (("prime", prime), ("target", target), ("control", control))
    ]
    if path is not None:
        trials = pd.DataFrame({name: _column(table, at, name in columns) for at, name in enumerate(headings)})
    return Trials(trials.reset_index(drop=True), columns[0], columns[1], columns[2], path, notes)


def find_heading(headings: list[Any], name: Any, role: str, owner: object) -> Any:
    """The heading that the user means, whatever its case and punctuation."""
    if name in headings or (name is None and role != "prime"):
        return name
    if (found := headed(list(map(str, headings)), [heading_key(str(name))])) is not None:
        return headings[found]
    if name == role == "target":
        return None
    known = list(map(str, headings))
    raise InputError(
        f"{owner} has no column {name!r}.{suggestion(str(name), known)} Its columns are "
        f"{', '.join(map(repr, known[:12]))}. Give the right one as {role}."
    )


def _column(table: Table, index: int, holds_names: bool) -> Any:
    """Numbers if it plainly holds nothing else. A code such as 007 is text."""
    cells, blank = table.columns[index], table.blank(index)
    if holds_names or blank.all() or not table.is_numeric(index) or matches(cells, r"0\d+|\d{16,}").any():
        return table.names(index)
    try:
        numbers = table.as_numbers(cells)
    except InputError:  # an unclear decimal mark, in a column that is only passed on
        return table.names(index)
    if (np.isnan(numbers) & ~matches(cells, "|NA|NaN")).any():
        return table.names(index)
    return numbers.astype(np.int64) if matches(cells, r"-?\d+").all() else numbers


def look_up(column: pd.Series, names: Sequence[str], several: bool) -> Named:
    """With `several`, a cell may be a list, or names joined by ";" unless that is itself a name."""
    cells = column.map(_hashable) if column.dtype == object else column
    entry, distinct = pd.factorize(cells, use_na_sentinel=False)
    known = dict(zip(names, range(len(names)), strict=True))
    parts = [_parts(cell, known, several) for cell in distinct.tolist()]
    if not several and (many := next((each for each in parts if len(each) > 1), None)):
        raise InputError(f"A trial has one target, not {list(many)}. Give each a row of its own.")
    others = list({word for each in parts for word in each if word not in known})
    places = known | dict(zip(others, matching(others, names).tolist() if others else (), strict=True))
    missing = [tuple(word for word in each if places[word] < 0) if each else (BLANK,) for each in parts]
    found = [
        () if lacks else tuple(map(places.__getitem__, each))
        for each, lacks in zip(parts, missing, strict=True)
    ]
    return Named(entry, found, missing)


def _hashable(cell: Any) -> Any:
    return tuple(cell) if isinstance(cell, list | np.ndarray) else cell


def _parts(cell: Any, known: Container[str], several: bool) -> tuple[str, ...]:
    if isinstance(cell, str) and cell in known:
        return (cell,)
    items = (
        cell
        if isinstance(cell, tuple)
        else cell.split(SEPARATOR)
        if several and isinstance(cell, str)
        else [cell]
    )
    return tuple(filter(None, map(_name, items)))


def _name(item: Any) -> str:
    if pd.isna(item) is True:
        return ""
    is_whole = isinstance(item, Real) and not isinstance(item, bool) and float(item).is_integer()
    return str(int(item)) if is_whole else composed(str(item).strip())
