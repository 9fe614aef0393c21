"""A table with one link in each cell: a square matrix, or concepts by features."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fmie.arrays import Ints
from fmie.tables.table import Table, encode_names, heading_key, looks_numeric
from fmie.tables.text import problem, quoted
from fmie.topology.links import WEIGHT_HEADINGS, Links, check_weights
from fmie.topology.objects import square_links
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading

_FLAGS = {"TRUE": "1", "FALSE": "0", "True": "1", "False": "0"}


def looks_like_matrix(table: Table) -> bool:
    """Whether a table without a known header is a matrix rather than an edge list."""
    first = table.row(0)
    if table.width < 3 or len(table) < 2:
        return table.width == len(table) == 2 and first[0] == table.row(1)[1] == "0"
    rows = [table.row(index) for index in range(1, min(len(table), 20))]
    values = [cell for row in rows for cell in row[1:] if cell]
    seconds = [row[1] for row in rows if row[1]]
    if any(2 * sum(map(_is_value, cells)) < len(cells) for cells in (values, seconds)):
        return False
    if all(map(looks_numeric, first)) and not _numbers_its_columns(table):
        # Three links as "source target weight" also make a square, but hardly one with a zero diagonal.
        hollow = all(
            re.fullmatch(r"[0.e+]+", row[at]) for at, row in enumerate([first, *rows][: table.width])
        )
        return table.width > 4 or (len(table) == table.width and (hollow or table.width == 4))
    names = [row[0] for row in rows]
    if table.width > 4 or set(names) <= set(first) or _numbers_its_columns(table):
        return not any(heading_key(cell) in WEIGHT_HEADINGS[:2] for cell in first) or not looks_numeric(
            names[0]
        )
    headed = not any(map(looks_numeric, first[1:]))
    return headed and not all(map(looks_numeric, names)) and len(set(names)) == len(names)


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or cell in _FLAGS


def _numbers_its_columns(table: Table) -> bool:
    """Whether pandas wrote a square array, with 0, 1, 2... above it."""
    counting = [str(index) for index in range(table.width)]
    return len(table) == table.width + 1 > 4 and table.row(0) == counting


def read_matrix(table: Table, options: TopologyOptions) -> Links:
    bare = all(map(looks_numeric, table.row(0))) and not _numbers_its_columns(table)
    if not bare if options.header is None else options.header:
        table = table.with_header()
    header = table.header or [str(index) for index in range(table.width)]
    has_row_names = table.header is not None and not (
        len(table) == table.width and header[0] and table.is_numeric(0)
    )
    columns = header[1:] if has_row_names else header
    rows = table.column(0).to_pylist() if has_row_names else columns
    if len(rows) != len(table):
        fault = f"a matrix without names must be square, not {len(table):,} by {table.width:,}"
        raise table.problem(-1, f"{fault}. Add a header and a first column of names, or the missing rows.")
    if len(rows) == len(columns) and all(map(_same_to_r, rows, columns)):
        columns = rows
    _check_names(table, rows, columns)

    names, codes = encode_names(pa.chunked_array([rows + columns], pa.string()))
    row, column, cells = _entries(table, int(has_row_names))
    square = len(names) == len(rows) == len(columns)
    source, target = codes[row], codes[len(rows) + column]
    if square:
        # R and SPSS leave the diagonal of a similarity matrix as NA or a dash.
        kept = (source != target) | np.isfinite(table.numbers(cells, row))
        row, source, target, cells = row[kept], source[kept], target[kept], cells.filter(kept)
    weight = check_weights(
        table.numbers(cells, row),
        options,
        lambda at: (
            f"{table.path}, line {table.lines[row[at]]}, under {quoted(names[target[at]])}",
            cells[at],
        ),
    )
    shape = "square matrix" if square else f"{len(rows):,} by {len(columns):,} concept-by-feature matrix"
    reading = Reading(str(table.path), f"a {shape} in {table.format}", weights="its cells", notes=table.notes)
    links = Links(names, source, target, weight, reading)
    if not square:
        features_in_rows = heading_key(header[0]) in ("feature", "features", "property")
        concepts = np.zeros(len(names), bool)
        concepts[codes[len(rows) :] if features_in_rows else codes[: len(rows)]] = True
        return replace(links, concepts=concepts)
    if _is_triangle(table, int(has_row_names)):
        reading.direction = "since only one triangle is filled in"
        return replace(links, directed=False)
    return square_links(links)


def _same_to_r(name: str, heading: str) -> bool:
    """R turns the names of columns into identifiers: ice.cream, X007, NULL."""
    return heading == name or heading.rstrip(".") in (
        (identifier := re.sub(r"[^\w.]", ".", name).rstrip(".")),
        "X" + identifier,
        "V" + identifier,
    )


def _check_names(table: Table, rows: list[str], columns: list[str]) -> None:
    for names, kind in ((columns, "column"), (rows, "row")):
        seen = {""}
        for index, name in enumerate(names):
            if name in seen:
                fault = f"the {kind} name {quoted(name)} is repeated" if name else f"a {kind} has no name"
                line = table.lines[index] if kind == "row" else table.header_line
                raise problem(table.path, line, f"{fault}. Give each {kind} a name of its own.")
            seen.add(name)
    if len(rows) < len(columns) and rows == columns[: len(rows)]:
        raise table.problem(
            -1,
            f"the square matrix ends after {len(rows):,} of {len(columns):,} rows. Copy or export it again.",
        )


def _entries(table: Table, first: int) -> tuple[Ints, Ints, pa.ChunkedArray]:
    """The row, column and text of each cell that is neither blank nor 0."""
    nothing = pa.array(["", "0", "0.0", "FALSE", "False"])
    rows, texts = [], []
    for index in range(first, table.width):
        column = table.column(index)
        rows.append(np.flatnonzero(~pc.is_in(column, nothing).to_numpy()).astype(np.int32))
        texts.append(column.take(rows[-1]).combine_chunks())
    cells = pa.chunked_array([pa.concat_arrays(texts)])
    cells = pc.if_else(pc.is_in(cells, pa.array(list(_FLAGS))), "1", cells)
    return np.concatenate(rows), np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows))), cells


def _is_triangle(table: Table, first: int) -> bool:
    """Whether every cell above the diagonal is blank and none below it, or the other way round."""
    lower = upper = True
    for index in range(table.width - first):
        blank = table.blank(first + index)
        lower &= bool(blank[:index].all() and not blank[index + 1 :].any())
        upper &= bool(blank[index + 1 :].all() and not blank[:index].any())
        if not (lower or upper):
            break
    return lower or upper
