"""Layout, labels and the selection of memories."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

import fmie
from fmie.plots import View, plot_graph
from fmie.plots.drawing.layout import CANVAS
from fmie.plots.drawing.scene import build_scene
from fmie.plots.drawing.view import Viewpoint


def scene_of(graph, names=None, seed=0):
    weights = nx.to_scipy_sparse_array(graph, dtype=float)
    weights.indices, weights.indptr = weights.indices.astype("i4"), weights.indptr.astype("i4")
    return build_scene(np.arange(len(graph)), names or list(map(str, graph)), weights, "", seed)


@pytest.mark.parametrize(("seed", "inches"), [(0, 3), (0, 9), (1, 5), (2, 5)])
def test_cat_dog_shows_every_label_without_overlap_at_any_size(primed, seed, inches):
    ax = Figure(figsize=(inches, inches), dpi=200).add_subplot()
    FigureCanvasAgg(plot_graph(View(primed, seed=seed), ax=ax)).draw()
    labels = [text for text in ax.texts if text.get_text()]
    assert sorted(text.get_text() for text in labels) == sorted(primed["memory"].values)
    boxes = [text.get_window_extent() for text in labels]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@settings(max_examples=15)
@given(st.integers(1, 70), st.floats(0, 0.3), st.integers(1, 40), st.integers(0, 99))
def test_labels_of_any_graph_are_on_the_canvas_and_clear_of_all_else(count, density, length, seed):
    names = [f"{'w' * (i * length % 31)}{i}" for i in range(count)]
    scene = scene_of(nx.gnp_random_graph(count, density, seed), names)
    assert ((scene.position >= 0) & (scene.position <= CANVAS)).all()
    for i in scene.labelled:
        centre, half = scene.label_centre[i], scene.label_half[i]
        assert (centre - half >= 0).all() and (centre + half <= CANVAS).all()
        for j in set(range(count)) - {i}:
            assert not (abs(centre - scene.label_centre[j]) < half + scene.label_half[j]).all()
            assert not (abs(centre - scene.position[j]) < half + scene.radius).all()


@pytest.mark.parametrize("graph", [nx.grid_2d_graph(8, 8), nx.cycle_graph(30), nx.balanced_tree(2, 4)])
def test_near_in_links_is_near_on_the_page(graph):
    links_apart = squareform(nx.floyd_warshall_numpy(graph))
    assert spearmanr(pdist(scene_of(graph).position), links_apart).statistic > 0.8


def test_the_layout_depends_on_the_graph_and_the_seed_alone(primed, lesioned):
    position = Viewpoint(primed).scene.position
    np.testing.assert_array_equal(Viewpoint(lesioned).scene.position, position)
    assert not np.allclose(Viewpoint(primed, seed=1).scene.position, position)


def test_a_dense_graph_says_that_links_are_left_out():
    scene = scene_of(nx.complete_graph(80))
    assert len(scene.links) == 2000
    assert "2,000 of the 3,160 links" in scene.note


def test_a_large_graph_shows_a_stated_selection_round_the_use(large):
    view = Viewpoint(large)
    drawn = set(view.scene.memories)
    graph = nx.Graph(zip(large["link_source"].values, large["link_target"].values, strict=True))
    peaks = (large["need"][0] / large["need"][1]).max("time").values
    assert {700, *graph[700], *np.argsort(-peaks)[:10]} <= drawn
    assert len(drawn) < 90
    assert f"{len(drawn)} of 1,200 memories" in view.scene.note
    links = {frozenset(pair) for pair in view.scene.memories[view.scene.links]}
    assert links == set(map(frozenset, graph.subgraph(drawn).edges))


def test_with_uses_everywhere_the_selection_is_the_most_affected():
    result = fmie.run(
        {"topology": {"source": "ring:600"}, "uses": {"environment": "steady"}, "duration": 20, "frames": 5}
    )
    scene = Viewpoint(result).scene
    peaks = (result["need"][0] / result["need"][1]).max("time").values
    assert set(np.argsort(-peaks, kind="stable")[:28]) <= set(scene.memories)
    assert "the 28 that stood out most" in scene.note


def test_chosen_memories_are_drawn_and_no_others(primed):
    view = Viewpoint(primed, ["dog", "barks", "cat"])
    assert sorted(view.scene.labels) == ["barks", "cat", "dog"]
    assert len(view.scene.links) == 1
    assert "3 of 22" in view.scene.note


def test_cut_and_added_links_are_marked_from_their_time_on(lesioned):
    view = Viewpoint(lesioned)
    states = [view.rewirings[view.rewiring_at(frame)] for frame in range(6)]
    assert [(len(s.crosses), len(s.added)) for s in states] == [(0, 0)] * 2 + [(1, 0)] * 2 + [(2, 1)] * 2
    where = dict(zip(view.scene.labels, view.scene.position, strict=True))
    np.testing.assert_allclose(states[2].crosses[0], (where["dog"] + where["has fur"]) / 2)
