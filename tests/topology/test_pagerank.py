import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fmie import load_topology


def plain_pagerank(links, damping):
    """The definition, with dense matrices. Damping 1 is the limit of the lazy walk from a uniform start."""
    walk = np.where(links.any(axis=1, keepdims=True), links > 0, 1.0)
    walk /= walk.sum(axis=1, keepdims=True)
    lazy = (np.eye(len(walk)) + damping * walk + (1 - damping) / len(walk)) / 2
    for _ in range(45):
        lazy = lazy @ lazy
        lazy /= lazy.sum(axis=1, keepdims=True)
    return lazy.mean(axis=0)


@settings(max_examples=200)
@given(
    st.integers(1, 14),
    st.integers(0, 30),
    st.booleans(),
    st.sampled_from([0, 0.5, 0.85, 0.999, 1]),
    st.integers(0, 999),
)
def test_any_small_graph_matches_the_definition(size, links, directed, damping, seed):
    graph = nx.gnm_random_graph(size, links, seed=seed, directed=directed)
    expected = plain_pagerank(nx.to_numpy_array(graph), damping)
    np.testing.assert_allclose(load_topology(graph, damping=damping).pagerank, expected, atol=1e-9)


def test_weights_and_repeats_do_not_count():
    plain = nx.gnm_random_graph(40, 120, seed=2, directed=True)
    weighted = nx.MultiDiGraph(plain)
    weighted.add_weighted_edges_from([(a, b, a + 1) for a, b in plain.edges] + [(0, 0, 5)])
    expected = list(nx.pagerank(plain, tol=1e-13, max_iter=500).values())
    np.testing.assert_allclose(load_topology(weighted).pagerank, expected, rtol=1e-8)


@pytest.mark.parametrize("damping", [0.85, 0.99, 0.999999, 1])
def test_the_hub_of_a_star_has_its_closed_form(damping):
    hub = (damping + (1 - damping) / 5000) / (1 + damping)
    assert load_topology("star:5000", damping=damping).pagerank[0] == pytest.approx(hub, rel=1e-8)


def test_a_periodic_directed_graph_at_damping_1():
    graph = nx.DiGraph([(0, 1), (1, 2), (2, 0), (1, 3), (3, 0), (4, 0)])
    np.testing.assert_allclose(
        load_topology(graph, damping=1).pagerank, [1 / 3, 1 / 3, 1 / 6, 1 / 6, 0], atol=1e-12
    )


@pytest.mark.parametrize(("directed", "damping"), [(True, 1), (True, 0.9999), (False, 0.9999)])
def test_iterative_solvers_agree_with_the_definition(monkeypatch, directed, damping):
    monkeypatch.setattr("fmie.topology.pagerank._SLIGHT_FACTORING_WORK", 0)
    monkeypatch.setattr("fmie.topology.pagerank._MOST_FACTORING_WORK", 0)
    graph = nx.gnm_random_graph(100, 400, seed=3, directed=directed)
    nx.add_path(graph, [0, *range(100, 200), 1])
    expected = plain_pagerank(nx.to_numpy_array(graph), damping)
    np.testing.assert_allclose(
        load_topology(graph, damping=damping).pagerank, expected, rtol=1e-6, atol=1e-12
    )
