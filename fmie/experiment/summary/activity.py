"""What a summary says of a run whose uses follow need: how much activity there was, and if it lasted."""

from collections.abc import Iterator

import xarray as xr

from fmie.experiment.summary.setting import mean_of, time_unit
from fmie.results.variables import LATE_SHARE
from fmie.scenario import Scenario
from fmie.support.wording import number


def runaway_sentence(result: xr.Dataset, scenario: Scenario) -> str:
    """Why the result ends before `duration`."""
    return (
        f"Activity ran away: in some replicate a memory passed uses.limit, {scenario.uses.limit:,} uses. The "
        f"result ends at time {number(result['time'].values[-1])}, the last frame before that, and holds all "
        "replicates up to then. To go further, lower meetings.rate, raise memory.b, or raise uses.limit."
    )


def activity_sentences(result: xr.Dataset, scenario: Scenario) -> Iterator[str]:
    """Counts and rates of use beside the baseline's."""
    end = float(result["time"][-1])
    end = end if scenario.uses.until is None else min(end, scenario.uses.until)
    network, baseline = result["run_uses"].values
    yield (
        f"From time 0 to {number(end)}, need caused {mean_of(network)} uses with meetings, and "
        f"{mean_of(baseline)} in the baseline, which is a run of its own without them."
    )
    network, baseline = result["run_late_rate"].values
    yield (
        f"After time {number((1 - LATE_SHARE) * end)} it caused {mean_of(network)} uses per "
        f"{time_unit(result)} with meetings, and {mean_of(baseline)} without"
        + (
            f"; there was any such use in {(network > 0).sum():,} and {(baseline > 0).sum():,} of the "
            f"{len(network):,} replicates."
            if len(network) > 1
            else "."
        )
    )
