"""A table of text cells that remembers which line each row came from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.errors import InputError, suggestion
from fmie.tables.names import encode_names
from fmie.tables.options import Column
from fmie.tables.text import problem, quoted

# Tells whether a row is a header that the caller knows.
type Recognizer = Callable[[Sequence[str]], bool]

NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
# What programs write for a missing number, as `heading_key` leaves it: NA, ?, #N/A, #DIV/0!
NO_NUMBER = {"", "na", "nan", "inf", "null", "none", "div0", "value"}
TOTALS = {"total", "totals", "sum", "grandtotal"}
_ANY_NUMBER = re.compile(r"[+-]?[.,]?[0-9][0-9.,\u00a0\u202f]*([eE][+-]?[0-9]+)?")
_MOST_TITLE_ROWS = 4


def heading_key(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", heading.casefold())


def heading_words(heading: str) -> set[str]:
    """The words of a heading such as "reviewTime_ms", in lower case."""
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()))


def headed(row: Sequence[str], keys: Sequence[str]) -> int | None:
    """Where a row has the earliest of these headings, which are written as by `heading_key`."""
    found = [heading_key(heading) for heading in row]
    return next((found.index(key) for key in keys if key in found), None)


def has_columns(row: Sequence[str], columns: Sequence[Column] | None) -> bool:
    """Whether a row holds all the headings that are named."""
    wanted = {heading_key(str(column)) for column in columns or () if not str(column).isdecimal()}
    return bool(wanted) and wanted <= set(map(heading_key, row))


def looks_numeric(cell: str) -> bool:
    """Whether a cell is a number, with any marks for decimals and thousands."""
    return _ANY_NUMBER.fullmatch(cell) is not None


def matches(cells: pa.ChunkedArray, pattern: str) -> Flags:
    """Which cells a regular expression matches whole."""
    return pc.match_substring_regex(cells, f"^({pattern})$").to_numpy()


def _without_grouping(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Take out thousands separators where a cell shows what they are: 1,234.5 and 1.234,5 and 1 234."""
    lead = r"[+-]?[1-9][0-9]{0,2}"
    for mark, rest in (
        (",", r"\.[0-9]+|,[0-9]{3}"),
        (r"\.", r",[0-9]+|\.[0-9]{3}"),
        ("[ \u00a0\u202f]", "[.,][0-9]+|"),
    ):
        if (grouped := matches(cells, f"{lead}({mark}[0-9]{{3}})+({rest})")).any():
            plain = pc.replace_substring(pc.replace_substring_regex(cells, mark, ""), ",", ".")
            cells = pc.if_else(grouped, plain, cells)
    return cells


def find_start(rows: Sequence[Sequence[str]], width: int, recognize: Recognizer) -> int:
    """The row at which the table begins, below any titles."""
    filled = [i for i, row in enumerate(rows) if sum(map(bool, row)) >= 2]
    for i in filled[: _MOST_TITLE_ROWS + 1]:
        if recognize(rows[i]):
            # A list of words without a header may well have "from,to" among its first rows.
            above, below = rows[filled[0]], {cell for row in rows[i + 1 :] for cell in row if cell}
            is_data = len(above) == width and not above[0].endswith(":") and below.intersection(above[:2])
            return filled[0] if is_data else i
    # R leaves out the heading of its row names.
    return next((i for i in filled if len(rows[i]) >= width - 1), 0)


@dataclass(frozen=True)
class Table:
    """Columns of text without padding, and each row's line in the file. Columns are counted from 0.

    Find a column with `headed` or `find`, and take it with `names` or `numbers`. `notes` says what
    was skipped.
    """

    path: Path
    format: str
    columns: list[pa.ChunkedArray]
    lines: Ints
    decimal_comma: bool = False
    header: list[str] | None = None
    header_line: int = 0
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.columns)

    def row(self, index: int) -> list[str]:
        """The cells of one row."""
        return [column[index].as_py() for column in self.columns]

    def sample(self, index: int) -> list[str]:
        """The first cells of a column that are not blank, to judge what it holds."""
        column = self.columns[index]
        cells: list[str] = column[:50].to_pylist()
        return cells if all(cells) else column.filter(pc.not_equal(column, ""))[:50].to_pylist()

    def is_numeric(self, index: int) -> bool:
        """Whether most cells are numbers. One bad cell must be reported, not make the column text."""
        cells = [cell.rstrip("% ") for cell in self.sample(index) if heading_key(cell) not in NO_NUMBER]
        return bool(cells) and 2 * sum(map(looks_numeric, cells)) >= len(cells)

    def blank(self, index: int) -> Flags:
        """Which cells of a column are empty."""
        return pc.equal(self.columns[index], "").to_numpy()

    def keep(self, rows: Flags) -> "Table":
        """Only the marked rows."""
        if rows.all():
            return self
        mask = pa.array(rows)
        return replace(self, columns=[column.filter(mask) for column in self.columns], lines=self.lines[rows])

    def without(self, row: Sequence[str]) -> "Table":
        """Drop every row that has just these cells."""
        same = np.ones(len(self), bool)
        for index, cell in enumerate(row):
            same &= pc.equal(self.columns[index], cell).to_numpy()
            if not same.any():
                break
        return self.keep(~same)

    def without_margins(self, *needed: int) -> "Table":
        """Drop a first row of units and a last row of totals. Each leaves one of these columns blank."""
        first, last, kept = self.row(0), self.row(-1), np.ones(len(self), bool)
        if all(re.fullmatch(r"|-|\(.*\)", first[at]) for at in needed) and not any(map(looks_numeric, first)):
            kept[0] = all(first[at] for at in needed)
        if TOTALS & set(map(heading_key, last)) and any(map(looks_numeric, last)):
            kept[-1] = all(last[at] for at in needed)
        notes = [f"Skipped line {line}, of units or totals." for line in self.lines[~kept]]
        return replace(self.keep(kept), notes=self.notes + notes) if kept.any() else self

    def with_header(self) -> "Table":
        """Take the first row as the header."""
        # Qualtrics puts each question's text, and then its id, below the header.
        ids = [
            at for at, cell in enumerate(self.columns[0][:3].to_pylist()) if cell.startswith('{"ImportId"')
        ]
        start = max(ids, default=0) + 1
        if len(self) == start:
            raise self.problem(0, "there are no rows below the header. Export the table again.")
        cells, lines = [column[start:] for column in self.columns], self.lines[start:]
        return replace(self, columns=cells, lines=lines, header=self.row(0), header_line=int(self.lines[0]))

    def label(self, index: int) -> str:
        """What to call a column in a message."""
        return self.header[index] if self.header and self.header[index] else f"column {index + 1}"

    def labels(self) -> str:
        """The columns, listed for a message."""
        shown = ", ".join(quoted(self.label(index)) for index in range(min(self.width, 12)))
        return shown + (", ..." if self.width > 12 else "")

    def headed(self, *headings: str) -> int | None:
        """The column under the earliest of these headings, whatever its case and punctuation."""
        return headed(self.header or [], [key for key in map(heading_key, headings) if key])

    def find(self, column: Column) -> int:
        """The column that the user named, by heading or by position from 1."""
        header = self.header or []
        if column in header:
            return header.index(column)
        if isinstance(column, str) and (found := self.headed(column)) is not None:
            return found
        if str(column).isdecimal() and 1 <= int(column) <= self.width:
            return int(column) - 1
        raise InputError(
            f"{self.path} has no column {column!r}.{suggestion(str(column), header)} "
            f"Its columns, counted from 1, are {self.labels()}."
        )

    def problem(self, row: int, message: str) -> InputError:
        """The error for a row, which names the file and line."""
        return problem(self.path, int(self.lines[row]), message)

    def refuse(self, bad: Flags, cells: pa.ChunkedArray, message: str) -> None:
        """Raise an InputError for the first bad row, if there is one. Its cell replaces {} in the message."""
        if bad.any():
            row = int(bad.argmax())
            raise self.problem(row, message.replace("{}", quoted(cells[row]), 1))

    def names(self, index: int) -> list[str]:
        """A column's cells, spelt as the names of a graph are. Blank cells stay blank."""
        distinct, codes = encode_names(self.columns[index])
        return [distinct[code] for code in codes.tolist()]

    def numbers(self, index: int, least: float = -np.inf) -> Floats:
        """A column of finite numbers from `least` on, or an InputError that shows the first other cell."""
        numbers = self.as_numbers(self.columns[index])
        wanted = "a finite number" if least == -np.inf else f"a number of at least {least:g}"
        message = f"the {self.label(index)} {{}} is not {wanted}. Correct it."
        self.refuse(~(np.isfinite(numbers) & (numbers >= least)), self.columns[index], message)
        return numbers

    def as_numbers(self, cells: pa.ChunkedArray, rows: Ints | None = None) -> Floats:
        """Cells as numbers, with NaN for any that is not one. `rows` places cells that are not a column."""
        try:
            return pc.cast(cells, pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            pass
        cells = _without_grouping(cells)
        if (commas := matches(cells, r"[+-]?[0-9]*,[0-9]+([eE][+-]?[0-9]+)?")).any():
            unclear = matches(cells, r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
            grouped = matches(cells, r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
            if not self.decimal_comma and grouped[commas].all():
                unclear = grouped
            if unclear.any():
                at = int(unclear.argmax())
                raise self.problem(
                    at if rows is None else rows[at],
                    f"the mark in {quoted(cells[at])} may separate decimals or thousands. "
                    "Write the numbers with a decimal point and no thousands separator.",
                )
            cells = pc.replace_substring(cells, ",", ".")
        return pc.cast(pc.if_else(matches(cells, NUMBER), cells, "nan"), pa.float64()).to_numpy()
