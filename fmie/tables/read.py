"""Any table file, without its titles, empty rows and empty columns."""

from dataclasses import replace
from pathlib import Path

from fmie.support.errors import InputError
from fmie.support.files import PathLike, user_path
from fmie.tables.delimited import ONE_COLUMN, read_delimited
from fmie.tables.kinds import TEXT_TABLE, WORKBOOK, kind_of
from fmie.tables.options import TableOptions
from fmie.tables.table import Recognizer, Table
from fmie.tables.text import problem
from fmie.tables.workbook import read_workbook


def read_table(
    path: PathLike, options: TableOptions | None = None, known: Recognizer = lambda row: False
) -> Table:
    """The rows of a text file or workbook, below its headings.

    `known` tells whether a row is the header. That picks out the separator, the sheet and the row at which
    the table begins. With `options.header` false the first row is data, and columns go by position.
    """
    options = options or TableOptions.checked({})
    table = read_cells(user_path(path), options, known)
    return table if options.header is False else below_header(table)


def below_header(table: Table) -> Table:
    """Take the first row as the header, and drop its repeats, which are left where files were joined."""
    below = table.with_header().without(table.row(0))
    if not len(below):
        raise table.problem(0, "there are no rows below the header. Export the table again.")
    return below


def read_cells(path: Path, options: TableOptions, known: Recognizer) -> Table:
    """As `read_table`, for a caller that decides for itself whether row 0 is a header."""
    if (kind := kind_of(path)) == WORKBOOK:
        table = read_workbook(path, options.sheet, known)
    elif kind == TEXT_TABLE:
        table = read_delimited(path, options.encoding, known)
    else:
        remedy = (
            "Unpack it, and name the file inside."
            if "zip" in kind or "archive" in kind
            else "Export it as CSV."
        )
        raise InputError(f"{path} is {kind}, a format that is not read as a table. {remedy}")
    table = table.without([""] * table.width)
    if not len(table):
        raise problem(path, 1, "the file holds no rows. Export it again.")
    first = table.row(0)
    used = [index for index in range(table.width) if first[index] or table.sample(index)]
    if len(used) < 2 and not known(first):
        raise table.problem(0, ONE_COLUMN)
    # Columns between the first and last stay, even if empty, so that positions are those that the user sees.
    return replace(table, columns=table.columns[used[0] : used[-1] + 1])
