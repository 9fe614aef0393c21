"""The keys of a scenario, with their defaults and ranges."""

import os
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

import tomli_w
from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from fmie.scenario.messages import describe
from fmie.scenario.overrides import apply_overrides
from fmie.scenario.paths import resolve_overrides
from fmie.scenario.plain import all_values, changed_options, given_values
from fmie.scenario.values import (
    GRAPH_FROM_PYTHON,
    AbsentRule,
    Name,
    NonNegative,
    Number,
    Pair,
    Positive,
    Section,
    Share,
    WeightedPair,
    Whole,
    listed,
    one_of,
)
from fmie.support.errors import InputError
from fmie.tables.options import LogOptions
from fmie.topology.options import TopologyOptions

RULES = ("min", "pull", "voter", "average", "token")

_PAIR, _WEIGHTED_PAIR = TypeAdapter[Any](Pair), TypeAdapter[Any](WeightedPair)
_BY_NAME = TypeAdapter[dict[str, float]](dict[Name, NonNegative])


def _rule(value: Any) -> Any:
    if callable(value):
        return value
    return (isinstance(value, str) and AbsentRule.parse(value)) or one_of(*RULES)(value)


def _desirability(value: Any) -> Any:
    if isinstance(value, Mapping):
        return _BY_NAME.validate_python(value)
    return one_of("prior", "sampled", "decay")(value)


def _link(value: Any) -> Any:
    weighted = isinstance(value, list) and len(value) > 2
    return (_WEIGHTED_PAIR if weighted else _PAIR).validate_python(value)


def _split_at_commas(value: Any) -> Any:
    return [word.strip() for word in value.split(",")] if isinstance(value, str) else value


class TopologySection(TopologyOptions, Section):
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
        options = changed_options(self, TopologyOptions)
        # A Topology keeps the damping that it was loaded with, unless another is asked for.
        if hasattr(self.source, "damping") and "damping" in self.model_fields_set:
            options["damping"] = self.damping
            if self.damping == self.source.damping:
                del options["damping"]
        return options


class MemorySection(Section):
    v: Positive = 2.0
    b: Positive = 100.0
    alpha: Positive = 2.5
    beta: Positive = 0.04
    prior: Annotated[str, PlainValidator(one_of("pagerank", "uniform"))] = "pagerank"
    age: NonNegative | None = None


class MeetingsSection(Section):
    rate: NonNegative = 1.0
    normalize: bool = True
    desirability: Annotated[str | dict[str, float], PlainValidator(_desirability)] = "prior"
    rule: Annotated[str | Callable[..., Any], PlainValidator(_rule)] = "min"
    adoption: Annotated[str, PlainValidator(one_of("revival", "use"))] = "revival"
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
    memory: Name
    time: Number


class UsesSection(LogOptions, Section):
    script: tuple[ScriptedUse, ...] = ()
    environment: Annotated[str, PlainValidator(one_of("none", "steady", "burrell", "walk"))] = "none"
    until: Number | None = None
    walk_rate: NonNegative | None = None
    log: str | None = None

    @model_validator(mode="after")
    def _options_have_an_object(self) -> Self:
        if self.log is None and (idle := next(iter(self.options()), None)):
            raise ValueError(f"uses.{idle} says how to read a log, but uses.log names none.")
        if self.log is not None and self.until is not None and self.environment == "none":
            raise ValueError(
                "uses.until stops an environment, and there is none. To cut the log, set uses.end."
            )
        return self

    def options(self) -> dict[str, Any]:
        """The keywords for `read_use_log`."""
        return changed_options(self, LogOptions)


class ScoringSection(Section):
    window: Positive | None = None
    top: Annotated[Whole, Field(ge=1)] = 10


class Intervention(Section):
    time: NonNegative
    cut: tuple[Pair, ...] = ()
    link: tuple[Annotated[tuple[str, str] | tuple[str, str, float], PlainValidator(_link)], ...] = ()
    silence: Annotated[tuple[Name, ...], BeforeValidator(listed)] = ()
    rate: NonNegative | None = None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.cut or self.link or self.silence or self.rate is not None):
            raise ValueError(
                f"interventions: the one at time {self.time:g} does nothing. Give cut, link, silence or rate."
            )
        return self


class Scenario(Section):
    """What to simulate. Make one with `load_scenario`, and vary it with `changed`."""

    name: Name = "scenario"
    duration: Positive | None = None
    frames: Annotated[Whole, Field(ge=2)] = 101
    replicates: Annotated[Whole, Field(ge=1)] = 1
    seed: Annotated[Whole, Field(ge=0)] = 0
    record: Annotated[
        tuple[Annotated[str, PlainValidator(one_of("need", "age", "events", "scores"))], ...],
        BeforeValidator(_split_at_commas),
    ] = ("need", "age")
    stop_at_consensus: bool = False
    topology: TopologySection = TopologySection.model_validate({})
    memory: MemorySection = MemorySection()
    meetings: MeetingsSection = MeetingsSection()
    uses: UsesSection = UsesSection.model_validate({})
    scoring: ScoringSection = ScoringSection()
    interventions: tuple[Intervention, ...] = ()

    @classmethod
    def from_table(cls, table: Mapping[str, Any], origin: Callable[[str], str] = lambda key: "") -> Self:
        """Check a table without touching any file. `origin` names the file that a dotted key came from."""
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            raise InputError(describe(error, cls, origin)) from None

    def changed(self, overrides: Mapping[str, Any]) -> Self:
        """A copy with the values of some dotted keys replaced; None puts a key back to its default."""
        return self.from_table(apply_overrides(given_values(self), resolve_overrides(overrides)))

    def to_toml(self) -> str:
        """Every value, defaults included, so that a later change of default cannot alter a replay."""
        table = all_values(self)
        if not isinstance(self.topology.source, str | tuple):
            table["topology"]["source"] = GRAPH_FROM_PYTHON
        if callable(self.meetings.rule):
            table["meetings"]["rule"] = str(AbsentRule.of(self.meetings.rule))
        return tomli_w.dumps(table)
