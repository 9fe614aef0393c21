"""Paths as users type them, and files that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fmie.support.checks import refusal
from fmie.support.errors import InputError

type PathLike = str | os.PathLike[str]


def user_path(path: PathLike) -> Path:
    """The path with a leading ~ expanded. What no file could be called is refused."""
    try:
        valid = isinstance(os.fspath(path), str) and b"\0" not in os.fsencode(path)
    except (TypeError, UnicodeError):
        valid = False
    if not valid:
        raise refusal("A path", "text that can name a file", path)
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on a name such as ~draft)


@contextmanager
def whole_file(path: PathLike, overwrite: bool = False) -> Iterator[Path]:
    """Yield a hidden draft to write, which takes the place of `path` if the block ends without an error.

    The draft lies beside the target, so it gets the rights of any new file there, and has the same suffix.
    A file that is replaced keeps its own rights.
    """
    target = user_path(path)
    draft = target.parent / f".{target.stem[:40]}.{secrets.token_hex(4)}.partial{target.suffix}"
    try:
        _check_place(target, overwrite)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
        try:
            yield draft
            _check_place(target, overwrite)  # long work leaves time for another file to appear
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}. Nothing was changed.") from error


def _check_place(target: Path, overwrite: bool) -> None:
    if target.is_dir():
        raise InputError(f"{target} is a folder, but the output is one file. Choose another name.")
    if target.exists() and not overwrite:
        raise InputError(f"{target} exists. Choose another name, or ask to overwrite it.")
