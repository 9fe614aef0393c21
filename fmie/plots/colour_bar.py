"""A quantity's colour scale and its marks, the same in figures and in the report."""

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize

from fmie.arrays import Floats
from fmie.plots.quantities import Quantity, colour_limits
from fmie.plots.style import FAINT, figure_of, literal

_ROUND_RATIOS = np.array([1.02, 1.05, 1.1, 1.2, 1.3, 1.5, 2, 3, 5, 10, 20, 50, 100, 1e3, 1e4, 1e6])


def colour_scale(quantity: Quantity, values: Floats) -> ScalarMappable:
    norm = Normalize if quantity.scale == "linear" else LogNorm
    return ScalarMappable(norm(*colour_limits(quantity, values)), quantity.colours)


def colour_ticks(quantity: Quantity, low: float, high: float) -> dict[float, str]:
    """Round values between the ends of a scale, with their labels."""
    if quantity.scale == "ratio":
        outer = _ROUND_RATIOS[high >= _ROUND_RATIOS][-1]
        inner = _ROUND_RATIOS[np.abs(np.log(_ROUND_RATIOS**2 / outer)).argmin()]
        ticks = np.array([1 / outer, 1 / inner, 1, inner, outer])
        return {float(tick): f"{tick:.3g}" if tick > 0.95 else f"{tick:.2g}" for tick in ticks}
    if quantity.scale == "log" and high > 8 * low:
        locator: ticker.Locator = ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,), numticks=9)
    else:
        locator = ticker.MaxNLocator(5, steps=[1, 2, 5, 10])
    return {float(tick): f"{tick:g}" for tick in locator.tick_values(low, high) if low <= tick <= high}


def draw_colour_bar(bar: Axes, scale: ScalarMappable, quantity: Quantity, label: str) -> None:
    drawn = figure_of(bar).colorbar(scale, cax=bar, label=literal(label))
    ticks = colour_ticks(quantity, *scale.get_clim())
    drawn.set_ticks(list(ticks), labels=list(ticks.values()))
    drawn.minorticks_off()
    bar.spines["outline"].set_edgecolor(FAINT)
