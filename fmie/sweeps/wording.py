"""The outcome of a sweep, for a terminal."""

import pandas as pd
import xarray as xr

from fmie.support.wording import estimate, number, share
from fmie.sweeps.dataset import sweep_table, varied_keys

ROWS_SHOWN = 24


def preview(sweep: xr.Dataset) -> str:
    """The main columns of the table, and of a long one its first and last rows."""
    table, half = sweep_table(sweep), ROWS_SHOWN // 2
    is_long = len(table) > ROWS_SHOWN
    rows = table.drop(table.index[half:-half]) if is_long else table
    columns = {key: [_label(value) for value in rows[key]] for key in varied_keys(sweep)}
    if "mean_consensus_time" in rows and table["consensus_share"].max() > 0:
        columns["consensus time"] = [_consensus(row) for _, row in rows.iterrows()]
    for name, heading in (
        ("exact_consensus_time", "exact"),
        ("mean_agreement", "agreement"),
        ("peak_need_ratio", "peak need ratio"),
        ("mean_age", "mean age"),
        ("log_loss_gain", "log loss gain"),
    ):
        if name in rows:
            columns[heading] = ["" if pd.isna(value) else number(value) for value in rows[name]]
    if (table["error"] != "").any():
        columns[""] = ["failed" if error else "" for error in rows["error"]]
    lines = (
        pd.DataFrame(columns)
        .to_string(index=False, col_space=[len(name) + 2 for name in columns])
        .splitlines()
    )
    if is_long:
        lines.insert(1 + half, f"  ... and {len(table) - ROWS_SHOWN:,} more ...")
    return "\n".join(line.rstrip() for line in lines)


def failure_report(sweep: xr.Dataset) -> str:
    table = sweep_table(sweep)
    failed = table[table["error"] != ""]
    where = ", ".join(f"{key}={_label(failed[key].iloc[0])}" for key in varied_keys(sweep))
    return (
        f"{len(failed):,} of {len(table):,} points failed. The first, at {where}: {failed['error'].iloc[0]}"
    )


def _label(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _consensus(row: pd.Series) -> str:
    if pd.isna(row["consensus_share"]):
        return ""
    if row["consensus_share"] < 1:
        return f"reached in {share(row['consensus_share'])}" if row["consensus_share"] else "not reached"
    return estimate(row["mean_consensus_time"], row["mean_consensus_time_sem"])
