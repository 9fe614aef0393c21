"""The variables of a result that a sweep can keep whole, and how points of different shapes line up."""

import io
import math
from collections.abc import Iterable, Mapping
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import xarray as xr

from fmie.support.errors import InputError, suggestion

MOST_KEPT = 100_000_000

_PER_CONDITION = ("condition", "time", "memory")
DIMENSIONS = {
    "need": _PER_CONDITION,
    "need_sem": _PER_CONDITION,
    "difference_sem": ("time", "memory"),
    "age": _PER_CONDITION,
    "age_sem": _PER_CONDITION,
    "agreement": ("time",),
    "consensus_time": ("replicate",),
    "meetings": ("replicate",),
    "arrival_time": ("memory",),
    "arrival_sem": ("memory",),
    "reached": ("memory",),
    "pagerank": ("memory",),
    "desirability": ("memory",),
}


def checked_names(keep: str | Iterable[str]) -> tuple[str, ...]:
    names = {name.strip() for text in ([keep] if isinstance(keep, str) else keep) for name in text.split(",")}
    for name in sorted(names - set(DIMENSIONS)):
        raise InputError(
            f"keep: {name!r} is not one of {', '.join(DIMENSIONS)}.{suggestion(name, DIMENSIONS)}"
        )
    return tuple(sorted(names))


def pack(result: xr.Dataset, keep: tuple[str, ...]) -> bytes:
    """The kept variables that this result has, with their coordinates, as plain arrays."""
    arrays: dict[str, Any] = {name: result[name].values for name in keep if name in result}
    if not arrays:
        return b""
    for dimension in {dimension for name in arrays for dimension in DIMENSIONS[name]}:
        arrays[dimension] = np.array(result.indexes[dimension].tolist())
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def unpack(packed: bytes) -> Mapping[str, Any]:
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
        for dimension in self._dimensions.intersection(coordinates):
            new = _index(dimension, coordinates[dimension])
            known = self.labels.setdefault(dimension, new)
            if not known.equals(new):
                self.labels[dimension] = known.union(new, sort=dimension == "time")

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(len(self.labels[dimension]) for dimension in DIMENSIONS[name])

    def cells(self, name: str, coordinates: Mapping[str, Any]) -> tuple[Any, ...]:
        """Where one point's variable goes."""
        return np.ix_(*(self.labels[d].get_indexer(_index(d, coordinates[d])) for d in DIMENSIONS[name]))

    def check_size(self, points: int, more_times: int) -> None:
        sizes = {d: len(labels) + more_times * (d == "time") for d, labels in self.labels.items()}
        if (
            points * sum(math.prod(map(sizes.__getitem__, DIMENSIONS[name])) for name in self._keep)
            > MOST_KEPT
        ):
            raise InputError(
                f"keep: {', '.join(self._keep)} at {points:,} points is more than {MOST_KEPT:,} numbers. "
                "Keep less, lower frames, or cut the sweep into parts."
            )


def _index(dimension: str, labels: Any) -> pd.Index:
    if dimension != "time":
        return pd.Index(labels)
    # The same moment differs in its last bits between runs of different lengths.
    return pd.Index(np.round(labels, 11 - math.floor(math.log10(labels[-1] or 1))))
