"""What a source names: a bundled graph, a generator or files. Light to import."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from fmie.support.bundled import bundled_folder
from fmie.support.errors import InputError, suggestion
from fmie.support.files import user_path

GENERATORS = {
    "complete": ("complete:N", "every pair of N memories is linked"),
    "path": ("path:N", "a chain, with memory 0 at one end"),
    "ring": ("ring:N", "a closed chain"),
    "star": ("star:N", "memory 0 is linked to each of the others"),
    "grid": ("grid:ROWSxCOLUMNS", "a square lattice; grid:N is the squarest one with N memories"),
    "small-world": ("small-world:N:k=4:p=0.1", "a ring of k neighbours each, a share p of links rewired"),
    "scale-free": ("scale-free:N:m=2", "each new memory links to m others, in proportion to their links"),
    "random": ("random:N:degree=6", "pairs linked independently; give the mean degree, or p"),
}


def bundled_file(name: str) -> Path | None:
    """The file of the bundled graph with this name, if there is one."""
    path = bundled_folder("topologies") / f"{name}.csv"
    return path if re.fullmatch(r"[\w-]+", name) and len(name) < 100 and path.is_file() else None


def bundled_topologies() -> dict[str, str]:
    """Each bundled graph's name and each generator's pattern, with a line about it."""
    files = sorted(bundled_folder("topologies").glob("*.csv"))
    titles = {path.stem: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for path in files}
    return titles | dict(GENERATORS.values())


def is_generator(source: str) -> bool:
    """Whether this describes a graph to generate."""
    kind, colon, _ = source.partition(":")
    return bool(colon) and kind in GENERATORS


def is_random(source: object) -> bool:
    """Whether this describes a graph that depends on a seed."""
    return isinstance(source, str) and source.startswith(("small-world:", "scale-free:", "random:"))


def is_named(source: str) -> bool:
    """Whether this is a bundled graph or a generator, and so no path."""
    return is_generator(source) or bundled_file(source) is not None


def source_files(source: object, base: str | Path = ".") -> list[Path]:
    """The user's files that a source names, relative to `base`. Patterns and folders give theirs by name."""
    if isinstance(source, str) and is_named(source):
        return []
    if isinstance(source, str | os.PathLike):
        source = [source]
    if not isinstance(source, list | tuple):
        return []
    return list(dict.fromkeys(path for entry in source for path in _matching(entry, Path(base))))


def _matching(entry: object, base: Path) -> list[Path]:
    if not isinstance(entry, str | os.PathLike) or not str(entry):
        raise InputError(f"{entry!r} is not a file name. Give a path, a bundled name or a generator.")
    pattern = str(user_path(entry))
    path = (base / pattern).absolute()
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        found = _visible_files(path.iterdir())
    elif os.path.exists(path):  # noqa: PTH110
        found = [path]
    else:
        found = _visible_files((base / match).absolute() for match in glob.glob(pattern, root_dir=base))  # noqa: PTH207
    if found:
        return found
    raise InputError(f"There is no file {base / pattern}.{_hint(str(entry), path)}")


def _visible_files(paths: Iterable[Path]) -> list[Path]:
    """Leaves out the hidden files of macOS and the lock files of Excel."""
    return sorted(path for path in paths if path.is_file() and not path.name.startswith((".", "~$")))


def _hint(entry: str, path: Path) -> str:
    kind, colon, rest = entry.partition(":")
    named = [name for name in bundled_topologies() if ":" not in name]
    named += [f"{generator}:{rest or 50}" for generator in GENERATORS if colon or kind == generator]
    beside = glob.glob("*", root_dir=path.parent)  # noqa: PTH207
    return suggestion(path.name, named + beside) or " Check the path; `fmie list` shows the bundled graphs."
