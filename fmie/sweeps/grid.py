"""The points of a sweep, made one at a time, and the labels of their values."""

import json
import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from fmie.scenario import Scenario
from fmie.scenario.values import Section
from fmie.support.errors import InputError
from fmie.sweeps.values import MOST_POINTS
from fmie.tables.options import LogOptions

type Variations = Mapping[str, Iterable[Any] | Mapping[str, Any]]
type Point = tuple[int, ...]
"""A position along each axis."""

_LOG_KEYS = {f"uses.{key}" for key in ("log", *LogOptions.model_fields)}


@dataclass(frozen=True)
class Axis:
    """A scenario key with its values. The labels are all numbers, or else all text."""

    key: str
    values: list[Any]
    labels: list[float] | list[str]
    names: list[str]
    """Each label as text, which stays the same when other values are added."""


class Grid:
    """Every combination of the values of some keys."""

    def __init__(self, vary: Variations) -> None:
        if not isinstance(vary, Mapping) or not vary:
            raise InputError("Say what to vary, such as {'meetings.rate': [0.1, 1, 10]}.")
        self.axes = [_axis(key, values) for key, values in vary.items()]
        self.shape = tuple(len(axis.values) for axis in self.axes)
        self.size = math.prod(self.shape)
        if self.size > MOST_POINTS:
            raise InputError(
                f"This grid has {self.size:,} points, and the limit is {MOST_POINTS:,}. Use fewer."
            )
        for outer, inner in product(vary, vary):
            if inner.startswith(f"{outer}."):
                raise InputError(f"{inner} is part of {outer}, so only one of the two can be varied.")
        self._stages = [_stage(axis.key) for axis in self.axes]

    def __iter__(self) -> Iterator[Point]:
        """What is costly to load changes most slowly, so that one graph and one log are held at a time."""
        order = sorted(range(len(self.axes)), key=self._stages.__getitem__)
        places = [order.index(axis) for axis in range(len(order))]
        for point in product(*(range(self.shape[axis]) for axis in order)):
            yield tuple(point[place] for place in places)

    def loads(self, point: Point) -> tuple[Point, ...]:
        """What decides the point's graph, then its log, then its rule."""
        staged = list(zip(point, self._stages, strict=True))
        return tuple(tuple(index for index, stage in staged if stage <= last) for last in range(3))

    def overrides(self, point: Point) -> dict[str, Any]:
        """The value of each key at a point."""
        return {axis.key: axis.values[index] for axis, index in zip(self.axes, point, strict=True)}

    def name(self, point: Point) -> str:
        """The point in words, whatever the order of the axes."""
        pairs = sorted((axis.key, axis.names[index]) for axis, index in zip(self.axes, point, strict=True))
        return ", ".join(f"{key}={name}" for key, name in pairs)


def label_text(label: float | str) -> str:
    """A label of an axis as text, in which 10 and 10.0 are the same."""
    return _name(label, 0)


def _stage(key: str) -> int:
    if key.startswith("topology.") or key == "meetings.matrix":
        return 0
    return 1 if key in _LOG_KEYS else 2 if key == "meetings.rule" else 3


def _axis(key: str, given: Iterable[Any] | Mapping[str, Any]) -> Axis:
    if not isinstance(key, str):
        raise InputError(f"{key!r} is not a scenario key. Keys are dotted text, such as 'meetings.rate'.")
    if key in Scenario.model_fields and isinstance(section := Scenario.model_fields[key].default, Section):
        example = {"topology": "source", "meetings": "rate"}.get(
            key, next(reversed(type(section).model_fields))
        )
        raise InputError(f"{key} is a whole section. Vary one of its keys, such as {key}.{example}.")
    if isinstance(given, str | os.PathLike) or not isinstance(given, Iterable):
        raise InputError(f"{key}: give a list of values, such as [{given!r}].")

    items = given.values() if isinstance(given, Mapping) else given
    values = [_plain(value) for value in islice(items, MOST_POINTS + 1)]
    if not values:
        raise InputError(f"{key}: give at least one value.")
    shown = [_plain(label) for label in given] if isinstance(given, Mapping) else values
    names = [_name(label, position) for position, label in enumerate(shown)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"{key}: {name} is listed {count} times. Give each value once, or label them in a dict."
        )
    numeric = all(type(label) in (int, float) for label in shown)
    return Axis(key, values, shown if numeric else names, names)


def _plain(value: Any) -> Any:
    if getattr(value, "ndim", None) == 0:
        return value.item()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _name(value: Any, position: int) -> str:
    if value is None:
        return "default"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, int | float | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=lambda item: _name(_plain(item), position))
    if isinstance(value, str) or hasattr(value, "isoformat"):
        return str(value)
    return getattr(value, "__name__", f"graph {position + 1}")
