"""The Mesa face."""

import mesa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from process import twin

import fmie

BUSY = {"uses__environment": "walk", "memory__b": 20, "memory__age": 10, "meetings__rate": 5, "duration": 12}


@pytest.fixture(scope="module")
def busy_result():
    return fmie.run(twin.scenario(**BUSY, frames=49))


@given(stops=st.lists(st.integers(0, 48), max_size=6))
def test_the_model_is_replicate_0_however_it_is_stepped(busy_result, stops):
    model = fmie.MemoryNetwork(twin.scenario(**BUSY))
    for frame in [*sorted(stops), 48]:
        model.run_until(frame / 4)
        expected = busy_result.isel(time=frame)
        np.testing.assert_array_equal([memory.age for memory in model.agents], expected.age[0])
        np.testing.assert_array_equal([memory.baseline_age for memory in model.agents], expected.age[1])
        np.testing.assert_allclose([memory.need for memory in model.agents], expected.need[0], rtol=1e-9)
        np.testing.assert_allclose(
            [memory.baseline_need for memory in model.agents], expected.need[1], rtol=1e-9
        )
    assert model.meetings == busy_result.meetings.item()


def test_steps_last_one_time_unit_and_the_model_runs_to_its_duration():
    model = fmie.MemoryNetwork(twin.scenario(duration=7))
    model.step()
    model.run_for(1.5)
    assert (model.time, model.steps, model["a"].age, model.running) == (2.5, 2, 102.5, True)
    model.run_model()
    assert model.time == 7


def test_the_model_can_stop_at_consensus():
    model = fmie.MemoryNetwork(
        twin.scenario([(0, "a"), (30, "e")], meetings__rate=50, stop_at_consensus=True)
    )
    model.run_model()
    assert 30 < model.consensus_time <= model.time < model.consensus_time + 1


def test_all_ways_to_cue_equal_a_script():
    options = {"meetings__rate": 20, "duration": 10}
    scripted = fmie.MemoryNetwork(twin.scenario([(0, "a"), (2.5, "e"), (4.25, "b"), (6, "d")], **options))
    model = fmie.MemoryNetwork(twin.scenario(**options))
    model["a"].use()
    model.schedule_event(model["e"].use, at=2.5)
    model.cue("b", at=4.25)
    model.run_until(6)
    model.cue("d")
    assert model["d"].age == 0
    for each in (model, scripted):
        each.run_until(10)
    assert [memory.history for memory in model] == [memory.history for memory in scripted]
    np.testing.assert_array_equal(model.need, scripted.need)


def test_a_use_shows_in_need_at_once():
    model = fmie.MemoryNetwork(twin.scenario(memory__prior="uniform"))
    assert model["a"].need == pytest.approx(fmie.need([], 100))
    model["a"].use()
    assert model["a"].need == model["a"].baseline_need == pytest.approx(fmie.need([100], 100))


def test_a_meeting_by_hand_passes_on_the_exact_time():
    model = fmie.MemoryNetwork(twin.scenario([(0.1, "f")], meetings__rate=0))
    model.run_until(7.3)
    model["g"].meet(model["f"])
    assert model["g"].history == [(0.1, "revival", 7.3, "f")]
    assert model.consensus_time == 7.3
    assert model["g"].need > model["g"].baseline_need


def test_agent_sets_and_the_data_collector_work(busy_result):
    class Collecting(fmie.MemoryNetwork):
        def __init__(self, scenario):
            super().__init__(scenario)
            self.collector = mesa.DataCollector({"agreement": "agreement"}, {"name": "name", "need": "need"})

        def step(self):
            self.collector.collect(self)

    model = Collecting(twin.scenario(**BUSY))
    model.run_for(12)
    expected = busy_result.sel(condition="network", time=range(1, 13))
    np.testing.assert_allclose(
        model.collector.get_agent_vars_dataframe().need.unstack(), expected.need, rtol=1e-9
    )
    np.testing.assert_array_equal(model.collector.get_model_vars_dataframe().agreement, expected.agreement)
    assert model.agents.sort("need").to_list()[0].name == expected.need[-1].idxmax().item()
    model.agents.select(lambda memory: memory.name in "ab").shuffle_do("use")
    assert [age == 0 for age in model.agents.get("age")] == [True] * 2 + [False] * 6


def test_the_space_holds_the_agents_and_follows_the_links():
    model = fmie.MemoryNetwork(twin.scenario())

    def around(name):
        assert set(model[name].cell.neighborhood.agents) == set(model[name].neighbors)
        return {memory.name for memory in model[name].neighbors}

    assert around("c") == set("abd")
    model.cut("c", "a")
    model.link("c", "h")
    model["d"].remove()
    assert around("c") == set("bh")
    assert len(model.agents) == len(list(model.space.all_cells.agents)) == 7


def test_interventions_from_python_equal_those_of_a_scenario():
    planned = [{"time": 2, "cut": [["a", "c"]]}, {"time": 3.5, "link": [["e", "f", 2]]}]
    planned += [{"time": 5, "rate": 20}, {"time": 8, "silence": ["b"]}]
    result = fmie.run(twin.scenario(**BUSY, interventions=planned))
    model = fmie.MemoryNetwork(twin.scenario(**BUSY))
    model.silence("b", at=8)
    model.cut("a", "c", at=2)
    model.run_until(3.5)
    model.link("e", "f", 2)
    model.run_until(5)
    model.set_rate(20)
    model.run_until(12)
    np.testing.assert_array_equal(model.ages, result.age[0, -1])
    assert model.meetings == result.meetings.item()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda model: model["z"], "no memory 'z'"),
        (lambda model: model.cue("a", at=1), "not before the present"),
        (lambda model: model.cut("a", "e"), "no link"),
        (lambda model: model.set_rate(-1), "rate"),
        (lambda model: model.silence("a", at=1), "not before the present"),
        (lambda model: setattr(model["a"], "age", -1), "finite number"),
        (lambda model: model["a"].need, "record"),
        (lambda model: model["a"].history, "record"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(action, message):
    model, untouched = (fmie.MemoryNetwork(twin.scenario(**BUSY, record=[])) for _ in range(2))
    model.run_until(2)
    with pytest.raises(fmie.InputError, match=message):
        action(model)
    for each in (model, untouched):
        each.run_until(12)
    np.testing.assert_array_equal(model.ages, untouched.ages)
