"""A quantity's colour scale and its marks, the same in figures and in the report."""

from itertools import pairwise
from typing import Literal

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize

from fmie.plots.drawing.quantities import Quantity
from fmie.plots.drawing.style import FAINT, figure_of, literal
from fmie.support.arrays import Floats

_KEY_DIGITS = 46  # as many as fit along the report's key
_ROUND_RATIOS = np.array([1.02, 1.05, 1.1, 1.2, 1.3, 1.5, 2, 3, 5, 10, 20, 50, 100, 1e3, 1e4, 1e6])


def colour_scale(quantity: Quantity, values: Floats) -> ScalarMappable:
    """A scale for values [..., memory], with 1 in the middle for a ratio.

    If a twentieth of the memories would take up a quarter of the scale, it stops short of them, so that one
    used memory does not leave the spread to all others in one shade.
    """
    stretch, unstretch, norm = (
        (np.asarray, np.asarray, Normalize) if quantity.scale == "linear" else (np.log, np.exp, LogNorm)
    )
    by_memory = stretch(values.reshape(-1, values.shape[-1]))
    lows, highs = np.sort(by_memory.min(axis=0)), np.sort(by_memory.max(axis=0))
    spare, quarter = len(lows) // 20, (highs[-1] - lows[0]) / 4
    low = lows[spare] if lows[spare] - lows[0] > quarter else lows[0]
    high = highs[-1 - spare] if highs[-1] - highs[-1 - spare] > quarter else highs[-1]
    if high <= low:
        low, high = lows[0], highs[-1]
    if quantity.scale == "ratio":
        high = max(high, -low, 0.05)
        low = -high
    high = max(high, low + (0.05 if quantity.scale == "log" else 1e-9 * (1 + abs(low))))
    scale = ScalarMappable(norm(float(unstretch(low)), float(unstretch(high))), quantity.colours)
    scale.set_array(unstretch([lows[0], highs[-1]]))
    return scale


def overflow(scale: ScalarMappable) -> Literal["neither", "min", "max", "both"]:
    """The ends of a scale beyond which there are values."""
    (low, high), (least, most) = scale.get_clim(), np.asarray(scale.get_array())
    if least < low:
        return "both" if most > high else "min"
    return "max" if most > high else "neither"


def colour_ticks(quantity: Quantity, low: float, high: float) -> dict[float, str]:
    """Round values between the ends of a scale, with labels that fit side by side along it."""
    ticks = list(_round_values(quantity, low, high).items())
    place = (Normalize if quantity.scale == "linear" else LogNorm)(low, high)
    while any(
        _KEY_DIGITS * (place(right) - place(left)) < len(first + second) / 2 + 1
        for (left, first), (right, second) in pairwise(ticks)
    ):
        ticks = ticks[::2]
    return dict(ticks)


def _round_values(quantity: Quantity, low: float, high: float) -> dict[float, str]:
    if quantity.scale == "ratio":
        outer = _ROUND_RATIOS[high >= _ROUND_RATIOS][-1]
        inner = _ROUND_RATIOS[np.abs(np.log(_ROUND_RATIOS**2 / outer)).argmin()]
        ticks = np.array([1 / outer, 1 / inner, 1, inner, outer])
        return {float(tick): f"{tick:.3g}" if tick > 0.95 else f"{tick:.2g}" for tick in ticks}
    powers = ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,), numticks=9)
    steps = ticker.MaxNLocator(5, steps=[1, 2, 5, 10])
    for locator in (powers, steps) if quantity.scale == "log" else (steps,):
        marks = {float(tick): f"{tick:g}" for tick in locator.tick_values(low, high) if low <= tick <= high}
        if len(marks) >= 3 or high > 20 * low:
            break
    return marks


def draw_colour_bar(bar: Axes, scale: ScalarMappable, quantity: Quantity, label: str) -> None:
    """Draw a scale's key on its own axes."""
    drawn = figure_of(bar).colorbar(scale, cax=bar, extend=overflow(scale), label=literal(label))
    ticks = colour_ticks(quantity, *scale.get_clim())
    drawn.set_ticks(list(ticks), labels=list(ticks.values()))
    drawn.minorticks_off()
    bar.spines["outline"].set_edgecolor(FAINT)
