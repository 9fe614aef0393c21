"""The exact values that apply to a result, and how the simulation stands beside them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import xarray as xr
from scipy import sparse

from fmie.process.rates import meeting_rates
from fmie.process.setup import Setup
from fmie.process.weights import shaped_weights
from fmie.results.estimates import mean_and_error
from fmie.results.provenance import check_whole, scenario_of
from fmie.support.errors import InputError
from fmie.support.wording import counted, estimate, named, number, share
from fmie.theory import exact
from fmie.theory.limits import UNASKED, TooLargeError
from fmie.theory.system import COPYING, SPREADING, System
from fmie.topology import Topology

_MOST_LINKS = 200_000
_MOST_MEMORIES = 5_000
# A run has forgotten its start, to about 1%, once it is this many times as long as the oldest mean state.
_SETTLED = 5


def predictions(result: xr.Dataset) -> xr.Dataset:
    """The exact values that hold for a result and take a moment at most; possibly none.

    Parameters
    ----------
    result : xarray.Dataset
        From `fmie.run`.

    Returns
    -------
    xarray.Dataset
        `consensus_time` and `arrival_time` (memory) for a single use under min or pull, if every replicate
        reached consensus; `win_probability` of a single use under voter; `age` (time, memory) of the network
        under voter, average or token; `long_run_age` (memory) under steady uses, if the run is long enough to
        get there; and `spectral_gap` of a connected graph.

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"duration": 100, "replicates": 20, "record": []}))
    >>> sorted(fmie.theory.predictions(result))
    ['arrival_time', 'consensus_time', 'spectral_gap']
    """
    check_whole(result, some_times=True)
    found = xr.Dataset()
    if system := _quick_system(result, result.sizes.get("memory", 0), result.sizes.get("link", 0)):
        for find in (_spread, _win, _age, _long_run, _gap):
            with suppress(InputError):
                found.update(find(system, result))
    return found


def exact_consensus_time(setup: Setup) -> float | None:
    """The mean consensus time of a run, if it is known and takes a moment at most. Made for sweeps."""
    meetings, topology = setup.scenario.meetings, setup.topology
    if not (setup.has_single_use and meetings.rule in SPREADING and setup.pace.rate > 0):
        return None
    if not _quick_system(setup, len(topology), topology.link_count):
        return None
    used, time = setup.given.memory[0], setup.given.time[0]
    if setup.has_matrix:
        wait = _wait(topology.links, topology, meetings.rule, used)
        return max(time, 0) + wait if np.isfinite(wait) else None
    shape = meetings.power, meetings.balance, meetings.normalize
    wait = _wait_at_rate_one(topology, setup.desirability.tobytes(), shape, meetings.rule, used)
    return max(time, 0) + wait / setup.pace.rate if np.isfinite(wait) else None


@lru_cache(maxsize=16)
def _wait_at_rate_one(
    topology: Topology, desirability: bytes, shape: tuple[float, float, bool], rule: str, used: int
) -> float:
    power, balance, normalize = shape
    rates = meeting_rates(
        shaped_weights(topology.connectivity, power, balance), np.frombuffer(desirability), 1, normalize
    )
    rates.eliminate_zeros()
    return _wait(rates, topology, rule, used)


def _wait(rates: sparse.csr_array, topology: Topology, rule: Any, used: int) -> float:
    system = System(rates, topology.component, range(len(topology)), rule, limits=UNASKED)
    try:
        return exact.spread(system, used)[0]
    except TooLargeError:
        return np.nan


def theory_sentences(result: xr.Dataset) -> list[str]:
    """Sentences that set the values of `predictions` beside the simulated ones.

    Parameters
    ----------
    result : xarray.Dataset
        A whole result of `fmie.run`.

    Returns
    -------
    list of str

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"duration": 100, "replicates": 20, "record": []}))
    >>> fmie.theory.theory_sentences(result)
    ['Exact theory gives a mean consensus time of ...; the simulation gave ... ± ...']
    """
    check_whole(result)
    return list(_sentences(result, predictions(result)))


def _quick_system(source: Any, memories: int, links: int) -> System | None:
    if memories <= _MOST_MEMORIES and links <= _MOST_LINKS:
        with suppress(InputError):
            return replace(System.of(source), limits=UNASKED)
    return None


def _spread(system: System, result: xr.Dataset) -> dict[str, Any]:
    """The mean of runs that were cut short would be too early to compare."""
    if not np.isfinite(result["consensus_time"].values).all():
        return {}
    last, arrival = exact.spread(system)
    return {
        "consensus_time": last,
        "arrival_time": system.by_memory(np.where(np.isinf(arrival), np.nan, arrival)),
    }


def _win(system: System, result: xr.Dataset) -> dict[str, Any]:
    system.rule_among(COPYING)
    return {"win_probability": exact.voter_odds(system).values[system.scheduled("").single_use()[0]]}


def _age(system: System, result: xr.Dataset) -> dict[str, Any]:
    return {"age": exact.mean_age(system)} if "age" in result else {}


def _long_run(system: System, result: xr.Dataset) -> dict[str, Any]:
    schedule = system.scheduled("")
    until, end = schedule.scenario.uses.until, schedule.times[-1]
    if "age" not in result or (until is not None and until < end):
        return {}
    ages = exact.long_run_age(system)
    undisturbed = end - schedule.given.time.max(initial=0)
    return {"long_run_age": ages} if undisturbed >= _SETTLED * ages.values.max() else {}


def _gap(system: System, result: xr.Dataset) -> dict[str, Any]:
    gap = exact.spectral_gap(system)
    return {"spectral_gap": gap} if gap > 0 else {}


def _sentences(result: xr.Dataset, known: xr.Dataset) -> Iterator[str]:
    replicates = result.sizes["replicate"]
    times = result["consensus_time"].values
    in_pieces = bool(result["component"].values.any())
    simulation = "the simulation" if replicates > 1 else "the one replicate"
    if "consensus_time" in known and _has_company(result):
        yield (
            f"Exact theory gives a mean consensus time of {float(known['consensus_time']):,.5g}"
            f"{' within the component of the use' * in_pieces}; "
            f"{simulation} gave {estimate(*mean_and_error(times))}."
        )
    if "win_probability" in known and _has_company(result):
        chance = share(float(known["win_probability"]))
        text = f"In exact theory the use wins{' its component' * in_pieces} with probability {chance}"
        if "age" in result and np.isfinite(times).all():
            yield f"{text}; it won in {_wins(result):,} of {counted(replicates, 'replicate')}."
        else:
            yield f"{text}."
    if "long_run_age" in known:
        last = result[["age", "age_sem"]].sel(condition="network").isel(time=-1)
        # The mean of the errors is the most that the error of the mean can be.
        simulated = estimate(last["age"].values.mean(), last["age_sem"].values.mean())
        yield (
            f"Exact theory gives a long-run last-use state of {float(known['long_run_age'].mean()):,.5g} "
            f"on average; {simulation} ended at {simulated.replace('±', '± at most')}."
        )
    elif "age" in known and result.sizes["use"]:
        yield _on_the_path(result, known, simulation)
    if "spectral_gap" in known and "age" in known:
        yield f"The spectral gap of the meeting rates is {number(float(known['spectral_gap']))}."


def _has_company(result: xr.Dataset) -> bool:
    """Whether the one used memory has any other to agree with."""
    component = result["component"].values
    return bool(np.count_nonzero(component == component[int(result["use_memory"][0])]) > 1)


def _on_the_path(result: xr.Dataset, known: xr.Dataset, simulation: str) -> str:
    """One memory, while it differs from the rest: their mean would only show that a sum is conserved."""
    times, used = result["time"].values, int(result["use_memory"][0])
    wait = 1 / float(known["spectral_gap"]) if "spectral_gap" in known else times[-1] / 2
    frame = min(int(times.searchsorted(max(float(result["use_time"][0]), 0) + wait)), len(times) - 1)
    age, error = (float(result[name].sel(condition="network")[frame, used]) for name in ("age", "age_sem"))
    return (
        f"Exact theory gives {named([result.indexes['memory'][used]])} a mean last-use state of "
        f"{float(known['age'][frame, used]):,.5g} at time {number(times[frame])}; "
        f"{simulation} gave {estimate(age, error)}."
    )


def _wins(result: xr.Dataset) -> int:
    """In consensus a memory holds either the use or its creation, so its mean state counts the wins."""
    used, time = int(result["use_memory"][0]), float(result["use_time"][0])
    since_use = float(result["time"][-1]) - time
    head_start = time + (scenario_of(result).memory.age or 0)
    age = float(result["age"].sel(condition="network")[-1, used])
    return round(result.sizes["replicate"] * (1 - (age - since_use) / head_start))
