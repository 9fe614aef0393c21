"""The directions that Anderson & Milson derive from the context factor: frequency, priming and fan.

The paper gives no numbers for these, so each is tried on counts made to fit the case that it describes.
"""

import numpy as np
import pandas as pd

from fmie.burrell import need
from fmie.classics.outcome import Check, Findings, falls, listed, rises
from fmie.results.chart import Chart, Curve
from fmie.retrieval import CueStrengths, in_context, latency

FREQUENCIES = np.array([1, 2, 4, 8, 16])
THEMES = 40
ON_TOPIC = 0.6
FANS = np.arange(1, 5)

type Part = tuple[list[Check], Chart]


def context_effects() -> Findings:
    """Judge the effects of word frequency, priming and fan."""
    strengths = _language()
    ratios = np.exp(strengths.log_factors(np.eye(len(strengths.names))))
    ratios = ratios.reshape(THEMES, len(FREQUENCIES), THEMES, len(FREQUENCIES))
    parts = [_frequency(ratios), _priming(ratios), _fan(), _probability()]
    notes = [
        f"The counts are synthetic: {THEMES * len(FREQUENCIES)} words in a ring of themes, and short "
        "lists of facts. They test the derivations, not the fit to people."
    ]
    checks = [check for part, _ in parts for check in part]
    return Findings(checks, [panel for _, panel in parts], notes)


def _language() -> CueStrengths:
    """Count 30,000 sentences of four words, most of them from two neighbouring themes."""
    rng = np.random.default_rng(0)
    shape = (30_000, 4)
    topical = (rng.integers(THEMES, size=(shape[0], 1)) + rng.integers(2, size=shape)) % THEMES
    themes = np.where(rng.random(shape) < ON_TOPIC, topical, rng.integers(THEMES, size=shape))
    bands = rng.choice(len(FREQUENCIES), shape, p=FREQUENCIES / FREQUENCIES.sum())
    present = np.zeros((shape[0], THEMES * len(FREQUENCIES)))
    np.put_along_axis(present, themes * len(FREQUENCIES) + bands, 1, axis=1)
    return CueStrengths(present.T @ present)


def _at_distance(ratios: np.ndarray, steps: int) -> np.ndarray:
    """Return the mean ratio, by the cue's and the term's frequency, for themes `steps` apart."""
    themes = np.arange(THEMES)
    return ratios[themes, :, (themes + steps) % THEMES].mean(axis=0)


def _frequency(ratios: np.ndarray) -> Part:
    own = np.diag(_at_distance(ratios, 0))
    # By Equation 13, word 1 cues the pair through its ratio for itself and its ratio for word 2.
    random_pairs = own[:, None] * np.mean([_at_distance(ratios, steps) for steps in range(1, THEMES)], axis=0)
    stimulus, response = random_pairs.mean(axis=1), random_pairs.mean(axis=0)
    related, unrelated = ((own[:, None] * _at_distance(ratios, steps)).mean() for steps in (1, THEMES // 2))
    checks = [
        Check(
            "Rare words are recognized better",
            f"factor {listed(own, '.0f')}, from rare to common",
            "falls with frequency",
            falls(own),
        ),
        Check(
            "Pairs with a rare stimulus are recalled better",
            f"factor {listed(stimulus, '.0f')}",
            "falls with frequency",
            falls(stimulus),
        ),
        Check(
            "The frequency of the response has no clear effect",
            f"factor {listed(response, '.0f')}",
            "all within 10%",
            bool(response.max() < 1.1 * response.min()),
        ),
        Check(
            "Associated pairs are easier to learn",
            f"factor {related:.0f} against {unrelated:.0f}",
            "higher when associated",
            bool(related > unrelated),
        ),
    ]
    curves = [
        Curve(label, FREQUENCIES, values, "marked")
        for label, values in (
            ("recognition", own),
            ("pair's stimulus", stimulus),
            ("pair's response", response),
        )
    ]
    return checks, Chart("Word frequency", "relative frequency", "context factor", curves, "x")


def _priming(ratios: np.ndarray) -> Part:
    factors = np.array([_at_distance(ratios, steps).mean() for steps in (1, 2, THEMES // 2)])
    related, mediated, unrelated = factors
    resting = need([], 100)
    saved = 1000 * (latency(resting) - latency(in_context(resting, factors)))
    checks = [
        Check(
            "A related prime speeds its target",
            f"factor {related:.2f}, {saved[0]:.0f} ms faster than with no prime",
            "factor above 1",
            bool(related > 1),
        ),
        Check(
            "An unrelated prime slows it",
            f"factor {unrelated:.2f}, {-saved[2]:.0f} ms slower",
            "factor below 1",
            bool(unrelated < 1),
        ),
        Check(
            "There is no priming through a shared associate",
            f"factor {mediated:.2f}",
            "within 5% of unrelated",
            bool(abs(mediated / unrelated - 1) < 0.05),
        ),
    ]
    kinds = ["related", "mediated", "unrelated"]
    curves = [
        Curve("context factor", kinds, factors, "bars"),
        Curve("no prime", [-0.5, 2.5], [1, 1], "guide"),
    ]
    return checks, Chart("Priming and inhibition", "prime", "context factor", curves)


def _fact_latencies(*probes: list[list[int]]) -> np.ndarray:
    """Return the latency of each probe's target fact, when all are learned in one experiment.

    A probe lists, for each of its cues, how often each fact about that cue is studied. The target is first.
    """
    studies = {
        f"cue {probe}.{cue}": {
            f"fact {probe}.{cue}.{fact}" if fact else f"target {probe}": count
            for fact, count in enumerate(counts)
        }
        for probe, cues in enumerate(probes)
        for cue, counts in enumerate(cues)
    }
    strengths = CueStrengths(pd.DataFrame(studies).T.fillna(0))
    factors = [
        strengths.factor(f"cue {probe}.{cue}" for cue in range(len(cues)))[f"target {probe}"]
        for probe, cues in enumerate(probes)
    ]
    return 1000 * latency(in_context(need([], 100), np.array(factors)))


def _fan() -> Part:
    probes = [[[1] * fan, *[[1] * 2] * extra] for extra in (0, 1) for fan in FANS]
    one_cue, two_cues = _fact_latencies(*probes).reshape(2, -1)
    checks = [
        Check(
            "Facts about a concept of higher fan are slower",
            f"{listed(one_cue, '.0f')} ms for fans of 1 to 4",
            "rises with fan",
            rises(one_cue),
        ),
        Check(
            "A second relevant cue helps, and weakens the fan effect",
            f"{listed(two_cues, '.0f')} ms",
            "faster, with a smaller range",
            bool((two_cues < one_cue).all() and np.ptp(two_cues) < np.ptp(one_cue)),
        ),
    ]
    curves = [Curve("one cue", FANS, one_cue, "marked"), Curve("with a second cue", FANS, two_cues, "marked")]
    return checks, Chart("Fan", "facts about the concept", "latency (ms)", curves)


def _probability() -> Part:
    fan_2, fan_4 = _fact_latencies([[6, 18]], [[6, 6]], [[6, 6, 6, 6]], [[6, 2, 2, 2]]).reshape(2, 2)
    check = Check(
        "A fact's share of study matters, not fan itself",
        f"shares of 1/4 and 1/2 take {listed(fan_2, '.0f')} ms at fan 2, and {listed(fan_4, '.0f')} at fan 4",
        "falls with share; fans within 1%",
        falls(fan_2) and np.allclose(fan_2, fan_4, rtol=0.01),
    )
    shares = ["1/4", "1/2"]
    curves = [Curve("fan 2", shares, fan_2, "bars"), Curve("fan 4", shares, fan_4, "bars")]
    return [check], Chart("Probability against fan", "the fact's share of study", "latency (ms)", curves)
