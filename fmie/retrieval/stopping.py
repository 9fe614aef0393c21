"""Search in order of need, with the stopping rule of Anderson & Milson's (1989) Equation 1."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fmie.burrell.inputs import check_positive
from fmie.retrieval.sources import Need, needs, positions


class Search(NamedTuple):
    """One pass through memory."""

    inspected: pd.Series
    """The need probability of each memory that was looked at, in order."""
    found: bool
    """Whether the target was reached."""
    payoff: float
    """The gain if the target was reached, less the cost of every inspection."""


def search(need: Need, target: str | None = None, *, gain: float = 150, cost: float = 1) -> Search:
    """Inspect memories from the most needed down, until `target` turns up or p·gain < cost.

    p is 1 − exp(−need). The defaults stop at about the threshold of `recall_probability`. `need` is anything
    that `needs` reads; memories of equal need keep their order.
    """
    check_positive(gain=gain, cost=cost)
    chance = -np.expm1(-needs(need)).rename("probability")
    inspected = chance[chance * gain >= cost].sort_values(ascending=False, kind="stable")
    found = False
    if target is not None:
        positions(chance.index, [target], "memory")
        if found := target in inspected.index:
            inspected = inspected.iloc[: inspected.index.get_loc(target) + 1]
    return Search(inspected, found, float(gain * found - cost * len(inspected)))
