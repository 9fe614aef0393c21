"""The files in the folder of a priming experiment."""

from pathlib import Path

import pandas as pd

from fmie.experiment.trials.wording import Account
from fmie.plots.drawing.style import save_figure
from fmie.plots.trials import plot_probe
from fmie.results.provenance import manifest_of
from fmie.scenario.load import SCENARIO_FILE
from fmie.tables import write_csv


def write_probe(found: pd.DataFrame, account: Account, staging: Path) -> None:
    """Fill a folder from `output_folder`."""
    (staging / SCENARIO_FILE).write_text(found.attrs["scenario"], encoding="utf-8")
    (staging / "probe.json").write_text(f"{found.attrs['probe']}\n", encoding="utf-8")
    manifest_of(found).write(staging)
    lines = [*account.opening, "", *account.tables, *account.closing]
    (staging / "summary.txt").write_text("\n".join(lines).rstrip() + "\n", encoding="utf-8")
    write_csv(found, staging / "trials.csv")
    if len(account.missing):
        write_csv(account.missing, staging / "missing.csv")
    if account.means:
        conditions = list(dict.fromkeys(name for by in account.means for name in by if name != "after"))
        means = pd.concat(account.means.values())
        write_csv(means[[*conditions, *means.columns.drop(conditions)]], staging / "means.csv")
        save_figure(plot_probe(found, next((by for by in account.means if by), ())), staging / "priming.png")
