"""Means of the meeting process, computed without simulating it.

Memory i calls on memory j at rate N[i, j], so a pair meets at ν = N + Nᵀ. Under min and pull the results
follow a growing set (growth.py), and under voter, average and token a linear equation (linear.py).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from scipy import sparse

from fmie.support.arrays import Floats
from fmie.support.errors import InputError
from fmie.theory import growth, linear
from fmie.theory.ages import mean_ages
from fmie.theory.system import LINEAR, SPREADING, System


def pair_rates(source: Any) -> sparse.csr_array:
    """ν, the symmetric matrix of the rates at which pairs meet.

    Parameters
    ----------
    source : scenario, result or matrix
        A scenario in any form, a result of `fmie.run`, or the square matrix N of the rates at which rows call
        on columns, whose memories are named by position.

    Returns
    -------
    scipy.sparse.csr_array

    Examples
    --------
    >>> from fmie.theory import pair_rates
    >>> pair_rates([[0, 1], [2, 0]]).toarray().tolist()
    [[0.0, 3.0], [3.0, 0.0]]
    """
    return System.of(source).pair_rates


def consensus_time(source: Any, start: str | int | None = None, *, rule: str | None = None) -> float:
    """The mean time by which one use has reached its whole component, under min or pull.

    Parameters
    ----------
    source : scenario, result or matrix
        A scenario in any form, a result of `fmie.run`, or the square matrix N of the rates at which rows call
        on columns, whose memories are named by position.
    start : str or int, optional
        The memory that is used, at time 0. By default the use is the scenario's own.
    rule : str, optional
        Replaces the scenario's.

    Returns
    -------
    float
        Infinite if it never does.

    Examples
    --------
    >>> from fmie.theory import consensus_time
    >>> consensus_time([[0, 1], [1, 0]], start=0)  # the pair meets at rate 2
    0.5
    """
    return spread(System.of(source, rule), start)[0]


def arrival_times(source: Any, start: str | int | None = None, *, rule: str | None = None) -> xr.DataArray:
    """The mean time at which one use reaches each memory, under min or pull.

    Parameters
    ----------
    source : scenario, result or matrix
        A scenario in any form, a result of `fmie.run`, or the square matrix N of the rates at which rows call
        on columns, whose memories are named by position.
    start : str or int, optional
        The memory that is used, at time 0. By default the use is the scenario's own.
    rule : str, optional
        Replaces the scenario's.

    Returns
    -------
    xarray.DataArray
        By memory; infinite where it never does.

    Examples
    --------
    >>> from fmie.theory import arrival_times
    >>> arrival_times("priming").idxmin().item()
    'dog'
    """
    system = System.of(source, rule)
    return system.by_memory(spread(system, start)[1])


def spread(system: System, start: str | int | None = None) -> tuple[float, Floats]:
    """The mean time at which one use has reached its whole component, and each memory."""
    informing = system.copying(system.rule_among(SPREADING)).T.tocsr()
    if start is None:
        used, time = system.scheduled("Name the used memory with `start`.").single_use()
    else:
        used, time = system.position(start), 0.0
    last, arrival = growth.spread_times(informing, used, system.limits.sets)
    if np.isinf(arrival[system.component == system.component[used]]).any():
        last = np.inf
    # Meetings begin at time 0, however early the use.
    arrival += max(time, 0)
    arrival[used] = time
    return last + max(time, 0), arrival


def long_run_age(source: Any, use_rates: Any = None, *, rule: str | None = None) -> xr.DataArray:
    """Each memory's mean last-use state in the long run under steady uses, for any built-in rule.

    Parameters
    ----------
    source : scenario, result or matrix
        A scenario in any form, a result of `fmie.run`, or the square matrix N of the rates at which rows call
        on columns, whose memories are named by position.
    use_rates : float, array or dict, optional
        For all memories, for each, or by name (0 for the rest). By default those of the scenario's `steady`
        environment.
    rule : str, optional
        Replaces the scenario's.

    Returns
    -------
    xarray.DataArray
        By memory.

    Examples
    --------
    >>> from fmie.theory import long_run_age
    >>> long_run_age([[0, 1], [1, 0]], use_rates={0: 1}).values
    array([1. , 1.5])
    """
    system = System.of(source, rule)
    rule = system.rule_among((*SPREADING, *LINEAR))
    if use_rates is None:
        use_rates = system.scheduled("Give `use_rates`.").use_rates()
        if not use_rates.any():
            raise InputError(
                "This scenario has no steady uses. Set uses.environment to 'steady', or give `use_rates`."
            )
    rates = _for_each_memory(system, use_rates, "use_rates")
    if (rates < 0).any():
        raise InputError("use_rates must not be negative.")
    if rule in SPREADING:
        return system.by_memory(growth.lifetimes(system.copying(rule), rates, system.limits.sets))
    return system.by_memory(linear.resting_ages(system.copying(rule), rates, system.limits.factored))


def voter_odds(source: Any) -> xr.DataArray:
    """Under the voter rule, the probability that each memory's present value takes over its component.

    Parameters
    ----------
    source : scenario, result or matrix
        A scenario in any form, a result of `fmie.run`, or the square matrix N of the rates at which rows call
        on columns, whose memories are named by position.

    Returns
    -------
    xarray.DataArray
        By memory.

    Examples
    --------
    >>> from fmie.theory import voter_odds
    >>> voter_odds([[0, 3], [1, 0]]).values
    array([0.25, 0.75])
    """
    system = System.of(source)
    if (d := system.desirability) is not None:
        return system.by_memory(d / np.bincount(system.component, d)[system.component])
    return system.by_memory(linear.winning_odds(system.rates, system.component, system.limits.factored))


def mean_path(source: Any, values: Any, times: Any, *, rule: str | None = None) -> xr.DataArray:
    """The mean, at each time, of values that only meetings change, under average, voter or token.

    Under average, which is the rule for a bare matrix, the path is exp(−t·L/2)·values, with L the
    Laplacian of ν.

    Parameters
    ----------
    source : scenario, result or matrix
        A scenario in any form, a result of `fmie.run`, or the square matrix N of the rates at which rows call
        on columns, whose memories are named by position.
    values : array or dict
        At time 0: one for each memory, or by name (0 for the rest).
    times : array
        Ascending, from 0 on.
    rule : str, optional
        Replaces the scenario's.

    Returns
    -------
    xarray.DataArray
        By time and memory.

    Examples
    --------
    >>> from fmie.theory import mean_path
    >>> mean_path([[0, 1], [1, 0]], values=[1, 0], times=[0, 10]).values.round(3).tolist()
    [[1.0, 0.0], [0.5, 0.5]]
    """
    system = System.of(source, rule)
    generator = -linear.laplacian(system.copying(system.rule_among(LINEAR, default="average")))
    state, times = _for_each_memory(system, values, "values"), _times(times)
    steps = np.diff(times, prepend=0)
    flow = linear.Flow(generator, steps, system.limits.path)
    return system.by_memory([state := flow.advance(state, step) for step in steps], times)


def mean_age(source: Any, times: Any = None, *, rule: str | None = None) -> xr.DataArray:
    """The network's mean last-use state over time, under voter, average or token.

    Parameters
    ----------
    source : scenario or result
        Its uses may come from a script, a log and the `steady` environment.
    times : array, optional
        Ascending, from 0 on; by default the frames.
    rule : str, optional
        Replaces the scenario's.

    Returns
    -------
    xarray.DataArray
        By time and memory.

    Examples
    --------
    >>> from fmie.theory import mean_age
    >>> mean_age("priming", [0], rule="voter").sel(memory=["dog", "cat"]).values.tolist()
    [[0.0, 100.0]]
    """
    system = System.of(source, rule)
    schedule = system.scheduled("Give a scenario, or use mean_path.")
    times = schedule.times if times is None else _times(times)
    return system.by_memory(
        mean_ages(system.copying(system.rule_among(LINEAR)), schedule, times, system.limits.path), times
    )


def spectral_gap(source: Any) -> float:
    """The second smallest eigenvalue of the Laplacian of ν; 0 unless the graph is connected.

    A token forgets its start at this rate, and the mean under average flattens at half of it.

    Parameters
    ----------
    source : scenario, result or matrix
        A scenario in any form, a result of `fmie.run`, or the square matrix N of the rates at which rows call
        on columns, whose memories are named by position.

    Returns
    -------
    float

    Examples
    --------
    >>> from fmie.theory import spectral_gap
    >>> round(spectral_gap([[0, 1], [1, 0]]), 9)
    4.0
    """
    system = System.of(source)
    return linear.gap(system.pair_rates, system.limits.factored)


def _for_each_memory(system: System, given: Any, what: str) -> Floats:
    values = np.zeros(len(system.names))
    places: Any = [system.position(name) for name in given] if isinstance(given, Mapping) else slice(None)
    try:
        values[places] = list(given.values()) if isinstance(given, Mapping) else given
        return np.asarray_chkfinite(values)
    except (TypeError, ValueError):
        raise InputError(
            f"{what} must be a number, one for each of the {len(values):,} memories, or a dict by name."
        ) from None


def _times(given: Any) -> Floats:
    try:
        times = np.atleast_1d(np.asarray_chkfinite(given, dtype=float))
        if times.ndim == 1 and len(times) and (np.diff(times, prepend=0) >= 0).all():
            return times
    except (TypeError, ValueError):
        pass
    raise InputError("times must be finite numbers in ascending order, from 0 on.")
