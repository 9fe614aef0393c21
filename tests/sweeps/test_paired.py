"""Keys whose values go together, and the errors of what is drawn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sweeps.examples import small
from typer.testing import CliRunner

import fmie
from fmie.cli.app import app
from fmie.plots import plot_sweep, plot_sweep_courses

KEYS = ["meetings.rate", "memory.age"]
VARY = {"meetings.rate": [20, 10], "meetings.rule": ["min", "pull"], "memory.age": [40, 80]}


def test_paired_points_are_the_diagonal_of_the_grid():
    paired, crossed = (fmie.sweep(small(), VARY, pair=pair, keep="age") for pair in (KEYS, ()))
    assert paired.mean_age.dims == ("meetings.rate", "meetings.rule")
    for place in range(2):
        assert_allclose(paired.age[place], crossed.age[place, :, place], rtol=0)
    table = fmie.sweep_table(paired)
    assert table.iloc[:, :3].values.tolist() == [
        [20, 40, "min"],
        [20, 40, "pull"],
        [10, 80, "min"],
        [10, 80, "pull"],
    ]


def test_a_value_may_come_again_with_another_partner(tmp_path):
    vary = {"meetings.rate": [10, 10, 20], "memory.age": [40, 80, 80]}
    sweep = fmie.sweep(small(), vary, pair="meetings.rate, memory.age", out=tmp_path / "out")
    assert sweep["meetings.rate & memory.age"].values.tolist() == ["10 & 40", "10 & 80", "20 & 80"]
    assert fmie.open_sweep(tmp_path / "out").identical(sweep)
    assert fmie.sweep_table(sweep).columns[:3].tolist() == [*KEYS, "memories"]
    ticks = plot_sweep(sweep, "mean_age").axes[0].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["10\n40", "10\n80", "20\n80"]


def test_a_graph_goes_with_its_own_script():
    vary = {"uses.script.0.memory": ["dog", "0"], "topology.source": ["cat-dog", "ring:5"]}
    vary |= {"seed": [0, 1], "frames": [2, 3]}
    sweep = fmie.sweep(small(), vary, pair=[list(vary)[:2], list(vary)[2:]])
    assert sweep.memories.values.tolist() == [[22, 22], [5, 5]]
    assert "mean over" not in plot_sweep(sweep).get_suptitle()  # a seed that goes with another key


def test_the_command_pairs_and_a_crossed_sweep_resumes_it(tmp_path):
    words = f"sweep priming --set replicates=4 --set record=age --out {tmp_path / 'out'}"
    words += " --vary meetings.rate=10..20:2 --vary memory.age=40,80"
    paired = CliRunner().invoke(app, f"{words} --pair {','.join(KEYS)}".split())
    assert paired.exit_code == 0 and "Points: 2." in paired.stdout and "memory.age" in paired.stdout
    crossed = CliRunner().invoke(app, words.split())
    assert "Points: 4 (2 of them finished earlier)" in crossed.stdout and "lacks" not in crossed.stdout


@pytest.mark.parametrize(
    ("vary", "pair", "message"),
    [
        ({"memory.age": [1, 2, 3]}, KEYS, "meetings.rate has 2, memory.age has 3"),
        ({}, ["meetings.rate", "memory.ag"], "Did you mean 'memory.age'"),
        ({}, "meetings.rate", "two or more"),
        ({}, [KEYS, ["memory.age", "meetings.rule"]], "named twice"),
        ({"meetings.rate": [1, 1], "memory.age": [2, 2]}, KEYS, "1 & 2 is listed 2 times"),
        ({}, True, "is not varied"),
    ],
)
def test_bad_pairs_are_refused(vary, pair, message):
    with pytest.raises(fmie.InputError, match=message):
        fmie.sweep(small(), VARY | vary, pair=pair)


@pytest.mark.parametrize("environment", ["none", "need"])
def test_each_course_has_the_band_of_its_replicates(environment):
    scenario = small().changed({"uses.environment": environment, "replicates": 5, "duration": 4, "frames": 3})
    sweep = fmie.sweep(scenario, {"meetings.rate": [2]}, keep=["agreement", "need", "age"])
    finals = []
    for replicate in range(5):
        model = fmie.MemoryNetwork(scenario.changed({"meetings.rate": 2}), replicate=replicate)
        model.run_until(4)
        finals.append([model.agreement, np.mean(model.need / model.baseline_need), model.ages.mean()])
    for ax, values in zip(plot_sweep_courses(sweep).axes, np.transpose(finals), strict=True):
        corners = ax.collections[0].get_paths()[0].vertices
        edges, error = corners[corners[:, 0] == 4, 1], values.std(ddof=1) / 5**0.5
        assert error > 0
        assert_allclose([edges.min(), edges.max()], [values.mean() - error, values.mean() + error])


def test_a_heat_map_has_one_of_its_errors_beside_it():
    sweep = fmie.sweep(small(record=[]), {"meetings.rate": [10, 20], "duration": range(1, 9)})
    errors = plot_sweep(sweep, "mean_agreement", x="meetings.rate").axes[1].images[0]
    assert_allclose(errors.get_array(), sweep.mean_agreement_sem.T)


def test_thought_sustains_itself_only_if_news_travels_fast():
    scenario = fmie.load_scenario("thought", {"replicates": 30, "record": []})
    slow, fast = fmie.sweep_table(fmie.sweep(scenario, {"meetings.per_memory": [0.25, 16]})).itertuples()
    assert slow.late_active_share < 0.2 and fast.late_active_share > 0.4
    assert fast.late_use_rate - fast.late_baseline_use_rate > 4 * fast.late_use_rate_sem


def test_a_point_that_runs_away_is_kept_marked_and_not_drawn():
    scenario = fmie.load_scenario("thought", {"replicates": 8, "record": [], "uses.limit": 3})
    with pytest.warns(RuntimeWarning, match="ran away at 1 of 2 points"):
        sweep = fmie.sweep(scenario, {"meetings.per_memory": [0, 16]}, keep="agreement")
    assert 0 < sweep.ran_away_after[1] < 40 and sweep.mean_uses[1] > 0 and not sweep.failed.any()
    assert np.isnan(plot_sweep(sweep, "mean_uses").axes[0].lines[0].get_ydata().astype(float)).tolist() == [
        0,
        1,
    ]
