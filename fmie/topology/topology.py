"""The graph of memories."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.errors import InputError, suggestion
from fmie.tables.table import composed
from fmie.topology.reading import Reading
from fmie.topology.shuffling import swap_links

if TYPE_CHECKING:
    import networkx as nx

_MOST_NAMES_TO_SEARCH = 50_000


def compact(matrix: sparse.sparray) -> sparse.csr_array:
    """The one form in which kernels take a graph: CSR, float64, with sorted 32-bit indices."""
    matrix = sparse.csr_array(matrix, dtype=np.float64)
    matrix.sum_duplicates()
    matrix.indices = matrix.indices.astype(np.int32, copy=False)
    matrix.indptr = matrix.indptr.astype(np.int32, copy=False)
    return matrix


def position(name: str, positions: dict[str, int]) -> int:
    """Where a memory is, or an error that offers the nearest name."""
    name = str(name)
    for spelling in (name, composed(name)):
        if spelling in positions:
            return positions[spelling]
    near = list(positions)
    if len(near) > _MOST_NAMES_TO_SEARCH:
        opening = name[:2].casefold()
        near = [other for other in near if other[:2].casefold() == opening][:_MOST_NAMES_TO_SEARCH]
    examples = ", ".join(repr(other) for other, _ in zip(positions, range(3), strict=False))
    hint = suggestion(name, near) or f" Its names begin {examples}."
    raise InputError(f"The graph has no memory {name!r}.{hint}")


@dataclass(frozen=True, eq=False, repr=False)
class Topology:
    """Named memories and their links, as `load_topology` returns them.

    `connectivity` is symmetric, with weights as read. `links[i, j]` is the link from i to j before
    symmetrizing; without direction it is `connectivity` itself. `concepts` marks the concepts among the
    memories of feature norms, and is None for other graphs.
    """

    names: list[str]
    connectivity: sparse.csr_array
    links: sparse.csr_array
    directed: bool
    pagerank: Floats
    damping: float
    concepts: Flags | None
    reading: Reading

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Topology of {len(self):,} memories and {self.link_count:,} links: {self.reading.source}>"

    @property
    def link_count(self) -> int:
        """Linked pairs, each counted once."""
        return int(self.connectivity.nnz) // 2

    @cached_property
    def component(self) -> Ints:
        """Each memory's component, numbered from 0 by falling size."""
        return components(self.connectivity)

    @cached_property
    def positions(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self)), strict=True))

    def index(self, name: str) -> int:
        return position(name, self.positions)

    def to_networkx(self) -> "nx.Graph":
        """The symmetric graph, with `weight` on its links and `pagerank` on its memories."""
        import networkx as nx

        names, pairs = self.names, sparse.triu(self.connectivity, format="coo")
        graph = nx.Graph()
        graph.add_nodes_from(zip(names, ({"pagerank": rank} for rank in self.pagerank.tolist()), strict=True))
        if self.concepts is not None:
            nx.set_node_attributes(graph, dict(zip(names, self.concepts.tolist(), strict=True)), "concept")
        rows = zip(pairs.row.tolist(), pairs.col.tolist(), pairs.data.tolist(), strict=True)
        graph.add_weighted_edges_from((names[i], names[j], weight) for i, j, weight in rows)
        return graph

    def shuffled(self, seed: int = 0) -> "Topology":
        """A control: the same memories, numbers of links and weights, linked at random.

        PageRank is kept, so that priors and the baseline stay as they were and only the meetings differ.
        In feature norms, links still join a concept to a feature.
        """
        connectivity = compact(swap_links(self.connectivity, self.concepts, np.random.default_rng(seed)))
        note = f"Shuffled the links with seed {seed}, keeping each memory's degree and PageRank."
        reading = replace(self.reading, direction="undirected", notes=[*self.reading.notes, note])
        return replace(self, connectivity=connectivity, links=connectivity, directed=False, reading=reading)

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write a .csv edge list or a .graphml file (or either as .gz) that reads back as this graph."""
        from fmie.topology.export import export

        export(self, Path(path), overwrite)


def components(links: sparse.csr_array) -> Ints:
    _, found = csgraph.connected_components(links, directed=False)
    by_size = np.argsort(-np.bincount(found), kind="stable")
    return np.argsort(by_size).astype(np.int32)[found]
