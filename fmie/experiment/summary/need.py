"""What a summary says of need: who was primed, how far need rose, and whether the uses flooded the graph."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from fmie.experiment.effects import distance_from_use, most_affected
from fmie.experiment.priming.limits import FEWEST_REPLICATES, LEAST_RISE
from fmie.experiment.summary.setting import mean_of, uses_go_on
from fmie.scenario import Scenario
from fmie.support.arrays import Ints
from fmie.support.wording import counted, estimate, named, number, share

MEMORIES_SHOWN, NAMES_SHOWN = 3, 10
LARGE_GRAPH = 100
"""From this size on, a rise in most memories is called a flood even where no control was run."""
FLOOD_RISE, FLOOD_SHARE = 1.5, 0.1
"""In a flood, most needs rise to this ratio, and by this share of the rise in direct neighbours."""
LONGEST_LATENCY_MS = 10_000
"""Beyond it, need is too far below its prior mean for the formula of latency to stand for a real time."""


def need_sentences(result: xr.Dataset, scenario: Scenario) -> Iterator[str]:
    """Peaks and priming where the run measured them, and else the mean effect."""
    if "peak_ratio" in result:
        yield from _peaks(result, scenario)
        return
    if "run_need_ratio" in result:
        ratio = mean_of(result["run_need_ratio"].values)
        yield f"Averaged over memories and frames, need was {ratio} times the baseline without meetings."
    if result.attrs["shared_uses"] and not uses_go_on(scenario):
        yield from _flood_at_a_frame(result, scenario)
        if result.sizes["replicate"] < FEWEST_REPLICATES:
            yield (
                "Peaks of need, and who is primed, cannot be told from chance with fewer than "
                f"{FEWEST_REPLICATES} replicates. Set `replicates` to 200 or so."
            )
        elif "run_need_ratio" not in result:
            yield "This result holds no measured peaks of need. Run it again to have them."


def _peaks(result: xr.Dataset, scenario: Scenario) -> Iterator[str]:
    table = most_affected(result, None)
    least = table["ratio"] - 2 * table["ratio_sem"]
    nearest = result["distance_peak_ratio"].values[:1].sum()
    raised, flooded = table[least >= LEAST_RISE], table[least >= _flood_level(nearest)]
    primed = table[table["primed"]] if "primed" in table else table[:0]
    if len(primed):
        yield from _primed(result, primed)
    elif not len(raised):
        yield f"No memory was primed: in none did meetings clearly raise need by {LEAST_RISE - 1:.0%}."
        return
    else:
        tested = "control_ratio" in raised and raised["control_ratio"].notna().any()
        why = (
            "none clearly gained more than from an unrelated use"
            if tested
            else "no other use would be unrelated to those that gained, so there is no control"
        )
        top = next(table.itertuples())
        yield (
            f"No memory can be called primed: {why}. Half of the replicates put {top.memory!r} highest; in "
            f"the other half, its need at time {number(top.time)} was {estimate(top.ratio, top.ratio_sem)} "
            "times the baseline without meetings." + _still_rising(result, top.time)
        )
    if len(primed) < len(flooded) / 2 and len(flooded) > max(len(table) / 2, MEMORIES_SHOWN):
        yield from _flood(
            result,
            scenario,
            f"need rose {FLOOD_RISE - 1:.0%} or more in at least {len(flooded):,} of the "
            f"{len(table):,} memories, and "
            "in most of them nothing shows that it mattered which memory was used",
        )
    yield from _by_distance(result)


def _primed(result: xr.Dataset, primed: pd.DataFrame) -> Iterator[str]:
    yield (
        f"Primed, against the same use of unrelated memories that meet about as often: "
        f"{named(primed['memory'][:NAMES_SHOWN], len(primed))}. Half of the replicates chose these and "
        "the times of their peaks, and the other half gave the figures."
    )
    first, *others = primed[:MEMORIES_SHOWN].itertuples()
    yield (
        f"Most primed was {first.memory!r}: at time {number(first.time)} its need was "
        f"{estimate(first.ratio, first.ratio_sem)} times the baseline without meetings, against "
        f"{_control(first)} after an unrelated use.{_behaviour(first)}{_still_rising(result, first.time)}"
    )
    for row in others:
        yield (
            f"Next was {row.memory!r}: {estimate(row.ratio, row.ratio_sem)} times at time "
            f"{number(row.time)}, against {_control(row)}.{_still_rising(result, row.time)}"
        )


def _behaviour(row: Any) -> str:
    if row.baseline_latency_ms > LONGEST_LATENCY_MS:
        return ""
    return (
        " Over the baseline, that predicts retrieval "
        f"{estimate(row.baseline_latency_ms - row.latency_ms, row.latency_ms_sem)} ms faster (from "
        f"{number(row.baseline_latency_ms)} ms), and recall up from {share(row.baseline_recall)} to "
        f"{estimate(100 * row.recall, 100 * row.recall_sem)}%."
    )


def _control(row: Any) -> str:
    ratio, error = row.control_ratio, row.control_ratio_sem
    if error > ratio:  # a rare but large rise, which few replicates showed
        return f"at most about {number(ratio + 2 * error)}"
    return estimate(ratio, error) if error else "no rise seen"


def _still_rising(result: xr.Dataset, time: float) -> str:
    return " The run ended before that was seen to fall." if time == result["peak_horizon"] else ""


def _by_distance(result: xr.Dataset) -> Iterator[str]:
    distance = distance_from_use(result)
    columns = (result[f"distance_peak_{name}"].values for name in ("time", "ratio", "ratio_sem"))
    for links, (time, ratio, error) in enumerate(zip(*columns, strict=True), 1):
        members = np.flatnonzero(distance == links)
        who = named(result.indexes["memory"][members]) if len(members) <= 2 else f"{len(members):,} memories"
        need = "need" if len(members) == 1 else "mean need"
        verb = "had reached" if time == result["peak_horizon"] else "peaked at"
        effect = f"{need} {verb} {estimate(ratio, error)} times the baseline, at time {number(time)}"
        if ratio - 2 * error <= 1:
            effect = "no clear rise"
        yield f"{counted(links, 'link')} from a use ({who}): {effect}."


def _flood_at_a_frame(result: xr.Dataset, scenario: Scenario) -> Iterator[str]:
    size, (network, baseline) = result.sizes["memory"], result["need"].values
    if size < LARGE_GRAPH or not len(near := _next_to_a_use(result)):
        return
    level = _flood_level((network[:, near] / baseline[:, near]).mean(axis=1).max())
    raised = [np.count_nonzero(need >= level * alone) for need, alone in zip(network, baseline, strict=True)]
    if max(raised) > size / 2:
        time = number(result["time"].values[np.argmax(raised)])
        rise = f"up {FLOOD_RISE - 1:.0%} or more in at least {max(raised):,} of the {size:,} memories"
        yield from _flood(result, scenario, f"at time {time}, need was {rise}")


def _next_to_a_use(result: xr.Dataset) -> Ints:
    """The memories one link from a use, without a search of the whole graph."""
    source, target, used = (result[name].values for name in ("link_source", "link_target", "use_memory"))
    return np.setdiff1d(np.append(target[np.isin(source, used)], source[np.isin(target, used)]), used)


def _flood_level(nearest: float) -> float:
    return max(FLOOD_RISE, 1 + FLOOD_SHARE * (nearest - 1))


def _flood(result: xr.Dataset, scenario: Scenario, evidence: str) -> Iterator[str]:
    yield f"{'The use floods' if result.sizes['use'] == 1 else 'The uses flood'} the graph: {evidence}."
    if (
        result.sizes["memory"] >= LARGE_GRAPH
        and scenario.preset != "words"
        and scenario.meetings.matrix is None
    ):
        yield (
            'On a lexicon, the preset "words" makes priming follow meaning: add `--set preset=words --set '
            "meetings.rate=default`. `fmie probe` measures it for pairs of words, with far less noise."
        )
