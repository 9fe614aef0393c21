"""A scene on matplotlib axes, and a sheet of such drawings with their colour bars and caption."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.text import Text

from fmie.plots.drawing.labels import FONT_SIZE
from fmie.plots.drawing.layout import CANVAS
from fmie.plots.drawing.style import INK, MUTED, NETWORK, THEORY, literal, new_figure
from fmie.plots.drawing.view import Viewpoint
from fmie.support.arrays import Floats


class _Label(Text):
    """Text that grows and shrinks with its axes, so that labels which fit the canvas never collide."""

    def draw(self, renderer: Any) -> None:
        assert self.axes is not None
        self.set_fontsize(FONT_SIZE * self.axes.bbox.width / CANVAS[0] / renderer.points_to_pixels(1))
        super().draw(renderer)


class Drawing:
    """A scene on some axes, whose colours can be changed."""

    def __init__(self, ax: Axes, view: Viewpoint, scale: ScalarMappable) -> None:
        self.view, self.scale, scene = view, scale, view.scene
        ax.set(xlim=(0, CANVAS[0]), ylim=(0, CANVAS[1]), aspect="equal")
        ax.set_axis_off()
        segments = list(scene.position[scene.links])
        ax.add_collection(LineCollection(segments, color=MUTED, alpha=scene.link_opacity, linewidth=0.6))

        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.9
        boxes = [scene.label_centre[i] + corners * scene.label_half[i] for i in scene.labelled]
        ax.add_collection(PolyCollection(boxes, facecolor="white", alpha=0.7, linewidth=0, zorder=2.1))
        for i in scene.labelled:
            x, y = scene.label_centre[i]
            label = _Label(x, y - 0.33 * FONT_SIZE, literal(scene.labels[i]), ha="center", in_layout=False)
            ax.add_artist(label).set_clip_on(False)

        size = 2 * scene.radius
        self.discs = EllipseCollection(
            size, size, 0, units="xy", offsets=scene.position, offset_transform=ax.transData, zorder=2.2
        )
        self.added = LineCollection([], color=THEORY, linewidth=1.5)
        (self.crosses,) = ax.plot([], [], "x", color=NETWORK, markersize=6, markeredgewidth=1.6, zorder=2.15)
        ax.add_collection(self.added)
        ax.add_collection(self.discs)

    def show(self, values: Floats, frame: int, side: int) -> None:
        """Colour the memories, and mark the uses and rewiring of one frame and condition."""
        # The baseline has no meetings, so nothing happens to its links.
        rewiring = self.view.rewirings[0 if side else self.view.rewiring_at(frame)]
        self.added.set_segments(list(rewiring.added))
        self.crosses.set_data(*rewiring.crosses.T)
        ring = np.isin(np.arange(len(values)), self.view.latest_used(frame))
        self.discs.set_facecolor(self.scale.to_rgba(values).tolist())
        self.discs.set_edgecolor([INK if marked else MUTED for marked in ring])
        self.discs.set_linewidth(list(np.where(ring, 2.0, 0.5)))


class Sheet:
    """A figure with a grid of canvases, a colour bar's place beside them and a caption below.

    Sizes are set in inches, since matplotlib's automatic layout would double the time to draw it.
    """

    def __init__(self, rows: int, columns: int, panel_width: float, caption: str, heading: float = 0) -> None:
        self._panel = np.array([panel_width, panel_width * CANVAS[1] / CANVAS[0]])
        self._step = self._panel + np.array([0.15, 0.4])
        width = 0.1 + columns * self._step[0] + 1.1
        caption = textwrap.fill(literal(caption), int(width * 14))
        self._floor = 0.15 + 0.16 * len(caption.splitlines())
        self._rows, self._columns = rows, columns
        self.figure = new_figure(width, self._floor + rows * self._step[1] + heading, layout=None)
        self.figure.text(0.1, 0.08, caption, size=9, color=MUTED, transform=self.figure.dpi_scale_trans)

    def panel(self, row: int, column: int) -> Axes:
        """New axes for one canvas."""
        return self._axes(0.1 + column * self._step[0], self._bottom(row), *self._panel)

    def bar(self, first_row: int, last_row: int) -> Axes:
        """New axes for a colour bar beside some rows."""
        bottom, top = self._bottom(last_row), self._bottom(first_row) + self._panel[1]
        return self._axes(0.2 + self._columns * self._step[0], bottom + 0.2, 0.14, top - bottom - 0.4)

    def _bottom(self, row: int) -> float:
        return self._floor + (self._rows - 1 - row) * self._step[1]

    def _axes(self, *inches: float) -> Axes:
        return self.figure.add_axes(tuple(inches / np.tile(self.figure.get_size_inches(), 2)))
