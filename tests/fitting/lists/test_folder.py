import pandas as pd
import pytest
from fitting.lists.made_up_lists import animal_lists
from typer.testing import CliRunner

import fmie
from fmie.cli.app import app
from fmie.scenario.manifest import MANIFEST

HOSTILE = "</script><b>$x^"


@pytest.fixture(scope="module")
def saved(fit_of, tmp_path_factory):
    table = animal_lists([3] * 10).replace({"word": {"dog": HOSTILE}})
    fit = fit_of(
        table.assign(dx=(table["person"] > "p05").map({True: HOSTILE, False: "_b"})),
        {"group": "dx"},
        meetings={"balance": 0.3},
    )
    return fit, fit.save(tmp_path_factory.mktemp("saved") / "fit")


def test_the_command_replays_a_folder(saved, tmp_path):
    fit, folder = saved
    outcome = CliRunner().invoke(
        app, ["fit", str(folder), "--train", "0.5", "--out", str(tmp_path / "again")]
    )
    assert "censored random walk" in outcome.output
    for name in ("scores", "parameters", "people", "groups", "responses", "words", "patterns"):
        assert (tmp_path / "again" / f"{name}.csv").read_text() == (folder / f"{name}.csv").read_text()
    assert pd.read_csv(folder / "scores.csv")["log_loss"].tolist() == pytest.approx(
        fit.table["log_loss"].tolist()
    )
    assert "lists.csv" in (folder / MANIFEST).read_text()


def test_the_saved_model_is_the_fitted_one(saved):
    fit, folder = saved
    trials = pd.DataFrame({"prime": ["cow"], "target": ["pig"]})
    ratios = [fmie.probe(trials, scenario)["ratio"][0] for scenario in (fit.scenario, folder / "fitted.toml")]
    assert ratios[0] == pytest.approx(ratios[1]) and ratios[0] > 1
    assert fit.scenario.meetings.balance == 0.3


def test_a_list_can_be_followed_in_the_report(saved, browser):
    fit, folder = saved
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.goto((folder / "report.html").as_uri())
    page.select_option("#list", index=3)
    words = fit.responses.query("list == 4")["word"].tolist()
    assert page.locator("#steps td:nth-child(2)").all_text_contents() == words
    page.locator("#steps tr").nth(2).click()
    assert page.locator("#map text.now").text_content() == words[2]
    assert HOSTILE in words and page.locator("b").count() == 0 and errors == []
