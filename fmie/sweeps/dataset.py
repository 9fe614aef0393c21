"""The outcome of a sweep, as a labelled Dataset and as a tidy table."""

import json
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from fmie.results.provenance import versions
from fmie.scenario.manifest import FORMAT_VERSION
from fmie.support.errors import InputError
from fmie.sweeps.kept import DIMENSIONS, Frame, unpack
from fmie.sweeps.plan import Plan
from fmie.sweeps.store import Store
from fmie.sweeps.summaries import DESCRIPTIONS


def assemble(plan: Plan, store: Store) -> xr.Dataset:
    grid, frame = plan.grid, Frame(plan.keep)
    keys = [axis.key for axis in grid.axes]
    summaries: dict[str, Any] = {}
    errors = np.full(grid.shape, "", dtype=object)
    for point in grid:
        outcome = store.get(grid.name(point))
        errors[point] = outcome.error
        frame.widen(unpack(outcome.kept))
        for name, value in outcome.summary.items():
            if name not in summaries:
                summaries[name] = np.full(grid.shape, np.nan)
            summaries[name][point] = value

    variables: dict[str, Any] = {
        name: (keys, summaries[name], {"long_name": text})
        for name, text in DESCRIPTIONS.items()
        if name in summaries
    }
    variables["failed"] = keys, errors != "", {"long_name": "whether the point failed"}
    variables["error"] = keys, errors, {"long_name": "why the point failed"}
    variables |= {
        name: ((*keys, *DIMENSIONS[name]), values) for name, values in _kept(plan, store, frame).items()
    }
    coordinates = {axis.key: axis.labels for axis in grid.axes} | {
        dimension: labels.to_numpy() for dimension, labels in frame.labels.items()
    }
    attributes = {
        "format_version": FORMAT_VERSION,
        "name": plan.scenario.name,
        "scenario": plan.scenario.to_toml(),
        "varied": json.dumps(keys),
        "versions": json.dumps(versions()),
        "inputs": json.dumps([{"path": path, "sha256": sha256} for path, sha256 in plan.checksums.items()]),
    }
    return xr.Dataset(variables, coordinates, attributes)


def _kept(plan: Plan, store: Store, frame: Frame) -> dict[str, Any]:
    """NaN stands wherever a point lacks a memory, time or replicate that another has."""
    kept: dict[str, Any] = {}
    for point in plan.grid if plan.keep else ():
        arrays = unpack(store.get(plan.grid.name(point)).kept)
        for name in (name for name in plan.keep if name in arrays):
            if name not in kept:
                kept[name] = np.full(plan.grid.shape + frame.shape(name), np.nan)
            kept[name][point + frame.cells(name, arrays)] = arrays[name]
    return kept


def varied_keys(sweep: xr.Dataset) -> list[str]:
    """The varied keys that are still dimensions, after any selection."""
    if "varied" not in sweep.attrs:
        raise InputError("This dataset has no `varied` attribute, so it is not a result of fmie.sweep.")
    return [key for key in json.loads(sweep.attrs["varied"]) if key in sweep.dims]


def sweep_table(sweep: xr.Dataset) -> pd.DataFrame:
    """One row for each point: its values, its summaries and, if it failed, why."""
    keys = varied_keys(sweep)
    summaries = sweep[[name for name in (*DESCRIPTIONS, "error") if name in sweep]]
    table = summaries.to_dataframe(keys).reset_index() if keys else summaries.expand_dims("_").to_dataframe()
    return table.reset_index(drop=True).astype(
        {name: "Int64" for name in ("memories", "links") if name in table}
    )
