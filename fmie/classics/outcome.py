"""What reproducing one published result gives: checks, a verdict that follows from them, and curves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fmie.results.chart import Chart
from fmie.support.wording import estimate


class Check(NamedTuple):
    """One published claim beside our numbers."""

    published: str
    ours: str
    test: str
    """What had to be true. Where the source gives only words, this is our reading of them."""
    holds: bool


class Findings(NamedTuple):
    """What the function of a published result returns."""

    checks: Sequence[Check]
    panels: Sequence[Chart]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Outcome:
    """The findings for one published result, as `reproduce` returns them.

    Attributes
    ----------
    title : str
    checks : list of Check
        Each has the `published` claim, `ours`, the `test` and whether it `holds`.
    panels : list of Chart
        What `fmie.plots.plot_outcome` draws.
    notes : list of str

    Examples
    --------
    >>> from fmie.classics import reproduce
    >>> [check.holds for check in reproduce("spacing").checks]
    [True, True, True]
    """

    title: str
    checks: Sequence[Check]
    panels: Sequence[Chart]
    notes: Sequence[str]

    @property
    def verdict(self) -> str:
        """One of "reproduced", "partly reproduced", "not reproduced" and "not run"."""
        held = [check.holds for check in self.checks]
        if not held:
            return "not run"
        return "reproduced" if all(held) else "partly reproduced" if any(held) else "not reproduced"

    def table(self) -> pd.DataFrame:
        """Return every point of the figure.

        Returns
        -------
        pandas.DataFrame
            `panel`, `curve`, `x` (or `category`, for a bar) and `y`. Where y is sampled, `margin` is half the
            width of its 95% interval, or a bound on that.

        Examples
        --------
        >>> from fmie.classics import reproduce
        >>> reproduce("spacing").table().curve.nunique()
        4
        """
        points = [
            (panel.title, curve.label, *((x, np.nan) if curve.style == "bars" else ("", x)), y, margin)
            for panel in self.panels
            for curve in panel.curves
            if curve.style != "guide"
            for x, y, margin in np.broadcast(curve.x, curve.y, curve.margin)
        ]
        return pd.DataFrame(points, columns=["panel", "curve", "category", "x", "y", "margin"])


def rises(values: ArrayLike) -> bool:
    """Whether each value is above the last."""
    return bool((np.diff(values) > 0).all())


def falls(values: ArrayLike) -> bool:
    """Whether each value is below the last."""
    return bool((np.diff(values) < 0).all())


def estimates(means: Iterable[float], errors: Iterable[float]) -> str:
    """Means with their standard errors, as a sentence lists them."""
    return ", ".join(map(estimate, means, errors))


def listed(values: ArrayLike, spec: str) -> str:
    """Numbers in one format, as a sentence lists them."""
    return ", ".join(format(value, spec) for value in np.asarray(values))
