import subprocess
import sys

import numpy as np
import pytest
import xarray as xr
from scipy import stats

import fmie
from fmie.burrell import read_silence_at
from fmie.experiment import batches, one_pass
from fmie.plots.scores import plot_calibration
from fmie.prediction import calibration_table, predictor, score_sentences
from fmie.process.simulation import Simulation
from fmie.scenario import load_scenario
from fmie.support.errors import InputError

BURRELL = {"record": ["scores"], "memory": {"b": 10}, "uses": {"environment": "burrell"}}


def run(scenario, jobs=1, **changes):
    changes = {key.replace("__", "."): value for key, value in changes.items()}
    return fmie.run(load_scenario(scenario, changes), jobs=jobs)


@pytest.fixture(scope="module")
def burrell():
    return run(BURRELL, replicates=40, duration=50, memory__age=0)


def at_full_precision(monkeypatch):
    monkeypatch.setattr(predictor, "read_silence_at", lambda *given, rough: read_silence_at(*given))


def test_rough_precision_moves_no_score_by_a_tenth_of_its_interval(burrell, monkeypatch):
    at_full_precision(monkeypatch)
    full = run(BURRELL, replicates=40, duration=50, memory__age=0)
    for name in ("log_loss", "log_loss_gain", "log_loss_gain_control"):
        assert (abs(burrell[name] - full[name]) <= (full[f"{name}_high"] - full[name]) / 10).all()


def test_log_loss_matches_need_integrated_over_each_window(monkeypatch):
    at_full_precision(monkeypatch)
    uses = [1.0, 1.0, 2.5, 6.0]
    script = [{"memory": "0", "time": time} for time in uses]
    scenario = {"topology": {"source": "path:2"}, "duration": 8, "record": ["scores"]}
    result = run(scenario, uses__script=script, memory__age=3, scoring__window=1, scoring__top=1)
    nodes, weights = np.polynomial.legendre.leggauss(8)
    bits = 0
    for history in (uses, []):
        for start in range(1, 8):
            past = [time + 3 for time in history if time < start]
            hazard = weights @ fmie.need(past, start + 3.5 + nodes / 2) / 2
            used = any(start <= time < start + 1 for time in history)
            bits -= stats.bernoulli.logpmf(used, -np.expm1(-hazard)) / np.log(2)
    assert result["score_uses"] == 3
    assert result["log_loss"].sel(condition="baseline") == pytest.approx(bits / 3, rel=1e-5)


def test_the_baseline_is_calibrated_on_its_own_environment_and_the_network_is_worse(burrell):
    bins = calibration_table(burrell).query("condition == 'baseline' and count * predicted > 10")
    errors = np.sqrt(bins["predicted"] * (1 - bins["predicted"]) / bins["count"])
    assert len(bins) >= 4
    assert (abs(bins["observed"] - bins["predicted"]) < 4 * errors).all()
    assert burrell["log_loss_gain_high"].sel(condition="network") < 0
    assert "The network predicts worse than the baseline" in " ".join(score_sentences(burrell))


def test_without_coupling_the_conditions_tie():
    result = run(BURRELL, meetings__coupling=0, replicates=3)
    assert result["log_loss_gain"].values == pytest.approx([0, 0], abs=1e-12)
    assert "as well as" in score_sentences(result)[1]


def test_threads_and_batches_change_nothing(monkeypatch):
    small = BURRELL | {"replicates": 6, "duration": 20}
    whole = run(small)
    xr.testing.assert_identical(run(small, jobs=3)["log_loss"], whole["log_loss"])
    monkeypatch.setattr(batches, "BATCH_VALUES", 5_000)
    monkeypatch.setattr(one_pass, "TILE_VALUES", 2_000)
    scores = [name for name in whole if name.startswith(("log_loss", "hit_rate", "calibration"))]
    xr.testing.assert_allclose(run(small, jobs=3)[scores], whole[scores], rtol=1e-6)


def test_replicates_of_the_same_uses_are_not_counted_as_more_evidence():
    script = [{"memory": name, "time": time} for time, name in enumerate(["cat", "dog", "barks"] * 30)]
    one, many = (run({"record": ["scores"]}, uses__script=script, replicates=count) for count in (1, 7))
    assert one["score_uses"] == many["score_uses"] == 89
    xr.testing.assert_allclose(
        *(each["log_loss_low"].sel(condition="baseline") for each in (one, many)), rtol=1e-12
    )
    assert many["log_loss"].values == pytest.approx(one["log_loss"].values, rel=0.05)


def test_window_top_and_until_have_their_effect():
    assert run(BURRELL, scoring__window=5)["score_windows"] == 19
    assert run(BURRELL, uses__until=60)["score_windows"] == 59
    few, every = (run(BURRELL, scoring__top=top) for top in (1, 22))
    assert every["hit_rate"].values == pytest.approx(float(every["score_uses"]) / (22 * 99))
    assert (few["hit_rate"] > every["hit_rate"]).all()


@pytest.mark.parametrize(
    "uses", [{}, {"script": [{"memory": "dog", "time": 0}]}, {"environment": "steady", "until": 0}]
)
def test_a_run_with_nothing_to_predict_has_no_scores(uses):
    result = run({"record": ["scores"], "uses": uses})
    assert "log_loss" not in result
    assert score_sentences(result) == []
    with pytest.raises(InputError, match="no scores"):
        plot_calibration(result)


@pytest.mark.parametrize("command", ["run", "sweep", "fit"])
def test_too_many_windows_are_refused_before_any_work(command, monkeypatch):
    monkeypatch.setattr(Simulation, "__init__", lambda *given, **more: pytest.fail("It began to simulate."))
    scenario = load_scenario(BURRELL, {"scoring.window": 1e-5})
    grid = [{"scoring.window": [1, 1e-5]}] if command == "sweep" else []
    with pytest.raises(InputError, match=r"scoring\.window"):
        getattr(fmie, command)(scenario, *grid, jobs=1)


def test_the_calibration_plot_shows_the_table(burrell):
    lines = {line.get_label(): line for line in plot_calibration(burrell).axes[0].lines}
    table = calibration_table(burrell).query("condition == 'network' and count * observed >= 3")
    assert set(zip(table["predicted"], table["observed"], strict=True)) <= set(
        map(tuple, lines["network"].get_xydata())
    )


def test_wording_scores_loads_no_numba():
    code = "import sys; from fmie.prediction import score_sentences; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
