"""The spacing of practice: Glenberg's experiment (Figure 4) and Bahrick's (Table 1)."""

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from fmie.burrell import need_many, sample_need
from fmie.classics.outcome import Check, Findings, falls, rises
from fmie.classics.published import BAHRICK
from fmie.results.chart import Chart, Curve

UNITS_PER_ITEM = 1 / 3
MASSED = 0.01
"""The paper's time between sessions on one day."""
CLOSE = 0.025
"""The paper's values are Monte Carlo estimates, rounded to as few as two digits."""


def glenberg() -> Findings:
    """Judge Figure 4: spacing hurts an early test and helps a late one."""
    # A lag counts the items in between, so onsets are one item further apart.
    lags, tests = np.arange(41), np.array([2, 8, 32, 64])
    second_study = UNITS_PER_ITEM * (lags[:, None] + 1)
    values = dict(
        zip(tests, need_many(second_study, second_study + UNITS_PER_ITEM * (tests + 1)).T, strict=True)
    )
    checks = [
        Check(
            "Tested after 2 items, recall falls with lag",
            f"need {values[2][0]:.4f} at lag 0, {values[2][40]:.4f} at lag 40",
            "falls at every lag",
            falls(values[2]),
        )
    ]
    for test in (32, 64):
        curve = values[test]
        checks.append(
            Check(
                f"Tested after {test} items, recall rises with lag",
                f"need {curve[0]:.4f} at lag 0, {curve[20]:.4f} at lag 20; highest at lag {curve.argmax()}",
                "rises at every lag up to 20",
                rises(curve[:21]),
            )
        )
    curves = [Curve(f"test after {test} items", lags, curve) for test, curve in values.items()]
    return Findings(
        checks,
        [Chart("Model, at 1/3 time unit per item", "lag between the two studies (items)", "need", curves)],
        [
            "Glenberg's (1976) numbers are not at hand, so the paper's r = .86 with them is unchecked.",
            "People also do badly at lags of 0 and 1, which the paper puts down to inattention.",
        ],
    )


def bahrick_table() -> pd.DataFrame:
    """Return the distinct conditions of Table 1, with recall averaged over groups that shared one."""
    rows = [
        (days, studies, 30 if studies == sessions else days, recall, published)
        for (sessions, days), tests in BAHRICK.items()
        for studies, (recall, published) in enumerate(tests, start=1)
    ]
    table = pd.DataFrame(rows, columns=["days_apart", "studies", "delay", "recall", "published"])
    table = table.groupby(["days_apart", "studies", "delay"], as_index=False).mean()
    gap, delay = np.maximum(table.days_apart, MASSED), np.maximum(table.delay, MASSED)
    uses = [step * np.arange(1, studies) for step, studies in zip(gap, table.studies, strict=True)]
    at = gap * (table.studies - 1) + delay
    return table.assign(uses=uses, at=at, need=need_many(uses, at))


def bahrick() -> Findings:
    """Judge Table 1: the paper's need values, and their correlation with recall."""
    table = bahrick_table()
    close = (table.published / table.need - 1).abs() <= CLOSE
    correlation = spearmanr(table.need, table.recall).statistic
    misses = "".join(f"; {row.need:.5f} for its {row.published:.4f}" for row in table[~close].itertuples())
    checks = [
        Check(
            f"{len(table)} distinct need values",
            f"{close.sum()} agree{misses}",
            f"all within {CLOSE:.1%}",
            bool(close.all()),
        ),
        Check(
            "Rank correlation of .95 with Bahrick's recall",
            f"{correlation:.3f}",
            "within 0.01",
            bool(abs(correlation - 0.95) <= 0.01),
        ),
    ]
    notes = [
        f"For {row.studies} sessions at a {row.days_apart}-day interval, tested {row.delay} days later, the "
        f"paper prints {row.published:.4f}. Its own sampling method, run again, gives "
        f"{sample_need(row.uses, row.at, runs=1_000_000):.4f}; the exact value is {row.need:.5f}."
        for row in table[~close].itertuples()
    ]
    span = [table.need.min(), table.need.max()]
    agreement = [
        Curve(f"within {CLOSE:.1%}", table.need[close], table.published[close], "points"),
        Curve("further off", table.need[~close], table.published[~close], "points"),
        Curve("equal", span, span, "guide"),
    ]
    recall = [
        Curve(f"{days}-day interval", group.need, group.recall, "points")
        for days, group in table.groupby("days_apart")
    ]
    panels = [
        Chart("The paper's need and ours", "our need", "published need", agreement, "xy"),
        Chart("Bahrick's (1979) recall", "our need", "recall (%)", recall, "x", (0, 102)),
    ]
    return Findings(checks, panels, notes)
