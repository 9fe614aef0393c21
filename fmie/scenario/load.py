"""Find a scenario, read it and check it."""

import tomllib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from fmie.scenario.manifest import MANIFEST, Manifest
from fmie.scenario.messages import toml_advice
from fmie.scenario.origin import Origin
from fmie.scenario.overrides import apply_overrides
from fmie.scenario.paths import Finder, paths_in, relative_to, resolve_overrides, resolved
from fmie.scenario.schema import Scenario, checked_scenario
from fmie.scenario.values import GRAPH_FROM_PYTHON, AbsentRule
from fmie.support.bundled import bundled_folder
from fmie.support.errors import InputError, suggestion
from fmie.support.files import user_path

SCENARIO_FILE = "scenario.toml"
LARGEST_FILE = 50 * 2**20

type ScenarioSource = str | PathLike[str] | Mapping[str, Any] | Scenario


def bundled_scenarios() -> dict[str, str]:
    """The name of each bundled scenario, and the first line of its opening comment."""
    return {name: scenario_text(name).partition("\n")[0].lstrip("# ") for name in _bundled_files()}


def scenario_text(name: str | None = None) -> str:
    """A bundled scenario with its comments or, with no name, the template that explains each key."""
    files = _bundled_files()
    if name is not None and name not in files:
        hint = suggestion(name, files) or " `fmie list` shows them."
        raise InputError(f"There is no bundled scenario {name!r}.{hint}")
    path = Path(__file__).with_name("template.toml") if name is None else files[name]
    return path.read_text(encoding="utf-8")


def load_scenario(source: ScenarioSource, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """Read and check a scenario.

    Parameters
    ----------
    source : str, path, dict or Scenario
        A bundled name, a TOML file, a dict of the same shape, or a result folder to replay. A result folder
        is refused if one of its input files is gone or has changed.
    overrides : dict, optional
        New values by dotted key; None stands for the default. Paths in a file are relative to that file, and
        all others to the current folder.

    Returns
    -------
    Scenario

    Examples
    --------
    >>> import fmie
    >>> scenario = fmie.load_scenario("priming", {"meetings.rule": "pull"})
    >>> scenario.meetings.rule, scenario.replicates
    ('pull', 500)
    """
    if isinstance(source, Scenario):
        return source.changed(overrides) if overrides else source
    changes = resolve_overrides(overrides or {})
    if hasattr(type(source), "data_vars"):  # a Dataset is a Mapping too
        raise InputError("This is a result, not a scenario. Save it, and give its folder to replay it.")
    if isinstance(source, Mapping):
        return _checked(source, changes, relative_to(Path.cwd()), "")
    path = scenario_path(source)
    if path.is_dir():
        return _checked(_read_saved(path), changes, _unchanged_inputs(path), str(source), stored=True)
    if not (table := _read_toml(path)):
        raise InputError(f"{source} holds no keys. `fmie new FILE` writes a scenario to start from.")
    table = {"name": path.stem} | table
    stored = path.name == SCENARIO_FILE and path.with_name(MANIFEST).is_file()
    return _checked(table, changes, relative_to(path.parent), str(source), stored)


def scenario_path(source: str | PathLike[str]) -> Path:
    """The TOML file or the result folder that is meant. A bundled name comes before a folder of that name."""
    if not isinstance(source, str | PathLike):
        raise InputError(f"A scenario is a name, a path or a dict, not a {type(source).__name__}.")
    bundled = _bundled_files()
    if isinstance(source, str) and source in bundled:
        return bundled[source]
    path = user_path(source).absolute()
    if not path.exists():
        nearby = [str(Path(source).parent / file.name) for file in path.parent.glob("*.toml")]
        hint = suggestion(str(source), [*bundled, *nearby]) or " `fmie list` shows the bundled ones."
        raise InputError(f"{source} is not a file, a result folder or a bundled scenario.{hint}")
    return path.parent if path.suffix == ".nc" and (path.parent / MANIFEST).is_file() else path


def _bundled_files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(bundled_folder("scenarios").glob("*.toml"))}


def _read_saved(folder: Path) -> dict[str, Any]:
    if SCENARIO_FILE not in Manifest.read(folder).files or not (folder / SCENARIO_FILE).is_file():
        raise InputError(f"{folder} holds no {SCENARIO_FILE}, so there is no run in it to replay.")
    return _read_toml(folder / SCENARIO_FILE)


def _unchanged_inputs(folder: Path) -> Finder:
    recorded = {file.path: file for file in Manifest.read(folder).inputs}
    return lambda name: [recorded[name].find(folder)] if name in recorded else relative_to(folder)(name)


def _read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(
            f"{path} is over {LARGEST_FILE >> 20} MB, which is too large for a scenario. "
            "Name a graph with topology.source, and many uses with uses.log."
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not UTF-8 text. Save the scenario as UTF-8."
        ) from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.{toml_advice(error, text, path)}") from None


def _checked(
    table: Mapping[str, Any], changes: Mapping[str, Any], find: Finder, file: str, stored: bool = False
) -> Scenario:
    lead = f"{file}: " if file else ""
    own_paths = {key: value for key, value in paths_in(table).items() if key not in changes}
    table = apply_overrides(table, resolved(own_paths, find, lead))
    scenario = checked_scenario(table, changes, Origin(file, stored=stored))
    if isinstance(scenario.graph_source, str) and scenario.graph_source == GRAPH_FROM_PYTHON:
        absent = (
            ("topology.source", "graph")
            if scenario.meetings.matrix is None
            else ("meetings.matrix", "matrix")
        )
        raise InputError(lead + _not_saved(*absent))
    if isinstance(scenario.meetings.rule, AbsentRule):
        raise InputError(lead + _not_saved("meetings.rule", "rule"))
    return scenario


def _not_saved(key: str, thing: str) -> str:
    return (
        f"{key}: the {thing} of this run was a Python object, which a result does not hold. "
        f"To replay it, give it again: fmie.load_scenario(folder, {{{key!r}: {thing}}})."
    )
