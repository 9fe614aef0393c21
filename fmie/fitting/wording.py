"""A fit as text: what was done, the two tables, and what they show."""

from typing import TYPE_CHECKING

from fmie.prediction import models
from fmie.prediction.wording import NEGLIGIBLE, verdict
from fmie.support.wording import counted, number

if TYPE_CHECKING:
    from fmie.fitting.fitted import Fit

_NOTABLE_CHANGE = 1.5


def opening(fit: "Fit") -> list[str]:
    """What was fitted, and what was scored."""
    scores, unit = fit.scores, fit.scores.attrs["time_unit"]
    width = counted(float(scores["score_window"]), unit or "time unit")
    return [
        *filter(None, [scores.attrs["log_reading"]]),
        f"Fitted on {int(scores['earlier_uses']):,} uses in {int(scores['earlier_windows']):,} windows of "
        f"{width}, and scored on {int(scores['score_uses']):,} in the next {int(scores['score_windows']):,}.",
    ]


def tables(fit: "Fit") -> list[str]:
    """The parameters, then the comparison."""
    lines = [f"{'parameter':<18}{'value':>10}   95% interval"]
    for key, (value, low, high, remark) in fit.parameters.iterrows():
        interval = f"{number(low)} to {number(high)}"
        lines.append(f"{key:<18}{number(value):>10}   {interval:<24}{remark}".rstrip())
    top = f"top {int(fit.scores['score_top'])}"
    lines += ["", f"{'model':<27}{'bits/use':>9}{top:>8}   gain over fitted baseline (95% interval)"]
    for row in fit.table.itertuples():
        gain = f"{row.log_loss_gain:+z.4f}  ({row.log_loss_gain_low:+z.4f} to {row.log_loss_gain_high:+z.4f})"
        gain = "" if row.Index == fit.scores.attrs["baseline"] else gain
        lines.append(f"{row.Index:<27}{row.log_loss:>9.4f}{row.hit_rate:>8.1%}   {gain}".rstrip())
    return lines


def findings(fit: "Fit") -> list[str]:
    """Whether the network helps, and how far the numbers can be trusted."""
    best = f"The need model that fitted best ({fit.best})"
    return [
        *_answer(fit),
        verdict(best, "ACT-R", fit.gain(fit.best, models.ACT_R)),
        verdict("It", "ACT-R with a fitted lag", fit.gain(fit.best, models.LAGGED_ACT_R)),
        *_cautions(fit),
    ]


def _answer(fit: "Fit") -> list[str]:
    no = "This log gives no evidence that the network helps."
    if fit.scenario.meetings.coupling == 0:
        return [no, "No meeting rate improved on the baseline in the earlier part, so the coupling is 0."]
    gain = fit.gain(models.NETWORK, fit.scores.attrs["baseline"])
    against_baseline = verdict("The fitted network", "the fitted baseline", gain)
    if not (gain.low > 0 and gain.value >= NEGLIGIBLE):
        return [no, against_baseline]
    by_meaning = fit.gain(models.NETWORK, models.SHUFFLED_NETWORK)
    return [
        "The network helps, and which memories are linked matters."
        if by_meaning.low > 0
        else "The network helps, but there is no evidence that its links do more than mix memories.",
        against_baseline,
        verdict("It", "the network on a shuffled graph", by_meaning),
    ]


def _cautions(fit: "Fit") -> list[str]:
    sentences, scores = [], fit.scores
    for remark, meaning in (
        ("at a bound", "At an end of the range searched"),
        ("poorly determined", "Poorly determined, so that very different values fit about as well"),
    ):
        if keys := list(fit.parameters.index[fit.parameters["remark"] == remark]):
            sentences.append(f"{meaning}: {', '.join(keys)}.")
    earlier, later = (
        float(scores[f"{part}_uses"] / scores[f"{part}_windows"]) for part in ("earlier", "score")
    )
    if max(earlier / later, later / earlier) > _NOTABLE_CHANGE:
        sentences.append(
            f"Uses per window go from {number(earlier)} in the earlier part to {number(later)} later. "
            "Log loss then also rewards a model for following that change; the hit rate does not."
        )
    return sentences
