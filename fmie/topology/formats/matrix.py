"""A table with one link in each cell: a square matrix, or concepts by features."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fmie.support.arrays import Ints
from fmie.support.errors import InputError
from fmie.tables.names import composed, encode_names
from fmie.tables.table import NO_NUMBER, TOTALS, Table, headed, heading_key, looks_numeric
from fmie.tables.text import problem, quoted
from fmie.topology.links import Links
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading
from fmie.topology.weights import WEIGHT_HEADINGS, check_weights

# What R and pandas write above row numbers.
_CORNERS = ("", "unnamed0", "x", "1", "index", "id", "row")
_TRUE, _FALSE = ("TRUE", "True"), ("FALSE", "False")


def looks_like_matrix(table: Table) -> bool:
    """Whether a table without a known header is a matrix rather than an edge list."""
    if table.width < 3 or len(table) < 2:
        return table.width == len(table) == 2 and table.row(0)[0] == table.row(1)[1] == "0"
    table = _without_outer_labels(table)
    first, *rows = (table.row(index) for index in range(min(len(table), 20)))
    values = [cell for row in rows for cell in row[1:] if cell]
    seconds = [row[1] for row in rows if row[1]]
    if any(2 * sum(map(_is_value, cells)) < len(cells) for cells in (values, seconds)):
        return False
    size, names = table.width, [row[0] for row in rows]
    if _is_bare(table):
        return size > 4 or (len(table) == size and (size == 4 or _is_hollow([first, *rows])))
    if set(names) <= set(first[1:]) and not looks_numeric(first[0]):
        return True
    if not all(map(looks_numeric, names)):
        is_header = not any(map(looks_numeric, first[1:])) and headed(first, WEIGHT_HEADINGS) is None
        alike = not looks_numeric(first[1]) and set(_spelt_alike(names, first[1:])[1]) == set(names)
        return not first[0] or size > 4 or alike or (is_header and len(set(names)) == len(names))
    # Rows that begin with numbers may as well be links, unless they have the shape of a square matrix.
    if len(table) == size + 1:
        return _numbers_its_columns(table) or (headed(first, WEIGHT_HEADINGS) is None and _is_square(rows))
    if len(table) != size or not _is_numbering(table.columns[0][1:].to_pylist()):
        return False
    is_corner = heading_key(first[0]) in _CORNERS
    return _is_numbering(first[1:]) or (is_corner and _is_square([row[1:] for row in rows]))


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or cell in _TRUE + _FALSE


def _is_name(cell: str) -> bool:
    return heading_key(cell) not in NO_NUMBER - {"value", "none", "null"} and not _is_value(cell)


def _is_bare(table: Table) -> bool:
    return all(map(looks_numeric, table.row(0))) and not _numbers_its_columns(table)


def _is_flawed_but_bare(table: Table) -> bool:
    """Whether a square has no names, although its first row holds a slip or the diagonal's NA."""
    (corner, *across), down = table.row(0), table.columns[0][1:].to_pylist()
    if len(across) != len(down) or _is_value(corner):
        return len(across) == len(down)
    is_gap = bool(corner) and corner == table.row(-1)[-1]
    are_labels = set(across) == set(down) or _is_numbering(across) or _is_numbering(down)
    return all(map(looks_numeric, across + down)) and (is_gap or not are_labels)


def _is_numbering(names: list[str]) -> bool:
    """Whether R or pandas made these up: 0, 1, 2 or 1, 2, 3, perhaps as V1, X1 or [,1]."""
    digits = [re.sub(r"^(V|X|Var|Column ?|\[,?)|,?\]$", "", name) for name in names]
    return any(digits == [str(start + at) for at in range(len(names))] for start in (0, 1))


def _numbers_its_columns(table: Table) -> bool:
    """Whether a square array stands below a header that only numbers its columns."""
    if len(table) != table.width + 1 or not _is_numbering(table.row(0)):
        return False
    return table.width > 3 or _is_hollow([table.row(index) for index in range(1, len(table))])


def _is_hollow(rows: list[list[str]]) -> bool:
    """Three links as "source target weight" also make a square, but hardly one with a zero diagonal."""
    return all(at < len(row) and not row[at].strip("0.e+") for at, row in enumerate(rows))


def _is_square(rows: list[list[str]]) -> bool:
    """Whether the first rows look like a square matrix: alike along the diagonal, symmetric, or 0 and 1."""
    cells = np.array(rows)[:, : len(rows)]
    return len(set(cells.diagonal())) == 1 or np.array_equal(cells, cells.T) or set(cells.flat) <= {"0", "1"}


def _without_outer_labels(table: Table) -> Table:
    """Put the names first: drop group names above the header, and the row numbers of R and pandas."""
    if len(table) < 2 or table.width < 3:
        return table
    if len(table) > 2 and "" in table.row(0)[1:] and all(map(_is_name, table.row(1)[1:])):
        table = table.keep(np.arange(len(table)) > 0)
    header, row = table.row(0), table.row(1)
    if table.width > 3 and not header[0] and row[0].isdecimal() and _is_name(row[1]):
        return replace(table, columns=table.columns[1:])
    is_headed = _is_name(header[0]) and (table.width > 4 or not header[-1])
    if is_headed and _is_name(row[-1]) and all(map(_is_value, row[:-1])):
        return replace(table, columns=table.columns[-1:] + table.columns[:-1])
    return table


def _without_margins(table: Table) -> Table:
    """Drop columns of remarks, and a last row or column of totals."""
    table = table.with_header().without_margins(0)
    # A lone word among blanks is more likely a mistyped weight, and must be reported.
    samples = {at: table.sample(at) for at in range(1, table.width)}
    kept = [at for at, cells in samples.items() if len(cells) < 2 or not all(map(_is_name, cells))]
    if not kept:
        raise table.problem(0, "the matrix holds no numbers. Check the file, and the option layout.")

    def ends_in_total(name: str, axis: int) -> bool:
        if heading_key(name) not in TOTALS:
            return False
        values = np.nan_to_num([table.as_numbers(table.columns[at]) for at in kept], posinf=0, neginf=0)
        *parts, total = values.swapaxes(0, axis)
        return len(parts) > 1 and bool(np.allclose(np.sum(parts, axis=0), total, rtol=0.01))

    kept = kept[:-1] if ends_in_total(table.label(kept[-1]), 0) else kept
    skipped = [f"the column {quoted(table.label(at))}" for at in sorted(samples.keys() - set(kept))]
    if ends_in_total(last := table.row(-1)[0], 1):
        table = table.keep(np.arange(len(table)) < len(table) - 1)
        skipped.append(f"the row {quoted(last)}")
    notes = table.notes + [f"Skipped {what}, which holds no weights." for what in skipped]
    header = [composed((table.header or [])[at]) for at in (0, *kept)]
    return replace(table, columns=[table.columns[at] for at in (0, *kept)], header=header, notes=notes)


def read_matrix(table: Table, options: TopologyOptions) -> Links:
    """A matrix is square if its rows and columns are the same memories, or else concepts by features."""
    table = _without_outer_labels(table)
    is_bare = _is_bare(table) or (options.holds_rates and _is_flawed_but_bare(table))
    if not is_bare if options.header is None else options.header:
        table = _without_margins(table)
    header = table.header or [str(index) for index in range(table.width)]
    only_numbers = len(table) == table.width and bool(header[0]) and table.is_numeric(0)
    has_row_names = table.header is not None and not only_numbers
    columns = header[1:] if has_row_names else header
    rows = list(map(composed, table.columns[0].to_pylist())) if has_row_names else columns
    if len(rows) != len(table):
        fault = f"a matrix without names must be square, not {len(table):,} by {table.width:,}"
        raise table.problem(-1, f"{fault}. Add a header and a first column of names, or the missing rows.")
    if options.layout != "features":
        rows, columns = _spelt_alike(rows, columns)
    _check_names(table, rows, columns, options.layout == "features" or options.holds_rates)

    names, codes = encode_names(pa.chunked_array([rows + columns], pa.string()))
    row, column, cells = _entries(table, int(has_row_names))
    square = len(names) == len(rows) == len(columns) and options.layout != "features"
    if options.holds_rates:
        _check_whole(table, rows, columns)
    source, target = codes[row], codes[len(rows) + column]
    if square:
        # R and SPSS leave the diagonal of a similarity matrix as NA or a dash.
        kept = (source != target) | np.isfinite(table.as_numbers(cells, row))
        row, source, target, cells = row[kept], source[kept], target[kept], cells.filter(kept)

    def place(at: int) -> tuple[str, object]:
        return f"{table.path}, line {table.lines[row[at]]}, under {quoted(names[target[at]])}", cells[at]

    weight = check_weights(table.as_numbers(cells, row), options, place)
    shape = "square matrix" if square else f"{len(rows):,} by {len(columns):,} concept-by-feature matrix"
    reading = Reading(str(table.path), f"a {shape} in {table.format}", weights="its cells", notes=table.notes)
    links = Links(names, source, target, weight, reading)
    if options.holds_rates:
        return links
    if not square:
        features_in_rows = heading_key(header[0]) in ("feature", "features", "property")
        concepts = np.zeros(len(names), bool)
        concepts[codes[len(rows) :] if features_in_rows else codes[: len(rows)]] = True
        return replace(links, concepts=concepts)
    if _is_triangle(table, int(has_row_names)):
        reading.direction = "since only one triangle is filled in"
        return replace(links, directed=False)
    return links.as_square_matrix()


def _spelt_alike(rows: list[str], columns: list[str]) -> tuple[list[str], list[str]]:
    """The rows and columns of a square matrix, under the same names.

    One side may only be numbered, and the columns may differ in case or have been made identifiers by R:
    ice.cream, X007.
    """
    if len(columns) != len(rows) or set(columns) == set(rows):
        return rows, columns
    spellings = {}
    for name in rows:
        identifier = re.sub(r"[^\w.]", ".", name).rstrip(".")
        for spelling in (name, identifier, f"X{identifier}", f"V{identifier}"):
            spellings[spelling.casefold().rstrip(".")] = name
    respelt = [spellings.get(heading.casefold().rstrip("."), heading) for heading in columns]
    if set(respelt) != set(rows) and _is_numbering(columns):
        return rows, rows
    if set(respelt) != set(rows) and _is_numbering(rows):
        return columns, columns
    return rows, respelt if 2 * len(set(respelt) & set(rows)) >= len(rows) else columns


def _check_names(table: Table, rows: list[str], columns: list[str], may_differ: bool) -> None:
    for names, kind in ((columns, "column"), (rows, "row")):
        seen = {""}
        for index, name in enumerate(names):
            if name in seen:
                fault = f"the {kind} name {quoted(name)} is repeated" if name else f"a {kind} has no name"
                line = table.lines[index] if kind == "row" else table.header_line
                raise problem(table.path, line, f"{fault}. Give each {kind} a name of its own.")
            seen.add(name)
    if may_differ or set(rows) == set(columns):
        return
    if len(rows) < len(columns) and rows == columns[: len(rows)]:
        raise table.problem(
            -1,
            f"the square matrix ends after {len(rows):,} of {len(columns):,} rows. Copy or export it again.",
        )
    if 2 * len(shared := set(rows) & set(columns)) >= max(len(rows), len(columns)):
        odd = [name for name in rows + columns if name not in shared]
        raise table.problem(
            rows.index(odd[0]) if odd[0] in rows else 0,
            f"most names are both a row and a column, but not {' or '.join(map(quoted, odd[:4]))}. Correct "
            'that if the matrix is square, or set layout = "features" if it is concepts by features.',
        )


def _check_whole(table: Table, rows: list[str], columns: list[str]) -> None:
    """A blank may be a 0, the opposite rate or a slip, so only the diagonal may be blank."""
    shared = set(rows) & set(columns)
    if odd := [name for name in rows + columns if name not in shared]:
        raise table.problem(
            rows.index(odd[0]) if odd[0] in rows else 0,
            f"the rows and columns must be the same memories, and {quoted(odd[0])} is only one of the two. "
            "Correct that or, for a list of rates, head the columns caller, callee and rate.",
        )
    names = np.array(rows, object)
    for index, name in enumerate(columns, table.width - len(columns)):
        if (blank := table.blank(index) & (names != name)).any():
            line = table.lines[blank.argmax()]
            raise InputError(
                f"{table.path}, line {line}, under {quoted(name)}: the rate is missing. "
                "Fill in every cell, with 0 where the row never calls on the column."
            )


def _entries(table: Table, first: int) -> tuple[Ints, Ints, pa.ChunkedArray]:
    """The row, column and text of each cell that is neither blank nor 0."""
    nothing = pa.array(["", "0", "0.0", *_FALSE])
    rows, texts = [], []
    for index in range(first, table.width):
        column = table.columns[index]
        rows.append(np.flatnonzero(~pc.is_in(column, nothing).to_numpy()).astype(np.int32))
        texts.append(column.take(rows[-1]).combine_chunks())
    cells = pa.chunked_array([pa.concat_arrays(texts)])
    cells = pc.if_else(pc.is_in(cells, pa.array(_TRUE)), "1", cells)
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
