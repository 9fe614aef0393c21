"""Figures and the report say only what a result supports."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import fmie
from fmie import InputError, plots
from fmie.experiment.summary import most_affected
from fmie.plots.drawing.quantities import QUANTITIES, measure
from fmie.plots.drawing.spread_charts import agreement_chart, arrival_chart, distance_chart, spread_charts
from fmie.plots.drawing.view import Viewpoint
from fmie.plots.report.tables import affected_table
from fmie.support.wording import estimate


def run(name="priming", **changes):
    return fmie.run(fmie.load_scenario(name, {"replicates": 40} | changes))


def table_of(result):
    return affected_table(Viewpoint(result), most_affected(result, None))


def test_a_peak_between_frames_is_tabled_and_marked():
    result = run(duration=5000)
    (top,) = most_affected(result, 1).itertuples()
    assert top.ratio > 2 and (result.need[0] / result.need[1]).max() < 1.01
    columns = table_of(result).columns
    assert columns["Peak need ÷ baseline"][0][0] == estimate(top.ratio, top.ratio_sem)
    assert columns["After an unrelated use"][0][0] == estimate(top.control_ratio, top.control_ratio_sem)
    assert [text == "yes" for text, _ in columns["Primed"]] == most_affected(result, None).primed.tolist()
    ax = plots.plot_curves(result, top.memory, "ratio").axes[0]
    assert ax.lines[2].get_xydata().tolist() == [[top.time, top.ratio]]
    assert "recorded every 50 time units" in ax.texts[0].get_text()
    dots = [curve.y[0] for curve in distance_chart(Viewpoint(result)).curves if curve.style == "points"]
    assert dots == result["distance_peak_ratio"].values.tolist()


@pytest.mark.parametrize("case", ["one replicate", "drawn uses", "format 1"])
def test_without_measured_peaks_none_is_stated(case):
    result = {
        "one replicate": lambda: run(replicates=1),
        "drawn uses": lambda: run("everyday", replicates=3, record=["need"]),
        "format 1": lambda: fmie.open_result(Path(__file__).parents[1] / "outputs/format-1/result"),
    }[case]()
    table = table_of(result)
    legend = [text.get_text() for text in plots.plot_curve_grid(result).legends[0].get_texts()]
    notes = [chart.note for chart in spread_charts(Viewpoint(result))]
    assert not re.search(
        "peak|primed", " ".join([table.title, table.note, *table.columns, *legend, *notes]), re.I
    )
    assert ("±" in table.columns["Mean need ÷ baseline"][0][0]) == (case != "one replicate")


def test_a_split_network_is_not_shown_in_consensus():
    lesion = run("lesion", replicates=3)
    assert lesion["consensus_time"].notnull().all()
    titles = [chart.title for chart in spread_charts(Viewpoint(lesion))]
    assert titles == ["Agreement within each part", "Effect by starting distance"]
    with pytest.raises(InputError, match="Interventions cut"):
        plots.plot_consensus(lesion)
    still_joined = run(replicates=3, interventions=[{"time": 1, "cut": [["dog", "has fur"]]}])
    assert plots.plot_consensus(still_joined).axes[0].get_title("left") == "Consensus"


def test_bands_hold_the_true_means():
    def bands(result):
        view = Viewpoint(result)
        curves = (
            agreement_chart(view).curves[0],
            distance_chart(view).curves[1],
            arrival_chart(view).curves[0],
        )
        rows = [(curve.y[1], curve.y[1] - curve.margin[1], curve.y[1] + curve.margin[1]) for curve in curves]
        for key in ("share", "share_ratio", "latency"):
            rows.append([part.flat[0] for part in measure(result, QUANTITIES[key], neighbour, np.array([1]))])
        return np.array(rows).T

    short = {"topology.source": "ring:6", "uses.script.0.memory": "0", "meetings.rate": 25, "duration": 30}
    neighbour, runs = np.array([1]), 40
    truth = bands(run(**short, frames=31, replicates=10_000))[0]
    samples = (bands(run(**short, frames=31, replicates=60, seed=seed + 1)) for seed in range(runs))
    held = sum((low <= truth) & (truth <= high) for _, low, high in samples)
    assert held.min() >= stats.binom.ppf(0.001, runs, 0.95)


@pytest.mark.parametrize("quantity", ["latency", "recall"])
def test_the_time_unit_changes_neither_curves_nor_table(quantity):
    memory = {"memory.b": 2400, "memory.alpha": 60, "memory.beta": 0.04 / 24, "memory.age": 2400}
    days, hours = run(replicates=4), run(replicates=4, duration=480, **memory)
    drawn = [
        plots.plot_curves(result, "cat", quantity).axes[0].lines[0].get_ydata() for result in (days, hours)
    ]
    np.testing.assert_allclose(*drawn, rtol=4e-3)
    tabled = [[value for _, value in table_of(result).columns["Faster by (ms)"]] for result in (days, hours)]
    np.testing.assert_allclose(*tabled, rtol=4e-3, atol=0.1)


def test_an_animation_can_be_kept_and_writers_name_a_bad_place(primed, tmp_path):
    (tmp_path / "a.gif").write_bytes(b"earlier")
    with pytest.raises(InputError, match="exists"):
        plots.write_animation(primed, tmp_path / "a.gif", overwrite=False)
    with pytest.raises(InputError, match="Cannot write"):
        plots.save_figure(plots.plot_agreement(primed), tmp_path / "a.gif" / "below.png")
    with pytest.raises(InputError, match="is a folder"):
        plots.write_report(primed, tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]
