"""`fmie new`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from fmie.cli.console import say
from fmie.support.errors import InputError
from fmie.support.files import user_path, whole_file


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write, such as study.toml.")],
    like: Annotated[
        str | None, typer.Option(metavar="NAME", help="Copy this bundled scenario instead of the template.")
    ] = None,
) -> None:
    """Write a commented scenario to edit. It runs as it is."""
    from fmie.scenario.load import scenario_text

    text = scenario_text(like)
    file = user_path(file)
    if not file.suffix and not file.is_dir():
        file = file.with_suffix(".toml")
    if file.is_file():
        raise InputError(f"{file} already exists, and was left as it is. Choose another name.")
    with whole_file(file) as draft:
        draft.write_text(text, encoding="utf-8")
    say(f"Wrote {file}. Edit it, then: fmie run {shlex.quote(str(file))}")
