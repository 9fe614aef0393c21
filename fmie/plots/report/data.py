"""The numbers that the report's scripts draw, cut down to a stated selection that keeps the file small."""

import base64
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fmie.plots.drawing.colour_bar import colour_scale, colour_ticks, overflow
from fmie.plots.drawing.labels import FONT_SIZE, shortened
from fmie.plots.drawing.layout import CANVAS
from fmie.plots.drawing.quantities import (
    WIDE_RANGE,
    Quantity,
    measure,
    recorded_quantities,
    time_unit,
)
from fmie.plots.drawing.spread_charts import spread_charts, theory_chart
from fmie.plots.drawing.style import BASELINE, FAINT, INK, MUTED, NETWORK, PALETTE, THEORY
from fmie.plots.drawing.view import Viewpoint
from fmie.plots.report.tables import MOST_ROWS, Column, main_columns
from fmie.results.chart import Chart, Curve
from fmie.support.arrays import Floats

# A memory takes about 225 bytes a frame and plotly.js 5 MB, so the page and its curves stay under 15 MB.
_MOST_CELLS = 40_000
_MOST_FRAMES = 601
_BANDS = "Bands and ranges are 95% confidence intervals of the mean; those of shares are wider than need be."
_BASELINE = "The baseline has the same memories and uses, but no meetings."
_COLOURS = {
    "network": NETWORK,
    "baseline": BASELINE,
    "ink": INK,
    "muted": MUTED,
    "faint": FAINT,
    "added": THEORY,
    "chosen": PALETTE[3],
}


class ReportData:
    """A few numbers for every memory of `most_affected`, and curves for the drawn, the tabled and others."""

    def __init__(self, view: Viewpoint, ranked: pd.DataFrame) -> None:
        self.view, self.ranked = view, ranked
        self._totals: dict[str, Floats] = {}
        self.quantities = recorded_quantities(view.result)
        drawn = view.scene.memories if self.quantities else view.prominent[:1]
        self.frames = view.frames(min(_MOST_FRAMES, _MOST_CELLS // len(drawn)))
        if self.quantities:
            self.frames = np.union1d(self.frames, view.telling_frame)
        listed = max(len(drawn), _MOST_CELLS // len(self.frames))
        associates = np.flatnonzero(view.distance == 1)[: listed // 2 if len(view.few_used) else 0]
        claims = [drawn, ranked.index[:MOST_ROWS], associates, view.prominent]
        self.memories = pd.unique(np.concatenate(claims))[:listed]

    def notes(self) -> dict[str, str]:
        """What the graph and the search leave out; nothing if neither need nor age was recorded."""
        if not self.quantities:
            return {}
        view, graph, search = self.view, f"{_BASELINE} {self.view.caption}", ""
        if len(self._ever_cut()):
            graph += " Dashed links are those that get cut."
        if origin := view.result.attrs.get("time_origin"):
            graph += f" Time 0 is {origin}."
        if len(self.frames) < len(view.times):
            graph += f" The report holds {len(self.frames)} of the {len(view.times):,} recorded frames."
        if len(self.memories) < view.count:
            neighbours = "neighbours of the used, " * bool(len(view.few_used))
            search = (
                f"The report holds curves for {len(self.memories):,} of the {view.count:,} memories: "
                f"those drawn, {neighbours}and some that stood out. The search finds every memory."
            )
        bands = (
            _BANDS
            if view.replicates > 1
            else "One replicate gives no errors, and another could differ widely."
        )
        return {"graph": graph, "bands": bands, "search": search}

    def as_json(self) -> dict[str, Any]:
        """Everything that the scripts draw."""
        view = self.view
        return {
            "name": shortened(view.result.attrs["name"], 60),
            "colours": _COLOURS,
            "charts": list(map(_chart, filter(None, [*spread_charts(view), theory_chart(view)]))),
            "facts": [_fact(*item) for item in main_columns(view, self.ranked).items()],
            "first_memory": self.ranked["memory"].iloc[0],
            **(self._run() if self.quantities else {}),
        }

    def _run(self) -> dict[str, Any]:
        view, scene = self.view, self.view.scene
        exact = view.exact_age(self.memories, self.frames) if "age" in view.result else None
        ranked_with_curves = view.ranked[np.isin(view.ranked, self.memories)]
        return {
            "unit": time_unit(view.result),
            "times": view.times[self.frames].tolist(),
            "first_time": float(view.times[view.telling_frame]),
            "first_memory": view.names(np.append(ranked_with_curves, self.memories)[:1])[0],
            "caption": textwrap.wrap(self.notes()["graph"], 160),
            "names": view.names(self.memories),
            "uses": [_packed(times) for times in view.use_times(self.memories)],
            "interventions": self._interventions(),
            "wide_range": WIDE_RANGE,
            "uses_label": view.uses_label,
            "quantities": [self._quantity(quantity) for quantity in self.quantities],
            "exact_age": exact and {"name": exact[0], "value": _packed(exact[1])},
            "scene": {
                "canvas": CANVAS.tolist(),
                "font": FONT_SIZE,
                "radius": scene.radius,
                "position": _on_page(scene.position),
                "links": scene.links.tolist(),
                "link_opacity": scene.link_opacity,
                "labels": [[scene.labels[i], *_on_page(scene.label_centre[i])] for i in scene.labelled],
                "ever_cut": _on_page(self._ever_cut()),
                "rewirings": [
                    {"crosses": _on_page(state.crosses), "added": _on_page(state.added)}
                    for state in view.rewirings
                ],
                "rewiring_at": [view.rewiring_at(frame) for frame in self.frames],
                "ringed": [view.latest_used(frame).tolist() for frame in self.frames],
            },
        }

    def _ever_cut(self) -> Floats:
        return np.unique(np.concatenate([state.cut for state in self.view.rewirings]), axis=0)

    def _interventions(self) -> list[dict[str, Any]]:
        """Marks on the slider, each at the first frame that shows it, and named if there is room."""
        changes, times = self.view.interventions, self.view.times[self.frames]
        frames = np.searchsorted(times, [change.time for change in changes])
        percents = 100 * frames / max(len(times) - 1, 1)
        marks = []
        for change, frame, percent, room in zip(
            changes, frames, percents, np.diff([*percents, 100]), strict=True
        ):
            kinds = ("cut", "link", "silence", "rate")
            what = ", ".join(kind for kind in kinds if getattr(change, kind) not in ((), None))
            text = f"{what} at time {change.time:g}"
            label = what * bool(room > 5 * len(what))
            marks.append(
                {"time": change.time, "frame": int(frame), "percent": percent, "text": text, "label": label}
            )
        return marks

    def _quantity(self, quantity: Quantity) -> dict[str, Any]:
        measured = measure(self.view.result, quantity, self.memories, self.frames, self._totals)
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
            "colours": [
                f"#{bytes(rgba[:3]).hex()}" for rgba in scale.cmap(np.linspace(0, 1, 129), bytes=True)
            ],
            "peaks": [peak and _curve(peak) for peak in peaks],
            "overflow": overflow(scale),
            "ticks": list(ticks.items()),
            **{name: _packed(values) for name, values in parts.items()},
        }


def _on_page(points: Floats) -> list[Any]:
    """Canvas points [..., 2] with y running down, as in SVG."""
    return (points * [1, -1] + [0, CANVAS[1]]).round(1).tolist()


def _fact(title: str, column: Column) -> dict[str, Any]:
    errors = _packed(column.errors) if np.isfinite(column.errors).any() else None
    return {
        "title": title,
        "values": _packed(column.values),
        "errors": errors,
        "words": [*column.words.items()],
    }


def _chart(chart: Chart) -> dict[str, Any]:
    return chart._asdict() | {"curves": list(map(_curve, chart.curves))}


def _curve(curve: Curve) -> dict[str, Any]:
    margin = _packed(curve.margin) if np.isfinite(curve.margin).any() else None
    return curve._asdict() | {"x": _packed(curve.x, "<f8"), "y": _packed(curve.y), "margin": margin}


def _packed(values: ArrayLike, dtype: str = "<f4") -> dict[str, str]:
    """An array in plotly's own form, which takes a third of the room of decimals."""
    return {"dtype": dtype[1:], "bdata": base64.b64encode(np.asarray(values, dtype).tobytes()).decode()}
