"""`fmie run`, `list` and `new`, called in this process."""

import json
from pathlib import Path

import pytest
import xarray as xr
from typer.testing import CliRunner

import fmie
from fmie.cli.app import app
from fmie.scenario import bundled_scenarios

QUICK = ("--set", "frames=5", "--set", "replicates=3", "--no-report")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def call(*arguments, status=0):
    outcome = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert outcome.exit_code == status, outcome.output
    return outcome


def test_run_prints_a_summary_and_writes_the_whole_folder():
    said = call("run", "priming", "--set", "replicates=20").stdout
    assert "Most primed was" in said
    assert "Consensus" in said
    folder = Path("results/priming")
    assert str(folder / "report.html") in said
    files = {"result.nc", "scenario.toml", "summary.txt", "curves.csv", "memories.csv", "report.html"}
    assert files | {"figures/graph.png", "figures/curves.png"} <= set(
        json.loads((folder / "fmie.json").read_text())["files"]
    )


def test_a_replay_gives_the_same_numbers_in_a_new_folder_whatever_jobs_is():
    call("run", "priming", *QUICK, "--set", "meetings.rule=pull", "--jobs", "1")
    call("run", "results/priming", "--no-report", "--jobs", "2")
    first, second = fmie.open_result("results/priming"), fmie.open_result("results/priming-2")
    xr.testing.assert_identical(first, second)
    assert first.sizes["time"] == 5
    assert 'rule = "pull"' in first.attrs["scenario"]
    assert not Path("results/priming/report.html").exists()


def test_a_replay_says_which_versions_changed():
    call("run", "priming", *QUICK, "--out", "out")
    manifest = json.loads(Path("out/fmie.json").read_text())
    Path("out/fmie.json").write_text(json.dumps(manifest | {"versions": {"numpy": "0.1"}}))
    assert "numpy 0.1 to " in call("run", "out", "--no-report").stderr


def test_overwrite():
    call("run", "priming", *QUICK, "--out", "out")
    assert "--overwrite" in call("run", "priming", *QUICK, "--out", "out", status=2).stderr
    call("run", "out", "--no-report", "--out", "out", "--overwrite", "--set", "frames=3")
    assert fmie.open_result("out").sizes["time"] == 3


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("meetings.rat=2", "Did you mean 'rate'?"),
        ("meetings.rate=-1", "meetings.rate must be at least 0"),
        ("meetings.rate=nan", "finite"),
        ("uses.script.0.memory=dgo", "Did you mean 'dog'?"),
        ("uses.script.0.time=-500", "before the memories are created"),
        ("topology.source=gone.csv", "gone.csv"),
        ("frames=1e11", "frames"),
        ("meetings.rate=1e30", "meetings.rate"),
        ("rate", "KEY=VALUE"),
        ("[bold]\x1b]0;=1", "[bold]\\x1b]0; is not a scenario key"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_nothing(setting, message):
    assert message in call("run", "priming", "--set", setting, status=2).stderr
    assert list(Path().iterdir()) == []


def test_a_result_with_every_figure_redrawn_can_be_replaced():
    call("run", "voter", *QUICK, "--set", "record=need,age,events", "--out", "out")
    call("report", "out", "--all", "--format", "svg")
    assert Path("out/figures/age.svg").exists()
    call("run", "voter", *QUICK, "--out", "out", "--overwrite")


def test_drawings_replace_a_users_file_only_when_asked():
    call("run", "priming", *QUICK, "--out", "out")
    Path("result.nc").write_bytes(Path("out/result.nc").read_bytes())
    small = ("--width", "300", "--frames", "2")
    for name, command in {
        "talk.gif": ("animate", "out", "--out", "talk.gif", *small),
        "animation.gif": ("animate", "result.nc", *small),
        "report.html": ("report", "result.nc"),
    }.items():
        Path(name).write_text("mine")
        assert f"{name} exists" in call(*command, status=2).stderr
        assert Path(name).read_text() == "mine"
        call(*command, "--overwrite")
        assert Path(name).stat().st_size > 1000
    Path("out/animation.gif").write_text("an earlier drawing")
    call("animate", "out", *small)


def test_a_failure_in_drawing_exits_with_1_and_keeps_the_numbers(monkeypatch):
    monkeypatch.setattr("fmie.plots.write_figures", lambda *_: 1 / 0)
    monkeypatch.setattr("fmie.plots.write_report", lambda *_: 1 / 0)
    outcome = call("run", "priming", "--set", "replicates=20", status=1)
    assert "report.html could not be made" in outcome.stderr
    assert "Most primed" in outcome.stdout
    assert "need" in fmie.open_result("results/priming")


def test_a_log_is_scored_unless_record_says_otherwise_and_strangers_are_named():
    rows = [f"2024-01-{day:02},{name}" for day in range(1, 21) for name in ("cat", "dog")[day % 2 :]]
    Path("uses.csv").write_text("\n".join(["date,word", *rows, "2024-01-02,yak", "2024-01-03,yak"]))
    Path("s.toml").write_text('[uses]\nlog = "uses.csv"')
    said = call("run", "s.toml", "--no-report").stdout
    assert "2 uses of 1 name ('yak')" in said
    assert " days under" in said
    assert "log_loss" in fmie.open_result("results/s")
    call("run", "s.toml", "--no-report", "--set", "record=need,age")
    assert "log_loss" not in fmie.open_result("results/s-2")


def test_list_has_a_line_for_each():
    firsts = [line.split()[0] for line in call("list").stdout.splitlines() if line]
    assert {*bundled_scenarios(), "cat-dog", "complete:N"} <= set(firsts)


def test_new_writes_a_scenario_that_runs_and_never_overwrites():
    assert "fmie run" in call("new", "work/study").stdout
    assert "Most primed" in call("run", "work/study.toml", "--no-report").stdout
    Path("work/study.toml").write_text("mine")
    assert "already exists" in call("new", "work/study.toml", status=2).stderr
    assert Path("work/study.toml").read_text() == "mine"
    assert "study.toml" in call("new", "work/study.toml/inside.toml", status=2).stderr


def test_the_template_is_valid_with_every_key_uncommented():
    call("new", "s.toml")
    Path("uses.csv").write_text("date,word\n2022-08-02,cat\n2022-08-09,dog\n")
    lines = Path("s.toml").read_text(encoding="utf-8").splitlines()
    keys = [line[2:] if line.startswith("# ") and (" = " in line or "[[" in line) else line for line in lines]
    # These two take the place of other keys, so each is tried by itself.
    Path("rates.csv").write_text(",a,b\na,0,1\nb,2,0\n")
    for name in ("matrix", "per_memory"):
        (line,) = (key for key in keys if key.startswith(name))
        keys.remove(line)
        Path("m.toml").write_text(f"[meetings]\n{line}\n", "utf-8")
        call("run", "m.toml", *QUICK)
    Path("s.toml").write_text(
        "\n".join(keys).replace('environment = "none"', 'environment = "walk"'), "utf-8"
    )
    # `directed` is for a file, and cannot act on the bundled graph.
    Path("links.csv").write_text("source,target\ndog,cat\ndog,has fur\ncat,has fur\ndog,a pet\ncat,a pet\n")
    assert "1 intervention" in call("run", "s.toml", *QUICK, "--set", "topology.source=links.csv").stdout


def test_new_copies_a_bundled_scenario():
    call("new", "voter.toml", "--like", "voter")
    assert fmie.load_scenario("voter.toml") == fmie.load_scenario("voter")
    assert "Did you mean 'voter'?" in call("new", "t.toml", "--like", "votr", status=2).stderr


def test_version():
    assert call("--version").stdout.startswith("fmie 0.")
