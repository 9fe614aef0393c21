"""The few numbers that a sweep keeps of each result."""

import numpy as np
import xarray as xr

from fmie.process.setup import Setup
from fmie.results.estimates import mean_and_error, median_and_interval
from fmie.theory.comparison import exact_consensus_time

_SAMPLED = {
    "mean_need_ratio": "need over the baseline's, mean over times, memories and replicates",
    "peak_need_ratio": "need over the baseline's at its highest, chosen and measured on different replicates",
    "mean_need": "need, mean over times and memories",
    "mean_baseline_need": "the baseline's need, mean over times and memories",
    "mean_age": "last-use state, mean over times and memories",
    "mean_baseline_age": "the baseline's last-use state, mean over times and memories",
    "mean_agreement": "share that holds the freshest value, mean over times",
    "final_agreement": "share that holds the freshest value at the end",
    "consensus_share": "share of replicates that reached consensus",
    "mean_consensus_time": "mean consensus time, if every replicate reached it",
    "mean_meetings": "meetings per replicate",
    "mean_uses": "uses that need caused after time 0",
    "mean_baseline_uses": "the same in the baseline",
    "late_use_rate": "uses that need caused per time unit, in the last quarter of the time",
    "late_baseline_use_rate": "the same in the baseline",
    "late_active_share": "share of replicates with any such use in the last quarter",
}
BESIDE_THE_POINT = ("mean_consensus_time", "consensus_share", "mean_agreement")
"""Where need causes the uses, the table and the figures leave these out to make room for activity."""
DESCRIPTIONS = {
    "memories": "number of memories",
    "links": "number of links",
    "parts": "connected parts at the end; consensus and agreement are within each",
    "ran_away_after": "the last frame that was kept, if a memory then passed uses.limit",
    **{
        name + end: text
        for name, meaning in _SAMPLED.items()
        for end, text in (("", meaning), ("_sem", f"standard error of {name}"))
    },
    "median_consensus_time": "median consensus time, if most replicates reached it",
    "median_consensus_time_low": "lower end of the 95% interval of median_consensus_time",
    "median_consensus_time_high": "upper end of the 95% interval of median_consensus_time",
    "exact_consensus_time": "mean consensus time from exact theory, where it applies",
    "log_loss_gain": "how much lower the network's log loss is than the baseline's",
    "log_loss_gain_low": "lower end of the 95% interval of log_loss_gain",
    "log_loss_gain_high": "upper end of the 95% interval of log_loss_gain",
    "log_loss_gain_control": "how much lower the network's log loss is than with its links' meaning removed",
    "log_loss_gain_control_low": "lower end of the 95% interval of log_loss_gain_control",
    "log_loss_gain_control_high": "upper end of the 95% interval of log_loss_gain_control",
    "hit_rate_gain": "how much higher the network's hit rate is than the baseline's",
    "hit_rate_gain_low": "lower end of the 95% interval of hit_rate_gain",
    "hit_rate_gain_high": "upper end of the 95% interval of hit_rate_gain",
}


def summarize_point(result: xr.Dataset, setup: Setup) -> dict[str, float]:
    """Those of `DESCRIPTIONS` that a result has."""
    values = {str(name): variable.values for name, variable in result.data_vars.variables.items()}
    times = values["consensus_time"]
    samples = {
        "mean_agreement": values["run_agreement"],
        "mean_meetings": values["meetings"],
        "consensus_share": np.isfinite(times),
        "mean_consensus_time": times,
    }
    for name in ("need", "age"):
        if name in values:
            samples[f"mean_{name}"], samples[f"mean_baseline_{name}"] = values[f"run_{name}"]
    if "run_uses" in values:
        samples["mean_uses"], samples["mean_baseline_uses"] = values["run_uses"]
        samples["late_use_rate"], samples["late_baseline_use_rate"] = values["run_late_rate"]
        samples["late_active_share"] = values["run_late_rate"][0] > 0
    estimates = {name: mean_and_error(sample) for name, sample in samples.items()}
    estimates["final_agreement"] = values["agreement"][-1], values["agreement_sem"][-1]
    if "need" in values:
        estimates |= {
            "mean_need_ratio": mean_and_error(values["run_need_ratio"]),
            "peak_need_ratio": _peak(values),
        }

    summary: dict[str, float] = {"memories": result.sizes["memory"], "links": result.sizes["link"]}
    summary["parts"] = values.get("end_component", values["component"]).max() + 1
    if "ran_away" in result.attrs:
        summary["ran_away_after"] = result["time"].values[-1]
    for name, (mean, error) in estimates.items():
        summary |= {name: mean, f"{name}_sem": error}
    for end, value in zip(("", "_low", "_high"), median_and_interval(times), strict=True):
        summary[f"median_consensus_time{end}"] = value
    if (exact := exact_consensus_time(setup)) is not None:
        summary["exact_consensus_time"] = exact
    summary |= {name: values[name][0] for name in DESCRIPTIONS if name in values}  # the network's scores
    return {name: float(value) for name, value in summary.items()}


def _peak(values: dict[str, np.ndarray]) -> tuple[float, float]:
    if "peak_ratio" not in values:
        return np.nan, np.nan
    highest = values["peak_rank"].argmin()
    return values["peak_ratio"][highest], values["peak_ratio_sem"][highest]
