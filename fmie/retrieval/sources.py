"""Read need from plain numbers, a result or a live model.

Results and models are known by their attributes, so that this package imports neither xarray nor Mesa.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from fmie.burrell.inputs import as_numbers
from fmie.results.conditions import CONDITIONS
from fmie.support.arrays import Ints
from fmie.support.errors import InputError, suggestion

if TYPE_CHECKING:
    import pandas as pd

type Need = Any
"""A number, array, Series, DataArray, mapping by name, result or live model."""


def needs(source: Need, at: float | None = None, condition: str = "network") -> pd.Series:
    """Return each memory's need at one moment, by name.

    `source` is a result, read at the sampled time `at` (by default the last); a live model, read now; or
    values that you already have, such as a dict. `condition` is "network" or "baseline".
    """
    import pandas as pd

    if condition not in CONDITIONS:
        raise InputError(f"condition must be 'network' or 'baseline', not {condition!r}.")
    if is_result(source):
        source = _recorded_need(source).sel(condition=condition).isel(time=_frame(source, at))
    elif at is not None:
        raise InputError("at applies only to a result. Advance a live model to the time that you want.")
    elif is_model(source):
        values = source.need if condition == "network" else source.baseline_need
        source = pd.Series(values, index=source.topology.names)
    elif condition != "network":
        raise InputError("condition applies only to a result or a live model.")
    if np.ndim(source) != 1 and not isinstance(source, Mapping):
        raise InputError(f"Give one need for each memory, not values of shape {np.shape(source)}.")
    series = source.to_series() if hasattr(source, "dims") else pd.Series(source)
    if series.index.has_duplicates:
        raise InputError(f"{series.index[series.index.duplicated()][0]!r} is named twice. Give it one need.")
    return pd.Series(checked("need", series), series.index.rename("memory"), name="need")


def labelled_need(source: Need) -> Any:
    """Return all the need in `source`, checked, with whatever labels it has."""
    if is_result(source):
        source = _recorded_need(source)
    elif is_model(source) or isinstance(source, Mapping):
        source = needs(source)
    values = checked("need", source)
    return source.astype(float) if hasattr(source, "loc") else values


def named(values: Any, name: str) -> Any:
    """Keep labelled values from still calling themselves need."""
    if hasattr(type(values), "name"):
        values.name, values.attrs = name, {}
    return values


def checked(name: str, values: Any) -> np.ndarray:
    """Return `values` as floats that are finite and not negative."""
    numbers = as_numbers(name, values)
    bad = ~((numbers >= 0) & (numbers < np.inf))
    if bad.any():
        raise InputError(f"{name} must be finite and not negative; got {numbers[bad][0]:g}.")
    return numbers


def positions(names: pd.Index, wanted: str | Iterable[str], kind: str) -> Ints:
    """Return the place in `names` of one name, or of each of several."""
    wanted = [wanted] if isinstance(wanted, str) else list(wanted)
    found = names.get_indexer(wanted)
    if (found < 0).any():
        unknown = wanted[int(found.argmin())]
        raise InputError(f"There is no {kind} {unknown!r}.{suggestion(str(unknown), map(str, names))}")
    return found


def is_result(source: object) -> bool:
    return hasattr(type(source), "data_vars")


def is_model(source: object) -> bool:
    # Asking the type keeps a model from computing its need, and a Series from looking among its labels.
    return hasattr(type(source), "baseline_need") and hasattr(source, "topology")


def _recorded_need(result: Any) -> Any:
    if "need" not in result:
        raise InputError('This result holds no need. Run the scenario again with "need" in record.')
    return result["need"]


def _frame(result: Any, at: float | None) -> int:
    if at is None:
        return -1
    times = result["time"].values
    nearest = int(np.abs(times - at).argmin())
    if not np.isclose(times[nearest], at, rtol=1e-9, atol=0):
        raise InputError(
            f"The result has no sample at time {at:g}. The nearest is {times[nearest]:.12g}; "
            "change frames or duration to sample other times."
        )
    return nearest
