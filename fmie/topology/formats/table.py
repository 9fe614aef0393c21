"""A graph in a table: whether it is an edge list or a matrix, and whether its first row is a header."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fmie.support.errors import InputError
from fmie.tables.delimited import UnevenRowsError
from fmie.tables.kinds import file_suffix
from fmie.tables.read import read_cells
from fmie.tables.table import NO_NUMBER, Table, has_columns, heading_key, looks_numeric
from fmie.tables.text import quoted
from fmie.topology.formats.edge_list import ADJACENCY_HINT, end_columns, mentions, read_edge_list
from fmie.topology.formats.matrix import looks_like_matrix, read_matrix
from fmie.topology.links import Links
from fmie.topology.options import TopologyOptions
from fmie.topology.weights import WEIGHT_HEADINGS


def read_graph_table(path: Path, options: TopologyOptions) -> Links:
    """Read a text table or a workbook, in the layout that is asked for or that it shows."""

    def recognize(row: Sequence[str]) -> bool:
        if options.header is False or options.layout in ("matrix", "features"):
            return False
        return has_columns(row, options.columns) or end_columns(row) is not None

    try:
        table = read_cells(path, options, recognize)
    except UnevenRowsError as error:
        raise InputError(f"{error} {ADJACENCY_HINT}") from None
    first = table.row(0)
    known = recognize(first)
    if options.layout or options.columns or options.weight is not None:
        is_matrix = options.layout in ("matrix", "features")
    elif known:
        # A square matrix of words may well have "from" and "to" among them.
        is_matrix = len(table) == table.width > 2 and set(first[1:]) == set(table.columns[0][1:].to_pylist())
    else:
        is_matrix = options.holds_rates or looks_like_matrix(table)
    if is_matrix:
        return read_matrix(table, options)
    has_header = (known or _starts_with_header(table)) if options.header is None else options.header
    return read_edge_list(table.with_header() if has_header else table, options)


def _starts_with_header(table: Table) -> bool:
    """Whether a first row of unknown words names the columns, or is the first link."""
    first = table.row(0)
    if len(table) == 1 or file_suffix(table.path) == ".snet":
        return False
    body = table.with_header()
    numeric = [body.is_numeric(index) for index in range(table.width)]
    # R writes an empty heading above its row names, and pandas numbers columns that have no names.
    if not first[0] or (first == [str(index) for index in range(table.width)] and not any(numeric[:2])):
        return True
    for cell, key, is_numeric in zip(first, map(heading_key, first), numeric, strict=True):
        if is_numeric and not looks_numeric(cell) and (key in WEIGHT_HEADINGS or key not in NO_NUMBER):
            return True
    names = pa.chunked_array(body.columns[0].chunks + body.columns[1].chunks)
    if _counts_the_links(first, len(body), names):
        raise table.problem(
            0,
            "this line may count the memories and links, or be the first link. "
            "Set header to true or false: true skips it.",
        )
    if any(numeric) or mentions(body, first[:2]):
        return False
    # A comment's mark, or the stem of V1 and V2, sets headings apart unless other names have it too.
    stems = {re.sub(r"\d+$", "", cell) for cell in first[:2]}
    mark = "#" if first[0][0] == "#" else re.escape(stems.pop()) + r"\d+$" if len(stems) == 1 else None
    if mark and first[0] != first[1]:
        return not pc.any(pc.match_substring_regex(names, f"^{mark}")).as_py()
    raise table.problem(
        0,
        f"{quoted(first[0])} and {quoted(first[1])} may be column names or the first link. "
        'Name the columns "source" and "target", or set header to true or false.'
        + f" {ADJACENCY_HINT}"
        * (table.width > 2),
    )


def _counts_the_links(first: list[str], links: int, names: pa.ChunkedArray) -> bool:
    """Whether the first row reads as "memories links", or as "rows columns links"."""
    sizes = [cell for cell in first if cell]
    if len(sizes) not in (2, 3) or sizes[-1] != str(links) or not all(map(str.isdecimal, sizes)):
        return False
    count = len(pc.unique(names))
    return sizes[0] == sizes[-2] and np.clip(count, 3, None) <= int(sizes[0]) <= 2 * count
