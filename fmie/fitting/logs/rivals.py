"""The models that need is compared with. Each is fitted together with its link."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fmie.burrell import Histories
from fmie.fitting.logs.activation import base_level
from fmie.fitting.logs.link import linked_loss
from fmie.fitting.logs.study import Study
from fmie.fitting.parameters import Search, minimize_positive
from fmie.prediction.predictor import Cells, Predictor
from fmie.support.arrays import Floats

_DECAY = Search(0.6, 0.05, 3)


class Rivals:
    """Frequency, recency and ACT-R for one study."""

    def __init__(self, study: Study, uses: Histories) -> None:
        self._study, self._uses = study, uses

    def fit_frequency(self) -> tuple[Predictor, dict[str, float]]:
        """Equation 11, (v + n) / (b + t)."""
        width, count = self._study.windows.width, self._study.split
        return self._fit(
            self.frequency, v=Search(0.5, 0.01, 100), b=Search(10 * width, 0.01 * width, 100 * count * width)
        )

    def fit_recency(self) -> tuple[Predictor, dict[str, float]]:
        """The time since the last use. The link gives it its shape."""
        return self.recency, {}

    def fit_activation(self) -> tuple[Predictor, dict[str, float]]:
        """ACT-R's base level at the middle of the window."""
        return self._fit(partial(self.activation, lag=self._study.windows.width / 2), decay=_DECAY)

    def fit_lagged_activation(self) -> tuple[Predictor, dict[str, float]]:
        """A stronger rival than ACT-R itself: a fitted lag is added to every age, which tempers recency."""
        width = self._study.windows.width
        return self._fit(self.activation, decay=_DECAY, lag=Search(width / 2, width / 100, 100 * width))

    def frequency(self, cells: Cells, v: float, b: float) -> Floats:
        """The log of Equation 11 for each cell."""
        at = self._at(cells)
        count = self._next_use(cells, at) - self._uses.offsets[cells.memory]
        return np.log((v + count) / (b + at))

    def recency(self, cells: Cells) -> Floats:
        """Minus the log of the time from the last use to the middle of each cell's window."""
        at = self._at(cells)
        after = self._next_use(cells, at)
        ever_used = after > self._uses.offsets[cells.memory]
        windows = self._study.windows
        never = 10 * (windows.age + windows.count * windows.width)  # Ranks below any true age.
        return -np.log(np.where(ever_used, at - self._uses.time[after - 1], never) + windows.width / 2)

    def activation(self, cells: Cells, decay: float, lag: float) -> Floats:
        """ACT-R's base level, a time `lag` after each cell's window opens."""
        return base_level(self._uses, cells, self._at(cells), lag, decay)

    def _at(self, cells: Cells) -> Floats:
        return self._study.windows.opening(cells.window)

    def _next_use(self, cells: Cells, at: Floats) -> np.ndarray:
        """For each cell, the place in `uses` of the memory's first use after `at`."""
        offsets = self._uses.offsets[cells.first : cells.stop + 1]
        owner = np.repeat(np.arange(cells.first, cells.stop), np.diff(offsets))
        # NumPy orders complex numbers by real part, then imaginary: by memory, then time.
        keys = owner + 1j * self._uses.time[offsets[0] : offsets[-1]]
        return offsets[0] + np.searchsorted(keys, cells.memory + 1j * at, side="right")

    def _fit(self, model: Callable[..., Floats], **searches: Search) -> tuple[Predictor, dict[str, float]]:
        sample = self._study.sample

        def loss(**values: float) -> float:
            return linked_loss(self._study.predict(partial(model, **values), sample), sample)

        values = minimize_positive(loss, searches)
        return partial(model, **values), values
