"""Threads, processes and a real Dask cluster on loopback all give the same numbers."""

import os
import socket
from concurrent.futures import Future
from functools import partial
from itertools import count

import distributed
import loky
import psutil
import pytest
import xarray as xr
from sweeps.examples import RATES, on_files, small

import fmie
from fmie import InputError
from fmie.results import provenance
from fmie.sweeps import cluster, run
from fmie.sweeps.plan import Task
from fmie.sweeps.point import Inputs, Outcome
from fmie.sweeps.workers import Workers, outcomes

GRID = RATES | {"seed": range(20)}


def answer_at_once(inputs, points):
    """Answer for at most three points, and die of point 5."""
    future = Future()
    if 5 in points:
        future.set_exception(RuntimeError("killed"))
    else:
        future.set_result([Outcome({"point": point}) for point in points[:3]])
    return future


def test_points_are_made_lazily_and_a_deadly_one_fails_alone():
    made, inputs = count(), Inputs(None, None, "min", "")
    workers = Workers(answer_at_once, lambda: 3, largest_batch=8)
    stream = outcomes(workers, (Task(point, point, inputs) for point in made))
    done = dict(next(stream) for _ in range(500))
    assert next(made) < 700
    assert [point for point, outcome in done.items() if outcome.error] == [5]
    assert all(done[point].summary == {"point": point} for point in range(300) if point != 5)


def once_running(action, after=0.2):
    """A progress function that acts once, part of the way through."""
    actions = [action]

    def progress(stage, done):
        if stage.startswith("Running") and done > after and actions:
            actions.pop()()

    return progress


def test_threads_and_processes_agree_also_when_a_process_is_killed(monkeypatch):
    expected = fmie.sweep(small(), GRID, keep="need", jobs=1)
    xr.testing.assert_identical(fmie.sweep(small(), GRID, keep="need", jobs=3), expected)

    monkeypatch.setattr(run, "POINTS_FOR_PROCESSES", 10)
    pools, pool = [], loky.ProcessPoolExecutor
    monkeypatch.setattr(loky, "ProcessPoolExecutor", lambda *a, **k: pools.append(pool(*a, **k)) or pools[-1])
    kill = once_running(lambda: psutil.Process(min(pools[0]._processes)).kill())
    earlier = set(psutil.Process().children())
    xr.testing.assert_identical(fmie.sweep(small(), GRID, keep="need", jobs=2, progress=kill), expected)
    left = set(psutil.Process().children()) - earlier
    assert all("resource_tracker" in " ".join(child.cmdline()) for child in left)


def test_points_take_turns_when_memory_is_short(monkeypatch):
    memory, counts, threads = psutil.virtual_memory(), [], run.threads
    monkeypatch.setattr(run, "threads", lambda *args: counts.append(args[1]) or threads(*args))
    for available in (memory.available, 1000):
        monkeypatch.setattr(psutil, "virtual_memory", partial(memory._replace, available=available))
        fmie.sweep(small(), RATES, jobs=2)
    assert counts == [2, 1]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_needs_none_of_the_files(client, tmp_path, runs):
    scenario = on_files(tmp_path)
    expected = fmie.sweep(scenario, GRID, keep="need")
    runs.clear()

    def remove_the_files(stage, done):
        if stage.startswith("Checking"):
            for file in tmp_path.glob("*.csv"):
                file.unlink()

    address = client.scheduler.address
    sweep = fmie.sweep(scenario, GRID, keep="need", scheduler=address, progress=remove_the_files)
    xr.testing.assert_identical(sweep, expected)
    assert not runs


def test_a_cluster_gives_the_same_numbers_when_a_worker_is_killed(client):
    vary = GRID | {"meetings.rule": ["pull", lambda caller, callee: (callee, caller)]}
    victim = min(client.run(os.getpid).values())
    sweep = fmie.sweep(small(), vary, scheduler=client, progress=once_running(psutil.Process(victim).kill))
    xr.testing.assert_identical(sweep, fmie.sweep(small(), vary))
    assert victim not in client.run(os.getpid).values()


@pytest.mark.parametrize("name", ["numba", "python"])
def test_workers_with_other_versions_are_refused(name, client, monkeypatch, tmp_path):
    versions = cluster._versions() | {name: "0.1"}
    monkeypatch.setattr(cluster, "_versions", lambda: versions)
    with pytest.raises(InputError, match=f"A worker has {name}"):
        fmie.sweep(small(), RATES, scheduler=client, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("seconds_between_counts", [0, 1000])
def test_a_late_worker_with_other_versions_stops_the_sweep(seconds_between_counts, client, monkeypatch):
    """Either the next count of the workers finds it, or the first batch that it is given."""
    monkeypatch.setattr(cluster, "SECONDS_BETWEEN_COUNTS", seconds_between_counts)
    client.wait_for_workers(2)
    first, late = client.nthreads()
    known = {first: 1}
    monkeypatch.setattr(client, "nthreads", lambda: dict(known))

    def join():
        client.run(lambda: provenance.versions().update(numba="0.1"), workers=[late])
        known[late] = 1

    try:
        with pytest.raises(InputError, match=r"A worker has numba 0\.1"):
            fmie.sweep(small(), {"seed": range(500)}, scheduler=client, progress=once_running(join, 0))
    finally:
        client.run(lambda: provenance.versions.cache_clear())


def test_an_address_where_no_scheduler_listens(monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            fmie.sweep(small(), RATES, out=tmp_path / "out", scheduler=f"127.0.0.1:{ours.getsockname()[1]}")
    assert not list(tmp_path.iterdir())
