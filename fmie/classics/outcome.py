"""What reproducing one published result gives: checks, a verdict that follows from them, and curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


class Check(NamedTuple):
    """One published claim beside our numbers."""

    published: str
    ours: str
    test: str
    """What had to be true. Where the source gives only words, this is our reading of them."""
    holds: bool


class Curve(NamedTuple):
    label: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "marked", "points", "cloud", "bars", "guide"] = "line"


class Panel(NamedTuple):
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    log: Literal["", "x", "y", "xy"] = ""
    y_range: tuple[float, float] | None = None


class Findings(NamedTuple):
    checks: Sequence[Check]
    panels: Sequence[Panel]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Outcome:
    """The findings for one item of the catalogue."""

    title: str
    checks: Sequence[Check]
    panels: Sequence[Panel]
    notes: Sequence[str]

    @property
    def verdict(self) -> str:
        """One of "reproduced", "partly reproduced", "not reproduced" and "not run"."""
        held = [check.holds for check in self.checks]
        if not held:
            return "not run"
        return "reproduced" if all(held) else "partly reproduced" if any(held) else "not reproduced"

    def table(self) -> pd.DataFrame:
        """Return every point of the figure. A bar has a category in place of x."""
        points = [
            (panel.title, curve.label, *((x, np.nan) if curve.style == "bars" else ("", x)), y)
            for panel in self.panels
            for curve in panel.curves
            if curve.style != "guide"
            for x, y in zip(np.asarray(curve.x).tolist(), np.asarray(curve.y), strict=True)
        ]
        return pd.DataFrame(points, columns=["panel", "curve", "category", "x", "y"])


def rises(values: ArrayLike) -> bool:
    return bool((np.diff(values) > 0).all())


def falls(values: ArrayLike) -> bool:
    return bool((np.diff(values) < 0).all())


def listed(values: ArrayLike, spec: str) -> str:
    return ", ".join(format(value, spec) for value in np.asarray(values))
