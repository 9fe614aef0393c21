"""The graph through time, network beside baseline, as a GIF or an MP4."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.animation import FFMpegWriter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from fmie.plots.drawing.canvas import Drawing, Sheet
from fmie.plots.drawing.colour_bar import colour_scale, draw_colour_bar
from fmie.plots.drawing.quantities import Quantity, measure, quantity_of, time_text
from fmie.plots.drawing.style import FAINT, INK, NETWORK, THEORY, styled
from fmie.plots.drawing.view import Result, Viewpoint, view_of
from fmie.support.arrays import Ints
from fmie.support.checks import as_number, as_whole
from fmie.support.errors import InputError
from fmie.support.files import PathLike, user_path, whole_file
from fmie.support.progress import ProgressChoice, reporting

# A GIF counts in hundredths of a second, and browsers slow down any frame shorter than two of them.
_LIMITS = {"fps": (1, 50), "width": (300, 2000), "frames": (2, 1000)}


class _Film:
    """A figure, and the few parts of it that change from frame to frame."""

    def __init__(self, view: Viewpoint, quantity: Quantity, frames: Ints, width: int) -> None:
        self.view, self.frames = view, frames
        self.values = measure(view.result, quantity, view.scene.memories, frames).value
        sides = 1 if quantity.scale == "ratio" else 2
        sheet = Sheet(1, sides, 4.8, view.caption, heading=0.4)
        self.figure: Figure = sheet.figure
        self.figure.set_dpi(width / self.figure.get_figwidth())
        scale = colour_scale(quantity, self.values)
        draw_colour_bar(sheet.bar(0, 0), scale, quantity, quantity.label(view.result))
        self.drawings = []
        for side in range(sides):
            ax = sheet.panel(0, side)
            ax.set_title(quantity.panel_title(side), loc="center", y=1)
            self.drawings.append(Drawing(ax, view, scale))

        top = 1 - 0.25 / self.figure.get_figheight()
        self.start = 1.4 / self.figure.get_figwidth()
        self.clock = self.figure.text(0.015, top, "", va="center_baseline", size=11)
        self.figure.add_artist(Line2D([self.start, 0.97], [top, top], color=FAINT, linewidth=3))
        self.elapsed = Line2D([self.start] * 2, [top, top], color=NETWORK, linewidth=3)
        self.figure.add_artist(self.elapsed)
        marks = [
            part for drawing in self.drawings for part in (drawing.added, drawing.crosses, drawing.discs)
        ]
        self.moving = [self.clock, self.elapsed, *marks]

    def show(self, step: int) -> None:
        """Move the changing parts to one of the film's frames."""
        frame = self.frames[step]
        for side, drawing in enumerate(self.drawings):
            drawing.show(self.values[side, step], frame, side)
        self.clock.set_text(time_text(self.view.result, frame))
        done = step / max(len(self.frames) - 1, 1)
        self.elapsed.set_xdata([self.start, self.start + (0.97 - self.start) * done])


def _write_gif(film: _Film, path: Path, fps: float, tell: Callable[[int], None]) -> None:
    canvas = FigureCanvasAgg(film.figure)
    for artist in film.moving:
        artist.set_visible(False)
    canvas.draw()
    still = canvas.copy_from_bbox(film.figure.bbox)

    def picture(step: int) -> Image.Image:
        canvas.restore_region(still)
        film.show(step)
        for artist in film.moving:
            artist.set_visible(True)
            film.figure.draw_artist(artist)
        tell(step)
        return Image.fromarray(np.asarray(canvas.buffer_rgba())[..., :3])

    # One palette for all frames keeps still parts from flickering, so that only changes are stored.
    # Pillow matches colours only roughly, and would take a grey next to white for the background.
    greys = np.delete(np.linspace(255 * np.array(to_rgb(INK)), (255, 255, 255), 56), -2, axis=0)
    marks = [
        np.linspace(255 * np.array(to_rgb(colour)), (255, 255, 255), 5)[:-1] for colour in (NETWORK, THEORY)
    ]
    scale = 255 * film.drawings[0].scale.cmap(np.linspace(0, 1, 191))[:, :3]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.vstack([greys, *marks, scale]).round().astype(np.uint8).tobytes())
    pictures = (
        picture(step).quantize(palette=palette, dither=Image.Dither.NONE) for step in range(len(film.frames))
    )
    milliseconds = round(100 / fps) * 10
    with path.open("wb") as file:  # Pillow would leave a file of its own open if interrupted
        next(pictures).save(file, "GIF", save_all=True, append_images=pictures, duration=milliseconds, loop=0)


def _write_mp4(film: _Film, path: Path, fps: float, tell: Callable[[int], None]) -> None:
    writer = FFMpegWriter(fps=round(fps), codec="h264", extra_args=["-pix_fmt", "yuv420p", "-crf", "18"])
    with writer.saving(film.figure, path, film.figure.dpi):
        for step in range(len(film.frames)):
            film.show(step)
            writer.grab_frame()
            tell(step)


@styled
def write_animation(
    result: Result,
    path: PathLike,
    quantity: str | None = None,
    *,
    fps: int = 10,
    width: int = 1000,
    frames: int = 201,
    overwrite: bool = True,
    progress: ProgressChoice = None,
) -> Path:
    """Write the graph through time as a .gif or, with ffmpeg installed, an .mp4.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    path : str or path
    quantity : str, optional
        "need", "ratio", "share", "share_ratio", "age", "latency" or "recall". By default need, or age if need
        was not recorded.
    fps : int
        Frames a second, up to 50.
    width : int
        In pixels, from 300 to 2000.
    frames : int
        The most frames to keep, evenly spaced; up to 1000.
    overwrite : bool
        False refuses a file that exists, before any drawing.
    progress : bool or callable, optional
        As for `fmie.run`.

    Returns
    -------
    pathlib.Path

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> fmie.plots.write_animation(result, "ratio.gif", "ratio", width=300, frames=3).exists()
    True
    """
    path, view = user_path(path), view_of(result)
    write = {".gif": _write_gif, ".mp4": _write_mp4}.get(path.suffix.lower())
    if write is None:
        raise InputError(f"{path}: an animation cannot be saved under this name. End it in .gif or .mp4.")
    if write is _write_mp4 and not FFMpegWriter.isAvailable():
        raise InputError(f"{path}: an MP4 needs the program ffmpeg. Install it, or end the name in .gif.")
    for name, value in {"fps": fps, "width": width, "frames": frames}.items():
        as_number(name, as_whole(name, value) if name == "frames" else value, *_LIMITS[name])
    shown = quantity_of(view.result, quantity)
    with whole_file(path, overwrite) as draft, reporting(progress) as tell:
        film = _Film(view, shown, view.frames(int(frames)), width)
        write(film, draft, fps, lambda step: tell("Drawing", (step + 1) / len(film.frames)))
    return path
