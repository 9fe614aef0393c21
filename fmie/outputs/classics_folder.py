"""The folder of `fmie reproduce`: each verdict as text and in a table, and each figure with its points."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from fmie.classics.outcome import Check, Outcome
from fmie.plots import plot_outcome, save_figure
from fmie.tables import write_csv


def describe(outcome: Outcome) -> list[str]:
    """Return the verdict, each published claim above our numbers, and the notes."""
    lines = [f"{outcome.title}: {outcome.verdict.upper()}"]
    for check in outcome.checks:
        lines += [
            f"  published  {check.published}",
            f"  ours       {check.ours} [{'met' if check.holds else 'NOT MET'}: {check.test}]",
        ]
    return lines + [f"  note       {note}" for note in outcome.notes]


def write_outcomes(outcomes: Mapping[str, Outcome], folder: Path) -> None:
    """Write verdicts.csv and summary.txt, and each figure as NAME.png and NAME.csv."""
    rows: list[dict] = []
    for name, outcome in outcomes.items():
        checks = [check._asdict() for check in outcome.checks] or [{}]
        rows += [{"name": name, "verdict": outcome.verdict, **check} for check in checks]
        if outcome.panels:
            write_csv(outcome.table(), folder / f"{name}.csv")
            save_figure(plot_outcome(outcome), folder / f"{name}.png")
    write_csv(pd.DataFrame(rows, columns=["name", "verdict", *Check._fields]), folder / "verdicts.csv")
    text = "\n\n".join("\n".join(describe(outcome)) for outcome in outcomes.values())
    (folder / "summary.txt").write_text(text + "\n", encoding="utf-8")
