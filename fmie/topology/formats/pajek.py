"""Pajek: numbered vertices, then any number of sections of arcs, edges, lists or a matrix."""

import re
from collections.abc import Iterator
from pathlib import Path

from fmie.support.errors import InputError
from fmie.tables.text import problem, quoted, read_text
from fmie.topology.formats.attributes import GraphFile, unescaped
from fmie.topology.generators import MAX_MEMORIES

_VERTEX = re.compile(r'(\S+)(?:\s+(?:"(.*?)"(?!\S)|([^"\s]\S*))|$)')
# What may follow a link's ends in place of a weight: Pajek's drawing parameters, such as "c Red".
_DRAWING = {"w", "c", "p", "s", "a", "ap", "l", "lp", "lr", "lphi", "lc", "la", "fos", "font", "h1", "h2"}
_LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist")
_OTHER_OBJECTS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")

type Rows = list[tuple[int, str]]


def read_pajek(path: Path, encoding: str) -> GraphFile:
    """The one network of a Pajek file or project, without its partitions and vectors."""
    graph = GraphFile(path, "Pajek")
    first_mode, linked, previous = 0, False, ""
    for line, (section, *sizes), rows in _sections(path, read_text(path, encoding)):
        if section == "*vertices" and previous not in _OTHER_OBJECTS:
            if graph.nodes:
                raise problem(path, line, "a second network begins. Save one network in each file.")
            first_mode = _read_vertices(graph, line, sizes, rows)
        elif section == "*matrix":
            _read_matrix(graph, line, rows, first_mode)
        elif section in _LINK_SECTIONS:
            _read_links(graph, section, rows)
        elif section not in ("*network", "*vertices", *_OTHER_OBJECTS):
            raise problem(path, line, f"{quoted(section)} is not a section of a Pajek network. Correct it.")
        linked, previous = linked or section in (*_LINK_SECTIONS, "*matrix"), section
    if not linked:
        raise InputError(f"{path} ends before any *Arcs, *Edges or *Matrix line. Copy or export it again.")
    if first_mode:
        graph.node_values["concept"] = dict.fromkeys(range(first_mode), "true")
    return graph


def _sections(path: Path, text: str) -> Iterator[tuple[int, list[str], Rows]]:
    section: tuple[int, list[str], Rows] | None = None
    for line, row in enumerate(map(str.strip, text.split("\n")), 1):
        if row.startswith("*"):
            if section:
                yield section
            section = line, row.lower().split(), []
        elif row and not row.startswith(("%", "#")):
            if not section:
                raise problem(path, line, "a Pajek file begins with *Vertices. Check the format.")
            section[2].append((line, row))
    if section:
        yield section


def _read_vertices(graph: GraphFile, line: int, sizes: list[str], rows: Rows) -> int:
    """Returns the size of the first mode of a two-mode network, or 0."""
    counts = [int(size) for size in sizes[:2] if re.fullmatch("[0-9]{1,15}", size)]
    if not counts or not counts[-1] <= counts[0] <= MAX_MEMORIES:
        raise problem(
            graph.path, line, f"*Vertices needs their number, at most {MAX_MEMORIES:,}. Correct it."
        )
    graph.nodes = {str(index + 1): index for index in range(counts[0])}
    labels = {}
    for row_line, row in rows:
        vertex = _VERTEX.match(row)
        index = graph.nodes.get(vertex[1].lstrip("0")) if vertex else None
        if not vertex or index is None or index in labels:
            fault = f'expected a new vertex number from 1 to {counts[0]:,} and its "name". Correct the line.'
            raise problem(graph.path, row_line, fault)
        labels[index] = unescaped(vertex[2] or vertex[3] or "")
    if any(labels.values()):
        graph.node_values["label"] = labels
    return counts[1] if len(counts) == 2 else 0


def _read_links(graph: GraphFile, section: str, rows: Rows) -> None:
    directed = section.startswith("*arcs")
    for line, row in rows:
        cells = row.split()
        # A line may open with the number of its relation, as in "2: 1 3".
        source, *rest = cells[1:] if cells[0].endswith(":") and len(cells) > 1 else cells
        if section.endswith("list"):
            for target in rest:
                graph.add_link(source, target, line, directed)
            continue
        index = graph.add_link(source, rest[0] if rest else None, line, directed)
        if len(rest) > 1 and rest[1].lower() not in _DRAWING and not rest[1].startswith("["):
            graph.link_values.setdefault("weight", {})[index] = rest[1]


def _read_matrix(graph: GraphFile, line: int, rows: Rows, first_mode: int) -> None:
    height, width = first_mode or len(graph.nodes), len(graph.nodes) - first_mode
    if sum(len(row.split()) for _, row in rows) != height * width:
        raise problem(
            graph.path, line, f"this matrix needs {height:,} by {width:,} numbers. Export it again."
        )
    cells = ((row_line, cell) for row_line, row in rows for cell in row.split())
    for at, (row_line, cell) in enumerate(cells):
        if cell.strip("0."):
            row, column = divmod(at, width)
            index = graph.add_link(str(row + 1), str(first_mode + column + 1), row_line, not first_mode)
            graph.link_values.setdefault("weight", {})[index] = cell
