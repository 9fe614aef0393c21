"""A result in a few plain sentences, for the terminal and the report."""

import json
from collections.abc import Iterator

import numpy as np
import xarray as xr

from fmie.experiment.effects import distance_from_use, mean_ratio, most_affected, most_primed_overall
from fmie.prediction import score_sentences
from fmie.results.conditions import CONDITIONS
from fmie.results.provenance import check_memory_order, scenario_of
from fmie.scenario import Scenario
from fmie.scenario.values import AbsentRule
from fmie.support.wording import counted, estimate, named, number, share
from fmie.theory import theory_sentences

__all__ = ["distance_from_use", "most_affected", "summarize"]

LEAST_PRIMING = 1.005
"""A smaller ratio would print as 1.00."""
MEMORIES_SHOWN = 3
DISTANCES_SHOWN = 3


def summarize(result: xr.Dataset) -> list[str]:
    """What was run, who was primed, by how much and when, and how long consensus took."""
    check_memory_order(result)
    scenario = scenario_of(result)
    sentences = [_setting(result, scenario), *_uses(result, scenario)]
    if _nothing_was_used(result):
        return sentences
    if "need" in result:
        sentences += _priming(result, scenario)
    if "age" in result and _uses_go_on(scenario):
        sentences.append(_freshness(result))
    elif "age" in result and "need" not in result:
        sentences.append(_most_refreshed(result))
    if "arrival_time" in result:
        sentences += _arrival(result)
    if _uses_go_on(scenario):
        sentences.append(_agreement(result))
    if not _uses_go_on(scenario) or (
        result.attrs["shared_uses"] and result["consensus_time"].notnull().all()
    ):
        sentences.append(_consensus(result))
    return [*sentences, *theory_sentences(result), *score_sentences(result)]


def _nothing_was_used(result: xr.Dataset) -> bool:
    return bool(result.attrs["shared_uses"]) and not result.sizes["use"]


def _uses_go_on(scenario: Scenario) -> bool:
    """Then the time of consensus tells little more than when the last use fell."""
    uses = scenario.uses
    stops = uses.until is not None and scenario.duration is not None and uses.until < scenario.duration
    return uses.log is not None or (uses.environment != "none" and not stops)


def _setting(result: xr.Dataset, scenario: Scenario) -> str:
    sizes, rule, end = result.sizes, scenario.meetings.rule, float(result["time"][-1])
    meetings = number(float(result["meetings"].mean()))
    text = (
        f"{counted(sizes['memory'], 'memory', 'memories')} with {counted(sizes['link'], 'link')} ran for "
        f"{_span(result, end)} under the "
        f"{rule if isinstance(rule, str) else AbsentRule.of(rule).name} rule"
    )
    if changes := sorted(change.time for change in scenario.interventions if change.time <= end):
        first = f"{'at' if changes[0] == changes[-1] else 'from'} time {number(changes[0])}"
        text += f", with {counted(len(changes), 'intervention')} {first}"
    if sizes["replicate"] == 1:
        return (
            f"{text}. Meetings: {meetings}. One replicate gives no error bars; raise `replicates` for them."
        )
    return (
        f"{text}. Figures are means ± one standard error over {sizes['replicate']:,} replicates, "
        f"each of about {meetings} meetings."
    )


def _uses(result: xr.Dataset, scenario: Scenario) -> Iterator[str]:
    memories, times = result["use_memory"].values, result["use_time"].values
    used = np.unique(memories)
    if _nothing_was_used(result):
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
    if unmatched := json.loads(result.attrs.get("unmatched", "null")):
        yield (
            f"Left out of the log, since the graph lacks them: {counted(unmatched['uses'], 'use')} of "
            f"{counted(unmatched['names'], 'name')} ({named(unmatched['commonest'], unmatched['names'])})."
        )


def _priming(result: xr.Dataset, scenario: Scenario) -> Iterator[str]:
    # Where random uses go on, the mean curves are flat, and their peaks would be the luckiest noise.
    overall = _uses_go_on(scenario) and not result.attrs["shared_uses"]
    top = (most_primed_overall if overall else most_affected)(result, MEMORIES_SHOWN)
    primed = top[top["ratio"] >= LEAST_PRIMING]
    if primed.empty:
        yield "No memory was primed: none had a need even 0.5% above the baseline without meetings."
        return
    for rank, row in enumerate(primed.itertuples()):
        ratio = estimate(row.ratio, row.ratio_sem)
        when = "over the run" if overall else f"at time {number(row.time)}"
        saved = number(row.baseline_latency_ms - row.latency_ms)
        recall = f"from {share(row.baseline_recall)} to {share(row.recall)}"
        if rank == 0:
            yield (
                f"Most primed was {row.memory!r}: {when} its need was {ratio} times the baseline without "
                f"meetings. That predicts retrieval {saved} ms faster ({number(row.baseline_latency_ms)} to "
                f"{number(row.latency_ms)} ms) and recall up {recall}."
            )
        else:
            yield f"Next was {row.memory!r}: {ratio} times {when}, {saved} ms faster, recall {recall}."
    if _uses_go_on(scenario) or not result.attrs["shared_uses"]:
        typical = mean_ratio(result).mean()
        yield f"Over all memories and times, need averaged {typical:.2f} times the baseline."
    else:
        yield from _by_distance(result)


def _by_distance(result: xr.Dataset) -> Iterator[str]:
    distance = distance_from_use(result)
    for links in range(1, DISTANCES_SHOWN + 1):
        members = np.flatnonzero(distance == links)
        if not len(members):
            return
        ratio = mean_ratio(result, members)
        who = named(result.indexes["memory"][members]) if len(members) <= 2 else f"{len(members):,} memories"
        effect = "no priming"
        if ratio.max() >= LEAST_PRIMING:
            when = number(float(result["time"][ratio.argmax()]))
            need = "need" if len(members) == 1 else "mean need"
            effect = f"{need} peaked at {ratio.max():.2f} times the baseline, at time {when}"
        yield f"{counted(links, 'link')} from a use ({who}): {effect}."


def _freshness(result: xr.Dataset) -> str:
    network, baseline = (result["age"].sel(condition=name).values.mean() for name in CONDITIONS)
    return (
        f"Over all memories and times, the last use lay {_span(result, network)} back with meetings, "
        f"and {number(baseline)} without."
    )


def _most_refreshed(result: xr.Dataset) -> str:
    (row,) = most_affected(result, 1).itertuples()
    if row.age >= row.baseline_age:
        return "Meetings gave no memory a more recent last use."
    error = float(result["age_sem"].sel(condition="network", time=row.time)[row.Index])
    return (
        f"Meetings refreshed {row.memory!r} most: at time {number(row.time)} its last use lay "
        f"{estimate(row.age, error)} back, against {_span(result, row.baseline_age)} without meetings."
    )


def _span(result: xr.Dataset, length: float) -> str:
    return counted(length, result.attrs["time_unit"] or "time unit")


def _arrival(result: xr.Dataset) -> Iterator[str]:
    """Mean arrival is quoted only for memories that were always reached, since any other is biased low."""
    others = np.arange(result.sizes["memory"]) != result["use_memory"].values[0]
    if not others.any():
        return
    reached = result["reached"].values
    always = np.flatnonzero(others & (reached == 1))
    if len(always) < others.sum():
        yield f"By the end the use had reached {share(reached[others].mean())} of the other memories."
        return
    time, error = result["arrival_time"].values, result["arrival_sem"].values
    first, last = (
        f"{result.indexes['memory'][at]!r} (time {estimate(time[at], error[at])})"
        for at in (always[time[always].argmin()], always[time[always].argmax()])
    )
    yield (
        f"The use reached {first}."
        if first == last
        else f"The use arrived soonest at {first}, and latest at {last}."
    )


def _agreement(result: xr.Dataset) -> str:
    held = share(float(result["agreement"].mean()))
    return f"On average over the run, {held} of memories held the freshest value in their component."


def _consensus(result: xr.Dataset) -> str:
    times = result["consensus_time"].values
    reached, total = int(np.isfinite(times).sum()), len(times)
    what = "Consensus" if result["component"].values.max() == 0 else "Consensus within every component"
    if reached == total:
        error = times.std(ddof=1) / np.sqrt(total) if total > 1 else np.nan
        return f"{what} came at time {estimate(times.mean(), error)}."
    end = number(float(result["time"][-1]))
    if not reached:
        held = share(float(result["agreement"][-1]))
        return f"{what} had not come by time {end}, when {held} of memories held the freshest value."
    # The mean of the replicates that finished would be too early; the median is right once most have.
    median = np.median(np.nan_to_num(times, nan=np.inf))
    middle = f"; the median time was {number(median)}" if np.isfinite(median) else ""
    return f"{what} came by time {end} in {reached:,} of {total:,} replicates{middle}."
