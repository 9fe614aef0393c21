"""The checks of `checks.py` as types for pydantic's fields. Their messages start at "must be"."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator

from fmie.support.checks import as_choice, as_name, as_number, as_positive, as_whole, plain


def checked_by(check: Callable[..., Any], **limits: Any) -> BeforeValidator:
    """A validator for `Annotated`, such as `checked_by(as_whole, least=2)`."""
    unnamed = partial(check, "", **limits)
    return BeforeValidator(lambda value: unnamed(value))


def one_of(*choices: str) -> BeforeValidator:
    """A validator that takes these words, and suggests the nearest for any other."""
    return checked_by(as_choice, choices=choices)


def _listed(value: Any) -> Any:
    value = plain(value)
    return [value] if isinstance(value, str | int) else value


Number = Annotated[float, checked_by(as_number)]
NonNegative = Annotated[float, checked_by(as_number, least=0)]
Positive = Annotated[float, checked_by(as_positive)]
Share = Annotated[float, checked_by(as_number, least=0, most=1)]
Whole = Annotated[int, checked_by(as_whole, least=0)]
"""0, 1, 2..."""
Count = Annotated[int, checked_by(as_whole, least=1)]
"""1, 2, 3..."""
Name = Annotated[str, checked_by(as_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed)]
"""One name stands for a list of one."""
