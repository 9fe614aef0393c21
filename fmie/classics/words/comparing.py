"""Scores side by side, with intervals from resampling the items. All models get the same resamples."""

import textwrap
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from fmie.classics.outcome import Check
from fmie.classics.words.contenders import OURS
from fmie.results.chart import Chart, Curve
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError
from fmie.tables.names import matching
from fmie.topology import Topology

RESAMPLES, FEWEST_ITEMS = 1000, 10
FROZEN = (
    "Every model's parameters were chosen on fluency lists and then frozen. Intervals hold 95% of "
    f"{RESAMPLES:,} resamples of the items."
)


class Scores(NamedTuple):
    """For each model, its score on the items and then on each resample of them."""

    measure: str
    values: dict[str, Floats]
    form: str = ".3f"

    def text(self, values: Floats, sign: str = "") -> str:
        """A score with its interval."""
        value, low, high = (format(each, sign + self.form) for each in (values[0], *interval(values)))
        return f"{value} ({low} to {high})"

    def listed(self) -> str:
        """Every model's score."""
        return "; ".join(f"{self.text(values)} for {name}" for name, values in self.values.items())

    def against_rivals(self) -> list[Check]:
        """For each rival, whether we are ahead of it, on the paired difference."""
        checks = []
        for name, theirs in self.values.items():
            if name != OURS:
                low, high = interval(lead := self.values[OURS] - theirs)
                standing = "ahead" if low > 0 else "BEHIND" if high < 0 else "no clear difference"
                ours = f"{self.values[OURS][0]:{self.form}}: {standing}, {self.text(lead, '+')}"
                checks.append(
                    Check(f"{self.measure}, {name}: {self.text(theirs)}", ours, "fmie is ahead", low > 0)
                )
        return checks

    def above(self, claim: str, least: float) -> Check:
        """Whether our whole interval lies above a value."""
        ours = self.values[OURS]
        return Check(
            claim,
            f"{self.measure} {self.text(ours)}",
            f"the interval lies above {least:g}",
            interval(ours)[0] > least,
        )

    def chart(self, title: str) -> Chart:
        """A bar for each model."""
        names = [textwrap.fill(name, 11) for name in self.values]
        margins = [np.ptp(interval(values)) / 2 for values in self.values.values()]
        bars = Curve(self.measure, names, [values[0] for values in self.values.values()], "bars", margins)
        return Chart(title, "", self.measure, [bars])


def interval(values: Floats) -> tuple[float, float]:
    """From a score and its resamples."""
    low, high = np.quantile(values[1:], [0.025, 0.975]).tolist()
    return low, high


def resampled(
    statistic: Callable[[Floats, Ints], Floats], predictions: Mapping[str, Floats]
) -> dict[str, Floats]:
    """`statistic` takes one model's values on [resample, item], and the items that were drawn."""
    count = len(predictions[OURS])
    drawn = np.vstack([np.arange(count), np.random.default_rng(0).integers(count, size=(RESAMPLES, count))])
    return {name: statistic(values[drawn], drawn) for name, values in predictions.items()}


def means(predictions: Mapping[str, Floats]) -> dict[str, Floats]:
    """Of each model's values."""
    return resampled(lambda values, drawn: values.mean(axis=1), predictions)


def correlations(
    predictions: Mapping[str, Floats], people: Floats, ranked: bool = False
) -> dict[str, Floats]:
    """Pearson's or Spearman's. A model that says the same of every item gets 0."""

    def standard(values: Floats) -> Floats:
        values = rankdata(values, axis=1) if ranked else values
        centred = values - values.mean(axis=1, keepdims=True)
        return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)

    theirs = resampled(lambda values, drawn: standard(values), {OURS: people})[OURS]
    return resampled(lambda values, drawn: (standard(values) * theirs).sum(axis=1), predictions)


def in_norms(items: pd.DataFrame, columns: list[str], graph: Topology, kind: str) -> tuple[pd.DataFrame, str]:
    """The items whose words are all in the graph, with places for words, and a sentence that counts them."""
    places = items.assign(**{column: matching(items[column].tolist(), graph.names) for column in columns})
    known = places[(places[columns] >= 0).all(axis=1)]
    if len(known) < FEWEST_ITEMS:
        raise InputError(
            f"Only {len(known)} of the {len(items)} {kind} have their words in the norms, and at least "
            f"{FEWEST_ITEMS} must. Check that the two files are the ones that you meant."
        )
    return known, f"{len(known):,} of {len(items):,} {kind} have their words in the norms."
