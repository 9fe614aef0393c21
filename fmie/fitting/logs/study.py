"""One log, split in two, on which every model is fitted and judged in the same way."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fmie.fitting.logs.link import fit_link, total_loss
from fmie.fitting.logs.sample import Sample, draw_sample, memory_chances
from fmie.prediction.predictor import Predictor
from fmie.prediction.scores import Scores, Tally
from fmie.prediction.windows import Windows, chunks
from fmie.support.arrays import Floats, Ints
from fmie.support.progress import Done, watched
from fmie.support.threads import ordered_map

LINK_CELLS, SEARCH_CELLS = 400_000, 60_000
"""The silent cells in a sample."""
_SILENT_PER_USE = 10


class Readings(NamedTuple):
    """A model's scores, before any link."""

    earlier: Floats
    """For the cells of the study's sample."""
    later: np.ndarray
    """For every memory (row) and later window (column), in single precision."""


class Judged(NamedTuple):
    """How a model did on each part of the log."""

    scores: Scores
    earlier_loss: float
    """Bits per use on the earlier part, which is all that a choice among models may go by."""


@dataclass
class Study:
    """Which memories (rows) were `used` in which windows, with samples of the earlier part to fit on."""

    windows: Windows
    used: sparse.csr_array
    split: int
    """The first window of the later part."""
    top: int
    seed: int
    threads: int

    def __post_init__(self) -> None:
        self.memories = self.used.shape[0]
        self.later = range(self.split, self.windows.count)
        self.earlier_used = self.used[:, : self.split]
        self.earlier_counts: Ints = self.earlier_used.sum(axis=1)
        self.sample = self._draw(np.ones(self.memories), LINK_CELLS)

    def draw_for_search(self, budget: float, overhead: float = 1) -> Sample:
        """A smaller sample, for a search that reads it many times. `memory_chances` explains the costs."""
        chance = memory_chances(self.earlier_counts, overhead, budget)
        return self._draw(chance, min(SEARCH_CELLS, _SILENT_PER_USE * int(chance @ self.earlier_counts)))

    def _draw(self, memory_chance: Floats, size: int) -> Sample:
        return draw_sample(self.earlier_used, memory_chance, size, np.random.default_rng([self.seed, size]))

    def predict(self, predictor: Predictor, sample: Sample) -> Floats:
        """A model's score for each cell of a sample."""
        cells = sample.cells
        cuts = np.unique([0, *np.searchsorted(cells.offsets, np.linspace(0, len(cells.window), 5)[1:])])
        parts = map(cells.part, map(range, cuts[:-1], cuts[1:]))
        return np.concatenate(list(ordered_map(predictor, parts, self.threads)))

    def read(self, predictor: Predictor, done: Done) -> Readings:
        """Read the sample and the whole later part in one pass, so that each history is filtered once."""
        later = np.empty((self.memories, len(self.later)), np.float32)

        def read_some(memories: range) -> Floats:
            cells = self.sample.cells.part(memories).followed_by(self.later)
            score, is_later = predictor(cells), cells.window >= self.split
            later[memories.start : memories.stop] = score[is_later].reshape(len(memories), -1)
            return score[~is_later]

        parts = self._chunks()
        earlier = list(watched(ordered_map(read_some, parts, self.threads), len(parts), done))
        return Readings(np.concatenate(earlier), later)

    def judge(self, readings: Readings) -> Judged:
        """Fit the link on the earlier part, and score the later part in full."""
        link = fit_link(readings.earlier, self.sample)

        def tally(memories: range) -> Tally:
            rows = slice(memories.start, memories.stop)
            used = self.used[rows, self.split :].toarray()
            return Tally.of(link(readings.later[rows].astype(float)), used, memories, self.top)

        bits = total_loss(link(readings.earlier), self.sample) / np.log(2)
        return Judged(
            Scores.of(ordered_map(tally, self._chunks(), self.threads), self.top),
            bits / self.sample.used.sum(),
        )

    def _chunks(self) -> list[range]:
        return chunks(self.memories, len(self.later))
