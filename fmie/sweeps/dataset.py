"""The outcome of a sweep, as a labelled Dataset and as a tidy table."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from fmie.results.provenance import versions, with_prior
from fmie.results.variables import VARIABLES
from fmie.scenario.manifest import FORMAT_VERSION
from fmie.support.errors import InputError
from fmie.sweeps.grid import Point
from fmie.sweeps.kept import DIMENSIONS, Frame, unpack, with_errors
from fmie.sweeps.plan import Plan
from fmie.sweeps.point import Outcome
from fmie.sweeps.summaries import DESCRIPTIONS


class Gathered:
    """The outcomes of a plan's points, as they come in."""

    def __init__(self, plan: Plan) -> None:
        self._plan, shape = plan, plan.grid.shape
        self.has, self.count = np.zeros(shape, dtype=bool), 0
        self._summaries: dict[str, Any] = defaultdict(lambda: np.full(shape, np.nan))
        self._errors = np.full(shape, "", dtype=object)
        self._packed = np.full(shape, b"", dtype=object)

    def add(self, point: Point, outcome: Outcome) -> None:
        """Take in one point."""
        self.has[point], self._errors[point], self._packed[point] = True, outcome.error, outcome.kept
        self.count += 1
        for name, value in outcome.summary.items():
            self._summaries[name][point] = value

    def dataset(self) -> xr.Dataset:
        """The outcome, with a dimension for each key. Ask once, when every point is in."""
        plan, frame = self._plan, Frame(self._plan.keep)
        keys = [axis.name for axis in plan.grid.axes]
        variables: dict[str, Any] = {
            name: (keys, self._summaries[name], {"long_name": text})
            for name, text in DESCRIPTIONS.items()
            if name in self._summaries
        }
        variables["failed"] = keys, self._errors != "", {"long_name": "whether the point failed"}
        variables["error"] = keys, self._errors, {"long_name": "why the point failed"}
        for name, values in self._kept(frame).items():
            variables[name] = (*keys, *DIMENSIONS[name]), values, {"long_name": VARIABLES[name].meaning}
        coordinates: dict[str, Any] = {axis.name: axis.labels for axis in plan.grid.axes}
        coordinates |= {
            each.key: (axis.name, each.labels) for axis in plan.grid.axes for each in axis.columns
        }
        coordinates |= {dimension: labels.to_numpy() for dimension, labels in frame.labels.items()}
        inputs = [{"path": path, "sha256": sha256} for path, sha256 in plan.checksums.items()]
        attributes = {
            "format_version": FORMAT_VERSION,
            "name": plan.scenario.name,
            "scenario": plan.scenario.to_toml(),
            "varied": json.dumps(keys),
            "versions": json.dumps(versions()),
            "inputs": json.dumps(inputs),
        }
        if paired := {
            axis.name: [each.key for each in axis.columns] for axis in plan.grid.axes if len(axis.columns) > 1
        }:
            attributes["paired"] = json.dumps(paired)
        return with_prior(xr.Dataset(variables, coordinates, attributes), plan.scenario)

    def _kept(self, frame: Frame) -> dict[str, Any]:
        """NaN stands wherever a point lacks a memory, time or replicate that another has."""
        grid, keep = self._plan.grid, with_errors(self._plan.keep)
        if not keep:
            return {}
        for point in grid:
            frame.widen(unpack(self._packed[point]))
        kept: dict[str, Any] = {}
        for point in grid:
            arrays, self._packed[point] = unpack(self._packed[point]), b""
            for name in (name for name in keep if name in arrays):
                if name not in kept:
                    kept[name] = np.full(grid.shape + frame.shape(name), np.nan)
                kept[name][point + frame.cells(name, arrays)] = arrays[name]
        return kept


def varied_keys(sweep: xr.Dataset) -> list[str]:
    """The dimensions of the grid that are left after any selection. Paired keys share one."""
    if "varied" not in sweep.attrs:
        raise InputError("This dataset has no `varied` attribute, so it is not a result of fmie.sweep.")
    return [key for key in json.loads(sweep.attrs["varied"]) if key in sweep.dims]


def keys_along(sweep: xr.Dataset, *dimensions: str) -> list[str]:
    """The scenario keys that vary along these dimensions."""
    paired = json.loads(sweep.attrs.get("paired", "{}"))
    return [key for dimension in dimensions for key in paired.get(dimension, [dimension])]


def all_keys(sweep: xr.Dataset) -> list[str]:
    """The scenario keys that still vary."""
    return keys_along(sweep, *varied_keys(sweep))


def is_in_parts(sweep: xr.Dataset) -> bool:
    """Whether the network of any point ended in several connected parts."""
    return "parts" in sweep and bool((sweep["parts"] > 1).any())


def sweep_table(sweep: xr.Dataset) -> pd.DataFrame:
    """The summaries of a sweep as a table.

    Parameters
    ----------
    sweep : xarray.Dataset
        What `fmie.sweep` or `fmie.open_sweep` returned, or a selection of its points.

    Returns
    -------
    pandas.DataFrame
        A row for each point: its values, its summaries and, if it failed, why.

    Examples
    --------
    >>> import fmie
    >>> scenario = fmie.load_scenario("priming", {"replicates": 5, "record": []})
    >>> sweep = fmie.sweep(scenario, {"meetings.rate": [0, 20]})
    >>> fmie.sweep_table(sweep)[["meetings.rate", "consensus_share"]]
       meetings.rate  consensus_share
    0              0              0.0
    1             20              1.0
    """
    keys = varied_keys(sweep)
    summaries = sweep[[name for name in (*DESCRIPTIONS, "error") if name in sweep]]
    table = summaries.to_dataframe(keys).reset_index() if keys else summaries.expand_dims("_").to_dataframe()
    first = all_keys(sweep)
    table = table[[*first, *(name for name in table if name not in (*first, *keys))]]
    return table.reset_index(drop=True).astype(
        {name: "Int64" for name in ("memories", "links", "parts") if name in table}
    )
