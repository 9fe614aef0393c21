"""`fmie reproduce`"""

import shutil
import sys
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from fmie.classics.catalogue import DATA, ITEMS, item_named, reproduce_each
from fmie.cli.console import progress_display, say


def reproduce(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help=f"One of {', '.join(ITEMS)}.  [default: all]")
    ] = None,
    usf: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help=f"Supply {DATA['usf']}. Repeatable, or give a folder."),
    ] = None,
    spp: Annotated[Path | None, typer.Option(metavar="FILE", help=f"Supply {DATA['spp']}.")] = None,
    ratings: Annotated[Path | None, typer.Option(metavar="FILE", help=f"Supply {DATA['ratings']}.")] = None,
    drm: Annotated[Path | None, typer.Option(metavar="FILE", help=f"Supply {DATA['drm']}.")] = None,
    rat: Annotated[Path | None, typer.Option(metavar="FILE", help=f"Supply {DATA['rat']}.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The output folder.  [default: a new one under results/]"),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier result in --out.")
    ] = False,
) -> None:
    """Recompute the published results, and judge each one."""
    from fmie.outputs.publish import output_folder, unused_folder

    names = list(ITEMS) if name is None else [item_named(name)]
    folder = unused_folder("reproduce") if out is None else out.expanduser()
    with output_folder(folder, overwrite) as staging, progress_display() as progress:
        from fmie.outputs.classics_folder import describe, write_outcomes

        files = {"usf": usf or None, "spp": spp, "ratings": ratings, "drm": drm, "rat": rat}
        outcomes = dict(reproduce_each(names, files, progress))
        progress("Drawing", 1)
        write_outcomes(outcomes, staging)

    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize
    for outcome in outcomes.values():
        for line in describe(outcome):
            say(textwrap.fill(line, width, subsequent_indent=" " * 13, break_on_hyphens=False))
        say()
    if name is None:
        for key, outcome in outcomes.items():
            say(f"{key:<19}{outcome.verdict}")
        say()
    say(f"Saved in {folder}")
