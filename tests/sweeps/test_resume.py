"""Interruptions, failures, and what may and may not be resumed."""

import errno
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from sweeps.examples import RATES, on_files, small

import fmie
from fmie import InputError
from fmie.outputs.sweep_folder import default_folder
from fmie.process.setup import prepare
from fmie.results.provenance import versions
from fmie.sweeps.fingerprints import inputs_digest
from fmie.sweeps.kept import unpack
from fmie.sweeps.plan import Plan

FORMAT_1 = Path(__file__).parent / "format-1"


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
    wider = fmie.sweep(small(), {"seed": [0], "meetings.rate": [2.5, 5, 10.0, 20]}, out=tmp_path)
    assert runs == [5, 10, 20, 2.5] and wider.mean_age.notnull().all()


def test_a_narrower_grid_sets_the_earlier_outcome_aside(tmp_path, runs):
    first = fmie.sweep(small(), RATES, keep="age", out=tmp_path, jobs=1)
    table = (tmp_path / "sweep.csv").read_bytes()
    vary = {"meetings.rate": [None, 10.0]}
    with pytest.warns(RuntimeWarning, match="lacks the numbers of 2 points.*earlier-1"):
        narrower = fmie.sweep(small(), vary, keep="age", out=tmp_path)
    assert runs == [5, 10, 20, 1]
    xr.testing.assert_identical(fmie.open_sweep(tmp_path), narrower)
    xr.testing.assert_identical(fmie.open_sweep(tmp_path / "earlier-1"), first)
    assert (tmp_path / "earlier-1" / "sweep.csv").read_bytes() == table
    fmie.sweep(small(), vary, keep="age", out=tmp_path)
    assert not (tmp_path / "earlier-2").exists()


def test_a_table_that_cannot_be_written_leaves_the_earlier_outcome(tmp_path, monkeypatch):
    first = fmie.sweep(small(), RATES, out=tmp_path)

    def fill_the_disk(table, path):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("fmie.outputs.sweep_folder.write_csv", fill_the_disk)
    with pytest.raises(InputError, match=r"Cannot write .*sweep\.csv: No space"):
        fmie.sweep(small(), {"meetings.rate": [1]}, out=tmp_path)
    xr.testing.assert_identical(fmie.open_sweep(tmp_path), first)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["points.sqlite", "sweep.csv", "sweep.nc"]


def format_1_copy(name, tmp_path):
    """format-1/ was written by fmie 0.1.0. The copy claims today's libraries, or it would be refused."""
    folder = shutil.copytree(FORMAT_1 / name, tmp_path / name)
    with closing(sqlite3.connect(folder / "points.sqlite")) as database, database:
        for package, version in versions().items():
            if package == "fmie":
                version = "0.0.1"
            row = json.dumps(version), f"the version of {package}"
            database.execute("UPDATE identity SET value = ? WHERE key = ?", row)
    return folder


def test_a_format_1_sweep_opens_whole(tmp_path):
    sweep = fmie.open_sweep(FORMAT_1 / "finished")
    stored = pd.read_csv(FORMAT_1 / "finished" / "sweep.csv").drop(columns="error")
    table = fmie.sweep_table(sweep).drop(columns="error")
    pd.testing.assert_frame_equal(table, stored, check_dtype=False, check_like=True)
    assert sweep.agreement.shape == (3, 5) and sweep.agreement.notnull().all()
    assert len(fmie.plots.write_sweep_figures(sweep, tmp_path)) == 4


def test_a_half_done_format_1_sweep_resumes(tmp_path, runs):
    scenario, folder = small(record=["age"]), format_1_copy("half-done", tmp_path)
    resumed = fmie.sweep(scenario, RATES, keep="agreement", out=folder)
    assert runs == [20]
    names = ["mean_age", "mean_consensus_time", "agreement"]
    xr.testing.assert_allclose(resumed[names], fmie.sweep(scenario, RATES, keep="agreement")[names])


def test_format_1_peaks_are_not_mixed_with_todays(tmp_path):
    folder = format_1_copy("finished", tmp_path)
    with pytest.warns(RuntimeWarning, match="computed 3 points differently|now in .*earlier-1"):
        resumed = fmie.sweep(small(), RATES, keep="agreement", out=folder)
    xr.testing.assert_identical(resumed, fmie.sweep(small(), RATES, keep="agreement"))
    xr.testing.assert_identical(fmie.open_sweep(folder / "earlier-1"), fmie.open_sweep(FORMAT_1 / "finished"))


def test_the_default_folder_is_the_one_that_format_1_chose():
    """Otherwise the same command would start afresh. A key added to scenarios must stay out of the name."""
    plan = Plan(small(record=["age"]), RATES, "agreement")
    plan.identity.update({key: "" for key in plan.identity if key.startswith("the version of")})
    assert default_folder(plan).name == "priming-sweep-eb0a08"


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


def test_a_rule_is_known_by_its_answers():
    def recent(limit):
        return lambda a, b: (min(a, b), min(a, b)) if min(a, b) < limit else (a, b)

    def close(gap):
        return lambda a, b: (b, b) if abs(a - b) < gap else (a, b)

    def fingerprint(rule):
        return inputs_digest(prepare(small(meetings__rule=rule)))

    rules = [recent(5), recent(5.05), recent(1e-4), recent(1e6), close(0.01), close(0.0101)]
    assert len(set(map(fingerprint, rules))) == len(rules)
    assert fingerprint(lambda a, b: (b, a)) == fingerprint(lambda caller, callee: (caller, callee)[::-1])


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
