"""How the values of the preset "words", and those of its rivals, were chosen: on fluency lists alone.

    python -m fmie.fitting.lists.preset NORMS FLUENCY...

Each model's setting maximizes the bits a response gained over frequency alone, across all the categories.
Each category has its own two exponents. For every way of spreading that is tried, two further parameters say
how much a cue counts and how fast it fades. For the network they are α and β. v, b and age stay at their
starting values, since the lists see all five only through the gains at three lags.

The pace trades against α and β along a ridge, and the cost of sampling grows exponentially with it. Of the
settings within TIE bits of the best, the one with the slowest pace is therefore taken.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from fmie.burrell import DEFAULT_B, Prior
from fmie.fitting.lists.activation import link_strength, spreading_activation
from fmie.fitting.lists.choices import UNKNOWN, WINDOW, Choices, fluency_choices
from fmie.fitting.lists.luce import best_exponents, surprise
from fmie.fitting.lists.priming import log_ratios, reach_tables, revival_gains
from fmie.fitting.lists.search import Grid, Setting, climb
from fmie.process.passage import Network
from fmie.process.rates import meeting_rates
from fmie.process.weights import at_pace, shaped_weights
from fmie.support.arrays import Floats
from fmie.topology import Topology, load_topology

TIE, SAMPLES = 0.005, 640
V, B, AGE = 2.0, 0.1, 100.0
_POWERS, _BALANCES = (0.25, 0.5, 0.75, 1.0), (0.0, 0.25, 0.5, 0.75, 1.0)
_PACES = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)
_MEMORY = {"alpha": (0.1, 0.25, 0.5, 1.0, 2.5), "beta": (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.04)}
_CUES = {"gain": (3, 10, 30, 100, 300, 1e3, 3e3, 1e4, 3e4), "fading": (0.03, 0.1, 0.2, 0.35, 0.5, 0.75, 1)}
_SPREADING = {"retention": (0.1, 0.3, 0.5, 0.7, 0.9), "steps": (1, 2, 3, 4, 6, 8, 12)}
_HEADINGS = {"subject": "id", "entry": "word", "item": "word"}


class Model(NamedTuple):
    """A model of lists, with the settings that are searched and where the search starts."""

    log_ratios: Callable[..., list[Floats]]
    spreading: Grid
    weighing: Grid
    start: Setting


def models(graph: Topology, categories: Sequence[Choices]) -> dict[str, Model]:
    """The network with balanced rates and with the slides', and the two rivals."""

    @lru_cache(1)
    def tables(rates: Callable[..., sparse.csr_array], per_memory: float, **shape: float) -> list[Floats]:
        network = Network(at_pace(rates(graph, **shape), per_memory), samples=SAMPLES)
        return [reach_tables(network, choices.vocabulary) for choices in categories]

    def meetings(
        rates: Callable[..., sparse.csr_array], alpha: float, beta: float, **keys: float
    ) -> list[Floats]:
        gains = revival_gains(Prior(V, alpha, beta), B, AGE)
        return list(map(partial(log_ratios, gains=gains), categories, tables(rates, **keys)))

    @lru_cache(1)
    def activations(measure: Callable[..., Floats], **keys: Any) -> list[Floats]:
        each = (measure(graph, words, **keys)[:, words] for words, *_ in categories)
        return [np.stack([table] * WINDOW) for table in each]

    def rival(measure: Callable[..., Floats], gain: float, fading: float, **keys: Any) -> list[Floats]:
        add = partial(log_ratios, gains=1 + gain * fading ** np.arange(float(WINDOW)), freshest_only=False)
        return list(map(add, categories, activations(measure, **keys)))

    shape, memory = {"power": _POWERS, "balance": _BALANCES}, {"alpha": 0.5, "beta": 1e-3}
    halves, cues = {"power": 0.5, "balance": 0.5}, {"gain": 300, "fading": 0.35}
    return {
        "fmie": Model(
            partial(meetings, _balanced_rates),
            {"per_memory": _PACES} | shape,
            _MEMORY,
            memory | {"per_memory": 2.0} | halves,
        ),
        "the slides' rates": Model(
            partial(meetings, slides_rates), {"per_memory": _PACES}, _MEMORY, memory | {"per_memory": 0.2}
        ),
        "link strength": Model(
            partial(rival, link_strength),
            shape | {"both_ways": (False, True)},
            _CUES,
            cues | halves | {"both_ways": True},
        ),
        "spreading activation": Model(
            partial(rival, spreading_activation),
            _SPREADING | shape,
            _CUES,
            cues | halves | {"retention": 0.5, "steps": 4},
        ),
    }


def _balanced_rates(graph: Topology, power: float, balance: float) -> sparse.csr_array:
    return shaped_weights(graph.connectivity, power, balance)


def slides_rates(graph: Topology) -> sparse.csr_array:
    """Pair rates in proportion to d_j · X_ij both ways, with d in proportion to PageRank."""
    calls = meeting_rates(graph.connectivity, graph.pagerank * len(graph) * V / DEFAULT_B)
    return calls + calls.T


def choose(model: Model, categories: Sequence[Choices]) -> pd.DataFrame:
    """Each way of spreading that was tried, at its best weighing, with the `bits` gained.

    The choice is first.
    """
    alone = sum(_least_bits(choices, choices.log_base[np.newaxis], np.ones(1)) for choices in categories)
    responses, starts = sum(len(choices.chosen) for choices in categories), np.ones((len(categories), 2))

    def gain(**setting: Any) -> float:
        features = (np.stack(pair) for pair in zip(bases, model.log_ratios(**setting), strict=True))
        return (alone - sum(map(_least_bits, categories, features, starts))) / responses

    def best_weighed(**spreading: Any) -> float:
        start = tried[-1] if tried else model.start
        weighing, bits = climb(partial(gain, **spreading), model.weighing, start, diagonal=True)
        tried.append(spreading | weighing | {"bits": bits})
        return bits

    bases = [choices.log_base for choices in categories]
    tried: list[Setting] = []
    _, most = climb(best_weighed, model.spreading, model.start)
    order = sorted(
        tried,
        key=lambda row: (row.get("per_memory", 0) if row["bits"] >= most - TIE else np.inf, -row["bits"]),
    )
    return pd.DataFrame(order)


def _least_bits(choices: Choices, features: Floats, exponents: Floats) -> float:
    """Leaves the best exponents in `exponents`, as the start for the next setting."""
    exponents[:] = best_exponents(choices, features, exponents)
    return float(surprise(choices, features, exponents).sum())


def read_categories(path: Path, graph: Topology) -> Iterator[Choices]:
    """Each category of a file as forager, SNAFU or Lundin et al.

    publish it. Plurals count as their singular.
    """
    table = pd.read_csv(path, sep=None, engine="python", dtype=str, keep_default_na=False).rename(
        columns=_HEADINGS
    )
    table = pd.DataFrame({"category": "", "listnum": ""}, table.index).assign(**table)
    known = {name.lower(): place for name, place in graph.positions.items()}

    def memory(word: str) -> int:
        forms = word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"
        return next((known[form] for form in forms if form in known), UNKNOWN)

    table["memory"] = table.word.str.strip().str.lower().map(memory)
    for _, rows in table.groupby("category"):
        lists = rows.groupby(["id", "listnum"]).memory.agg(list)
        yield fluency_choices(lists.tolist(), lists.index.get_level_values("id").tolist())


def main(norms: str, *files: str) -> None:
    """Print each model's choice, above the other settings that were tried."""
    graph = load_topology(norms)
    categories = [choices for file in files for choices in read_categories(Path(file), graph)]
    print(f"{sum(len(choices.chosen) for choices in categories):,} responses in {len(categories)} categories")
    for name, model in models(graph, categories).items():
        print(f"\n{name}\n{choose(model, categories).to_string(index=False)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
