"""What a result folder holds, and opening and replaying it."""

import json
import re
import shutil
import subprocess
import tracemalloc
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import fmie
from fmie.experiment.summary import summarize
from fmie.outputs import tidy
from fmie.results.netcdf import write_netcdf
from fmie.results.provenance import scenario_of

FORMAT_1 = Path(__file__).parent / "format-1"
MANUAL = Path(__file__).parents[2] / "docs" / "results.md"
EDGES = "source,target\n=1+1,NA\nNA,café\ncafé,007\n"
SCENARIO = """
duration = 5
frames = 6
replicates = 4
topology.source = "edges.csv"
meetings.rate = 20
uses.script = [{ memory = "NA", time = 0 }]
"""


@pytest.fixture
def study(tmp_path):
    """A folder with a graph, a scenario, and their result in out/."""
    folder = tmp_path / "study"
    folder.mkdir()
    (folder / "edges.csv").write_text(EDGES, encoding="utf-8")
    (folder / "s.toml").write_text(SCENARIO, encoding="utf-8")
    fmie.save_result(fmie.run(folder / "s.toml"), folder / "out", report=False)
    return folder


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"replicates": 1},
        {"record": ["events"]},
        {"record": ["age"], "replicates": 1, "meetings.rule": "average"},
        {"uses.script": [], "topology.source": "path:1"},
        {"uses.environment": "steady", "record": ["need", "scores"]},
    ],
    ids=str,
)
@pytest.mark.parametrize("large", [0, 2**20])
def test_a_saved_result_opens_identical(tmp_path, monkeypatch, changes, large):
    monkeypatch.setattr("fmie.results.netcdf._LARGE", large)
    result = fmie.run(fmie.load_scenario("priming", {"frames": 4, "replicates": 3} | changes))
    folder = fmie.save_result(result, tmp_path / "out", report=False)
    xr.testing.assert_identical(fmie.open_result(folder), result)
    xr.testing.assert_identical(xr.load_dataset(folder / "result.nc"), result)
    assert (folder / "summary.txt").read_text(encoding="utf-8").splitlines() == summarize(result)
    assert (folder / "scores.csv").exists() == ("log_loss" in result)


def test_tables_hold_the_numbers_and_names_stay_text(study):
    result = fmie.open_result(study / "out")
    curves = pd.read_csv(study / "out" / "curves.csv", dtype={"memory": str}, keep_default_na=False)
    assert set(curves["memory"]) == {"'=1+1", "NA", "café", "007"}
    assert len(curves) == 4 * 2 * 6
    row = curves.query("memory == '007' and condition == 'network' and time == 3").iloc[0]
    cell = result.sel(memory="007", condition="network", time=3)
    for name in ("need", "need_sem", "difference_sem", "age", "age_sem"):
        assert row[name] == pytest.approx(float(cell[name]), rel=1e-12)

    memories = pd.read_csv(study / "out" / "memories.csv", dtype=str, keep_default_na=False).set_index(
        "memory"
    )
    assert memories["distance"].to_dict() == {"NA": "0", "'=1+1": "1", "café": "1", "007": "2"}
    assert float(memories["pagerank"]["café"]) == float(result["pagerank"].sel(memory="café"))
    assert (
        pd.read_csv(study / "out" / "replicates.csv")["meetings"].tolist()
        == result["meetings"].values.tolist()
    )


@pytest.mark.parametrize("language", ["python", "r"])
@pytest.mark.parametrize("names", [["null", "NA", "007", "None", "café"], ["007", "1e3", "12"]])
def test_the_manuals_recipes_keep_every_name(language, names, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenario = {"frames": 2, "replicates": 1, "topology": {"source": nx.path_graph(names)}}
    fmie.save_result(fmie.run(scenario), "my-result", report=False)
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", MANUAL.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    (recipe,) = (block for block in blocks if "curves.csv" in block)
    if language == "python":
        exec(recipe, found := {})
        assert found["curves"]["need_sem"].dtype == float
        assert list(found["curves"]["memory"].unique()) == names
    elif shutil.which("Rscript"):
        checks = "stopifnot(!anyNA(curves$memory), is.numeric(curves$need)); cat(unique(curves$memory))"
        said = subprocess.run(["Rscript", "-e", recipe, "-e", checks], capture_output=True, check=True)
        assert said.stdout.decode().split() == names
    else:
        pytest.skip("R is not installed")


def test_curves_beyond_a_spreadsheet_keep_the_most_affected(tmp_path, monkeypatch):
    monkeypatch.setattr(tidy, "MOST_ROWS", 25)
    result = fmie.run(fmie.load_scenario("priming", {"frames": 4, "replicates": 3}))
    folder = fmie.save_result(result, tmp_path / "out", report=False)
    assert not (folder / "curves.csv").exists()
    kept = set(pd.read_csv(folder / "curves-most-affected.csv")["memory"])
    assert kept == set(pd.read_csv(folder / "memories.csv")["memory"][:3])


def test_saving_copies_no_large_array_and_stores_no_missing_errors(tmp_path):
    dimensions, need = ("condition", "time", "memory"), np.ones((2, 100, 10_000))
    variables = {"need": (dimensions, need), "need_sem": (dimensions, np.broadcast_to(np.nan, need.shape))}
    result = xr.Dataset(variables, {"replicate": [0]}, {"format_version": 1})
    write_netcdf(result.isel(memory=[0]), tmp_path / "imports.nc")
    tracemalloc.start()
    write_netcdf(result, tmp_path / "result.nc")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < need.nbytes / 4
    assert (tmp_path / "result.nc").stat().st_size < 1.1 * need.nbytes
    assert fmie.open_result(tmp_path)["need_sem"].values.strides == (0, 0, 0)


def test_a_failure_in_drawing_keeps_the_numbers(study, monkeypatch):
    def broken(result, folder):
        (folder / "half.png").touch()
        raise RuntimeError("no fonts")

    monkeypatch.setattr("fmie.plots.write_figures", broken)
    monkeypatch.setattr("fmie.plots.write_report", lambda result, path: path.touch())
    result = fmie.open_result(study / "out")
    with pytest.warns(RuntimeWarning, match="figures could not be made.*no fonts"):
        folder = fmie.save_result(result, study / "again")
    xr.testing.assert_identical(fmie.open_result(folder), result)
    assert not (folder / "figures").exists()
    assert (folder / "report.html").exists()


@pytest.mark.parametrize("moved", ["result", "study", "inputs into the result"])
def test_a_result_replays_after_a_move(study, tmp_path, moved):
    result = fmie.open_result(study / "out")
    if moved == "study":
        folder = study.rename(tmp_path / "else [where]") / "out"
    else:
        folder = (study / "out").rename(tmp_path / "elsewhere")
    if moved == "inputs into the result":
        (study / "edges.csv").rename(folder / "edges.csv")
    xr.testing.assert_equal(fmie.run(folder), result)


def test_a_copy_replays_from_its_own_inputs_when_the_originals_change(study, tmp_path):
    copy = shutil.copytree(study, tmp_path / "copy")
    (study / "edges.csv").write_text("a,b\n")
    assert Path(fmie.load_scenario(copy / "out").topology.source).samefile(copy / "edges.csv")


def test_a_replay_names_the_input_that_changed_or_is_gone(study):
    (study / "edges.csv").write_text(EDGES + "007,NA\n", encoding="utf-8")
    with pytest.raises(fmie.InputError, match=r"topology\.source: .*edges\.csv has changed"):
        fmie.run(study / "out")
    assert (
        fmie.run(fmie.load_scenario(study / "out", {"topology.source": study / "edges.csv"})).sizes["link"]
        == 4
    )
    (study / "edges.csv").unlink()
    with pytest.raises(fmie.InputError, match=r"edges\.csv is gone"):
        fmie.run(study / "out")
    assert scenario_of(fmie.open_result(study / "out")).meetings.rate == 20


def test_a_graph_from_python_must_be_given_again(tmp_path):
    graph = nx.path_graph(3)
    result = fmie.run(
        {"frames": 3, "topology": {"source": graph}, "uses": {"script": [{"memory": 0, "time": 0}]}}
    )
    folder = fmie.save_result(result, tmp_path / "out", report=False)
    with pytest.raises(fmie.InputError, match="was a Python object"):
        fmie.run(folder)
    xr.testing.assert_identical(fmie.run(fmie.load_scenario(folder, {"topology.source": graph})), result)


def test_damaged_and_later_results_are_refused(study):
    folder = study / "out"
    fmie.open_result(folder).assign_attrs(format_version=2).to_netcdf(study / "later.nc", engine="h5netcdf")
    with pytest.raises(fmie.InputError, match=r"format version 2.*Upgrade"):
        fmie.open_result(study / "later.nc")
    (folder / "fmie.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(fmie.InputError, match=r"format version 2.*Upgrade"):
        fmie.load_scenario(folder)
    (folder / "result.nc").write_bytes((folder / "result.nc").read_bytes()[:3000])
    with pytest.raises(fmie.InputError, match="is damaged"):
        fmie.open_result(folder)
    with pytest.raises(fmie.InputError, match=r"holds no result\.nc"):
        fmie.open_result(study)


def test_a_format_1_result_opens_whole():
    """format-1/ was written by fmie 0.1.0. It is never made anew: every later release must open it."""
    result = fmie.open_result(FORMAT_1 / "result")
    sizes = {
        "condition": 2,
        "time": 5,
        "memory": 4,
        "replicate": 2,
        "link": 3,
        "use": 6,
        "event": 14,
        "bin": 24,
    }
    assert dict(result.sizes) == sizes
    assert len(result.data_vars) == 39
    assert result["meetings"].values.tolist() == [35, 41]
    assert result.attrs["time_unit"] == "day"
    stored = pd.read_csv(FORMAT_1 / "result" / "curves.csv").set_index(["memory", "condition", "time"])
    for name, column in stored.to_xarray().items():
        expected, opened = xr.broadcast(column, result[name])
        np.testing.assert_allclose(opened, expected, rtol=1e-12)
    # Its peaks were never measured apart from their choosing, so none is claimed.
    assert "4 memories" in summarize(result)[0] and "primed" not in " ".join(summarize(result))
    with pytest.raises(fmie.InputError, match="not a whole result"):
        summarize(result.isel(time=slice(3)))


def test_a_format_1_scenario_means_the_same_and_its_result_replays():
    written, replayed = fmie.load_scenario(FORMAT_1 / "study.toml"), fmie.load_scenario(FORMAT_1 / "result")
    paths = {"topology.source": written.topology.source, "uses.log": written.uses.log}
    assert replayed.changed(paths) == written.changed({"duration": 8})
    assert replayed.meetings.desirability == {"cat": 0.05}
    assert replayed.interventions[0].link == (("cat", "dog", 2),)
    # The baseline involves no chance, so it must hold whatever becomes of the random streams.
    then, now = (
        result[["need", "age"]].sel(condition="baseline")
        for result in (fmie.open_result(FORMAT_1 / "result"), fmie.run(replayed))
    )
    xr.testing.assert_allclose(now, then, rtol=2e-3)
