"""The folder's figures, the animation, and the two commands that redraw them."""

import json
import subprocess

import matplotlib as mpl
import networkx as nx
import numpy as np
import pytest
from PIL import Image, ImageSequence
from typer.testing import CliRunner

import fmie
from fmie import plots
from fmie.cli.app import app

ONE_USE = {"script": [{"memory": "0", "time": 0}]}
PIECES = nx.disjoint_union_all([nx.star_graph(3), nx.path_graph(2), nx.empty_graph(2)])
UNUSUAL = {
    "one memory": ({"topology": {"source": "complete:1"}, "uses": ONE_USE}, "graph curves heatmap spread"),
    "no links or uses": (
        {"topology": {"source": nx.empty_graph(2)}, "record": ["age", "events"]},
        "graph curves heatmap spread",
    ),
    "pieces, to consensus": (
        {"topology": {"source": PIECES}, "uses": ONE_USE, "record": ["age"], "stop_at_consensus": True},
        "graph curves heatmap spread meetings",
    ),
    "nothing recorded": (
        {"topology": {"source": "path:3"}, "uses": ONE_USE, "record": [], "replicates": 20_000, "frames": 2},
        "spread meetings",
    ),
    "voter": (
        {
            "topology": {"source": "path:2"},
            "uses": ONE_USE,
            "meetings": {"rule": "voter"},
            "record": ["need", "age", "events"],
        },
        "graph curves heatmap age spread meetings tree",
    ),
    "scored, with many frames": (
        {
            "topology": {"source": "path:2"},
            "uses": {"environment": "walk"},
            "record": ["need", "scores"],
            "frames": 3001,
        },
        "graph curves heatmap spread meetings scores",
    ),
}


@pytest.mark.parametrize("case", UNUSUAL)
def test_unusual_results_get_the_figures_that_apply(case, tmp_path):
    scenario, expected = UNUSUAL[case]
    view = plots.View(fmie.run(scenario))
    written = plots.write_figures(view, tmp_path, format="svg", everything=True)
    assert {path.stem for path in written} == set(expected.split())
    page = plots.write_report(view, tmp_path / "report.html").read_text(encoding="utf-8")
    data = page.split('type="application/json">')[1].split("</script>")[0]
    assert json.loads(data, parse_constant=pytest.fail)["charts"][0]["title"].startswith("Agreement")


@pytest.fixture
def folder(lesioned, tmp_path):
    return fmie.save_result(lesioned, tmp_path / "run", report=False)


def fmie_command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_report_redraws_a_folder_and_leaves_its_numbers(folder):
    numbers = (folder / "result.nc").read_bytes()
    assert fmie_command("report", folder).exit_code == 0
    assert {path.name for path in (folder / "figures").iterdir()} == {"graph.png", "curves.png", "spread.png"}
    assert (folder / "report.html").exists() and (folder / "result.nc").read_bytes() == numbers


def test_report_options_choose_format_figures_and_memories(folder):
    done = fmie_command(
        "report", folder / "result.nc", "--format", "SVG", "--all", "--memory", "dog", "--memory", "barks"
    )
    assert "meetings.svg" in done.output
    assert "2 of 22 memories" in (folder / "figures" / "graph.svg").read_text(encoding="utf-8")


def test_a_gif_shows_each_frame_in_its_colours(primed, tmp_path):
    path = plots.write_animation(primed, tmp_path / "a.gif", "age", frames=3, fps=4, width=900)
    with Image.open(path) as gif:
        assert (gif.width, gif.info["duration"]) == (900, 250)
        pictures = [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]
    assert len(pictures) == 3
    assert pictures[0][0, 0].tolist() == [255, 255, 255]

    def pixels(picture, age):
        colour = 255 * np.array(mpl.colormaps["viridis_r"](age / 130)[:3])
        return np.abs(picture - colour).max(axis=2) < 8

    # By the end all the network holds the use, and in the baseline only dog does.
    network, baseline = np.array_split(pixels(pictures[-1], 30).sum(axis=0)[:810], 2)
    assert network.sum() > 10 * baseline.sum() > 0


def test_animate_options_have_their_effects(folder):
    def gif(*options):
        assert fmie_command("animate", folder, "--frames", 2, "--width", 300, *options).exit_code == 0
        return (folder / "animation.gif").read_bytes()

    options = [(), ("--show", "ratio"), ("--seed", 1), ("--memory", "dog"), ("--fps", 2)]
    assert len({gif(*option) for option in options}) == len(options)


def test_an_mp4_plays_anywhere(folder, program, tmp_path):
    ffprobe = program("ffprobe")
    assert (
        fmie_command("animate", folder, "--out", tmp_path / "new" / "a b.mp4", "--width", 333).exit_code == 0
    )
    probe = subprocess.check_output(
        [ffprobe, "-v", "error", "-show_streams", "-of", "json", tmp_path / "new" / "a b.mp4"]
    )
    stream = json.loads(probe)["streams"][0]
    assert (stream["codec_name"], stream["pix_fmt"], stream["nb_frames"]) == ("h264", "yuv420p", "6")


def test_an_interrupted_animation_leaves_the_earlier_one(primed, tmp_path):
    def interrupt(stage, done):
        if done > 0.1:
            raise KeyboardInterrupt

    (tmp_path / "a.gif").write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt):
        plots.write_animation(primed, tmp_path / "a.gif", progress=interrupt)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "--format", "doc"], "png, svg, pdf"),
        (["report", "--memory", "dgo"], "Did you mean 'dog'"),
        (["animate", "--out", "a.avi"], ".gif or .mp4"),
        (["animate", "--out", "a.mp4"], "needs the program ffmpeg"),
        (["animate", "--fps", "0"], "fps must be at least 1"),
        (["animate", "--show", "speed"], "one of 'need'"),
    ],
)
def test_bad_options_exit_with_status_2(folder, arguments, message, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", "")
    done = fmie_command(*arguments, folder)
    assert done.exit_code == 2 and message in done.output
