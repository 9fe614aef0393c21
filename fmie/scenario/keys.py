"""The keys of a scenario, with their defaults and ranges."""

import os
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, PlainValidator, TypeAdapter, field_validator, model_validator

from fmie.burrell import DEFAULT_ALPHA, DEFAULT_B, DEFAULT_BETA, DEFAULT_V
from fmie.scenario.plain import changed_options
from fmie.scenario.rules import DEFAULT_RULE, RULES
from fmie.scenario.values import AbsentRule, Pair, Section, WeightedPair
from fmie.support.checks import as_choice, as_whole, refusal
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

_PAIR, _WEIGHTED_PAIR = TypeAdapter[Any](Pair), TypeAdapter[Any](WeightedPair)
_BY_NAME = TypeAdapter[dict[str, float]](dict[Name, NonNegative])


def _rule(value: Any) -> Any:
    if callable(value):
        return value
    return (isinstance(value, str) and AbsentRule.parse(value)) or as_choice("", value, RULES)


def _desirability(value: Any) -> Any:
    if isinstance(value, Mapping):
        return _BY_NAME.validate_python(value)
    return as_choice("", value, ("prior", "sampled", "decay"))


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
    prior: Annotated[str, one_of("pagerank", "uniform")] = "pagerank"
    age: NonNegative | None = None


class MeetingsSection(Section):
    """How often memories meet, what they exchange, and what that does to need."""

    rate: NonNegative = 1.0
    normalize: bool = True
    desirability: Annotated[str | dict[str, float], PlainValidator(_desirability)] = "prior"
    rule: Annotated[str | Callable[..., Any], PlainValidator(_rule)] = DEFAULT_RULE
    adoption: Annotated[str, one_of("revival", "use")] = "revival"
    coupling: Share = 1.0
    tolerance: Positive = 1e-6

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
    """Where uses come from: any mix of a script, an environment and a log."""

    script: tuple[ScriptedUse, ...] = ()
    environment: Annotated[str, one_of("none", "steady", "burrell", "walk")] = "none"
    until: Number | None = None
    walk_rate: NonNegative | None = None
    log: Annotated[str, PlainValidator(_path)] | None = None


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

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.cut or self.link or self.silence or self.rate is not None):
            raise ValueError(
                f"interventions: the one at time {self.time:g} does nothing. Give cut, link, silence or rate."
            )
        return self


class Keys(Section):
    """The top level of a scenario."""

    name: Name = "scenario"
    duration: Positive | None = None
    frames: Annotated[int, checked_by(as_whole, least=2)] = 101
    replicates: Count = 1
    seed: Whole = 0
    record: Annotated[
        tuple[Annotated[str, one_of("need", "age", "events", "scores")], ...],
        BeforeValidator(_split_at_commas),
    ] = ("need", "age")
    stop_at_consensus: bool = False
    topology: TopologySection = TopologySection.model_validate({})
    memory: MemorySection = MemorySection()
    meetings: MeetingsSection = MeetingsSection()
    uses: UsesSection = UsesSection.model_validate({})
    scoring: ScoringSection = ScoringSection()
    interventions: tuple[Intervention, ...] = ()
