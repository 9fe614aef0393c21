"""A table of one number for each name: weights, such as word frequencies, or last-use states."""

from collections.abc import Sequence
from functools import partial

from fmie.support.arrays import Floats
from fmie.support.errors import InputError
from fmie.support.files import PathLike, user_path
from fmie.tables.options import TableOptions
from fmie.tables.read import below_header, read_cells
from fmie.tables.table import Table, headed, looks_numeric

_NAMES = ("memory", "name", "word")
_WEIGHTS = ("weight", "frequency", "freq", "count", "freqcount")
_STATES = ("state", "age", "start")


def read_weights(path: PathLike) -> tuple[list[str], Floats]:
    """The names and their weights. Two columns need no headings; among more, the headings must say which."""
    return _read_numbers(path, _WEIGHTS)


def read_states(path: PathLike) -> tuple[list[str], Floats]:
    """The names and their last-use states, laid out as for `read_weights`."""
    return _read_numbers(path, _STATES)


def _read_numbers(path: PathLike, headings: tuple[str, ...]) -> tuple[list[str], Floats]:
    is_header = partial(_is_header, headings=headings)
    table = read_cells(user_path(path), TableOptions.checked({}), is_header)
    if is_header(table.row(0)) or not any(map(looks_numeric, filter(None, table.row(0)))):
        table = below_header(table)
    name, weight = _columns(table, headings)
    table = table.without_margins(name)
    return table.names(name), table.numbers(weight, least=0)


def _is_header(row: Sequence[str], headings: tuple[str, ...]) -> bool:
    return headed(row, _NAMES) is not None and headed(row, headings) is not None


def _columns(table: Table, headings: tuple[str, ...]) -> tuple[int, int]:
    name, weight = table.headed(*_NAMES), table.headed(*headings)
    if name is not None and weight is not None:
        return name, weight
    if table.width != 2:
        raise InputError(
            f"{table.path} has the columns {table.labels()}. Head the names 'word' and the {headings[0]}s "
            f"{headings[0]!r}, or keep only those two."
        )
    is_swapped = name == 1 or weight == 0 or (table.is_numeric(0) and not table.is_numeric(1))
    return (1, 0) if is_swapped else (0, 1)
