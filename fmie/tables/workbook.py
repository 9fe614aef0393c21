"""A sheet of an Excel or OpenDocument workbook, as text cells."""

from datetime import date
from io import BytesIO
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from fmie.support.errors import InputError, suggestion
from fmie.tables.table import Recognizer, Table, find_start
from fmie.tables.text import problem, read_bytes

_SAMPLE_ROWS = 100


def read_workbook(path: Path, sheet: str | int | None, recognize: Recognizer) -> Table:
    """The sheet that is named, or else the likeliest, from the row at which its table begins."""
    try:
        with CalamineWorkbook.from_filelike(BytesIO(read_bytes(path))) as book:
            name = _find_sheet(book, sheet, path) if sheet is not None else _likeliest_sheet(book, recognize)
            rows, others = _rows(book, name), [other for other in book.sheet_names if other != name]
    except CalamineError as error:
        raise InputError(f"{path} is not a complete workbook ({error}). Save it again.") from None
    if not any(map(any, rows)):
        raise problem(path, 1, f"the sheet {name!r} is empty. Name another with the option sheet.")
    start = _start(rows, recognize)
    cells = [pa.chunked_array([column], pa.string()) for column in zip(*rows[start:], strict=True)]
    notes = [f"Other sheets, not read: {', '.join(others)}."] if others else []
    return Table(path, f"workbook, sheet {name!r}", cells, np.arange(start, len(rows)) + 1, notes=notes)


def _find_sheet(book: CalamineWorkbook, sheet: str | int, path: Path) -> str:
    names = book.sheet_names
    for name in names:
        if name.casefold() == str(sheet).casefold():
            return name
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(
        f"{path} has no sheet {sheet!r}.{suggestion(str(sheet), names)} Its sheets are {', '.join(names)}."
    )


def _likeliest_sheet(book: CalamineWorkbook, recognize: Recognizer) -> str:
    """The first visible sheet with a known header, or else the first with at least two columns."""

    def promise(name: str) -> tuple[bool, bool]:
        rows = _rows(book, name, _SAMPLE_ROWS)
        first = rows[_start(rows, recognize)] if rows else []
        return recognize(first), sum(map(bool, first)) >= 2

    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ] or book.sheet_names
    if not names:
        raise CalamineError("it has no sheet")
    return names[0] if len(names) == 1 else max(names, key=promise)


def _start(rows: list[list[str]], recognize: Recognizer) -> int:
    return find_start(rows[:_SAMPLE_ROWS], len(rows[0]), recognize)


def _rows(book: CalamineWorkbook, name: str, count: int | None = None) -> list[list[str]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, nrows=count, preserve_errors=True)
    return [[_as_text(cell) for cell in row] for row in rows]


def _as_text(cell: object) -> str:
    """A cell as the spreadsheet shows it: 7, not 7.0."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, date):
        return cell.isoformat()
    return str(cell).removesuffix(".0")
