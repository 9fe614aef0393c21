"""Figures that compare the points of a sweep."""

import math
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fmie.plots.drawing.style import (
    INK,
    PALETTE,
    SEQUENTIAL,
    literal,
    new_figure,
    plain_log_ticks,
    save_figure,
    styled,
)
from fmie.plots.names import SWEEP_FIGURE_NAMES, SWEEP_FORMATS
from fmie.support.errors import InputError, suggestion
from fmie.support.files import PathLike, user_path
from fmie.sweeps.dataset import is_in_parts, keys_along, varied_keys
from fmie.sweeps.summaries import BESIDE_THE_POINT, DESCRIPTIONS

_TITLES = {
    "late_use_rate": "Rate of use in the last quarter",
    "late_active_share": "Share of replicates still active then",
    "mean_uses": "Uses that need caused",
    "mean_consensus_time": "Mean consensus time, where all reached it",
    "consensus_share": "Share of replicates reaching consensus",
    "mean_agreement": "Mean agreement",
    "peak_need_ratio": "Peak need ÷ baseline",
    "mean_need_ratio": "Mean need ÷ baseline",
    "mean_age": "Mean last-use state",
    "log_loss_gain": "Gain in log loss over the baseline",
    "log_loss_gain_control": "Gain in log loss over the control",
}
_TITLES_IN_PARTS = {
    "mean_consensus_time": "Mean time to agree within each part",
    "consensus_share": "Share of replicates agreeing within parts",
    "mean_agreement": "Mean agreement within parts",
}
_COURSES = {"agreement": "Agreement", "need": "Mean need ÷ baseline", "age": "Mean last-use state"}
_BASELINES = {"late_use_rate": "late_baseline_use_rate", "mean_uses": "mean_baseline_uses"}
_ERRORS_ACROSS_95 = 3.92
_UNKNOWN_ERROR = " (errors unknown)"
_MOST_MARKERS = 30
_MOST_TICKS = 16
_MOST_COURSES = 12
_MOST_ROWS = 5
_THEORY_RING: dict[str, Any] = {"marker": "o", "markerfacecolor": "none", "linestyle": "none"}


@styled
def plot_sweep(
    sweep: xr.Dataset, summaries: str | Iterable[str] | None = None, *, x: str | None = None
) -> Figure:
    """Draw a panel for each summary against one key, with a line for each combination of the other keys.

    With more than seven such lines the panels are heat maps, each beside one of its standard errors. Seeds
    are averaged, unless they are `x`.

    Parameters
    ----------
    sweep : xarray.Dataset
        What `fmie.sweep` returned, or a selection of its points.
    summaries : str or list of str, optional
        By default the main ones that the sweep has.
    x : str, optional
        The key on the horizontal axis; by default the numeric one with the most values.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> scenario = fmie.load_scenario("priming", {"replicates": 5, "record": []})
    >>> sweep = fmie.sweep(scenario, {"meetings.rate": [10, 20, 40]})
    >>> fmie.plots.plot_sweep(sweep, "mean_consensus_time").axes[0].get_xlabel()
    'meetings.rate'
    """
    sweep, across, seeds, others = _roles(sweep, x)
    names, labels = _chosen(sweep, summaries), _labels(sweep, others)

    is_map = len(labels) > len(PALETTE)
    estimates = {name: _estimate(sweep, name, seeds, others, across) for name in names}
    has_errors = any(np.isfinite(error).any() for _, error in estimates.values())
    each = 1 + (is_map and has_errors)
    figure, panels = _panels(len(names), 3.2 if _is_ordered(sweep[across]) else 3.9, each)
    titles = _TITLES | (_TITLES_IN_PARTS if is_in_parts(sweep) else {})
    has_theory = has_baseline = False
    for place, (name, (values, error)) in enumerate(estimates.items()):
        ax = panels[each * place]
        ax.set_title(titles.get(name, name))
        if is_map:
            for panel, shown in zip(
                panels[each * place : each * place + each], (values, error), strict=False
            ):
                _heat_map(panel, sweep[across], shown, labels, _title(sweep, others))
                _name_axis(panel, sweep, across)
            if has_errors:
                panels[each * place + 1].set_title("Its standard error")
            continue
        exact = np.full_like(values, np.nan)
        if name == "mean_consensus_time" and "exact_consensus_time" in sweep:
            exact = _rows(sweep["exact_consensus_time"].mean(seeds, skipna=False), others, across)
            has_theory = bool(np.isfinite(exact).any())
        _lines(ax, sweep[across], values, error, exact)
        if _BASELINES.get(name) in sweep and _is_ordered(sweep[across]):
            has_baseline = True
            ax.set_yscale("linear")  # it is often 0
            for mean, spread, colour in zip(
                *_estimate(sweep, _BASELINES[name], seeds, others, across), PALETTE, strict=False
            ):
                _band(ax, sweep[across].values, mean, spread, color=colour, linestyle="--", lw=1.2)
        _name_axis(ax, sweep, across)

    handles = [
        Line2D([], [], color=c, marker="o", label=text) for c, text in zip(PALETTE, labels, strict=False)
    ]
    handles = handles if others and len(labels) <= len(PALETTE) else []
    if has_theory:
        handles.append(Line2D([], [], color=INK, ms=9, label="exact theory", **_THEORY_RING))
    if has_baseline:
        handles.append(Line2D([], [], color=INK, linestyle="--", label="baseline"))
    note = "" if is_map else " (error bars: one standard error)"
    _finish(figure, sweep, handles, others, seeds, note if has_errors else _UNKNOWN_ERROR)
    return figure


@styled
def plot_sweep_courses(sweep: xr.Dataset) -> Figure:
    """Draw agreement, need and last-use state over time, as far as they were kept.

    There is a line for each value of the main key, and a row of panels for each combination of the others.
    A band spans one standard error on either side.

    Parameters
    ----------
    sweep : xarray.Dataset
        A sweep that kept ``"agreement"``, ``"need"`` or ``"age"``.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> scenario = fmie.load_scenario("priming", {"replicates": 5, "record": []})
    >>> sweep = fmie.sweep(scenario, {"meetings.rate": [10, 20, 40]}, keep="agreement")
    >>> len(fmie.plots.plot_sweep_courses(sweep).axes[0].lines)
    3
    """
    if obstacle := _why_no_courses(sweep):
        raise InputError(obstacle)
    sweep, main, seeds, others = _roles(sweep)
    names, rows, labels = (
        [name for name in _COURSES if name in sweep],
        _labels(sweep, others),
        _labels(sweep, [main]),
    )
    graded = len(labels) > len(PALETTE) or _is_ordered(sweep[main])
    colours: Any = mpl.colormaps[SEQUENTIAL](np.linspace(0, 0.85, len(labels))) if graded else PALETTE
    figure = new_figure(max(6.0, 4.2 * len(names)), 2.6 * len(rows) + 1.4)
    panels = figure.subplots(len(rows), len(names), sharex=True, sharey="col", squeeze=False)
    time, has_errors = sweep["time"].values, False
    for column, name in zip(panels.T, names, strict=True):
        lines, errors = (
            _rows(part, [*others, main], "time").reshape(len(rows), -1, len(time))
            for part in _over_seeds(sweep, *_course(sweep, name), seeds)
        )
        has_errors |= bool(np.isfinite(errors).any())
        for ax, row, *parts in zip(column, rows, lines, errors, strict=True):
            for line, error, colour, label in zip(*parts, colours, labels, strict=False):
                known = np.isfinite(line)
                _band(ax, time[known], line[known], error[known], color=colour, label=label)
            ax.set_title(f"{_COURSES[name]}: {row}" if others else _COURSES[name])
        column[-1].set_xlabel("time")
    note = f", a row for each {' and '.join(others)}" if others else ""
    note += " (bands: one standard error)" if has_errors else _UNKNOWN_ERROR
    _finish(figure, sweep, panels[0, 0].get_lines(), [main], seeds, note)
    return figure


def write_sweep_figures(sweep: xr.Dataset, folder: PathLike) -> list[Path]:
    """Draw, or redraw, the figures of a sweep's folder.

    Parameters
    ----------
    sweep : xarray.Dataset
        What `fmie.sweep` returned.
    folder : path
        Where summaries.png and .svg go and, if there are courses over time to draw, courses.png and .svg.

    Returns
    -------
    list of pathlib.Path
        The files.

    Examples
    --------
    >>> import fmie
    >>> scenario = fmie.load_scenario("priming", {"replicates": 5, "record": []})
    >>> sweep = fmie.sweep(scenario, {"meetings.rate": [10, 20]}, out="rates")
    >>> [path.name for path in fmie.plots.write_sweep_figures(sweep, "rates")]
    ['summaries.png', 'summaries.svg']
    """
    summaries = None if sweep["failed"].all() else plot_sweep(sweep)
    courses = None if _why_no_courses(sweep) else plot_sweep_courses(sweep)
    return [
        save_figure(figure, user_path(folder) / f"{name}.{kind}")
        for name, figure in zip(SWEEP_FIGURE_NAMES, (summaries, courses), strict=True)
        for kind in SWEEP_FORMATS
        if figure is not None
    ]


def _roles(sweep: xr.Dataset, main: str | None = None) -> tuple[xr.Dataset, str, list[str], list[str]]:
    """The sweep in ascending order, its main key, the seeds to average over, and the other keys."""
    keys = varied_keys(sweep)
    main = next((key for key in keys if main in keys_along(sweep, key)), main)
    if not keys or (main is not None and main not in keys):
        raise InputError(f"A figure needs a key that still varies: {', '.join(keys) or 'there is none'}.")
    main = main or max(
        keys,
        key=lambda key: (
            sweep.sizes[key] > 1,
            not _are_seeds(sweep, key),
            _is_ordered(sweep[key]),
            sweep.sizes[key],
        ),
    )
    seeds = [key for key in keys if key != main and _are_seeds(sweep, key)]
    ordered = sweep.sortby([key for key in keys if _is_ordered(sweep[key])])
    return ordered, main, seeds, [key for key in keys if key != main and key not in seeds]


def _why_no_courses(sweep: xr.Dataset) -> str:
    if not any(name in sweep for name in _COURSES):
        return f"This sweep kept nothing over time. Run it with keep of {', '.join(_COURSES)}."
    _, main, _, others = _roles(sweep)
    if sweep.sizes[main] > _MOST_COURSES or math.prod(sweep.sizes[key] for key in others) > _MOST_ROWS:
        return "This many courses cannot be told apart. Select some of the points with .sel first."
    return ""


def _chosen(sweep: xr.Dataset, summaries: str | Iterable[str] | None) -> list[str]:
    known = [name for name in DESCRIPTIONS if name in sweep]
    if summaries is None:
        names = [name for name in _TITLES if name in known and sweep[name].notnull().any()]
        names = [name for name in names if name != "consensus_share" or 0 < sweep[name].mean() < 1]
        if "mean_uses" in sweep and sweep["mean_uses"].notnull().all():
            names = [name for name in names if name not in BESIDE_THE_POINT]
    else:
        names = [summaries] if isinstance(summaries, str) else list(summaries)
    for name in (name for name in names if name not in known):
        raise InputError(f"{name!r} is not a summary of this sweep.{suggestion(name, known)}")
    if not names:
        raise InputError("There is no summary to draw. If every point failed, `error` says why.")
    return names


def _is_seed(key: str) -> bool:
    return key.rpartition(".")[2] == "seed"


def _are_seeds(sweep: xr.Dataset, dimension: str) -> bool:
    return all(map(_is_seed, keys_along(sweep, dimension)))


def _is_ordered(values: xr.DataArray) -> bool:
    return values.dtype.kind in "iuf"


def _text(value: Any) -> str:
    """Long labels are mostly paths, whose ends tell them apart."""
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return literal(text if len(text) <= 28 else f"{text[:8]}…{text[-19:]}")


def _labels(sweep: xr.Dataset, dimensions: list[str], joint: str = " & ") -> list[str]:
    def along(dimension: str) -> list[str]:
        columns = (sweep[key].values.tolist() for key in keys_along(sweep, dimension))
        return [joint.join(map(_text, values)) for values in zip(*columns, strict=True)]

    return [", ".join(texts) for texts in product(*map(along, dimensions))]


def _title(sweep: xr.Dataset, dimensions: list[str]) -> str:
    return ", ".join(" & ".join(keys_along(sweep, dimension)) for dimension in dimensions)


def _name_axis(ax: Axes, sweep: xr.Dataset, across: str) -> None:
    """Under paired keys, a tick shows the value of each."""
    ax.set_xlabel(literal(_title(sweep, [across])))
    if len(keys_along(sweep, across)) > 1:
        labels, values = _labels(sweep, [across], "\n"), sweep[across]
        places = values.values if _is_ordered(values) and not ax.images else np.arange(len(labels))
        step = math.ceil(
            len(labels) * max(len(line) + 2 for text in labels for line in text.split("\n")) / 45
        )
        ax.set_xticks(places[::step], labels[::step], rotation=0, ha="center")
        ax.set_xticks([], minor=True)


def _rows(values: xr.DataArray, keys: list[str], last: str) -> np.ndarray:
    return values.transpose(*keys, last).values.reshape(-1, values.sizes[last])


def _estimate(
    sweep: xr.Dataset, name: str, seeds: list[str], others: list[str], across: str
) -> tuple[np.ndarray, np.ndarray]:
    """A summary and its error, on [line, x]. Points that ran away ended early, and are left out."""
    values = sweep[name].where(sweep["ran_away_after"].isnull()) if "ran_away_after" in sweep else sweep[name]
    mean, error = _over_seeds(sweep, values, _own_error(sweep, name).where(values.notnull()), seeds)
    return _rows(mean, others, across), _rows(error, others, across)


def _course(sweep: xr.Dataset, name: str) -> tuple[xr.DataArray, xr.DataArray]:
    """A mean over memories and its error. Points that an earlier fmie stored have no error."""
    stored = {"need": "need_ratio_course", "age": "age_course"}.get(name, name)
    course = sweep[name]
    if name != "agreement":
        network = course.sel(condition="network", drop=True)
        course = (network / course.sel(condition="baseline", drop=True) if name == "need" else network).mean(
            "memory"
        )
    course = sweep[stored].fillna(course) if stored in sweep else course
    return course, sweep.get(f"{stored}_sem", course * np.nan)


def _over_seeds(
    sweep: xr.Dataset, values: xr.DataArray, own_error: xr.DataArray, seeds: list[str]
) -> tuple[xr.DataArray, xr.DataArray]:
    """Points that share one seed are not independent, so each kind of seed adds a variance of its own."""
    varied = [key for key in seeds if sweep.sizes[key] > 1]
    mean = values.mean(seeds, skipna=False)
    variance = xr.zeros_like(mean)
    for key in varied:
        means = values.mean([other for other in seeds if other != key], skipna=False)
        variance += means.var(key, ddof=1, skipna=False) / sweep.sizes[key]
    if "seed" not in keys_along(sweep, *varied):
        variance += own_error.mean(seeds, skipna=False) ** 2
    return mean, variance**0.5


def _own_error(sweep: xr.Dataset, name: str) -> xr.DataArray:
    if f"{name}_low" in sweep and f"{name}_high" in sweep:
        return (sweep[f"{name}_high"] - sweep[f"{name}_low"]) / _ERRORS_ACROSS_95
    return sweep.get(f"{name}_sem", sweep[name] * np.nan)


def _panels(summaries: int, height: float, each: int) -> tuple[Figure, list[Axes]]:
    count = summaries * each
    columns = count if count < 4 else 2 if count == 4 else 3 if each == 1 else 4
    rows = math.ceil(count / columns)
    figure = new_figure(max(6.0, 4.2 * columns), height * rows + 0.9)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _band(ax: Axes, x: np.ndarray, mean: np.ndarray, error: np.ndarray, **style: Any) -> None:
    ax.plot(x, mean, **style)
    ax.fill_between(x, mean - error, mean + error, color=style["color"], alpha=0.2, lw=0)


def _lines(ax: Axes, across: xr.DataArray, values: np.ndarray, error: np.ndarray, exact: np.ndarray) -> None:
    ordered, count = _is_ordered(across), len(across)
    joined = ordered and not _is_seed(str(across.name))
    for row, colour in enumerate(PALETTE[: len(values)]):
        x = across.values if ordered else np.arange(count) + (row - (len(values) - 1) / 2) * 0.6 / len(values)
        if count <= _MOST_MARKERS:
            ax.errorbar(x, values[row], error[row], fmt="o-" if joined else "o", color=colour, ms=4.5, lw=1.4)
            ax.plot(x, exact[row], color=colour, ms=9, **_THEORY_RING)
        else:
            style = {} if joined else {"linestyle": "none", "marker": "."}
            _band(ax, x, values[row], error[row], color=colour, ms=3, **style)
            ax.plot(x, exact[row], color=INK, ms=3, mew=0.4, **_THEORY_RING)
    shown = np.r_[values[np.isfinite(values)], exact[np.isfinite(exact)]]
    reaches_zero = np.any(error > 0.9 * values)  # which a logarithmic axis cannot show
    if len(shown) and 0 < 15 * shown.min() < shown.max() and not reaches_zero:
        ax.set_yscale("log")
        plain_log_ticks(ax.yaxis)
    if not ordered:
        _name_ticks(ax, across)
        return
    # Points without a value keep their place, so that all panels share one axis.
    ax.update_datalim([(across.values[0], 1), (across.values[-1], 1)], updatey=False)
    if joined and _is_geometric(across.values):
        ax.set_xscale("log")
    ax.autoscale_view()
    if ax.get_xscale() == "log":
        plain_log_ticks(ax.xaxis)
    elif across.dtype.kind != "f":
        ax.xaxis.set_major_locator(ticker.MaxNLocator(6, integer=True))


def _is_geometric(values: np.ndarray) -> bool:
    """Whether the values lie more evenly on a logarithmic axis."""
    if len(values) < 3 or values[0] <= 0:
        return False
    linear, logarithmic = (np.diff(each).max() / np.ptp(each) for each in (values, np.log(values)))
    return bool(logarithmic < linear)


def _heat_map(ax: Axes, across: xr.DataArray, values: np.ndarray, labels: list[str], title: str) -> None:
    image = ax.imshow(values, cmap=SEQUENTIAL, aspect="auto", origin="lower", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax)
    rows = range(0, len(labels), math.ceil(len(labels) / _MOST_TICKS))
    ax.set_yticks(rows, [labels[row] for row in rows])
    ax.set_ylabel(literal(title))
    _name_ticks(ax, across)


def _name_ticks(ax: Axes, across: xr.DataArray) -> None:
    places = range(0, len(across), math.ceil(len(across) / (6 if _is_ordered(across) else _MOST_TICKS)))
    names = [_text(across.values.tolist()[place]) for place in places]
    crowded = len(names) * max(map(len, names)) > 36
    ax.set_xticks(
        places, names, rotation=35 * crowded, ha="right" if crowded else "center", rotation_mode="anchor"
    )
    ax.set_xlim(-0.5, len(across) - 0.5)


def _finish(
    figure: Figure, sweep: xr.Dataset, handles: list[Any], keys: list[str], seeds: list[str], note: str = ""
) -> None:
    note = f", mean over {' and '.join(seeds)}{note}" if seeds else note
    if "ran_away_after" in sweep and sweep["ran_away_after"].notnull().any():
        note += "\nActivity ran away at some points, which have no summary here, and shorter courses"
    figure.suptitle(literal(f"Sweep of {sweep.attrs['name']}{note}"), x=0.01, ha="left", weight="bold")
    if handles:
        labels = [handle.get_label() for handle in handles]
        columns = max(1, int(figure.get_figwidth() * 12 / (max(map(len, labels)) + 8)))
        title = literal(_title(sweep, keys)) if {*labels} - {"exact theory", "baseline"} else None
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, title=title)
