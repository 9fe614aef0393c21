"""Interruptions, failures, and what may and may not be resumed."""

import shutil
import sqlite3
from contextlib import closing

import networkx as nx
import numpy as np
import pytest
import xarray as xr
from sweeps.examples import RATES, on_files, small

import fmie
from fmie import InputError
from fmie.sweeps.kept import unpack


def interrupt_after_two(stage, done):
    if stage.startswith("Running") and done > 0.6:
        raise KeyboardInterrupt


def test_an_interrupted_sweep_resumes_to_the_same_numbers(tmp_path, runs):
    with pytest.raises(KeyboardInterrupt):
        fmie.sweep(small(), RATES, keep="need", out=tmp_path, jobs=1, progress=interrupt_after_two)
    with pytest.raises(InputError, match="run it again"):
        fmie.open_sweep(tmp_path)
    resumed = fmie.sweep(small(), RATES, keep="need", out=tmp_path)
    assert runs == [5, 10, 20]
    xr.testing.assert_identical(resumed, fmie.sweep(small(), RATES, keep="need"))


def test_a_wider_grid_runs_only_its_new_points(tmp_path, runs):
    fmie.sweep(small(), RATES | {"seed": [0]}, out=tmp_path, jobs=1)
    wider = fmie.sweep(small(), {"seed": [0], "meetings.rate": [2.5, 10.0]}, out=tmp_path)
    assert runs == [5, 10, 20, 2.5] and wider.mean_age.notnull().all()


def test_a_failed_point_loses_nothing_and_is_tried_again(tmp_path, runs):
    runs.failing = [10]
    with pytest.warns(RuntimeWarning, match=r"1 of 3 points failed.*rate=10: MemoryError: no room"):
        sweep = fmie.sweep(small(), RATES, keep="age", out=tmp_path, jobs=1)
    assert sweep.failed.values.tolist() == [False, True, False]
    assert sweep.age[1].isnull().all() and sweep.age[[0, 2]].notnull().all()
    runs.failing = []
    assert not fmie.sweep(small(), RATES, keep="age", out=tmp_path).failed.any()
    assert runs == [5, 10, 20, 10]


@pytest.mark.parametrize(
    ("changes", "vary", "keep", "message"),
    [
        ({"seed": 1}, RATES, (), "seed was 0 and is now 1"),
        ({"uses.until": 3, "uses.environment": "walk"}, RATES, (), "uses.environment was"),
        ({}, {"seed": [1]}, (), "what is varied"),
        ({}, RATES, "age", "what is kept"),
        ({"topology.source": nx.path_graph(["cat", "dog"])}, RATES, (), "graph.* changed"),
        ({}, {"meetings.rate": {"5": 6}}, (), "value changed"),
    ],
)
def test_another_sweep_is_not_mixed_in(changes, vary, keep, message, tmp_path):
    first = fmie.sweep(small(), RATES, out=tmp_path)
    with pytest.raises(InputError, match=message):
        fmie.sweep(small().changed(changes), vary, keep=keep, out=tmp_path)
    xr.testing.assert_identical(fmie.open_sweep(tmp_path), first)
    afresh = fmie.sweep(small().changed(changes), vary, keep=keep, out=tmp_path, overwrite=True)
    xr.testing.assert_identical(afresh, fmie.sweep(small().changed(changes), vary, keep=keep))


@pytest.mark.parametrize(("file", "row"), [("links.csv", "a,d\n"), ("uses.csv", "4,c\n")])
def test_a_changed_input_file_is_not_mixed_in(file, row, tmp_path):
    scenario = on_files(tmp_path)
    fmie.sweep(scenario, RATES, out=tmp_path / "out")
    with (tmp_path / file).open("a") as stream:
        stream.write(row)
    with pytest.raises(InputError, match="changed"):
        fmie.sweep(scenario, RATES, out=tmp_path / "out")


def test_a_changed_rule_is_not_mixed_in(tmp_path, runs):
    def leaning(share):
        return small(meetings__rule=lambda caller, callee: (share * caller + (1 - share) * callee, callee))

    for _ in range(2):
        fmie.sweep(leaning(0.5), {"seed": [0]}, out=tmp_path)
    assert len(runs) == 1
    with pytest.raises(InputError, match="changed"):
        fmie.sweep(leaning(0.6), {"seed": [0]}, out=tmp_path)


def test_a_sweep_moved_with_its_inputs_resumes(tmp_path, runs):
    (tmp_path / "here").mkdir()
    fmie.sweep(on_files(tmp_path / "here"), RATES, out=tmp_path / "here" / "out")
    there = shutil.move(tmp_path / "here", tmp_path / "there")
    fmie.sweep(on_files(there), RATES, out=there / "out")
    assert len(runs) == 3


def test_other_files_are_never_overwritten(tmp_path):
    (tmp_path / "sweep.csv").write_text("mine")
    for out in (tmp_path, tmp_path / "sweep.csv"):
        with pytest.raises(InputError, match="Choose"):
            fmie.sweep(small(), RATES, out=out, overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_two_sweeps_cannot_share_a_folder(tmp_path):
    def start_another(stage, done):
        if stage.startswith("Running"):
            fmie.sweep(small(), RATES, out=tmp_path, overwrite=True)

    with pytest.raises(InputError, match="Another sweep is running"):
        fmie.sweep(small(), RATES, out=tmp_path, progress=start_another)


def test_a_damaged_or_later_store_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "points.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="Upgrade"):
        fmie.sweep(small(), RATES, out=tmp_path)
    (tmp_path / "points.sqlite").write_text("not a database, but long enough to be taken for one" * 10)
    with pytest.raises(InputError, match="Restore that file"):
        fmie.sweep(small(), RATES, out=tmp_path)


def test_stored_arrays_are_never_unpickled(tmp_path):
    np.savez(tmp_path / "objects.npz", need=np.array([{}]))
    with pytest.raises(InputError, match="damaged"):
        unpack((tmp_path / "objects.npz").read_bytes())
