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

from fmie.scenario import Scenario
from fmie.scenario.load import scenario_path
from fmie.scenario.manifest import FORMAT_VERSION, Manifest, checksum
from fmie.support.errors import InputError

if TYPE_CHECKING:
    import xarray as xr

    from fmie.process.setup import Setup

PACKAGES = ("fmie", "numpy", "numba", "scipy", "networkx", "mesa")
UNMATCHED_KEPT = 5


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
    return zlib.crc32("\0".join(names).encode())


def check_memory_order(result: "xr.Dataset") -> None:
    """Links and uses refer to memories by position, so they are wrong in a selected or sorted result."""
    recorded = result.attrs.get("memory_order")
    if recorded is not None and recorded != memory_checksum(result["memory"].values.ravel()):
        raise InputError(
            "The memories of this result were selected or reordered, so its links and uses no longer match "
            "them. Pass the whole result, as fmie.run or fmie.open_result gave it."
        )


def scenario_of(result: "xr.Dataset") -> Scenario:
    """The scenario that made a result, read without touching its input files.

    A graph or a rule that was a Python object comes back as a placeholder, which cannot be run.
    """
    return _parsed(_attribute(result, "scenario"))


@lru_cache(maxsize=1)  # the summary and each figure ask again, and a long script is slow to parse
def _parsed(text: str) -> Scenario:
    return Scenario.from_table(tomllib.loads(text))


def manifest_of(result: "xr.Dataset") -> Manifest:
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
