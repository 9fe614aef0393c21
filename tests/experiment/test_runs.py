"""What a run promises: pairing, repeatability, and its summaries of replicates."""

import numpy as np
import pytest
import xarray as xr
from process import twin
from scipy import sparse, stats

import fmie
from fmie.experiment import batches, limits, one_pass, stopping, tiled_log
from fmie.process import simulation
from fmie.process.setup import prepare

BUSY = {"uses__environment": "burrell", "memory__b": 10, "memory__age": 20, "duration": 20, "frames": 11}
KINDS = {
    "one use": {"uses__script": [{"memory": "c", "time": 1}], "meetings__rate": 5, "duration": 20},
    "one use, adopted": {
        "uses__script": [{"memory": "c", "time": -3}],
        "meetings__adoption": "use",
        "meetings__rule": "token",
        "meetings__rate": 5,
        "duration": 20,
    },
    "one use, own rule": {
        "uses__script": [{"memory": "c", "time": 1}],
        "meetings__rule": lambda caller, callee: (min(caller, callee + 1), callee),
        "meetings__rate": 5,
        "duration": 20,
    },
    "environment": BUSY | {"meetings__desirability": "sampled"},
    "intervention": BUSY
    | {"interventions": [{"time": 6, "rate": 4, "silence": ["b"], "link": [["e", "f"]]}]},
}


@pytest.mark.parametrize("kind", KINDS)
def test_threads_never_change_a_digit(kind, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_VALUES", 2000)
    monkeypatch.setattr(one_pass, "BATCH_VALUES", 50)
    monkeypatch.setattr(one_pass, "TILE_VALUES", 200)
    for count in (1, 25):
        scenario = twin.scenario(replicates=count, **KINDS[kind])
        twin.assert_same_numbers(fmie.run(scenario, jobs=1), fmie.run(scenario, jobs=3))


@pytest.mark.parametrize("kind", KINDS)
def test_means_and_errors_are_those_of_the_replicates_run_one_by_one(kind):
    scenario = twin.scenario(replicates=12, **KINDS[kind])
    final = fmie.run(scenario).sel(time=20)
    models = [fmie.MemoryNetwork(scenario, replicate=replicate) for replicate in range(12)]
    for model in models:
        model.run_until(20)
    need = np.array([[model.need, model.baseline_need] for model in models])
    age = np.array([[model.ages, model.baseline_ages] for model in models])
    for name, values in {"need": need, "age": age}.items():
        np.testing.assert_allclose(final[name], values.mean(axis=0), rtol=1e-9)
        np.testing.assert_allclose(final[f"{name}_sem"], values.std(axis=0) / 11**0.5, rtol=1e-6, atol=1e-12)
    np.testing.assert_allclose(
        final.difference_sem, (need[:, 0] - need[:, 1]).std(axis=0) / 11**0.5, atol=1e-10
    )
    assert final.agreement.item() == pytest.approx(np.mean([model.agreement for model in models]))
    np.testing.assert_array_equal(final.consensus_time, [model.consensus_time for model in models])
    np.testing.assert_array_equal(final.meetings, [model.meetings for model in models])
    assert len(set(final.meetings.values)) > 3


@pytest.mark.parametrize("adoption", ["revival", "use"])
def test_keeping_a_long_log_on_disk_changes_nothing(adoption, monkeypatch):
    options = {"uses__environment": "steady", "memory__age": 10, "duration": 20, "frames": 3, "replicates": 5}
    scenario = twin.scenario(graph="ring:600", meetings__rate=30, meetings__adoption=adoption, **options)
    whole, taken = fmie.run(scenario), []
    monkeypatch.setattr(simulation, "LONG_LOG", 1)
    monkeypatch.setattr(one_pass, "TILE_VALUES", 10_000)
    monkeypatch.setattr(tiled_log, "IN_MEMORY", 1)
    take = tiled_log.TiledLog.take
    monkeypatch.setattr(tiled_log.TiledLog, "take", lambda *given: taken.append(take(*given)))
    # The means over all memories are summed tile by tile, and the tiles differ here.
    sums, spilled = ["run_need", "run_need_ratio"], fmie.run(scenario)
    twin.assert_same_numbers(spilled.drop_vars(sums), whole.drop_vars(sums))
    xr.testing.assert_allclose(spilled[sums], whole[sums], rtol=1e-12)
    assert len(taken) > 2 + 3  # each of the two batches also hands over its rest


@pytest.mark.parametrize("kind", KINDS)
def test_each_replicates_means_are_those_of_its_model(kind):
    scenario = twin.scenario(replicates=5, **KINDS[kind] | {"frames": 3})
    result = fmie.run(scenario).isel(replicate=4)
    model, frames = fmie.MemoryNetwork(scenario, replicate=4), []
    for time in (0, 10, 20):
        model.run_for(time - model.time)
        frames.append([[model.need, model.baseline_need], [model.ages, model.baseline_ages]])
    need, age = np.moveaxis(frames, 0, 2)
    np.testing.assert_allclose(result.run_need, need.mean(axis=(1, 2)), rtol=1e-9)
    np.testing.assert_allclose(result.run_need_ratio, (need[0] / need[1]).mean(), rtol=1e-9)
    np.testing.assert_allclose(result.run_age, age.mean(axis=(1, 2)), rtol=1e-9)


def test_need_that_would_take_days_is_refused_at_once():
    with pytest.raises(fmie.InputError, match=r"hours of one core to compute need.*raise memory\.b"):
        fmie.run(fmie.load_scenario("everyday", {"memory.b": 0.01}))
    limits.check_limits(prepare(fmie.load_scenario("everyday", {"memory.b": 0.01, "record": "age"})))


@pytest.mark.parametrize(("choice", "shown"), [(True, True), (False, False)])
def test_progress_may_be_true_or_false(choice, shown, capsys):
    fmie.run({"record": []}, progress=choice)
    assert ("Simulating" in capsys.readouterr().err) == shown


def test_frames_and_duration_do_not_change_what_happens():
    coarse = fmie.run(twin.scenario(**BUSY, replicates=3))
    fine = fmie.run(twin.scenario(**BUSY | {"duration": 40, "frames": 81}, replicates=3))
    np.testing.assert_array_equal(coarse.age, fine.age.sel(time=coarse.time))
    np.testing.assert_allclose(coarse.need, fine.need.sel(time=coarse.time), rtol=1e-9)


def test_need_never_depends_on_later_meetings():
    options = BUSY | {"meetings__rate": 3}
    plain, stopped = (
        fmie.run(twin.scenario(**options, interventions=i)) for i in ([], [{"time": 10, "rate": 0}])
    )
    np.testing.assert_allclose(plain.need.sel(time=slice(10)), stopped.need.sel(time=slice(10)), rtol=1e-9)
    assert not np.allclose(plain.need, stopped.need)


@pytest.mark.parametrize("option", ["meetings__rate", "meetings__coupling"])
@pytest.mark.parametrize("kind", ["one use", "environment"])
def test_without_meetings_or_coupling_need_is_the_baselines(option, kind):
    result = fmie.run(twin.scenario(**KINDS[kind] | {option: 0}, replicates=4))
    np.testing.assert_array_equal(result.need[0], result.need[1])
    assert (result.difference_sem == 0).all()


@pytest.mark.parametrize(
    "option",
    [{"seed": 1}, {"memory__v": 3}, {"memory__alpha": 9}, {"memory__beta": 0.1}, {"memory__age": 30}],
)
def test_an_option_changes_need(option):
    usual, changed = (fmie.run(twin.scenario(**KINDS["one use"] | extra)) for extra in ({}, option))
    assert not np.allclose(usual.need, changed.need)


def test_a_frame_includes_a_use_at_its_own_time():
    result = fmie.run(twin.scenario([(0.3, "a"), (0.7, "a")], duration=1, frames=11, record=["age"]))
    assert result.age.sel(condition="baseline", memory="a", time=[0.3, 0.7]).values.tolist() == [0, 0]


def test_record_chooses_the_variables():
    assert "need" not in fmie.run(twin.scenario(record=["age"]))
    assert "age" not in fmie.run(twin.scenario(record=["need"]))
    assert fmie.run(twin.scenario()).need_sem.isnull().all()


def test_one_memory_alone_runs():
    result = fmie.run(twin.scenario([(5, "0")], "complete:1", replicates=2))
    np.testing.assert_allclose(result.need[0, :, 0], fmie.need([105], result.time.values + 100), rtol=1e-9)
    assert result.consensus_time.values.tolist() == [5, 5]
    assert result.meetings.values.tolist() == [0, 0]


def test_arrival_along_a_path_is_a_sum_of_exponentials():
    options = {
        "memory__prior": "uniform",
        "meetings__rate": 25,
        "replicates": 5000,
        "frames": 2,
        "record": [],
    }
    result = fmie.run(twin.scenario([(2, "0")], "path:5", **options))
    assert np.all(np.abs(result.arrival_time - 2 - np.arange(5)) <= 4 * result.arrival_sem)
    np.testing.assert_allclose(result.arrival_sem, np.sqrt(np.arange(5) / 5000), rtol=0.1)
    short = fmie.run(twin.scenario([(2, "0")], "path:5", duration=4, **options))
    share = stats.gamma(np.arange(1, 5)).cdf(2)
    assert np.all(np.abs(short.reached[1:] - share) < 4 * np.sqrt(share * (1 - share) / 5000))


def test_a_use_never_arrives_in_another_component():
    result = fmie.run(twin.scenario([(0, "f")], meetings__rate=100, replicates=3))
    assert result.reached.values.tolist() == [0, 0, 0, 0, 0, 1, 1, 0]
    assert result.arrival_time.isnull().sum() == 6


@pytest.mark.parametrize("rule", ["min", "average"])
def test_a_run_can_stop_at_the_slowest_consensus(rule):
    options = {"meetings__rate": 20, "meetings__rule": rule, "replicates": 9, "record": ["age"]}
    whole = fmie.run(twin.scenario([(0, "a"), (3, "e")], duration=1000, **options))
    stopped = fmie.run(twin.scenario([(0, "a"), (3, "e")], duration=1e12, stop_at_consensus=True, **options))
    np.testing.assert_array_equal(stopped.consensus_time, whole.consensus_time)
    assert stopped.time[-1] == whole.consensus_time.max()
    assert stopped.agreement[-1] == 1 > stopped.agreement[5]


@pytest.mark.parametrize("rule", ["min", "voter", "average"])
@pytest.mark.parametrize("room", [0, 2000, 2**20])
def test_stopping_records_what_a_run_of_that_length_does(rule, room, monkeypatch):
    monkeypatch.setattr(stopping, "JOURNAL_BYTES", room)
    options = {"meetings__rate": 20, "meetings__rule": rule, "replicates": 21, "frames": 7}
    stopped = fmie.run(twin.scenario([(0, "a"), (3, "e")], duration=1e6, stop_at_consensus=True, **options))
    plain = fmie.run(twin.scenario([(0, "a"), (3, "e")], duration=stopped.time.values[-1], **options))
    twin.assert_same_numbers(stopped, plain)


def test_a_run_without_consensus_goes_on_to_its_duration():
    result = fmie.run(twin.scenario([(0, "a")], meetings__rate=0, stop_at_consensus=True))
    assert result.time[-1] == 100
    assert np.isnan(result.consensus_time.item())


def test_a_looser_tolerance_brings_consensus_sooner():
    options = {"meetings__rate": 100, "meetings__rule": "average", "record": []}
    loose, tight = (fmie.run(twin.scenario([(0, "a")], meetings__tolerance=t, **options)) for t in (1, 1e-6))
    assert loose.consensus_time < tight.consensus_time


def test_a_huge_lone_replicate_is_stored_in_single_precision(monkeypatch):
    exact = fmie.run(twin.scenario(**BUSY))
    monkeypatch.setattr(limits, "SINGLE_PRECISION_ABOVE", 10)
    np.testing.assert_array_equal(
        fmie.run(twin.scenario(**BUSY)).need, exact.need.astype(np.float32), strict=True
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_progress_is_reported_and_may_stop_the_run(jobs):
    scenario, seen = twin.scenario(**KINDS["one use"], replicates=1000), []
    fmie.run(scenario, jobs=jobs, progress=lambda stage, done: seen.append(done))
    assert 0 <= min(seen) < 0.5
    assert seen[-1] == max(seen) == 1

    def interrupt(stage, done):
        if done > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fmie.run(scenario, jobs=jobs, progress=interrupt)


@pytest.mark.parametrize("kind", [np.array, sparse.dok_array, sparse.csr_matrix])
def test_any_matrix_can_be_the_graph_of_a_dict(kind):
    scenario = {"record": [], "topology": {"source": kind(np.array([[0, 2, 0], [2, 0, 3], [0, 3, 0]]))}}
    assert fmie.run(scenario).link_weight.values.tolist() == [2, 3]


def test_a_numpy_date_can_start_a_log(tmp_path):
    (tmp_path / "log.csv").write_text("date,word\n2024-01-03,dog\n2024-01-05,cat\n")
    uses = {"log": tmp_path / "log.csv", "start": np.datetime64("2024-01-01", "ns")}
    assert fmie.run({"record": [], "uses": uses}).use_time.values.tolist() == [2, 4]


def test_scaling_one_standard_error_leaves_the_other():
    result = fmie.run(twin.scenario([(0, "a")], replicates=3, frames=3))
    before = result.difference_sem.values.copy()
    result["need_sem"] *= 1.96
    np.testing.assert_array_equal(result.difference_sem, before)


def test_a_result_is_not_taken_for_a_scenario():
    with pytest.raises(fmie.InputError, match="is a result, not a scenario"):
        fmie.run(fmie.run({"record": []}))


@pytest.mark.parametrize(("asked", "used"), [(None, 0.5), (0.5, 0.5), (0.85, 0.85)])
def test_a_topology_keeps_its_damping_unless_asked_and_the_result_records_it(asked, used):
    graph = fmie.load_topology("cat-dog", damping=0.5)
    result = fmie.run({"record": [], "topology": {"source": graph, "damping": asked}})
    np.testing.assert_allclose(result.pagerank, fmie.load_topology("cat-dog", damping=used).pagerank)
    assert f"damping = {used}" in result.attrs["scenario"]


def test_naming_its_own_damping_leaves_a_shuffled_control_its_pagerank():
    graph = fmie.load_topology("scale-free:30", damping=0.5).shuffled()
    result = fmie.run({"record": [], "topology": {"source": graph, "damping": 0.5}})
    np.testing.assert_array_equal(result.pagerank, graph.pagerank)
