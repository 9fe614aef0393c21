"""The seam for sources of uses."""

import math
from dataclasses import replace

import numpy as np
import pytest
from process import twin

import fmie
from fmie.process import simulation, sources
from fmie.process.events import use_events
from fmie.process.setup import Uses, prepare
from fmie.process.simulation import Simulation
from fmie.process.sources.source import Source, Stretch

SCENARIO = twin.scenario([(0, "a"), (3.1, "f")], uses__environment="steady", meetings__rate=40, duration=8)


def period(replicate):
    return 1 + replicate / 4


class Neediest(Source):
    """At the end of each period, which differs by replicate, uses the memory that is needed most but one."""

    asks_for_need = True

    def draw(self, request):
        memories, times, ends, until = [], [], [], []
        for row, known in zip(request.rows, request.known_until, strict=True):
            now = 0.0 if known < -1 else math.nextafter(known, math.inf)
            if now:
                memories.append(request.need(row, np.arange(len(self.setup.b)), now).argsort()[-2])
                times.append(now)
            ends.append(len(times))
            until.append(math.nextafter(now + period(self.replicates[row]), -math.inf))
        return Stretch(
            use_events(memories, times), np.array([0, *ends[:-1]]), np.array(ends), np.array(until)
        )


def by_hand(replicate):
    model = fmie.MemoryNetwork(SCENARIO.changed({"uses.environment": "none"}), replicate=replicate)
    for time in np.arange(1, 8 // period(replicate) + 1) * period(replicate):
        model.run_until(time)
        model.memories[model.need.argsort()[-2]].use()
    model.run_until(8)
    return model


@pytest.fixture
def expected(monkeypatch):
    monkeypatch.setitem(sources.ENVIRONMENTS, "steady", Neediest)
    models = [by_hand(replicate) for replicate in range(4)]
    assert len({tuple(model.baseline_ages) for model in models}) == 4
    return models


@pytest.mark.parametrize("replicates", [range(4), range(1, 3)])
def test_a_source_that_asks_for_need_runs_in_batches(expected, replicates):
    batch = Simulation(prepare(SCENARIO), replicates, adoptions=False)
    batch.advance(2.6)
    ages, _ = batch.sample(np.array([3.0, 5, 8]), 2)
    np.testing.assert_array_equal(ages[0, :, -1], [expected[each].ages for each in replicates])
    np.testing.assert_array_equal(ages[1, :, -1], [expected[each].baseline_ages for each in replicates])


def test_need_is_kept_when_the_log_is_handed_over(expected, monkeypatch):
    monkeypatch.setattr(simulation, "LONG_LOG", 5)
    batch = Simulation(prepare(SCENARIO), range(4), adoptions=True)
    batch.reserve(simulation.loop.LOG_ROOM + 8)
    batch.on_long_log = lambda events: None
    ages, _ = batch.sample(np.array([8.0]), 1)
    assert batch.handed_over > 20
    np.testing.assert_array_equal(ages[0, :, 0], [model.ages for model in expected])


@pytest.mark.parametrize("own_use", [False, True])
def test_a_source_that_asks_for_need_runs_in_the_model(expected, own_use, tmp_path):
    class Passing(fmie.Memory):
        def use(self):
            super().use()

    memory_class = Passing if own_use else fmie.Memory
    model = fmie.MemoryNetwork(SCENARIO, replicate=2, memory_class=memory_class)
    model.run_until(4)
    model.save(tmp_path / "model.npz")
    for each in (model, fmie.MemoryNetwork.load(tmp_path / "model.npz", memory_class=memory_class)):
        each.run_until(8)
        assert [memory.history for memory in each] == [memory.history for memory in expected[2]]


def test_each_replicate_may_have_given_uses_of_its_own():
    setup = prepare(SCENARIO.changed({"uses.environment": "none"}))
    rows, frames = np.array([[0, 5], [4, 1], [7, 2]]), np.array([2.0, 4])

    def ages(memory, replicates):
        own = replace(setup, given=Uses(memory, setup.given.time))
        return Simulation(own, replicates, adoptions=False).sample(frames, 2)[0]

    alone = [ages(row, range(number, number + 1)) for number, row in enumerate(rows, 3)]
    np.testing.assert_array_equal(ages(rows, range(3, 6)), np.concatenate(alone, axis=1))
