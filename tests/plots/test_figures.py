"""What the figures draw is compared with the result, by reading it back from matplotlib's artists."""

import io
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib as mpl
import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from scipy import stats

import fmie
from fmie import InputError, plots
from fmie.plots.drawing.colour_bar import colour_scale, overflow
from fmie.plots.drawing.quantities import QUANTITIES
from fmie.plots.drawing.view import Viewpoint
from fmie.plots.tree import trace_use

ONE_USE = {"script": [{"memory": "0", "time": 0}]}


def lines(figure):
    return {line.get_label(): line for line in figure.axes[0].lines}


def svg_texts(figure, folder):
    root = ElementTree.parse(plots.save_figure(figure, folder / "figure.svg"))
    return [element.text for element in root.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_curves_show_each_quantity_as_defined(primed, quantity):
    need = primed["need"]
    share = 100 * need / need.sum("memory")
    expected = {
        "need": need,
        "ratio": need / need.sel(condition="baseline"),
        "share": share,
        "share_ratio": share / share.sel(condition="baseline"),
        "age": primed["age"],
        "latency": 1000 * (0.3 + np.sqrt(0.02 / need)),
        "recall": 1 / (1 + np.exp((-5 - np.log(np.expm1(need))) / 0.5)),
    }[quantity]
    ax = plots.plot_curves(primed, "cat", quantity).axes[0]
    np.testing.assert_allclose([line.get_ydata() for line in ax.lines[:2]], expected.sel(memory="cat"))
    assert ax.get_xlabel() == "Time (time units)"


def test_the_band_is_students_95_percent_interval(primed):
    band = plots.plot_curves(primed, "cat").axes[0].collections[0].get_paths()[0].vertices
    cell = primed.sel(memory="cat", condition="network", time=2)
    ends = band[band[:, 0] == 2, 1]
    expected = stats.t.interval(0.95, 29, float(cell["need"]), float(cell["need_sem"]))
    np.testing.assert_allclose([ends.min(), ends.max()], expected)


def test_one_replicate_has_no_band_and_uses_are_marked(oddly_named):
    ax = plots.plot_curves(oddly_named, "$x_1$").axes[0]
    assert not ax.collections
    assert list(ax.lines[-1].get_xdata()) == [0]


def test_both_conditions_are_coloured_on_one_scale(primed):
    need = primed["need"].values
    for side, condition in enumerate(["network", "baseline"]):
        discs = plots.plot_graph(primed, 2.1, condition=condition).axes[0].collections[-1]
        place = np.log(need[side, 4] / need.min()) / np.log(need.max() / need.min())
        np.testing.assert_allclose(discs.get_facecolor(), mpl.colormaps["viridis"](place), atol=0.01)


def test_a_ratio_scale_is_centred_on_one():
    scale = colour_scale(QUANTITIES["ratio"], np.array([[0.9, 1, 4]]))
    np.testing.assert_allclose(scale.norm([0.25, 1, 4]), [0, 0.5, 1], atol=1e-12)


def test_a_scale_stops_short_of_an_outlier_and_says_so():
    values = np.append(np.linspace(1, 2, 40), 1000)[None]
    scale = colour_scale(QUANTITIES["need"], values)
    assert scale.get_clim()[1] <= 2 and overflow(scale) == "max"
    assert overflow(colour_scale(QUANTITIES["need"], values[:, :-1])) == "neither"


def test_snapshots_are_at_the_times_asked_for_or_round_the_peak(primed):
    def titles(figure):
        return [title for ax in figure.axes if (title := ax.get_title("left"))]

    assert titles(plots.plot_snapshots(primed, [1, 7], "age")) == [
        f"{condition}, time {time}" for condition in ("Network", "Baseline") for time in (1, 7)
    ]
    peak = (np.log(primed["need"][0] / primed["need"][1]) ** 2).mean("memory").idxmax().item()
    assert f"Network ÷ baseline, time {peak:g}" in titles(plots.plot_snapshots(primed, quantities="ratio"))


def test_the_heat_map_has_a_row_for_each_memory(primed):
    names = ["meows", "dog"]
    ax = plots.plot_heatmap(primed, names, "age", condition="baseline").axes[0]
    assert [label.get_text() for label in ax.get_yticklabels()] == names
    np.testing.assert_allclose(ax.collections[0].get_array(), primed["age"].sel(memory=names)[1].T)


def test_the_meeting_matrix_is_rate_times_desirability_times_scaled_weight():
    graph = nx.Graph([("a", "b", {"weight": 1}), ("b", "c", {"weight": 2}), ("c", "d", {"weight": 9})])
    meetings = {"rate": 8, "desirability": {"a": 1, "b": 2, "c": 3, "d": 4}}
    result = fmie.run({"topology": {"source": graph}, "meetings": meetings, "frames": 2})
    drawn = plots.plot_meeting_matrix(result, ["a", "b", "c"]).axes[0].images[0].get_array()
    np.testing.assert_allclose(drawn.filled(0), 8 / 4 * np.array([[0, 2, 0], [1, 0, 6], [0, 4, 0]]))


def test_the_tree_follows_links_and_ends_at_consensus(primed):
    receipts = trace_use(Viewpoint(primed), None, None)
    graph = nx.Graph(zip(primed["link_source"].values, primed["link_target"].values, strict=True))
    (root, _), *rest = receipts.items()
    assert primed["memory"][root] == "dog" and len(rest) == 21
    assert all(graph.has_edge(taker, r.source) and receipts[r.source].time < r.time for taker, r in rest)
    assert plots.plot_tree(primed).axes[0].dataLim.x1 == primed["consensus_time"][0]


def test_uses_at_one_instant_have_a_tree_each():
    script = [{"memory": name, "time": time} for name, time in [("0", 0), ("9", 0), ("4", 50)]]
    scenario = {"topology": {"source": "path:10"}, "meetings": {"rate": 100}, "uses": {"script": script}}
    view = Viewpoint(fmie.run(scenario | {"record": ["events"]}))
    left, right = (set(trace_use(view, name, None)) for name in "09")
    assert not left & right and left | right == set(range(10))
    assert next(iter(trace_use(view, None, 50))) == 4


def test_spread_charts_put_closed_forms_beside_the_simulation():
    scenario = {"topology": {"source": "path:5"}, "memory": {"prior": "uniform"}, "meetings": {"rate": 25}}
    result = fmie.run(scenario | {"uses": ONE_USE, "replicates": 50, "record": ["age"]})
    consensus = plots.plot_consensus(result)
    assert lines(consensus)["exact mean 4"].get_xdata()[0] == pytest.approx(4)
    assert consensus.axes[0].patches[0].get_data().values.sum() == 50
    arrival = lines(plots.plot_arrival(result))
    np.testing.assert_allclose(arrival["exact"].get_ydata(), range(5), atol=1e-6)
    np.testing.assert_allclose(arrival["simulated"].get_ydata(), result["arrival_time"])
    np.testing.assert_allclose(
        plots.plot_agreement(result).axes[0].lines[0].get_ydata(), 100 * result["agreement"]
    )


def test_no_mean_is_drawn_for_consensus_times_cut_off_by_the_end():
    result = fmie.run(fmie.load_scenario("priming", {"duration": 6, "replicates": 40, "record": []}))
    figure = plots.plot_consensus(result)
    assert (
        figure.axes[0].get_title("right").startswith(f"{int(result['consensus_time'].isnull().sum())} of 40")
    )
    assert not any(label.startswith("simulated") for label in lines(figure))


def test_the_effect_by_distance_is_the_mean_ratio_there(primed):
    only_cat = ["has whiskers", "has claws", "has paws", "a feline", "meows", "eats mice"]
    ratio = (primed["need"][0] / primed["need"][1]).sel(memory=only_cat).mean("memory")
    np.testing.assert_allclose(lines(plots.plot_distance(primed))["3 links (n = 6)"].get_ydata(), ratio)


def test_the_exact_mean_age_is_drawn_for_two_averaging_memories():
    meetings = {"rule": "average", "rate": 25}
    scenario = {"topology": {"source": "path:2"}, "meetings": meetings, "uses": ONE_USE, "duration": 3}
    time, exact = plots.plot_curves(fmie.run(scenario), "1", "age").axes[0].lines[2].get_data()
    np.testing.assert_allclose(exact, time + 50 + 50 * np.exp(-time), rtol=1e-6)


@pytest.mark.parametrize("name", ["graph", "curves", "curve_grid", "heatmap", "meeting_matrix", "tree"])
def test_names_show_as_typed(oddly_named, odd_names, name, tmp_path):
    chosen = [odd_names] if "curve" in name else []
    texts = svg_texts(getattr(plots, f"plot_{name}")(oddly_named, *chosen), tmp_path)
    assert set(odd_names) <= {text.split(" (")[0] for text in texts}


def test_characters_that_no_font_has_give_one_warning(tmp_path):
    figure = Figure()
    figure.text(0, 0, "\U00013000\U00013001")
    with pytest.warns(UserWarning, match="show as boxes") as caught:
        plots.save_figure(figure, tmp_path / "a.png")
    assert len(caught) == 1


@pytest.mark.parametrize(
    "name",
    ["graph", "curves", "heatmap", "meeting_matrix", "tree", "agreement", "consensus", "distance", "arrival"],
)
def test_given_axes_are_drawn_on_and_settings_are_left_alone(large, primed, name):
    before, ax = dict(mpl.rcParams), Figure().add_subplot()
    result = large if name in ("graph", "heatmap", "distance") else primed
    assert getattr(plots, f"plot_{name}")(result, ax=ax) is ax.figure
    assert ax.has_data() and dict(mpl.rcParams) == before


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_each_format_is_written_the_same_every_time(primed, tmp_path, kind, start):
    first, second = (
        plots.save_figure(plots.plot_graph(primed), tmp_path / f"{n}.{kind}").read_bytes() for n in "ab"
    )
    assert first.startswith(start) and first == second


def test_a_span_of_time_can_be_drawn_alone():
    result = fmie.run({"topology": {"source": "path:3"}, "meetings": {"rule": "voter"}, "uses": ONE_USE})
    whole, span = (
        plots.plot_curves(part, "1", "age").axes[0].lines for part in (result, result.sel(time=slice(20, 30)))
    )
    for simulated_or_exact in (0, 2):
        np.testing.assert_allclose(
            span[simulated_or_exact].get_xydata(), whole[simulated_or_exact].get_xydata()[20:31]
        )


def test_a_figure_shows_in_a_notebook(primed):
    assert Image.open(io.BytesIO(plots.plot_agreement(primed)._repr_png_())).size == (640, 400)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda r: plots.plot_curves(r, "dgo"), "no memory 'dgo'. Did you mean 'dog'"),
        (lambda r: plots.plot_curves(r, []), "Name from 1 to"),
        (lambda r: plots.plot_curves(r, r["memory"].values), "Use plot_curve_grid"),
        (lambda r: plots.plot_graph(r, quantity="ration"), "Did you mean 'ratio'"),
        (lambda r: plots.plot_graph(r, 31), "from 0 to 30"),
        (lambda r: plots.plot_graph(r, float("nan")), "from 0 to 30"),
        (lambda r: plots.plot_graph(r, condition="both"), "'network', 'baseline'"),
        (lambda r: plots.plot_graph(fmie.run({"record": ["age"]}), quantity="ratio"), '"need" in `record`'),
        (lambda r: plots.plot_graph(r["need"]), "need a result"),
        (lambda r: plots.plot_graph(r.sel(memory=["dog", "cat"])), "selected or reordered"),
        (lambda r: plots.plot_graph(r.sortby("memory")), "selected or reordered"),
        (lambda r: plots.plot_graph(r.sel(condition="network")), "whole result"),
        (lambda r: plots.plot_graph(r.drop_vars("need")), "whole result"),
        (lambda r: plots.plot_graph(r.isel(time=3)), "whole result"),
        (lambda r: plots.plot_graph(r.isel(time=slice(None, None, -1))), "whole result"),
        (lambda r: plots.plot_consensus(r.isel(replicate=slice(5))), "whole result"),
        (lambda r: plots.write_report(r.sel(time=slice(0, 5)), "report.html"), "whole result"),
        (lambda r: plots.plot_snapshots(r, []), "1 to 12 times"),
        (lambda r: plots.plot_tree(fmie.run({})), '"events" in `record`'),
        (lambda r: plots.plot_tree(r, "cat"), "no such use"),
        (lambda r: plots.plot_meeting_matrix(r, ["cat", "dog"]), "never meet"),
        (lambda r: plots.plot_arrival(fmie.run({})), "single use"),
        (lambda r: plots.save_figure(Figure(), "figure.doc"), r"\.png, \.svg or \.pdf"),
    ],
)
def test_bad_requests_name_the_remedy(primed, draw, message):
    with pytest.raises(InputError, match=message):
        draw(primed)


def test_drawing_a_saved_result_loads_no_simulator(primed, tmp_path):
    fmie.save_result(primed, tmp_path / "run", report=False)
    code = (
        "import sys, fmie; r = fmie.open_result('run'); fmie.plots.write_report(r, 'r.html');"
        "fmie.plots.plot_meeting_matrix(r); fmie.plots.write_figures; fmie.plots.write_animation;"
        "print(*sorted({'numba', 'mesa', 'plotly', 'matplotlib.pyplot'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == ""


def test_all_interventions_are_marked_by_one_artist(lesioned):
    marks = plots.plot_curves(lesioned, "cat").axes[0].collections[-1]
    assert [segment.tolist() for segment in marks.get_segments()] == [[[2, 0], [2, 1]], [[4, 0], [4, 1]]]
