"""Scales for values that change. Their ends are round and only move outwards, so colours hold still."""

import math

import numpy as np
from matplotlib.cm import ScalarMappable

from fmie.dashboard.steps import round_above, round_below
from fmie.plots.drawing.colour_bar import colour_scale, colour_ticks
from fmie.plots.drawing.quantities import Quantity
from fmie.support.arrays import Floats


class Scale:
    """The span of all the values of a quantity that it has been given."""

    def __init__(self, quantity: Quantity) -> None:
        self.quantity = quantity
        self._low, self._high = math.inf, 0.0
        self._colours = ScalarMappable()
        self.ticks: list[tuple[float, str]] = []
        """Round values, each as its place from 0 to 1 and its label."""

    def take_in(self, values: Floats) -> None:
        """Widen the scale if some values lie beyond it."""
        low, high = float(values.min()), float(values.max())
        if self._low <= low and high <= self._high:
            return
        self._low = 0 if self.quantity.scale == "linear" else round_below(min(low, self._low))
        self._high = round_above(max(high, self._high) or 1)
        self._colours = colour_scale(self.quantity, np.array([[self._low], [self._high]]))
        low, high = self._colours.get_clim()
        marks = colour_ticks(
            self.quantity, low * (1 - 1e-9), high * (1 + 1e-9)
        )  # rounding must not drop an end
        self.ticks = [(float(self.places(np.array([mark]))[0]), label) for mark, label in marks.items()]

    def places(self, values: Floats) -> Floats:
        """From 0 at the lower end to 1 at the upper."""
        return np.asarray(self._colours.norm(values.ravel())).reshape(values.shape)

    def colours_at(self, places: Floats) -> list[str]:
        """The colour of each place, for a page."""
        return [f"#{colour[:3].tobytes().hex()}" for colour in self._colours.cmap(places, bytes=True)]
