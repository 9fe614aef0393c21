"""Make the paths in a scenario absolute, so that it means the same from any folder."""

from collections.abc import Callable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from fmie.scenario.overrides import flattened
from fmie.scenario.values import EXAMPLE_LISTS, GRAPH_FROM_PYTHON, names_a_file
from fmie.support.errors import InputError
from fmie.support.files import user_path
from fmie.topology.sources import is_named, source_files

PATH_KEYS = ("topology.source", "meetings.matrix", "uses.log")
"""The keys that are wholly described by the graph or the log that they give."""
_FILE_KEYS = (*PATH_KEYS, "memory.prior", "memory.start", "uses.lists", "uses.spellings", "uses.clusters")

type Finder = Callable[[str], list[Path]]
"""Gives the files that a path or pattern stands for."""


def paths_in(table: Mapping[str, Any]) -> dict[str, Any]:
    """The values of the keys that may name files."""
    return {key: value for key, value in flattened(table).items() if key in _FILE_KEYS}


def relative_to(base: Path) -> Finder:
    """Find files from the folder `base`."""
    return lambda name: source_files([name], base)


def resolve_overrides(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Overrides as dotted keys. Their paths are typed in the current folder, so they are relative to it."""
    return flattened(overrides) | resolved(paths_in(overrides), relative_to(Path.cwd()))


def resolved(paths: Mapping[str, Any], find: Finder, origin: str = "") -> dict[str, Any]:
    """The files that `find` gives for each path or pattern. Any other value is left to the schema."""
    found = {}
    for key, value in paths.items():
        items = value if isinstance(value, list | tuple) else [value]
        if not items or not all(isinstance(item, str | PathLike) for item in items):
            continue
        if isinstance(value, str) and _is_no_file(key, value):
            continue
        try:
            files = [str(file) for item in items for file in find(_checked_path(item))]
        except InputError as error:
            raise InputError(f"{origin}{key}: {error}") from None
        if key != "topology.source" and len(files) > 1:
            raise InputError(f"{origin}{key} must name one file, not {len(files)}. Join them into one table.")
        found[key] = files[0] if len(files) == 1 else files
    return found


def _checked_path(path: str | PathLike[str]) -> str:
    """The path as it was typed, which is how a result's list of inputs knows it."""
    user_path(path)
    return fspath(path)


def _is_no_file(key: str, value: str) -> bool:
    if key == "uses.lists":
        return value == EXAMPLE_LISTS
    if key == "memory.prior":
        return not names_a_file(value)
    return not key.startswith("uses.") and (value == GRAPH_FROM_PYTHON or is_named(value))
