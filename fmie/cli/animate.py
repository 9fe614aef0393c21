"""`fmie animate`"""

from pathlib import Path
from typing import Annotated

import typer

from fmie.cli.console import progress_display, say
from fmie.cli.report import Folder, Memories, Overwrite, Seed, check_replaceable, open_view
from fmie.support.files import user_path


def animate(
    folder: Folder,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .gif or .mp4.  [default: FOLDER/animation.gif]")
    ] = None,
    show: Annotated[
        str | None,
        typer.Option(
            metavar="WHAT", help="need, ratio, share, share_ratio, age, latency or recall.  [default: need]"
        ),
    ] = None,
    fps: Annotated[int, typer.Option(metavar="N", help="Frames a second.")] = 10,
    width: Annotated[int, typer.Option(metavar="PIXELS", help="The width of the picture.")] = 1000,
    frames: Annotated[
        int, typer.Option(metavar="N", help="Keep at most this many frames, evenly spaced.")
    ] = 201,
    memories: Memories = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Draw a result's graph through time, as a GIF or an MP4."""
    from fmie.outputs.publish import ANIMATION_FILES
    from fmie.plots import write_animation

    view, home = open_view(folder, memories, seed)
    path = home / ANIMATION_FILES[0] if out is None else user_path(out)
    if out is None and not overwrite:
        check_replaceable(home, [path])
    replace = overwrite or out is None
    with progress_display(compiles=False) as progress:
        write_animation(
            view, path, show, fps=fps, width=width, frames=frames, progress=progress, overwrite=replace
        )
    say(f"Wrote {path}")
