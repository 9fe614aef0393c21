"""A Topology as a CSV edge list or GraphML, either of which reads back as the same graph."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa

from fmie.support.errors import InputError
from fmie.tables.text import file_suffix, quoted
from fmie.tables.writing import write_csv
from fmie.topology.objects import from_topology
from fmie.topology.topology import Topology

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def check_destination(path: Path, overwrite: bool) -> None:
    if file_suffix(path) not in (".csv", ".graphml"):
        raise InputError(f"{path}: a graph is exported as .csv or .graphml. End the name in one of them.")
    if path.exists() and not (overwrite and path.is_file()):
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite (overwrite=True).")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Create it, or export elsewhere.")


def export(topology: Topology, path: Path, overwrite: bool) -> None:
    """The file appears whole or not at all."""
    check_destination(path, overwrite)
    try:
        with TemporaryDirectory(prefix=".fmie-", dir=path.parent) as folder:
            draft = Path(folder, path.name.lower())
            if file_suffix(path) == ".csv":
                _write_edge_list(topology, draft)
            else:
                with pa.output_stream(str(draft), buffer_size=1 << 20) as stream:
                    for line in _graphml(topology):
                        stream.write(line.encode())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Export elsewhere.") from None


def _write_edge_list(topology: Topology, path: Path) -> None:
    links, concepts = from_topology(topology), topology.concepts
    source, target, weight = links.source, links.target, links.weight
    # A memory without links is listed as a self-link of weight 0, which any reader turns into a lone node.
    alone = np.flatnonzero(np.diff(topology.connectivity.indptr) == 0)
    headings = "source", "target"
    if concepts is not None and (concepts[source] != concepts[target]).all() and concepts[alone].all():
        turn = concepts[target]
        if not (topology.directed and turn.any()):
            source, target = np.where(turn, target, source), np.where(turn, source, target)
            headings = "concept", "feature"
    source, target = np.append(source, alone), np.append(target, alone)
    # In this order the memories are first mentioned in their own order, wherever the links allow.
    order = np.lexsort((np.minimum(source, target), np.maximum(source, target)))
    names, kind = pa.array(topology.names), pa.array(["Directed" if topology.directed else "Undirected"])
    columns = {
        headings[0]: pa.DictionaryArray.from_arrays(source[order], names),
        headings[1]: pa.DictionaryArray.from_arrays(target[order], names),
        "weight": np.append(np.asarray(weight), np.zeros(len(alone)))[order],
        "type": pa.DictionaryArray.from_arrays(np.zeros(len(order), np.int8), kind),
    }
    write_csv(columns, path)


def _graphml(topology: Topology) -> Iterator[str]:
    for name in filter(_NOT_IN_XML.search, topology.names):
        raise InputError(f"GraphML cannot hold the control character in {quoted(name)}. Export as .csv.")
    ids, links = list(map(quoteattr, topology.names)), from_topology(topology)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    keys = [("weight", "edge", "double"), ("pagerank", "node", "double"), ("concept", "node", "boolean")]
    for key, owner, kind in keys[: 2 if topology.concepts is None else 3]:
        yield f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>\n'
    yield f'<graph edgedefault="{"directed" if topology.directed else "undirected"}">\n'
    for index, rank in enumerate(topology.pagerank.tolist()):
        data = f'<data key="pagerank">{rank!r}</data>'
        if topology.concepts is not None:
            data += f'<data key="concept">{str(topology.concepts[index]).lower()}</data>'
        yield f"<node id={ids[index]}>{data}</node>\n"
    for source, target, weight in zip(links.source, links.target, np.asarray(links.weight), strict=True):
        yield f'<edge source={ids[source]} target={ids[target]}><data key="weight">{weight}</data></edge>\n'
    yield "</graph>\n</graphml>\n"
