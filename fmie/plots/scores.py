"""Figures of how well need predicted use."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fmie.fitting.logs import models
from fmie.plots.drawing.style import (
    CONDITION_COLOURS,
    FAINT,
    MUTED,
    PALETTE,
    axes_or_new,
    figure_of,
    plain_log_ticks,
    styled,
)
from fmie.prediction import calibration_table, score_table
from fmie.support.errors import InputError


@styled
def plot_calibration(result: xr.Dataset, ax: Axes | None = None) -> Figure:
    """Draw the share of memories that were used, against the chance they were given.

    Parameters
    ----------
    result : xarray.Dataset
        A result that has scores, or the `scores` of a fit. Of those it shows the fitted network, the fitted
        baseline and ACT-R.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default a new figure is made.

    Returns
    -------
    matplotlib.figure.Figure
        Its bars are the 95% limits of `fmie.prediction.calibration_table`.

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run({"uses": {"environment": "burrell"}, "memory": {"b": 10}, "record": ["scores"]})
    >>> fmie.plots.plot_calibration(result).savefig("calibration.png")
    """
    if "model" in result.dims:
        result = result.sel(model=[models.NETWORK, result.attrs["baseline"], models.ACT_R])
    table = calibration_table(result)
    ax = axes_or_new(ax, 5.2, 4.6)
    # A bin in which hardly a use was expected or seen says nothing, and would stretch the axes.
    telling = table[table["count"] * np.maximum(table["predicted"], table["observed"]) >= 3]
    table = telling if len(telling) else table
    floor = min(table["predicted"].min(), table["observed"].where(table["observed"] > 0, 1).min()) / 2
    ceiling = min(1.15, 2 * table[["predicted", "observed"]].max(axis=None))
    ax.plot([floor, ceiling], [floor, ceiling], color=FAINT, linewidth=1.2, label="perfect calibration")
    for index, (name, rows) in enumerate(table.groupby(table.columns[0], sort=False)):
        colour = _colour(name)
        ax.vlines(
            rows["predicted"],
            rows["observed_low"],
            rows["observed_high"],
            color=colour,
            linewidth=1,
            alpha=0.6,
        )
        ax.plot(
            rows["predicted"],
            np.maximum(rows["observed"], floor),
            marker="os^"[index % 3],
            markersize=4 if index else 7,
            fillstyle="full" if index else "none",
            linewidth=1,
            color=colour,
            label=name,
            clip_on=False,
        )
    ax.set(xscale="log", yscale="log", xlim=(floor, ceiling), ylim=(floor, ceiling), title="Calibration")
    ax.set(
        xlabel="Predicted chance of use in the next window",
        ylabel="Share that were used (95% binomial interval)",
    )
    plain_log_ticks(ax.xaxis)
    plain_log_ticks(ax.yaxis)
    ax.legend(loc="upper left")
    return figure_of(ax)


@styled
def plot_comparison(scores: xr.Dataset, ax: Axes | None = None) -> Figure:
    """Draw each model's gain over the fitted baseline, with its 95% interval.

    Parameters
    ----------
    scores : xarray.Dataset
        The `scores` of a fit.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default a new figure is made.

    Returns
    -------
    matplotlib.figure.Figure
        The controls are drawn hollow.

    Examples
    --------
    >>> import fmie
    >>> fit = fmie.fit({"uses": {"environment": "walk", "walk_rate": 3}})
    >>> fmie.plots.plot_comparison(fit.scores).savefig("comparison.png")
    """
    if "model" not in getattr(scores, "dims", ()):
        raise InputError("This figure compares the models of a fit. Pass fmie.fit(...).scores.")
    ax = axes_or_new(ax, 7.6, 4.6)
    table = score_table(scores)
    gain, low, high = (table[f"log_loss_gain{end}"] for end in ("", "_low", "_high"))
    colours = [_colour(name) for name in table["model"]]
    ax.axvline(0, color=MUTED, linewidth=0.8)
    ax.hlines(table.index, low, high, colors=colours)
    faces = ["white" if name in models.CONTROLS else _colour(name) for name in table["model"]]
    ax.scatter(gain, table.index, c=faces, edgecolors=colours, s=24, zorder=3)
    ax.set_yticks(table.index, table["model"])
    ax.invert_yaxis()
    # Gains of a hundredth of a bit matter, beside losses of a whole bit.
    ax.set_xscale("symlog", linthresh=0.01)
    ax.xaxis.set_major_formatter(lambda x, _: f"{x:g}".replace("-", "−"))
    ax.grid(linewidth=0.4)
    ax.set_title("Prediction on the later part of the log")
    ax.set_xlabel(
        "Bits per use saved over the fitted baseline (logarithmic beyond ±0.01)\n"
        "Lines are 95% intervals; hollow points are controls"
    )
    return figure_of(ax)


def _colour(name: str) -> str:
    return CONDITION_COLOURS.get(name.split(",")[0], PALETTE[2])
