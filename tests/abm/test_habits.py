"""What Mesa's users do with any model."""

import copy
import math
import pickle

import mesa
import networkx as nx
import numpy as np
import pytest
from abm.test_own_rules import Counting, smaller
from abm.test_saving import assert_same_future, started
from process import twin

import fmie
from fmie.process import simulation


class Watched(fmie.MemoryNetwork):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.datacollector = mesa.DataCollector({"time": "time", "meetings": "meetings"})

    def step(self):
        self.datacollector.collect(self)


def repickled(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, repickled])
@pytest.mark.parametrize("options", [{}, {"memory_class": Counting}, {"meetings__rule": smaller}])
def test_a_copy_goes_on_to_the_same_numbers_by_itself(duplicate, options):
    model = started(**options)
    model.schedule_event(model["c"].use, at=7.25)
    assert model["a"].need > 0
    assert model["a"].cell.agents == [model["a"]]
    other = duplicate(model)
    other.run_until(8)
    assert (model.time, other["c"].baseline_age) == (5.5, 0.75)
    assert_same_future(model, other)
    assert other["a"].cell.agents == [other["a"]]


@pytest.mark.parametrize("trouble", [KeyboardInterrupt, ZeroDivisionError])
def test_steps_go_on_after_trouble_among_the_meetings(trouble):
    class Failing(fmie.Memory):
        def meet(self, other):
            if troubles:
                raise troubles.pop()

    troubles = [trouble]
    model = Watched(twin.scenario(meetings__rate=50, duration=4), memory_class=Failing)
    with pytest.raises(trouble):
        model.run_model()
    model.run_model()
    assert model.datacollector.model_vars["time"] == [1, 2, 3, 4]


def test_run_model_ends_on_the_last_frame_of_a_run():
    scenario = twin.scenario([(0, "a")], duration=2.5, meetings__rate=20)
    model = fmie.MemoryNetwork(scenario)
    model.run_model()
    np.testing.assert_array_equal(model.ages, fmie.run(scenario).age[0, -1])


def test_batch_run_gives_each_model_its_seed():
    scenario = twin.scenario(duration=3, meetings__rate=1000)
    rows = mesa.batch_run(Watched, {"scenario": [scenario]}, rng=[4, 5], display_progress=False)
    runs = [fmie.run(fmie.load_scenario(scenario, {"seed": seed})) for seed in (4, 5)]
    assert [row["meetings"] for row in rows] == [run.meetings.item() for run in runs]


def test_the_clock_only_moves_on_to_a_finite_time():
    model = fmie.MemoryNetwork(twin.scenario())
    model.run_until(5)
    for time in (math.inf, math.nan):
        with pytest.raises(fmie.InputError, match="Give a finite time"):
            model.run_until(time)
    with pytest.raises(fmie.InputError, match="make a new model"):
        model.time = 0
    assert model["a"].age == 105


def test_agents_and_nodes_stand_for_their_names():
    model = fmie.MemoryNetwork({"topology": {"source": nx.grid_2d_graph(2, 2)}})
    corner = model[0, 0]
    assert ((0, 0) in model, corner in model, (0, 2) in model) == (True, True, False)
    model.cut(corner, (0, 1))
    model.link((1, 1), corner)
    model.cue(corner)
    assert ([memory.name for memory in corner.neighbors], corner.age) == (["(1, 0)", "(1, 1)"], 0)


def test_other_agents_may_join_the_model():
    model = fmie.MemoryNetwork(twin.scenario())
    mesa.Agent(model)
    assert len(list(model.space.agents)) == 8


def test_planning_and_removing_do_not_rewire_again_and_again(monkeypatch):
    rewirings, rewire = [], simulation.rewire
    monkeypatch.setattr(simulation, "rewire", lambda *arguments: rewirings.append(1) or rewire(*arguments))
    model = fmie.MemoryNetwork({"topology": {"source": "ring:30"}})
    for memory in range(20):
        model.cut(memory, memory + 1, at=memory + 1)
    assert len(rewirings) == 20
    for time in (0.5, 30):
        with pytest.raises(fmie.InputError, match="no link between '3' and '4'"):
            model.cut(3, 4, at=time)
    model.run_until(25)
    rewirings.clear()
    model.remove_all_agents()
    assert (len(rewirings), len(model.agents), model.space.G.size()) == (2, 0, 0)


def test_save_makes_its_folder_and_never_takes_the_place_of_one(tmp_path):
    model = fmie.MemoryNetwork(twin.scenario())
    model.save(tmp_path / "new" / "model.npz")
    assert fmie.MemoryNetwork.load(tmp_path / "new" / "model.npz").time == 0
    with pytest.raises(fmie.InputError, match="is a folder"):
        model.save(tmp_path / "new", overwrite=True)
    with pytest.raises(fmie.InputError, match="is not a file"):
        fmie.MemoryNetwork.load(tmp_path / "new")


def test_a_save_that_cannot_write_is_refused(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(fmie.InputError, match="Cannot write"):
        fmie.MemoryNetwork(twin.scenario()).save(tmp_path / "file" / "model.npz")


def seed_of(**options):
    return fmie.MemoryNetwork(twin.scenario(seed=7), **options).settings.seed


def test_only_an_explicit_rng_of_none_is_fresh_entropy():
    assert (seed_of(), seed_of(rng=3), seed_of(rng=np.int64(3))) == (7, 3, 3)
    assert len({seed_of(rng=None) for _ in range(3)}) == 3
    scenario = twin.scenario(duration=1, meetings__rate=1e12)
    rows = mesa.batch_run(Watched, {"scenario": [scenario]}, rng=[None] * 3, display_progress=False)
    assert len({row["meetings"] for row in rows}) > 1


@pytest.mark.parametrize(
    "kind",
    [
        np.random.default_rng,
        np.random.SeedSequence,
        np.random.MT19937,
        lambda n: [n, 5],
        lambda n: 2**100 + n,
    ],
)
def test_any_seed_that_mesa_takes_is_taken(kind):
    assert seed_of(rng=kind(1)) == seed_of(rng=kind(1)) != seed_of(rng=kind(2))


def test_a_shared_generator_gives_each_model_its_own_seed():
    rng = np.random.default_rng(0)
    assert seed_of(rng=rng) != seed_of(rng=rng)


@pytest.mark.parametrize(
    ("key", "value"), [*(("rng", each) for each in (-1, 1.5, "one", True)), ("memory_class", mesa.Agent)]
)
def test_a_bad_argument_is_refused(key, value):
    with pytest.raises(fmie.InputError, match=f"{key} must be"):
        seed_of(**{key: value})


@pytest.mark.parametrize("index", [0, 7, 99, None])
def test_a_memory_made_by_hand_is_refused_and_leaves_no_trace(index):
    model = fmie.MemoryNetwork(twin.scenario())
    with pytest.raises(fmie.InputError, match="makes its own memories"):
        Counting(model, index)
    assert (len(model.agents), model.agent_types) == (8, [fmie.Memory])


@pytest.mark.parametrize("name", ["a", "h"])
def test_a_removed_memory_leaves_the_space_and_stays_out(name):
    model = fmie.MemoryNetwork(twin.scenario())
    model.link(name, "g", at=1)
    model.cut(name, "g", at=2)
    space, memory = model.space, model[name]
    memory.remove()
    memory.remove()
    assert memory not in [*space.agents, *model.space.agents]
    model.run_until(1.5)
    assert (memory.cell, memory.neighbors) == (None, [])
    with pytest.raises(fmie.InputError, match="was removed"):
        model.link(memory, "b")


@pytest.mark.parametrize("name", ["ages", "baseline_ages", "need", "baseline_need"])
def test_a_write_to_a_reading_is_never_ignored(name):
    model = fmie.MemoryNetwork(twin.scenario())
    with pytest.raises(ValueError, match="read-only"):
        getattr(model, name)[0] = 1
    for attribute in (name, "settings", "topology"):
        with pytest.raises(AttributeError):
            setattr(model, attribute, None)


@pytest.mark.parametrize("parts", [10, 3, 7, 100])
def test_short_runs_add_up_to_the_times_of_uses_interventions_and_steps(parts):
    script = [(part / parts, "a") for part in range(1, 2 * parts + 1)]
    change = {"time": (parts - 1) / parts, "silence": ["f"]}
    model = fmie.MemoryNetwork(twin.scenario(script, duration=2, interventions=[change]))
    for part in range(1, 2 * parts + 1):
        model.run_for(1 / parts)
        assert model["a"].age == pytest.approx(0, abs=1e-14)
        assert (model.steps, bool(model["f"].neighbors)) == (part // parts, part < parts - 1)
        model.cue("h", at=part / parts)
    assert not model.running


def test_a_recurring_event_sees_the_use_of_its_moment():
    model, ages = fmie.MemoryNetwork(twin.scenario([(tenth / 10, "a") for tenth in range(31)])), []

    def look():
        ages.append(model["a"].age)

    model.schedule_recurring(look, mesa.time.Schedule(interval=0.1))
    model.run_until(3.05)
    assert ages == pytest.approx([0] * 30, abs=1e-14)


def test_a_constructor_finds_the_state_of_time_0():
    class Looking(fmie.Memory):
        def __init__(self, model, index):
            super().__init__(model, index)
            self.first_age = self.age

    model = fmie.MemoryNetwork(twin.scenario([(-2, "a")]), memory_class=Looking)
    assert (model["a"].first_age, model["b"].first_age) == (2, 100)


def test_memories_of_two_models_cannot_meet():
    first, second = (fmie.MemoryNetwork(twin.scenario()) for _ in range(2))
    with pytest.raises(fmie.InputError, match="another model"):
        first["a"].meet(second["b"])


def test_a_key_without_effect_is_refused_unless_an_own_rule_takes_it():
    scenario = {"meetings": {"tolerance": 0.1}}
    with pytest.raises(fmie.InputError, match="tolerance"):
        fmie.MemoryNetwork(scenario)
    assert fmie.MemoryNetwork(scenario, memory_class=Counting).settings.meetings.tolerance == 0.1
