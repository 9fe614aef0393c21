"""The figure of a published result, as `fmie reproduce` recomputed it."""

from matplotlib.figure import Figure

from fmie.classics.outcome import Outcome
from fmie.plots.drawing.chart import draw_chart
from fmie.plots.drawing.style import new_figure, styled
from fmie.support.errors import InputError


@styled
def plot_outcome(outcome: Outcome) -> Figure:
    """Draw the panels of one item of `reproduce`, under its title and verdict.

    Parameters
    ----------
    outcome : Outcome
        From `fmie.classics.reproduce`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from fmie.classics import reproduce
    >>> from fmie.plots import plot_outcome
    >>> plot_outcome(reproduce("retention")).get_suptitle()
    'Figure 1: retention (reproduced)'
    """
    if not outcome.panels:
        raise InputError(
            f"{outcome.title} was not run, so there is nothing to draw. {' '.join(outcome.notes)}"
        )
    columns = 3 if len(outcome.panels) > 4 else min(len(outcome.panels), 2)
    rows = -(-len(outcome.panels) // columns)
    figure = new_figure(2.8 + 3.6 * columns, 0.6 + 3.5 * rows)
    figure.suptitle(f"{outcome.title} ({outcome.verdict})", x=0.01, ha="left", fontweight="bold")
    for place, panel in enumerate(outcome.panels, start=1):
        draw_chart(figure.add_subplot(rows, columns, place), panel)
    return figure
