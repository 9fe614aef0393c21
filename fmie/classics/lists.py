"""Free recall of word lists: Murdock's experiment (Figure 8) and Roberts's (Figure 9)."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import least_squares, minimize_scalar

from fmie.classics.outcome import Check, Findings, estimates, listed, rises
from fmie.classics.published import MURDOCK, MURDOCK_TRIALS
from fmie.prediction.intervals import half_width
from fmie.results.chart import Chart, Curve
from fmie.results.estimates import mean_and_error
from fmie.retrieval import free_recall, recall_probability, study_list
from fmie.support.arrays import Floats

FITTING_SUBJECTS, MURDOCK_SUBJECTS, ROBERTS_SUBJECTS = 200, MURDOCK_TRIALS, 200
HUMAN = np.concatenate(list(MURDOCK.values())) / MURDOCK_TRIALS


class Fit(NamedTuple):
    """The three values that the paper leaves open for free recall."""

    seconds_per_unit: float
    threshold: float
    noise: float


@cache
def fit_murdock() -> Fit:
    """Return the time unit, θ and s with the least squared error over all of Murdock's positions."""
    studies = [study_list(*shape, subjects=FITTING_SUBJECTS, seed=seed) for seed, shape in enumerate(MURDOCK)]
    fits = {}

    def error_at(log_unit: float) -> float:
        # Only the time unit changes need, so θ and s are fitted inside, at little cost.
        need = np.hstack([study.need(np.exp(log_unit)) for study in studies])

        def residuals(guess: Floats) -> Floats:
            return recall_probability(need, threshold=guess[0], noise=guess[1]).mean(axis=0) - HUMAN

        best = least_squares(residuals, [np.log(np.median(need)), 0.5], bounds=([-20, 0.01], [5, 10]))
        fits[log_unit] = Fit(*map(float, (np.exp(log_unit), *best.x)))
        return best.cost

    return fits[minimize_scalar(error_at, bounds=np.log([0.1, 30]), options={"xatol": 0.1}).x]


def murdock() -> Findings:
    """Judge Figure 8: primacy and recency."""
    fit = fit_murdock()
    # Fresh subjects, so that the fit gains nothing from the luck of its own.
    studies = (
        study_list(*shape, subjects=MURDOCK_SUBJECTS, seed=seed)
        for seed, shape in enumerate(MURDOCK, start=len(MURDOCK))
    )
    tables = [free_recall(study, **fit._asdict()) for study in studies]
    curves = [table.recall.to_numpy() for table in tables]
    model = np.concatenate(curves)
    correlation = np.corrcoef(model, HUMAN)[0, 1]
    checks = []
    for effect, word, end in (("Primacy", "first", 0), ("Recency", "last", -1)):
        ours = np.array([curve[end] - _middle(curve) for curve in curves])
        errors = [
            np.hypot(table.recall_sem.iloc[end], _middle(table.recall_sem.to_numpy())) for table in tables
        ]
        clear = ours > 3 * np.array(errors)
        human = np.array([counts[end] - _middle(counts) for counts in MURDOCK.values()]) / MURDOCK_TRIALS
        checks.append(
            Check(
                f"{effect} in all six lists: the {word} word is {human.min():.2f} to {human.max():.2f} above "
                "the middle third",
                f"in {clear.sum()} lists; {ours.min():.2f} to {ours.max():.2f} above",
                "over 3 standard errors in each",
                bool(clear.all()),
            )
        )
    checks.append(
        Check(
            "A good match to Murdock's curves",
            f"r = {correlation:.3f}, RMS error {np.sqrt(np.mean((model - HUMAN) ** 2)):.3f}",
            f"r at least 0.90 over {len(HUMAN)} points",
            bool(correlation >= 0.9),
        )
    )
    panels = [_serial_positions(*shape, table) for shape, table in zip(MURDOCK, tables, strict=True)]
    note = (
        f"Three parameters are fitted to these data: {fit.seconds_per_unit:.2f} s per time unit, "
        f"threshold {fit.threshold:.2f} and noise {fit.noise:.3f}. The paper does not give its own."
    )
    slope = "As the paper says of its own, the model's curves keep sloping where people's are flat."
    return Findings(checks, panels, [note, slope])


def roberts() -> Findings:
    """Judge Figure 9: words recalled by list length and study time."""
    designs = [(length, seconds) for length in (10, 20, 30, 40) for seconds in (1, 2, 4, 8)]
    table = pd.DataFrame(designs, columns=["length", "seconds"])
    table["total"] = table.length * table.seconds
    unit, threshold, noise = fit_murdock()
    studies = (
        study_list(*design, subjects=ROBERTS_SUBJECTS, seed=seed) for seed, design in enumerate(designs)
    )
    recalled = (recall_probability(study.need(unit), threshold=threshold, noise=noise) for study in studies)
    table[["words", "error"]] = [mean_and_error(recall.sum(axis=1)) for recall in recalled]
    checks = [
        Check(
            f"In {total} s of study, longer lists yield more words",
            f"{estimates(lists.words, lists.error)} words from lists of {listed(lists.length, 'd')}",
            "rises with length",
            rises(lists.words),
        )
        for total, lists in table.groupby("total")
        if len(lists) > 1
    ]
    curves = [
        Curve(
            f"{seconds} s per word",
            lists.total,
            lists.words,
            "marked",
            half_width(lists.error, ROBERTS_SUBJECTS - 1),
        )
        for seconds, lists in table.groupby("seconds")
    ]
    return Findings(
        checks,
        [Chart("Model, for lists of 10, 20, 30 and 40", "total study time (s)", "words recalled", curves)],
        [
            "The parameters are those fitted to Murdock. Roberts's (1972) numbers are not at hand.",
            "± is one standard error, and bands are 95% intervals.",
        ],
    )


def _middle(curve: np.ndarray) -> float:
    third = len(curve) // 3
    return curve[third:-third].mean()


def _serial_positions(length: int, seconds: int, model: pd.DataFrame) -> Chart:
    position = np.arange(1, length + 1)
    human = MURDOCK[length, seconds] / MURDOCK_TRIALS
    curves = [
        Curve("model", position, model.recall, margin=half_width(model.recall_sem, MURDOCK_SUBJECTS - 1)),
        Curve("Murdock (1962)", position, human, "points"),
    ]
    title = f"{length} words, {seconds} s each"
    return Chart(title, "serial position", "probability of recall", curves, y_range=(0, 1), note="95% band")
