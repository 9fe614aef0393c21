"""The files in the folder of a fit."""

from pathlib import Path

from fmie.fitting.logs.fitted import LogFit
from fmie.fitting.logs.wording import summary
from fmie.plots.drawing.style import save_figure
from fmie.plots.scores import plot_calibration, plot_comparison
from fmie.prediction import calibration_table
from fmie.results.provenance import manifest_of
from fmie.scenario.load import SCENARIO_FILE
from fmie.tables import write_csv


def write_fit(fit: LogFit, staging: Path) -> None:
    """Fill a folder from `output_folder`."""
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
