"""`fmie animate`"""

from pathlib import Path
from typing import Annotated

import typer

from fmie.cli.console import progress_display, say
from fmie.cli.report import Folder, Memories, Seed, open_view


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
) -> None:
    """Draw a result's graph through time, as a GIF or an MP4."""
    from fmie.plots import write_animation

    view, home = open_view(folder, memories, seed)
    path = home / "animation.gif" if out is None else out.expanduser()
    with progress_display(compiles=False) as progress:
        write_animation(view, path, show, fps=fps, width=width, frames=frames, progress=progress)
    say(f"Wrote {path}")
