"""What a run will cost, and the refusal of one that cannot fit in memory or finish."""

import numpy as np
import psutil

from fmie.burrell import reading_seconds
from fmie.experiment.priming.times import peak_times
from fmie.prediction.windows import check_scored_run
from fmie.process.rates import MOST_MEETINGS
from fmie.process.setup import Setup
from fmie.process.sources.counts import expected_uses
from fmie.scenario.rules import properties_of
from fmie.support.arrays import Floats
from fmie.support.errors import InputError

MOST_STEPS = 1e13
"""About a day of one core's work. A step is a meeting; a use or a recorded value counts as several."""
MOST_NEED_HOURS = 24
HUGE_HISTORY, MOST_HUGE_HOURS = 100_000, 1
"""Histories with more uses than any real one are given less time, as they come of a mistake in the scale."""
SINGLE_PRECISION_ABOVE = 20_000_000
"""Frames × memories above which a lone replicate is stored in single precision."""
_STEPS_PER_USE = _STEPS_PER_NEED = 5
_STEPS_PER_NEEDED_USE = 10_000
_STEPS_PER_REPLICATE = 500
_BYTES_PER_USE = 40
_BYTES_PER_REPLICATE = 100
_BYTES_PER_PEAK_TIME = 40
"""For each memory: the baseline, and a sum and a square for each half of the replicates."""


def value_type(setup: Setup) -> type:
    """The precision in which need and age are stored."""
    huge = setup.scenario.frames * len(setup.b) > SINGLE_PRECISION_ABOVE
    return np.float32 if huge and setup.scenario.replicates == 1 else np.float64


def expected_meetings(setup: Setup) -> float:
    """In one replicate, on the starting graph and with half of all that it may learn."""
    exposure, rate, since = 0.0, setup.pace.rate, 0.0
    for change in sorted(setup.scenario.interventions, key=lambda change: change.time):
        if change.time < setup.duration:
            exposure += rate * (change.time - since)
            rate, since = setup.pace.rate_after(change, rate), change.time
    calls = setup.pace.calls
    if setup.scenario.meetings.learning:  # each use ends one lesson and begins the next
        calls += float(_uses_by_memory(setup) @ setup.desirability) * setup.pace.step / setup.pace.unit
    return (exposure + rate * (setup.duration - since)) * calls


def expected_events(setup: Setup) -> float:
    """Roughly the most uses and adoptions that one replicate logs."""
    uses = expected_uses(setup)
    return uses + min(expected_meetings(setup), uses * len(setup.b))


def by_replicate(setup: Setup) -> list[str]:
    """The words of `record` that keep a number for each replicate and memory."""
    return [word for word in ("final_age", "arrivals") if word in setup.scenario.record]


def by_replicate_bytes(setup: Setup) -> int:
    """The size of those variables."""
    return 8 * len(by_replicate(setup)) * setup.scenario.replicates * len(setup.b)


def result_bytes(setup: Setup) -> int:
    """The size of the arrays over time and memory, which are most of any large result."""
    scenario = setup.scenario
    need, age = ("need" in scenario.record), ("age" in scenario.record)
    arrays = 2 * (need + age) if scenario.replicates == 1 else 5 * need + 4 * age
    return np.dtype(value_type(setup)).itemsize * arrays * scenario.frames * len(
        setup.b
    ) + by_replicate_bytes(setup)


def check_limits(setup: Setup) -> None:
    """Raise InputError, with the estimate and the key to change, if the run is beyond this machine."""
    check_scored_run(setup)
    scenario, memories = setup.scenario, len(setup.b)
    replicates, uses, meetings = scenario.replicates, expected_uses(setup), expected_meetings(setup)
    fewer_uses = (
        "Lower duration, memory.age or the environment's rate (raise memory.b, or lower uses.walk_rate)"
    )

    recorded = len({"need", "age"} & set(scenario.record))
    arrays = 2 * recorded * (2 if replicates > 1 else 1)
    peak_bytes = _BYTES_PER_PEAK_TIME * len(peak_times(setup)) * memories
    _refuse_above(
        psutil.virtual_memory().total / 1e9,
        "needs about {:,.3g} GB of memory, and this machine has {:,.3g} GB",
        {
            "Lower frames": scenario.frames
            * (arrays * memories * np.dtype(value_type(setup)).itemsize + 32)
            / 1e9,
            "Lower replicates": replicates * _BYTES_PER_REPLICATE / 1e9,
            "Lower replicates, or leave 'final_age' and 'arrivals' out of record": by_replicate_bytes(setup)
            / 1e9,
            "Use memories at fewer moments, or leave 'need' out of record": peak_bytes / 1e9,
            fewer_uses: uses * _BYTES_PER_USE / 1e9,
        },
    )
    pace = "the rates of meetings.matrix" if setup.has_matrix else "meetings.rate"
    slower = f"Lower {pace}{', meetings.learning' * bool(scenario.meetings.learning)} or duration"
    _refuse_above(MOST_MEETINGS, "holds about {:.1e} meetings, and the limit is {:.0e}", {slower: meetings})

    if properties_of(scenario.meetings.rule).rests_at_consensus:
        # Meetings are only counted during consensus, but each use must first cross its component.
        sizes = np.bincount(setup.topology.component)
        meetings = min(meetings, uses * float(sizes @ (sizes - 1.0)) / memories)
    elif scenario.stop_at_consensus:
        meetings = min(meetings, memories)
    values = scenario.frames * (recorded + _STEPS_PER_NEED * ("need" in scenario.record)) * memories
    also = ", or replicates" if replicates > 1 else ""
    _refuse_above(
        MOST_STEPS,
        "takes at least {:.1e} steps, and the limit is {:.0e}, about a day's work",
        {
            slower + also: replicates * meetings,
            fewer_uses + also: replicates
            * uses
            * (_STEPS_PER_NEEDED_USE if setup.is_closed else _STEPS_PER_USE),
            "Lower replicates or frames": replicates * (values + _STEPS_PER_REPLICATE),
        },
    )
    if passes := ("need" in scenario.record) + 2 * ("scores" in scenario.record):  # scores have a control
        _check_need(setup, passes, fewer_uses + also)


def _check_need(setup: Setup, passes: int, remedy: str) -> None:
    uses, scenario = _uses_by_memory(setup), setup.scenario
    revivals = min(expected_events(setup) - uses.sum(), 2 * expected_meetings(setup)) / len(uses)
    baselines = 1 if setup.shares_uses else scenario.replicates
    networks = 1 if setup.has_single_use else scenario.replicates

    def hours(uses: Floats) -> float:
        reading = scenario.frames, setup.age + setup.duration, setup.prior
        as_uses = revivals if scenario.meetings.adoption == "use" else 0
        network = reading_seconds(uses + as_uses, revivals - as_uses, *reading)
        return passes * (networks * network + baselines * reading_seconds(uses, 0, *reading)) / 3600

    remedy += "; or leave 'need' and 'scores' out of record"
    slow = "takes about {:,.1f} hours of one core to compute need"
    _refuse_above(MOST_NEED_HOURS, slow + ", and the limit is {:g}", {remedy: hours(uses)})
    if len(huge := uses[uses > HUGE_HISTORY]):
        complaint = (
            slow
            + f" for memories that are used over {HUGE_HISTORY:,} times, and the limit for those is {{:g}}"
        )
        _refuse_above(MOST_HUGE_HOURS, complaint, {remedy: hours(huge)})


def _uses_by_memory(setup: Setup) -> Floats:
    """In one replicate."""
    given = np.bincount(setup.given.memory, minlength=len(setup.b))
    shares = setup.topology.pagerank if setup.scenario.uses.environment == "walk" else 1 / setup.b
    return given + (expected_uses(setup) - given.sum()) * shares / shares.sum()


def _refuse_above(limit: float, complaint: str, costs: dict[str, float]) -> None:
    """`costs` holds the parts of the cost, each under its remedy."""
    total = sum(costs.values())
    if not total <= limit:
        raise InputError(f"This run {complaint.format(total, limit)}. {max(costs, key=costs.__getitem__)}.")
