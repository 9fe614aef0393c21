"""The kinds of value that a scenario holds."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NoReturn, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from fmie.support.errors import InputError, suggestion

GRAPH_FROM_PYTHON = "<a graph given in Python>"
"""What a saved scenario has for `topology.source` when the graph was an object."""


class Section(BaseModel):
    """A table of a scenario: immutable, with no unknown keys. None stands for a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _with_plain_values(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        return _plain(
            {key: value for key, value in table.items() if value is not None or key not in cls.model_fields}
        )


def _plain(value: Any) -> Any:
    """Turn numpy values and paths into their Python equals, without importing numpy."""
    if type(value).__module__ == "numpy":
        # A date in nanoseconds would become a bare count.
        return str(value) if type(value).__name__ == "datetime64" else value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        # A source may be a matrix or a graph, which stays as it is.
        return {_plain(key): item if key == "source" else _plain(item) for key, item in value.items()}
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"must be a number, not {str(value).lower()}.")
    return value


def _as_name(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f"must be a name in quotes, not {value!r}.")
    return str(value)


def listed(value: Any) -> Any:
    """Let one name stand for a list of one."""
    return [value] if isinstance(value, str | int) else value


def one_of(*choices: str) -> Callable[[Any], str]:
    def check(value: Any) -> str:
        if not isinstance(value, str) or value not in choices:
            known = ", ".join(map(repr, choices))
            raise ValueError(f"must be one of {known}, not {value!r}.{suggestion(str(value), choices)}")
        return value

    return check


def _whole(value: Any) -> Any:
    """Take 1e5 as a count, at any size, so that the limit and not the spelling is what gets refused."""
    return int(value) if isinstance(value, float) and value.is_integer() else _not_boolean(value)


def _two_memories(link: tuple[Any, ...]) -> tuple[Any, ...]:
    if link[0] == link[1]:
        raise ValueError(f"names {link[0]!r} twice, but a link joins two different memories.")
    return link


Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_boolean)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_not_boolean)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_not_boolean)]
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False), BeforeValidator(_not_boolean)]
Whole = Annotated[int, Field(lt=2**63), BeforeValidator(_whole)]
Name = Annotated[str, BeforeValidator(_as_name)]
Pair = Annotated[tuple[Name, Name], AfterValidator(_two_memories)]
WeightedPair = Annotated[tuple[Name, Name, Positive], AfterValidator(_two_memories)]


@dataclass(frozen=True)
class AbsentRule:
    """Stands for a rule written in Python in a saved scenario, which keeps its name and never its code."""

    name: str

    @classmethod
    def of(cls, rule: Callable[..., Any]) -> Self:
        return rule if isinstance(rule, cls) else cls(getattr(rule, "__name__", type(rule).__name__))

    @classmethod
    def parse(cls, text: str) -> Self | None:
        name = text.removeprefix("<Python rule ").removesuffix(">")
        return cls(name) if str(cls(name)) == text else None

    def __str__(self) -> str:
        return f"<Python rule {self.name}>"

    def __call__(self, *states: Any) -> NoReturn:
        raise InputError(f"meetings.rule: the code of {self} was not saved. Give the rule again.")
