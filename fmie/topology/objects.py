"""Graphs that are already in memory: networkx graphs and matrices."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from fmie.support.errors import InputError
from fmie.topology.formats.attributes import attribute_weights
from fmie.topology.links import Links, distinct_names
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading
from fmie.topology.weights import check_weights

if TYPE_CHECKING:
    import networkx as nx


def from_networkx(graph: "nx.Graph", options: TopologyOptions) -> Links:
    """The nodes are named by `str`."""
    names = distinct_names([str(node) for node in graph], "the networkx graph")
    positions = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    source = np.array([positions[a] for a, _, _ in edges], np.int32)
    target = np.array([positions[b] for _, b, _ in edges], np.int32)
    attributes: dict[str, dict[int, Any]] = {}
    for index, (_, _, data) in enumerate(edges):
        for key, value in data.items():
            attributes.setdefault(str(key), {})[index] = value
    reading = Reading("the graph given", f"a networkx {type(graph).__name__}")
    weight = attribute_weights(
        attributes, len(edges), options, reading, lambda at: f"The link {edges[at][0]!r}, {edges[at][1]!r}"
    )
    concepts = np.array([flag is True for _, flag in graph.nodes(data="concept")], bool)
    return Links(
        names, source, target, weight, reading, graph.is_directed(), concepts if concepts.any() else None
    )


def from_matrix(matrix: Any, options: TopologyOptions, names: list[str] | None = None) -> Links:
    """A square scipy sparse matrix or numpy array. Without `names`, memories are named by their positions."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(f"The matrix must be square and real, not {matrix.dtype} of shape {matrix.shape}.")
    entries = sparse.coo_array(matrix.astype(np.float64))
    row, column = entries.coords

    def place(at: int) -> tuple[str, object]:
        ends = [repr(names[end[at]]) if names else end[at] for end in (row, column)]
        return f"Row {ends[0]}, column {ends[1]} of the matrix", entries.data[at]

    weight = check_weights(entries.data, options, place)
    reading = Reading("the matrix given", "a square matrix", weights="its entries")
    links = Links(names or list(map(str, range(matrix.shape[0]))), row, column, weight, reading)
    return links if options.holds_rates else links.as_square_matrix()
