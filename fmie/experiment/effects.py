"""What the meetings did to each memory of a result, and how far each is from a use."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from fmie.experiment.distances import distances
from fmie.results.provenance import check_whole
from fmie.retrieval import latency, need_scale, recall_probability
from fmie.support.arrays import Floats

_STEP = 1e-4  # of the central difference that carries an error over to latency and recall


def most_affected(result: xr.Dataset, count: int | None = 10) -> pd.DataFrame:
    """List the memories that meetings affected most, first to last.

    Where the run measured peaks, the memories that were primed come first, and then the rest by their peak.
    The order was chosen on other replicates than the figures, which therefore need not fall from row to row.
    Any other result gives means over its frames, with no `time`, and errors that are upper bounds.

    Parameters
    ----------
    result : xarray.Dataset
        From `fmie.run` or `fmie.open_result`.
    count : int or None
        How many to list. None lists all.

    Returns
    -------
    pandas.DataFrame
        Indexed by position in the result. With need recorded: `memory`, `time`, `ratio` (need over the
        baseline's), `need`, `latency_ms` and `recall`, with their baselines and standard errors (`_sem`);
        and, if unrelated uses were tried, `control_ratio` and `primed`. With only age recorded: `age` and
        `baseline_age`. With neither, the order is that of arrival.

    Examples
    --------
    >>> import fmie
    >>> from fmie.experiment.summary import most_affected
    >>> (top,) = most_affected(fmie.run("priming"), 1).itertuples()
    >>> top.primed, top.ratio > top.control_ratio > 1
    (True, True)
    """
    check_whole(result)
    table = pd.DataFrame({"memory": result.indexes["memory"], "time": np.nan})
    if "peak_ratio" in result:
        table, order = table.assign(**_peaks(result)), result["peak_rank"].values
    elif "need" in result:
        table = table.assign(**_mean_needs(result))
        order = -table["ratio"].to_numpy()
    elif "age" in result:
        age, baseline = _over_frames(result["age"])
        table, order = (
            table.assign(age=age, age_sem=_over_frames(result["age_sem"])[0], baseline_age=baseline),
            age - baseline,
        )
    elif "arrival_time" in result:
        order = result["arrival_time"].values
        table["time"] = order
    else:
        order = np.zeros(len(table))
    table = table.iloc[np.argsort(order, kind="stable")[:count]]
    return table.assign(**_behaviour(table, need_scale(result))) if "need" in table else table


def distance_from_use(result: xr.Dataset) -> Floats:
    """Count the links from each memory to the nearest one used in replicate 0, on the starting graph.

    Parameters
    ----------
    result : xarray.Dataset
        From `fmie.run` or `fmie.open_result`.

    Returns
    -------
    numpy.ndarray
        In the order of the result's memories; infinite where there is no path.

    Examples
    --------
    >>> import fmie
    >>> from fmie.experiment.summary import distance_from_use
    >>> uses = {"script": [{"memory": "0", "time": 0}]}
    >>> distance_from_use(fmie.run({"topology": {"source": "path:3"}, "uses": uses})).tolist()
    [0.0, 1.0, 2.0]
    """
    check_whole(result, some_times=True)
    return distances(links_of(result), result["use_memory"].values)


def links_of(result: xr.Dataset) -> sparse.csr_array:
    """The starting graph, with each link once."""
    ends = (result[name].values.astype(np.int32, copy=False) for name in ("link_source", "link_target"))
    return sparse.csr_array(
        (np.ones(result.sizes.get("link", 0)), tuple(ends)), (result.sizes["memory"],) * 2
    )


def _peaks(result: xr.Dataset) -> dict[str, Floats]:
    columns = {name: result[f"peak_{name}"].values for name in ("time", "ratio", "ratio_sem")}
    if "primed" in result:
        columns |= {name: result[name].values for name in ("control_ratio", "control_ratio_sem")}
        columns["primed"] = result["primed"].values == 1
    baseline = result["peak_baseline_need"].values
    return columns | {"need": columns["ratio"] * baseline, "baseline_need": baseline}


def _mean_needs(result: xr.Dataset) -> dict[str, Floats]:
    need, baseline = _over_frames(result["need"])
    # The error of a mean is at most the mean of the errors. A baseline that was sampled adds its own.
    error = _over_frames(result["difference_sem"])
    error += abs(need / baseline - 1) * _over_frames(result["need_sem"][1])
    return {"ratio": need / baseline, "ratio_sem": error / baseline, "need": need, "baseline_need": baseline}


def _over_frames(values: xr.DataArray) -> Floats:
    return values.values.mean(axis=values.get_axis_num("time"), dtype=float)


def _behaviour(table: pd.DataFrame, scale: float) -> dict[str, Floats]:
    need, baseline = (scale * table[name].to_numpy() for name in ("need", "baseline_need"))
    relative_error = (table["ratio_sem"] / table["ratio"]).to_numpy()
    columns: dict[str, Floats] = {}
    for name, formula in (("latency_ms", lambda need: 1000 * latency(need)), ("recall", recall_probability)):
        slope = abs(formula(need * (1 + _STEP)) - formula(need * (1 - _STEP))) / (2 * _STEP)
        columns |= {
            name: formula(need),
            f"{name}_sem": slope * relative_error,
            f"baseline_{name}": formula(baseline),
        }
    return columns
