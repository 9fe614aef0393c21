"""Fitted parameters: the search for them, their intervals, and what a reader is told about them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize

from fmie.scenario import Scenario
from fmie.support.arrays import Floats
from fmie.support.errors import InputError
from fmie.support.wording import number

POOR_RATIO = 10
"""A parameter is poorly determined if the ends of its interval differ by more than this factor."""

_AT_BOUND, _POOR = "at a bound", "poorly determined"
_MEANINGS = {
    _AT_BOUND: "At an end of the range searched",
    _POOR: "Poorly determined, so that very different values fit about as well",
}


def check_fittable(scenario: Scenario) -> None:
    """Refuse meetings that no fit can follow."""
    if scenario.meetings.matrix is not None:
        raise InputError(
            "meetings.matrix: a fit estimates the rates, and this fixes them. Give it as topology.source."
        )
    if scenario.meetings.learning:
        raise InputError("meetings.learning: a fit needs one graph throughout. Leave it out.")


class Search(NamedTuple):
    """Where the search for a positive parameter starts, and its bounds."""

    start: float
    low: float
    high: float


class Estimate(NamedTuple):
    """A fitted parameter. An interval that runs out of the range searched ends at 0 or infinity."""

    value: float
    low: float
    high: float
    at_bound: bool

    @property
    def remark(self) -> str:
        """What a reader should know before trusting the value, if anything."""
        if self.at_bound:
            return _AT_BOUND
        return _POOR if not self.high <= POOR_RATIO * self.low else ""


def minimize_positive(loss: Callable[..., float], searches: Mapping[str, Search]) -> dict[str, float]:
    """Minimize a loss in nats over the logs of positive keywords, by Nelder–Mead. It may be rough."""
    start, lower, upper = np.log(list(searches.values())).T

    def named(x: Floats) -> dict[str, float]:
        return dict(zip(searches, np.exp(x).tolist(), strict=True))

    simplex = np.vstack([start, start + np.diag(upper - lower) / 8])
    options = {"initial_simplex": simplex, "xatol": 0.05, "fatol": 1.0, "maxfev": 80}
    bounds = optimize.Bounds(lower, upper)
    best = optimize.minimize(
        lambda x: loss(**named(x)), start, method="Nelder-Mead", bounds=bounds, options=options
    )
    return named(best.x)


def parameter_table(estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    """One row for each parameter: its value, the ends of its interval and its remark."""
    rows = {key: (each.value, each.low, each.high, each.remark) for key, each in estimates.items()}
    table = pd.DataFrame.from_dict(rows, "index", columns=["value", "low", "high", "remark"])
    return table.rename_axis("parameter")


def parameter_lines(table: pd.DataFrame) -> list[str]:
    """A `parameter_table` as it is printed."""
    lines = [f"{'parameter':<18}{'value':>10}   95% interval"]
    for key, (value, low, high, remark) in table.iterrows():
        interval = f"{number(low)} to {number(high)}"
        lines.append(f"{key:<18}{number(value):>10}   {interval:<24}{remark}".rstrip())
    return lines


def parameter_cautions(table: pd.DataFrame) -> list[str]:
    """A sentence for each kind of remark in a `parameter_table`."""
    keys = {meaning: list(table.index[table["remark"] == remark]) for remark, meaning in _MEANINGS.items()}
    return [f"{meaning}: {', '.join(names)}." for meaning, names in keys.items() if names]
