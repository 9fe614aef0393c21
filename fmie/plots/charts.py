"""The charts of how far and how fast uses spread, as plain data that matplotlib and the report both draw."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from fmie.plots.curves import distance_text
from fmie.plots.drawing.style import INK, NETWORK, SEQUENTIAL
from fmie.plots.quantities import time_unit
from fmie.plots.view import View
from fmie.support.arrays import Floats
from fmie.support.wording import estimate, number

_MOST_FRAMES = 1000
_MOST_DISTANCES = 7


@dataclass(frozen=True)
class Series:
    name: str
    x: Floats
    y: Floats
    colour: str
    kind: Literal["line", "dotted", "bars", "points"] = "line"


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    note: str = ""
    y_range: list[float] = field(default_factory=list)
    whole_x: bool = False


def agreement_chart(view: View) -> Chart:
    frames = view.frames(_MOST_FRAMES)
    line = Series("", view.times[frames], 100 * view.result["agreement"].values[frames], NETWORK)
    y_label = "Hold the freshest value (% of memories)"
    return Chart("Agreement", f"Time ({time_unit(view.result)}s)", y_label, [line], y_range=[0, 102])


def consensus_chart(view: View) -> Chart | None:
    """The distribution of consensus times, if any replicate reached consensus."""
    all_times = view.result["consensus_time"].values
    times = all_times[np.isfinite(all_times)]
    if not len(times):
        return None
    counts, edges = np.histogram(times, int(np.clip(1.5 * np.sqrt(len(times)), 9, 60)))
    top = np.array([0, 1.05 * counts.max()])
    series = [Series("", (edges[:-1] + edges[1:]) / 2, counts.astype(float), "#E8AE80", "bars")]
    note = ""
    if len(times) < len(all_times):
        # The mean of those that finished would flatter the network, so none is drawn.
        note = f"{len(all_times) - len(times):,} of {len(all_times):,} not reached by the end"
    else:
        name = f"simulated {number(times[0])}"
        if len(times) > 1:
            name = f"simulated mean {estimate(times.mean(), times.std(ddof=1) / np.sqrt(len(times)))} (s.e.)"
        series.append(Series(name, np.full(2, times.mean()), top, NETWORK))
    if "consensus_time" in view.exact:
        exact = float(view.exact["consensus_time"])
        series.append(Series(f"exact mean {number(exact)}", np.full(2, exact), top, INK, "dotted"))
    x_label = f"Time of consensus ({time_unit(view.result)}s)"
    return Chart("Consensus", x_label, "Replicates", series, note, [0, 1.35 * counts.max()])


def distance_chart(view: View) -> Chart | None:
    """The mean effect on the memories at each distance from a used one, if distances differ."""
    present = np.unique(view.distance[np.isfinite(view.distance)])
    recorded = next((name for name in ("need", "age") if name in view.result), None)
    if len(present) < 2 or recorded is None:
        return None
    # The effect changes fastest near the use, so far distances are the ones to skip.
    places = np.arange(len(present))
    if len(present) > _MOST_DISTANCES:
        places = np.unique(
            np.append(0, np.geomspace(1, len(present) - 1, _MOST_DISTANCES - 1).round().astype(int))
        )
    frames = view.frames(int(np.clip(2e7 / view.count, 26, _MOST_FRAMES)))
    values = view.result[recorded].values
    series = []
    for distance, shade in zip(present[places], np.linspace(0, 0.88, len(places)), strict=True):
        members = np.flatnonzero(view.distance == distance)
        pairs = (values[:, frame].take(members, axis=1) for frame in frames)
        effect = [(mine / base if recorded == "need" else base - mine).mean() for mine, base in pairs]
        name = f"{distance_text(distance).removesuffix(' away')} (n = {len(members):,})"
        series.append(
            Series(name, view.times[frames], np.array(effect), to_hex(colormaps[SEQUENTIAL](shade)))
        )
    unit = time_unit(view.result)
    y_label = "Need ÷ baseline, mean" if recorded == "need" else f"Fresher than baseline by ({unit}s)"
    return Chart("Effect by distance from a use", f"Time ({unit}s)", y_label, series)


def arrival_chart(view: View) -> Chart | None:
    """When a single use reaches each distance, for the distances that it always reached in time."""
    if "arrival_time" not in view.result:
        return None
    connected = np.isfinite(view.distance)
    distance = view.distance[connected].astype(int)

    def mean_by_distance(values: Floats) -> Floats:
        return np.bincount(distance, values[connected]) / np.bincount(distance)

    # Arrivals cut off by the end of the run would make a mean too early.
    complete = mean_by_distance(view.result["reached"].values) > 1 - 1e-12
    steps = np.flatnonzero(complete)
    if len(steps) < 2:
        return None
    simulated = mean_by_distance(view.result["arrival_time"].values)[steps]
    series = [Series("simulated", steps.astype(float), simulated, NETWORK, "points")]
    if "arrival_time" in view.exact:
        exact = mean_by_distance(view.exact["arrival_time"].values)[steps]
        series.append(Series("exact", steps.astype(float), exact, INK, "dotted"))
    note = "" if complete.all() else "distances not always reached are left out"
    y_label = f"Mean arrival ({time_unit(view.result)}s)"
    return Chart(
        "Arrival of the use", "Distance from the used memory (links)", y_label, series, note, whole_x=True
    )


def spread_charts(view: View) -> list[Chart]:
    """Those of the charts that apply to a result."""
    charts = (chart(view) for chart in (agreement_chart, consensus_chart, distance_chart, arrival_chart))
    return [chart for chart in charts if chart]
