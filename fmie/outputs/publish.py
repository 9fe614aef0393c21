"""Put a folder of output in place whole or not at all, and never over something that would be lost."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from fmie.plots.names import FIGURE_NAMES, FORMATS
from fmie.scenario.manifest import MANIFEST, Manifest
from fmie.support.errors import InputError
from fmie.support.files import PathLike, user_path
from fmie.support.wording import named

DEFAULT_PARENT = Path("results")
FIGURES, REPORT_FILE = "figures", "report.html"
ANIMATION_FILES = ("animation.gif", "animation.mp4")

# What file browsers leave behind, and the hidden drafts of a command that is running or was killed.
_LITTER = re.compile(r"(.*/)?(\.DS_Store|Thumbs\.db|desktop\.ini|\.[^/]*\.[0-9a-f]{8}\.partial(\.\w+|/.*)?)")
# What `fmie report` and `fmie animate` may add to a finished result.
_REDRAWN = {
    REPORT_FILE,
    *ANIMATION_FILES,
    *(f"{FIGURES}/{name}.{kind}" for name in FIGURE_NAMES for kind in FORMATS),
}


def is_empty(folder: Path) -> bool:
    """Whether a folder holds nothing but litter."""
    return all(_LITTER.fullmatch(entry.name) for entry in folder.iterdir())


def unused_folder(name: str, parent: Path = DEFAULT_PARENT) -> Path:
    """The first of results/NAME, results/NAME-2... that neither exists nor is being written."""
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:60] or "result"
    for number in count(1):
        folder = parent / (stem if number == 1 else f"{stem}-{number}")
        if not os.path.lexists(folder) and not any(parent.glob(f".{folder.name}.*.partial")):
            break
    return folder


@contextmanager
def output_folder(path: PathLike, overwrite: bool = False) -> Iterator[Path]:
    """Check the place at once, yield a hidden folder to write in, and move that into place at the end.

    If the block raises, nothing is left behind and an earlier result stays as it was.
    """
    target = user_path(path).resolve()
    missing_parents = [parent for parent in target.parents if not parent.exists()]
    _check_place(target, overwrite)
    # An empty folder is filled rather than replaced: it may be the current folder, or a mounted volume.
    home = target if target.is_dir() and is_empty(target) else target.parent
    staging = home / f".{target.name[:80]}.{secrets.token_hex(4)}.partial"
    try:
        try:
            staging.mkdir(parents=True)
        except OSError as error:
            raise _cannot_write(target, error) from None
        try:
            yield staging
            _seal(staging, target)
        except OSError as error:
            if error.filename and not Path(error.filename).is_relative_to(staging):
                raise
            raise _cannot_write(target, error) from error
        _publish(staging, target, overwrite)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        for parent in missing_parents:
            with suppress(OSError):
                parent.rmdir()


def check_space(folder: Path, size: int) -> None:
    """Refuse at once a result of `size` bytes that the disk cannot hold."""
    free = shutil.disk_usage(folder).free
    if size > free:
        raise InputError(
            f"The result needs about {size / 1e6:,.0f} MB, and the disk of {folder.parent} has "
            f"{free / 1e6:,.0f} MB free. Choose another place with --out, or lower frames."
        )


def _cannot_write(target: Path, error: OSError) -> InputError:
    cause = os.strerror(error.errno) if error.errno else error
    return InputError(
        f"Cannot write {target}: {cause}. Nothing was changed. Choose another place with --out."
    )


def _check_place(target: Path, overwrite: bool) -> None:
    if not target.exists():
        return
    if not target.is_dir():
        raise InputError(f"{target} is a file, but the output is a folder. Choose another name.")
    if is_empty(target):
        return
    if not (target / MANIFEST).is_file():
        raise InputError(f"{target} is not empty and is not a result. Choose a new or empty folder.")
    if not overwrite:
        raise InputError(f"{target} already holds a result. Choose another folder, or ask for --overwrite.")
    own = {*Manifest.read(target).files, *_REDRAWN}
    if others := [name for name in _files(target) if name not in own and not _LITTER.fullmatch(name)]:
        raise InputError(
            f"{target} also holds {named(others[:3], len(others))}, which overwriting would delete. "
            "Move what was added, or choose another folder."
        )
    if Path.cwd().resolve().is_relative_to(target) or target.is_mount() or not os.access(target, os.W_OK):
        raise InputError(
            f"{target} cannot be replaced, since it is read-only, a mounted volume or the current folder. "
            "Choose another folder."
        )


def _files(folder: Path) -> list[str]:
    found = (Path(root, name) for root, _, names in folder.walk() for name in names)
    return sorted(path.relative_to(folder).as_posix() for path in found if path != folder / MANIFEST)


def _seal(staging: Path, target: Path) -> None:
    """List the contents, and see them onto the disk before anything older is given up."""
    manifest = Manifest.read(staging) if (staging / MANIFEST).exists() else Manifest()
    manifest.files = _files(staging)
    manifest.inputs = [file.seen_from(target) for file in manifest.inputs]
    manifest.write(staging)
    for name in (*manifest.files, MANIFEST):
        with (staging / name).open("r+b") as file:
            os.fsync(file.fileno())


def _publish(staging: Path, target: Path, overwrite: bool) -> None:
    try:
        if staging.parent == target:
            _fill(staging, target)
        else:
            _check_place(target, overwrite)
            _replace(staging, target)
    except (InputError, OSError) as error:
        # The place was taken or locked during the run. The work is done, so it is kept next door.
        spare = unused_folder(target.name, staging.parent)
        staging.rename(spare)
        raise InputError(f"{error}\nThe new result is in {spare} instead.") from None


def _fill(staging: Path, target: Path) -> None:
    if not is_empty(target):
        raise InputError(f"{target} is no longer empty.")
    names = sorted((entry.name for entry in staging.iterdir()), key=lambda name: name == MANIFEST)
    try:
        for name in names:
            (staging / name).rename(target / name)
    except BaseException:
        for name in reversed(names):
            if (target / name).exists():
                (target / name).rename(staging / name)
        raise


def _replace(staging: Path, target: Path) -> None:
    earlier = staging.with_suffix(".earlier")
    try:
        if target.exists():
            target.rename(earlier)
        staging.rename(target)
    finally:
        if earlier.exists() and staging.exists():
            earlier.rename(target)
        shutil.rmtree(earlier, ignore_errors=True)
