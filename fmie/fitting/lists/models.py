"""The rows of the table, and the settings that each may choose from."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from fmie.fitting.lists import rivals
from fmie.fitting.lists.activation import activation, association, similarity
from fmie.fitting.lists.choices import WINDOW, Choices
from fmie.fitting.lists.corpus import Corpus
from fmie.fitting.lists.meetings import need_ratios
from fmie.fitting.lists.search import Grid, Setting
from fmie.fitting.lists.stage import Stage, Table

FREQUENCY, FMIE, SHUFFLED = "frequency", "fmie", "shuffled graph"

_VALUES: Grid = {
    "beta": (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03),
    "alpha": (0.1, 0.25, 0.5, 1.0, 2.5),
    "gain": (1, 3, 10, 30, 100, 300, 1e3, 3e3, 1e4, 3e4, 1e5),
    "fading": (0.03, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0),
    "clock": (0.0, 0.25, 0.5, 0.75, 1.0),
    "per_memory": (0.0625, 0.125, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0),
    "retention": (0.1, 0.3, 0.5, 0.7, 0.9),
    "steps": (1, 2, 3, 4, 6, 8, 12),
    "onward": (0.1, 0.3, 0.5, 0.7, 0.9, 1.0),
    "learning": (0.0, 0.1, 0.3, 1.0, 3.0, 10.0),
    "balance": (0.0, 0.25, 0.5, 0.75, 1.0, 1.25),
    "power": (0.25, 0.5, 1.0, 1.5, 2.0, 2.5),
}
"""Those that leave the tables as they are come first, since the search takes them in this order."""


class Model(NamedTuple):
    """`factor(stage, choices, **setting)` is the log of what the network multiplies each option by."""

    factor: Callable[..., Table]
    grid: Grid
    start: Setting

    def holding(self, **values: float) -> "Model":
        """The same model, with those of these settings that it has taken out of the search."""
        values = {key: x for key, x in values.items() if key in self.grid}
        return Model(
            self.factor, {**self.grid, **{key: (x,) for key, x in values.items()}}, self.start | values
        )


def models_for(corpus: Corpus, memory: Setting) -> dict[str, Model]:
    """In the order of the table. `memory` has v, b and age."""

    is_recall = corpus.kind == "free recall"

    def model(factor: Callable[..., Table], **start: float) -> Model:
        start = {"learning": 1.0, "power": 1.5, "balance": 0.5, "clock": 0.5} | start
        if corpus.kind == "speech":  # its counts span orders of magnitude, and norms know little of it
            start |= {"learning": 3.0, "power": 0.5}
        if is_recall and corpus.norms.nnz:  # few pairs of studied words are ever seen together
            start |= {"learning": 0.1, "power": 1.5}
        whole = Model(factor, {key: values for key, values in _VALUES.items() if key in start}, start)
        whole = whole if corpus.is_timed else whole.holding(clock=0.0)
        return whole if corpus.norms.nnz else whole.holding(learning=1.0)

    is_speech, foraging = corpus.kind == "speech", {"gain": 30, "fading": 0.35, "onward": 0.9, "power": 1.0}
    fmie = model(partial(need_ratios, **memory), alpha=0.5, beta=3e-3, per_memory=1.5)
    if is_recall:  # studied words are seldom close, so news must travel further
        grid = {**fmie.grid, "per_memory": (*_VALUES["per_memory"], 4.5, 6.0)}
        fmie = Model(fmie.factor, grid, fmie.start | {"alpha": 0.1, "beta": 1e-3, "per_memory": 4.5})
    shuffled = fmie._replace(factor=partial(fmie.factor, shuffled=True))
    static = model(partial(rivals.multiplied, similarity, cues=1), **foraging)
    act_r = model(partial(rivals.multiplied, association, cues=WINDOW), gain=300, fading=0.35)
    return {
        FREQUENCY: Model(_no_network, {}, {}),
        "static foraging": static if corpus.is_timed else static.holding(fading=1.0),
        "foraging, all cues": model(partial(rivals.multiplied, similarity, cues=WINDOW), **foraging),
        "censored random walk": model(
            partial(rivals.censored_walk, repeats=is_speech), gain=300, fading=0.2, onward=0.9
        ),
        "spreading activation": model(
            partial(rivals.added, activation), gain=1e3, fading=0.2, retention=0.3, steps=4, balance=0.75
        ),
        **({"ACT-R": act_r} if is_speech else {}),
        SHUFFLED: shuffled,
        FMIE: fmie,
    }


def _no_network(stage: Stage, choices: Choices) -> Table:
    return np.zeros(len(choices.word), np.float32)
