"""The public exact results.

Each takes as its `source` a scenario (name, path, dict or Scenario), a result of `fmie.run`, or a square
matrix N, dense or sparse, in which memory i calls on memory j at rate N[i, j]. A pair then meets at
ν = N + Nᵀ, and memories are named by position. `rule` replaces the scenario's.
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
    """ν, the symmetric matrix of the rates at which pairs meet."""
    return System.of(source).pair_rates


def consensus_time(source: Any, start: str | int | None = None, *, rule: str | None = None) -> float:
    """The mean time by which one use has reached its whole component, under min or pull.

    The use is the scenario's own, or else one of the memory `start` at time 0.
    """
    return spread(System.of(source, rule), start)[0]


def arrival_times(source: Any, start: str | int | None = None, *, rule: str | None = None) -> xr.DataArray:
    """The mean time at which that use reaches each memory; infinite if it never does."""
    system = System.of(source, rule)
    return system.by_memory(spread(system, start)[1])


def spread(system: System, start: str | int | None = None) -> tuple[float, Floats]:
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

    `use_rates` is a number, one for each memory, or a dict by name (0 for the rest). By default they are
    those of the scenario's `steady` environment.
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
    """Under the voter rule, the probability that each memory's present value takes over its component."""
    system = System.of(source)
    if (d := system.desirability) is not None:
        return system.by_memory(d / np.bincount(system.component, d)[system.component])
    return system.by_memory(linear.winning_odds(system.rates, system.component, system.limits.factored))


def mean_path(source: Any, values: Any, times: Any, *, rule: str | None = None) -> xr.DataArray:
    """The mean, at each time, of values that only meetings change, under average, voter or token.

    `values` are those at time 0: one for each memory, or a dict by name (0 for the rest). Under average,
    which is the rule for a bare matrix, the path is exp(−t·L/2)·values, with L the Laplacian of ν.
    """
    system = System.of(source, rule)
    generator = -linear.laplacian(system.copying(system.rule_among(("average", "voter", "token"))))
    state, times = _for_each_memory(system, values, "values"), _times(times)
    steps = np.diff(times, prepend=0)
    flow = linear.Flow(generator, steps, system.limits.path)
    return system.by_memory([state := flow.advance(state, step) for step in steps], times)


def mean_age(source: Any, times: Any = None, *, rule: str | None = None) -> xr.DataArray:
    """The network's mean last-use state at the frames or at `times`, under voter, average or token.

    The scenario's uses may come from a script, a log and the `steady` environment.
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
