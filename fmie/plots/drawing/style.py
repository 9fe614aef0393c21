"""The look that all figures share, and making and saving them without pyplot's global state."""

import io
import warnings
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from fmie.plots.names import FORMATS
from fmie.support.errors import InputError
from fmie.support.files import PathLike, user_path, whole_file

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
PALETTE = ("#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")
NETWORK, BASELINE, THEORY = PALETTE[:3]
INK, MUTED, FAINT = "#1F2328", "#636C76", "#D0D5DB"
CONDITION_COLOURS = {"network": NETWORK, "baseline": BASELINE}
CONDITION_LINES = {"network": "-", "baseline": "--"}
SEQUENTIAL, DIVERGING = "viridis", "RdBu_r"

# matplotlib's own font has no Chinese, Japanese or Korean, so it falls back on whichever of these is here.
_WIDE_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic")
# No dates, so that equal figures give equal files. A tenth more bytes of PNG saves a third of its packing.
_SAVING: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_level": 3}},
}


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    return {
        "font.family": ["sans-serif", *(name for name in _WIDE_FONTS if name in installed)],
        "font.sans-serif": ["DejaVu Sans", "Arial"],
        "font.size": 10,
        "text.color": INK,
        "text.hinting": "no_hinting",
        "text.usetex": False,
        "text.parse_math": True,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.edgecolor": MUTED,
        "axes.labelcolor": INK,
        "axes.titlesize": 11,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.labelsize": 9,
        "ytick.labelsize": 9,
        "grid.color": FAINT,
        "legend.frameon": False,
        "legend.fontsize": 9,
        "lines.linewidth": 1.8,
        "savefig.dpi": 150,
        # Text stays text that a journal or a drawing program can edit, and equal figures give equal files.
        "svg.fonttype": "none",
        "svg.hashsalt": "fmie",
        "pdf.fonttype": 42,
    }


def styled[**P, R](draw: Callable[P, R]) -> Callable[P, R]:
    """Run a drawing function in the shared style, leaving the user's matplotlib settings as they were."""

    @wraps(draw)
    def in_style(*args: P.args, **kwargs: P.kwargs) -> R:
        with mpl.rc_context(_settings()):
            return draw(*args, **kwargs)

    return in_style


class _NotebookFigure(Figure):
    """A figure that a notebook shows although pyplot never saw it."""

    @styled
    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=100)
        return image.getvalue()


@styled
def new_figure(
    width: float = 6.4, height: float = 4.0, layout: Literal["constrained"] | None = "constrained"
) -> Figure:
    """An empty figure, sized in inches. Call it from a `styled` function, so that its axes match."""
    return _NotebookFigure(figsize=(width, height), layout=layout)


def axes_or_new(ax: Axes | None, width: float = 6.4, height: float = 4.0) -> Axes:
    """The caller's axes, or those of a new figure."""
    return new_figure(width, height).add_subplot() if ax is None else ax


def grid_of_axes(count: int, columns: int, width: float, height: float, heading: float = 0) -> list[Axes]:
    """The axes of a new figure, each about `width` by `height` inches with its labels, below a heading.

    Margins are set by hand, since matplotlib's automatic layout would double the time to draw it.
    """
    rows = -(-count // columns)
    across, down = max(width * columns, 6.4), height * rows + heading
    figure = new_figure(across, down, layout=None)
    figure.subplots_adjust(1 / across, 0.6 / down, 1 - 0.2 / across, 1 - (0.4 + heading) / down, 0.27, 0.36)
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def figure_of(ax: Axes) -> Figure:
    """The whole figure that holds the axes."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def literal(text: object) -> str:
    """A user's text as a label that matplotlib shows as typed, and does not read as mathematics."""
    return "".join(c if c >= " " else " " for c in str(text)).replace("$", r"\$")


def footnote(ax: Axes, text: str) -> None:
    """Write a small line below the label of the x axis."""
    ax.annotate(literal(text), (0, 0), (0, -44), "axes fraction", "offset points", size=8, color=MUTED)


def plain_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis 0.01, 0.1, 1 rather than in powers of ten. Call it once its limits are set."""
    low, high = sorted(axis.get_view_interval())
    if high < 4 * low:
        axis.set_major_locator(ticker.MaxNLocator(5))
    else:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(ticker.NullLocator())


@styled
def save_figure(figure: Figure, path: PathLike) -> Path:
    """Write a figure as PNG, SVG or PDF, by the ending of the file's name.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
    path : str or path
        A file of that name is replaced, and only by a whole new one.

    Returns
    -------
    pathlib.Path

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> fmie.plots.save_figure(fmie.plots.plot_graph(result), "graph.svg").exists()
    True
    """
    path = user_path(path)
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise InputError(f"{path}: a figure cannot be saved under this name. End it in .png, .svg or .pdf.")
    with warnings.catch_warnings(record=True) as caught, whole_file(path, overwrite=True) as draft:
        warnings.filterwarnings("always", "Glyph ")
        figure.savefig(draft, format=kind, **_SAVING[kind])
    # matplotlib warns once for every character that its fonts lack. An SVG leaves fonts to its viewer.
    lacking = f"{path.name}: some characters show as boxes. Install the font Noto Sans CJK, or save as SVG."
    for message in dict.fromkeys(lacking if "Glyph " in str(w.message) else str(w.message) for w in caught):
        if kind != "svg" or message != lacking:
            warnings.warn(message, stacklevel=3)
    return path
