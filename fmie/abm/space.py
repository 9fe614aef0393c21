"""The links as a Mesa network. Its nodes are positions, as Mesa draws no other kind; names work too."""

from random import Random
from typing import Any

import networkx as nx
from mesa.discrete_space import Cell, Network
from scipy import sparse

from fmie.topology import Topology

_LARGEST_SPRING_LAYOUT = 300


class MemorySpace(Network):
    """A cell for each memory. Each node of `G` has the attribute "name"."""

    def __init__(self, topology: Topology, links: sparse.csr_array, random: Random) -> None:
        self._links, self._weights = links, _both_ways(links)
        graph = nx.from_scipy_sparse_array(self._weights)
        nx.set_node_attributes(graph, dict(enumerate(topology.names)), "name")
        small = len(graph) <= _LARGEST_SPRING_LAYOUT
        layout = nx.spring_layout(graph, seed=0) if small else nx.circular_layout(graph)
        super().__init__(graph, random=random, layout=layout)
        self._positions = topology.positions

    def __getitem__(self, key: Any) -> Cell:
        return super().__getitem__(self._positions[key] if isinstance(key, str) else key)

    def follow(self, links: sparse.csr_array) -> None:
        """Take on other links. It is done in place, because a renderer keeps the graph that it was given."""
        if links is self._links:
            return
        weights = _both_ways(links)
        changed = sparse.triu(weights != self._weights).tocoo()
        for first, second in zip(changed.row.tolist(), changed.col.tolist(), strict=True):
            if weight := float(weights[first, second]):
                self.add_connection(self[first], self[second])
                self.G.edges[first, second]["weight"] = weight
            else:
                self.remove_connection(self[first], self[second])
        self._links, self._weights = links, weights


def _both_ways(links: sparse.csr_array) -> sparse.csr_array:
    """A matrix of rates may have calls one way only."""
    return links.maximum(links.T).tocsr()
