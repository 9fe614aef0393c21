"""Checked sections as plain tables again. Unlike `model_dump`, these leave a graph or a rule untouched."""

from collections.abc import Callable, Container
from typing import Any

from pydantic import BaseModel


def changed_options(section: BaseModel, options: type[BaseModel], idle: Container[str]) -> dict[str, Any]:
    """The fields of `options` that `section` has at other values than their defaults, but for `idle`."""
    values = ((key, getattr(section, key), default) for key, default in options() if key not in idle)
    return {key: value for key, value, default in values if value != default}


def given_values(section: BaseModel) -> dict[str, Any]:
    """The keys that were set."""
    return {key: _nested(value, given_values) for key, value in section if key in section.model_fields_set}


def all_values(section: BaseModel) -> dict[str, Any]:
    """The keys that have a value, defaults included."""
    return {key: _nested(value, all_values) for key, value in section if value is not None}


def _nested(value: Any, table_of: Callable[[BaseModel], dict[str, Any]]) -> Any:
    if isinstance(value, tuple):
        return [_nested(item, table_of) for item in value]
    return table_of(value) if isinstance(value, BaseModel) else value
