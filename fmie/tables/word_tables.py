"""Two small tables that go with lists: corrected spellings, and which words form a cluster."""

from collections.abc import Sequence
from pathlib import Path

from fmie.tables.options import TableOptions
from fmie.tables.read import below_header, read_cells
from fmie.tables.table import Table, headed

_TYPED = ["typed", "from", "wrong", "incorrect", "misspelling", "misspelled", "variant", "original", "old"]
_CORRECT = ["correct", "to", "right", "correction", "corrected", "replacement", "new", "word"]
_CLUSTER, _MEMBER = ["cluster", "category", "subcategory"], ["word", "item", "member"]


def read_spellings(path: Path) -> list[tuple[str, str]]:
    """Pairs of a typed and a correct spelling. Files differ in which comes first, so it needs headings."""
    table, columns = _pairs(path, _TYPED, _CORRECT)
    if columns is None:
        raise table.problem(
            0,
            "nothing says which spelling is the correct one. Add a first line of headings: 'typed,correct', "
            "or 'correct,typed' for a file of SNAFU's.",
        )
    return [pair for pair in zip(*map(table.names, columns), strict=True) if pair[0]]


def read_clusters(path: Path) -> list[tuple[str, str]]:
    """Pairs of a cluster and a word. Without headings they are in that order, as in SNAFU's schemes."""
    table, columns = _pairs(path, _CLUSTER, _MEMBER)
    return [pair for pair in zip(*map(table.names, columns or (0, 1)), strict=True) if all(pair)]


def _pairs(path: Path, one: list[str], other: list[str]) -> tuple[Table, tuple[int, int] | None]:
    def columns(row: Sequence[str]) -> tuple[int, int] | None:
        first, second = headed(row, one), headed(row, other)
        return None if first is None or second is None else (first, second)

    table = read_cells(path, TableOptions.checked({}), lambda row: columns(row) is not None)
    found = columns(table.row(0))
    return below_header(table) if found else table, found
