"""The opening of a summary: what was run, and what was used."""

import json
from collections.abc import Iterator

import numpy as np
import xarray as xr

from fmie.results.estimates import mean_and_error
from fmie.scenario import Scenario
from fmie.scenario.values import AbsentRule
from fmie.support.arrays import Floats
from fmie.support.wording import counted, estimate, named, number


def setting_sentences(result: xr.Dataset, scenario: Scenario) -> Iterator[str]:
    """The graph, the rule, the replicates, the uses and what was learned."""
    yield _setting(result, scenario)
    yield from _uses(result, scenario)
    if "run_new_links" in result:
        yield _learning(result)


def nothing_was_used(result: xr.Dataset) -> bool:
    """Whether no replicate had any use."""
    return bool(result.attrs["shared_uses"]) and not result.sizes["use"]


def uses_go_on(scenario: Scenario) -> bool:
    """Whether a log or an environment gives uses up to the end."""
    uses = scenario.uses
    stops = uses.until is not None and scenario.duration is not None and uses.until < scenario.duration
    return uses.log is not None or (uses.environment != "none" and not stops)


def time_unit(result: xr.Dataset) -> str:
    """What the result's time counts in."""
    return result.attrs["time_unit"] or "time unit"


def mean_of(values: Floats) -> str:
    """The mean of one value for each replicate, with its standard error if there are several."""
    return estimate(*mean_and_error(values))


def _setting(result: xr.Dataset, scenario: Scenario) -> str:
    sizes, rule, end = result.sizes, scenario.meetings.rule, float(result["time"][-1])
    meetings = mean_of(result["meetings"].values)
    text = (
        f"{counted(sizes['memory'], 'memory', 'memories')} with {counted(sizes['link'], 'link')} ran for "
        f"{counted(end, time_unit(result))} under the "
        f"{rule if isinstance(rule, str) else AbsentRule.of(rule).name} rule"
    )
    if scenario.meetings.matrix is not None:
        text += ", at the rates of the matrix given"
    if changes := sorted(change.time for change in scenario.interventions if change.time <= end):
        first = f"{'at' if changes[0] == changes[-1] else 'from'} time {number(changes[0])}"
        text += f", with {counted(len(changes), 'intervention')} {first}"
    if sizes["replicate"] == 1:
        return (
            f"{text}. Meetings: {meetings}. One replicate gives no error bars: "
            "what follows is its own course. Raise `replicates` for estimates."
        )
    return (
        f"{text}. Figures are means ± one standard error over {sizes['replicate']:,} replicates, "
        f"of {meetings} meetings each."
    )


def _learning(result: xr.Dataset) -> str:
    new = result["run_new_links"].values
    made = counted(int(new[0]), "new link") if np.ptp(new) == 0 else f"{mean_of(new)} new links"
    return f"Links learned from successive uses, which made {made}."


def _uses(result: xr.Dataset, scenario: Scenario) -> Iterator[str]:
    memories, times = result["use_memory"].values, result["use_time"].values
    used = np.unique(memories)
    if nothing_was_used(result):
        yield "No memory was used in that time, so nothing could spread. Uses are given under [uses]."
    elif not result.attrs["shared_uses"]:
        yield (
            f"Each replicate drew its own uses from the {scenario.uses.environment} environment; "
            f"the first had {counted(len(times), 'use')} of {counted(len(used), 'memory', 'memories')}."
        )
    elif len(times) == 1:
        yield f"{named(result.indexes['memory'][used])} was used once, at time {number(times[0])}."
    else:
        who = named(result.indexes["memory"][used]) if len(used) <= 3 else f"{len(used):,} memories"
        first, last = number(times[0]), number(times[-1])
        when = f"at time {first}" if first == last else f"from time {first} to {last}"
        yield f"There were {len(times):,} uses of {who}, {when}."
    if scenario.memory.start is not None:
        yield "memory.start gave last-use states at time 0; each counts as a use that long before."
    if unmatched := json.loads(result.attrs.get("unmatched", "null")):
        yield (
            f"Left out of the log, since the graph lacks them: {counted(unmatched['uses'], 'use')} of "
            f"{counted(unmatched['names'], 'name')} ({named(unmatched['commonest'], unmatched['names'])})."
        )
