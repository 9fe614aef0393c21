"""The report's tables, as cells with a text to show and a value to sort by."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from fmie.plots.drawing.quantities import ARRIVAL, time_unit
from fmie.plots.drawing.view import Viewpoint
from fmie.results.conditions import CONDITIONS
from fmie.support.arrays import Ints
from fmie.support.wording import estimate, number, share

type Column = list[tuple[str, Any]]

_PEAKS = (
    "Half of the replicates chose the order and each time; the other half gave the figures, which need not "
    "fall from row to row. Latency and recall are set against the baseline."
)
_MEANS = (
    "These means depend on where the frames fall. They also set the order, so luck flatters the first rows, "
    "and none is shown to be the most affected."
)
_SCORES = (
    "A lower loss is better. Brackets hold 95% intervals, and gains are paired. Revivals can lower the loss "
    "whatever the links mean."
)


class Table(NamedTuple):
    """Columns by their headings, with a title above and a note below."""

    title: str
    columns: dict[str, Column]
    note: str

    @property
    def rows(self) -> list[tuple[tuple[str, Any], ...]]:
        """The cells, row by row."""
        return list(zip(*self.columns.values(), strict=True))


def _column(means: ArrayLike, errors: ArrayLike = np.nan) -> Column:
    cells: Any = np.broadcast(means, errors)
    return [
        (estimate(mean, error), mean) if np.isfinite(mean) else ("–", "Infinity") for mean, error in cells
    ]


def affected_table(view: Viewpoint, top: pd.DataFrame) -> Table | None:
    """Some first rows of `most_affected`, with the arrival of a single use."""
    result, chosen, unit = view.result, top.index.to_numpy(), f"({time_unit(view.result)}s)"
    columns: dict[str, Column] = {"Memory": [(name, name) for name in view.names(chosen)]}
    if len(np.unique(view.distance)) > 1:
        columns["Links from a use"] = _column(view.distance[chosen])
    title, notes, error = "Means over the frames", [_MEANS], "at least one standard error"
    if "peak_ratio" in result:
        title, error = "Peaks of need over the baseline", "one standard error"
        notes = [_PEAKS]
        columns[f"Time {unit}"] = _column(top["time"].where(top["ratio"] > 1))
        if (top["time"] == (horizon := float(result["peak_horizon"]))).any():
            notes.append(f"Need may still be rising at time {number(horizon)}, the last that was looked at.")
    if "ratio" in top:
        columns |= _need_columns(top)
        notes += ["A dash under Primed means that no use could serve as an unrelated one."] * (
            "primed" in top
        )
    elif "age" in top:
        baseline_error = result["age_sem"].values[1][:, chosen].mean(axis=0)
        columns[f"Since last use {unit}"] = _column(top["age"], top["age_sem"])
        columns[f"Baseline {unit}"] = _column(top["baseline_age"], baseline_error)
    elif "arrival_time" in result:
        title, error = "Arrival of the use", "one standard error"
        notes = ["The rows are in order of these means, so luck flatters the first."]
    else:
        return None
    if "arrival_time" in result:
        columns |= _arrival_columns(view, chosen, unit)
        if (result["reached"].values[chosen] < 1).any():
            notes.append("Mean arrival counts only the replicates that were reached.")
    notes.append(f"± is {error}." if view.replicates > 1 else "One replicate gives no errors.")
    if len(top) < view.count:
        notes.insert(0, f"The first {len(top)} of {view.count:,} memories.")
    return Table(title, columns, " ".join(notes))


def _need_columns(top: pd.DataFrame) -> dict[str, Column]:
    columns = {"Need ÷ baseline": _column(top["ratio"], top["ratio_sem"])}
    if "primed" in top:
        verdicts = np.where(top["control_ratio"].isna(), "–", np.where(top["primed"], "yes", "not clearly"))
        columns["After an unrelated use"] = _column(top["control_ratio"], top["control_ratio_sem"])
        columns["Primed"] = list(zip(verdicts, top["primed"].astype(int), strict=True))
    columns["Faster by (ms)"] = _column(top["baseline_latency_ms"] - top["latency_ms"], top["latency_ms_sem"])
    gain = top["recall"] - top["baseline_recall"]
    return columns | {"Recall up by (% points)": _column(100 * gain, 100 * top["recall_sem"])}


def _arrival_columns(view: Viewpoint, chosen: Ints, unit: str) -> dict[str, Column]:
    time, error, reached = (view.result[name].values[chosen] for name in ARRIVAL)
    columns = {f"Mean arrival {unit}": _column(time, error)}
    if "arrival_time" in view.exact:
        columns["Exact mean arrival"] = _column(view.exact["arrival_time"].values[chosen])
    if (reached < 1).any():
        counts = np.round(reached * view.replicates)
        columns[f"Reached, of {view.replicates:,}"] = _column(counts)
    return columns


def scores_table(result: xr.Dataset) -> Table:
    """Each condition's scores, with their intervals."""

    def column(name: str, text: Callable[[float], str]) -> Column:
        ends = zip(
            *(result[name + end].sel(condition=list(CONDITIONS)).values for end in ("", "_low", "_high")),
            strict=True,
        )
        return [
            (text(value) + (f" ({text(low)} to {text(high)})" if high > low else ""), float(value))
            for value, low, high in ends
        ]

    columns: dict[str, Column] = {
        "Condition": [(name, name) for name in CONDITIONS],
        "Log loss (bits per use)": column("log_loss", "{:.3f}".format),
        "Gain over baseline": column("log_loss_gain", "{:z.4f}".format),
        f"Hit rate, top {int(result['score_top'])}": column("hit_rate", share),
    }
    control = "This result has no control for that."
    if "log_loss_gain_control" in result:
        columns["Gain over control"] = column("log_loss_gain_control", "{:z.4f}".format)
        control = (
            "The control gets its revivals from the same uses in shuffled order, so only a gain over both it "
            "and the baseline speaks for the links."
        )
    return Table("How well need predicted use", columns, f"{_SCORES} {control}")
