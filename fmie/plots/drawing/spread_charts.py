"""The charts of how far and how fast uses spread. Where one does not apply, the reason takes its place.

A result holds each memory's standard error but no covariances. The error of a mean over memories is at most
the mean of their errors, and that bound is what the charts show.
"""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from fmie.plots.drawing.labels import shortened
from fmie.plots.drawing.quantities import ARRIVAL, QUANTITIES, distance_text, measure, time_label
from fmie.plots.drawing.style import INK, NETWORK, PALETTE, SEQUENTIAL
from fmie.plots.drawing.view import Viewpoint
from fmie.prediction.intervals import half_width
from fmie.results.chart import Chart, Curve
from fmie.results.estimates import mean_and_error
from fmie.results.links import ONE_WAY, is_one_way
from fmie.support.arrays import Floats, Ints
from fmie.support.wording import estimate, number

_MOST_FRAMES = 1000
_MOST_DISTANCES = 7


def agreement_chart(view: Viewpoint) -> Chart:
    """The share of memories that hold the freshest value in their component, over time."""
    frames = view.frames(_MOST_FRAMES)
    agreement = view.result["agreement"]
    # Results of format 1 hold no error, but no share with a mean of p has a variance above p(1 − p).
    bound = np.sqrt(abs(agreement * (1 - agreement)) / max(view.replicates - 1, 1))
    margin = half_width(np.asarray(view.result.get("agreement_sem", bound))[frames], view.replicates - 1)
    line = Curve("", view.times[frames], 100 * agreement.values[frames], margin=100 * margin, colour=NETWORK)
    title = "Agreement within each part" if view.in_parts else "Agreement"
    y_label = "Hold the freshest value (% of memories)"
    return _over_time(view, title, y_label, [line], _errors(view))._replace(y_range=(0, 102))


def consensus_chart(view: Viewpoint) -> Chart | str:
    """The distribution of consensus times."""
    if view.was_split:
        return "Interventions cut this network, so its parts need not hold one value. Use plot_agreement."
    times = view.result["consensus_time"].values
    reached = times[np.isfinite(times)]
    if not len(reached):
        remedy = "Raise `duration` or the meeting rate, or end the uses earlier."
        return f"No replicate reached consensus. {ONE_WAY if is_one_way(view.result) else remedy}"
    counts, edges = np.histogram(reached, int(np.clip(1.5 * np.sqrt(len(reached)), 9, 60)))
    curves = [Curve("", (edges[:-1] + edges[1:]) / 2, counts, "histogram", colour="#E8AE80")]
    top, note = [0, 1.05 * counts.max()], ""
    if len(reached) < len(times):
        # The mean of those that finished would flatter the network, so none is drawn.
        note = f"{len(times) - len(reached):,} of {len(times):,} not reached by the end"
    else:
        mean = estimate(*mean_and_error(times))
        label = f"simulated mean {mean} (s.e.)" if len(times) > 1 else f"one replicate: {mean}"
        curves.append(Curve(label, [times.mean()] * 2, top, colour=NETWORK))
    if "consensus_time" in view.exact:
        exact = float(view.exact["consensus_time"])
        curves.append(Curve(f"exact mean {number(exact)}", [exact] * 2, top, "dotted", colour=INK))
    title = "Consensus in each part" if view.in_parts else "Consensus"
    return Chart(
        title, time_label(view.result, "Time of consensus"), "Replicates", curves, "", (0, 1.3 * top[1]), note
    )


def distance_chart(view: Viewpoint) -> Chart | str:
    """The mean effect on the memories at each distance from a used one, on the graph as it began."""
    present = np.unique(view.distance[np.isfinite(view.distance)])
    if len(present) < 2 or not {"need", "age"} & set(view.result):
        return "The effect by distance needs need or age recorded, and a used memory linked to an unused one."
    # The effect changes fastest near the use, so far distances are the ones to skip.
    if len(present) > _MOST_DISTANCES:
        places = np.geomspace(1, len(present) - 1, _MOST_DISTANCES - 1).round().astype(int)
        present = present[np.union1d(0, places)]
    frames = view.frames(view.affordable_frames)
    curves = []
    for distance, shade in zip(present, np.linspace(0, 0.88, len(present)), strict=True):
        members = np.flatnonzero(view.distance == distance)
        effect, error = _mean_effect(view, members, frames)
        label = f"{distance_text(distance).removesuffix(' away')} (n = {len(members):,})"
        margin, colour = half_width(error, view.replicates - 1), to_hex(colormaps[SEQUENTIAL](shade))
        curves.append(Curve(label, view.times[frames], effect, margin=margin, colour=colour))
        if peak := view.peak_at_distance(int(distance)):
            curves.append(peak._replace(label="", colour=colour))
    changed = view.interventions or "final_link_source" in view.result
    title = "Effect by starting distance" if changed else "Effect by distance"
    y_label = (
        "Need ÷ baseline, mean"
        if "need" in view.result
        else time_label(view.result, "Fresher than baseline by")
    )
    note = "dots: peaks; bands: at least 95%" if len(curves) > len(present) else _errors(view)
    return _over_time(view, title, y_label, curves, note)


def _mean_effect(view: Viewpoint, members: Ints, frames: Ints) -> Floats:
    """The effect on some memories and its error, by frame; one frame at a time, to copy little."""
    as_ratio = "need" in view.result
    names = ("need", "difference_sem") if as_ratio else ("age", "age_sem")
    values, errors = (view.result[name].values for name in names)

    def at(frame: int) -> tuple[float, float]:
        (network, baseline), error = (part[..., frame, :].take(members, axis=-1) for part in (values, errors))
        if as_ratio:
            return (network / baseline).mean(), (error / baseline).mean()
        return (baseline - network).mean(), error.sum(axis=0).mean()

    return np.transpose([at(frame) for frame in frames])


def arrival_chart(view: Viewpoint) -> Chart | str:
    """When a single use reaches each distance, for the distances that it always reached in time."""
    reason = "Arrival times need a run with a single use, long enough for it always to reach the neighbours."
    if "arrival_time" not in view.result:
        return reason
    connected = np.isfinite(view.distance)
    distance = view.distance[connected].astype(int)

    def by_distance(values: Floats) -> Floats:
        return np.bincount(distance, values[connected]) / np.bincount(distance)

    time, error, reached = (by_distance(view.result[name].values) for name in ARRIVAL)
    # Arrivals cut off by the end of the run would make a mean too early.
    steps = np.flatnonzero(reached > 1 - 1e-12)
    if len(steps) < 2:
        return reason
    curves = [
        Curve(
            "simulated", steps, time[steps], "points", half_width(error[steps], view.replicates - 1), NETWORK
        )
    ]
    if "arrival_time" in view.exact:
        exact = by_distance(view.exact["arrival_time"].values)
        curves.append(Curve("exact", steps, exact[steps], "dotted", colour=INK))
    x_label = "Links from the used memory" + ", where always reached" * (len(steps) < len(reached))
    return Chart(
        "Arrival of the use", x_label, time_label(view.result, "Mean arrival"), curves, note=_errors(view)
    )


def theory_chart(view: Viewpoint) -> Chart | None:
    """A few memories' time since last use beside its exact mean, where theory gives that."""
    memories, frames = view.prominent[:3], view.frames(_MOST_FRAMES)
    if "age" not in view.result or not (exact := view.exact_age(memories, frames)):
        return None
    times, (age, _, high) = view.times[frames], measure(view.result, QUANTITIES["age"], memories, frames)
    curves = [
        Curve(shortened(name), times, age[0, :, i], margin=(high - age)[0, :, i], colour=PALETTE[i])
        for i, name in enumerate(view.names(memories))
    ]
    curves += [Curve(exact[0] * (i == 0), times, y, "dotted", colour=INK) for i, y in enumerate(exact[1].T)]
    return _over_time(
        view, "Theory beside the run", time_label(view.result, "Time since last use"), curves, _errors(view)
    )


def spread_charts(view: Viewpoint) -> list[Chart]:
    """Those of the charts of spread that apply to a result."""
    if not view.charts:
        charts = (chart(view) for chart in (agreement_chart, consensus_chart, distance_chart, arrival_chart))
        view.charts = [chart for chart in charts if isinstance(chart, Chart)]
    return view.charts


def _over_time(view: Viewpoint, title: str, y_label: str, curves: list[Curve], note: str) -> Chart:
    return Chart(
        title, time_label(view.result), y_label, curves, note=note, interventions=view.intervention_times
    )


def _errors(view: Viewpoint) -> str:
    return "at least 95% confidence" if view.replicates > 1 else "one replicate"
