"""Figures of a fit of lists: the models' scores, the patterns in real and made-up lists, and the people."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fmie.fitting.lists import patterns
from fmie.fitting.lists.fitted import FittedLists
from fmie.fitting.lists.models import FMIE, FREQUENCY, SHUFFLED
from fmie.plots.drawing.chart import draw_chart
from fmie.plots.drawing.style import BASELINE, INK, MUTED, NETWORK, PALETTE, literal, new_figure, styled
from fmie.results.chart import Chart, Curve
from fmie.support.errors import InputError

_SOURCES = {patterns.PEOPLE: ("people", INK), FMIE: ("fmie", NETWORK), FREQUENCY: ("no network", BASELINE)}
_MEASURES = {
    patterns.CLUSTER_SIZE: "Words a cluster",
    patterns.SWITCHES: "Switches a list",
    patterns.WORD_FREQUENCY: "Mean log₁₀ frequency",
}
_CURVES = {
    patterns.SERIAL: ("Position in study", "Chance of recall"),
    patterns.FIRST: ("Position in study", "Chance of being recalled first"),
    patterns.LAG: ("Lag from the last recall", "Chance of being next, if available"),
    patterns.SEMANTIC: ("Neighbours shared with the last recall", "Chance of being next, if available"),
}
_LONGEST_LAG = 5


@styled
def plot_list_scores(fit: FittedLists) -> Figure:
    """Draw each model's gain over frequency, and fmie's lead over each rival, on held-out people.

    Parameters
    ----------
    fit : ListFit
        From `fmie.fit` on lists.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> fmie.plots.plot_list_scores(fmie.fit({"uses": {"lists": "animals"}})).savefig("comparison.png")
    """
    table, figure = _checked(fit).table, new_figure(9, 3.6)
    colours = [
        {FMIE: NETWORK, FREQUENCY: BASELINE, SHUFFLED: MUTED}.get(name, PALETTE[2]) for name in table.index
    ]
    table = table.assign(colour=colours, place=range(len(table)))
    gains, leads = figure.subplots(1, 2, sharey=True)
    _intervals(gains, table, "log_loss_gain", "Gain over the row 'frequency'")
    _intervals(leads, table.drop([FREQUENCY, SHUFFLED, FMIE]), "fmie_lead", "fmie's lead, paired by person")
    gains.set_yticks(table["place"], table.index)
    gains.invert_yaxis()
    return figure


@styled
def plot_list_patterns(fit: FittedLists) -> Figure:
    """Set held-out people's lists beside those that fmie makes up, with and without its network.

    Parameters
    ----------
    fit : ListFit

    Returns
    -------
    matplotlib.figure.Figure
        Cluster size, switches and word frequency or, for free recall, its four curves. Intervals are 95%.

    Examples
    --------
    >>> import fmie
    >>> len(fmie.plots.plot_list_patterns(fmie.fit({"uses": {"lists": "animals"}})).axes)
    3
    """
    table = _checked(fit).patterns
    if fit.corpus.kind == "free recall":
        figure = new_figure(9, 6.6)
        for ax, measure in zip(figure.subplots(2, 2).flat, _CURVES, strict=True):
            _draw_curves(ax, measure, table[table["measure"] == measure])
        return figure
    figure = new_figure(9, 3.2)
    labels, colours = zip(*_SOURCES.values(), strict=True)
    for ax, (measure, title) in zip(figure.subplots(1, 3), _MEASURES.items(), strict=True):
        rows = table[table["measure"] == measure].set_index("source").reindex(list(_SOURCES))
        ax.bar(labels, rows["value"], 0.6, color=colours, yerr=rows["high"] - rows["value"], ecolor=MUTED)
        ax.set_title(title)
    return figure


@styled
def plot_list_people(fit: FittedLists) -> Figure:
    """Draw each person's two exponents and, if there are groups, their means with 95% intervals.

    Parameters
    ----------
    fit : ListFit

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import fmie
    >>> fit = fmie.fit({"uses": {"lists": "animals", "group": "group"}})
    >>> fmie.plots.plot_list_people(fit).savefig("people.png")
    """
    people, figure = _checked(fit).people, new_figure(6.4, 4.4)
    ax, handles = figure.add_subplot(), {}
    for name, rows in [("", people)] if fit.groups is None else people.groupby("group"):
        (dots,) = ax.plot(rows["a"], rows["gamma"], "o", markersize=4, alpha=0.5, markeredgewidth=0)
        if fit.groups is not None:
            (a, _, most_a), (gamma, _, most_gamma) = (fit.groups.loc[key, name] for key in ("a", "gamma"))
            ax.errorbar(a, gamma, most_gamma - gamma, most_a - a, "D", color=dots.get_color())
            handles[literal(name)] = dots
    if handles:
        ax.legend(handles.values(), handles.keys())
    ax.set(xlabel="a: reliance on frequency", ylabel="γ: reliance on the network")
    ax.set_title("Each person's exponents, shrunk toward the mean")
    return figure


def _checked(fit: FittedLists) -> FittedLists:
    if not isinstance(fit, FittedLists):
        raise InputError("This figure shows a fit of lists. Pass what fmie.fit returns for uses.lists.")
    return fit


def _intervals(ax: Axes, table: pd.DataFrame, column: str, title: str) -> None:
    ax.axvline(0, color=MUTED, linewidth=0.8)
    ax.hlines(table["place"], table[f"{column}_low"], table[f"{column}_high"], colors=list(table["colour"]))
    ax.scatter(table[column], table["place"], c=list(table["colour"]), s=24, zorder=3)
    ax.grid(linewidth=0.4)
    ax.locator_params("x", nbins=5)
    ax.set_title(title)
    ax.set_xlabel("Bits a response, with 95% intervals")


def _draw_curves(ax: Axes, measure: str, table: pd.DataFrame) -> None:
    curves = []
    for source, (label, colour) in _SOURCES.items():
        rows = table[table["source"] == source].set_index("x")
        if measure == patterns.LAG:  # the missing lag of 0 breaks the line
            rows = rows.reindex(np.arange(-_LONGEST_LAG, _LONGEST_LAG + 1))
        curves.append(Curve(label, rows.index, rows["value"], "marked", rows["high"] - rows["value"], colour))
    draw_chart(ax, Chart(measure.capitalize(), *_CURVES[measure], curves))
    ax.set_ylim(bottom=0)
    if measure == patterns.SEMANTIC:
        ax.set_xticks(range(patterns.LINKED + 1), ["0", "1", "2", "3 or more", "linked"])
