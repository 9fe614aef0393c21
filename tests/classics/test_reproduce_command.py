import pandas as pd
import pytest
from typer.testing import CliRunner

from fmie.classics import ITEMS, reproduce
from fmie.cli.app import app
from fmie.plots import plot_outcome
from fmie.support.errors import InputError


@pytest.fixture
def fmie_reproduce(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, ["reproduce", *arguments])


def test_without_a_name_every_item_is_judged(fmie_reproduce, tmp_path, monkeypatch):
    for slow in ("murdock", "roberts", "priming", "latency", "practice"):
        monkeypatch.delitem(ITEMS, slow)
    done = fmie_reproduce("--out", "all")
    assert done.exit_code == 0, done.output
    verdicts = pd.read_csv(tmp_path / "all/verdicts.csv").groupby("name", sort=False).verdict.first()
    assert list(verdicts.index) == list(ITEMS)
    on_words = {"associates", "relatedness", "false-recall", "remote-associates", "lexical-decision"}
    assert set(verdicts.index[verdicts == "not run"]) == {"fluency", *on_words}
    assert {path.stem for path in tmp_path.glob("all/*.png")} == set(verdicts.index[verdicts != "not run"])
    assert "Supply --usf FILE" in done.stdout and "NOT MET" in done.stdout
    assert (tmp_path / "all/summary.txt").read_text(encoding="utf-8") in done.stdout


def test_one_item_by_its_figure_and_a_second_run_keeps_the_first(fmie_reproduce, tmp_path):
    assert "Glenberg's spacing effect: REPRODUCED" in fmie_reproduce("Figure-4").stdout
    assert len(pd.read_csv(tmp_path / "results/reproduce/spacing.csv")) == 4 * 41
    assert fmie_reproduce("fluency", "--out", "results/reproduce").exit_code == 2
    assert (tmp_path / "results/reproduce/spacing.png").exists()
    assert fmie_reproduce("fluency", "--out", "results/reproduce", "--overwrite").exit_code == 0
    assert not (tmp_path / "results/reproduce/spacing.png").exists()


def test_the_wrong_norms_do_not_pass(fmie_reproduce, tmp_path):
    (tmp_path / "one.csv").write_text("cue,target\nape,bee\n")
    (tmp_path / "two.csv").write_text("cue,target\nbee,ape\n")
    done = fmie_reproduce("fluency", "--usf", "one.csv", "--usf", "two.csv")
    assert "NOT REPRODUCED" in done.stdout and "among 2 cues" in done.stdout


def test_norms_in_which_no_response_is_a_cue_are_refused(fmie_reproduce, tmp_path):
    (tmp_path / "one.csv").write_text("cue,target\nape,bee\n")
    done = fmie_reproduce("fluency", "--usf", "one.csv")
    assert done.exit_code == 2 and "all of the USF norms" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["murdok"], "Did you mean 'murdock'"),
        (["--usf", "absent.csv"], "absent.csv"),
        (["--spp", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(fmie_reproduce, tmp_path, arguments, message):
    done = fmie_reproduce(*arguments)
    assert (done.exit_code, message in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_an_item_that_was_not_run_cannot_be_drawn():
    with pytest.raises(InputError, match="--usf"):
        plot_outcome(reproduce("fluency"))
