"""Priming in lexical decision, against the items of the Semantic Priming Project.

The target follows the prime by 200 ms. Under Equation 17 the time saved is in proportion to the difference in
ratio^(−1/2) between the unrelated and the related prime. Its scale is the one number that is fitted here.
"""

import numpy as np
import pandas as pd
from scipy import stats

from fmie.classics.outcome import Check, Findings
from fmie.classics.words.comparing import FROZEN, Scores, correlations, in_norms, interval, means
from fmie.classics.words.contenders import OURS, contenders
from fmie.prediction.intervals import half_width
from fmie.results.chart import Chart, Curve
from fmie.retrieval import latency
from fmie.scenario.presets import SECONDS_A_UNIT
from fmie.support.arrays import Flags, Floats
from fmie.topology import Topology

DELAY = 0.2 / SECONDS_A_UNIT


def lexical_decision(usf: Topology, spp: pd.DataFrame) -> Findings:
    """Compare each model's priming with people's, by item and in the mean."""
    items, note = in_norms(spp, ["target", "prime", "unrelated_prime"], usf, "lexical decision items")
    primes, target = items[["prime", "unrelated_prime"]].to_numpy().T.ravel(), items.target.to_numpy()
    people, is_fitted = items.priming_ms.to_numpy(), np.unique(target, return_inverse=True)[1] % 2 == 0
    saved, linear = {}, {}
    for name, model in contenders(usf).items():
        related, unrelated = latency(model.ratio(primes, np.tile(target, 2), DELAY)).reshape(2, -1)
        linear[name] = np.subtract(*model.strength(primes, np.tile(target, 2), DELAY).reshape(2, -1))
        mean = (unrelated - related)[is_fitted].mean()
        saved[name] = (unrelated - related) * (people[is_fitted].mean() / mean if mean > 0 else 0)
    by_item = Scores("r over items", correlations(saved, people))
    held_out = Scores(
        "priming (ms)",
        means({name: ms[~is_fitted] for name, ms in ({"people": people} | saved).items()}),
        ".1f",
    )
    second = Scores("r", correlations(linear, people))
    low, high = interval(held_out.values["people"])
    checks = [
        Check(
            f"Related primes save {held_out.text(held_out.values['people'])} ms on held-out targets",
            f"{held_out.text(held_out.values[OURS])} ms",
            "within people's interval",
            bool(low <= held_out.values[OURS][0] <= high),
        ),
        by_item.above("Some pairs prime more than others", 0),
        *by_item.against_rivals(),
    ]
    cloud = Curve("items", saved[OURS], people, "cloud")
    panels = [
        held_out.chart("Mean priming, held-out targets"),
        by_item.chart("Priming of single items"),
        Chart("fmie by item", "model priming (ms)", "human priming (ms)", [cloud]),
    ]
    is_first = (items.associate == "first").to_numpy()[~is_fitted]
    if min(is_first.sum(), (~is_first).sum()) > 1:
        check, chart = _first_associates(
            {"people": people[~is_fitted], OURS: saved[OURS][~is_fitted]}, is_first
        )
        checks.insert(1, check)
        panels.append(chart)
    notes = [
        f"{note} The delay is {DELAY:.3f} time units, at {SECONDS_A_UNIT:g} s a unit. Each model's "
        "scale is fitted to the mean of every other target. The split is arbitrary, so almost any model "
        "then gets the mean right.",
        "The latency of the mean need all but saturates. The mean of the latencies is instead "
        "in proportion to the chance of being reached. That read-out was added after the first had been "
        f"scored, and gives r = {second.listed()}.",
        FROZEN,
    ]
    return Findings(checks, panels, notes)


def _first_associates(saved: dict[str, Floats], is_first: Flags) -> tuple[Check, Chart]:
    groups = {name: (ms[is_first], ms[~is_first]) for name, ms in saved.items()}
    texts = {
        name: f"{first.mean():.1f} against {other.mean():.1f} ms" for name, (first, other) in groups.items()
    }
    bars = [
        Curve(
            name,
            ["first", "other"],
            [ms.mean() for ms in pair],
            "bars",
            [half_width(stats.sem(ms), len(ms) - 1) for ms in pair],
        )
        for name, pair in groups.items()
    ]
    lead = -np.diff(bars[1].y)[0] > np.hypot.reduce(bars[1].margin)
    check = Check(
        f"First associates prime more than others: {texts['people']}",
        texts[OURS],
        "the difference is clear",
        bool(lead),
    )
    return check, Chart("By associate, held-out targets", "", "priming (ms)", bars)
