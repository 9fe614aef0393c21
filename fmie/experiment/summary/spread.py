"""What a summary says of last uses: how fresh they were, how far one travelled, and consensus."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from fmie.experiment.summary.setting import mean_of, time_unit, uses_go_on
from fmie.results.estimates import mean_and_error, median_and_interval
from fmie.results.links import ONE_WAY, is_one_way
from fmie.scenario import Scenario
from fmie.support.arrays import Floats
from fmie.support.wording import estimate, number, share


def spread_sentences(result: xr.Dataset, scenario: Scenario) -> Iterator[str]:
    """Where uses go on, the time of consensus tells little more than when the last one fell."""
    ongoing = uses_go_on(scenario)
    if "run_age" in result and (ongoing or "need" not in result):
        yield _freshness(result)
    if "run_reached" in result and result.sizes["memory"] > 1:
        yield _arrival(result)
    if ongoing and "run_agreement" in result:
        held = _mean_share(result["run_agreement"].values)
        yield f"On average over the run, {held} of memories held the freshest value in their component."
    if not ongoing or (result.attrs["shared_uses"] and result["consensus_time"].notnull().all()):
        yield from _consensus(result, scenario)


def _freshness(result: xr.Dataset) -> str:
    network, baseline = result["run_age"].values
    if np.allclose(network, baseline, rtol=1e-9, atol=0):
        return "Meetings left the mean time since last use as it is without them."
    return (
        f"Averaged over memories and frames, the last use lay {mean_of(network)} {time_unit(result)}s back "
        f"with meetings, and {mean_of(baseline)} without."
    )


def _arrival(result: xr.Dataset) -> str:
    """A mean time of arrival is quoted only if the use always arrived, since any other is too early."""
    reached = result["run_reached"].values
    if (reached < 1).any():
        return f"By the end the use had reached {_mean_share(reached)} of the other memories."
    time = mean_of(result["run_arrival_time"].values)
    return f"The use reached every other memory, on average at time {time}."


def _consensus(result: xr.Dataset, scenario: Scenario) -> Iterator[str]:
    times, end = result["consensus_time"].values, number(result["time"].values[-1])
    reached = np.isfinite(times).sum()
    at_start, at_end = (
        int(result.get(name, result["component"]).max()) + 1 for name in ("component", "end_component")
    )
    what = "Consensus" if at_end == 1 else "Consensus within every component"
    # Replicates that have their own uses learn their own links, and the result has those of the first.
    own_links = scenario.meetings.learning > 0 and not result.attrs["shared_uses"] and len(times) > 1
    if own_links and (at_start > 1 or scenario.interventions):
        what = "Consensus within every component"
    if at_end > at_start and not own_links:
        yield f"The interventions split the network into {at_end:,} parts, with no link between them."
    if at_end > at_start or (scenario.interventions and "end_component" not in result):
        what = "Agreement within each connected part"
    if reached == len(times):
        yield f"{what} came at time {mean_of(times)}."
    elif reached:
        yield f"{what} came by time {end} in {reached:,} of {len(times):,} replicates{_median(times)}."
    elif "agreement_sem" in result:
        held = _share(result["agreement"].values[-1], result["agreement_sem"].values[-1])
        yield f"{what} had not come by time {end}, when {held} of memories held the freshest value."
    else:
        yield f"{what} had not come by time {end}."
    if reached < len(times) and is_one_way(result):
        yield ONE_WAY


def _median(times: Floats) -> str:
    median, low, high = median_and_interval(times)
    if np.isnan(high):
        return ""
    return f"; the median time was {number(median)} (95% interval {number(low)} to {number(high)})"


def _mean_share(shares: Floats) -> str:
    return _share(*mean_and_error(shares))


def _share(mean: float, error: float) -> str:
    return f"{estimate(100 * mean, 100 * error)}%" if error > 1e-9 else share(mean)
