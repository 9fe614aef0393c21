"""Where a model meets choices: a learned graph, and tables between the words that cue and are cued."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fmie.fitting.lists.choices import NO_CUE, Choices
from fmie.fitting.lists.learning import Learned
from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import cached_kernel

type Table = NDArray[np.float32]
type Measure = Callable[..., Table]
"""From links, the memories that cue, those that are cued, and settings: a table on [cue, cued]."""


class Stage:
    """Tables have a row for each of `cues` and a column for each of `words`, and the last few are kept.

    The last row and column are zeros, and stand for every word that is not in the graph.
    """

    def __init__(self, learned: Learned, cues: Ints, words: Ints, kept: int = 3) -> None:
        self.learned = learned
        self.cues, self.words = _in_graph(learned, cues), _in_graph(learned, words)
        self.row, self.column = (
            np.full(len(learned.place) + 1, len(each)) for each in (self.cues, self.words)
        )
        self.row[self.cues], self.column[self.words] = np.arange(len(self.cues)), np.arange(len(self.words))
        self._kept, self._tables = kept, dict[tuple[Any, ...], Table]()

    def covers(self, cues: Ints, words: Ints) -> bool:
        """Whether the tables have all of these that are in the graph."""
        is_missed = self.row[cues] == len(self.cues), self.column[words] == len(self.words)
        return not len(_in_graph(self.learned, np.append(cues[is_missed[0]], words[is_missed[1]])))

    def table(self, measure: Measure, **setting: Any) -> Table:
        """`setting` has `learning`, perhaps `shuffled`, and the measure's own keywords."""
        return self._recalled((measure, *sorted(setting.items())), lambda: self._made(measure, **setting))

    def logged(self, measure: Measure, gain: float, **setting: Any) -> Table:
        """log(1 + gain · table)."""
        table = self.table(measure, **setting)
        return self._recalled(
            (measure, gain, *sorted(setting.items())), lambda: np.log1p(np.float32(gain) * table)
        )

    def _recalled(self, key: tuple[Any, ...], make: Callable[[], Table]) -> Table:
        self._tables[key] = self._tables.pop(key) if key in self._tables else make()
        if len(self._tables) > self._kept:
            del self._tables[next(iter(self._tables))]
        return self._tables[key]

    def _made(self, measure: Measure, learning: float, shuffled: bool = False, **setting: Any) -> Table:
        """A word is no cue to itself, since the task's terms cover its own uses."""
        links, place = self.learned.links(learning, shuffled), self.learned.place
        table = padded(measure(links, place[self.cues], place[self.words], **setting))
        table[..., self.row[self.cues], self.column[self.cues]] = 0
        return table

    def summed(self, choices: Choices, table: Table, weights: Floats) -> Table:
        """For each option, Σ weight · table[cue, word] over its cues. `weights` is on [choice, lag]."""
        return added_rows(table, self.row[choices.cues], weights, choices.offsets, self.column[choices.word])


def padded(table: Table | Floats) -> Table:
    """With a last row and column of zeros."""
    return np.pad(table.astype(np.float32, copy=False), [(0, 0)] * (table.ndim - 2) + [(0, 1)] * 2)


def _in_graph(learned: Learned, words: Ints) -> Ints:
    return np.unique(words[(words != NO_CUE) & (learned.place[words] >= 0)])


def ages(choices: Choices, clock: float) -> Floats:
    """On [choice, lag]: how long ago each cue was used. A gap lasts its real time to the power `clock`."""
    return np.cumsum(choices.gaps**clock, axis=1)


@cached_kernel()
def added_rows(table: Table, rows: Ints, weights: Floats, offsets: Ints, column: Ints) -> Table:
    """`Stage.summed`, from each cue's row and each option's column."""
    sums = np.zeros(len(column), np.float32)
    for choice in range(len(rows)):
        for lag in range(rows.shape[1]):
            row, weight = table[rows[choice, lag]], np.float32(weights[choice, lag])
            for k in range(np.uint64(offsets[choice]), np.uint64(offsets[choice + 1])):
                sums[k] += weight * row[np.uint64(column[k])]
    return sums
