"""What a sweep returns, and what it refuses."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sweeps.examples import RATES, on_files, small

import fmie
from fmie import InputError
from fmie.experiment.run import run_setup
from fmie.process import setup
from fmie.support.wording import estimate, number
from fmie.sweeps.grid import Grid
from fmie.sweeps.values import parse_variations
from fmie.sweeps.wording import preview


def test_each_point_is_the_run_of_its_scenario():
    vary = {
        "meetings.rate": np.array([20, 10.5]),
        "meetings.rule": ["min", "pull"],
        "topology.damping": [0.5, 0.9],
    }
    scenario = small(replicates=20)
    sweep = fmie.sweep(scenario, vary, keep=["need", "consensus_time"])
    assert sweep.need.dims == (*vary, "condition", "time", "memory")
    for row in fmie.sweep_table(sweep).to_dict("records"):
        point = {key: row[key] for key in vary}
        result = run_setup(setup.prepare(scenario.changed(point)), controls=False)
        need, age, times = result.need.values, result.age.values, result.consensus_time.values
        assert_array_equal(sweep.need.sel(point), need)
        assert_array_equal(sweep.consensus_time.sel(point), times)
        expected = {
            "memories": 22,
            "links": 27,
            "parts": 1,
            "mean_need": need[0].mean(),
            "mean_baseline_need": need[1].mean(),
            "mean_need_ratio": (need[0] / need[1]).mean(),
            "peak_need_ratio": result.peak_ratio.values[result.peak_rank.values == 1][0],
            "mean_age": age[0].mean(),
            "mean_baseline_age": age[1].mean(),
            "mean_agreement": result.agreement.values.mean(),
            "final_agreement": 1,
            "consensus_share": 1,
            "mean_consensus_time": times.mean(),
            "mean_consensus_time_sem": times.std(ddof=1) / np.sqrt(20),
            "median_consensus_time": np.median(times),
            "exact_consensus_time": fmie.theory.consensus_time(result),
            "mean_meetings": result.meetings.values.mean(),
        }
        expected |= point | {"error": ""}
        assert {name: row[name] for name in expected} == pytest.approx(expected)
        assert all(name.endswith(("_sem", "_low", "_high")) for name in row.keys() - expected.keys())


def test_only_summaries_are_kept_by_default_and_no_file_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sweep = fmie.sweep(small(), RATES)
    assert dict(sweep.sizes) == {"meetings.rate": 3}
    assert sweep.attrs["format_version"] == 1 and not list(tmp_path.iterdir())


def test_points_share_their_luck():
    times = fmie.sweep(small(replicates=200, record=[]), {"meetings.rate": [10, 20]}, keep="consensus_time")
    assert np.corrcoef(times.consensus_time)[0, 1] > 0.9
    uses = fmie.sweep(small(uses__environment="burrell"), RATES).mean_baseline_need
    assert len(np.unique(uses)) == 1


def test_replicates_that_were_cut_short_do_not_flatter_the_mean():
    sweep = fmie.sweep(small(replicates=200, record=[]), {"duration": [3, 7, 100]})
    assert 0 < sweep.consensus_share[0] < 0.5 < sweep.consensus_share[1] < 1
    assert np.isnan(sweep.mean_consensus_time[:2]).all() and np.isnan(sweep.median_consensus_time[0])
    assert sweep.median_consensus_time[1] > 5


def test_points_of_different_shapes_line_up_by_label():
    graphs = {"chain": nx.path_graph(["b", "dog"]), "ring": nx.cycle_graph(["dog", "c", "b"])}
    vary = {"topology.source": graphs, "duration": [0.4, 1.2], "replicates": [1, 2]}
    sweep = fmie.sweep(small(), vary, keep="age, meetings")
    assert_allclose(sweep.time, [0, 0.1, 0.2, 0.3, 0.4, 0.6, 0.9, 1.2])
    for label, graph in graphs.items():
        result = fmie.run(small(topology__source=graph, duration=1.2, replicates=1))
        point = sweep.sel({"topology.source": label, "duration": 1.2, "replicates": 1})
        assert_array_equal(point.age.sel(memory=result.memory).dropna("time"), result.age)
        assert point.age.count() == result.age.size and np.isnan(point.meetings[1])


def test_values_of_any_kind_get_labels_that_can_be_saved(tmp_path):
    def fresher(caller, callee):
        return min(caller, callee), min(caller, callee)

    vary = {
        "meetings.rule": ["min", fresher],
        "meetings.normalize": [True, False],
        "interventions": [None, [{"time": 0, "silence": ["dog"]}]],
    }
    sweep = fmie.sweep(small(), vary, out=tmp_path)
    assert sweep["meetings.rule"].values.tolist() == ["min", "fresher"]
    assert sweep["meetings.normalize"].values.tolist() == ["true", "false"]
    assert_array_equal(*sweep.mean_need)
    assert (sweep.mean_age[..., 0] < sweep.mean_age[..., 1]).all()
    xr.testing.assert_identical(fmie.open_sweep(tmp_path), sweep)


def test_a_key_may_act_at_only_some_points():
    walking = small(uses__walk_rate=2, record=["age"])
    sweep = fmie.sweep(walking, {"uses.environment": ["none", "walk"]})
    assert sweep.mean_baseline_age[1] < sweep.mean_baseline_age[0]
    with pytest.raises(InputError, match="walk_rate has no effect"):
        fmie.sweep(walking, {"uses.environment": ["none", "steady"]})
    with pytest.raises(InputError, match="walk_rate has no effect"):
        fmie.sweep(small(), {"uses.walk_rate": [None, 2]})


def test_progress_can_be_shown(capsys):
    fmie.sweep(small(), RATES, progress=True)
    assert "Checking the points" in capsys.readouterr().err
    with pytest.raises(InputError, match="progress must be"):
        fmie.sweep(small(), RATES, progress="yes")


def test_a_variable_that_only_some_runs_have_can_be_kept():
    sweep = fmie.sweep(small(), {"replicates": [4, 20]}, keep="peak_ratio")
    assert sweep.peak_ratio.notnull().any("memory").values.tolist() == [False, True]
    with pytest.warns(RuntimeWarning, match="no point had 'peak_ratio'"):
        fmie.sweep(small(), RATES, keep="peak_ratio")


def test_kept_need_gives_the_latency_of_its_run():
    scenario = small(memory__b=2400)
    kept = fmie.sweep(scenario, {"seed": [0]}, keep="need").need[0]
    assert_allclose(fmie.retrieval.latency(kept), fmie.retrieval.latency(fmie.run(scenario)))


def test_the_preview_gives_each_figure_its_error_and_each_label_in_full():
    sweep = fmie.sweep(small(replicates=20, frames=41), {"meetings.rate": [10.000001, 10.000002]})
    heading, first, second, legend = preview(sweep).splitlines()
    assert "peak need ratio" in heading and legend == "± is one standard error."
    assert first.split()[0] == "10.000001" and second.split()[0] == "10.000002"
    assert first.count("±") == 4
    assert estimate(sweep.mean_age[0].item(), sweep.mean_age_sem[0].item()) in first

    lone = preview(fmie.sweep(small(replicates=1), RATES))
    assert "error is unknown" in lone and "peak" not in lone and "±" not in lone
    scored = fmie.sweep(small(uses__environment="walk", record=["scores"]), {"seed": [0]})
    assert f"[{number(scored.log_loss_gain_low.item())}, " in preview(scored)
    assert "over the control" in preview(scored).splitlines()[0]


def test_a_split_network_is_not_said_to_reach_consensus():
    sweep = fmie.sweep(small(duration=200), {"interventions": [None, [{"time": 0, "silence": ["cat"]}]]})
    assert sweep.parts[0] == 1 and sweep.parts[1] > 1
    assert "consensus" not in preview(sweep) and "consensus" in preview(sweep.isel(interventions=[0]))
    assert not any(
        "consensus" in ax.get_title("left") + ax.get_title() for ax in fmie.plots.plot_sweep(sweep).axes
    )


def test_scores_are_summarized_when_recorded():
    scored = small(uses__environment="walk", record=["scores"])
    sweep = fmie.sweep(scored, {"meetings.coupling": [0.5]})
    result = fmie.run(scored.changed({"meetings.coupling": 0.5}))
    assert sweep.log_loss_gain_low.item() == result.log_loss_gain_low.sel(condition="network").item()
    assert sweep.log_loss_gain_control.item() == result.log_loss_gain_control.sel(condition="network").item()
    bars = fmie.plots.plot_sweep(sweep, "log_loss_gain").axes[0].containers[0][2][0]
    width = (sweep.log_loss_gain_high - sweep.log_loss_gain_low).item()
    assert np.ptp(bars.get_segments()[0][:, 1]) == pytest.approx(width / 1.96)


def test_the_table_is_saved_with_its_inputs_and_safe_for_spreadsheets(tmp_path):
    sweep = fmie.sweep(on_files(tmp_path), {"uses.end": {"=early": 4, "late": 8}}, out=tmp_path / "out")
    table = pd.read_csv(tmp_path / "out" / "sweep.csv")
    assert_allclose(table.mean_age, sweep.mean_age, rtol=1e-5)
    assert table.mean_age.nunique() == 2 and not table["uses.end"][0].startswith("=")
    assert len(json.loads(sweep.attrs["inputs"])) == 2


def test_a_graph_is_read_once_to_check_and_once_to_run(monkeypatch):
    read = []
    monkeypatch.setattr(
        setup, "load_topology", lambda source: read.append(source) or fmie.load_topology(source)
    )
    fmie.sweep(small(uses__script=[]), RATES | {"topology.source": ["ring:5", "star:5"]})
    assert read == ["ring:5", "star:5"] * 2


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({"meetings.rate": [1, -1]}, {}, r"At meetings\.rate=-1: meetings\.rate"),
        ({"meetings.rat": [1]}, {}, "Did you mean"),
        ({"topology.source": ["cat-dog", "ring:5"]}, {}, "ring:5.*'dog'"),
        ({"topology.source": ["cat-dog", "absent.csv"]}, {}, "absent"),
        ({"meetings.adoption": ["revival", "use"], "meetings.coupling": [1, 0.5]}, {}, "use, .*=0.5"),
        ({"replicates": [1, 1e13]}, {}, "Lower replicates"),
        ({"meetings.rule": ["min", lambda caller: "no"]}, {}, "compile"),
        ({"meetings.rate": [1, 1.0]}, {}, "listed 2 times"),
        ({"meetings.rule": "min"}, {}, "list of values"),
        ({"seed": []}, {}, "at least one"),
        ({}, {}, "what to vary"),
        ({"topology": ["ring:5"]}, {}, r"topology\.source"),
        ({"uses.script": [[]], "uses.script.0.time": [1]}, {}, "part of"),
        ({"seed": range(2000), "duration": range(1, 2000)}, {}, "limit is 1,000,000"),
        (RATES, {"keep": "ned"}, "Did you mean 'need'"),
        ({"record": [["age"]]}, {"keep": "need_sem"}, "'need' in record"),
        ({"meetings.rule": ["average"]}, {"keep": "reached"}, "single use"),
        ({"seed": range(1000), "frames": [3000]}, {"keep": "need"}, "Keep less"),
        (RATES, {"jobs": 0}, "jobs"),
        (RATES, {"jobs": 2, "scheduler": object()}, "Leave one out"),
    ],
)
def test_bad_input_is_caught_before_anything_runs_or_is_written(vary, options, message, runs, tmp_path):
    with pytest.raises(InputError, match=message):
        fmie.sweep(small(), vary, out=tmp_path / "out", **options)
    assert not runs and not list(tmp_path.iterdir())


@given(st.permutations(["seed", "topology.seed", "uses.start", "meetings.rule"]), st.integers(1, 3))
def test_the_grid_visits_every_point_once_and_each_graph_in_one_stretch(keys, length):
    grid = Grid({key: range(length + place % 2) for place, key in enumerate(keys)})
    points = list(grid)
    assert sorted(points) == list(np.ndindex(grid.shape))
    graphs = [grid.overrides(point)["topology.seed"] for point in points]
    assert graphs == sorted(graphs)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.1, 1,1e2", [0.1, 1, 100]),
        ("min,true,default", ["min", True, None]),
        ("-1..2,7", [-1, 0, 1, 2, 7]),
        ("0..0.4:5", [0, 0.1, 0.2, 0.3, 0.4]),
        ("0.01..10:4:log", [0.01, 0.1, 1, 10]),
        ("../a.csv,ring:5,man's,dog's", ["../a.csv", "ring:5", "man's", "dog's"]),
        ('"a,b.csv",["c","d]"],{a=1,b=2}', ["a,b.csv", ["c", "d]"], {"a": 1, "b": 2}]),
    ],
)
def test_values_as_typed(text, values):
    assert parse_variations([f"key={text}"]) == {"key": values}


@pytest.mark.parametrize(
    "text", ["a", "=1", "a=", "a=1,,2", "a=0.5..2", "a=3..1", "a=0..1:3:log", "a=0..1e12"]
)
def test_values_mistyped(text):
    with pytest.raises(InputError, match="--vary"):
        parse_variations([text])
