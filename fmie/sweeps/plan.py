"""A sweep whose every point has been checked, before any of them runs."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fmie.experiment.limits import check_limits, expected_uses
from fmie.process.setup import prepare
from fmie.results.conditions import CONDITIONS
from fmie.results.provenance import versions
from fmie.scenario import Scenario, idle_keys, load_scenario
from fmie.scenario.load import ScenarioSource
from fmie.scenario.manifest import checksum
from fmie.scenario.overrides import flattened
from fmie.scenario.paths import PATH_KEYS
from fmie.support.errors import InputError
from fmie.support.idle import Idle, idle_in_both, refuse_idle
from fmie.support.progress import Progress, no_progress
from fmie.sweeps.fingerprints import digest, inputs_digest
from fmie.sweeps.grid import Grid, Pairing, Point, Variations
from fmie.sweeps.kept import Frame, checked_names, lack
from fmie.sweeps.point import Inputs, with_objects

_BYTES_PER_VALUE = 100
_LATER_KEYS = {
    "preset": "slides",
    "meetings.power": 1,
    "meetings.balance": 0,
    "meetings.learning": 0,
    "uses.limit": 500,
}
"""Stored sweeps may lack these. At these values they are no part of a sweep's identity."""


class Task(NamedTuple):
    """One point, ready to run. Its graph, log and rule are in `inputs`, and not in `scenario`."""

    point: Point
    scenario: Scenario
    inputs: Inputs


class Plan:
    """A scenario, the grid of values to give it, and the variables to keep whole."""

    def __init__(
        self, scenario: ScenarioSource, vary: Variations, keep: str | Iterable[str] = (), pair: Pairing = ()
    ) -> None:
        self.scenario: Scenario = load_scenario(scenario)
        self.grid = Grid(vary, pair)
        self.keep = checked_names(keep)
        self.checksums: dict[str, str] = {}
        self.fingerprints = np.zeros(self.grid.shape, dtype=np.int64)
        self.largest = 0
        """Roughly the most bytes that a point holds while it runs."""
        self.has_log_or_function = False
        self._loads: tuple[Point, ...] = ()
        self._tables: object = None
        self._inputs: Inputs | None = None

    @cached_property
    def identity(self) -> dict[str, str]:
        """All that the points share. Files are left to the fingerprints, which go by their content."""
        keys = sorted(self.grid.keys)
        shared: dict[str, Any] = {k: v for k, v in settings(self.scenario).items() if k not in keys}
        shared |= {"what is varied": keys, "what is kept": self.keep}
        shared |= {f"the version of {name}": version for name, version in versions().items()}
        del shared["the version of python"]
        return {key: json.dumps(value, ensure_ascii=False) for key, value in shared.items()}

    def check(self, progress: Progress = no_progress) -> None:
        """Raise an InputError, naming the point, if any point would be refused; and take the fingerprints."""
        frame, missing, own_times = Frame(self.keep), set(self.keep), 0
        idle: Idle | None = None
        for done, point in enumerate(self.grid):
            with self._at(point):
                scenario, inputs = self._read(point)
                setup = prepare(scenario, inputs.topology, inputs.log, inputs.prior_weights, inputs.start)
                check_limits(setup)
            progress("Checking the points", done / self.grid.size)
            self.fingerprints[point] = self._fingerprint(point, inputs)
            self.has_log_or_function |= inputs.log is not None or callable(inputs.rule)
            idle_here = idle_keys(setup.scenario, setup.log)
            idle = idle_here if idle is None else idle_in_both(idle, idle_here)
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
            missing = {name for name in missing if lack(name, setup)}
        refuse_idle(idle or {})
        for name in sorted(missing):
            raise InputError(f"keep: no point has {name}, which needs {lack(name, setup)}.")

    def tasks(self, points: Iterable[Point]) -> Iterator[Task]:
        """Each of these points, with its files read only when it is asked for."""
        for point in points:
            with self._at(point):
                scenario, inputs = self._read(point)
            yield Task(point, with_objects(scenario, None, None), inputs)

    @contextmanager
    def _at(self, point: Point) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"At {self.grid.name(point)}: {error}") from None

    def _read(self, point: Point) -> tuple[Scenario, Inputs]:
        """What the point shares with the one before it is not read again."""
        scenario = self.scenario.changed(self.grid.overrides(point))
        loads, inputs = self.grid.loads(point), self._inputs
        prior = None if scenario.memory.prior_kind != "weights" else scenario.memory.prior
        tables = prior, scenario.memory.start
        if inputs and loads == self._loads and tables == self._tables:
            return scenario, inputs
        topology = inputs.topology if inputs and loads[0] == self._loads[0] else None
        log = inputs.log if inputs and loads[1] == self._loads[1] else None
        setup = prepare(scenario, topology, log)
        if callable(rule := scenario.meetings.rule):
            from fmie.process.kernel.rules import make_rule

            make_rule(rule, 0)
        for path in map(str, setup.inputs):
            now = checksum(Path(path))
            if self.checksums.setdefault(path, now) != now:
                raise InputError(f"{path} changed during the sweep. Restore it, or start afresh.")
        self._loads, self._tables = loads, tables
        self._inputs = Inputs(
            setup.topology, setup.log, rule, inputs_digest(setup), setup.prior_weights, setup.start
        )
        return scenario, self._inputs

    def _fingerprint(self, point: Point, inputs: Inputs) -> int:
        overrides = self.grid.overrides(point)
        values = [_comparable(overrides[key]) for key in sorted(overrides) if key not in PATH_KEYS]
        return int(digest(inputs.digest, values)[:15], 16)


def settings(scenario: Scenario) -> dict[str, Any]:
    """The dotted keys that decide a scenario's numbers, but for those that name files."""
    table = flattened(tomllib.loads(scenario.to_toml()))
    left_out = {*PATH_KEYS, "name", *(key for key, idle in _LATER_KEYS.items() if table.get(key) == idle)}
    return {key: value for key, value in table.items() if key not in left_out}


def _comparable(value: Any) -> Any:
    """1 and 1.0 are one value, and a rule is covered by the digest of the inputs."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return "rule" if callable(value) else value
