"""Which keys of a scenario cannot act, and why.

Only a choice of kind switches a key off, such as the rule or the environment. A number never does, so that
`meetings.rate = 0` and `meetings.coupling = 0` stay controls that change nothing else.
"""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from fmie.scenario.keys import AS_GIVEN, Keys
from fmie.scenario.rules import properties_of
from fmie.tables.kinds import kind_of
from fmie.tables.options import LogOptions, idle_for_files

type Purpose = Literal["run", "fit", "model"]
"""Only a run is bound by `record`, and a model is not bound by `duration` either."""
type Reasons = Iterator[tuple[str, str]]
"""Dotted keys, each with its reason in the form that `fmie.support.idle` describes."""

ONE_USE_ONLY = "'arrivals' follows a single use, under a rule other than average. Script one use and no other"
_NEED_ONLY = ("meetings.adoption", "meetings.coupling")
_FOR_LISTS = ("where", "group", "repeats", "spellings", "clusters")
_ON_LISTS = {
    "memory": ("v", "b", "alpha", "beta", "age"),
    "meetings": ("per_memory", "power", "balance"),
    "uses": ("lists", *_FOR_LISTS, "sheet", "encoding"),
    "scoring": (),
}
_FIXED_RATES = ("none", "steady", "walk")


def settings_without_object(keys: Keys, purpose: Purpose, own_rule: bool = False) -> dict[str, str]:
    """The keys that adjust a part which this scenario lacks."""
    if keys.uses.lists is not None:
        return dict(_beside_lists(keys, keys.uses.lists))
    reasons = dict(_reading(keys)) | dict(_uses(keys, _end(keys, purpose)))
    reasons |= prefixed(
        "uses", dict.fromkeys(_FOR_LISTS, "it bears on lists, and there are none. Set uses.lists")
    )
    rule = keys.meetings.rule
    if not (own_rule or properties_of(rule).takes_tolerance):
        reasons["meetings.tolerance"] = (
            f"the rule {rule!r} only copies last uses, so they agree exactly or not at all. "
            "Set meetings.rule to 'average'"
        )
    if keys.meetings.per_memory is not None and all(change.rate is None for change in keys.interventions):
        reasons["meetings.normalize"] = (
            "meetings.per_memory fixes the scale of the weights. Set meetings.rate"
        )
    if keys.meetings.matrix is not None:
        reason = "meetings.matrix is used exactly as given. Change the matrix"
        reasons |= prefixed("meetings", dict.fromkeys(AS_GIVEN, reason))
    only_script = purpose == "run" and keys.uses.environment == "none" and keys.uses.log is None
    if only_script and len({use.memory for use in keys.uses.script}) < 2:
        reasons["meetings.learning"] = "links learn from the uses of two memories or more. Add uses"
    return reasons | (dict(_unrecorded(keys)) if purpose == "run" else {})


def events_out_of_time(keys: Keys, purpose: Purpose) -> dict[str, str]:
    """The keys that place something outside the simulated time. What is not settled yet is no bound."""
    uses, age, end = keys.uses, keys.memory.age, _end(keys, purpose)
    late = f"and the run ends at {end:g}. Raise duration"
    reasons = {
        f"interventions.{number}": f"it falls at time {change.time:g}, {late}, set interventions to []"
        for number, change in enumerate(keys.interventions)
        if change.time > end
    }
    if uses.script and (first := min(use.time for use in uses.script)) > end:
        reasons["uses.script"] = f"its first use falls at time {first:g}, {late}"
    if uses.environment != "none" and uses.until is not None and age is not None and uses.until <= -age:
        reasons["uses.environment"] = (
            f"it starts when the memories are created, at time {0 - age:g}, and uses.until stops it at "
            f"{uses.until:g}. Raise uses.until or memory.age"
        )
    if uses.environment != "none" and uses.until is not None and keys.memory.start and uses.until <= 0:
        reasons["uses.environment"] = (
            f"with memory.start it starts at time 0, and uses.until stops it at {uses.until:g}. "
            "Raise uses.until"
        )
    return reasons | (dict(_unrecordable(keys)) if purpose == "run" else {})


def prefixed(section: str, reasons: Mapping[str, str]) -> Reasons:
    """A section's own reasons under their dotted keys."""
    return ((f"{section}.{key}", reason) for key, reason in reasons.items())


def _end(keys: Keys, purpose: Purpose) -> float:
    return math.inf if purpose == "model" or keys.duration is None else keys.duration


def _reading(keys: Keys) -> Reasons:
    topology, matrix = keys.topology, keys.meetings.matrix
    idle = topology.idle(topology.source) if matrix is None else topology.idle_for_rates(matrix)
    yield from prefixed("topology", idle)
    if keys.uses.log is not None:
        yield from prefixed("uses", keys.uses.idle(keys.uses.log))
    else:
        reason = "it says how to read a log, and there is none. Set uses.log"
        yield from prefixed("uses", dict.fromkeys(LogOptions.model_fields, reason))


def _beside_lists(keys: Keys, path: str) -> Reasons:
    yield from prefixed("topology", keys.topology.idle(keys.topology.source))
    yield from prefixed("uses", idle_for_files([kind_of(Path(path))]))
    for name, acting in _ON_LISTS.items():
        others = [key for key, _ in getattr(keys, name) if key not in acting]
        yield from prefixed(name, dict.fromkeys(others, "a fit of uses.lists does not read it"))
    for key in ("duration", "frames", "replicates", "record", "stop_at_consensus", "interventions"):
        yield key, "a fit of uses.lists makes no run"


def _uses(keys: Keys, end: float) -> Reasons:
    uses = keys.uses
    if uses.environment != "walk":
        yield "uses.walk_rate", f"uses.environment is {uses.environment!r}. Set that to 'walk'"
    if uses.environment != "need":
        yield "uses.limit", f"uses.environment is {uses.environment!r}. Set that to 'need'"
    if uses.environment == "none":
        remedy = "Set uses.environment" if uses.log is None else "To cut the log, set uses.end"
        yield "uses.until", f"it stops an environment, and there is none. {remedy}"
    elif uses.until is not None and uses.until > end:
        yield "uses.until", f"the run ends before then, at {end:g}. Raise duration"


def _unrecordable(keys: Keys) -> Reasons:
    uses, start = keys.uses, keys.memory.start
    if "scores" in keys.record and uses.environment == "need":
        yield (
            f"record.{keys.record.index('scores')}",
            "'scores' compare predictions of the same uses, and under uses.environment = 'need' the network "
            "and the baseline each cause their own. Choose another environment",
        )
    given = sum(use.time <= _end(keys, "run") for use in uses.script)
    is_known = uses.log is None and start is None
    many = uses.environment != "none" or given > 1 or (is_known and not given)
    if "arrivals" in keys.record and (many or properties_of(keys.meetings.rule).blends):
        yield f"record.{keys.record.index('arrivals')}", ONE_USE_ONLY


def _unrecorded(keys: Keys) -> Reasons:
    if "scores" in keys.record:
        return
    for key in type(keys.scoring).model_fields:
        yield f"scoring.{key}", "no scores are recorded. Add 'scores' to record"
    if "need" in keys.record or keys.uses.environment == "need":
        return
    need_only = list(_NEED_ONLY)
    if keys.uses.environment in _FIXED_RATES:
        need_only += (
            ["memory.beta"] if keys.meetings.desirability == "decay" else ["memory.alpha", "memory.beta"]
        )
    for key in need_only:
        yield key, "here it bears on need alone, which is not recorded. Add 'need' to record"
