"""What the page is given to draw."""

import json
import tomllib

import matplotlib as mpl
import numpy as np
import pytest

import fmie
from fmie.dashboard.board import COLOURINGS, Board
from fmie.dashboard.choices import OWN, choices_of, chosen_value
from fmie.dashboard.curves import MOST_CURVES, MOST_SAMPLES
from fmie.dashboard.neighbourhood import find, suggestions
from fmie.dashboard.picture import frame_of, scene_of


def drawn(board):
    return [memory["name"] for memory in scene_of(board)["memories"]]


def watched(board):
    return {curve["name"]: curve["colour"] for curve in frame_of(board)["chart"]["curves"]}


@pytest.mark.parametrize("colouring", COLOURINGS)
def test_values_are_the_models_and_colours_are_those_of_the_key(board_of, colouring):
    board, model = board_of(), fmie.MemoryNetwork("priming")
    board.speed = 20
    board.step()
    model.run_until(2)
    board.colour_by(colouring)
    frame = frame_of(board)
    need = np.array([model.need, model.baseline_need])
    expected = {"need": need, "ratio": need / need[1], "age": np.array([model.ages, model.baseline_ages])}
    assert drawn(board) == list(model.topology.names)
    np.testing.assert_allclose(np.array(frame["values"], float), expected[colouring], rtol=5e-3)

    stretch = np.asarray if colouring == "age" else np.log
    places, labels = zip(*frame["key"]["ticks"], strict=True)
    place_of = np.polynomial.Polynomial.fit(stretch(np.array(labels, float)), places, 1)
    colours = mpl.colormaps[board.colour_scale.quantity.colours](place_of(stretch(expected[colouring])))
    np.testing.assert_allclose(
        mpl.colors.to_rgba_array(np.ravel(frame["colours"])), colours.reshape(-1, 4), atol=0.03
    )
    assert [drawn(board)[place] for place in frame["latest"][0]] == ["dog"]


def test_a_long_run_keeps_its_layout_and_nearly_its_key_and_frames_do_not_grow(board_of):
    board = board_of("everyday")
    scene, keys, sizes = board.scene, [], []
    for step in range(3 * MOST_SAMPLES):
        board.step()
        if step % 20 == 0:
            frame = frame_of(board)
            keys.append(str(frame["key"]))
            sizes.append(len(json.dumps(frame, allow_nan=False)))
    assert board.scene is scene and len(set(keys)) <= 4
    assert len(board.curves.times) == MOST_SAMPLES
    assert sizes[-1] < 1.1 * sizes[len(sizes) // 2]


def test_a_lexicon_shows_the_neighbourhood_of_what_was_used(board_of, lexicon):
    board = board_of(lexicon | {"uses": {"script": [{"memory": "word300", "time": 0.01}]}})
    graph = board.session.settings.topology.to_networkx()
    for name in ("word100", "male"):
        board.use(name)
        assert {name, *graph[name]} < set(drawn(board)) and len(drawn(board)) < 30
        assert name in watched(board) and name in scene_of(board)["note"]
    board.step()
    assert "word300" in drawn(board) and "male" not in drawn(board)
    before = board.to_toml()
    board.show("word500")
    assert "word500" in drawn(board) and board.to_toml() == before
    assert watched(board).keys() - set(graph["word500"]) == {"word100", "male", "word500"}
    scene = board.scene
    board.watch("word501")
    assert board.scene is scene and "word501" in watched(board)


def test_any_word_is_found_as_itself(board_of, lexicon):
    topology = board_of(lexicon).session.settings.topology
    assert [find(topology, name) for name in topology.names] == list(range(600))
    assert topology.names[find(topology, " MALE ")] == "male"
    assert suggestions(topology, "Male") == ["male", "female"]
    assert suggestions(topology, "word59")[0] == "word59"
    with pytest.raises(fmie.InputError, match="Did you mean"):
        find(topology, "POLISH")


def test_a_memory_without_links_can_be_shown(board_of, lexicon):
    graph = fmie.load_topology(lexicon["topology"]["source"]).to_networkx()
    graph.add_node("alone")
    board = board_of({"topology": {"source": graph}})
    board.use("alone")
    assert drawn(board) == ["alone"] and frame_of(board)["latest"] == [[0], [0]]


def test_curves_keep_their_colours_as_others_come_and_go(board_of):
    board = board_of()
    for name in drawn(board):
        before = watched(board)
        board.watch(name)
        after = watched(board)
        assert name in after and len(set(after.values())) == len(after) <= MOST_CURVES
        assert all(after[other] == before[other] for other in after.keys() & before.keys())
    for name in watched(board):
        board.unwatch(name)
    board.step()
    board.change("meetings.rule", "pull")
    assert watched(board) == {} and not board.refused


def test_cuts_and_new_links_show_on_the_graph_and_the_time_axis(board_of):
    board = board_of("priming", {"interventions": [{"time": 0.2, "link": [["cat", "dog"]]}]})
    board.step()
    board.toggle_link("dog", "barks")
    board.step()
    frame, names = frame_of(board), drawn(board)
    assert [[{names[end] for end in pair} for pair in frame[kind]] for kind in ("cut", "added")] == [
        [{"dog", "barks"}],
        [{"dog", "cat"}],
    ]
    assert frame["chart"]["marks"] == [(pytest.approx(0.005), "cut"), (pytest.approx(0.01), "link")]


def test_reset_keeps_the_settings_and_forgets_what_was_done(board_of):
    board = board_of()
    board.step()
    board.use("meows")
    board.toggle_link("dog", "barks")
    board.set_rate(50.0)
    board.change("meetings.rule", "pull")
    again = Board(board)
    now, start = (fmie.Scenario.from_table(tomllib.loads(each.to_toml())) for each in (again, board_of()))
    assert now == start.changed({"meetings.rate": 50, "meetings.rule": "pull"})
    assert (again.session.time, frame_of(again)["cut"]) == (0, [])
    assert watched(again).keys() == watched(board).keys()


def test_the_inputs_offer_the_scenarios_own_values(board_of):
    weights = dict.fromkeys(fmie.load_topology("cat-dog").names, 2.0)
    board = board_of("priming", {"memory.prior": weights, "meetings.rate": 3.3})
    board.change("memory.prior", "uniform")
    board.set_rate(0.0)
    choices = choices_of(board)
    assert 3.3 in choices.rates and OWN in choices.lists["memory.prior"][1]
    board.change("memory.prior", chosen_value(board.session.settings, "memory.prior", OWN))
    assert board.session.live.setup.scenario.memory.prior == weights
