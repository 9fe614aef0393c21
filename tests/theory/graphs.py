"""Graphs and scenarios that the theory tests share."""

import networkx as nx
import numpy as np

import fmie


def uneven_graph(size=8, seed=3):
    """Connected, with unequal degrees and weights that span a factor of twenty."""
    graph = nx.barabasi_albert_graph(size, 2, seed=seed)
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {link: 20 ** rng.random() for link in graph.edges}, "weight")
    return graph


def scenario(source, used=None, **changes):
    """Fast meetings and no need. Keys are dotted, with __ for the dot."""
    table = {"topology": {"source": source}, "meetings": {"rate": 50}, "record": ["age"], "frames": 2}
    if used is not None:
        table["uses"] = {"script": [{"memory": used, "time": 0}]}
    return fmie.load_scenario(table, {key.replace("__", "."): value for key, value in changes.items()})
