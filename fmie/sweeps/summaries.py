"""The few numbers that a sweep keeps of each result."""

import numpy as np
import xarray as xr

from fmie.process.setup import Setup
from fmie.results.conditions import CONDITIONS
from fmie.theory.comparison import exact_consensus_time

DESCRIPTIONS = {
    "memories": "number of memories",
    "links": "number of links",
    "mean_need_ratio": "need over the baseline's, mean over times and memories",
    "peak_need_ratio": "need over the baseline's, highest of any memory at any time",
    "mean_need": "need, mean over times and memories",
    "mean_baseline_need": "the baseline's need, mean over times and memories",
    "mean_age": "last-use state, mean over times and memories",
    "mean_baseline_age": "the baseline's last-use state, mean over times and memories",
    "mean_agreement": "share that holds the freshest value, mean over times",
    "final_agreement": "share that holds the freshest value at the end",
    "consensus_share": "share of replicates that reached consensus",
    "mean_consensus_time": "mean consensus time, if every replicate reached it",
    "mean_consensus_time_sem": "standard error of mean_consensus_time",
    "median_consensus_time": "median consensus time, if most replicates reached it",
    "exact_consensus_time": "mean consensus time from exact theory, where it applies",
    "mean_meetings": "meetings per replicate",
    "log_loss_gain": "how much lower the network's log loss is than the baseline's",
    "log_loss_gain_low": "lower end of the 95% interval of log_loss_gain",
    "log_loss_gain_high": "upper end of the 95% interval of log_loss_gain",
    "hit_rate_gain": "how much higher the network's hit rate is than the baseline's",
    "hit_rate_gain_low": "lower end of the 95% interval of hit_rate_gain",
    "hit_rate_gain_high": "upper end of the 95% interval of hit_rate_gain",
}


def summarize_point(result: xr.Dataset, setup: Setup) -> dict[str, float]:
    variables = result.variables
    agreement = variables["agreement"].values
    summary = {
        "memories": result.sizes["memory"],
        "links": result.sizes["link"],
        "mean_agreement": agreement.mean(),
        "final_agreement": agreement[-1],
        "mean_meetings": variables["meetings"].values.mean(),
    } | _consensus(variables["consensus_time"].values)
    if (exact := exact_consensus_time(setup)) is not None:
        summary["exact_consensus_time"] = exact

    network, baseline = map(result.indexes["condition"].get_loc, CONDITIONS)
    for name in {"need", "age"}.intersection(variables):
        means = variables[name].values.mean(axis=(1, 2), dtype=np.float64)
        summary |= {f"mean_{name}": means[network], f"mean_baseline_{name}": means[baseline]}
    if "need" in variables:
        need = variables["need"].values
        ratio = need[network] / need[baseline]
        summary |= {"mean_need_ratio": ratio.mean(dtype=np.float64), "peak_need_ratio": ratio.max()}
    summary |= {name: variables[name].values[network] for name in DESCRIPTIONS if name in variables}
    return {name: float(value) for name, value in summary.items()}


def _consensus(times: np.ndarray) -> dict[str, float]:
    """A replicate that did not get there is slower than all that did, so leaving it out would flatter."""
    reached = np.isfinite(times)
    median = np.median(np.where(reached, times, np.inf))
    return {
        "consensus_share": reached.mean(),
        "mean_consensus_time": times.mean(),
        "mean_consensus_time_sem": times.std(ddof=1) / np.sqrt(len(times)) if len(times) > 1 else np.nan,
        "median_consensus_time": median if np.isfinite(median) else np.nan,
    }
