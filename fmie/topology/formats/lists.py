"""Lists that give a memory and then its neighbours: adjacency lists, Cytoscape's SIF, and LGL."""

import csv
from collections.abc import Iterator
from pathlib import Path

from fmie.tables.kinds import LGL, SIF
from fmie.tables.names import composed
from fmie.tables.text import problem, read_text
from fmie.topology.formats.attributes import GraphFile


def read_lists(path: Path, kind: str, encoding: str) -> GraphFile:
    """None of these formats says whether its links have a direction."""
    graph, source = GraphFile(path, kind, directed=None), None
    for line, cells in _rows(path, kind, read_text(path, encoding)):
        weight = None
        if kind == LGL and cells[0] == "#" and len(cells) == 2:
            source, targets = cells[1], []
        elif kind == LGL:
            if source is None or len(cells) > 2:
                raise problem(
                    path, line, 'expected "# name", or a neighbour and its weight. Correct the line.'
                )
            targets, weight = cells[:1], "".join(cells[1:])
        elif kind == SIF and len(cells) == 2:
            raise problem(
                path, line, "expected a name, a relation and at least one more name. Correct the line."
            )
        else:
            source, targets = cells[0], cells[2 if kind == SIF else 1 :]
        for name in (source, *targets):
            graph.nodes.setdefault(name, len(graph.nodes))
        for target in targets:
            index = graph.add_link(source, target, line)
            if weight:
                graph.link_values.setdefault("weight", {})[index] = weight
    return graph


def _rows(path: Path, kind: str, text: str) -> Iterator[tuple[int, list[str]]]:
    lines = ["" if kind != LGL and line.startswith("#") else line for line in text.split("\n")]
    text = "".join(lines)
    delimiter = next((mark for mark in {LGL: "", SIF: "\t"}.get(kind, "\t;,|") if mark in text), " ")
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            if cells := [composed(cell.strip()) for cell in row if cell.strip()]:
                yield rows.line_num, cells
    except csv.Error as error:
        raise problem(
            path, rows.line_num, f"a quoted name does not end properly ({error}). Correct it."
        ) from None
