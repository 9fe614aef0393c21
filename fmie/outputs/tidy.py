"""A result as tidy tables, for R and spreadsheets."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from fmie.experiment.effects import distance_from_use, most_affected
from fmie.support.arrays import Ints
from fmie.tables import write_csv

MOST_ROWS = 2**20 - 1
"""What a spreadsheet holds under a header. Beyond it, only the most affected memories keep their curves."""
MOST_AFFECTED_KEPT = 1000
SOME_CURVES = "curves-most-affected.csv"

_OVER_TIME = ("need", "need_sem", "difference_sem", "age", "age_sem")
_BY_MEMORY = ("pagerank", "desirability", "component", "arrival_time", "arrival_sem", "reached")


def write_tables(result: xr.Dataset, folder: Path) -> None:
    ranked = most_affected(result, None)
    write_csv(memory_table(result, ranked), folder / "memories.csv")
    write_csv(result[["consensus_time", "meetings"]].to_dataframe().reset_index(), folder / "replicates.csv")
    write_csv(result[["agreement"]].to_dataframe().reset_index(), folder / "agreement.csv")
    if kept := memories_kept(result):
        name = "curves.csv" if kept == result.sizes["memory"] else SOME_CURVES
        write_csv(curve_table(result, np.sort(ranked.index[:kept])), folder / name)
    if "log_loss" in result:
        from fmie.prediction import calibration_table, score_table

        write_csv(score_table(result), folder / "scores.csv")
        write_csv(calibration_table(result), folder / "calibration.csv")


def memories_kept(result: xr.Dataset) -> int:
    """How many memories the table over time holds."""
    if "need" not in result and "age" not in result:
        return 0
    room = MOST_ROWS // (result.sizes["condition"] * result.sizes["time"])
    return result.sizes["memory"] if result.sizes["memory"] <= room else min(room, MOST_AFFECTED_KEPT)


def memory_table(result: xr.Dataset, ranked: pd.DataFrame) -> pd.DataFrame:
    """A row for each memory, in the order of `most_affected`. The peak's columns begin with `peak_`."""
    order = ranked.index.to_numpy()
    columns = {"memory": ranked["memory"]}
    if result.attrs["shared_uses"]:
        distance = distance_from_use(result)[order]
        columns["distance"] = np.where(np.isinf(distance), np.nan, distance)
    columns |= {name: result[name].values[order] for name in _BY_MEMORY if name in result}
    if "need" in result or "age" in result:
        columns |= {f"peak_{name}": ranked[name] for name in ranked if name != "memory"}
    return pd.DataFrame(columns, copy=False)


def curve_table(result: xr.Dataset, memories: Ints) -> pd.DataFrame:
    """A row for each memory, condition and time."""
    part = result[[name for name in _OVER_TIME if name in result]].isel(memory=memories)
    return part.to_dataframe(dim_order=["memory", "condition", "time"]).reset_index()
