"""A table of weights by name, such as word frequencies."""

from collections.abc import Sequence

from fmie.support.arrays import Floats
from fmie.support.errors import InputError
from fmie.support.files import PathLike, user_path
from fmie.tables.options import TableOptions
from fmie.tables.read import below_header, read_cells
from fmie.tables.table import Table, headed, looks_numeric

_NAMES = ("memory", "name", "word")
_WEIGHTS = ("weight", "frequency", "freq", "count", "freqcount")


def read_weights(path: PathLike) -> tuple[list[str], Floats]:
    """The names and their weights. Two columns need no headings; among more, the headings must say which."""
    table = read_cells(user_path(path), TableOptions.checked({}), _is_header)
    if _is_header(table.row(0)) or not any(map(looks_numeric, filter(None, table.row(0)))):
        table = below_header(table)
    name, weight = _columns(table)
    table = table.without_margins(name)
    return table.names(name), table.numbers(weight, least=0)


def _is_header(row: Sequence[str]) -> bool:
    return headed(row, _NAMES) is not None and headed(row, _WEIGHTS) is not None


def _columns(table: Table) -> tuple[int, int]:
    name, weight = table.headed(*_NAMES), table.headed(*_WEIGHTS)
    if name is not None and weight is not None:
        return name, weight
    if table.width != 2:
        raise InputError(
            f"{table.path} has the columns {table.labels()}. Head the names 'word' and the weights 'weight', "
            "or keep only those two."
        )
    is_swapped = name == 1 or weight == 0 or (table.is_numeric(0) and not table.is_numeric(1))
    return (1, 0) if is_swapped else (0, 1)
