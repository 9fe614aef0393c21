"""A result as tidy tables, for R and spreadsheets."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from fmie.experiment.effects import distance_from_use, most_affected
from fmie.results.links import final_topology
from fmie.results.variables import VARIABLES, names_along
from fmie.support.arrays import Ints
from fmie.tables import write_csv

MOST_ROWS = 2**20 - 1
"""What a spreadsheet holds under a header. Beyond it, only the most affected memories keep their curves."""
MOST_AFFECTED_KEPT = 1000
SOME_CURVES = "curves-most-affected.csv"


def write_tables(result: xr.Dataset, folder: Path) -> None:
    """Write each table that the result has the variables for."""
    ranked = most_affected(result, None)
    write_csv(memory_table(result, ranked), folder / "memories.csv")
    write_csv(replicate_table(result), folder / "replicates.csv")
    write_csv(result[_along(result, "time")].to_dataframe().reset_index(), folder / "agreement.csv")
    if kept := memories_kept(result):
        name = "curves.csv" if kept == result.sizes["memory"] else SOME_CURVES
        write_csv(curve_table(result, np.sort(ranked.index[:kept])), folder / name)
    if "final_link_source" in result:
        final_topology(result).save(folder / "final-links.csv")
    if (names := _along(result, "replicate", "memory")) and result[names[0]].size <= MOST_ROWS:
        table = result[names].to_dataframe(dim_order=["replicate", "memory"]).reset_index()
        write_csv(table, folder / "replicates-by-memory.csv")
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
    """A row for each memory, in the order of `most_affected`, whose columns begin with `peak_` or `mean_`."""
    order = ranked.index.to_numpy()
    columns = {"memory": ranked["memory"]}
    if result.attrs["shared_uses"]:
        distance = distance_from_use(result)[order]
        columns["distance"] = np.where(np.isinf(distance), np.nan, distance)
    columns |= {name: result[name].values[order] for name in _along(result, "memory")}
    kind = "peak" if "peak_ratio" in result else "mean"
    effects = [name for name in ranked if name not in columns and name != "time"]
    return pd.DataFrame(columns | {f"{kind}_{name}": ranked[name] for name in effects}, copy=False)


def replicate_table(result: xr.Dataset) -> pd.DataFrame:
    """A row for each replicate. A variable's second condition is in a column that ends in `_baseline`."""
    table = result[_along(result, "replicate")].to_dataframe().reset_index()
    for name in _along(result, "condition", "replicate"):
        table[name], table[f"{name}_baseline"] = result[name].values
    return table


def curve_table(result: xr.Dataset, memories: Ints) -> pd.DataFrame:
    """A row for each memory, condition and time."""
    names = _along(result, "condition", "time", "memory") + _along(result, "time", "memory")
    part = result[[name for name in VARIABLES if name in names]].isel(memory=memories)
    return part.to_dataframe(dim_order=["memory", "condition", "time"]).reset_index()


def _along(result: xr.Dataset, *dimensions: str) -> list[str]:
    return [name for name in names_along(*dimensions) if name in result]
