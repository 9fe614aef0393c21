"""Word the errors of pydantic and of the TOML parser for someone who is editing a scenario."""

import re
import reprlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from fmie.support.errors import suggestion

MOST_SHOWN = 5

_MUST_BE = {
    "greater_than": "greater than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than_equal": "at most {le:g}",
    "finite_number": "a finite number",
    "float_parsing": "a number",
    "float_type": "a number",
    "int_from_float": "a whole number",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "string_type": "text in quotes",
    "tuple_type": "a list in square brackets",
    "list_type": "a list in square brackets",
    "model_type": "a table of keys and values",
    "too_long": "a list of at most {max_length} items",
}


def describe(error: ValidationError, schema: type[BaseModel], lead: Callable[[str], str]) -> str:
    """One line for each bad key, started by what `lead` gives for it."""
    lines: dict[str, str] = {}
    for problem in error.errors():
        key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
        lines.setdefault(key, lead(key) + _sentence(key, problem, schema))
    shown = list(lines.values())[:MOST_SHOWN]
    if len(lines) > MOST_SHOWN:
        shown.append(f"And {len(lines) - MOST_SHOWN} more.")
    return "\n".join(shown)


def toml_advice(error: Exception, text: str, path: Path) -> str:
    """The line at fault, escaped so that an invisible character shows, and the usual causes."""
    at = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(at[1]) - 1][:100] if at else ""
    advice = (
        "Text goes in straight quotes, decimals take a point, true and false are in lower case, spaces are "
        "plain spaces, each key or [section] appears once, and paths take / in place of \\."
        if path.suffix.lower() == ".toml"
        else "A graph is not a scenario: name it in one as topology.source. `fmie new FILE` writes one."
    )
    return f" The line reads {line!r}. {advice}" if line else f" {advice}"


def _sentence(key: str, problem: ErrorDetails, schema: type[BaseModel]) -> str:
    kind, context = problem["type"], problem.get("ctx", {})
    if kind == "extra_forbidden":
        return f"{key} is not a scenario key.{_where_it_belongs(problem['loc'], schema)}"
    if kind == "missing":
        return f"{key} is missing."
    if kind == "value_error":
        # A check of one value goes on from its key; a check of several keys names them itself.
        text = str(context["error"])
        if text.startswith(("must ", "names ")):
            return f"{key} {text}"
        return text if text.startswith(key.partition(".")[0]) else f"{key}: {text}"
    if kind in _MUST_BE:
        wanted = _MUST_BE[kind].format(**context)
    else:
        wanted = problem["msg"].removeprefix("Input should be ")
    return f"{key or 'A scenario'} must be {wanted}, not {reprlib.repr(problem['input'])}."


def _where_it_belongs(location: tuple[int | str, ...], schema: type[BaseModel]) -> str:
    *section, word = (part for part in location if isinstance(part, str))
    keys = list(_keys(schema))
    siblings = [key[-1] for key in keys if list(key[:-1]) == section]
    if not section and (path := tuple(word.split("."))) in keys and len(path) == 2:
        return f" Put {path[1]!r} inside the table {path[0]!r}; only overrides take dotted keys."
    homes = sorted((key for key in keys if key[-1] == word), key=len)
    if homes and len(homes[0]) == 1:
        return f" Did you mean {word!r}? In a file, it goes above the first [section]."
    if homes and len(homes[0]) == 2 and len(section) < 2:
        return f" Did you mean {'.'.join(homes[0])!r}? In a file, it goes under [{homes[0][0]}]."
    return suggestion(word, siblings) or f" The keys there are {', '.join(siblings)}."


def _keys(annotation: Any) -> Iterator[tuple[str, ...]]:
    """The path of every key in the tables that a type can hold."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield (name,)
            yield from ((name, *path) for path in _keys(field.annotation))
    for argument in get_args(annotation):
        yield from _keys(argument)
