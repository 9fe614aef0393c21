"""A sweep whose every point has been checked, before any of them runs."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from fmie.experiment.limits import check_limits, expected_uses
from fmie.process.setup import Setup, prepare
from fmie.results.conditions import CONDITIONS
from fmie.results.provenance import versions
from fmie.scenario import Scenario, load_scenario
from fmie.scenario.load import ScenarioSource
from fmie.scenario.manifest import checksum
from fmie.scenario.overrides import flattened
from fmie.scenario.paths import PATH_KEYS
from fmie.support.errors import InputError
from fmie.support.progress import Progress, no_progress
from fmie.sweeps.fingerprints import digest, inputs_digest
from fmie.sweeps.grid import Grid, Point, Variations
from fmie.sweeps.kept import Frame, checked_names

_BYTES_PER_VALUE = 100
_ARRIVALS = ("arrival_time", "arrival_sem", "reached")


@dataclass(frozen=True)
class Task:
    """One point, ready to run. Neighbours with the same `inputs` digest share their graph, log and rule."""

    point: Point
    name: str
    setup: Setup
    inputs: str


class Plan:
    def __init__(self, scenario: ScenarioSource, vary: Variations, keep: str | Iterable[str] = ()) -> None:
        self.scenario: Scenario = load_scenario(scenario)
        self.grid = Grid(vary)
        self.keep = checked_names(keep)
        self.checksums: dict[str, str] = {}
        self.fingerprints = np.zeros(self.grid.shape, dtype=np.int64)
        self.largest = 0
        """Roughly the most bytes that a point holds while it runs."""
        self._loads: tuple[Point, ...] = ()
        self._latest: Task | None = None

    @cached_property
    def identity(self) -> dict[str, str]:
        """All that the points share. Files are left to the fingerprints, which go by their content."""
        keys = sorted(axis.key for axis in self.grid.axes)
        table = flattened(tomllib.loads(self.scenario.to_toml()))
        shared: dict[str, Any] = {k: v for k, v in table.items() if k not in (*keys, *PATH_KEYS, "name")}
        shared |= {"what is varied": keys, "what is kept": self.keep}
        shared |= {f"the version of {name}": version for name, version in package_versions().items()}
        return {key: json.dumps(value, ensure_ascii=False) for key, value in shared.items()}

    def check(self, progress: Progress = no_progress) -> None:
        """Raise an InputError, naming the point, if any point would be refused; and take the fingerprints."""
        frame, missing, own_times = Frame(self.keep), set(self.keep), 0
        for done, task in enumerate(self.tasks(self.grid)):
            progress("Checking the points", done / self.grid.size)
            self.fingerprints[task.point] = self._fingerprint(task)
            setup = task.setup
            values = setup.scenario.frames * len(setup.b) + setup.topology.link_count + expected_uses(setup)
            self.largest = max(self.largest, int(_BYTES_PER_VALUE * values))
            frame.widen(
                {
                    "condition": list(CONDITIONS),
                    "time": setup.times,
                    "memory": setup.topology.names,
                    "replicate": range(setup.scenario.replicates),
                }
            )
            # A run that stops at consensus has sample times of its own, which are not known yet.
            own_times += setup.scenario.frames * setup.scenario.stop_at_consensus
            frame.check_size(self.grid.size, own_times)
            missing = {name for name in missing if _lack(name, setup)}
        for name in sorted(missing):
            raise InputError(f"keep: no point has {name}, which needs {_lack(name, setup)}.")

    def tasks(self, points: Iterable[Point]) -> Iterator[Task]:
        for point in points:
            try:
                self._latest = self._task(point)
            except InputError as error:
                raise InputError(f"At {self.grid.name(point)}: {error}") from None
            self._loads = self.grid.loads(point)
            yield self._latest

    def _task(self, point: Point) -> Task:
        overrides, latest = self.grid.overrides(point), self._latest
        same = sum(now == before for now, before in zip(self.grid.loads(point), self._loads, strict=False))
        topology = latest.setup.topology if latest and same >= 1 else None
        log = latest.setup.log if latest and same >= 2 else None
        setup = prepare(self.scenario.changed(overrides), topology, log)
        check_limits(setup)
        if same < 3 and callable(rule := setup.scenario.meetings.rule):
            from fmie.process.kernel.rules import make_rule

            make_rule(rule, 0)
        for path in map(str, setup.inputs):
            now = checksum(Path(path))
            if self.checksums.setdefault(path, now) != now:
                raise InputError(f"{path} changed during the sweep. Restore it, or start afresh.")
        inputs = latest.inputs if latest and same == 3 else inputs_digest(setup)
        return Task(point, self.grid.name(point), replace(setup, inputs=()), inputs)

    def _fingerprint(self, task: Task) -> int:
        overrides = self.grid.overrides(task.point)
        values = [_comparable(overrides[key]) for key in sorted(overrides) if key not in PATH_KEYS]
        return int(digest(task.inputs, values)[:15], 16)


def package_versions() -> dict[str, str]:
    return {name: version for name, version in versions().items() if name != "python"}


def _comparable(value: Any) -> Any:
    """1 and 1.0 are one value, and a rule is covered by the digest of the inputs."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return "rule" if callable(value) else value


def _lack(name: str, setup: Setup) -> str:
    """What this point would need in order to have the variable, if it lacks anything."""
    family = name.removesuffix("_sem").replace("difference", "need")
    if family in ("need", "age") and family not in setup.scenario.record:
        return f"{family!r} in record"
    arrives = setup.has_single_use and setup.scenario.meetings.rule != "average"
    return "a single use, under a rule other than average" if name in _ARRIVALS and not arrives else ""
