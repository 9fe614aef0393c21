"""What a worker does with the points it is given. It reads and writes no file."""

import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import cloudpickle

from fmie.process.setup import Setup, prepare
from fmie.scenario import Scenario
from fmie.support.errors import InputError
from fmie.support.progress import Progress, no_progress
from fmie.sweeps.kept import pack
from fmie.sweeps.plan import package_versions
from fmie.sweeps.summaries import summarize_point

BATCH_SECONDS = 0.2
"""Quick points travel together, for about this long, so that sending them costs little."""


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, float] = field(default_factory=dict)
    kept: bytes = b""
    error: str = ""
    seconds: float = 0.0

    @classmethod
    def of_failure(cls, error: BaseException) -> "Outcome":
        return cls(error="".join(traceback.format_exception_only(error)).strip())


def run_point(
    setup: Setup, keep: tuple[str, ...], jobs: int = 1, progress: Progress = no_progress
) -> Outcome:
    from fmie.experiment.run import run_setup

    start = time.perf_counter()
    try:
        result = run_setup(setup, jobs=jobs, progress=progress)
        return Outcome(summarize_point(result, setup), pack(result, keep), "", time.perf_counter() - start)
    except Exception as error:
        return Outcome.of_failure(error)


def parcel(setup: Setup) -> bytes:
    """What neighbouring points share, packed once for all of them."""
    return cloudpickle.dumps((setup.topology, setup.log, setup.scenario.meetings.rule))


def with_objects(scenario: Scenario, source: object, rule: object) -> Scenario:
    """Takes out of a scenario what travels in the parcel, or puts it back."""
    topology = scenario.topology.model_copy(update={"source": source})
    meetings = scenario.meetings.model_copy(update={"rule": rule})
    return scenario.model_copy(update={"topology": topology, "meetings": meetings})


def run_elsewhere(
    shared: bytes, scenarios: list[Scenario], keep: tuple[str, ...], versions: dict[str, str]
) -> list[Outcome]:
    """The entry point of another process or machine. Slower points than expected are left for others."""
    check_versions(versions)
    topology, log, rule = _opened(shared)
    done: list[Outcome] = []
    for scenario in scenarios:
        done.append(run_point(prepare(with_objects(scenario, topology, rule), topology, log), keep))
        if sum(outcome.seconds for outcome in done) > 3 * BATCH_SECONDS:
            break
    return done


def check_versions(wanted: dict[str, str]) -> None:
    for name, version in package_versions().items():
        if wanted[name] != version:
            raise InputError(
                f"A worker has {name} {version}, and the sweep was started with {wanted[name]}. "
                "Install the same versions everywhere, so that the numbers agree."
            )


# Keeping the rule as one object also keeps it from being compiled again.
@lru_cache(maxsize=1)
def _opened(shared: bytes) -> tuple[Any, Any, str | Callable[..., Any]]:
    return cloudpickle.loads(shared)
