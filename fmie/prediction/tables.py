"""The scores of a run or a fit, as tables."""

import pandas as pd
import xarray as xr
from scipy.special import betaincinv

from fmie.prediction.intervals import LEVEL
from fmie.support.errors import InputError


def score_table(result: xr.Dataset) -> pd.DataFrame:
    """Tabulate each condition's or model's scores and gains, with the ends of their 95% intervals.

    Parameters
    ----------
    result : xarray.Dataset
        A result that has scores, or the `scores` of a fit.

    Returns
    -------
    pandas.DataFrame
        One row for each condition or model.

    Examples
    --------
    >>> import fmie
    >>> from fmie.prediction import score_table
    >>> result = fmie.run({"uses": {"environment": "walk"}, "record": ["scores"]})
    >>> score_table(result).set_index("condition").loc["baseline", "log_loss_gain"].item()
    0.0
    """
    _check_scores(result)
    names = [name for name in map(str, result) if name.startswith(("log_loss", "hit_rate"))]
    return result[names].to_dataframe().reset_index()


def calibration_table(result: xr.Dataset) -> pd.DataFrame:
    """Tabulate how often the predictions in each bin came true.

    Parameters
    ----------
    result : xarray.Dataset
        A result that has scores, or the `scores` of a fit.

    Returns
    -------
    pandas.DataFrame
        One row for each condition or model and each bin that is not empty: the mean `predicted` chance, the
        `observed` share and the `count`. `observed_low` and `observed_high` are Jeffreys's 95% limits, which
        take the outcomes in a bin to be independent.

    Examples
    --------
    >>> import fmie
    >>> from fmie.prediction import calibration_table
    >>> result = fmie.run({"uses": {"environment": "walk"}, "record": ["scores"]})
    >>> calibration_table(result).groupby("condition")["count"].sum().tolist()  # 22 memories × 99 windows
    [2178, 2178]
    """
    _check_scores(result)
    columns = {f"calibration_{name}": name for name in ("predicted", "observed", "count")}
    table = result[list(columns)].rename(columns).to_dataframe([*result["log_loss"].dims, "bin"])
    table = table[table["count"] > 0].reset_index()
    used = table["count"] * table["observed"]
    low, high = (betaincinv(used + 0.5, table["count"] - used + 0.5, (1 + x) / 2) for x in (-LEVEL, LEVEL))
    return table.assign(
        observed_low=low.clip(upper=table["observed"]), observed_high=high.clip(lower=table["observed"])
    )


def _check_scores(result: xr.Dataset) -> None:
    if "log_loss" not in result:
        raise InputError('This result has no scores. Run a scenario that has uses, with "scores" in record.')
