"""The graph of memories."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.files import user_path
from fmie.tables.names import position
from fmie.topology.export import export
from fmie.topology.links import Links
from fmie.topology.reading import Reading
from fmie.topology.shuffling import swap_links

if TYPE_CHECKING:
    import networkx as nx


def compact(matrix: sparse.sparray) -> sparse.csr_array:
    """The one form in which kernels take a graph: CSR, float64, with sorted 32-bit indices."""
    matrix = sparse.csr_array(matrix, dtype=np.float64)
    matrix.sum_duplicates()
    matrix.indices = matrix.indices.astype(np.int32, copy=False)
    matrix.indptr = matrix.indptr.astype(np.int32, copy=False)
    return matrix


@dataclass(frozen=True, eq=False, repr=False)
class Topology:
    """Named memories and their links, as `load_topology` returns them.

    Attributes
    ----------
    names : list of str
        The memories, in order of first mention.
    connectivity : scipy.sparse.csr_array
        Symmetric, with weights as read.
    links : scipy.sparse.csr_array
        `links[i, j]` is the link from i to j before symmetrizing. Without direction it is `connectivity`.
    directed : bool
        Whether PageRank followed the links one way.
    pagerank : ndarray
        One value for each memory. They add up to 1.
    damping : float
        PageRank's chance of following a link.
    concepts : ndarray of bool, or None
        Which memories of feature norms are concepts. None for other graphs.
    reading : Reading
        How the source was read. `reading.sentences()` says it in words.

    Examples
    --------
    >>> import fmie
    >>> graph = fmie.load_topology("cat-dog")
    >>> graph.names[graph.pagerank.argmax()]
    'dog'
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
        """Each name's place in `names`."""
        return dict(zip(self.names, range(len(self)), strict=True))

    def index(self, name: str) -> int:
        """Find a memory, or raise an InputError that offers the nearest name.

        Parameters
        ----------
        name : str

        Returns
        -------
        int
            Its place in `names`, and its row and column in the matrices.

        Examples
        --------
        >>> import fmie
        >>> graph = fmie.load_topology("cat-dog")
        >>> float(graph.connectivity[graph.index("dog"), graph.index("barks")])
        1.0
        """
        return position(name, self.positions)

    def to_networkx(self) -> "nx.Graph":
        """Convert the symmetric graph.

        Returns
        -------
        networkx.Graph
            With `weight` on its links, and `pagerank` (and in feature norms `concept`) on its memories.

        Examples
        --------
        >>> import fmie
        >>> fmie.load_topology("cat-dog").to_networkx().degree["cat"]
        13
        """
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

        Parameters
        ----------
        seed : int
            Fixes the random links.

        Returns
        -------
        Topology

        Examples
        --------
        >>> import fmie
        >>> control = fmie.load_topology("ring:20").shuffled(seed=1)
        >>> {degree for _, degree in control.to_networkx().degree}
        {2}
        """
        connectivity = compact(swap_links(self.connectivity, self.concepts, np.random.default_rng(seed)))
        note = f"Shuffled the links with seed {seed}, keeping each memory's degree and PageRank."
        reading = replace(self.reading, direction="undirected", notes=[*self.reading.notes, note])
        return replace(self, connectivity=connectivity, links=connectivity, directed=False, reading=reading)

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write a file that reads back as this graph.

        Parameters
        ----------
        path : str or Path
            Ends in .csv (an edge list) or .graphml, and perhaps then in .gz.
        overwrite : bool
            Whether an existing file may be replaced.

        Examples
        --------
        >>> import fmie
        >>> fmie.load_topology("ring:5").save("ring.graphml")
        >>> fmie.load_topology("ring.graphml").link_count
        5
        """
        export(listed_links(self), self.pagerank, user_path(path), overwrite)


def listed_links(topology: Topology) -> Links:
    """A graph's links as a source would list them: each once."""
    entries = topology.links.tocoo() if topology.directed else sparse.triu(topology.links, format="coo")
    reading = replace(topology.reading, direction="", notes=list(topology.reading.notes))
    source, target = entries.coords
    return Links(topology.names, source, target, entries.data, reading, topology.directed, topology.concepts)


def components(links: sparse.csr_array) -> Ints:
    """Each memory's component, whatever the direction of its links, numbered from 0 by falling size."""
    _, found = csgraph.connected_components(links, directed=False)
    by_size = np.argsort(-np.bincount(found), kind="stable")
    return np.argsort(by_size).astype(np.int32)[found]
