"""Any source of a graph, turned into a Topology."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from fmie.support.errors import InputError
from fmie.tables.read import has_columns, read_table
from fmie.tables.text import file_suffix
from fmie.topology.assemble import assemble
from fmie.topology.formats.edge_list import end_columns, read_edge_list, starts_with_header
from fmie.topology.formats.gml import read_gml
from fmie.topology.formats.matrix import looks_like_matrix, read_matrix
from fmie.topology.formats.pajek import read_pajek
from fmie.topology.formats.xml_formats import read_xml
from fmie.topology.generators import generate
from fmie.topology.links import Links, join, needs_weights
from fmie.topology.objects import from_matrix, from_networkx, from_topology
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading
from fmie.topology.sources import bundled_file, is_generator, source_files
from fmie.topology.topology import Topology


def load_topology(source: Any = "cat-dog", **options: Any) -> Topology:
    """Read or generate a graph of memories.

    `source` is a bundled name ("cat-dog"), a generator ("complete:50"), a path, a pattern or a list of paths,
    a networkx graph, a square matrix (scipy sparse or numpy), or a Topology to cut or rank again.
    The options are the fields of `TopologyOptions`; docs/input-files.md describes them.
    """
    if isinstance(source, Topology):
        if not options:
            return source
        options = {"damping": source.damping} | options
    settings = TopologyOptions.checked(options)
    if "radius" in options and settings.radius != 1 and not settings.around:
        raise InputError("radius is set, but around is not. Name the memories whose neighbourhood to keep.")
    if "features" in options and settings.features != 10 and not settings.concepts:
        raise InputError("features is set, but concepts is not. Name the concepts whose features to draw.")
    listed = _listed_links(source, settings)
    # Arrow would otherwise hold on to the memory of a large table.
    pa.default_memory_pool().release_unused()
    return assemble(listed, settings)


def _listed_links(source: Any, options: TopologyOptions) -> Links:
    if isinstance(source, Topology):
        return from_topology(source)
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
    match file_suffix(path):
        case ".graphml" | ".gexf" | ".xml":
            graph = read_xml(path)
        case ".gml":
            graph = read_gml(path, options.encoding)
        case ".net" | ".paj" | ".pajek":
            graph = read_pajek(path, options.encoding)
        case ".json" | ".mtx" | ".dot" | ".gv" | ".gephi" | ".rds" | ".rdata" | ".mat" | ".npz" | ".zip":
            raise InputError(f"{path} is in a format that is not read. Export it as CSV, GraphML or GEXF.")
        case _:
            return _read_table(path, options)
    for key in ("columns", "layout", "sheet", "header"):
        if getattr(options, key) is not None:
            raise InputError(f"{key} applies to tables, and {path} is {graph.format}. Leave it out.")
    return graph.links(options)


def _read_table(path: Path, options: TopologyOptions) -> Links:
    def recognize(row: Sequence[str]) -> bool:
        if options.header is False or options.layout == "matrix":
            return False
        return has_columns(row, options.columns) or end_columns(row) is not None

    table = read_table(path, options, recognize)
    known = recognize(table.row(0))
    if options.layout or options.columns or options.weight is not None:
        is_matrix = options.layout == "matrix"
    elif known:
        # A square matrix of words may well have "from" and "to" among them.
        is_matrix = len(table) == table.width > 2 and set(table.row(0)[1:]) == set(
            table.columns[0][1:].to_pylist()
        )
    else:
        is_matrix = looks_like_matrix(table)
    if is_matrix:
        return read_matrix(table, options)
    has_header = (known or starts_with_header(table)) if options.header is None else options.header
    return read_edge_list(table.with_header() if has_header else table, options)
