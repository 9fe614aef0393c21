"""The one table of a result's variables: the name, dimensions and meaning of each.

A recorder adds its rows here and nowhere else. Tables, sweeps and the NetCDF file go by the dimensions.
A variable whose name ends in `_sem` is a standard error over replicates.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

COORDINATES = ("condition", "time", "memory", "replicate")
"""The dimensions that have labels. Along any other, such as `link`, a position means nothing."""


class Variable(NamedTuple):
    """A row of the table."""

    dimensions: tuple[str, ...]
    meaning: str
    record: str = ""
    """The word that the scenario's `record` must hold for a run to have this variable, if any."""
    single_use: bool = False
    """Whether only a run that follows the arrival of a single use has it."""
    closed: bool = False
    """Whether only a run whose uses follow need has it."""


_GRID = ("condition", "time", "memory")
_TIME, _MEMORY, _REPLICATE, _CONDITION = ("time",), ("memory",), ("replicate",), ("condition",)
_LINK, _USE, _EVENT, _BINS = ("link",), ("use",), ("event",), ("condition", "bin")
_FINAL = ("final_link",)
_BY_RUN, _DISTANCE, _EACH = ("condition", "replicate"), ("distance",), ("replicate", "memory")


def _score(name: str, meaning: str) -> dict[str, Variable]:
    ends = {"": "", "_low": "; lower 95% limit", "_high": "; upper 95% limit"}
    return {name + end: Variable(_CONDITION, meaning + more, "scores") for end, more in ends.items()}


VARIABLES: dict[str, Variable] = {
    "need": Variable(_GRID, "mean need, in expected uses per time unit", "need"),
    "need_sem": Variable(_GRID, "standard error of need", "need"),
    "difference_sem": Variable(_GRID[1:], "standard error of the paired difference in need", "need"),
    "age": Variable(_GRID, "mean time since last use", "age"),
    "age_sem": Variable(_GRID, "standard error of age", "age"),
    "agreement": Variable(_TIME, "mean share of memories that hold the freshest value in their component"),
    "agreement_sem": Variable(_TIME, "standard error of agreement"),
    "need_ratio_course": Variable(_TIME, "need over the baseline's, mean over memories", "need"),
    "need_ratio_course_sem": Variable(_TIME, "standard error of need_ratio_course", "need"),
    "age_course": Variable(_TIME, "time since last use, mean over memories", "age"),
    "age_course_sem": Variable(_TIME, "standard error of age_course", "age"),
    "consensus_time": Variable(
        _REPLICATE, "first time, from 0 and the last use on, that each component holds one value"
    ),
    "meetings": Variable(_REPLICATE, "meetings held"),
    "run_need": Variable(_BY_RUN, "need, mean over memories and frames", "need"),
    "run_need_ratio": Variable(_REPLICATE, "need over the baseline's, mean over memories and frames", "need"),
    "run_age": Variable(_BY_RUN, "time since last use, mean over memories and frames", "age"),
    "run_agreement": Variable(_REPLICATE, "agreement, mean over frames"),
    "run_reached": Variable(_REPLICATE, "share of the other memories that the use reached", single_use=True),
    "run_arrival_time": Variable(_REPLICATE, "mean time at which it first reached them", single_use=True),
    "run_new_links": Variable(_REPLICATE, "links that are there at the end through learning alone"),
    "run_uses": Variable(_BY_RUN, "uses that need caused after time 0", closed=True),
    "run_late_rate": Variable(_BY_RUN, "their number per time unit in the last quarter", closed=True),
    "final_age": Variable(_EACH, "time since last use at the end", "final_age"),
    "arrivals": Variable(_EACH, "when the use first arrived, or infinity if it did not", "arrivals", True),
    "pagerank": Variable(_MEMORY, "PageRank in the starting graph"),
    "prior_weight": Variable(_MEMORY, "share of the weights, in a run whose memory.prior gives them"),
    "desirability": Variable(_MEMORY, "d in the meeting rates of replicate 0"),
    "component": Variable(_MEMORY, "component of the starting graph"),
    "end_component": Variable(
        _MEMORY, "component at the end, with interventions or (of replicate 0) learning"
    ),
    "arrival_time": Variable(
        _MEMORY, "mean time at which the use first arrived, where it did", single_use=True
    ),
    "arrival_sem": Variable(_MEMORY, "standard error of arrival_time", single_use=True),
    "reached": Variable(_MEMORY, "share of replicates in which the use arrived", single_use=True),
    "peak_time": Variable(_MEMORY, "when need over the baseline's peaked in the even replicates", "need"),
    "peak_ratio": Variable(_MEMORY, "need over the baseline's at peak_time, in the odd replicates", "need"),
    "peak_ratio_sem": Variable(_MEMORY, "standard error of peak_ratio", "need"),
    "peak_baseline_need": Variable(_MEMORY, "the baseline's need at peak_time", "need"),
    "peak_rank": Variable(
        _MEMORY, "place from 1: the primed first, then by peak in the even replicates", "need"
    ),
    "peak_horizon": Variable((), "the last time at which peaks were looked for", "need"),
    "control_ratio": Variable(_MEMORY, "need over the baseline's at peak_time, after unrelated uses", "need"),
    "control_ratio_sem": Variable(_MEMORY, "standard error of control_ratio", "need"),
    "primed": Variable(_MEMORY, "1 if peak_ratio is clearly above control_ratio", "need"),
    "distance_peak_time": Variable(
        _DISTANCE, "peak_time of all memories 1, 2 and 3 links from a use", "need"
    ),
    "distance_peak_ratio": Variable(_DISTANCE, "their mean need over the baseline's at that time", "need"),
    "distance_peak_ratio_sem": Variable(_DISTANCE, "standard error of distance_peak_ratio", "need"),
    "link_source": Variable(_LINK, "one end of a link of the starting graph, by position in memory"),
    "link_target": Variable(_LINK, "the other end of the link"),
    "link_weight": Variable(_LINK, "weight of the link"),
    "link_rate": Variable(_LINK, "under meetings.matrix, the rate at which the source calls on the target"),
    "link_rate_back": Variable(_LINK, "the rate at which the target calls on the source"),
    "final_link_source": Variable(
        _FINAL, "with learning, one end of a link as replicate 0 ends, by position"
    ),
    "final_link_target": Variable(_FINAL, "the other end; under meetings.matrix, the one called on"),
    "final_link_weight": Variable(_FINAL, "its weight, as meetings use it"),
    "final_link_learned": Variable(_FINAL, "the part of that weight that was learned"),
    "use_memory": Variable(_USE, "the memory used in replicate 0, by position"),
    "use_time": Variable(_USE, "time of the use"),
    "event_time": Variable(_EVENT, "time of a use or an adoption in replicate 0", "events"),
    "event_stamp": Variable(_EVENT, "the last-use time taken", "events"),
    "event_memory": Variable(_EVENT, "the memory that took it, by position", "events"),
    "event_source": Variable(_EVENT, "the memory that gave it, by position, or -1 for a use", "events"),
    **_score("log_loss", "log loss, bits per use"),
    **_score("log_loss_gain", "bits per use saved over: baseline"),
    **_score("log_loss_gain_control", "bits per use saved over: the network on shuffled uses"),
    **_score("hit_rate", "share of the top picks that were used"),
    **_score("hit_rate_gain", "rise in hit rate over: baseline"),
    "calibration_count": Variable(_BINS, "predictions in the bin", "scores"),
    "calibration_predicted": Variable(_BINS, "mean predicted chance of use", "scores"),
    "calibration_observed": Variable(_BINS, "share that were used", "scores"),
    "score_window": Variable((), "length of a scored window", "scores"),
    "score_windows": Variable((), "windows scored", "scores"),
    "score_top": Variable((), "memories picked in each window for the hit rate", "scores"),
    "score_uses": Variable((), "uses scored, at most one per memory and window", "scores"),
}


def labelled(arrays: Mapping[str, Any]) -> dict[str, tuple[tuple[str, ...], Any, dict[str, str]]]:
    """Arrays by name, each with its dimensions and meaning, as `xarray.Dataset` takes them."""
    return {
        name: (VARIABLES[name].dimensions, values, {"long_name": VARIABLES[name].meaning})
        for name, values in arrays.items()
    }


def names_along(*dimensions: str) -> list[str]:
    """The variables that have exactly these dimensions, in the table's order."""
    return [name for name, variable in VARIABLES.items() if variable.dimensions == dimensions]


LATE_SHARE = 0.25
"""The last part of a run, over which `run_late_rate` is taken."""
