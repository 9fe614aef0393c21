import json
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sweeps.examples import RATES, small
from typer.testing import CliRunner

import fmie
from fmie import InputError
from fmie.cli.app import app
from fmie.plots import plot_sweep, plot_sweep_courses, save_figure
from fmie.support.wording import estimate

COMMAND = "sweep priming --set replicates=4 --set record=age --vary meetings.rate=10,20"


def invoke(words):
    return CliRunner().invoke(app, words.split())


def test_the_command_writes_a_folder_and_resumes_it(tmp_path, monkeypatch, runs):
    monkeypatch.chdir(tmp_path)
    runs.failing = [10, 20]
    failed = invoke(f"{COMMAND} --keep agreement")
    assert failed.exit_code == 1 and "2 of 2 points failed" in failed.stderr
    runs.failing = [20]
    assert invoke(f"{COMMAND} --keep agreement").exit_code == 1
    runs.failing = []
    done = invoke(f"{COMMAND} --keep agreement")
    assert done.exit_code == 0 and "1 of them finished earlier" in done.stdout

    (folder,) = (tmp_path / "results").iterdir()
    files = "courses.png courses.svg points.sqlite summaries.png summaries.svg sweep.csv sweep.nc"
    assert sorted(file.name for file in folder.iterdir()) == files.split()
    saved = fmie.open_sweep(folder)
    assert estimate(saved.mean_age[1].item(), saved.mean_age_sem[1].item()) in done.stdout

    assert "what is kept" in invoke(f"{COMMAND} --out {folder}").stderr
    assert invoke(f"{COMMAND} --out {folder} --overwrite").exit_code == 0
    assert not (folder / "courses.png").exists()


@pytest.mark.parametrize("more", ["--vary replicates=1", "--vary meetings.rate=3", "--keep nothing"])
def test_bad_input_exits_with_2(more, tmp_path):
    refused = invoke(f"{COMMAND} {more} --out {tmp_path / 'out'}")
    assert refused.exit_code == 2 and refused.stderr.startswith("Error: ") and not list(tmp_path.iterdir())


def test_a_bad_value_is_refused_without_loading_numba(tmp_path):
    command = [sys.executable, "-X", "importtime", "-c", "from fmie.cli import main; main()"]
    refused = subprocess.run(
        [*command, *f"{COMMAND},-1".split()], capture_output=True, text=True, cwd=tmp_path
    )
    assert refused.returncode == 2 and "At meetings.rate=-1" in refused.stderr
    assert " numba\n" not in refused.stderr


@pytest.fixture(scope="module")
def sweep():
    rules = {"$min": "min", "_pull": "pull"}
    vary = {"meetings.rule": rules, "meetings.rate": [40, 10, 20], "seed": range(4)}
    return fmie.sweep(small(), vary, keep=["need", "agreement"])


def test_lines_show_the_mean_over_seeds_with_its_error_and_the_theory(sweep, tmp_path):
    figure = plot_sweep(sweep, "mean_consensus_time")
    (ax,) = figure.axes
    times = sweep.mean_consensus_time.sortby("meetings.rate")[1]
    line, _, (bars,) = ax.containers[1]
    assert_allclose(line.get_xydata(), np.c_[[10, 20, 40], times.mean("seed")])
    assert_allclose([np.ptp(bar[:, 1]) for bar in bars.get_segments()], times.std("seed", ddof=1))
    assert_allclose(ax.lines[-1].get_ydata(), sweep.exact_consensus_time[1, [1, 2, 0], 0])
    assert ax.get_xscale() == "log"
    drawn = save_figure(figure, tmp_path / "sweep.svg").read_text()
    assert all(f">{text}<" in drawn for text in ("$min", "_pull", "exact theory"))


def test_error_bars_allow_for_points_that_share_a_seed():
    """The graph's seed does nothing here, so its three values are copies and must not shrink the error."""
    vary = {"meetings.rate": [10], "seed": range(4)}
    sweep = fmie.sweep(small(record=[]), vary)
    copied = sweep.expand_dims({"topology.seed": range(3)})
    copied.attrs = sweep.attrs | {"varied": json.dumps([*vary, "topology.seed"])}

    def error(sweep):
        bars = plot_sweep(sweep, "mean_agreement", x="meetings.rate").axes[0].containers[0][2][0]
        return np.ptp(bars.get_segments()[0][:, 1]) / 2

    assert error(copied) == pytest.approx(sweep.mean_agreement.std(ddof=1).item() / 2)
    assert error(copied.isel(seed=[0])) == pytest.approx(sweep.mean_agreement_sem[0, 0].item())


def test_many_lines_become_a_heat_map():
    sweep = fmie.sweep(small(record=[]), RATES | {"duration": range(1, 9)})
    image = plot_sweep(sweep, "mean_agreement", x="meetings.rate").axes[0].images[0]
    assert_allclose(image.get_array(), sweep.mean_agreement.T)


def test_courses_have_a_row_for_each_other_value(sweep):
    panels = plot_sweep_courses(sweep).axes
    assert len(panels) == 4
    assert_allclose(panels[2].lines[0].get_ydata(), sweep.agreement[1, 1].mean("seed"))


def test_figures_that_cannot_be_drawn(sweep):
    for draw, message in (
        (lambda: plot_sweep(sweep, "mean_aeg"), "Did you mean 'mean_age'"),
        (lambda: plot_sweep(sweep, x="duration"), "still varies"),
        (lambda: plot_sweep(fmie.run(small())), "not a result of fmie.sweep"),
        (lambda: plot_sweep_courses(sweep[["mean_age"]]), "kept nothing"),
    ):
        with pytest.raises(InputError, match=message):
            draw()
