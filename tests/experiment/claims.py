"""How often a run or a fit says that the network helps, and how often a run's intervals hold the truth.

Run as `python tests/experiment/claims.py run|fit SEEDS [CASE...]`. The truth is the mean over all seeds.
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


def weighted_topics(rng, folder):
    """The same on a complete graph, which cannot be shuffled: only its weights know the topics."""
    scenario, graph = topics(rng, folder), nx.complete_graph(80)
    nx.set_edge_attributes(graph, {(i, j): 1000 if i // 8 == j // 8 else 1 for i, j in graph.edges}, "weight")
    nx.to_pandas_edgelist(graph).to_csv(folder / "weighted.csv", index=False)
    return scenario.changed({"topology.source": str(folder / "weighted.csv")})


def trains(rng, folder, rate=1):
    """A log with real order: a walk along the links of cat-dog, one step a day."""
    links, path = fmie.load_topology("cat-dog").connectivity, [0]
    for _ in range(400):
        path.append(rng.choice(links[[path[-1]]].indices))
    return from_log(folder, np.arange(len(path)), NAMES[path], rate=rate)


def pets(rng, folder):
    """Talk of cat and its features, or of dog and its own, comes and goes."""
    linked = fmie.load_topology("cat-dog").connectivity.toarray() > 0
    concepts = np.isin(NAMES, ["cat", "dog"])
    members = (linked | np.eye(22, dtype=bool))[concepts] & (linked[concepts].sum(axis=0) < 2)
    active = np.lib.stride_tricks.sliding_window_view(rng.random((2, 604)) < 0.04, 5, axis=1).any(axis=2)
    day, word = np.nonzero(rng.random((600, 22)) < 0.01 + (active.T @ members) * np.where(concepts, 0.8, 0.2))
    return from_log(folder, day, NAMES[word])


CASES = {
    "steady, 1": environment("steady", 1),
    "steady, 3": environment("steady", 3),
    "steady, 20": environment("steady", 20),
    "steady, star": environment("steady", 10, **{"topology.source": "star:12"}),
    "burrell, 10": environment("burrell", 10, **{"memory.b": 20}),
    "walk, complete": environment("walk", 10, **{"topology.source": "complete:8"}),
    "steady, long": environment("steady", 1, duration=600),
    "gap": gap,
    "spells": spells,
    "dealt topics": partial(topics, dealt=True),
    "dealt topics, rate 10": partial(topics, dealt=True, rate=10),
    "everyday": environment("walk", 100, duration=200),
    "walk, 20": environment("walk", 20),
    "walk, long": environment("walk", 1, duration=3000),
    "topics": topics,
    "topics, rate 10": partial(topics, rate=10),
    "weighted topics": weighted_topics,
    "pets": pets,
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


def fit_rates(case, seeds, folder):
    scenarios = (
        CASES[case](np.random.default_rng(seed), folder).changed({"seed": seed}) for seed in range(seeds)
    )
    fits = [fmie.fit(scenario, jobs=1) for scenario in scenarios]
    return {
        "beats baseline": np.mean(
            [fit.table.loc["network, fitted coupling", "log_loss_gain_low"] > 0 for fit in fits]
        ),
        "claim": np.mean(["The network helps" in str(fit) for fit in fits]),
    }


if __name__ == "__main__":
    command, seeds, *cases = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases or CASES:
            found = {"run": rates, "fit": fit_rates}[command](case, int(seeds), Path(scratch))
            print(f"{case}: " + ", ".join(f"{name} {value:.3f}" for name, value in found.items()), flush=True)
