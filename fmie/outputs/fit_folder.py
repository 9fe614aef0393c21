"""The files in the folder of a fit."""

import json
from pathlib import Path

from fmie.fitting.lists import wording as list_wording
from fmie.fitting.lists.fitted import FittedLists
from fmie.fitting.logs.fitted import LogFit
from fmie.fitting.logs.wording import summary
from fmie.plots.drawing.style import save_figure
from fmie.plots.lists import plot_list_patterns, plot_list_people, plot_list_scores
from fmie.plots.report.lists import list_report
from fmie.plots.scores import plot_calibration, plot_comparison
from fmie.prediction import calibration_table
from fmie.results.provenance import manifest_of
from fmie.scenario.load import SCENARIO_FILE
from fmie.scenario.manifest import Manifest
from fmie.scenario.values import GRAPH_FROM_PYTHON
from fmie.tables import write_csv


def write_fit(fit: LogFit | FittedLists, staging: Path) -> None:
    """Fill a folder from `output_folder`."""
    if isinstance(fit, FittedLists):
        _write_lists(fit, staging)
    else:
        _write_log(fit, staging)


def _write_lists(fit: FittedLists, staging: Path) -> None:
    (staging / SCENARIO_FILE).write_text(fit.attrs["scenario"], encoding="utf-8")
    Manifest(**{key: json.loads(fit.attrs[key]) for key in ("inputs", "versions")}).write(staging)
    (staging / "summary.txt").write_text(f"{list_wording.summary(fit)}\n", encoding="utf-8")
    indexed = {"scores": fit.table, "parameters": fit.parameters, "people": fit.people, "groups": fit.groups}
    tables = {name: table.reset_index() for name, table in indexed.items() if table is not None}
    for name, table in (
        tables | {"responses": fit.responses, "words": fit.words, "patterns": fit.patterns}
    ).items():
        write_csv(table, staging / f"{name}.csv")
    fit.graph.save(staging / "graph.graphml.gz")
    fitted = fit.scenario.to_toml().replace(GRAPH_FROM_PYTHON, "graph.graphml.gz")
    (staging / "fitted.toml").write_text(fitted, encoding="utf-8")
    figures = {"comparison": plot_list_scores, "patterns": plot_list_patterns, "people": plot_list_people}
    images = [save_figure(plot(fit), staging / f"{name}.png") for name, plot in figures.items()]
    (staging / "report.html").write_text(list_report(fit, images), encoding="utf-8")


def _write_log(fit: LogFit, staging: Path) -> None:
    scores = fit.scores
    (staging / SCENARIO_FILE).write_text(scores.attrs["scenario"], encoding="utf-8")
    manifest_of(scores).write(staging)
    (staging / "summary.txt").write_text(f"{summary(fit)}\n", encoding="utf-8")
    write_csv(fit.parameters.reset_index(), staging / "parameters.csv")
    write_csv(fit.table.reset_index(), staging / "scores.csv")
    write_csv(calibration_table(scores), staging / "calibration.csv")
    by_window = scores["window_bits"].to_pandas().T.assign(uses=scores["window_uses"])
    write_csv(by_window.reset_index(), staging / "windows.csv")
    save_figure(plot_comparison(scores), staging / "comparison.png")
    save_figure(plot_calibration(scores), staging / "calibration.png")
