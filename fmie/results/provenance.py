"""What a result records of how it was made."""

import json
import platform
import tomllib
import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from fmie.results.conditions import CONDITIONS
from fmie.results.variables import COORDINATES, VARIABLES
from fmie.scenario import Scenario
from fmie.scenario.load import scenario_path
from fmie.scenario.manifest import FORMAT_VERSION, Manifest, checksum
from fmie.support.errors import InputError
from fmie.support.wording import named

if TYPE_CHECKING:
    import xarray as xr

    from fmie.process.setup import Setup

PACKAGES = ("fmie", "numpy", "numba", "scipy", "networkx", "mesa")
UNMATCHED_KEPT = 5
# Indexes of names by their checksums. An index never changes, and each figure and sentence checks it again.
_CHECKED: WeakValueDictionary[int, Any] = WeakValueDictionary()


@cache
def versions() -> dict[str, str]:
    """The versions of everything that can change a number."""
    return {"python": platform.python_version()} | {package: version(package) for package in PACKAGES}


def provenance(setup: "Setup") -> dict[str, Any]:
    """The attributes of a result. Those with structure are JSON, since NetCDF holds only text and numbers."""
    inputs = [{"path": str(path), "sha256": checksum(Path(path))} for path in setup.inputs]
    attributes = {
        "format_version": FORMAT_VERSION,
        "name": setup.scenario.name,
        "scenario": setup.scenario.to_toml(),
        "time_unit": (setup.log and setup.log.unit) or "",
        "versions": json.dumps(versions()),
        "inputs": json.dumps(inputs),
        "memory_order": memory_checksum(setup.topology.names),
    }
    if setup.log is not None:
        attributes["time_origin"] = setup.log.origin
        if unmatched := setup.log.unmatched:
            commonest = list(islice(unmatched, UNMATCHED_KEPT))
            counts = {"names": len(unmatched), "uses": int(sum(unmatched.values())), "commonest": commonest}
            attributes["unmatched"] = json.dumps(counts)
    return attributes


def memory_checksum(names: Iterable[str]) -> int:
    """A number that changes when names are left out or reordered."""
    return zlib.crc32("\0".join(names).encode())


def sealed(result: "xr.Dataset") -> "xr.Dataset":
    """A finished result, with the record of its contents that `check_whole` goes by."""
    contents = {"sizes": dict(sorted(result.sizes.items())), "variables": sorted(map(str, result.data_vars))}
    result.attrs["contents"] = json.dumps(contents)
    return result


def with_prior(dataset: "xr.Dataset", scenario: Scenario | None = None) -> "xr.Dataset":
    """Mark `need` with the scenario's v and b, which say what its time unit is once it is on its own."""
    if "need" in dataset.variables and "scenario" in dataset.attrs:
        memory = (scenario or scenario_of(dataset)).memory
        dataset.variables["need"].attrs |= {"v": memory.v, "b": memory.b}
    return dataset


def check_whole(result: "xr.Dataset", *, some_times: bool = False) -> None:
    """Refuse a part of a result.

    Links and uses refer to memories by position, and means, errors and peaks are of the whole run, so what
    is said of a part would be untrue. Variables of the user's own may be added. `some_times` lets
    through a selection of two or more times, for a caller that only looks at them one by one.
    """
    if change := _change(result, some_times):
        raise InputError(
            f"This is not a whole result: {change}. Pass the result as fmie.run or fmie.open_result gave it, "
            "and select from the answer."
        )


def _change(result: "xr.Dataset", some_times: bool) -> str:
    """How a result differs from what it was when sealed, if it does."""
    if not hasattr(result, "data_vars"):
        return f"it is a {type(result).__name__}, and not a Dataset"
    contents = json.loads(result.attrs.get("contents", "{}"))
    names = contents.get("variables", [])
    sizes = contents.get("sizes") or {"memory": result.sizes.get("memory", 0)}
    if dropped := [name for name in names if name not in result.variables]:
        return f"it lacks {named(dropped[:3], len(dropped))}"
    for dimension, size in sizes.items():
        least = min(2, size) if some_times and dimension == "time" else size
        if not least <= result.sizes.get(dimension, -1) <= size or not _is_in_order(result, dimension):
            return f"it was selected or reordered along {dimension!r}"
    for name in VARIABLES.keys() & names:
        if result.variables[name].dims != VARIABLES[name].dimensions:
            return "its dimensions were rearranged"
    return ""


def _is_in_order(result: "xr.Dataset", dimension: str) -> bool:
    if dimension not in result.variables:
        return dimension not in COORDINATES
    if dimension == "memory":
        return _has_its_names(result)
    labels = result.variables[dimension].values
    if dimension == "condition":
        return tuple(labels) == CONDITIONS
    return dimension not in COORDINATES or bool((labels[1:] > labels[:-1]).all())


def _has_its_names(result: "xr.Dataset") -> bool:
    recorded, names = result.attrs.get("memory_order"), result.get_index("memory")
    if recorded is None or _CHECKED.get(recorded) is names:
        return True
    if same := recorded == memory_checksum(map(str, result.variables["memory"].values)):
        _CHECKED[recorded] = names
    return bool(same)


def scenario_of(result: "xr.Dataset") -> Scenario:
    """The scenario that made a result, read without touching its input files.

    A graph or a rule that was a Python object comes back as a placeholder, which cannot be run.
    """
    return _parsed(_attribute(result, "scenario"))


@lru_cache(maxsize=1)  # the summary and each figure ask again, and a long script is slow to parse
def _parsed(text: str) -> Scenario:
    return Scenario.from_table(tomllib.loads(text))


def manifest_of(result: "xr.Dataset") -> Manifest:
    """The inputs and versions of a result, as its folder lists them."""
    return Manifest(**{key: json.loads(_attribute(result, key)) for key in ("inputs", "versions")})


def changed_versions(source: str) -> list[str]:
    """For a result folder, each version that differs from the one that made it, as "numpy 2.1.0 to 2.2.0"."""
    path = scenario_path(source)
    earlier = Manifest.read(path).versions if path.is_dir() else {}
    return [
        f"{name} {old} to {new}" for name, old in earlier.items() if (new := versions().get(name, old)) != old
    ]


def _attribute(result: "xr.Dataset", name: str) -> str:
    if name not in result.attrs:
        raise InputError(f"This dataset has no {name!r} attribute, so it is not a result of fmie.run.")
    return result.attrs[name]
