"""A graph as a CSV edge list or GraphML, either of which reads back as the same graph."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa

from fmie.support.arrays import Floats
from fmie.support.errors import InputError
from fmie.support.files import whole_file
from fmie.tables.kinds import file_suffix
from fmie.tables.text import quoted
from fmie.tables.writing import output_stream, write_csv
from fmie.topology.links import Links

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def check_destination(path: Path, overwrite: bool) -> None:
    """Refuse a path that `export` would not write, before any work is done."""
    if file_suffix(path) not in (".csv", ".graphml"):
        raise InputError(f"{path}: a graph is exported as .csv or .graphml. End the name in one of them.")
    if path.exists() and not (overwrite and path.is_file()):
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite (overwrite=True).")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Create it, or export elsewhere.")


def export(links: Links, pagerank: Floats, path: Path, overwrite: bool) -> None:
    """Write the format that the suffix names. The file appears whole or not at all."""
    check_destination(path, overwrite)
    with whole_file(path, overwrite) as draft:
        if file_suffix(path) == ".csv":
            return _write_edge_list(links, draft)
        with output_stream(draft) as stream:
            for line in _graphml(links, pagerank):
                stream.write(line.encode())


def _write_edge_list(links: Links, path: Path) -> None:
    concepts = links.concepts
    source, target, weight = links.source, links.target, links.weight
    # A memory without links is listed as a self-link of weight 0, which any reader turns into a lone node.
    alone = np.flatnonzero(np.bincount(np.append(source, target), minlength=len(links.names)) == 0)
    headings = "source", "target"
    if concepts is not None and (concepts[source] != concepts[target]).all() and concepts[alone].all():
        turn = concepts[target]
        if not (links.directed and turn.any()):
            source, target = np.where(turn, target, source), np.where(turn, source, target)
            headings = "concept", "feature"
    source, target = np.append(source, alone), np.append(target, alone)
    # In this order the memories are first mentioned in their own order, wherever the links allow.
    order = np.lexsort((np.minimum(source, target), np.maximum(source, target)))
    names, kind = pa.array(links.names), pa.array(["Directed" if links.directed else "Undirected"])
    columns = {
        headings[0]: pa.DictionaryArray.from_arrays(source[order], names),
        headings[1]: pa.DictionaryArray.from_arrays(target[order], names),
        "weight": np.append(np.asarray(weight), np.zeros(len(alone)))[order],
        "type": pa.DictionaryArray.from_arrays(np.zeros(len(order), np.int8), kind),
    }
    write_csv(columns, path)


def _graphml(links: Links, pagerank: Floats) -> Iterator[str]:
    for name in filter(_NOT_IN_XML.search, links.names):
        raise InputError(f"GraphML cannot hold the control character in {quoted(name)}. Export as .csv.")
    ids = list(map(quoteattr, links.names))
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    keys = [("weight", "edge", "double"), ("pagerank", "node", "double"), ("concept", "node", "boolean")]
    for key, owner, kind in keys[: 2 if links.concepts is None else 3]:
        yield f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>\n'
    yield f'<graph edgedefault="{"directed" if links.directed else "undirected"}">\n'
    for index, rank in enumerate(pagerank.tolist()):
        data = f'<data key="pagerank">{rank!r}</data>'
        if links.concepts is not None:
            data += f'<data key="concept">{str(links.concepts[index]).lower()}</data>'
        yield f"<node id={ids[index]}>{data}</node>\n"
    for source, target, weight in zip(links.source, links.target, np.asarray(links.weight), strict=True):
        yield f'<edge source={ids[source]} target={ids[target]}><data key="weight">{weight}</data></edge>\n'
    yield "</graph>\n</graphml>\n"
