"""The list of contents that marks a folder as a result, and says which input files it came from."""

import hashlib
import os
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from fmie.support.checks import storable
from fmie.support.errors import InputError
from fmie.support.fields import Name

FORMAT_VERSION = 1
MANIFEST = "fmie.json"


def checksum(path: Path) -> str:
    """The SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_format(version: int, where: Path) -> None:
    """Refuse what a later fmie stored."""
    if version > FORMAT_VERSION:
        raise InputError(
            f"{where} has format version {version}, and this fmie reads up to {FORMAT_VERSION}. Upgrade fmie."
        )


class InputFile(BaseModel):
    """A file that a run read, and the checksum of its content then."""

    path: Name
    sha256: str
    relative: Name | None = None

    def seen_from(self, folder: Path) -> Self:
        """Add the way to the file from a result folder, which holds when the two are moved together."""
        if Path(self.path).anchor != folder.anchor:
            return self
        relative = Path(os.path.relpath(Path(self.path).resolve(), folder))
        return self.model_copy(update={"relative": storable(relative.as_posix())})

    def find(self, folder: Path) -> Path:
        """The file as it was: at its old place, at its old place relative to the folder, or inside that."""
        old = Path(self.path)
        places = [old, *((folder / way).resolve() for way in (self.relative, old.name) if way)]
        present = [place for place in places if place.is_file()]
        for place in present:
            if checksum(place) == self.sha256:
                return place
        if present:
            raise InputError(
                f"{present[0]} has changed since this result was made. "
                "Restore it, or set this key to that file to run on it as it is now."
            )
        raise InputError(
            f"{self.path} is gone. Put it back, copy it into {folder}, or set this key to its new place."
        )


class Manifest(BaseModel):
    """What a result folder holds, and the versions and input files that made it."""

    format_version: int = FORMAT_VERSION
    versions: dict[str, str] = {}
    files: list[str] = []
    inputs: list[InputFile] = []

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The manifest of a result folder."""
        path = folder / MANIFEST
        if not path.is_file():
            raise InputError(f"{folder} is not a result folder: it holds no {MANIFEST}.")
        try:
            manifest = cls.model_validate_json(path.read_bytes())
        except ValidationError:
            raise InputError(f"{path} is damaged, or comes from a later fmie.") from None
        check_format(manifest.format_version, folder)
        return manifest

    def write(self, folder: Path) -> None:
        """Put the manifest into a folder that is still being staged."""
        (folder / MANIFEST).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")
