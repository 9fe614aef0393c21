"""Search in order of need, with the stopping rule of Anderson & Milson's (1989) Equation 1."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fmie.retrieval.sources import Need, named, need_scale, needs, positions
from fmie.support.checks import as_positive


class Search(NamedTuple):
    """One pass through memory, as `search` returns it.

    Attributes
    ----------
    inspected : pandas.Series
        The need probability of each memory that was looked at, in order.
    found : bool
        Whether the target was reached.
    payoff : float
        The gain if the target was reached, less the cost of every inspection.

    Examples
    --------
    >>> from fmie.retrieval import search
    >>> outcome = search({"cat": 0.02, "dog": 0.05}, "cat")
    >>> outcome.found, outcome.payoff
    (True, 148.0)
    """

    inspected: pd.Series
    found: bool
    payoff: float


def search(need: Need, target: str | None = None, *, gain: float = 150, cost: float = 1) -> Search:
    """Inspect memories from the most needed down, until `target` turns up or p·gain < cost.

    p is 1 − exp(−need), with need from a run first multiplied by `need_scale`.

    Parameters
    ----------
    need : anything that `needs` reads
        Memories of equal need keep their order.
    target : str, optional
        The memory that is looked for.
    gain, cost : float
        Of finding the target, and of one inspection. The defaults stop at about the threshold of
        `recall_probability`.

    Returns
    -------
    Search

    Examples
    --------
    >>> from fmie.retrieval import search
    >>> list(search({"cat": 0.02, "dog": 0.05, "emu": 0.001}).inspected.index)
    ['dog', 'cat']
    """
    as_positive("gain", gain)
    as_positive("cost", cost)
    chance = named(-np.expm1(-needs(need) * need_scale(need)), "probability")
    inspected = chance[chance * gain >= cost].sort_values(ascending=False, kind="stable")
    found = False
    if target is not None:
        target = chance.index[positions(chance.index, [target], "The table of needs")[0]]
        if found := target in inspected.index:
            inspected = inspected.iloc[: inspected.index.get_loc(target) + 1]
    return Search(inspected, found, float(gain * found - cost * len(inspected)))
