"""How the values of the preset "words", and those of its rivals, were chosen: on fluency lists alone.

    python -m fmie.fitting.lists.preset NORMS FLUENCY...

Each model's setting maximizes the bits a response gained over frequency alone, across all the categories.
Each category has its own two exponents. For every way of spreading that is tried, two further parameters say
how much a cue counts and how fast it fades. For the network they are α and β. v, b and age stay at their
starting values, since the lists see all five only through the gains at three lags.

The pace trades against α and β along a ridge, and the cost of sampling grows exponentially with it. Of the
settings within TIE bits of the best, the one with the slowest pace is therefore taken.
"""

import math
import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from fmie.burrell import DEFAULT_B, Prior
from fmie.fitting.lists.activation import link_strength, spreading_activation
from fmie.fitting.lists.choices import NO_CUE, WINDOW, Choices, choices_in, joined
from fmie.fitting.lists.corpus import Said
from fmie.fitting.lists.luce import best_exponents
from fmie.fitting.lists.meetings import revival_gains, revived
from fmie.fitting.lists.search import Grid, Setting, climb
from fmie.fitting.lists.stage import Table, added_rows, ages, padded
from fmie.fitting.lists.tasks import Task
from fmie.process.passage import Network, chances
from fmie.process.rates import meeting_rates
from fmie.process.weights import at_pace, shaped_weights
from fmie.support.arrays import Floats, Ints
from fmie.topology import Topology, load_topology

TIE, SAMPLES = 0.005, 640
V, B, AGE = 2.0, 0.1, 100.0
_POWERS, _BALANCES = (0.25, 0.5, 0.75, 1.0), (0.0, 0.25, 0.5, 0.75, 1.0)
_PACES = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)
_MEMORY = {"alpha": (0.1, 0.25, 0.5, 1.0, 2.5), "beta": (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.04)}
_CUES = {"gain": (3, 10, 30, 100, 300, 1e3, 3e3, 1e4, 3e4), "fading": (0.03, 0.1, 0.2, 0.35, 0.5, 0.75, 1)}
_SPREADING = {"retention": (0.1, 0.3, 0.5, 0.7, 0.9), "steps": (1, 2, 3, 4, 6, 8, 12)}
_LAGS = np.arange(1.0, WINDOW + 1)
_HEADINGS = {"subject": "id", "entry": "word", "item": "word"}


class Category(NamedTuple):
    """The lists of one category. The words of `choices` are places in `vocabulary`, which holds memories."""

    vocabulary: Ints
    choices: Choices


class Model(NamedTuple):
    """A model of lists, with the settings that are searched and where the search starts."""

    log_ratios: Callable[..., list[Table]]
    spreading: Grid
    weighing: Grid
    start: Setting


def models(graph: Topology, categories: Sequence[Category]) -> dict[str, Model]:
    """The network with balanced rates and with the slides', and the two rivals."""

    @lru_cache(1)
    def tables(rates: Callable[..., sparse.csr_array], per_memory: float, **shape: float) -> list[Table]:
        network = Network(at_pace(rates(graph, **shape), per_memory), samples=SAMPLES)
        return [padded(reach_tables(network, words)) for words, _ in categories]

    def meetings(
        rates: Callable[..., sparse.csr_array], alpha: float, beta: float, **keys: float
    ) -> list[Table]:
        gains = revival_gains(Prior(V, alpha, beta), B, AGE, _LAGS)
        return [
            np.log(
                revived(
                    table,
                    each.cues,
                    ages(each, 0),
                    np.tile(gains, (len(each.cues), 1)),
                    each.offsets,
                    each.word,
                )
            )
            for (_, each), table in zip(categories, tables(rates, **keys), strict=True)
        ]

    @lru_cache(1)
    def activations(measure: Callable[..., Floats], **keys: Any) -> list[Table]:
        return [padded(measure(graph, words, **keys)[:, words]) for words, _ in categories]

    def rival(measure: Callable[..., Floats], gain: float, fading: float, **keys: Any) -> list[Table]:
        return [
            np.log1p(
                added_rows(table, each.cues, gain * fading ** (ages(each, 0) - 1), each.offsets, each.word)
            )
            for (_, each), table in zip(categories, activations(measure, **keys), strict=True)
        ]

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


def reach_tables(network: Network, vocabulary: Ints) -> Floats:
    """Sampled chances on [lag, cue, word]. Under the min rule they are the same both ways."""
    cue, word = np.triu_indices(len(vocabulary))
    tables, primes = np.empty((WINDOW, len(vocabulary), len(vocabulary))), vocabulary[:, np.newaxis].tolist()
    for table, lag in zip(tables, _LAGS, strict=True):
        table[cue, word] = table[word, cue] = chances(network, primes, cue, vocabulary[word], lag).mean
    return tables


def _balanced_rates(graph: Topology, power: float, balance: float) -> sparse.csr_array:
    return shaped_weights(graph.connectivity, power, balance)


def slides_rates(graph: Topology) -> sparse.csr_array:
    """Pair rates in proportion to d_j · X_ij both ways, with d in proportion to PageRank."""
    calls = meeting_rates(graph.connectivity, graph.pagerank * len(graph) * V / DEFAULT_B)
    return calls + calls.T


def choose(model: Model, categories: Sequence[Category]) -> pd.DataFrame:
    """Each way of spreading that was tried, at its best weighing, with the `bits` gained.

    The choice is first.
    """
    series = [category.choices for category in categories]
    alone = sum(_least_bits(choices, choices.terms[:1], np.ones(1)) for choices in series)
    responses, starts = sum(len(choices.chosen) for choices in series), np.ones((len(series), 2))

    def gain(**setting: Any) -> float:
        features = (np.stack(pair) for pair in zip(bases, model.log_ratios(**setting), strict=True))
        return (alone - sum(map(_least_bits, series, features, starts))) / responses

    def best_weighed(**spreading: Any) -> float:
        start = tried[-1] if tried else model.start
        weighing, bits = climb(partial(gain, **spreading), model.weighing, start, diagonal=True)
        tried.append(spreading | weighing | {"bits": bits})
        return bits

    bases = [choices.terms[0] for choices in series]
    tried: list[Setting] = []
    _, most = climb(best_weighed, model.spreading, model.start)
    order = sorted(
        tried,
        key=lambda row: (row.get("per_memory", 0) if row["bits"] >= most - TIE else np.inf, -row["bits"]),
    )
    return pd.DataFrame(order)


def _least_bits(choices: Choices, features: Floats, exponents: Floats) -> float:
    """Leaves the best exponents in `exponents`, as the start for the next setting."""
    exponents[:], nats = best_exponents(choices, features, exponents)
    return -nats / math.log(2)


def category_of(lists: Sequence[Sequence[int]], people: Sequence[Hashable]) -> Category:
    """From lists of memories, or NO_CUE, and who said each. A word's frequency is in other people's lists."""
    vocabulary = np.setdiff1d(np.concatenate([np.asarray(said, np.int64) for said in lists]), NO_CUE)
    numbers = {name: number for number, name in enumerate(dict.fromkeys(people))}
    counts, numbered = np.zeros((len(numbers), len(vocabulary) + 1)), []
    for said, name in zip(lists, people, strict=True):
        words = np.where(np.equal(said, NO_CUE), NO_CUE, np.searchsorted(vocabulary, said))
        counts[numbers[name], np.setdiff1d(words, NO_CUE)] += 1
        # Each person counts as a category, so as to have frequencies of their own.
        numbered.append(Said(numbers[name], numbers[name], words, np.ones(len(words))))
    task = Task("fluency", own_need=np.empty(0))
    return Category(vocabulary, joined(choices_in(task, numbered, counts.sum(axis=0) - counts)))


def read_categories(path: Path, graph: Topology) -> Iterator[Category]:
    """Each category of a published file, with words matched as when the preset froze."""
    table = pd.read_csv(path, sep=None, engine="python", dtype=str, keep_default_na=False).rename(
        columns=_HEADINGS
    )
    table = pd.DataFrame({"category": "", "listnum": ""}, table.index).assign(**table)
    known = {name.lower(): place for name, place in graph.positions.items()}

    def memory(word: str) -> int:
        forms = word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"
        return next((known[form] for form in forms if form in known), NO_CUE)

    table["memory"] = table.word.str.strip().str.lower().map(memory)
    for _, rows in table.groupby("category"):
        lists = rows.groupby(["id", "listnum"]).memory.agg(list)
        yield category_of(lists.tolist(), lists.index.get_level_values("id").tolist())


def main(norms: str, *files: str) -> None:
    """Print each model's choice, above the other settings that were tried."""
    graph = load_topology(norms)
    categories = [choices for file in files for choices in read_categories(Path(file), graph)]
    print(
        f"{sum(len(choices.chosen) for _, choices in categories):,} responses in {len(categories)} categories"
    )
    for name, model in models(graph, categories).items():
        print(f"\n{name}\n{choose(model, categories).to_string(index=False)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
