"""The figure of a priming experiment."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fmie.experiment.trials.means import as_text, probe_means
from fmie.plots.drawing.labels import shortened
from fmie.plots.drawing.style import MUTED, literal, new_figure, plain_log_ticks, styled
from fmie.support.errors import InputError

MOST_ROWS = 30
_RATIO = "Need as a multiple of the baseline's"


@styled
def plot_probe(table: pd.DataFrame, by: str | Sequence[str] = ()) -> Figure:
    """Draw a probed table: its means by condition or, without conditions, up to 30 single trials.

    Parameters
    ----------
    table : pandas.DataFrame
        From `fmie.probe`. With more trials than that and no conditions, their overall mean is drawn.
    by : str or list of str, optional
        Columns of conditions, as for `fmie.probe_means`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import pandas as pd
    >>> import fmie
    >>> from fmie.plots import plot_probe
    >>> figure = plot_probe(fmie.probe(pd.DataFrame({"prime": ["dog"]}), after=[0.5, 1]))
    """
    by, options = [by] if isinstance(by, str) else list(by), json.loads(table.attrs.get("probe", "{}"))
    if "ratio" not in table or table.ratio.isna().all():
        raise InputError("No trial has values, so there is nothing to draw. Pass a table from fmie.probe.")
    table, names = (
        table[table.ratio.notna()],
        [options.get("prime", "prime"), options.get("target") or "target"],
    )
    if not by and (options.get("top") or table.after.value_counts().max() <= MOST_ROWS):
        title, points = "Trials, with twice their sampling error", _of_trials(table, names)
    else:
        title, means = "Means, with 95% intervals over targets", probe_means(table, by)
        points = means.assign(label=_labels(means, by, ", ") if by else "all trials")
    labels = points.label.unique()
    title += f" (the first {MOST_ROWS} of {len(labels):,})" if len(labels) > MOST_ROWS else ""
    rows = {label: row for row, label in enumerate(labels[:MOST_ROWS])}
    points = points.assign(row=points.label.map(rows)).dropna(subset="row")
    has_control = (points.measure == "priming_ms").any()
    figure = new_figure(10, 1.9 + len(rows) * (0.16 + 0.08 * points.after.nunique()))
    figure.suptitle(title, x=0.01, ha="left", fontweight="bold")
    left, right = figure.subplots(1, 2, sharey=True)
    _draw(left, points, "ratio", _RATIO)
    _draw(left, points, "control_ratio", _RATIO, ", control", markerfacecolor="white")
    _draw(
        right,
        points,
        *(
            ("priming_ms", "Latency saved (ms, unscaled)")
            if has_control
            else ("reached", "Chance of being reached")
        ),
    )
    left.axvline(1, color=MUTED, linewidth=1, linestyle="--", zorder=1)
    left.set_xscale("log")
    plain_log_ticks(left.xaxis)
    left.set_yticks(range(len(rows)), [literal(shortened(label, 44)) for label in rows])
    left.set(ylim=(len(rows) - 0.5, -0.5), ylabel=literal(", ".join(map(str, by))))
    right.axvline(0, color=MUTED, linewidth=1, linestyle="--", zorder=1)
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return figure


def _labels(table: pd.DataFrame, columns: list[str], joint: str) -> list[str]:
    return [
        joint.join(str(as_text(cell)) or "(blank)" for cell in row)
        for row in table[columns].itertuples(index=False)
    ]


def _of_trials(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """In the form of `probe_means`."""
    base = pd.DataFrame({"label": _labels(table, names, " → "), "after": table.after})
    return pd.concat(
        base.assign(
            measure=name, mean=mean, low=mean - 2 * table[f"{name}_sem"], high=mean + 2 * table[f"{name}_sem"]
        )
        for name, mean in table.items()
        if f"{name}_sem" in table
    )


def _draw(ax: Axes, points: pd.DataFrame, measure: str, label: str, suffix: str = "", **style: Any) -> None:
    delays = points[points.measure == measure].groupby("after")
    for place, (delay, rows) in enumerate(delays):
        height = rows.row + (place - (len(delays) - 1) / 2) * 0.5 / len(delays)
        errors = np.abs(rows[["low", "high"]].to_numpy().T - rows["mean"].to_numpy())
        keys: dict[str, Any] = {"color": f"C{place}", "markersize": 5, "label": f"after {delay:g}{suffix}"}
        ax.errorbar(rows["mean"], height, xerr=errors, fmt="o", **keys | style)
    ax.set_xlabel(label)
