"""How much the meetings changed each memory of a result, and how far each is from a use."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import xarray as xr

from fmie.results.provenance import check_memory_order
from fmie.retrieval import latency, recall_probability
from fmie.support.arrays import Floats, Ints

_CELLS_AT_ONCE = 2**20


def most_affected(result: xr.Dataset, count: int | None = 10) -> pd.DataFrame:
    """The `count` memories (None: all) that meetings affected most, first to last, indexed by position.

    With need recorded they are ranked by `ratio`, the peak of need over the baseline's, at `time`.
    Otherwise they are ranked by how much fresher their last use was on average, or else by arrival.
    """
    if "need" in result:
        return _by_need(result, count)
    if "age" in result:
        return _by_age(result, count)
    arrival = result["arrival_time"].values if "arrival_time" in result else np.zeros(result.sizes["memory"])
    chosen = np.argsort(arrival, kind="stable")[:count]
    return _rows(result, chosen, np.nan_to_num(arrival[chosen], nan=float(result["time"][-1])))


def distance_from_use(result: xr.Dataset) -> Floats:
    """Links from each memory to the nearest one used in replicate 0, on the first graph; inf if no path."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import breadth_first_order

    check_memory_order(result)
    size = result.sizes["memory"]
    used = np.unique(result["use_memory"].values)
    if len(used) in (0, size):
        return np.full(size, 0.0 if len(used) else np.inf)
    # One search from an extra node, linked to every used memory.
    sources = np.concatenate([result["link_source"].values, used], dtype=np.int32)
    targets = np.concatenate([result["link_target"].values, np.full(len(used), size)], dtype=np.int32)
    links = coo_array((np.ones(len(sources)), (sources, targets)), shape=(size + 1, size + 1)).tocsr()
    del sources, targets
    _, parent = breadth_first_order(links, size, directed=False)
    depth = np.where(parent >= 0, 1.0, np.inf)
    depth[size] = 0
    parent[parent < 0] = size
    while (parent != size).any():
        depth += depth[parent]
        parent = parent[parent]
    return depth[:size] - 1


def mean_ratio(result: xr.Dataset, members: Ints | slice = slice(None)) -> Floats:
    """At each time, the mean over some memories of need as a multiple of the baseline's."""
    blocks = _blocks(result, "need")
    return np.concatenate(
        [(network[:, members] / alone[:, members]).mean(axis=1) for _, network, alone in blocks]
    )


def most_primed_overall(result: xr.Dataset, count: int) -> pd.DataFrame:
    """As `most_affected`, but by need averaged over the run. `ratio_sem` is then an upper bound."""
    need, baseline = (values.mean(axis=0) for values in _conditions(result, "need"))
    chosen = np.argsort(-need / baseline, kind="stable")[:count]
    error = result["difference_sem"].values[:, chosen].mean(axis=0)
    rows = _rows(result, chosen, np.full(len(chosen), np.nan))
    return _with_need(rows, need[chosen], baseline[chosen], error)


def _by_need(result: xr.Dataset, count: int | None) -> pd.DataFrame:
    peak, frame = _peaks(result, "need", np.divide)
    chosen = np.argsort(-peak, kind="stable")[:count]
    cell = frame[chosen], chosen
    need, baseline = (values[cell].astype(float) for values in _conditions(result, "need"))
    rows = _rows(result, chosen, result["time"].values[cell[0]])
    return _with_need(rows, need, baseline, result["difference_sem"].values[cell])


def _with_need(rows: pd.DataFrame, need: Floats, baseline: Floats, error: Floats) -> pd.DataFrame:
    return rows.assign(
        ratio=need / baseline,
        ratio_sem=error / baseline,
        need=need,
        baseline_need=baseline,
        latency_ms=1000 * latency(need),
        baseline_latency_ms=1000 * latency(baseline),
        recall=recall_probability(need),
        baseline_recall=recall_probability(baseline),
    )


def _by_age(result: xr.Dataset, count: int | None) -> pd.DataFrame:
    network, baseline = _conditions(result, "age")
    chosen = np.argsort(network.mean(axis=0) - baseline.mean(axis=0), kind="stable")[:count]
    # Rounding keeps the first of the frames that differ only by floating-point error.
    _, frame = _peaks(result, "age", lambda network, alone: (alone - network).round(6))
    cell = frame[chosen], chosen
    return _rows(result, chosen, result["time"].values[cell[0]]).assign(
        age=network[cell], baseline_age=baseline[cell]
    )


def _rows(result: xr.Dataset, chosen: Ints, time: Floats) -> pd.DataFrame:
    return pd.DataFrame({"memory": result.indexes["memory"][chosen], "time": time}, index=chosen)


def _peaks(result: xr.Dataset, name: str, effect: Callable[[Floats, Floats], Floats]) -> tuple[Floats, Ints]:
    """Each memory's largest effect, and the first frame that has it."""
    peak = np.full(result.sizes["memory"], -np.inf)
    frame = np.zeros(len(peak), dtype=np.intp)
    for first, network, alone in _blocks(result, name):
        values = effect(network, alone)
        best = values.max(axis=0)
        higher = np.flatnonzero(best > peak)
        peak[higher] = best[higher]
        frame[higher] = first + values[:, higher].argmax(axis=0)
    return peak, frame


def _conditions(result: xr.Dataset, name: str) -> tuple[Floats, Floats]:
    return result[name].sel(condition="network").values, result[name].sel(condition="baseline").values


def _blocks(result: xr.Dataset, name: str) -> Iterator[tuple[int, Floats, Floats]]:
    """A few frames at a time, so that a large result is never copied whole."""
    network, baseline = _conditions(result, name)
    step = max(1, _CELLS_AT_ONCE // network.shape[1])
    for first in range(0, len(network), step):
        yield first, network[first : first + step], baseline[first : first + step]
