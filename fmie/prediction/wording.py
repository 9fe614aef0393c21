"""The scores of a result, as sentences.

Extra revivals lower the loss whenever need is set too low, or uses come in spells, whatever the links mean.
So the network is said to predict better only if it clearly beats both the baseline and a control.
"""

import math
from collections.abc import Mapping

import xarray as xr

from fmie.prediction.intervals import ENDS, Interval
from fmie.results.conditions import CONDITIONS
from fmie.support.wording import counted

NEGLIGIBLE = 1e-4
"""In bits per use."""
SHUFFLED_USES = "a control with the same revivals from shuffled uses"


def score_sentences(result: xr.Dataset) -> list[str]:
    """Say how well each condition of a run predicted its uses, and whether the links helped.

    Parameters
    ----------
    result : xarray.Dataset
        A result of `fmie.run`.

    Returns
    -------
    list of str
        The sentences of the summary. A run without scores has none.

    Examples
    --------
    >>> import fmie
    >>> from fmie.prediction import score_sentences
    >>> result = fmie.run(fmie.load_scenario("everyday", {"record": ["scores"]}))
    >>> score_sentences(result)[1]
    'The network predicts better than the baseline, by 0.1... bits per use (95% interval ...).'
    """
    if "log_loss" not in result:
        return []
    network, baseline = (result.sel(condition=name) for name in CONDITIONS)
    losses = (with_interval(interval_of(row, "log_loss"), ".3f") for row in (network, baseline))
    sentences = [
        f"Predicting {counted(int(result['score_uses']), 'use')} in "
        f"{counted(int(result['score_windows']), 'window')} of length {float(result['score_window']):g} from "
        "the past alone, the network's loss in bits per use, with its 95% interval, is {} and the "
        "baseline's {}.".format(*losses),
        *_comparison(network),
    ]
    if (top := int(result["score_top"])) < result.sizes.get("memory", math.inf):
        rates = (with_interval(interval_of(row, "hit_rate"), ".1%") for row in (network, baseline))
        sentences.append(
            "Of the top {} by need in each window, the share used is {} with the network and {} with the "
            "baseline.".format(top, *rates)
        )
    return sentences


def _comparison(network: xr.Dataset) -> list[str]:
    gain, name = interval_of(network, "log_loss_gain"), "log_loss_gain_control"
    controls = {SHUFFLED_USES: interval_of(network, name)} if name in network else {}
    helps, sentences = controlled_verdict("The network", "the baseline", gain, controls)
    if helps or not is_clear(gain):
        return sentences
    if not controls:
        return [*sentences, "This result has no control to test the links by. Run it again to get one."]
    return [*sentences, "So there is no evidence that the links help."]


def controlled_verdict(
    model: str, baseline: str, gain: Interval, controls: Mapping[str, Interval]
) -> tuple[bool, list[str]]:
    """Whether a network beats its baseline and its controls, given its gain over each, and the sentences."""
    if not is_clear(gain):
        return False, [verdict(model, baseline, gain)]
    tests = [verdict("It", control, over) for control, over in controls.items()]
    if controls and all(map(is_clear, controls.values())):
        return True, [verdict(model, baseline, gain), *tests]
    saving = f"{model} saves {_bits(gain)} over {baseline}, but revivals can do that whatever the links mean."
    return False, [saving, *tests]


def interval_of(row: xr.Dataset, name: str) -> Interval:
    """Read back a value that was stored with its interval."""
    return Interval(*(float(row[name + end]) for end in ENDS))


def with_interval(estimate: Interval, form: str) -> str:
    """A value in this format, followed by its interval."""
    value, low, high = (f"{x:z{form}}" for x in estimate)
    return f"{value} ({'too few uses for an interval' if math.isnan(estimate.low) else f'{low} to {high}'})"


def is_clear(gain: Interval) -> bool:
    """Whether a gain in log loss is above zero beyond doubt, and more than rounding."""
    return gain.low > 0 and gain.high >= NEGLIGIBLE


def verdict(model: str, other: str, gain: Interval) -> str:
    """Say whether a gain in log loss is clear of zero, and in which direction."""
    if math.isnan(gain.low):
        return f"There are too few uses to tell whether {model[0].lower()}{model[1:]} beats {other}."
    if max(map(abs, gain)) < NEGLIGIBLE:
        return f"{model} predicts as well as {other}, to within {NEGLIGIBLE:g} bits per use."
    if gain.low > 0:
        return f"{model} predicts better than {other}, by {_bits(gain)}."
    if gain.high < 0:
        return (
            f"{model} predicts worse than {other}, by {_bits(Interval(-gain.value, -gain.high, -gain.low))}."
        )
    return f"{model} does not clearly differ from {other}: it gains {_bits(gain)}."


def _bits(gain: Interval) -> str:
    value, low, high = (f"{x:z.{3 if abs(gain.value) >= 0.01 else 4}f}" for x in gain)
    return f"{value} bits per use (95% interval {low} to {high})"
