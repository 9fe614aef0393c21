"""The variables of a result that a sweep can keep whole, and how points of different shapes line up."""

import io
import math
from collections.abc import Iterable, Mapping
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import xarray as xr

from fmie.process.setup import Setup
from fmie.results.variables import COORDINATES, VARIABLES
from fmie.scenario.rules import properties_of
from fmie.support.errors import InputError, suggestion
from fmie.sweeps.summaries import DESCRIPTIONS

MOST_KEPT = 100_000_000

DIMENSIONS = {
    name: variable.dimensions
    for name, variable in VARIABLES.items()
    if name not in DESCRIPTIONS and variable.dimensions and set(variable.dimensions) <= set(COORDINATES)
}
"""What can be kept: the variables whose every dimension has labels to line up by."""
_NEED_COURSE, _AGE_COURSE = ("need_ratio_course", "need_ratio_course_sem"), ("age_course", "age_course_sem")
_ERRORS = {"agreement": ("agreement_sem",), "need": _NEED_COURSE, "age": _AGE_COURSE}


def with_errors(keep: tuple[str, ...]) -> tuple[str, ...]:
    """The kept variables, and with them what their figure needs for its error bands."""
    return tuple(dict.fromkeys([*keep, *(more for name in keep for more in _ERRORS.get(name, ()))]))


def needs_courses(keep: tuple[str, ...]) -> bool:
    """Whether a run must record its means over memories."""
    return not {*_NEED_COURSE, *_AGE_COURSE}.isdisjoint(with_errors(keep))


def checked_names(keep: str | Iterable[str]) -> tuple[str, ...]:
    """The names in `keep`, which may also be joined by commas."""
    names = {name.strip() for text in ([keep] if isinstance(keep, str) else keep) for name in text.split(",")}
    for name in sorted(names - set(DIMENSIONS)):
        hint = suggestion(name, DIMENSIONS) or f" Choose among {', '.join(DIMENSIONS)}."
        raise InputError(f"keep: {name!r} is not a variable that can be kept.{hint}")
    return tuple(sorted(names))


def lack(name: str, setup: Setup) -> str:
    """What a point would need in order to have a variable, if it lacks anything."""
    variable, scenario = VARIABLES[name], setup.scenario
    if variable.record and variable.record not in scenario.record:
        return f"{variable.record!r} in record"
    if name == "run_new_links" and not scenario.meetings.learning:
        return "meetings.learning above 0"
    if variable.closed and not setup.is_closed:
        return "uses.environment = 'need'"
    arrives = setup.has_single_use and not properties_of(scenario.meetings.rule).blends
    return "a single use, under a rule other than average" if variable.single_use and not arrives else ""


def pack(result: xr.Dataset, keep: tuple[str, ...]) -> bytes:
    """The kept variables that this result has, with their coordinates, as plain arrays."""
    arrays: dict[str, Any] = {name: result[name].values for name in with_errors(keep) if name in result}
    if not arrays:
        return b""
    for dimension in {dimension for name in arrays for dimension in DIMENSIONS[name]}:
        arrays[dimension] = np.array(result.indexes[dimension].tolist())
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def unpack(packed: bytes) -> Mapping[str, Any]:
    """The arrays that `pack` was given."""
    try:
        return dict(np.load(io.BytesIO(packed), allow_pickle=False)) if packed else {}
    except (ValueError, BadZipFile):
        raise InputError("A stored point is damaged. Ask for --overwrite to start afresh.") from None


class Frame:
    """Every label that any point has along the dimensions of the kept variables."""

    def __init__(self, keep: tuple[str, ...]) -> None:
        self._keep = keep
        self._dimensions = {dimension for name in keep for dimension in DIMENSIONS[name]}
        self.labels: dict[str, pd.Index] = {}

    def widen(self, coordinates: Mapping[str, Any]) -> None:
        """Add the labels of one point."""
        for dimension in self._dimensions.intersection(coordinates):
            new = _index(dimension, coordinates[dimension])
            known = self.labels.setdefault(dimension, new)
            if not known.equals(new):
                self.labels[dimension] = known.union(new, sort=dimension == "time")

    def shape(self, name: str) -> tuple[int, ...]:
        """The shape of a variable that has room for every label."""
        return tuple(len(self.labels[dimension]) for dimension in DIMENSIONS[name])

    def cells(self, name: str, coordinates: Mapping[str, Any]) -> tuple[Any, ...]:
        """Where one point's variable goes."""
        return np.ix_(*(self.labels[d].get_indexer(_index(d, coordinates[d])) for d in DIMENSIONS[name]))

    def check_size(self, points: int, more_times: int) -> None:
        """Refuse to keep too much, counting `more_times` sample times that are not known yet."""
        sizes = {d: len(labels) + more_times * (d == "time") for d, labels in self.labels.items()}
        each = sum(math.prod(sizes[dimension] for dimension in DIMENSIONS[name]) for name in self._keep)
        if points * each > MOST_KEPT:
            raise InputError(
                f"keep: {', '.join(self._keep)} at {points:,} points is more than {MOST_KEPT:,} numbers. "
                "Keep less, lower frames, or cut the sweep into parts."
            )


def _index(dimension: str, labels: Any) -> pd.Index:
    if dimension != "time":
        return pd.Index(labels)
    # The same moment differs in its last bits between runs of different lengths.
    return pd.Index(np.round(labels, 11 - math.floor(math.log10(labels[-1] or 1))))
