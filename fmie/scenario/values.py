"""The kinds of value that a scenario holds."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NoReturn, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from fmie.support.checks import plain
from fmie.support.errors import InputError
from fmie.support.fields import Name, Positive

EXAMPLE_LISTS = "animals"
"""As `uses.lists`, the simulated lists that are bundled."""
GRAPH_FROM_PYTHON = "<a graph given in Python>"
"""What a saved scenario has for `topology.source` or `meetings.matrix` when that was an object."""
PRIORS = ("pagerank", "uniform")


def names_a_file(prior: str) -> bool:
    """Whether a value of `memory.prior` is a path. A bare word is taken for a misspelled choice."""
    return any(mark in prior for mark in "./\\")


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
    """Turn numpy values and paths into their Python equals, at any depth."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        # A source may be a matrix or a graph, which stays as it is.
        return {
            _plain(key): item if key in ("source", "matrix") else _plain(item) for key, item in value.items()
        }
    return os.fspath(value) if isinstance(value, os.PathLike) else plain(value)


def _two_memories(link: tuple[Any, ...]) -> tuple[Any, ...]:
    if link[0] == link[1]:
        raise ValueError(f"names {link[0]!r} twice, but a link joins two different memories.")
    return link


Pair = Annotated[tuple[Name, Name], AfterValidator(_two_memories)]
WeightedPair = Annotated[tuple[Name, Name, Positive], AfterValidator(_two_memories)]


@dataclass(frozen=True)
class AbsentRule:
    """Stands for a rule written in Python in a saved scenario, which keeps its name and never its code."""

    name: str

    @classmethod
    def of(cls, rule: Callable[..., Any]) -> Self:
        """What stands for `rule`."""
        return rule if isinstance(rule, cls) else cls(getattr(rule, "__name__", type(rule).__name__))

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """The stand-in that was saved as `text`, if it is one."""
        name = text.removeprefix("<Python rule ").removesuffix(">")
        return cls(name) if str(cls(name)) == text else None

    def __str__(self) -> str:
        return f"<Python rule {self.name}>"

    def __call__(self, *states: Any) -> NoReturn:
        """Refuse to run."""
        raise InputError(f"meetings.rule: the code of {self} was not saved. Give the rule again.")
