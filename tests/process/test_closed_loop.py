"""uses.environment = "need"."""

import contextlib
import copy
import itertools

import numpy as np
import pytest
from process import twin
from process.closed_twin import closed_twin

import fmie
from fmie.experiment.summary import most_affected, summarize
from fmie.process import simulation
from fmie.process.setup import prepare
from fmie.process.simulation import Simulation
from fmie.process.sources.need import candidates, source

SCRIPT = [(-3, "d"), (0, "a"), (3.1, "f")]
NAMES = list(twin.uneven_graph())


def closed(script=SCRIPT, **overrides):
    keys = {"memory__b": 12, "memory__age": 6, "meetings__rate": 2, "duration": 12, "frames": 4}
    return twin.scenario(script, uses__environment="need", **keys | overrides)


def uses_of(model):
    return sorted((event.time, each.name) for each in model for event in each.history if event.source is None)


def assert_same_uses(result, uses):
    assert [NAMES[memory] for memory in result.use_memory.values] == [name for _, name in uses]
    np.testing.assert_allclose(result.use_time, [time for time, _ in uses], atol=1e-9)


def finished(scenario, **options):
    model = fmie.MemoryNetwork(scenario, **options)
    model.run_until(12)
    return model


@pytest.mark.parametrize(
    "overrides",
    [
        {},
        {"seed": 1, "duration": 40, "meetings__rate": 0.3},
        {"meetings__rule": "voter", "meetings__coupling": 0.8, "meetings__rate": 10, "duration": 30},
        {"meetings__rule": "average", "uses__until": 9, "seed": 3},
        {"meetings__adoption": "use", "duration": 8},
        {"memory__start": {"b": 1.5}},
        {"interventions": [{"time": 4, "rate": 0}, {"time": 7, "rate": 5, "link": [["e", "h"]]}]},
    ],
)
def test_network_and_baseline_are_the_slow_twins(overrides):
    scenario = closed(**overrides)
    given = SCRIPT + [(-state, name) for name, state in (scenario.memory.start or {}).items()]
    meetings = twin.meetings_of(scenario.changed({"uses.environment": "none"}))
    result, b, how = fmie.run(scenario), twin.prior_rates(twin.uneven_graph(), 12), scenario.meetings
    twins = closed_twin(scenario, meetings, given), closed_twin(scenario, [], given)
    assert twins[0].uses != twins[1].uses and len(twins[1].uses) > len(given)
    assert_same_uses(result, twins[0].uses)
    for condition, played in enumerate(twins):
        assert result.run_uses[condition] == sum(time > 0 for time, _ in set(played.uses) - set(given))
        for frame, time in enumerate(result.time.values):
            np.testing.assert_allclose(result.age[condition, frame], played.ages(time), atol=1e-9)
            need = [played.need(name, time, b[name], how.adoption, how.coupling) for name in NAMES]
            np.testing.assert_allclose(result.need[condition, frame], need, rtol=1e-3)


@pytest.mark.parametrize("prior", [{"b": 8}, {"b": 10, "v": 1, "alpha": 1, "beta": 0.3}])
def test_without_meetings_the_uses_have_the_law_of_burrell(prior):
    def features(environment):
        memory = {"prior": "uniform", "age": 10, **prior}
        table = {"topology": {"source": "ring:50"}, "memory": memory, "meetings": {"rate": 0}}
        batch = Simulation(
            prepare(fmie.load_scenario(table | {"uses": {"environment": environment}})),
            range(120),
            adoptions=False,
        )
        batch.advance(20)
        spans = np.histogram2d(
            batch.events["memory"], batch.events["time"], [np.arange(6001), [-10, -8, 0, 2, 20]]
        )[0].T
        total = spans.sum(axis=0)
        return np.array([*spans, total == 0, total == 1, total > 5, spans[1] * spans[2], spans[0] * spans[3]])

    ours, theirs = features("need"), features("burrell")
    error = np.sqrt((ours.var(axis=1) + theirs.var(axis=1)) / ours.shape[1])
    assert np.all(np.abs(ours.mean(axis=1) - theirs.mean(axis=1)) < 3.5 * error)


def test_with_meetings_the_uses_add_up_to_the_integral_of_need():
    result = fmie.run(closed([(0, "a")], replicates=400, frames=241, meetings__rate=4))
    excess = result.run_uses - 12 * len(NAMES) * result.run_need
    assert np.all(abs(excess.mean("replicate")) < 3.5 * excess.std("replicate") / 20)
    assert result.run_uses[0].mean() > 1.3 * result.run_uses[1].mean()


def test_links_learn_from_the_uses_that_need_causes():
    scenario = closed(meetings__learning=2, memory__start={"b": 1.5, "g": 2}, replicates=3)
    result, start = fmie.run(scenario), [(-1.5, "b"), (-2, "g")]
    played = closed_twin(scenario, twin.meetings_of(scenario), SCRIPT + start)
    assert_same_uses(result, played.uses)
    taught = [use for use in played.uses if use not in start]
    graph = twin.learned_graphs(twin.uneven_graph(), taught, 2)[-1][1]
    assert result.run_new_links[0] == graph.size() - twin.uneven_graph().size() > 0
    assert result.meetings[0] > fmie.run(scenario.changed({"meetings.learning": 0})).meetings[0]
    np.testing.assert_allclose(result.need[1], fmie.run(scenario.changed({"meetings.rate": 0})).need[0])


def test_a_matrix_of_rates_serves_as_well(tmp_path):
    table = {"meetings": {"matrix": [[0, 3, 0], [0, 0, 1], [0.5, 0, 0]], "rule": "pull"}, "duration": 12}
    table |= {"memory": {"b": 3, "start": {"1": 0}}, "uses": {"environment": "need"}, "replicates": 30}
    scenario = fmie.load_scenario(table, {"record": ["need", "final_age"]})
    result, alone = fmie.run(scenario), fmie.run(scenario.changed({"meetings.coupling": 0}))
    np.testing.assert_array_equal(result.run_uses[1], alone.run_uses[0])
    assert result.run_uses[0].mean() > 1.3 * result.run_uses[1].mean()
    model = fmie.MemoryNetwork(scenario, replicate=7)
    model.run_until(5)
    model.save(tmp_path / "model.npz")
    model = fmie.MemoryNetwork.load(tmp_path / "model.npz")
    model.run_until(12)
    np.testing.assert_array_equal(model.ages, result.final_age[7])


def test_the_baseline_is_the_run_without_meetings():
    scenario = closed(replicates=6)
    result, alone = fmie.run(scenario), fmie.run(scenario.changed({"meetings.rate": 0}))
    for name in ("need", "age", "run_uses"):
        np.testing.assert_allclose(result[name][1], alone[name][0], rtol=1e-9)
        np.testing.assert_allclose(alone[name][1], alone[name][0], rtol=1e-9)


@pytest.mark.parametrize("learning", [0, 1])
def test_every_interface_has_the_same_numbers(learning, tmp_path):
    scenario = closed(meetings__learning=learning, replicates=5, record=["need", "age", "final_age"])
    result = fmie.run(scenario, jobs=1)
    twin.assert_same_numbers(result, fmie.run(scenario, jobs=3))
    swept = fmie.sweep(scenario, {"meetings.rate": [1, 2]}, keep=["final_age", "run_uses"])
    np.testing.assert_array_equal(swept.final_age[1], result.final_age)
    np.testing.assert_array_equal(swept.run_uses[1], result.run_uses)
    models = []
    for replicate in range(5):
        model = fmie.MemoryNetwork(scenario, replicate=replicate)
        model.run_until(4.4)
        assert model.baseline_need.min() > 0
        model.save(tmp_path / "model.npz", overwrite=True)
        models.append(fmie.MemoryNetwork.load(tmp_path / "model.npz") if replicate % 2 else copy.copy(model))
        models[-1].run_until(12)
    np.testing.assert_array_equal([model.ages for model in models], result.final_age)
    np.testing.assert_allclose(np.mean([m.baseline_need for m in models], axis=0), result.need[1, -1])
    np.testing.assert_allclose(np.mean([m.baseline_ages for m in models], axis=0), result.age[1, -1])


@pytest.mark.parametrize("adoption", ["revival", "use"])
def test_reading_ahead_changes_nothing(adoption, monkeypatch):
    scenario = closed(replicates=10, meetings__adoption=adoption, record=["final_age"], duration=8)
    expected = fmie.run(scenario)
    monkeypatch.setattr(source, "_MEMORIES_FOR_EACH", 2)
    twin.assert_same_numbers(fmie.run(scenario), expected)


def test_a_log_that_is_handed_over_changes_nothing(monkeypatch):
    expected = Simulation(prepare(closed()), range(4), adoptions=True).sample(np.array([12.0]), 1)[0]
    monkeypatch.setattr(simulation, "LONG_LOG", 5)
    batch = Simulation(prepare(closed()), range(4), adoptions=True)
    batch.reserve(simulation.loop.LOG_ROOM + 8)
    batch.on_long_log = lambda events: None
    np.testing.assert_array_equal(batch.sample(np.array([12.0]), 1)[0], expected)
    assert batch.handed_over > 20


def test_stopping_at_consensus_keeps_the_course():
    scenario = closed(uses__until=5, duration=500, replicates=4)
    stopped = fmie.run(scenario.changed({"stop_at_consensus": True}))
    np.testing.assert_array_equal(stopped.consensus_time, fmie.run(scenario).consensus_time)
    assert stopped.time[-1] == stopped.consensus_time.max()


class Passing(fmie.Memory):
    def use(self):
        super().use()


@pytest.mark.parametrize("memory_class", [fmie.Memory, Passing])
def test_a_cue_acts_like_a_scripted_use_in_both_conditions(memory_class):
    scripted, model = (
        finished(closed([*SCRIPT, (5.5, "c"), (7, "h")])),
        fmie.MemoryNetwork(closed(), memory_class=memory_class),
    )
    model.cue("c", at=5.5)
    model.run_until(7)
    assert model.baseline_need.min() > 0
    model["h"].use()
    model.run_until(12)
    assert uses_of(model) == uses_of(scripted)
    np.testing.assert_allclose(model.baseline_need, scripted.baseline_need)


@pytest.mark.parametrize("rate", [0, 2])
def test_a_model_goes_on_after_ctrl_c(rate, monkeypatch):
    expected, model = finished(closed(meetings__rate=rate)), fmie.MemoryNetwork(closed(meetings__rate=rate))
    move_on, calls = candidates.move_on, itertools.count()

    def interrupted(*arguments):
        if next(calls) % 7 == 6:
            raise KeyboardInterrupt
        move_on(*arguments)

    monkeypatch.setattr(candidates, "move_on", interrupted)
    for _ in range(4):
        with contextlib.suppress(KeyboardInterrupt):
            model.run_until(12)
    monkeypatch.undo()
    model.run_until(12)
    assert next(calls) > 7 and uses_of(model) == uses_of(expected)


def test_uses_made_within_meetings_raise_need_at_once():
    made = []

    class Restless(fmie.Memory):
        def meet(self, other):
            if len(made) < 12:
                made.append((self.model.time, "h"))
                self.model["h"].use()
            super().meet(other)

    for seed in range(4):
        made.clear()
        model = finished(closed(seed=seed), memory_class=Restless)
        assert uses_of(model) == uses_of(finished(closed(SCRIPT + made, seed=seed)))


@pytest.mark.parametrize("rate", [0, 2])
def test_runaway_activity_keeps_the_frames_before_it(rate, tmp_path):
    scenario = closed(
        replicates=12, duration=60, frames=31, meetings__rate=rate, memory__age=0.5, script=[(0, "a")]
    )
    whole, limited = fmie.run(scenario), scenario.changed({"uses.limit": 7})
    with pytest.warns(RuntimeWarning, match="ran away.*uses.limit, 7 uses"):
        cut = fmie.run(limited)
    assert 2 <= cut.sizes["time"] < 31 and "ran away" in summarize(cut)[0]
    np.testing.assert_allclose(cut.need, whole.need[:, : cut.sizes["time"]], rtol=1e-9)
    stops = []
    for replicate in range(12):
        model = fmie.MemoryNetwork(limited, replicate=replicate)
        try:
            model.run_until(cut.time.item(-1) + 2)
        except fmie.InputError as error:
            assert "ran away" in str(error) and not model.running
            twin_model = fmie.MemoryNetwork(scenario, replicate=replicate)
            twin_model.run_until(model.time)
            np.testing.assert_allclose(model.need, twin_model.need)
            model.save(tmp_path / "stopped.npz", overwrite=True)
            stops.append(model.time)
    assert min(stops) > cut.time[-1]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"record": ["need", "scores"]}, "each cause their own"),
        ({"record": ["arrivals"]}, "follows a single use"),
        ({"meetings__adoption": "use", "meetings__rule": "average"}, "need has no bound"),
        ({"memory__b": 1e-12, "record": []}, "b must be from"),
        ({"uses__limit": 1, "memory__b": 2}, "ran away: at time -"),
    ],
)
def test_refusals(overrides, message):
    with pytest.raises(fmie.InputError, match=message):
        fmie.run(closed(**overrides))


def test_the_keys_of_need_act_without_a_record_of_it():
    runs = [fmie.run(closed(record=[], replicates=5, meetings__coupling=each)).run_uses for each in (0, 1)]
    assert (runs[0][0] == runs[0][1]).all() and (runs[1][0] != runs[1][1]).any()
    with pytest.raises(fmie.InputError, match=r"uses\.limit has no effect"):
        fmie.run(twin.scenario(SCRIPT, uses__limit=5))


def test_the_error_of_a_ratio_allows_for_a_sampled_baseline():
    scenario = fmie.load_scenario("thought", {"replicates": 12, "duration": 6, "frames": 4})
    tables = [most_affected(fmie.run(scenario.changed({"seed": seed})), None) for seed in range(12)]
    ratios, errors = np.array(
        [table.set_index("memory").loc["dog", ["ratio", "ratio_sem"]] for table in tables], float
    ).T
    assert errors.mean() > ratios.std(ddof=1)


def test_a_fit_is_refused():
    with pytest.raises(fmie.InputError, match="keeps its uses fixed"):
        fmie.fit(closed())
