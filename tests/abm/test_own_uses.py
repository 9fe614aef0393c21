"""A subclass's `use` sees every use."""

import copy
import pickle

import numpy as np
import pytest
from abm.test_own_rules import Counting
from process import twin

import fmie

USES = [(-3, "e"), (0, "a"), (2, "b"), (2, "f"), (2, "b")]
BUSY = {"meetings__rate": 50, "memory__b": 5, "memory__age": 10, "duration": 6}


class Noting(fmie.Memory):
    noted = ""

    def use(self):
        super().use()
        self.noted += f"{self.model.time!r} "
        assert self.age == 0
        assert self.history[-1].time == self.model.time


class Both(Noting, Counting):
    pass


@pytest.mark.parametrize("memory_class", [Noting, Both])
@pytest.mark.parametrize("environment", ["none", "steady", "burrell", "walk"])
def test_all_uses_go_through_it_with_the_same_numbers(environment, memory_class, tmp_path):
    (tmp_path / "log.csv").write_text("time,word\n0,c\n2,d\n4.5,c\n")
    options = {"uses__log": str(tmp_path / "log.csv"), "interventions": [{"time": 2, "link": [["e", "f"]]}]}
    scenario = twin.scenario(USES, uses__environment=environment, **options, **BUSY)
    plain, own = (fmie.MemoryNetwork(scenario, memory_class=each) for each in (fmie.Memory, memory_class))
    for model in (plain, own):
        model.cue("g", at=3.5)
        model.cue("h", at=0)
        model.run_until(2)
    own.save(tmp_path / "model.npz")
    loaded = fmie.MemoryNetwork.load(tmp_path / "model.npz", memory_class=memory_class)
    plain.run_until(9)
    for model in (copy.deepcopy(own), pickle.loads(pickle.dumps(own)), loaded, own):
        model.run_until(9)
        assert [memory.history for memory in model] == [memory.history for memory in plain]
        np.testing.assert_equal(
            (model.meetings, model.consensus_time), (plain.meetings, plain.consensus_time)
        )
        for memory in model:
            uses = [event.time for event in memory.history if event.kind == "use"]
            assert list(map(float, memory.noted.split())) == uses


def test_it_may_drop_a_use_change_links_and_schedule_events():
    class Learning(fmie.Memory):
        def use(self):
            if self.name == "f":
                self.model.link(self, "h")
                self.model.schedule_event(self.model["g"].use, after=0.25)
            else:
                super().use()

    model = fmie.MemoryNetwork(twin.scenario([(1.25, "f")], meetings__rate=0), memory_class=Learning)
    model.run_until(3)
    assert (model["f"].history, model["g"].age, model["h"].neighbors) == ([], 1.5, [model["f"]])


@pytest.mark.parametrize(
    "first", [lambda model: model["a"].age, lambda model: model.need, lambda m: m.step()]
)
def test_it_may_use_what_a_subclass_of_the_model_sets_up(first):
    class Telling(fmie.Memory):
        def use(self):
            self.model.told.append((self.model.time, self.name))
            super().use()

    class Listening(fmie.MemoryNetwork):
        def __init__(self):
            super().__init__(twin.scenario(USES), memory_class=Telling)
            self.told = []

    model = Listening()
    first(model)
    assert model.told == USES[:2]


def test_after_an_error_in_it_the_other_uses_still_come():
    class Failing(fmie.Memory):
        def use(self):
            if self.name == "f":
                self.model.step()
            super().use()

    model = fmie.MemoryNetwork(twin.scenario(USES), memory_class=Failing)
    with pytest.raises(fmie.InputError, match=r"inside Memory\.use"):
        model.run_until(2)
    model.run_until(2)
    assert (model.steps, [event.kind for event in model["b"].history].count("use")) == (2, 2)


def test_a_use_in_a_constructor_comes_after_those_up_to_time_0():
    class Eager(Noting):
        def __init__(self, model, index):
            super().__init__(model, index)
            if self.name in "ec":
                fmie.Memory.use(self)

    model = fmie.MemoryNetwork(twin.scenario(USES), memory_class=Eager)
    assert [event.time for event in model["e"].history] == [-3, 0]
    assert (model["e"].noted, model["a"].noted, model["c"].age) == ("-3.0 ", "0.0 ", 0)
