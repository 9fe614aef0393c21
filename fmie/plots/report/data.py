"""The numbers that the report's scripts draw, cut down to a stated selection that keeps the file small."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex
from numpy.typing import ArrayLike

from fmie.plots.drawing.colour_bar import colour_scale, colour_ticks, overflow
from fmie.plots.drawing.labels import FONT_SIZE
from fmie.plots.drawing.layout import CANVAS
from fmie.plots.drawing.quantities import (
    WIDE_RANGE,
    Quantity,
    distance_text,
    measure,
    recorded_quantities,
    time_unit,
)
from fmie.plots.drawing.spread_charts import spread_charts
from fmie.plots.drawing.style import BASELINE, FAINT, INK, MUTED, NETWORK, THEORY
from fmie.plots.drawing.view import Viewpoint
from fmie.results.chart import Chart, Curve
from fmie.support.arrays import Ints

# A memory takes about 225 bytes a frame and plotly.js 5 MB, so this keeps the file under 15 MB.
_MOST_CELLS = 40_000
_MOST_FRAMES = 601
_BANDS = (
    "Bands and brackets are 95% confidence intervals of the mean; those of shares are wider than need be."
)
_COLOURS = {
    "network": NETWORK,
    "baseline": BASELINE,
    "ink": INK,
    "muted": MUTED,
    "faint": FAINT,
    "added": THEORY,
}


class ReportData:
    """The drawn memories come first, then those of the table, and then others that can be searched for."""

    def __init__(self, view: Viewpoint, tabled: Ints) -> None:
        self.view = view
        self.quantities = recorded_quantities(view.result)
        drawn = view.scene.memories if self.quantities else view.prominent[:1]
        self.frames = view.frames(min(_MOST_FRAMES, _MOST_CELLS // len(drawn)))
        if self.quantities:
            self.frames = np.union1d(self.frames, view.telling_frame)
        listed = max(len(drawn), _MOST_CELLS // len(self.frames))
        associates = np.flatnonzero(view.distance == 1)[: listed // 2 if len(view.few_used) else 0]
        claims = [drawn, tabled, associates, view.prominent]
        self.memories = pd.unique(np.concatenate(claims))[:listed]

    def notes(self) -> dict[str, str]:
        """What the graph and the search leave out; nothing if neither need nor age was recorded."""
        if not self.quantities:
            return {}
        view, graph, search = self.view, self.view.caption, ""
        if origin := view.result.attrs.get("time_origin"):
            graph += f" Time 0 is {origin}."
        if len(self.frames) < len(view.times):
            graph += f" The report holds {len(self.frames)} of the {len(view.times):,} recorded frames."
        if len(self.memories) < view.count:
            neighbours = "neighbours of the used, " * bool(len(view.few_used))
            search = (
                f"The report holds curves for {len(self.memories):,} of the {view.count:,} memories: "
                f"those drawn, {neighbours}and some that stood out. For others, use fmie.plots.plot_curves."
            )
        bands = (
            _BANDS
            if view.replicates > 1
            else "One replicate gives no errors, and another could differ widely."
        )
        bands += " A dash-dotted line marks an intervention." * bool(view.interventions)
        return {"graph": graph, "bands": bands, "search": search}

    def as_json(self) -> dict[str, Any]:
        """Everything that the scripts draw."""
        charts = list(map(_chart, spread_charts(self.view)))
        return {"colours": _COLOURS, "charts": charts, **(self._run() if self.quantities else {})}

    def _run(self) -> dict[str, Any]:
        view, scene = self.view, self.view.scene
        exact = view.exact_age(self.memories, self.frames) if "age" in view.result else None
        distances = view.distance[self.memories]
        telling = len(set(distances)) > 1
        return {
            "unit": time_unit(view.result),
            "times": view.times[self.frames].tolist(),
            "first_frame": int(np.searchsorted(self.frames, view.telling_frame)),
            "first_memory": int(np.argmax(self.memories == view.ranked[0])),
            "names": view.names(self.memories),
            "places": [distance_text(distance) * telling for distance in distances],
            "uses": [_packed(times) for times in view.use_times(self.memories)],
            "interventions": [change.time for change in view.interventions],
            "wide_range": WIDE_RANGE,
            "uses_label": view.uses_label,
            "quantities": [self._quantity(quantity) for quantity in self.quantities],
            "exact_age": exact and {"name": exact[0], "value": _packed(exact[1])},
            "scene": {
                "canvas": CANVAS.tolist(),
                "font": FONT_SIZE,
                "radius": scene.radius,
                "position": scene.position.round(1).tolist(),
                "links": scene.links.tolist(),
                "link_opacity": scene.link_opacity,
                "labels": [
                    [scene.labels[i], *scene.label_centre[i].round(1).tolist()] for i in scene.labelled
                ],
                "rewirings": [
                    {"crosses": state.crosses.round(1).tolist(), "added": state.added.round(1).tolist()}
                    for state in view.rewirings
                ],
                "rewiring_at": [view.rewiring_at(frame) for frame in self.frames],
                "ringed": [view.latest_used(frame).tolist() for frame in self.frames],
            },
        }

    def _quantity(self, quantity: Quantity) -> dict[str, Any]:
        measured = measure(self.view.result, quantity, self.memories, self.frames)
        scale = colour_scale(quantity, measured.value[..., : len(self.view.scene.memories)])
        ticks = colour_ticks(quantity, *scale.get_clim())
        peaks = (self.view.peak(memory, quantity) for memory in self.memories)
        parts = measured._asdict() if self.view.replicates > 1 else {"value": measured.value}
        return {
            "key": quantity.key,
            "title": quantity.title,
            "label": quantity.label(self.view.result),
            "panels": [quantity.panel_title(side) for side in (0, 1)],
            "scale": quantity.scale,
            "limits": scale.get_clim(),
            "colours": [to_hex(colour) for colour in scale.cmap(np.linspace(0, 1, 21))],
            "peaks": [peak and _curve(peak) for peak in peaks],
            "overflow": overflow(scale),
            "ticks": list(ticks.items()),
            **{name: _packed(values) for name, values in parts.items()},
        }


def _chart(chart: Chart) -> dict[str, Any]:
    return chart._asdict() | {"curves": list(map(_curve, chart.curves))}


def _curve(curve: Curve) -> dict[str, Any]:
    margin = _packed(curve.margin) if np.isfinite(curve.margin).any() else None
    return curve._asdict() | {"x": _packed(curve.x, "<f8"), "y": _packed(curve.y), "margin": margin}


def _packed(values: ArrayLike, dtype: str = "<f4") -> dict[str, str]:
    """An array in plotly's own form, which takes a third of the room of decimals."""
    return {"dtype": dtype[1:], "bdata": base64.b64encode(np.asarray(values, dtype).tobytes()).decode()}
