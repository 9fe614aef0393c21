"""`fmie report`"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fmie.cli.console import say
from fmie.support.errors import InputError
from fmie.support.files import user_path

if TYPE_CHECKING:
    from fmie.plots import View

Folder = Annotated[Path, typer.Argument(help="A result folder that `fmie run` wrote.")]
Memories = Annotated[
    list[str] | None,
    typer.Option("--memory", metavar="NAME", help="Draw only the memories named. Repeatable."),
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Another seed gives another layout.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a file that exists.")]


def open_view(path: Path, memories: list[str] | None, seed: int) -> tuple["View", Path]:
    """The result in a folder or a result.nc, and the folder that holds it."""
    from fmie.outputs.run_folder import open_result
    from fmie.plots import View

    path = user_path(path)
    return View(open_result(path), memories or None, seed), path if path.is_dir() else path.parent


def check_replaceable(home: Path, paths: Iterable[Path]) -> None:
    """Drawings in a result folder are there to be redrawn. Beside a lone result.nc they may be anyone's."""
    from fmie.scenario.manifest import MANIFEST

    if not (home / MANIFEST).is_file():
        for path in filter(Path.exists, paths):
            raise InputError(
                f"{path} exists, and {home} is not a result folder. Move it, or pass --overwrite."
            )


def report(
    folder: Folder,
    format: Annotated[str, typer.Option(metavar="KIND", help="Of the figures: png, svg or pdf.")] = "png",
    everything: Annotated[
        bool, typer.Option("--all", help="Also draw the heat map, the meeting matrix and the tree of a use.")
    ] = False,
    memories: Memories = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Redraw a result's figures and report, without simulating."""
    from fmie.outputs.publish import FIGURES, REPORT_FILE
    from fmie.plots import write_figures, write_report
    from fmie.plots.names import FIGURE_NAMES

    view, home = open_view(folder, memories, seed)
    if not overwrite:
        drawn = (home / FIGURES / f"{name}.{format.lower()}" for name in FIGURE_NAMES)
        check_replaceable(home, [home / REPORT_FILE, *drawn])
    figures = write_figures(view, home / FIGURES, format=format.lower(), everything=everything)
    for path in (*figures, write_report(view, home / REPORT_FILE)):
        say(f"Wrote {path}")
