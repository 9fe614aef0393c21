"""Weighted samples of cells that stand for all of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fmie.prediction.predictor import Cells
from fmie.prediction.windows import chunks
from fmie.support.arrays import Flags, Floats, Ints

_LONG_HISTORY, _LONG_HISTORY_COST = 250, 8
"""Beyond this many uses, the need core takes about this many times as long over each."""
_FEWEST_MEMORIES = 60


@dataclass(frozen=True)
class Sample:
    """Cells with their outcomes. A weighted sum over them estimates the sum over all cells without bias."""

    cells: Cells
    used: Flags
    weight: Floats


def memory_chances(counts: Ints, overhead: float, budget: float) -> Floats:
    """The chance with which to draw each memory, so that reading the sample costs about `budget`.

    Cost is counted in uses, plus `overhead` for each memory. Chances follow the usual rule for the least
    variance: a memory's likely share of the evidence, over the root of its cost.
    """
    cost = overhead + counts * np.where(counts > _LONG_HISTORY, _LONG_HISTORY_COST, 1)
    worth = np.sqrt((np.minimum(counts, _LONG_HISTORY) + 0.5) / cost)
    for scale in np.geomspace(1e-6, 1 / worth.min(), 200):
        chance = np.minimum(1, scale * worth)
        if chance @ cost >= budget and chance[counts > 0].sum() >= _FEWEST_MEMORIES:
            return chance
    return np.ones(len(counts))


def draw_sample(used: sparse.csr_array, memory_chance: Floats, size: int, rng: np.random.Generator) -> Sample:
    """Draw memories with the given chances; keep all their used cells and about `size` of the silent ones.

    A silent cell is kept in proportion to a rough guess at its chance of use, which is what it adds to the
    loss. Window 0 is left out.
    """
    chosen = _systematic(memory_chance, np.argsort(used.sum(axis=1), kind="stable"), rng)
    rows, windows = np.flatnonzero(chosen), used.shape[1]
    scale = np.inf
    if len(rows) * windows > size:
        scale = size / sum(guess.sum() for _, _, guess in _guesses(used, rows))
    counts, parts = np.zeros(len(chosen), np.int64), []
    for some, outcome, guess in _guesses(used, rows):
        keep = np.where(outcome, 1, np.minimum(1, scale * guess))
        row, column = np.nonzero(rng.random(keep.shape) < keep)
        counts[some] = np.bincount(row, minlength=len(some))
        parts.append((column + 1, outcome[row, column], 1 / (keep[row, column] * memory_chance[some[row]])))
    window, outcomes, weight = map(np.concatenate, zip(*parts, strict=True))
    return Sample(Cells(0, np.append(0, counts.cumsum()), window), outcomes, weight)


def _systematic(chance: Floats, order: Ints, rng: np.random.Generator) -> Flags:
    """Draw at even steps along `order`, so that rare and common memories both get their due share."""
    marks = np.floor(np.cumsum(np.append(rng.random(), chance[order])))
    chosen = np.empty(len(chance), bool)
    chosen[order] = np.diff(marks) > 0
    return chosen | (chance >= 1)


def _guesses(used: sparse.csr_array, rows: Ints) -> Iterator[tuple[Ints, Flags, Floats]]:
    windows = np.arange(used.shape[1])
    for chunk in chunks(len(rows), len(windows)):
        some = rows[chunk.start : chunk.stop]
        outcome = used[some].toarray()
        last_use = np.maximum.accumulate(outcome * windows, axis=1)[:, :-1]
        frequency = (outcome.sum(axis=1, keepdims=True) + 1) / len(windows)
        yield some, outcome[:, 1:], frequency + 0.1 / (windows[1:] - last_use)
