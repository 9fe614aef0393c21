"""A chart as plain data: computed without matplotlib, and drawn by a figure or by the report."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Curve(NamedTuple):
    """One series of points. Bars have categories as x, and a histogram the middles of its bins."""

    label: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "dotted", "marked", "points", "cloud", "bars", "histogram", "guide"] = "line"
    margin: ArrayLike = np.nan
    """If y is sampled, half the width of its 95% interval, or a bound on that."""
    colour: str | None = None


class Chart(NamedTuple):
    """Curves on one pair of axes."""

    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    log: Literal["", "x", "y", "xy"] = ""
    y_range: tuple[float, float] | None = None
    note: str = ""
    interventions: Sequence[float] = ()
    """Times to mark on the x axis."""
