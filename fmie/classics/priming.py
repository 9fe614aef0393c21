"""Priming through the network, on the cat-dog graph: need by distance from the prime and by delay."""

import numpy as np
import pandas as pd

from fmie.classics.outcome import Check, Curve, Findings, Panel, falls, listed, rises
from fmie.experiment.effects import distance_from_use
from fmie.experiment.run import run
from fmie.retrieval import latency

REPLICATES = 2000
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
    network, baseline = (result.need.sel(condition=condition) for condition in ("network", "baseline"))

    def by_distance(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values.T, columns=result.time.values).groupby(distance).mean().drop(0).T

    ratio = by_distance((network / baseline).values)
    saved = by_distance(1000 * (latency(baseline) - latency(network)).values)
    clear = ((network - baseline) > 4 * result.difference_sem).any("time").values[distance == 1]
    steps = f"at {listed(ratio.columns, 'd')} links"
    checks = [
        Check(
            "A prime raises the need of related memories",
            f"{clear.sum()} of dog's {len(clear)} features; on average up to {saved[1].max():.0f} ms faster",
            "each over 4 standard errors above baseline",
            bool(clear.all()),
        ),
        Check(
            "Priming is weaker further from the prime",
            f"peaks of {listed(ratio.max(), '.2f')} times baseline {steps}",
            "falls with distance",
            falls(ratio.max()),
        ),
        Check(
            "Priming arrives later further from the prime",
            f"peaks at times {listed(ratio.idxmax(), 'g')}",
            "rises with distance",
            rises(ratio.idxmax()),
        ),
        Check(
            "Priming wears off",
            f"{listed(ratio.iloc[-1], '.3f')} times baseline at time {ratio.index[-1]:g}",
            "within 2% of baseline",
            bool(np.allclose(ratio.iloc[-1], 1, atol=0.02)),
        ),
    ]
    panels = [
        _by_delay("Need after one use of dog", "need, times baseline", ratio, 1),
        _by_delay("The same as latency", "ms faster than baseline", saved, 0),
    ]
    note = (
        f"The slides give no numbers, so these are the patterns expected of them, over {REPLICATES:,} "
        "replicates. Unlike the context factor, the network primes through shared associates."
    )
    return Findings(checks, panels, [note])


def _by_delay(title: str, y_label: str, values: pd.DataFrame, baseline: float) -> Panel:
    curves = [Curve(f"{steps} link{'s' * (steps > 1)} away", values.index, values[steps]) for steps in values]
    curves.append(Curve("baseline", values.index[[0, -1]], [baseline, baseline], "guide"))
    return Panel(title, "delay after the prime (time units)", y_label, curves)
