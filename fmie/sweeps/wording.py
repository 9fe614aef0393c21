"""The outcome of a sweep, for a terminal."""

import math
from typing import Any

import pandas as pd
import xarray as xr

from fmie.support.wording import estimate, named, number, share
from fmie.sweeps.dataset import all_keys, is_in_parts, sweep_table
from fmie.sweeps.grid import label_text
from fmie.sweeps.summaries import BESIDE_THE_POINT

ROWS_SHOWN = 24
_HEADINGS = {
    "ran_away_after": "ran away after",
    "mean_uses": "uses",
    "late_use_rate": "late rate",
    "late_baseline_use_rate": "baseline's",
    "late_active_share": "share active late",
    "mean_consensus_time": "consensus time",
    "exact_consensus_time": "exact time",
    "mean_agreement": "mean agreement",
    "peak_need_ratio": "peak need ratio",
    "mean_age": "mean age",
    "log_loss_gain": "log loss gain",
    "log_loss_gain_control": "over the control",
}
_HEADINGS_IN_PARTS = {"parts": "parts"} | _HEADINGS | {"mean_consensus_time": "time to agree in each"}
_LATE = "Uses are those that need caused. Late is the last quarter of the time; the rate is per time unit."
_NO_CONTROL = "Any extra revivals can give a gain. Only one over the control is owed to the links."


def preview(sweep: xr.Dataset) -> str:
    """The main columns of the table, each figure with its error; of a long table, the first and last rows."""
    table, half = sweep_table(sweep), ROWS_SHOWN // 2
    is_long = len(table) > ROWS_SHOWN
    rows = (table.drop(table.index[half:-half]) if is_long else table).to_dict("records")
    columns = {key: [label_text(row[key]) for row in rows] for key in all_keys(sweep)}
    headings = (_HEADINGS_IN_PARTS if is_in_parts(sweep) else _HEADINGS).items()
    hidden = BESIDE_THE_POINT if "mean_uses" in sweep and sweep["mean_uses"].notnull().all() else ()
    figures = {
        heading: [_cell(row, name) for row in rows] for name, heading in headings if name not in hidden
    }
    columns |= {heading: cells for heading, cells in figures.items() if any(cells)}
    if sweep["failed"].any():
        columns[""] = ["failed" if row["error"] else "" for row in rows]
    widths = [2 + max(map(len, [heading, *cells])) for heading, cells in columns.items()]
    text = pd.DataFrame(columns).to_string(index=False, col_space=widths)
    lines = [line.rstrip() for line in text.splitlines()]
    if is_long:
        lines.insert(1 + half, f"  ... and {len(table) - ROWS_SHOWN:,} more ...")
    if legend := _legend(rows, [cell for cells in figures.values() for cell in cells]):
        lines.append(legend)
    if any(figures["uses"]):
        lines.append(_LATE)
    if any(figures["log loss gain"]):
        lines.append(_NO_CONTROL)
    return "\n".join(lines)


def failure_report(sweep: xr.Dataset) -> str:
    """How many points failed, and why the first did."""
    table = sweep_table(sweep)
    failed = table[table["error"] != ""]
    first = failed.head(1).to_dict("records")[0]
    where = ", ".join(f"{key}={label_text(first[key])}" for key in all_keys(sweep))
    return f"{len(failed):,} of {len(table):,} points failed. The first, at {where}: {first['error']}"


def runaway_report(sweep: xr.Dataset) -> list[str]:
    """A sentence on the points that ended early, if any did."""
    if "ran_away_after" not in sweep:
        return []
    return [
        f"Activity ran away at {int(sweep['ran_away_after'].count()):,} of {sweep['failed'].size:,} points: "
        "a memory passed uses.limit. Their summaries end at the time in ran_away_after, and are not drawn."
    ]


def unkept_report(sweep: xr.Dataset, keep: tuple[str, ...]) -> list[str]:
    """A sentence on the variables that were to be kept and that no run turned out to have, if any."""
    missing = [name for name in keep if name not in sweep]
    return [f"keep: no point had {named(missing)}."] if missing and not sweep["failed"].any() else []


def _cell(row: dict[str, Any], name: str) -> str:
    if name == "mean_consensus_time" and (reached := row.get("consensus_share", math.nan)) < 1:
        return f"reached in {share(reached)}" if reached else "not reached"
    if pd.isna(value := row.get(name, math.nan)):
        return ""
    low, high = (row.get(f"{name}_{end}", math.nan) for end in ("low", "high"))
    if math.isfinite(low) and math.isfinite(high):
        return f"{number(value)} [{number(low)}, {number(high)}]"
    return estimate(value, row.get(f"{name}_sem", math.nan))


def _legend(rows: list[dict[str, Any]], cells: list[str]) -> str:
    sampled = [name for name in _HEADINGS if name not in ("exact_consensus_time", "ran_away_after")]
    errors = [
        row.get(f"{name}_sem", row.get(f"{name}_low", math.nan))
        for row in rows
        for name in sampled
        if not math.isnan(row.get(name, math.nan))
    ]
    sentences = {
        "± is one standard error.": any("±" in cell for cell in cells),
        "Brackets hold a 95% interval.": any("[" in cell for cell in cells),
        "Some figures are samples whose error is unknown; to get one, raise replicates or vary seed.": any(
            map(math.isnan, errors)
        ),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
