"""Priming through the network, on the cat-dog graph: need by distance from the prime and by delay.

Peaks are broad and come early, so they are located in short runs with close frames. Each run's peak is
measured at the time that the other runs chose, and the spread between runs gives the errors.
"""

import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import sem

from fmie.classics.outcome import Check, Findings, estimates, falls, listed, rises
from fmie.experiment.effects import distance_from_use
from fmie.experiment.run import run
from fmie.prediction.intervals import half_width
from fmie.results.chart import Chart, Curve
from fmie.retrieval import latency
from fmie.support.arrays import Floats
from fmie.support.wording import counted

SCENARIO = {
    "record": ["need"],
    "topology": {"source": "cat-dog"},
    "uses": {"script": [{"memory": "dog", "time": 0}]},
}
REPLICATES = 2000
SHORT_RUNS = 10
SHORT_RUN = {"duration": 14, "frames": 71, "replicates": 1000}


def network_priming() -> Findings:
    """Judge the patterns that one would expect of priming."""
    result = run(SCENARIO | {"duration": 100, "replicates": REPLICATES})
    network, baseline = result.need.values
    error = result.difference_sem.values
    ratio, ratio_error = _by_distance(result, network / baseline), _by_distance(result, error / baseline)
    saved = _by_distance(result, 1000 * (latency(baseline) - latency(network)))
    saved_error = _by_distance(result, 1000 * (latency(network - error) - latency(network)))
    raised = pd.Series((network - baseline > 4 * error).any(axis=0), result.memory.values)
    features = raised[distance_from_use(result) == 1]
    heights, delays = _peaks()
    agreed = result.consensus_time.notnull()
    steps = f"at {listed(ratio.columns, 'd')} links"
    checks = [
        Check(
            "A prime raises the need of related memories",
            f"{features.sum()} of {len(features)} features, {'and' if raised['cat'] else 'but not'} cat",
            "each over 4 standard errors above baseline",
            bool(features.all() and raised["cat"]),
        ),
        Check(
            "Priming is weaker further from the prime",
            f"peaks of {estimates(heights.mean(axis=0), sem(heights))} times baseline {steps}",
            "falls with distance",
            falls(heights.mean(axis=0)),
        ),
        Check(
            "Priming arrives later further from the prime",
            f"peaks at times {estimates(delays.mean(axis=0), sem(delays))}",
            "rises with distance",
            rises(delays.mean(axis=0)),
        ),
        Check(
            "Priming wears off",
            f"{estimates(ratio.iloc[-1], ratio_error.iloc[-1])} times baseline at time {ratio.index[-1]:g}",
            "within 2% of baseline",
            bool(np.allclose(ratio.iloc[-1], 1, atol=0.02)),
        ),
        Check(
            "Meetings that take the latest use lead to consensus",
            f"in {int(agreed.sum()):,} of {REPLICATES:,} replicates by time {ratio.index[-1]:g}",
            "in over 95%",
            bool(agreed.mean() > 0.95),
        ),
    ]
    panels = [
        _by_delay("Need after one use of dog", "need, times baseline", ratio, ratio_error, 1),
        _by_delay("The same as latency", "ms faster than baseline", saved, saved_error, 0),
    ]
    notes = [
        "The slides give no numbers, so these are the patterns expected of them. ± is one standard error, "
        f"or a bound on it. Peaks are from {SHORT_RUNS} runs of {SHORT_RUN['replicates']:,} replicates.",
        "The only memory 2 links away is cat, a hub that the prime reaches by many paths. Unlike the context "
        "factor, the network primes through shared associates.",
        "Need ends below baseline because a revival that no use follows is evidence that a memory is "
        "seldom needed.",
    ]
    return Findings(checks, panels, notes)


def _peaks() -> tuple[Floats, Floats]:
    """The height and the delay of the peak, by run and distance."""
    results = [run(SCENARIO | SHORT_RUN | {"seed": seed + 1}) for seed in range(SHORT_RUNS)]
    ratios = np.array([_by_distance(result, np.divide(*result.need.values)) for result in results])
    chosen = (ratios.sum(axis=0) - ratios).argmax(axis=1, keepdims=True)
    return np.take_along_axis(ratios, chosen, axis=1)[:, 0], results[0].time.values[ratios.argmax(axis=1)]


def _by_distance(result: xr.Dataset, values: Floats) -> pd.DataFrame:
    distance = distance_from_use(result).astype(int)
    return pd.DataFrame(values.T, columns=result.time.values).groupby(distance).mean().drop(0).T


def _by_delay(title: str, y_label: str, values: pd.DataFrame, errors: pd.DataFrame, level: float) -> Chart:
    curves = [
        Curve(
            f"{counted(steps, 'link')} away",
            values.index,
            curve,
            margin=half_width(errors[steps], REPLICATES - 1),
        )
        for steps, curve in values.items()
    ]
    curves.append(Curve("baseline", values.index[[0, -1]], [level, level], "guide"))
    return Chart(title, "delay after the prime (time units)", y_label, curves, note="at least 95% confidence")
