"""The points of a sweep, made one at a time, and the labels of their values."""

import json
import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from fmie.scenario import Scenario
from fmie.scenario.values import Section
from fmie.support.errors import InputError, suggestion
from fmie.sweeps.values import MOST_POINTS
from fmie.tables.options import LogOptions

type Variations = Mapping[str, Iterable[Any] | Mapping[str, Any]]
type Pairing = str | Iterable[str] | Iterable[Iterable[str]]
"""Keys whose values go together, or several such groups."""
type Point = tuple[int, ...]
"""A position along each axis."""

_LOG_KEYS = {f"uses.{key}" for key in ("log", *LogOptions.model_fields)}


@dataclass(frozen=True)
class Column:
    """A scenario key with its values. The labels are all numbers, or else all text."""

    key: str
    values: list[Any]
    labels: list[float] | list[str]
    names: list[str]
    """Each label as text, which stays the same when other values are added."""


class Axis:
    """One key, or several whose values go together.

    Its name and labels are those of the first key whose values all differ, or else those of all its keys.
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        if len({len(column.values) for column in columns}) > 1:
            counts = ", ".join(f"{column.key} has {len(column.values):,}" for column in columns)
            raise InputError(f"Paired keys need equally many values, but {counts}.")
        self.name = " & ".join(column.key for column in columns)
        rows = [" & ".join(names) for names in zip(*(column.names for column in columns), strict=True)]
        row, count = Counter(rows).most_common(1)[0]
        if count > 1:
            raise InputError(
                f"{self.name}: {row} is listed {count} times. Give each value once, or label them in a dict."
            )
        self.labels: list[float] | list[str] = rows
        if lead := next((column for column in columns if len(set(column.names)) == len(rows)), None):
            self.name, self.labels = lead.key, lead.labels


class Grid:
    """Every combination of the values of some keys, in which paired keys count as one."""

    def __init__(self, vary: Variations, pair: Pairing = ()) -> None:
        if not isinstance(vary, Mapping) or not vary:
            raise InputError("Say what to vary, such as {'meetings.rate': [0.1, 1, 10]}.")
        columns = {key: _column(key, values) for key, values in vary.items()}
        self.keys = list(columns)
        self.axes = [Axis([columns[key] for key in group]) for group in _groups(self.keys, pair)]
        self.shape = tuple(len(axis.labels) for axis in self.axes)
        self.size = math.prod(self.shape)
        if self.size > MOST_POINTS:
            raise InputError(
                f"This grid has {self.size:,} points, and the limit is {MOST_POINTS:,}. Use fewer."
            )
        for outer, inner in product(vary, vary):
            if inner.startswith(f"{outer}."):
                raise InputError(f"{inner} is part of {outer}, so only one of the two can be varied.")
        self._stages = [min(_stage(column.key) for column in axis.columns) for axis in self.axes]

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
        return {column.key: column.values[index] for column, index in self._places(point)}

    def name(self, point: Point) -> str:
        """The point in words, whatever the order and the pairing of the keys."""
        pairs = sorted((column.key, column.names[index]) for column, index in self._places(point))
        return ", ".join(f"{key}={name}" for key, name in pairs)

    def _places(self, point: Point) -> Iterator[tuple[Column, int]]:
        return (
            (column, index) for axis, index in zip(self.axes, point, strict=True) for column in axis.columns
        )


def label_text(label: float | str) -> str:
    """A label of an axis as text, in which 10 and 10.0 are the same."""
    return _name(label, 0)


def _stage(key: str) -> int:
    if key.startswith("topology.") or key == "meetings.matrix":
        return 0
    return 1 if key in _LOG_KEYS else 2 if key == "meetings.rule" else 3


def _groups(keys: list[str], pair: Pairing) -> list[tuple[str, ...]]:
    """The keys of each axis, in the order in which they were varied."""
    given: list[Any] = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else [pair]
    if given and all(isinstance(item, str) and "," not in item for item in given):
        given = [given]
    group_of: dict[str, tuple[str, ...]] = {}
    for item in given:
        words = item.split(",") if isinstance(item, str) else item if isinstance(item, Iterable) else [item]
        group = tuple(str(word).strip() for word in words)
        for key in group:
            if key not in keys:
                raise InputError(
                    f"pair: {key!r} is not varied.{suggestion(key, keys) or ' Give its values too.'}"
                )
            if key in group_of:
                raise InputError(f"pair: {key} is named twice. List all keys that go together in one group.")
            group_of[key] = group
        if len(group) < 2:
            raise InputError("pair: name two or more keys, such as meetings.rate,memory.age.")
    return list(dict.fromkeys(group_of.get(key, (key,)) for key in keys))


def _column(key: str, given: Iterable[Any] | Mapping[str, Any]) -> Column:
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
    numeric = all(type(label) in (int, float) for label in shown)
    return Column(key, values, shown if numeric else names, names)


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
