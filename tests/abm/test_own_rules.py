"""Rules written by users."""

import numpy as np
import pytest
from process import twin

import fmie

BUSY = {"uses__environment": "steady", "meetings__rate": 100, "duration": 100, "uses__until": 80}


def smaller(caller, callee):
    return min(caller, callee), min(caller, callee)


def pulling(caller, callee):
    return min(caller, callee), callee


class Smaller(fmie.Memory):
    def meet(self, other):
        self.age = other.age = min(self.age, other.age)


class Counting(fmie.Memory):
    calls = 0

    def meet(self, other):
        self.calls += 1
        super().meet(other)


def finished(scenario, memory_class=fmie.Memory):
    model = fmie.MemoryNetwork(scenario, memory_class=memory_class)
    model.run_model()
    return model


@pytest.mark.parametrize("options", [BUSY, {"uses__script": [{"memory": "a", "time": 0}]}])
def test_min_as_a_function_gives_identical_numbers(options):
    built_in, own = (
        fmie.run(twin.scenario(**options, replicates=5, meetings__rule=r)) for r in ("min", smaller)
    )
    twin.assert_same_numbers(built_in, own)


@pytest.mark.parametrize(("name", "rule"), [("min", smaller), ("pull", pulling)])
def test_passing_over_idle_meetings_changes_nothing(name, rule):
    """A function sees every meeting, while min and pull skip those that only stragglers could make matter."""
    links = fmie.load_topology("scale-free:3000").connectivity.tocoo()
    links.data = 1.0 + (links.row + links.col) % 3
    change = {"time": 250, "cut": [["0", str(links.col[0])]], "link": [["2990", "2991"]], "silence": ["7"]}
    options = {"duration": 600, "frames": 13, "replicates": 4, "record": ["age", "events"]}
    scenario = twin.scenario([(0, "5"), (90, "2999"), (200, "7")], links, interventions=[change], **options)
    twin.assert_same_numbers(*(fmie.run(scenario.changed({"meetings.rule": each})) for each in (name, rule)))


def test_a_function_is_given_the_caller_first():
    rules = ("voter", lambda caller, callee: (callee, callee))
    twin.assert_same_numbers(*(fmie.run(twin.scenario(**BUSY, meetings__rule=rule)) for rule in rules))


@pytest.mark.parametrize(
    ("rule", "memory_class"), [("min", Smaller), ("pull", Counting), ("token", Counting)]
)
def test_a_subclass_gives_identical_numbers(rule, memory_class):
    built_in, own = (
        finished(twin.scenario(**BUSY, meetings__rule=rule), c) for c in (fmie.Memory, memory_class)
    )
    assert [memory.history for memory in own] == [memory.history for memory in built_in]
    np.testing.assert_array_equal(own.ages, built_in.ages)
    np.testing.assert_equal(own.consensus_time, built_in.consensus_time)
    assert own.meetings == built_in.meetings > 2000
    if memory_class is Counting:
        assert sum(own.agents.get("calls")) == own.meetings


def test_need_inside_a_meeting_is_that_of_its_moment():
    seen = []

    class Watching(Smaller):
        def meet(self, other):
            seen.append((self.model.time, self.name, self.need))
            super().meet(other)

    scenario = twin.scenario([(0, "a"), (2, "e")], meetings__rate=20, duration=5)
    finished(scenario, Watching)
    model = fmie.MemoryNetwork(scenario)
    assert len(seen) > 10
    for time, name, need in seen:
        model.run_until(np.nextafter(time, 0))
        assert need == pytest.approx(model[name].need)


def test_a_use_inside_a_meeting_is_a_use_and_is_passed_on():
    class Reminding(fmie.Memory):
        def meet(self, other):
            if self.name == "f":
                self.use()
                self.model["h"].use()
            super().meet(other)

    scenario = twin.scenario(meetings__rate=10, duration=50)
    model = finished(scenario, Reminding)
    calls = [time for time, caller, _ in twin.meetings_of(scenario) if caller == "f"]
    assert len(calls) > 2
    assert model["f"].history == model["h"].history == [(time, "use", time, None) for time in calls]
    assert model["g"].history == [(time, "revival", time, "f") for time in calls]


def test_an_error_in_meet_reaches_the_user_and_the_model_goes_on():
    class Failing(Counting):
        def meet(self, other):
            super().meet(other)
            if self.name == "a" and self.calls == 3:
                raise ZeroDivisionError

    model = fmie.MemoryNetwork(twin.scenario(**BUSY), memory_class=Failing)
    with pytest.raises(ZeroDivisionError):
        model.run_until(50)
    model.run_until(100)
    assert sum(model.agents.get("calls")) == model.meetings == finished(twin.scenario(**BUSY)).meetings


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda caller, callee: (-1.0, callee), "two finite ages"),
        (lambda caller, callee: (caller / (callee - callee), callee), "two finite ages"),
        (lambda caller, callee: caller, "from two ages to two ages"),
    ],
)
def test_a_bad_function_is_refused(rule, message):
    with pytest.raises(fmie.InputError, match=message):
        fmie.run(twin.scenario(meetings__rule=rule))


def test_a_subclass_cannot_set_a_negative_age():
    class Negative(fmie.Memory):
        def meet(self, other):
            other.age = -1

    with pytest.raises(fmie.InputError, match="two finite ages"):
        finished(twin.scenario(), Negative)


def leaning(caller, callee):
    return 0.3 * caller + 0.7 * callee, 0.9 * caller + 0.1 * callee


def mean(caller, callee):
    return (caller + callee) / 2, (caller + callee) / 2


class Mean(fmie.Memory):
    def meet(self, other):
        self.age, other.age = mean(self.age, other.age)


@pytest.mark.parametrize("memory_class", [fmie.Memory, Counting])
def test_rounding_is_no_adoption(memory_class):
    model = finished(twin.scenario(meetings__rule=leaning, meetings__rate=50, memory__age=3.3), memory_class)
    for time in np.linspace(100, 101, 50):
        model.run_until(time)
        model["a"].meet(model["b"])
        model["c"].age = model["c"].age / 3 * 3
    assert not any(memory.history for memory in model)


@pytest.mark.parametrize("tolerance", [1e-6, 0.5])
def test_own_rules_reach_consensus_within_the_tolerance(tolerance):
    scenario = twin.scenario([(0, "a")], meetings__rate=100, meetings__tolerance=tolerance)
    built_in, function = (finished(scenario.changed({"meetings.rule": each})) for each in ("average", mean))
    for own in (function, finished(scenario, Mean)):
        assert own.consensus_time == built_in.consensus_time
        assert own.agreement == 1
        assert len(own["e"].history) <= len(built_in["e"].history)
