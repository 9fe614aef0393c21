"""Agreement, consensus, and the effect and arrival of a use by distance, drawn with matplotlib."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fmie.plots.drawing import spread_charts as charts
from fmie.plots.drawing.chart import draw_chart
from fmie.plots.drawing.style import axes_or_new, figure_of, grid_of_axes, styled
from fmie.plots.drawing.view import Result, view_of
from fmie.results.chart import Chart
from fmie.support.errors import InputError


@styled
def _draw(chart: Chart | str, ax: Axes | None) -> Figure:
    if isinstance(chart, str):
        raise InputError(chart)
    ax = axes_or_new(ax)
    draw_chart(ax, chart)
    return figure_of(ax)


def plot_agreement(result: Result, *, ax: Axes | None = None) -> Figure:
    """The share of memories that hold the freshest value in their component, over time.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on, in place of a new figure.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> fmie.plots.plot_agreement(result).axes[0].get_title("left")
    'Agreement'
    """
    return _draw(charts.agreement_chart(view_of(result)), ax)


def plot_consensus(result: Result, *, ax: Axes | None = None) -> Figure:
    """The distribution of consensus times, with the exact mean where theory gives it.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on, in place of a new figure.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> fmie.plots.plot_consensus(result).axes[0].get_title("left")
    'Consensus'
    """
    return _draw(charts.consensus_chart(view_of(result)), ax)


def plot_distance(result: Result, *, ax: Axes | None = None) -> Figure:
    """The network's mean effect over time at each distance from the used memories.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on, in place of a new figure.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> fmie.plots.plot_distance(result).axes[0].get_title("left")
    'Effect by distance'
    """
    return _draw(charts.distance_chart(view_of(result)), ax)


def plot_arrival(result: Result, *, ax: Axes | None = None) -> Figure:
    """The mean time at which a single use reaches each distance, with the exact mean where known.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on, in place of a new figure.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> fmie.plots.plot_arrival(result).axes[0].get_title("left")
    'Arrival of the use'
    """
    return _draw(charts.arrival_chart(view_of(result)), ax)


@styled
def plot_spread(result: Result) -> Figure:
    """Those of the agreement, consensus, distance and arrival charts that apply, in one figure.

    Parameters
    ----------
    result : xarray.Dataset or View
        From `fmie.run` or `fmie.open_result`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> result = fmie.run(fmie.load_scenario("priming", {"replicates": 20}))
    >>> len(fmie.plots.plot_spread(result).axes)
    4
    """
    shown = charts.spread_charts(view_of(result))
    axes = grid_of_axes(len(shown), 2 if len(shown) == 4 else len(shown), 5.4, 3.9)
    for ax, chart in zip(axes, shown, strict=True):
        draw_chart(ax, chart)
    return figure_of(axes[0])
