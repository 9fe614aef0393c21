"""How often a run says that the network predicts better, and how often its intervals hold the truth.

Run as `python tests/experiment/claims.py [SEEDS [CASE...]]`. The truth is the mean over all seeds.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import fmie
from fmie.prediction import score_sentences

NAMES = np.array(fmie.load_topology("cat-dog").names)
SCORES = ("log_loss", "log_loss_gain", "log_loss_gain_control", "hit_rate")


def environment(kind, replicates, **changes):
    keys = {"uses.environment": kind, "replicates": replicates, "duration": 100} | changes
    return lambda rng, folder: fmie.load_scenario("everyday", keys)


def from_log(folder, time, memory, graph="cat-dog", rate=1):
    pd.DataFrame({"time": time, "memory": memory}).to_csv(folder / "log.csv", index=False)
    return fmie.load_scenario(
        {"topology": {"source": graph}, "uses": {"log": str(folder / "log.csv")}}, {"meetings.rate": rate}
    )


def gap(rng, folder):
    """Eight words, hubs among them, used independently on each day but for a gap of four months."""
    words = np.array(["cat", "dog", "a pet", "meows", "has fur", "barks", "chases", "has legs"])
    day, word = np.nonzero(rng.random((300, 8)) < 0.15)
    kept = (day < 100) | (day >= 220)
    return from_log(folder, day[kept], words[word[kept]])


def spells(rng, folder):
    """Busy and quiet weeks, with the hubs used on most busy days."""
    pace = rng.choice([0.05, 1.0], 40).repeat(7)[:, None]
    day, word = np.nonzero(rng.random((280, 22)) < pace * np.where(np.isin(NAMES, ["cat", "dog"]), 0.8, 0.1))
    return from_log(folder, day, NAMES[word])


def topics(rng, folder, dealt=False, rate=1):
    """Each clique is a topic that comes and goes. If `dealt`, the graph knows nothing of the topics."""
    nx.write_edgelist(nx.caveman_graph(10, 8), folder / "graph.txt", data=False)
    active = np.lib.stride_tricks.sliding_window_view(rng.random((10, 124)) < 0.04, 5, axis=1).any(axis=2)
    word, day = np.nonzero(rng.random((80, 120)) < 0.002 + 0.25 * active.repeat(8, axis=0))
    return from_log(
        folder, day, rng.permutation(80)[word] if dealt else word, str(folder / "graph.txt"), rate
    )


def trains(rng, folder, rate=1):
    """A log with real order: a walk along the links of cat-dog, one step a day."""
    links, path = fmie.load_topology("cat-dog").connectivity, [0]
    for _ in range(400):
        path.append(rng.choice(links[[path[-1]]].indices))
    return from_log(folder, np.arange(len(path)), NAMES[path], rate=rate)


CASES = {
    "steady, 1": environment("steady", 1),
    "steady, 3": environment("steady", 3),
    "steady, 20": environment("steady", 20),
    "steady, star": environment("steady", 10, **{"topology.source": "star:12"}),
    "burrell, 10": environment("burrell", 10, **{"memory.b": 20}),
    "walk, complete": environment("walk", 10, **{"topology.source": "complete:8"}),
    "gap": gap,
    "spells": spells,
    "dealt topics": partial(topics, dealt=True),
    "dealt topics, rate 10": partial(topics, dealt=True, rate=10),
    "everyday": environment("walk", 100, duration=200),
    "walk, 20": environment("walk", 20),
    "topics": topics,
    "topics, rate 10": partial(topics, rate=10),
    "trains": trains,
    "trains, rate 10": partial(trains, rate=10),
}


def trial(case, seed, folder):
    scenario = CASES[case](np.random.default_rng(seed), folder)
    result = fmie.run(scenario.changed({"seed": seed, "record": ["scores"], "frames": 2}), jobs=1)
    network = result.sel(condition="network")
    row = {name + end: float(network[name + end]) for name in SCORES for end in ("", "_low", "_high")}
    return row | {"claim": "The network predicts better" in " ".join(score_sentences(result))}


def rates(case, seeds, folder):
    table = pd.DataFrame([trial(case, seed, folder) for seed in range(seeds)])
    truth = table.mean()
    covered = {
        name: (table[f"{name}_low"] <= truth[name]) & (truth[name] <= table[f"{name}_high"])
        for name in SCORES
    }
    return {
        "beats baseline": (table["log_loss_gain_low"] > 0).mean(),
        "beats control": (table["log_loss_gain_control_low"] > 0).mean(),
        "claim": truth["claim"],
        "mean over control": truth["log_loss_gain_control"],
        "its error": table["log_loss_gain_control"].sem(),
    } | {f"covers {name}": held.mean() for name, held in covered.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for case in sys.argv[2:] or CASES:
            found = rates(case, int(sys.argv[1]) if sys.argv[1:] else 200, Path(scratch))
            print(f"{case}: " + ", ".join(f"{name} {value:.3f}" for name, value in found.items()), flush=True)
