"""A fit of a log as text: what was done, the two tables, and what they show."""

from fmie.fitting.logs import models
from fmie.fitting.logs.fitted import LogFit
from fmie.fitting.parameters import parameter_cautions, parameter_lines
from fmie.prediction.intervals import Interval
from fmie.prediction.wording import SHUFFLED_USES, controlled_verdict, interval_of, verdict
from fmie.support.wording import counted, number, share

_NOTABLE_CHANGE = 1.5
_TELLING_SHUFFLE = 0.5
"""The share of the links that a shuffle must move to serve as a control."""


def summary(fit: LogFit) -> str:
    """All that is said about a fit."""
    return "\n".join([*opening(fit), "", *tables(fit), "", *findings(fit)])


def opening(fit: LogFit) -> list[str]:
    """What was fitted, and what was scored."""
    scores, unit = fit.scores, fit.scores.attrs["time_unit"]
    width = counted(float(scores["score_window"]), unit or "time unit")
    return [
        *filter(None, [scores.attrs["log_reading"]]),
        f"Fitted on {int(scores['earlier_uses']):,} uses in {int(scores['earlier_windows']):,} windows of "
        f"{width}, and scored on {int(scores['score_uses']):,} in the next {int(scores['score_windows']):,}.",
    ]


def tables(fit: LogFit) -> list[str]:
    """The parameters, then the comparison."""
    row = f"{{:<{max(map(len, fit.table.index)) + 1}}}{{:>16}}{{:>20}}   {{}}".format
    lines = [row("model", "bits/use", f"top {int(fit.scores['score_top'])}", "gain over fitted baseline")]
    for model in fit.table.index:
        loss, hits, gain = (
            interval_of(fit.scores.sel(model=model), name)
            for name in ("log_loss", "hit_rate", "log_loss_gain")
        )
        rate = f"{hits.value:.1%} ({100 * hits.low:.1f}–{100 * hits.high:.1f})"
        gained = "" if model == fit.scores.attrs["baseline"] else _plus_minus(gain, "+z.4f")
        lines.append(row(model, _plus_minus(loss, ".3f"), rate, gained).rstrip())
    note = "Brackets and ± give 95% intervals. Gains are paired, so theirs are the ones to compare models by."
    return [*parameter_lines(fit.parameters), "", *lines, note]


def _plus_minus(estimate: Interval, form: str) -> str:
    return f"{estimate.value:{form}} ± {estimate.high - estimate.value:{form.lstrip('+')}}"


def findings(fit: LogFit) -> list[str]:
    """Whether the network helps, and how far the numbers can be trusted."""
    rivals = {"ACT-R with a fitted lag": models.LAGGED_ACT_R}
    if fit.best not in map(models.fitted, models.PRIORS):  # It sees the graph, so a rival must too.
        rivals["ACT-R with a lag and the context factor"] = models.ACT_R_CONTEXT
    return [
        *_answer(fit),
        verdict(f"The need model that fitted best ({fit.best})", "ACT-R", fit.gain(fit.best, models.ACT_R)),
        *(verdict("It", name, fit.gain(fit.best, rival)) for name, rival in rivals.items()),
        *parameter_cautions(fit.parameters),
        *_change_of_pace(fit),
    ]


def _answer(fit: LogFit) -> list[str]:
    no = "This log gives no evidence that the network helps."
    if fit.scenario.meetings.coupling == 0:
        return [no, "No meeting rate improved on the baseline in the earlier part, so the coupling is 0."]
    controls, notes = {SHUFFLED_USES: fit.gain(models.NETWORK, models.SHUFFLED_USES)}, []
    if (moved := float(fit.scores["links_moved"])) >= _TELLING_SHUFFLE:
        controls["the network on a shuffled graph"] = fit.gain(models.NETWORK, models.SHUFFLED_NETWORK)
    else:
        notes.append(
            f"Shuffling this graph moves {share(moved)} of its links, too few to serve as a control."
        )
    gain = fit.gain(models.NETWORK, fit.scores.attrs["baseline"])
    helps, sentences = controlled_verdict("The fitted network", "the fitted baseline", gain, controls)
    return ["The network helps, and which memories are linked matters." if helps else no, *sentences, *notes]


def _change_of_pace(fit: LogFit) -> list[str]:
    earlier, later = (
        float(fit.scores[f"{part}_uses"] / fit.scores[f"{part}_windows"]) for part in ("earlier", "score")
    )
    if max(earlier / later, later / earlier) <= _NOTABLE_CHANGE:
        return []
    return [
        f"Uses per window go from {number(earlier)} in the earlier part to {number(later)} later. "
        "Log loss then also rewards a model for following that change; the hit rate does not."
    ]
