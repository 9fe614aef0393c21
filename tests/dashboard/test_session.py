"""What was done by hand, against `fmie.run` on the scenario that is downloaded."""

import tomllib

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import fmie
from fmie.dashboard.picture import frame_of
from fmie.scenario.rules import RULES

NAMES = ["dog", "cat", "barks", "has fur"]
ACTIONS = st.one_of(
    st.tuples(st.just("step")),
    st.tuples(st.just("step")),
    st.tuples(st.sampled_from(["use", "watch"]), st.sampled_from(NAMES)),
    st.tuples(st.just("toggle_link"), st.just("dog"), st.sampled_from(NAMES[2:])),
    st.tuples(st.just("set_rate"), st.sampled_from([0.0, 2.0, 50.0])),
    st.tuples(st.just("change"), st.just("meetings.rule"), st.sampled_from(list(RULES))),
    st.tuples(st.just("change"), st.just("meetings.coupling"), st.sampled_from([0.0, 0.5, 1.0])),
    st.tuples(st.just("change"), st.just("memory.prior"), st.sampled_from(["uniform", "pagerank"])),
    st.tuples(st.just("change"), st.just("preset"), st.sampled_from(["words", "slides"])),
)


def steps(board, count):
    for _ in range(count):
        board.step()
    return board


def assert_replays(board, folder):
    (folder / "session.toml").write_text(board.to_toml(), encoding="utf-8")
    result = fmie.run(folder / "session.toml", jobs=1)
    live, everyone = board.session.live, np.arange(result.sizes["memory"])
    now = result.sel(time=board.session.time)
    for side, network in enumerate((True, False)):
        np.testing.assert_allclose(now["age"][side], live.ages(network), rtol=1e-12)
        np.testing.assert_allclose(now["need"][side], live.needs(network, everyone), rtol=1e-6)
    return result


@settings(max_examples=15, phases=[Phase.generate])
@given(st.sampled_from(["priming", "everyday", "consensus"]), st.lists(ACTIONS, min_size=5, max_size=25))
def test_any_session_replays_to_its_values_and_its_curves(board_of, tmp_path_factory, scenario, actions):
    board = board_of(scenario)
    board.speed = 5
    for action, *arguments in actions:
        getattr(board, action)(*arguments)
        assert not board.refused or (scenario, arguments) == ("everyday", ["preset", "words"]), board.notice
    result = assert_replays(board, tmp_path_factory.mktemp("replay"))
    framed = np.isin(board.curves.times.round(9), result["time"].values.round(9))
    assert framed.all() or "preset" in str(actions)  # which changes the length of a step
    need = result["need"].sel(time=board.curves.times[framed], method="nearest")
    expected = need.isel(memory=list(board.curves.colours)).transpose("condition", "memory", "time")
    np.testing.assert_allclose(board.curves.values[..., framed], expected, rtol=1e-6)


@pytest.mark.parametrize("name", list(fmie.scenario.bundled_scenarios()))
def test_each_bundled_scenario_replays_before_and_after_its_end(board_of, tmp_path, name):
    board = board_of(name)
    assert_replays(board, tmp_path)
    board.use("0" if "0" in board.session.settings.topology.names else "cat")
    board.speed = round(1.1 * board.session.settings.setup.duration / board.session.tick)
    assert not board.refused
    assert_replays(steps(board, 1), tmp_path)


def test_a_log_and_a_weighted_graph_replay_from_another_folder(board_of, lexicon, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "uses.csv").write_text("date,memory\n2024-01-01,male\n2024-01-02,female\n2024-03-01,male\n")
    board = steps(board_of(lexicon | {"uses": {"log": "uses.csv"}}), 3)
    before = board.session.live.links.connectivity
    board.toggle_link("female", "Polish")
    steps(board, 3).toggle_link("female", "Polish")
    assert (board.session.live.links.connectivity != before).nnz == 0
    board.use("</script>")
    (tmp_path / "downloads").mkdir()
    monkeypatch.chdir(tmp_path / "downloads")
    assert_replays(steps(board, 9), tmp_path / "downloads")


def test_a_matrix_of_rates_can_be_scaled_and_cut(board_of, tmp_path):
    board = board_of({"meetings": {"matrix": [[0, 0, 1], [2, 0, 0], [1, 0, 0]]}})
    board.set_rate(2.0)
    board.use("0")
    for pair in ("01", "02", "02"):
        steps(board, 3).toggle_link(*pair)
        assert not board.refused
    assert frame_of(board)["cut"] == [[0, 1]]
    board.toggle_link("0", "1")
    assert "only Reset" in board.notice
    assert_replays(steps(board, 3), tmp_path)
    assert board.session.restarted().rate == 2


def test_links_that_are_learned_show_and_replay(board_of, tmp_path):
    board = board_of("priming", {"meetings.learning": 1})
    steps(board, 3).use("meows")
    assert len(frame_of(board)["added"]) == 1
    assert_replays(steps(board, 20), tmp_path)


def test_uses_that_run_away_stop_the_run_with_the_reason(board_of):
    board = board_of("thought", {"uses.limit": 2})
    board.speed = 2000
    board.step()
    assert not board.running and "uses.limit" in frame_of(board)["notice"]


def test_keys_that_can_no_longer_act_stay_out_of_the_download(board_of, tmp_path):
    changes = {"meetings.tolerance": 0.01, "uses.environment": "steady", "uses.until": 15}
    board = steps(board_of("average", changes), 2)
    board.change("meetings.rule", "min")
    assert_replays(board, tmp_path)


@pytest.mark.parametrize(
    ("key", "value"), [("meetings.rule", "voter"), ("meetings.coupling", 0.5), ("memory.prior", "uniform")]
)
def test_a_setting_holds_from_the_start(board_of, key, value):
    late, early, never = board_of(), board_of("priming", {key: value}), board_of()
    for board in (late, early, never):
        steps(board, 10).use("cat")
        steps(board, 20)
    late.change(key, value)
    np.testing.assert_allclose(late.curves.values, early.curves.values, rtol=1e-6)
    assert not np.allclose(late.curves.values, never.curves.values, rtol=1e-3)


def test_a_preset_is_taken_whole_and_the_scenarios_own_values_come_back(board_of, tmp_path):
    board = steps(board_of(), 5)
    start = board.curves.values
    board.set_rate(50.0)
    board.change("preset", "words")
    now, words = board.session.live.setup.scenario, fmie.load_scenario({"preset": "words"})
    assert (now.memory, now.meetings, now.interventions) == (words.memory, words.meetings, ())
    assert board.session.rate == words.meetings.per_memory
    board.set_rate(0.5)
    assert board.session.rate == 0.5 == board.session.restarted().settings.setup.scenario.meetings.per_memory
    assert_replays(steps(board, 5), tmp_path)
    board.change("preset", "slides")
    assert board.session.rate == 5
    np.testing.assert_allclose(board.curves.values[..., :6], start, rtol=1e-6)


def test_a_rate_holds_from_now_on_and_only_the_last_of_a_drag_is_kept(board_of):
    board = steps(board_of(), 10)
    meetings, past = board.session.live.counter("meetings"), board.curves.values
    for rate in (2.0, 1.0, 0.0):
        board.set_rate(rate)
    assert steps(board, 10).session.live.counter("meetings") == meetings > 0
    np.testing.assert_array_equal(board.curves.values[..., :11], past)
    assert [(each["time"], each["rate"]) for each in tomllib.loads(board.to_toml())["interventions"]] == [
        (1, 0)
    ]


def test_a_cut_stops_the_news(board_of):
    board = board_of()
    board.toggle_link("barks", "dog")
    ages = steps(board, 200).session.live.ages(network=True)
    assert dict(zip(board.session.settings.topology.names, ages, strict=True)) == (
        dict.fromkeys(board.session.settings.topology.names, 20) | {"barks": 120}
    )


@pytest.mark.parametrize(
    ("changes", "action", "words"),
    [
        ({}, ("use", "dgo"), "Did you mean 'dog'"),
        ({}, ("toggle_link", "cat", "dog"), "no link between 'cat' and 'dog'"),
        ({"meetings.adoption": "use"}, ("change", "meetings.coupling", 0.5), "coupling must be 1"),
        (
            {"uses.environment": "walk", "topology.source": "ring:200", "uses.script": []},
            ("change", "preset", "words"),
            "minutes to show",
        ),
        ({"memory.age": 0, "uses.script": []}, ("use", "dog"), "Step first"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(board_of, changes, action, words):
    board = board_of("priming", changes)
    before = board.to_toml()
    getattr(board, action[0])(*action[1:])
    assert board.refused and words in board.notice
    assert board.to_toml() == before
