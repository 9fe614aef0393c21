"""`fmie new`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from fmie.cli.console import say
from fmie.support.errors import InputError


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write, such as study.toml.")],
    like: Annotated[
        str | None, typer.Option(metavar="NAME", help="Copy this bundled scenario instead of the template.")
    ] = None,
) -> None:
    """Write a commented scenario to edit. It runs as it is."""
    from fmie.scenario.load import scenario_text

    text = scenario_text(like)
    if not file.suffix and not file.is_dir():
        file = file.with_suffix(".toml")
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("x", encoding="utf-8") as scenario:
            scenario.write(text)
    except FileExistsError:
        raise InputError(f"{file} already exists, and was left as it is. Choose another name.") from None
    say(f"Wrote {file}. Edit it, then: fmie run {shlex.quote(str(file))}")
