"""Retention and practice (Figures 1 to 3), and their latency and recall (Figures 6 and 7)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit
from scipy.stats import linregress

from fmie.burrell import need, need_many
from fmie.classics.outcome import Check, Findings, falls, rises
from fmie.classics.published import EBBINGHAUS
from fmie.results.chart import Chart, Curve
from fmie.retrieval import latency, recall_probability
from fmie.support.arrays import Floats

DELAYS = np.geomspace(1, 100, 21)
EXPOSURES = np.arange(1, 11)
STRAIGHT = 0.98
"""The least R² that counts as a straight line."""


def retention() -> Findings:
    """Judge Figure 1: need as a power of delay."""
    values = need([], DELAYS)
    hours, savings = list(EBBINGHAUS), list(EBBINGHAUS.values())
    whole_delays = np.arange(1, 101)
    return Findings(
        [_straight("Need is linear in delay on log–log axes", DELAYS, values)],
        [
            _log_log("Model", "delay (time units)", "need", DELAYS, values),
            _log_log("Ebbinghaus (1885)", "delay (hours)", "savings (%)", hours, savings),
        ],
        [
            "The 21 delays from 1 to 100 are evenly spaced in logs. The curve bends a little: over every "
            f"whole delay the fit has {_described(whole_delays, need([], whole_delays))}.",
            f"Ebbinghaus's savings have {_described(hours, savings)}. They are not in units of need, so only "
            "the shapes compare.",
        ],
    )


def practice() -> Findings:
    """Judge Figures 2 and 3: need as a power of the number of exposures."""
    # The first exposure creates the memory, so it is not among the uses.
    squeezed = need_many([np.linspace(0, 80, count)[1:] for count in EXPOSURES[1:]], 100)
    designs = [
        ("Figure 2", "an exposure every 10 units", EXPOSURES, _evenly_practised()),
        ("Figure 3", "exposures from 0 to 80, test at 100", EXPOSURES[1:], squeezed),
    ]
    checks, panels = [], []
    for figure, design, exposures, values in designs:
        slope = _power_law(exposures, values)[0]
        checks += [
            _straight(f"{figure}: need is linear in exposures on log–log axes", exposures, values),
            Check(f"{figure}: slope close to 1", f"{slope:.2f}", "within 1/3 of 1", abs(slope - 1) < 1 / 3),
        ]
        panels.append(_log_log(f"{figure}: {design}", "exposures", "need", exposures, values))
    return Findings(checks, panels)


def latency_and_recall() -> Findings:
    """Judge Figures 6 and 7: the same curves as latency and recall."""
    checks, latencies, recalls = [], [], []
    for cause, label, x, values, better, worse in (
        ("delay", "delay (time units)", DELAYS, need([], DELAYS), falls, rises),
        ("practice", "exposures", EXPOSURES, _evenly_practised(), rises, falls),
    ):
        seconds, recall = latency(values), recall_probability(values)
        slope = _power_law(x, values)[0]
        search_time = _power_law(x, latency(values, intercept=0))[0] / slope
        odds = linregress(np.log(x), logit(recall)).slope / slope
        checks += [
            Check(
                f"Figure 6: latency's log–log slope on {cause} is -1/d = -0.5 times need's",
                f"{search_time:.2f} times, less the intercept; {seconds[0]:.2f} s to {seconds[-1]:.2f} s",
                "monotone, and within 2%",
                worse(seconds) and abs(search_time / -0.5 - 1) < 0.02,
            ),
            Check(
                f"Figure 7: the log–log slope of recall odds on {cause} is 1/s = 2 times need's",
                f"{odds:.2f} times; recall {recall[0]:.2f} to {recall[-1]:.2f}",
                "monotone, and within 2%",
                better(recall) and abs(odds / 2 - 1) < 0.02,
            ),
        ]
        latencies.append(
            Chart(f"Figure 6: {cause}", label, "latency (s)", [Curve("model", x, seconds, "marked")], "xy")
        )
        curve = Curve("model", x, recall, "marked")
        recalls.append(Chart(f"Figure 7: {cause}", label, "probability of recall", [curve], y_range=(0, 1)))
    note = "These follow from Equations 17 to 19, so they check the arithmetic and not the fit to people."
    return Findings(checks, latencies + recalls, [note])


def _evenly_practised() -> Floats:
    return need_many([10 * np.arange(1, count) for count in EXPOSURES], 10 * EXPOSURES)


def _power_law(x: ArrayLike, y: ArrayLike) -> tuple[float, float, float]:
    """Return the slope, intercept and R² of a line through the logs."""
    line = linregress(np.log(x), np.log(y))
    return float(line.slope), float(line.intercept), float(line.rvalue**2)


def _described(x: ArrayLike, y: ArrayLike) -> str:
    slope, _, explained = _power_law(x, y)
    return f"slope {slope:.2f}, R² {explained:.3f}"


def _straight(claim: str, x: ArrayLike, y: ArrayLike) -> Check:
    return Check(claim, _described(x, y), f"R² at least {STRAIGHT}", _power_law(x, y)[2] >= STRAIGHT)


def _log_log(title: str, x_label: str, y_label: str, x: ArrayLike, y: ArrayLike) -> Chart:
    slope, intercept, _ = _power_law(x, y)
    line = Curve(_described(x, y), x, np.exp(intercept + slope * np.log(x)), "guide")
    return Chart(title, x_label, y_label, [Curve(y_label, x, y, "points"), line], "xy")
