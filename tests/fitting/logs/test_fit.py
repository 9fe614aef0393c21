"""Whole fits, on logs whose making is known."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from experiment import claims
from fitting.logs.recovery import SCENARIO as BURRELL
from fitting.logs.recovery import TRUTH
from typer.testing import CliRunner

import fmie
from fmie.cli.app import app
from fmie.experiment.shuffled_control import GROUPS
from fmie.fitting.logs import models
from fmie.plots import plot_comparison
from fmie.support.errors import InputError


@pytest.fixture(scope="module")
def burrell():
    return fmie.fit(BURRELL, jobs=1)


@pytest.fixture(scope="module")
def topics(tmp_path_factory):
    """The command's output for a daily log in which each clique is a topic that comes and goes."""
    folder, rng = tmp_path_factory.mktemp("topics"), np.random.default_rng(0)
    nx.write_edgelist(nx.caveman_graph(10, 8), folder / "graph.txt", data=False)
    active = np.lib.stride_tricks.sliding_window_view(rng.random((10, 124)) < 0.04, 5, axis=1).any(axis=2)
    memory, day = np.nonzero(rng.random((80, 120)) < 0.002 + 0.25 * active.repeat(8, axis=0))
    log = pd.DataFrame({"date": pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"), "word": memory})
    log.to_csv(folder / "log.csv", index=False)
    (folder / "topics.toml").write_text('topology.source = "graph.txt"\nuses.log = "log.csv"\n')
    options = ["--out", str(folder / "fit"), "--train", "0.6", "--jobs", "3", "--set", "scoring.top=4"]
    outcome = CliRunner().invoke(app, ["fit", str(folder / "topics.toml"), *options])
    assert outcome.exit_code == 0, outcome.output
    return folder / "fit", outcome.stdout, np.bincount(day)


def test_the_parameters_of_a_burrell_environment_are_recovered(burrell):
    for name, truth in TRUTH.items():
        row = burrell.parameters.loc[f"memory.{name}"]
        error = np.log(row["high"] / row["low"]) / (2 * 1.96)
        assert abs(np.log(row["value"] / truth)) < 3 * error < 3
        assert getattr(burrell.scenario.memory, name) == row["value"]


def test_nothing_beats_the_baseline_on_its_own_environment(burrell):
    table = burrell.table
    assert list(table.index) == [name for name in models.IN_ORDER if "weights" not in name]
    assert (table["log_loss_gain_low"] <= 0).all()
    assert table.loc[models.FREQUENCY, "log_loss_gain_high"] < 0
    assert "no evidence that the network helps" in str(burrell)
    assert burrell.parameters.loc["meetings.rate", ["low", "high"]].tolist() == [0, np.inf]


def test_any_two_models_can_be_compared(burrell):
    row = burrell.table.loc[models.NETWORK]
    expected = [row[f"log_loss_gain_act_r{end}"] for end in ("", "_low", "_high")]
    assert burrell.gain(models.NETWORK, over="ACT-R") == pytest.approx(expected)
    with pytest.raises(InputError, match="Did you mean 'ACT-R'"):
        burrell.gain(models.NETWORK, over="actr")


def test_the_comparison_plot_shows_each_gain(burrell):
    ax = plot_comparison(burrell.scores).axes[0]
    assert [label.get_text() for label in ax.get_yticklabels()] == [
        name for name in models.IN_ORDER if "weights" not in name
    ]
    assert ax.collections[-1].get_offsets()[:, 0].tolist() == burrell.table["log_loss_gain"].tolist()


def test_a_gain_from_the_graph_is_found_and_the_shuffle_loses_it(topics):
    folder, printed, _ = topics
    table = pd.read_csv(folder / "scores.csv", index_col="model")
    for real, shuffled in (
        (models.NETWORK, models.SHUFFLED_NETWORK),
        (models.CONTEXT, models.SHUFFLED_CONTEXT),
    ):
        assert table.loc[real, "log_loss_gain_low"] > max(0, table.loc[shuffled, "log_loss_gain_high"])
        assert table.loc[shuffled, "log_loss_gain"] < table.loc[real, "log_loss_gain"] / 10
    # That control keeps the meaning of one link in GROUPS.
    assert (
        table.loc[models.SHUFFLED_USES, "log_loss_gain"]
        < 2 / GROUPS * table.loc[models.NETWORK, "log_loss_gain"]
    )
    assert "The network helps, and which memories are linked matters." in printed
    assert "ACT-R with a lag and the context factor" in printed


def test_busy_spells_help_the_network_but_draw_no_claim(tmp_path, capsys):
    # In this draw the network clearly beats the baseline, so only the control can stop the claim.
    scenario = claims.spells(np.random.default_rng(12), tmp_path).changed({"seed": 12})
    found = fmie.fit(scenario, progress=True)
    assert found.table.loc[models.NETWORK, "log_loss_gain_low"] > 0
    assert "no evidence that the network helps" in str(found)
    assert "network predicts better" not in str(found)
    assert "too few to serve as a control" in str(found)
    assert "Done in" in capsys.readouterr().err


def test_real_order_is_found_on_a_graph_that_cannot_be_shuffled(tmp_path):
    found = fmie.fit(claims.weighted_topics(np.random.default_rng(0), tmp_path))
    assert found.scores["links_moved"] == 0
    assert "The network helps, and which memories are linked matters." in str(found)


def test_the_options_of_the_command_have_their_effect(topics):
    _, printed, daily = topics
    later = daily[np.searchsorted(daily.cumsum(), 0.6 * daily.sum()) + 1 :].sum()
    assert f"scored on {later} in" in printed
    assert "top 4" in printed


def test_the_written_scenario_runs_as_it_is(topics):
    folder = topics[0]
    fitted = pd.read_csv(folder / "parameters.csv", index_col="parameter")["value"]
    scenario = fmie.load_scenario(folder / "scenario.toml")
    assert scenario.meetings.rate == fitted["meetings.rate"]
    assert scenario.memory.alpha == pytest.approx(fitted["memory.alpha"])
    assert np.isfinite(fmie.run(folder)["need"]).all()


def test_neither_the_later_part_nor_the_threads_change_anything_that_is_fitted(topics):
    folder = topics[0]
    log, first_later = pd.read_csv(folder / "../log.csv"), pd.read_csv(folder / "windows.csv")["window"][0]
    later = pd.to_datetime(log["date"]) >= pd.Timestamp(log["date"].min()) + pd.Timedelta(days=first_later)
    log.loc[later, "word"] = (log["word"] * 7 + 3) % 80
    log.to_csv(folder / "../changed.csv", index=False)
    scenario = fmie.load_scenario(folder / "../topics.toml", {"uses.log": str(folder / "../changed.csv")})
    changed = fmie.fit(scenario, train=0.6, jobs=1).table
    before = pd.read_csv(folder / "scores.csv", index_col="model", keep_default_na=False)
    assert changed["parameters"].tolist() == before["parameters"].tolist()
    assert changed["log_loss_earlier"].values == pytest.approx(before["log_loss_earlier"].values, rel=1e-9)
    assert changed.loc[models.NETWORK, "log_loss"] > before.loc[models.NETWORK, "log_loss"] + 0.5
