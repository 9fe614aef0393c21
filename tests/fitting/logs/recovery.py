"""How often the stated intervals cover the truth, and how often the network wins by chance.

Run as `python tests/fitting/logs/recovery.py [FITS]`. Each fit is of a fresh `burrell` environment.
"""

import sys

import pandas as pd

import fmie
from fmie.fitting.logs import models

TRUTH = {"v": 1.5, "b": 8, "alpha": 4, "beta": 0.1}
SCENARIO = {
    "duration": 100,
    "topology": {"source": "scale-free:300"},
    "memory": TRUTH | {"age": 0},
    "uses": {"environment": "burrell"},
}


def trial(seed):
    found = fmie.fit(SCENARIO | {"seed": seed}, jobs=1)
    row = {"uses": int(found.scores["earlier_uses"])}
    for name, truth in TRUTH.items():
        value, low, high, _ = found.parameters.loc[f"memory.{name}"]
        row |= {f"{name} / truth": value / truth, f"{name} covered": low < truth < high}
    return row | {"network wins": found.table.loc[models.NETWORK, "log_loss_gain_low"] > 0}


if __name__ == "__main__":
    trials = pd.DataFrame(map(trial, range(int(sys.argv[1]) if sys.argv[1:] else 40))).astype(float)
    print(trials.agg(["mean", "median"]).T.round(3))
