"""Cells, which are pairs of a memory and a window, and need as a prediction of use in them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fmie.burrell import Histories, Prior, read_silence_at
from fmie.prediction.scores import from_silence
from fmie.prediction.windows import Windows
from fmie.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Cells:
    """The windows of memory `first + i` are `window[offsets[i]:offsets[i + 1]]`, in ascending order."""

    first: int
    offsets: Ints
    window: Ints

    @classmethod
    def grid(cls, memories: range, windows: range) -> "Cells":
        """Every one of these windows for every one of these memories."""
        offsets = np.arange(len(memories) + 1) * len(windows)
        return cls(memories.start, offsets, np.tile(np.arange(windows.start, windows.stop), len(memories)))

    @property
    def stop(self) -> int:
        """The memory after the last."""
        return self.first + len(self.offsets) - 1

    @property
    def memory(self) -> Ints:
        """The memory of each cell."""
        return np.repeat(np.arange(self.first, self.stop), np.diff(self.offsets))

    def part(self, memories: range) -> "Cells":
        """The cells of some consecutive memories."""
        offsets = self.offsets[memories.start - self.first : memories.stop - self.first + 1]
        return Cells(memories.start, offsets - offsets[0], self.window[offsets[0] : offsets[-1]])

    def followed_by(self, windows: range) -> "Cells":
        """These cells and, for every memory, some later windows."""
        later = Cells.grid(range(self.first, self.stop), windows)
        window = np.insert(later.window, later.offsets[self.memory - self.first], self.window)
        return Cells(self.first, self.offsets + later.offsets, window)


type Predictor = Callable[[Cells], Floats]
"""Gives each cell a score that rises with the chance of use, from what came before its window."""


def need_predictor(histories: Histories, prior: Prior, windows: Windows) -> Predictor:
    """Predict from the filter's own chance of no use in the window.

    The core's rough precision is used. It is up to ten times quicker, and moves a log loss by about 0.001.
    """

    def predict(cells: Cells) -> Floats:
        rows = slice(cells.first, cells.stop)
        part = histories._replace(
            offsets=histories.offsets[cells.first : cells.stop + 1], b=histories.b[rows]
        )
        return from_silence(
            read_silence_at(
                part, cells.offsets, windows.opening(cells.window), windows.width, prior, rough=True
            )
        )

    return predict
