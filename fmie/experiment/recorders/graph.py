"""The starting graph, so that a result can be drawn without its input files."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from fmie.experiment.recording import Recorder
from fmie.process.wiring import entries
from fmie.results.variables import labelled
from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import cached_kernel


class Graph(Recorder):
    """Records `pagerank`, `prior_weight`, `component`, `end_component` and the `link_` variables."""

    def variables(self) -> dict[str, Any]:
        topology, links = self.setup.topology, self.setup.topology.connectivity
        pairs, weights = np.empty((2, topology.link_count), np.int32), np.empty(topology.link_count)
        _list_links(links.indptr, links.indices, links.data, pairs, weights)
        arrays = {
            "pagerank": topology.pagerank.copy(),
            "component": topology.component.copy(),
            "link_source": pairs[0],
            "link_target": pairs[1],
            "link_weight": weights,
        }
        if self.setup.prior_weights is not None:
            arrays["prior_weight"] = self.setup.prior_weights.copy()
        if self.setup.has_matrix:
            arrays["link_rate"], arrays["link_rate_back"] = (
                entries(topology.links, *ends) for ends in (pairs, pairs[::-1])
            )
        if self.setup.scenario.interventions and not self.setup.scenario.meetings.learning:
            arrays["end_component"] = connected_components(
                self.setup.listed_at(self.setup.duration), directed=False
            )[1]
        return labelled(arrays)


@cached_kernel(boundscheck=True)
def _list_links(offsets: Ints, neighbours: Ints, data: Floats, pairs: Ints, weights: Floats) -> None:
    """The upper triangle. scipy's `triu` takes longer than a use takes to cross the graph."""
    link = 0
    for memory in range(len(offsets) - 1):
        for position in range(offsets[memory], offsets[memory + 1]):
            if neighbours[position] > memory:
                pairs[0, link], pairs[1, link], weights[link] = memory, neighbours[position], data[position]
                link += 1
