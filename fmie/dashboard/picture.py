"""A board as the plain values that stage.vue draws: its scene, which seldom changes, and its frame now."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.ticker import MaxNLocator

from fmie.dashboard.board import COLOURINGS, Board
from fmie.dashboard.curves import MOST_SAMPLES
from fmie.plots.drawing.labels import FONT_SIZE
from fmie.plots.drawing.layout import CANVAS
from fmie.plots.drawing.quantities import QUANTITIES, time_unit
from fmie.plots.drawing.style import PALETTE
from fmie.scenario import Intervention
from fmie.support.arrays import Floats
from fmie.support.wording import counted, number

type Plain = dict[str, Any]

CHART = 1000
"""The width and height of the chart, in the units of its lines."""
_MOST_MARKS = 30
_KEY_STOPS = 17
_TIME_TICKS = MaxNLocator(5, steps=[1, 2, 5, 10])


def scene_of(board: Board) -> Plain:
    """Where the drawn memories, their labels and the links of the starting graph lie."""
    scene, names = board.scene, board.session.settings.topology.names
    labelled = set(scene.labelled.tolist())
    places = zip(scene.memories, _on_page(scene.position), _on_page(scene.label_centre), strict=True)
    return {
        "canvas": CANVAS.tolist(),
        "radius": scene.radius,
        "font": FONT_SIZE,
        "memories": [
            {"name": names[memory], "at": at}
            | ({"label": scene.labels[place], "labelAt": label_at} if place in labelled else {})
            for place, (memory, at, label_at) in enumerate(places)
        ],
        "links": scene.links.tolist(),
        "opacity": scene.link_opacity,
        "note": scene.note,
        "colourings": {key: QUANTITIES[key].title for key in COLOURINGS},
    }


def frame_of(board: Board) -> Plain:
    """The values, colours and curves now."""
    live, drawn = board.session.live, board.scene.memories
    log = live.setup.log
    units = xr.Dataset(attrs={"time_unit": log and log.unit})
    need = np.array([live.needs(network, drawn) for network in (True, False)])
    scale = board.colour_scale
    if board.colouring == "age":
        values = np.array([live.ages(network)[drawn] for network in (True, False)])
    else:
        values = need if board.colouring == "need" else need / need[1]
    scale.take_in(values)
    scale.take_in(_expected(board))
    return {
        "time": f"{time_unit(units).removesuffix(' unit')} {live.time:.10g}",
        "meetings": counted(live.counter("meetings"), "meeting"),
        "colouring": board.colouring,
        "titles": [scale.quantity.panel_title(side) for side in (0, 1)],
        "baseline": "a run without meetings" if live.setup.is_closed else "the same uses, no meetings",
        "colours": [scale.colours_at(places) for places in scale.places(values)],
        "values": [list(map(number, side)) for side in values.tolist()],
        "latest": [np.flatnonzero(live.last_used(network)[drawn]).tolist() for network in (True, False)],
        "key": {
            "label": scale.quantity.label(units),
            "colours": scale.colours_at(np.linspace(0, 1, _KEY_STOPS)),
            "ticks": scale.ticks,
        },
        "chart": _chart(board) | {"label": QUANTITIES["need"].label(units)},
        "notice": board.notice,
        "refused": board.refused,
    } | _changed_links(board)


def _on_page(points: Floats) -> list[list[float]]:
    return (points * [1, -1] + [0, CANVAS[1]]).round(1).tolist()


def _expected(board: Board) -> Floats:
    """What a scale should leave room for: a revival takes a typical need near to its prior mean, v/b."""
    setup = board.session.live.setup
    revived = setup.scenario.memory.v / np.median(setup.b[board.scene.memories], keepdims=True)
    return {"need": revived, "ratio": np.array([5.0]), "age": np.zeros(1)}[board.colouring]


def _changed_links(board: Board) -> Plain:
    scene, session = board.scene, board.session
    start, now = session.settings.topology.connectivity, session.live.links.connectivity
    if now is start:
        return {"cut": [], "added": []}
    was, linked = (links[scene.memories][:, scene.memories].toarray() > 0 for links in (start, now))
    linked |= linked.T  # a matrix of rates may have calls one way only
    return {
        "cut": [pair for pair in scene.links.tolist() if not linked[*pair]],
        "added": np.argwhere(np.triu(linked & ~was)).tolist(),
    }


def _chart(board: Board) -> Plain:
    curves, scale, session = board.curves, board.curve_scale, board.session
    first = curves.times[0]
    span = max(curves.times[-1] - first, (MOST_SAMPLES - 1) * session.tick)
    across = (CHART * (curves.times - first) / span).round(1).tolist()
    heights = curves.values
    if curves.colours:
        scale.take_in(curves.values)
        heights = (CHART * (1 - scale.places(curves.values))).round()
    ticks = [time for time in _TIME_TICKS.tick_values(first, first + span) if first <= time <= first + span]
    marks = {change.time: change for change in session.interventions[-_MOST_MARKS:] if change.time >= first}
    return {
        "size": CHART,
        "curves": [
            {
                "name": session.settings.topology.names[memory],
                "colour": PALETTE[colour],
                "lines": [_line(across, side) for side in heights[:, place].tolist()],
                "values": list(map(number, curves.values[:, place, -1].tolist())),
            }
            for place, (memory, colour) in enumerate(curves.colours.items())
        ],
        "xTicks": [((time - first) / span, f"{time:.10g}") for time in ticks],
        "yTicks": scale.ticks,
        "marks": [((time - first) / span, _mark(change)) for time, change in marks.items()],
    }


def _line(across: list[float], heights: list[float]) -> str:
    """An SVG path. Its last stretch has no length, so that a lone sample shows as a dot."""
    return "M" + " ".join(f"{x:g},{y:g}" for x, y in zip(across, heights, strict=True)) + "h0"


def _mark(change: Intervention) -> str:
    if change.cut or change.silence:
        return "cut"
    if change.link:
        return "link"
    return f"rate {change.rate:g}" if change.per_memory is None else f"{change.per_memory:g} per memory"
