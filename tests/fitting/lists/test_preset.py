import networkx as nx
import numpy as np
import pytest

import fmie
from fmie.burrell import Prior
from fmie.fitting.lists import preset
from fmie.fitting.lists.activation import spreading_activation
from fmie.fitting.lists.choices import NO_CUE
from fmie.fitting.lists.meetings import revival_gains
from fmie.fitting.lists.search import climb
from fmie.process.passage import Network, rough_chances
from fmie.process.weights import at_pace, shaped_weights


def test_options_are_what_others_said_and_this_list_has_not():
    vocabulary, choices = preset.category_of([[5, NO_CUE, 9, 7, 5], [7, 5], [7, 8]], ["a", "b", "c"])
    assert choices.person.tolist() == [0, 0, 1, 1, 2]
    assert vocabulary[choices.word[choices.chosen]].tolist() == [5, 7, 7, 5, 7]
    assert choices.cues[1].tolist() == [3, NO_CUE, 0]
    assert np.exp(choices.terms[0, :3]) == pytest.approx([1, 2, 1])


def test_diagonal_steps_follow_a_ridge():
    grid, start = {"x": range(9), "y": range(9)}, {"x": 0, "y": 0}
    assert climb(lambda x, y: x - 5 * abs(x - y), grid, start) == (start, 0)
    assert climb(lambda x, y: x - 5 * abs(x - y), grid, start, diagonal=True) == ({"x": 8, "y": 8}, 8)


def test_spreading_activation_by_hand():
    graph = fmie.load_topology(nx.path_graph(3))
    found = spreading_activation(graph, np.array([0]), power=1, retention=0.5, steps=2, balance=0)
    assert found[0] == pytest.approx([0.375, 0.5, 0.125])


def test_the_search_finds_the_balance_that_made_the_lists(monkeypatch):
    def rough(network, words):
        return np.stack([rough_chances(network, words[:, None].tolist(), words, lag) for lag in (1, 2, 3)])

    monkeypatch.setattr(preset, "reach_tables", rough)
    graph, random = fmie.load_topology(nx.barabasi_albert_graph(60, 2, seed=0)), np.random.default_rng(0)
    tables = rough(Network(at_pace(shaped_weights(graph.connectivity, 1, 1), 1)), np.arange(60))
    gains, lists = revival_gains(Prior(2, 0.5, 0.001), 0.1, 100, np.arange(1.0, 4)), []
    for _ in range(300):
        lists.append(said := [])
        for _ in range(15):
            ratio = np.ones(60)
            for lag, cue in reversed(list(enumerate(said[::-1][:3]))):
                ratio += tables[lag, cue] * (gains[lag] - ratio)
            ratio[said] = 0
            said.append(random.choice(60, p=ratio / ratio.sum()))
    categories = [preset.category_of(lists, range(300))]
    model = preset.models(graph, categories)["fmie"]
    assert preset.choose(model, categories).balance[0] >= 0.75 > model.start["balance"]
