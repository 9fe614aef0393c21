"""The keys of a scenario, with their defaults and ranges."""

import os
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PlainValidator, TypeAdapter, field_validator, model_validator

from fmie.burrell import DEFAULT_ALPHA, DEFAULT_B, DEFAULT_BETA, DEFAULT_V
from fmie.scenario.plain import changed_options
from fmie.scenario.presets import DEFAULT_PRESET, PRESETS
from fmie.scenario.rules import DEFAULT_RULE, RULES
from fmie.scenario.values import PRIORS, AbsentRule, Pair, Section, WeightedPair, names_a_file
from fmie.support.checks import as_choice, as_whole, plain, refusal
from fmie.support.errors import suggestion
from fmie.support.fields import (
    Count,
    Name,
    Names,
    NonNegative,
    Number,
    Positive,
    Share,
    Whole,
    checked_by,
    one_of,
)
from fmie.tables.options import LogOptions
from fmie.topology.options import TopologyOptions

DEFAULT_RATE = 1.0
PACES = ("rate", "per_memory")
"""The two ways to say how often memories meet. Giving one takes the other away."""
AS_GIVEN = {
    "rate": 1.0,
    "per_memory": None,
    "power": 1.0,
    "balance": 0.0,
    "normalize": False,
    "desirability": "prior",
}
"""The keys of `meetings` that make N out of a graph, at the values that leave a matrix as it is."""

_PAIR, _WEIGHTED_PAIR = TypeAdapter[Any](Pair), TypeAdapter[Any](WeightedPair)
_BY_NAME = TypeAdapter[dict[str, float]](dict[Name, NonNegative])
_WEIGHTS = TypeAdapter[dict[str, float]](dict[Name, Positive])


def _rule(value: Any) -> Any:
    if callable(value):
        return value
    return (isinstance(value, str) and AbsentRule.parse(value)) or as_choice("", value, RULES)


def _desirability(value: Any) -> Any:
    if isinstance(value, Mapping):
        return _BY_NAME.validate_python(value)
    return as_choice("", value, ("prior", "sampled", "decay"))


def _prior(value: Any) -> Any:
    if isinstance(value, str) and (value in PRIORS or names_a_file(value)):
        return value
    if not (hasattr(value, "items") and getattr(value, "ndim", 1) == 1 and len(value)):  # a Series counts
        wanted = "'pagerank', 'uniform', a file such as 'counts.csv', or a table of weights by name"
        raise refusal("", wanted, value, suggestion(str(value), PRIORS))
    weights = _WEIGHTS.validate_python(dict(value.items()))
    if len(weights) < len(value):
        raise ValueError("names a memory more than once. Give each one weight.")
    return weights


def _matrix(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return tuple(
            tuple(map(plain, row)) if isinstance(row, list | tuple) else row for row in map(plain, value)
        )
    if isinstance(value, str) or type(value).__module__ not in ("builtins", "datetime"):
        return value
    raise refusal("", "a file, or a square matrix such as [[0, 1], [2, 0]]", value)


def _start(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if not (hasattr(value, "items") and getattr(value, "ndim", 1) == 1 and len(value)):  # a Series counts
        raise refusal("", "a file such as 'start.csv', or a table of last-use states by name", value)
    states = _BY_NAME.validate_python(dict(value.items()))
    if len(states) < len(value):
        raise ValueError("names a memory more than once. Give each one state.")
    return states


def _link(value: Any) -> Any:
    weighted = isinstance(value, list) and len(value) > 2
    return (_WEIGHTED_PAIR if weighted else _PAIR).validate_python(value)


def _path(value: Any) -> str:
    # pydantic's own text type refuses the surrogates that stand for a path's undecodable bytes.
    if not isinstance(value, str):
        raise refusal("", "text in quotes", value)
    return value


def _split_at_commas(value: Any) -> Any:
    return [word.strip() for word in value.split(",")] if isinstance(value, str) else value


class TopologySection(TopologyOptions, Section):
    """Which graph the memories form, and how it is read."""

    source: Any = "cat-dog"

    @field_validator("source")
    @classmethod
    def _could_be_a_graph(cls, source: Any) -> Any:
        if isinstance(source, str | os.PathLike):
            return os.fspath(source)
        if isinstance(source, list | tuple):
            if source and all(isinstance(item, str | os.PathLike) for item in source):
                return tuple(map(os.fspath, source))
        elif type(source).__module__ not in ("builtins", "datetime"):
            return source
        raise ValueError("must be a bundled name, a generator such as 'ring:50', a file or a list of files.")

    def options(self) -> dict[str, Any]:
        """The keywords for `load_topology`."""
        options = changed_options(self, TopologyOptions, self.idle(self.source))
        # A Topology keeps the damping that it was loaded with, unless another is asked for.
        if hasattr(self.source, "damping") and "damping" in self.model_fields_set:
            options["damping"] = self.damping
            if self.damping == self.source.damping:
                del options["damping"]
        return options


class MemorySection(Section):
    """The prior of each memory's need, and how old the memories are at time 0."""

    v: Positive = DEFAULT_V
    b: Positive = DEFAULT_B
    alpha: Positive = DEFAULT_ALPHA
    beta: Positive = DEFAULT_BETA
    prior: Annotated[str | dict[str, float], PlainValidator(_prior)] = "pagerank"
    age: NonNegative | None = None
    start: Annotated[str | dict[str, float], PlainValidator(_start)] | None = None

    @property
    def prior_kind(self) -> str:
        """One of "pagerank", "uniform" and, for a table or a file, "weights"."""
        return self.prior if isinstance(self.prior, str) and self.prior in PRIORS else "weights"

    @property
    def prior_file(self) -> str | None:
        """The path of the file of weights, if `prior` names one."""
        return self.prior if isinstance(self.prior, str) and self.prior not in PRIORS else None


class MeetingsSection(Section):
    """How often memories meet, what they exchange, and what that does to need."""

    rate: NonNegative | None = DEFAULT_RATE
    """None if `per_memory` takes its place: the rate then depends on the graph."""
    per_memory: NonNegative | None = None
    power: NonNegative = 1.0
    balance: Share = 0.0
    normalize: bool = True
    desirability: Annotated[str | dict[str, float], PlainValidator(_desirability)] = "prior"
    rule: Annotated[str | Callable[..., Any], PlainValidator(_rule)] = DEFAULT_RULE
    adoption: Annotated[str, one_of("revival", "use")] = "revival"
    coupling: Share = 1.0
    tolerance: Positive = 1e-6
    learning: NonNegative = 0.0
    matrix: Annotated[Any, PlainValidator(_matrix)] = None

    def in_force(self) -> Self:
        """These keys, but beside a matrix with those that would shape it made neutral."""
        return self if self.matrix is None else self.model_copy(update=AS_GIVEN)

    @model_validator(mode="after")
    def _has_one_pace(self) -> Self:
        if self.per_memory is not None:
            if self.rate not in (None, DEFAULT_RATE):
                raise ValueError("meetings.per_memory takes the place of meetings.rate. Give only one.")
            vars(self)["rate"] = None  # assignment is refused, as the section is frozen
            self.model_fields_set.discard("rate")
        return self

    @model_validator(mode="after")
    def _a_use_is_never_partial(self) -> Self:
        if self.adoption == "use" and self.coupling != 1:
            raise ValueError(
                f"meetings.coupling must be 1 when meetings.adoption is 'use', not {self.coupling:g}. "
                "For partial coupling, set adoption to 'revival'."
            )
        return self


class ScriptedUse(Section):
    """One use of one memory."""

    memory: Name
    time: Number


class UsesSection(LogOptions, Section):
    """Where uses come from: any mix of a script, an environment and a log; or, for a fit, people's lists."""

    script: tuple[ScriptedUse, ...] = ()
    environment: Annotated[str, one_of("none", "steady", "burrell", "walk", "need")] = "none"
    until: Number | None = None
    walk_rate: NonNegative | None = None
    limit: Count = 500
    log: Annotated[str, PlainValidator(_path)] | None = None
    lists: Annotated[str, PlainValidator(_path)] | None = None
    where: dict[Name, Annotated[Names, Field(min_length=1)]] | None = None
    group: Name | None = None
    repeats: bool | None = None
    spellings: Annotated[str, PlainValidator(_path)] | None = None
    clusters: Annotated[str, PlainValidator(_path)] | None = None


class ScoringSection(Section):
    """How need is judged as a prediction of uses."""

    window: Positive | None = None
    top: Count = 10


class Intervention(Section):
    """A change to the links or the meeting rate at one moment."""

    time: NonNegative
    cut: tuple[Pair, ...] = ()
    link: tuple[Annotated[tuple[str, str] | tuple[str, str, float], PlainValidator(_link)], ...] = ()
    silence: Names = ()
    rate: NonNegative | None = None
    per_memory: NonNegative | None = None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        which = f"interventions: the one at time {self.time:g}"
        paces = [key for key in PACES if getattr(self, key) is not None]
        if not (self.cut or self.link or self.silence or paces):
            raise ValueError(f"{which} does nothing. Give cut, link, silence, rate or per_memory.")
        if len(paces) > 1:
            raise ValueError(f"{which} has both rate and per_memory. Give only one.")
        return self


class Keys(Section):
    """The top level of a scenario."""

    name: Name = "scenario"
    preset: Annotated[str, one_of(*PRESETS)] = DEFAULT_PRESET
    duration: Positive | None = None
    frames: Annotated[int, checked_by(as_whole, least=2)] = 101
    replicates: Count = 1
    seed: Whole = 0
    record: Annotated[
        tuple[Annotated[str, one_of("need", "age", "events", "scores", "final_age", "arrivals")], ...],
        BeforeValidator(_split_at_commas),
    ] = ("need", "age")
    stop_at_consensus: bool = False
    topology: TopologySection = TopologySection.model_validate({})
    memory: MemorySection = MemorySection()
    meetings: MeetingsSection = MeetingsSection()
    uses: UsesSection = UsesSection.model_validate({})
    scoring: ScoringSection = ScoringSection()
    interventions: tuple[Intervention, ...] = ()

    @property
    def graph_source(self) -> Any:
        """What the memories and their links are read from: `meetings.matrix`, or else `topology.source`."""
        return self.topology.source if self.meetings.matrix is None else self.meetings.matrix

    def graph_options(self) -> dict[str, Any]:
        """The keywords for reading `graph_source`."""
        if self.meetings.matrix is None:
            return self.topology.options()
        return changed_options(
            self.topology, TopologyOptions, self.topology.idle_for_rates(self.meetings.matrix)
        )

    @model_validator(mode="wrap")
    @classmethod
    def _with_preset(cls, table: Any, check: Callable[[Any], Self]) -> Self:
        """A preset's values do not count as set, so that they go when another preset is chosen."""
        supplied = _left_to_preset(table) if isinstance(table, Mapping) else {}
        if not supplied:
            return check(table)
        keys = check(
            {**table, **{name: {**(table.get(name) or {}), **rest} for name, rest in supplied.items()}}
        )
        for name, rest in supplied.items():
            getattr(keys, name).model_fields_set.difference_update(rest)
        return keys


def _left_to_preset(table: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The values of the table's preset that it does not override. Faults are left to the fields' checks."""
    supplied = {}
    for name, values in PRESETS.get(str(table.get("preset")), {}).items():
        if isinstance(section := {} if table.get(name) is None else table[name], Mapping):
            given = {key for key, value in section.items() if value is not None}
            if given.intersection(PACES):
                given.update(PACES)
            supplied[name] = {key: value for key, value in values.items() if key not in given}
    return supplied
