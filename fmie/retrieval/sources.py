"""Read need from plain numbers, a result or a live model.

Results and models are known by their attributes, so that this package imports neither xarray nor Mesa.

Need is a rate, so its size depends on the time unit, while the constants of Anderson & Milson's (1989)
equations for behaviour suppose their mean desirability, v/b = 0.02. Need from a run therefore keeps the
run's v and b among its attributes, and enters those equations as need × 0.02 / (v/b).
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from fmie.burrell import DEFAULT_B, DEFAULT_V
from fmie.results.conditions import CONDITIONS
from fmie.support.arrays import Ints
from fmie.support.checks import as_choice, as_numbers
from fmie.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

type Need = Any
"""A number, array, Series, DataArray, mapping by name, result or live model."""

_VARIED = ("memory.v", "memory.b")


def needs(source: Need, at: float | None = None, condition: str = "network") -> pd.Series:
    """Return each memory's need at one moment, by name.

    Parameters
    ----------
    source : result, live model, dict, Series or array
        A live model is read now.
    at : float, optional
        One of a result's sampled times; by default the last.
    condition : {"network", "baseline"}

    Returns
    -------
    pandas.Series

    Examples
    --------
    >>> import fmie
    >>> from fmie.retrieval import needs
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> needs(result, at=2).idxmax()
    'dog'
    """
    import pandas as pd

    as_choice("condition", condition, CONDITIONS)
    prior = prior_of(source)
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
    return named(pd.Series(checked("need", series), series.index.rename("memory")), "need", prior)


def need_scale(source: Need) -> Any:
    """Return 0.02 / (v/b), which turns a run's need into that of the paper's time unit.

    `latency`, `recall_probability`, `search` and `in_context` apply it themselves to a result, a live
    model and labelled need from either. Plain numbers do not say where they came from: multiply them by it
    first.

    Parameters
    ----------
    source : result, live model, or labelled need from one
        Anything else gives 1.

    Returns
    -------
    float
        A DataArray for a sweep that varies v or b.

    Examples
    --------
    >>> import fmie
    >>> from fmie.retrieval import latency, need_scale
    >>> model = fmie.MemoryNetwork({"memory": {"b": 2400}})
    >>> round(need_scale(model), 6)
    24.0
    >>> seconds = latency(model["cat"].need * need_scale(model))
    """
    varied = {
        key.removeprefix("memory."): source[key] for key in _VARIED if key in getattr(source, "coords", ())
    }
    return scale_of_prior(prior_of(source) | varied)


def scale_of_prior(prior: Mapping[str, Any]) -> Any:
    """Return 0.02 / (v/b), with the defaults for whichever of v and b is not given."""
    return (DEFAULT_V / DEFAULT_B) / (prior.get("v", DEFAULT_V) / prior.get("b", DEFAULT_B))


def scaled_need(source: Need) -> Any:
    """Return all the need in `source` in the paper's time unit, with whatever labels it has."""
    return labelled_need(source) * need_scale(source)


def prior_of(source: Need) -> dict[str, float]:
    """The v and b of the run that `source` came from; nothing for plain numbers."""
    attributes = getattr(source, "attrs", {})
    if is_model(source):
        memory = source.settings.memory
    elif is_result(source) and "scenario" in attributes:
        from fmie.results.provenance import scenario_of

        memory = scenario_of(source).memory
    else:
        return {key: attributes[key] for key in ("v", "b") if key in attributes}
    return {"v": memory.v, "b": memory.b}


def labelled_need(source: Need) -> Any:
    """Return all the need in `source`, checked, with whatever labels it has."""
    if is_result(source):
        source = _recorded_need(source)
    elif is_model(source) or isinstance(source, Mapping):
        source = needs(source)
    values = checked("need", source)
    return source.astype(float) if hasattr(source, "loc") else values


def named(values: Any, name: str, attributes: Mapping[str, float] | None = None) -> Any:
    """Give labelled values a name and attributes of their own, in place of their source's."""
    if hasattr(type(values), "name"):
        values.name, values.attrs = name, dict(attributes or {})
    return values


def checked(name: str, values: Any) -> np.ndarray:
    """Return `values` as floats that are finite and not negative."""
    numbers = as_numbers(name, values)
    bad = ~((numbers >= 0) & (numbers < np.inf))
    if bad.any():
        raise InputError(f"{name} must be finite and not negative; got {numbers[bad][0]:g}.")
    return numbers


def positions(names: pd.Index, wanted: str | Iterable[str], owner: str, kind: str = "memory") -> Ints:
    """Return the place in `names` of one name, or of each of several. An error begins with `owner`."""
    wanted = [wanted] if isinstance(wanted, str) else list(wanted)
    found = names.get_indexer(wanted)
    if len(missed := np.flatnonzero(found < 0)):
        from fmie.tables.names import position

        places = {str(name): place for place, name in enumerate(names)}
        found[missed] = [position(wanted[at], places, owner, kind) for at in missed]
    return found


def is_result(source: object) -> bool:
    """Whether `source` is a Dataset."""
    return hasattr(type(source), "data_vars")


def is_model(source: object) -> bool:
    """Whether `source` is a live model."""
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
