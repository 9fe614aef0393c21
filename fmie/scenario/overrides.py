"""Change a scenario's table by dotted keys, such as `meetings.rate` or `uses.script.0.time`."""

import tomllib
from collections.abc import Mapping
from typing import Any

from fmie.support.errors import InputError


def parse_assignment(text: str) -> tuple[str, Any]:
    """Split "meetings.rate=2" into its key and its value."""
    key, equals, value = text.partition("=")
    if not (equals and key.strip() and value.strip()):
        raise InputError(f"{text!r} must have the form KEY=VALUE, such as meetings.rate=2.")
    return key.strip(), parse_value(value)


def parse_value(text: str) -> Any:
    """Read a value as TOML does, except that text needs no quotes and `default` gives None."""
    text = text.strip()
    try:
        (value,) = tomllib.loads(f"value = [{text}]")["value"]
    except ValueError:
        return None if text == "default" else text
    return value


def flattened(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Spell a section's table out as dotted keys, so that the rest of that section is kept."""
    flat: dict[str, Any] = {}
    for key, value in overrides.items():
        if isinstance(value, Mapping) and "." not in key and key != "interventions":
            flat |= {f"{key}.{inner}": item for inner, item in value.items()}
        else:
            flat[key] = value
    return flat


def apply_overrides(table: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the table with each dotted key set. None removes an item from a list."""
    changed = dict(table)
    for key, value in overrides.items():
        changed = _with(changed, key.split("."), value, key)
    return changed


def _with(holder: Any, path: list[str], value: Any, key: str) -> Any:
    if not path:
        return value
    step, *rest = path
    if isinstance(holder, list | tuple):
        if not (step.isdecimal() and int(step) < len(holder)):
            raise InputError(
                f"{key}: that list holds {len(holder)}, numbered from 0, so it has no item {step!r}."
            )
        items = list(holder)
        items[int(step)] = _with(items[int(step)], rest, value, key)
        return [item for item in items if item is not None]
    table = dict(holder) if isinstance(holder, Mapping) else {}
    return table | {step: _with(table.get(step), rest, value, key)}
