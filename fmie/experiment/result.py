"""The labelled Dataset that a run returns."""

from typing import Any

import numpy as np
import xarray as xr
from numba import njit

from fmie.experiment.replicates import NETWORK, Totals
from fmie.process.kernel.state import USE
from fmie.process.setup import Setup
from fmie.results.conditions import CONDITIONS
from fmie.support.arrays import Floats, Ints

_GRID = ("condition", "time", "memory")
_MEANINGS = {
    "need": "mean need, in expected uses per time unit",
    "need_sem": "standard error of need",
    "difference_sem": "standard error of the paired difference in need",
    "age": "mean time since last use",
    "age_sem": "standard error of age",
    "agreement": "mean share of memories that hold the freshest value in their component",
    "consensus_time": "first time, from 0 and the last use on, that each component holds one value",
    "meetings": "meetings held",
    "arrival_time": "mean time at which the use first arrived, where it did",
    "arrival_sem": "standard error of arrival_time",
    "reached": "share of replicates in which the use arrived",
    "desirability": "d in the meeting rates of replicate 0",
}


def build_result(setup: Setup, totals: Totals, attributes: dict[str, Any]) -> xr.Dataset:
    variables = _means(totals) | _graph(setup) | _first_replicate(setup, totals)
    labelled = {
        name: (dimensions, values, {"long_name": _MEANINGS[name]} if name in _MEANINGS else {})
        for name, (dimensions, values) in variables.items()
    }
    coordinates = {
        "condition": np.array(CONDITIONS, object),
        "time": setup.times,
        "memory": np.array(setup.topology.names, object),
        "replicate": np.arange(setup.scenario.replicates),
    }
    return xr.Dataset(labelled, coordinates, attributes | {"shared_uses": int(setup.shares_uses)})


def _means(totals: Totals) -> dict[str, Any]:
    variables: dict[str, Any] = {}
    if totals.need:
        need, sem = totals.need.finish()
        paired = totals.difference.finish()[1][0] if totals.difference else sem[NETWORK]
        if not totals.difference and paired.flags.writeable:
            paired = paired.copy()  # or scaling one in place would scale the other
        variables |= {"need": (_GRID, need), "need_sem": (_GRID, sem), "difference_sem": (_GRID[1:], paired)}
    if totals.age:
        age, sem = totals.age.finish()
        variables |= {"age": (_GRID, age), "age_sem": (_GRID, sem)}
    variables["agreement"] = ("time", totals.agreement.mean.ravel())
    variables["consensus_time"] = ("replicate", totals.consensus_time)
    variables["meetings"] = ("replicate", totals.meetings)
    if totals.arrivals:
        for name, values in zip(
            ("arrival_time", "arrival_sem", "reached"), totals.arrivals.finish(), strict=True
        ):
            variables[name] = ("memory", values)
    return variables


def _graph(setup: Setup) -> dict[str, Any]:
    topology, links = setup.topology, setup.topology.connectivity
    pairs = np.empty((2, topology.link_count), np.int32)
    weights = np.empty(topology.link_count)
    _list_links(links.indptr, links.indices, links.data, pairs, weights)
    return {
        "pagerank": ("memory", topology.pagerank.copy()),
        "component": ("memory", topology.component.copy()),
        "link_source": ("link", pairs[0]),
        "link_target": ("link", pairs[1]),
        "link_weight": ("link", weights),
    }


@njit(cache=True, nogil=True, boundscheck=True)
def _list_links(offsets: Ints, neighbours: Ints, data: Floats, pairs: Ints, weights: Floats) -> None:
    """The upper triangle. scipy's `triu` takes longer than a use takes to cross the graph."""
    link = 0
    for memory in range(len(offsets) - 1):
        for position in range(offsets[memory], offsets[memory + 1]):
            if neighbours[position] > memory:
                pairs[0, link], pairs[1, link], weights[link] = memory, neighbours[position], data[position]
                link += 1


def _first_replicate(setup: Setup, totals: Totals) -> dict[str, Any]:
    events = totals.first_events
    is_use = events["source"] == USE
    variables = {
        "desirability": ("memory", totals.first_desirability),
        "use_memory": ("use", events["memory"][is_use]),
        "use_time": ("use", events["time"][is_use]),
    }
    if "events" in setup.scenario.record:
        for field in ("time", "stamp", "memory", "source"):
            variables[f"event_{field}"] = ("event", events[field].copy())
    return variables
