import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import fmie
from fmie.cli.app import app

NAMES = fmie.load_topology("cat-dog").names


@pytest.fixture
def probe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, ["probe", *arguments])


def test_an_experiment_is_saved_and_can_be_repeated(probe, tmp_path):
    trials = pd.DataFrame({"prime": "dog", "target": [*NAMES[:-1], "cta"], "other": "meows"})
    trials.assign(kind=["=$x^$", "b"] * 11).to_csv("trials.csv", index=False)
    options = "trials.csv", "--after", "0.5,1", "--control", "other"
    done = probe(*options, "--set", "meetings.per_memory=1", "--out", "one")
    assert done.exit_code == 0, done.output
    assert "Means by kind" in done.output and "'cta' (nearest: cat" in done.output
    saved = pd.read_csv("one/trials.csv")
    expected = fmie.probe(trials, {"meetings": {"per_memory": 1}}, after=[0.5, 1], control="other")
    assert saved.priming_ms.to_numpy() == pytest.approx(expected.priming_ms.to_numpy(), nan_ok=True)
    means = pd.read_csv("one/means.csv").query("kind == 'b' and after == 1 and measure == 'ratio'")
    assert means["mean"].item() == pytest.approx(saved.query("kind == 'b' and after == 1").ratio.mean())
    assert (tmp_path / "one/priming.png").stat().st_size > 10_000
    assert json.loads((tmp_path / "one/fmie.json").read_text())["inputs"][0]["path"].endswith("trials.csv")
    assert probe(*options, "--scenario", "one", "--out", "two").exit_code == 0
    assert (tmp_path / "two/trials.csv").read_text() == (tmp_path / "one/trials.csv").read_text()


def test_primes_alone_on_a_graph_of_ones_own(probe, tmp_path):
    (tmp_path / "norms.csv").write_text("cue,target,strength\nsun,moon,9\nsun,hot,1\nhot,cold,5\n")
    (tmp_path / "primes.csv").write_text("prime\nsun\n")
    done = probe("primes.csv", "--graph", "norms.csv", "--top", "2")
    assert "sun, after 1: moon ×" in done.output
    assert pd.read_csv("results/primes-probe/trials.csv").target.tolist() == ["moon", "hot"]


def test_words_that_cat_dog_lacks_point_to_the_graph(probe, tmp_path):
    (tmp_path / "trials.csv").write_text("prime,target\nsun,moon\n")
    assert "--graph" in probe("trials.csv").output


@pytest.mark.parametrize(
    "options", [["--after", "soon"], ["--by", "nothing"], ["--top", "3"], ["--prime", "cue"]]
)
def test_bad_options_leave_nothing_behind(probe, tmp_path, options):
    (tmp_path / "trials.csv").write_text("prime,target\ndog,cat\n")
    done = probe("trials.csv", "--out", "out", *options)
    assert done.exit_code == 2 and done.output.startswith("Error")
    assert not (tmp_path / "out").exists()
