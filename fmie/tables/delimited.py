"""Delimited text: find the delimiter and where the table starts, then parse it."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import batched, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fmie.support.arrays import Ints
from fmie.support.errors import InputError
from fmie.support.wording import counted
from fmie.tables.table import Recognizer, Table, find_start, looks_numeric
from fmie.tables.text import problem, quoted, read_text

# In order of preference: a file with semicolons may hold decimal commas, and any file may hold spaces.
DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
SAMPLE_LINES = 100
MAX_COLUMNS = 10**5
MAX_CELLS = 2 * 10**8

# Comments, the HTML round the USF norms, code fences, and Excel's hint of the delimiter.
_NOT_DATA = re.compile(r"\n(?:[#%]+(?:[ \t][^\n]*)?|</?[A-Za-z]+>|```\w*|sep=.)(?=\n|\Z)")
ONE_COLUMN = "there is only one column. Give at least two, separated by commas or tabs."
_CUT_SHORT = "the file ends in the middle of a row. Copy or export it again."
# networkx ends each link with its attributes, as in {'weight': 3}.
_NETWORKX_DATA = re.compile(
    r"""([ \t,;|])"?\{(?:.*?'weight': (?:np\.\w+\()?([^,})]*))?.*\}"?$""", re.MULTILINE
)


class UnevenRowsError(InputError):
    """A row has more or fewer cells than the table has columns."""


def read_delimited(path: Path, encoding: str, recognize: Recognizer) -> Table:
    """The table in a text file, from the row at which it begins."""
    text, skipped = _blank_comments(read_text(path, encoding), recognize)
    if re.match(r"""\s*.+[ \t,;|]"?\{('.*)?\}"?$""", text, re.MULTILINE):
        text = _NETWORKX_DATA.sub(r"\1\2", text)
    sample = list(islice(re.finditer(r"^[^\S\n]*\S.*", text, re.MULTILINE), SAMPLE_LINES))
    if not sample:
        raise problem(path, 1, "the file holds no rows. Export it again.")
    delimiter, rows, width = _choose_delimiter([line.group() for line in sample], recognize)
    start = find_start(rows, width, recognize)
    first_line = text.count("\n", 0, sample[start].start()) + 1
    if width < 2 and not recognize(rows[start]):
        raise problem(path, first_line, ONE_COLUMN)
    ends_whole = text.endswith("\n")
    text = text[sample[start].start() :].rstrip("\n")
    del sample
    if delimiter == " ":
        text = text.replace("\t", " ")
    if _omits_row_name_heading(rows[start:], width, text.startswith('"')):
        text = '""' + delimiter + text
    else:
        width = len(rows[start]) if recognize(rows[start]) else max(width, len(rows[start]))
    if width > MAX_COLUMNS or width * text.count("\n") > MAX_CELLS:
        raise InputError(
            f"{path} is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
            "Save it as an edge list, with one link on each line."
        )
    if width == 2 and not ends_whole and text.endswith(delimiter) and f"{delimiter}\n" not in text:
        raise problem(path, first_line + text.count("\n"), _CUT_SHORT)

    quoting = _uses_quotes(text, delimiter, path, first_line)
    cells, lines = _parse_regular(text, delimiter, quoting, width, first_line) or _parse_ragged(
        text, delimiter, quoting, width, first_line, path, ends_whole
    )
    del text
    for index in range(width):
        cells[index] = pc.utf8_trim_whitespace(cells[index])
    notes = [f"Skipped {counted(skipped + start, 'line')} of titles or comments."] if skipped + start else []
    return Table(path, f"{DELIMITERS[delimiter]}-separated text", cells, lines, delimiter == ";", notes=notes)


def _blank_comments(text: str, recognize: Recognizer) -> tuple[str, int]:
    """Empty the lines that hold no data, except a header in the last opening comment (as SNAP writes)."""
    opening = re.match(r"(?:[#%].*\n)*([#%]+ *)(.*)\n*(.*)", text)
    if opening and any(
        recognize(header := _split(opening[2], delimiter))
        and len(header) == len(_split(opening[3], delimiter))
        for delimiter in DELIMITERS
    ):
        text = text[: opening.start(1)] + text[opening.start(2) :]
    text = "\n" + text
    kept, start, counted_to, quotes = [], 0, 0, 0
    for line in _NOT_DATA.finditer(text):
        quotes += text.count('"', counted_to, line.start())
        counted_to = line.start()
        # After an odd number of quotes, the line is part of a cell.
        if quotes % 2 == 0:
            kept.append(text[start : line.start()])
            start = counted_to = line.end()
    return "\n".join([*kept, text[start:]])[1:], len(kept)


def _split(line: str, delimiter: str) -> list[str]:
    line = line.replace("\t", " ").strip() if delimiter == " " else line
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


def _choose_delimiter(lines: list[str], recognize: Recognizer) -> tuple[str, list[list[str]], int]:
    """The delimiter that gives a known header, or else splits most lines; their cells and usual width."""
    best: tuple[tuple[bool, ...], str, list[list[str]], int] = (), "", [], 0
    for delimiter in DELIMITERS:
        if delimiter == " " and any(best[0]):
            break
        rows = [_split(line, delimiter) for line in lines]
        # Later lines come first, so that in a tie a title does not set the width.
        widths = Counter(len(row) for row in reversed(rows) if len(row) > 1)
        width = widths.most_common(1)[0][0] if widths else 1
        splits_most = 2 * widths.total() > len(rows)
        score = (recognize(rows[find_start(rows, width, recognize)]), splits_most)
        if score > best[0]:
            best = score, delimiter, rows, width if any(score) else 1
        if all(score):
            break
    return best[1:]


def _omits_row_name_heading(rows: list[list[str]], width: int, is_quoted: bool) -> bool:
    """Whether this is R's write.table, whose header is one short: above row numbers, or a square matrix."""
    header, body = rows[0], rows[1:]
    if len(header) != width - 1 or not body or not any(row[-1] for row in body):
        return False
    names = [row[0] for row in body]
    if len(set(names)) < len(names):
        return False
    numbered = all(map(str.isdecimal, names)) and not any(map(str.isdecimal, header))
    # Unquoted numbers below a short header are more likely links with an unnamed weight.
    return (numbered and (is_quoted or not all(map(looks_numeric, body[0])))) or width > 4 or names == header


def _uses_quotes(text: str, delimiter: str, path: Path, first_line: int) -> bool:
    """Whether quotes enclose cells. A stray one would swallow later lines, so the grammar is checked."""
    if '"' not in text:
        return False
    ends = re.escape(delimiter) + r"\n"
    inside = r'[^"\n]' if delimiter == "\t" else '[^"]'
    cell = rf' *(?:"(?:{inside}|"")*" *|[^" {ends}][^{ends}]*|)'
    if pc.match_substring_regex(text, rf"^(?:{cell}[{ends}])*{cell}$").as_py():
        return True
    # Tab-separated norms, such as the Small World of Words, leave the quotes that people typed as they are.
    if delimiter == "\t":
        return False
    sound = re.match(rf"(?:{cell.replace('*', '*+')}[{ends}])*+", text)
    line = first_line + text.count("\n", 0, sound.end() if sound else 0)
    raise problem(
        path,
        line,
        'a quoted cell does not end properly. Close the quote, and double any quote inside a cell ("").',
    )


def _parse_regular(
    text: str, delimiter: str, quoting: bool, width: int, first_line: int
) -> tuple[list[pa.ChunkedArray], Ints] | None:
    """Parse with Arrow, ten times faster, where each line is one full row. Otherwise return None."""
    if quoting and delimiter != " " and (f'{delimiter} "' in text or '  "' in text or '\n "' in text):
        return None
    if text.startswith(" ") or (delimiter == " " and ("  " in text or "\n " in text)):
        return None
    names = [str(index) for index in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, quote_char=quoting and '"', ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != text.count("\n") + 1:
        return None
    return table.columns, np.arange(first_line, first_line + len(table), dtype=np.int32)


def _parse_ragged(
    text: str, delimiter: str, quoting: bool, width: int, first_line: int, path: Path, ends_whole: bool
) -> tuple[list[pa.ChunkedArray], Ints]:
    """Parse row by row, filling short rows with blanks."""
    reader = csv.reader(
        (line.group() for line in re.finditer(r".*\n|.+", text)),
        delimiter=delimiter,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
    )
    lines, short = array("i"), array("i")

    def cells() -> Iterator[str]:
        line = first_line
        for row in reader:
            # Lists of numbers mix tabs with spaces.
            if len(row) == 1 and delimiter == "\t" and all(map(looks_numeric, row[0].split())):
                row = row[0].split()
            if "".join(row[width:]).strip() or (len(row) == 1 < width and row[0].strip()):
                raise _uneven(row, width, DELIMITERS[delimiter], f"{path}, line {line}")
            if len(row) < width and "".join(row).strip():
                short.append(line)
            lines.append(line)
            yield from row if len(row) == width else (row + [""] * width)[:width]
            line = first_line + reader.line_num

    try:
        blocks = [pa.array(block, pa.string()) for block in batched(cells(), width * (1 + 10**6 // width))]
    except csv.Error as error:
        raise problem(path, first_line + reader.line_num - 1, f"{error}. Shorten the cell.") from None
    if short == lines[-1:] and not ends_whole:
        raise problem(path, lines[-1], _CUT_SHORT)
    columns = [
        pa.chunked_array([block.take(np.arange(index, len(block), width)) for block in blocks])
        for index in range(width)
    ]
    return columns, np.array(lines, np.int32)


def _uneven(row: list[str], width: int, delimiter: str, place: str) -> UnevenRowsError:
    if len(row) > 1:
        return UnevenRowsError(
            f"{place}: there are {len(row)} cells where the table has {width} columns. "
            f"Put quotes round any cell that holds a {delimiter}."
        )
    return UnevenRowsError(
        f"{place}: {quoted(row[0])} is one cell where the table has {width}, separated by {delimiter}s. "
        "Complete or delete the line; if it is the last, the file may have been cut short."
    )
