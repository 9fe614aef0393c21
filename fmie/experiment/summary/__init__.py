"""A result in a few plain sentences, for the terminal and the report.

A sentence is either a fact about the run, such as a count, or an estimate with its standard error. What a
result cannot support is not said.
"""

import xarray as xr

from fmie.experiment.effects import distance_from_use, most_affected
from fmie.experiment.summary.activity import activity_sentences, runaway_sentence
from fmie.experiment.summary.need import need_sentences
from fmie.experiment.summary.setting import nothing_was_used, setting_sentences
from fmie.experiment.summary.spread import spread_sentences
from fmie.prediction import score_sentences
from fmie.results.provenance import check_whole, scenario_of
from fmie.theory import theory_sentences

__all__ = ["distance_from_use", "most_affected", "summarize"]


def summarize(result: xr.Dataset) -> list[str]:
    """Say what was run, who was primed, by how much and when, and how long consensus took.

    Parameters
    ----------
    result : xarray.Dataset
        A whole result, from `fmie.run` or `fmie.open_result`.

    Returns
    -------
    list of str
        The lines that `fmie run` prints.

    Examples
    --------
    >>> import fmie
    >>> from fmie.experiment.summary import summarize
    >>> summarize(fmie.run("priming"))[1]
    "'dog' was used once, at time 0."
    """
    check_whole(result)
    scenario = scenario_of(result)
    sentences = list(setting_sentences(result, scenario))
    if nothing_was_used(result):
        return sentences
    if "ran_away" in result.attrs:
        sentences.insert(0, runaway_sentence(result, scenario))
    if "run_uses" in result:
        sentences += activity_sentences(result, scenario)
    if "need" in result:
        sentences += need_sentences(result, scenario)
    return [
        *sentences,
        *spread_sentences(result, scenario),
        *theory_sentences(result),
        *score_sentences(result),
    ]
