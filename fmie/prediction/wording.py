"""The scores of a result, as sentences and tables."""

import math

import pandas as pd
import xarray as xr

from fmie.prediction.intervals import Interval
from fmie.results.conditions import CONDITIONS

NEGLIGIBLE = 1e-4
"""In bits per use."""


def score_table(result: xr.Dataset) -> pd.DataFrame:
    """One row for each condition or model: its scores and gains, with the ends of their 95% intervals."""
    names = [name for name in map(str, result) if name.startswith(("log_loss", "hit_rate"))]
    return result[names].to_dataframe().reset_index()


def calibration_table(result: xr.Dataset) -> pd.DataFrame:
    """One row for each condition or model and each bin of predictions that is not empty."""
    columns = {f"calibration_{name}": name for name in ("predicted", "observed", "count")}
    table = result[list(columns)].rename(columns).to_dataframe([*result["log_loss"].dims, "bin"])
    return table[table["count"] > 0].reset_index()


def score_sentences(result: xr.Dataset) -> list[str]:
    """Say how well each condition of a run predicted its uses. A run without scores gets no sentence."""
    if "log_loss" not in result:
        return []
    network, baseline = (result.sel(condition=name) for name in CONDITIONS)
    sentences = [
        f"Predicting {int(result['score_uses']):,} uses in {int(result['score_windows']):,} windows of "
        f"length {float(result['score_window']):g} from the past alone, the network loses "
        f"{float(network['log_loss']):.3f} bits per use and the baseline {float(baseline['log_loss']):.3f}.",
        verdict("The network", "the baseline", interval_of(network, "log_loss_gain")),
    ]
    if network["log_loss_gain_low"] > 0:
        sentences.append(
            "Meetings raise need everywhere, which alone helps if the parameters set it too low. "
            "`fmie fit` is the fair test."
        )
    if (top := int(result["score_top"])) < result.sizes.get("memory", math.inf):
        sentences.append(
            f"Of the top {top} by need in each window, {float(network['hit_rate']):.1%} were used with the "
            f"network and {float(baseline['hit_rate']):.1%} with the baseline."
        )
    return sentences


def interval_of(row: xr.Dataset, name: str) -> Interval:
    """Read back a value that was stored with its interval."""
    return Interval(*(float(row[name + end]) for end in ("", "_low", "_high")))


def verdict(model: str, other: str, gain: Interval) -> str:
    """Say whether a gain in log loss is clear of zero, and in which direction."""
    if math.isnan(gain.low):
        return f"There are too few uses to tell whether {model[0].lower()}{model[1:]} beats {other}."
    if max(map(abs, gain)) < NEGLIGIBLE:
        return f"{model} predicts as well as {other}, to within {NEGLIGIBLE:g} bits per use."
    digits = 3 if abs(gain.value) >= 0.01 else 4
    if gain.low > 0:
        finding = f"predicts better than {other}, by"
    elif gain.high < 0:
        finding, gain = f"predicts worse than {other}, by", Interval(-gain.value, -gain.high, -gain.low)
    else:
        finding = f"does not clearly differ from {other}: it gains"
    value, low, high = (f"{x:z.{digits}f}" for x in gain)
    return f"{model} {finding} {value} bits per use (95% interval {low} to {high})."
