"""Priming through the network, on the cat-dog graph: need by distance from the prime and by delay."""

import numpy as np
import pandas as pd

from fmie.classics.outcome import Check, Findings, listed
from fmie.experiment.effects import distance_from_use
from fmie.experiment.run import run
from fmie.results.chart import Chart, Curve
from fmie.results.conditions import CONDITIONS
from fmie.retrieval import latency

REPLICATES = 1000
SCENARIO = {
    "duration": 100,
    "replicates": REPLICATES,
    "record": ["need"],
    "topology": {"source": "cat-dog"},
    "uses": {"script": [{"memory": "dog", "time": 0}]},
}


def network_priming() -> Findings:
    result = run(SCENARIO)
    distance = np.asarray(distance_from_use(result), dtype=int)
    network, baseline = (result.need.sel(condition=condition) for condition in CONDITIONS)

    def by_distance(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values.T, columns=result.time.values).groupby(distance).mean().drop(0).T

    ratio = by_distance((network / baseline).values)
    saved = by_distance(1000 * (latency(baseline) - latency(network)).values)
    raised = ((network - baseline) > 4 * result.difference_sem).any("time")
    features, cat = raised.values[distance == 1], (network / baseline).sel(memory="cat")
    agreed = result.consensus_time.notnull()
    checks = [
        Check(
            "A prime raises the need of related memories",
            f"{features.sum()} of {len(features)} features, and cat (to {cat.max():.2f} × baseline)",
            "each over 4 standard errors above baseline",
            bool(features.all() and raised.sel(memory="cat")),
        ),
        Check(
            "Meetings that take the latest use lead to consensus",
            f"in {agreed.mean():.1%} of replicates by time {ratio.index[-1]:g}; median time "
            f"{result.consensus_time.fillna(np.inf).median():.0f}",
            "in over 95%",
            bool(agreed.mean() > 0.95),
        ),
    ]
    panels = [
        _by_delay("Need after one use of dog", "need, times baseline", ratio, 1),
        _by_delay("The same as latency", "ms faster than baseline", saved, 0),
    ]
    notes = [
        f"The slides give no numbers. Over {REPLICATES:,} replicates, at {listed(ratio.columns, 'd')} links "
        f"from dog, need peaks at {listed(ratio.max(), '.2f')} times baseline, at delays "
        f"{listed(ratio.idxmax(), 'g')}. That saves up to {listed(saved.max(), '.0f')} ms.",
        f"At delay {ratio.index[-1]:g} need is {listed(ratio.iloc[-1], '.2f')} times baseline: a revival "
        "that no use follows is evidence that a memory is seldom needed.",
        "The only memory 2 links away is cat, a hub that the prime reaches by many paths. Unlike the context "
        "factor, the network primes through shared associates.",
    ]
    return Findings(checks, panels, notes)


def _by_delay(title: str, y_label: str, values: pd.DataFrame, baseline: float) -> Chart:
    curves = [Curve(f"{steps} link{'s' * (steps > 1)} away", values.index, values[steps]) for steps in values]
    curves.append(Curve("baseline", values.index[[0, -1]], [baseline, baseline], "guide"))
    return Chart(title, "delay after the prime (time units)", y_label, curves)
