"""GML: nested lists of keys and values. Repeated links and unquoted labels are allowed, as in real files."""

import re
from pathlib import Path

from fmie.tables.text import problem, quoted, read_text
from fmie.topology.formats.attributes import GraphFile, unescaped

_ITEM = re.compile(r'(?:\s++|#.*+)*+(?:(\])|(\w++)\s*+(?:(\[)|"([^"]*+)"|([^\s\[\]"]++))|(\S++)|\Z)')


def read_gml(path: Path, encoding: str) -> GraphFile:
    """The one graph of a GML file."""
    text = read_text(path, encoding)
    graph = GraphFile(path, "GML")
    open_lists: list[tuple[str, int, dict[str, str]]] = []
    settings: dict[str, str] | None = None
    line, counted_to = 1, 0
    for item in _ITEM.finditer(text):
        closes, key, opens, string, bare, stray = item.groups()
        if string is not None or bare:
            if open_lists:
                open_lists[-1][2][key] = bare or unescaped(string)
            continue
        line, counted_to = line + text.count("\n", counted_to, item.end()), item.end()
        if opens:
            open_lists.append((key.lower(), line, {}))
        elif closes and open_lists:
            kind, opened, values = open_lists.pop()
            if len(open_lists) == 1 and open_lists[0][0] == "graph":
                _add(graph, kind, opened, values)
            elif not open_lists and kind == "graph":
                if settings is not None:
                    raise problem(path, opened, "a second graph begins. Save one graph in each file.")
                settings = values
        elif closes or stray:
            raise problem(path, line, f"{quoted(closes or stray)} is out of place in GML. Export it again.")
    if open_lists:
        kind, opened, _ = open_lists[-1]
        raise problem(
            path, opened, f"the file ends before this {quoted(kind)} closes. Copy or export it again."
        )
    if settings is None:
        raise problem(path, 1, 'there is no "graph [", so this is not GML. Check the format.')
    graph.directed = [settings.get("directed") == "1"] * len(graph.lines)
    return graph


def _add(graph: GraphFile, kind: str, line: int, values: dict[str, str]) -> None:
    if kind == "node":
        index, store = graph.add_node(values.pop("id", None), line), graph.node_values
    elif kind == "edge":
        index = graph.add_link(values.pop("source", None), values.pop("target", None), line)
        store = graph.link_values
    else:
        return
    for key, value in values.items():
        store.setdefault(key, {})[index] = value
