"""The report's tables, and the words beside its calibration plot."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from fmie.plots.drawing.quantities import ARRIVAL, time_label
from fmie.plots.drawing.view import Viewpoint
from fmie.prediction import calibration_table
from fmie.results.conditions import CONDITIONS
from fmie.support.arrays import Floats, Ints
from fmie.support.wording import estimate, number, share

type Cells = list[tuple[str, Any]]
"""For each row, a text to show and a value to sort by."""

MOST_ROWS = 100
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
    columns: dict[str, Cells]
    note: str
    times: Sequence[float] = ()
    """The time that each row states, if any do."""

    @property
    def rows(self) -> list[tuple[tuple[str, Any], ...]]:
        """The cells, row by row."""
        return list(zip(*self.columns.values(), strict=True))


class Column(NamedTuple):
    """A number for each memory, with its standard error, and words that stand for some of the numbers."""

    values: ArrayLike
    errors: ArrayLike = np.nan
    words: Mapping[float, str] = {}

    @property
    def cells(self) -> Cells:
        """A dash stands for what is not finite."""
        pairs: Any = np.broadcast(self.values, self.errors)
        return [
            (self.words.get(mean) or estimate(mean, error), mean) if np.isfinite(mean) else ("–", "Infinity")
            for mean, error in pairs
        ]


def main_columns(view: Viewpoint, top: pd.DataFrame) -> dict[str, Column]:
    """What the report says of every memory, for some rows of `most_affected`."""
    result, chosen = view.result, top.index.to_numpy()
    columns = {"Links from a use": Column(view.distance[chosen])} if view.distances_differ else {}
    if "peak_ratio" in result:
        horizon = float(result["peak_horizon"])
        columns["Peak need ÷ baseline"] = Column(top["ratio"], top["ratio_sem"])
        columns[time_label(result, "Peak time")] = Column(
            _peak_times(top), words={horizon: f"{number(horizon)} or later"}
        )
        if "primed" in top:
            verdicts = top["primed"].astype(float).where(top["control_ratio"].notna())
            columns["After an unrelated use"] = Column(top["control_ratio"], top["control_ratio_sem"])
            columns["Primed"] = Column(verdicts, words={0: "not clearly", 1: "yes"})
    elif "ratio" in top:
        columns["Mean need ÷ baseline"] = Column(top["ratio"], top["ratio_sem"])
    elif "age" in top:
        baseline_error = result["age_sem"].values[1].mean(axis=0)[chosen]
        columns[time_label(result, "Mean time since last use")] = Column(top["age"], top["age_sem"])
        columns[time_label(result, "Baseline")] = Column(top["baseline_age"], baseline_error)
    elif "arrival_time" in result:
        columns |= _arrival_columns(view, chosen)
    return columns


def _peak_times(top: pd.DataFrame) -> Floats:
    """Need that never rose has no peak."""
    return np.where(top["ratio"] > 1, top["time"], np.nan)


def affected_table(view: Viewpoint, ranked: pd.DataFrame) -> Table | None:
    """The first rows of `most_affected`, with the arrival of a single use."""
    result, top = view.result, ranked[:MOST_ROWS]
    chosen, columns, times = top.index.to_numpy(), main_columns(view, top), []
    title, notes, error = "Means over the frames", [_MEANS], "at least one standard error"
    if "peak_ratio" in result:
        title, notes, error = "Peaks of need over the baseline", [_PEAKS], "one standard error"
        times = _peak_times(top).tolist()
        if "primed" in top:
            notes.append("A dash under Primed means that no use could serve as an unrelated one.")
    elif "ratio" not in top and "age" not in top:
        if "arrival_time" not in result:
            return None
        title, error = "Arrival of the use", "one standard error"
        notes = ["The rows are in order of these means, so luck flatters the first."]
    if "ratio" in top:
        faster, gain = top["baseline_latency_ms"] - top["latency_ms"], top["recall"] - top["baseline_recall"]
        columns["Faster by (ms)"] = Column(faster, top["latency_ms_sem"])
        columns["Recall up by (% points)"] = Column(100 * gain, 100 * top["recall_sem"])
    if "arrival_time" in result:
        columns |= _arrival_columns(view, chosen)
        if (result["reached"].values[chosen] < 1).any():
            notes.append("Mean arrival counts only the replicates that were reached.")
    notes.append(f"± is {error}." if view.replicates > 1 else "One replicate gives no errors.")
    if len(top) < view.count:
        notes.insert(0, f"The first {len(top)} of {view.count:,} memories; the search finds any other.")
    cells = {heading: column.cells for heading, column in columns.items()}
    return Table(title, {"Memory": [(name, name) for name in top["memory"]], **cells}, " ".join(notes), times)


def _arrival_columns(view: Viewpoint, chosen: Ints) -> dict[str, Column]:
    time, error, reached = (view.result[name].values[chosen] for name in ARRIVAL)
    columns = {time_label(view.result, "Mean arrival"): Column(time, error)}
    if "arrival_time" in view.exact:
        columns["Exact mean arrival"] = Column(view.exact["arrival_time"].values[chosen])
    if (reached < 1).any():
        columns[f"Reached, of {view.replicates:,}"] = Column(np.round(reached * view.replicates))
    return columns


def scores_table(result: xr.Dataset) -> Table:
    """Each condition's scores, with their intervals."""

    def column(name: str, text: Callable[[float], str]) -> Cells:
        ends = zip(
            *(result[name + end].sel(condition=list(CONDITIONS)).values for end in ("", "_low", "_high")),
            strict=True,
        )
        return [
            (text(value) + (f" ({text(low)} to {text(high)})" if high > low else ""), float(value))
            for value, low, high in ends
        ]

    columns: dict[str, Cells] = {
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


def calibration_note(result: xr.Dataset) -> str:
    """How to read the calibration plot, and what its points come to in all."""
    table = calibration_table(result)
    network, baseline = (
        np.average(rows[["predicted", "observed"]], axis=0, weights=rows["count"])
        for rows in (table[table["condition"] == name] for name in CONDITIONS)
    )
    return (
        "Each point groups predictions of about the same chance. Points on the diagonal came true as often "
        "as predicted; those below it promised too much, and those above it too little. On average a "
        f"memory's chance of use in a window was put at {number(100 * network[0])}% by the network "
        f"and {number(100 * baseline[0])}% by the baseline, and {number(100 * network[1])}% were used."
    )
