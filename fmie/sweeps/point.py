"""What a worker does with the points it is given. It reads and writes no file."""

import pickle
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from fmie.process.setup import Setup, prepare
from fmie.scenario import Scenario
from fmie.scenario.values import GRAPH_FROM_PYTHON
from fmie.support.arrays import Floats
from fmie.support.progress import Progress, no_progress
from fmie.sweeps.kept import needs_courses, pack
from fmie.sweeps.summaries import summarize_point
from fmie.tables.use_log import UseLog
from fmie.topology.topology import Topology

BATCH_SECONDS = 0.2
"""Quick points travel together, for about this long, so that sending them costs little."""


class Inputs(NamedTuple):
    """What neighbouring points share, and so is read and sent once for all of them."""

    topology: Topology
    log: UseLog | None
    rule: str | Callable[..., Any]
    digest: str
    prior_weights: Floats | None = None
    start: Floats | None = None


@dataclass(frozen=True)
class Outcome:
    """What is left of a point once it has run, or failed."""

    summary: dict[str, float] = field(default_factory=dict)
    kept: bytes = b""
    error: str = ""
    seconds: float = 0.0

    @classmethod
    def of_failure(cls, error: BaseException) -> "Outcome":
        """The outcome of a point that raised this error."""
        return cls(error="".join(traceback.format_exception_only(error)).strip())


def with_objects(scenario: Scenario, source: object, rule: object) -> Scenario:
    """The scenario with another graph and rule: to take out what travels as `Inputs`, or put it back."""
    topology = scenario.topology.model_copy(update={"source": source})
    matrix = None if scenario.meetings.matrix is None else GRAPH_FROM_PYTHON
    meetings = scenario.meetings.model_copy(update={"rule": rule, "matrix": matrix})
    return scenario.model_copy(update={"topology": topology, "meetings": meetings})


def run_batch(
    inputs: Inputs | bytes,
    scenarios: list[Scenario],
    keep: tuple[str, ...],
    jobs: int = 1,
    progress: Progress = no_progress,
) -> list[Outcome]:
    """Run points that share their inputs. If they are slower than expected, the rest are left for others."""
    topology, log, rule, _, *tables = _unpickled(inputs) if isinstance(inputs, bytes) else inputs
    done: list[Outcome] = []
    for scenario in scenarios:
        setup = prepare(with_objects(scenario, topology, rule), topology, log, *tables)
        done.append(_run(setup, keep, jobs, progress))
        if sum(outcome.seconds for outcome in done) > 3 * BATCH_SECONDS:
            break
    return done


def _run(setup: Setup, keep: tuple[str, ...], jobs: int, progress: Progress) -> Outcome:
    from fmie.experiment.run import run_setup

    start = time.perf_counter()
    try:
        result = run_setup(setup, jobs=jobs, progress=progress, controls=False, courses=needs_courses(keep))
        return Outcome(summarize_point(result, setup), pack(result, keep), "", time.perf_counter() - start)
    except Exception as error:
        return Outcome.of_failure(error)


# Keeping the rule as one object also keeps it from being compiled again.
@lru_cache(maxsize=1)
def _unpickled(inputs: bytes) -> Inputs:
    return pickle.loads(inputs)
