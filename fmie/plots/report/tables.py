"""The report's tables, as cells with a text to show and a value to sort by."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from fmie.plots.drawing.quantities import time_unit
from fmie.plots.drawing.view import View
from fmie.results.conditions import CONDITIONS
from fmie.support.arrays import Ints
from fmie.support.wording import estimate, number, share

_MOST_ROWS = 100

type Column = list[tuple[str, Any]]


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]
    note: str

    @property
    def rows(self) -> list[tuple[tuple[str, Any], ...]]:
        return list(zip(*self.columns.values(), strict=True))


def _column(values: Iterable[Any], text: Callable[[Any], str] = number) -> Column:
    return [(text(value), float(value)) if np.isfinite(value) else ("–", "Infinity") for value in values]


def _with_error(means: Iterable[float], errors: Iterable[float]) -> Column:
    cells = zip(_column(means), means, errors, strict=True)
    return [(estimate(mean, error), cell[1]) if np.isfinite(mean) else cell for cell, mean, error in cells]


def affected_table(view: View, listed: Ints) -> Table | None:
    """The most affected of the memories whose curves the report holds."""
    result, top = view.result, view.affected.head(_MOST_ROWS)
    top = top[np.logical_and.accumulate(top.index.isin(listed))]
    chosen, unit = top.index.to_numpy(), f"({time_unit(result)}s)"
    columns: dict[str, Column] = {"Memory": [(name, name) for name in view.names(chosen)]}
    if len(np.unique(view.distance)) > 1:
        columns["Links from a use"] = _column(view.distance[chosen])
    if "need" in result:
        note = "Each row is taken at the time when its need stood highest over the baseline."
        columns |= {
            "Peak need ÷ baseline": _with_error(top["ratio"], top["ratio_sem"]),
            f"Time of peak {unit}": _column(top["time"]),
            "Need": _column(top["need"]),
            "Baseline need": _column(top["baseline_need"]),
            "Latency (ms)": _column(top["latency_ms"]),
            "Faster by (ms)": _column(top["baseline_latency_ms"] - top["latency_ms"]),
            "Recall": _column(top["recall"], share),
            "Baseline recall": _column(top["baseline_recall"], share),
        }
    elif "age" in result:
        note = "Each row is taken at the time when it was freshest beside the baseline."
        columns |= {
            f"Time {unit}": _column(top["time"]),
            f"Since last use {unit}": _column(top["age"]),
            f"Baseline {unit}": _column(top["baseline_age"]),
        }
    elif "arrival_time" in result:
        note = "The first to be reached come first."
    else:
        return None
    if "arrival_time" in result:
        arrival, error, reached = (
            result[name].values[chosen] for name in ("arrival_time", "arrival_sem", "reached")
        )
        columns[f"Mean arrival {unit}"] = _with_error(arrival, error)
        if "arrival_time" in view.exact:
            columns["Exact mean arrival"] = _column(view.exact["arrival_time"].values[chosen])
        if (reached < 1).any():
            columns["Reached by the end"] = _column(reached, share)
            note += " Mean arrival counts only the replicates that were reached."
    if result.sizes["replicate"] > 1:
        note += " ± is one standard error."
    if len(top) < view.count:
        note = f"The first {len(top)} of {view.count:,} memories. {note}"
    return Table(columns, note)


def scores_table(result: xr.Dataset) -> Table:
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
    note = (
        "A lower loss is better. Brackets hold 95% intervals, and gains are paired. The parameters were not "
        "fitted here, so meetings may help or harm merely by raising need; fmie fit is the fair test."
    )
    return Table(columns, note)
