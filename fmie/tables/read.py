"""Any table file, without its titles, empty rows and empty columns."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fmie.support.errors import InputError
from fmie.tables.delimited import read_delimited
from fmie.tables.options import Column, TableOptions
from fmie.tables.table import Recognizer, Table, heading_key
from fmie.tables.text import file_suffix, problem
from fmie.tables.workbook import read_workbook

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def has_columns(row: Sequence[str], columns: Sequence[Column] | None) -> bool:
    """Whether a row holds all the headings that the user named."""
    wanted = {heading_key(column) for column in columns or () if not str(column).isdecimal()}  # type: ignore[arg-type]
    return bool(wanted) and wanted <= set(map(heading_key, row))


def read_table(path: Path, options: TableOptions, recognize: Recognizer) -> Table:
    if file_suffix(path) in WORKBOOKS:
        table = read_workbook(path, options.sheet, recognize)
    elif options.sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheet {options.sheet!r}. Leave sheet out.")
    else:
        table = read_delimited(path, options.encoding, recognize)
    table = table.without([""] * table.width)
    if not len(table):
        raise problem(path, 1, "the file holds no rows. Export it again.")
    first = table.row(0)
    used = [index for index in range(table.width) if first[index] or table.sample(index)]
    if len(used) < 2:
        raise table.problem(0, "there is only one column. Give at least two.")
    # Columns between the first and last stay, even if empty, so that positions are those that the user sees.
    return replace(table, columns=table.columns[used[0] : used[-1] + 1])
