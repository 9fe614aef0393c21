"""Any source of a graph, turned into a Topology."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from fmie.support.errors import InputError
from fmie.support.idle import idle_among, refuse_idle
from fmie.tables import kinds
from fmie.topology.assemble import assemble
from fmie.topology.formats.gml import read_gml
from fmie.topology.formats.lists import read_lists
from fmie.topology.formats.pajek import read_pajek
from fmie.topology.formats.table import read_graph_table
from fmie.topology.formats.xml_formats import read_xml
from fmie.topology.generators import generate
from fmie.topology.links import Links, join
from fmie.topology.objects import from_matrix, from_networkx
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading
from fmie.topology.sources import bundled_file, is_generator, source_files
from fmie.topology.topology import Topology, listed_links
from fmie.topology.weights import needs_weights


def load_topology(source: Any = "cat-dog", **options: Any) -> Topology:
    """Read or generate a graph of memories.

    Parameters
    ----------
    source : str, path, list of paths, networkx graph, square matrix or Topology
        A bundled name ("cat-dog"), a generator ("complete:50"), files or a pattern of them, a graph in
        memory, or a Topology to cut or rank again.
    **options
        How to read it (`columns`, `weight`, `weighted`, `directed`, `layout`, `header`, `sheet`, `encoding`),
        cut it (`min_weight`, `concepts`, `features`, `around`, `radius`, `largest_component`, `seed`) and
        rank it (`damping`). docs/input-files.md describes each. One that cannot have an effect is refused.

    Returns
    -------
    Topology

    Examples
    --------
    >>> import fmie
    >>> graph = fmie.load_topology("cat-dog", concepts="dog", features="all")
    >>> len(graph), graph.link_count
    (15, 14)
    """
    if isinstance(source, Topology):
        if not options:
            return source
        options = {"damping": source.damping} | options
    settings = TopologyOptions.checked(options)
    refuse_idle(idle_among(settings, settings.idle(source)))
    listed = read_links(source, settings)
    # Arrow would otherwise hold on to the memory of a large table.
    pa.default_memory_pool().release_unused()
    return assemble(listed, settings)


def read_links(source: Any, options: TopologyOptions) -> Links:
    """The links of any source of `load_topology`, as it lists them."""
    if isinstance(source, Topology):
        return listed_links(source)
    if isinstance(source, str) and is_generator(source):
        return generate(source, options.seed)
    if isinstance(source, str) and (path := bundled_file(source)):
        links = _read_file(path, TopologyOptions.checked({}))
        return replace(
            links, directed=False, reading=Reading(source, "a bundled graph", notes=[_credit(path)])
        )
    if isinstance(source, str | os.PathLike | list | tuple):
        if not (paths := source_files(source)):
            raise InputError("The list of graph files is empty. Name at least one.")
        parts = [_read_file(path, options) for path in paths]
        if not needs_weights(options) and any(part.weight is not None for part in parts):
            for part in parts:
                part.weight = np.ones(len(part.source)) if part.weight is None else part.weight
        return join(parts)
    if sparse.issparse(source) or isinstance(source, np.ndarray):
        return from_matrix(source, options)
    import networkx as nx

    if isinstance(source, nx.Graph):
        return from_networkx(source, options)
    raise InputError(
        f"A graph cannot be read from a {type(source).__name__}. "
        "Give a bundled name, a generator, paths, a networkx graph or a square matrix."
    )


def _credit(path: Path) -> str:
    """The comments of a bundled file, after its title."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return " ".join(line.removeprefix("# ") for line in lines[1:] if line.startswith("#"))


def _read_file(path: Path, options: TopologyOptions) -> Links:
    kind = kinds.kind_of(path)
    if kind == kinds.TEXT_TABLE and options.layout == "adjacency":
        kind = kinds.ADJACENCY
    match kind:
        case kinds.XML:
            graph = read_xml(path)
        case kinds.GML:
            graph = read_gml(path, options.encoding)
        case kinds.PAJEK:
            graph = read_pajek(path, options.encoding)
        case kinds.ADJACENCY | kinds.SIF | kinds.LGL:
            graph = read_lists(path, kind, options.encoding)
        case kinds.WORKBOOK if options.layout == "adjacency":
            raise InputError(f"{path} is a workbook, and adjacency lists are read from text. Save it as CSV.")
        case _:
            return read_graph_table(path, options)
    return graph.links(options)
