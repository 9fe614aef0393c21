"""Free recall with a rehearsal buffer, after the appendix of Anderson & Milson (1989).

A word's presentation creates its memory, and each rehearsal is a use. The list is recalled when it ends.
"""

from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd

from fmie import burrell
from fmie.burrell.inputs import check_positive
from fmie.retrieval.behaviour import recall_probability
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError

SECONDS_PER_UNIT = 1.87
MOST_DRAWS = 50_000_000


class Study(NamedTuple):
    """What simulated subjects did with one list. Times are in seconds since the word was shown."""

    rehearsals: Ints
    """How often each word was rehearsed, shaped (subjects, positions)."""
    times: Floats
    """Of every rehearsal, by subject, then position, then time."""
    ages: Floats
    """Of the word at each position when the list ends."""

    def need(
        self,
        seconds_per_unit: float = SECONDS_PER_UNIT,
        *,
        delay: float = 0,
        v: float = 2,
        b: float = 100,
        alpha: float = 2.5,
        beta: float = 0.04,
    ) -> Floats:
        """Return the need of each word `delay` seconds after the list, shaped (subjects, positions)."""
        check_positive(seconds_per_unit=seconds_per_unit)
        if not 0 <= delay < np.inf:
            raise InputError(f"delay must be finite and not negative, not {delay:g}.")
        histories = np.split(self.times / seconds_per_unit, np.cumsum(self.rehearsals)[:-1])
        at = np.tile((self.ages + delay) / seconds_per_unit, len(self.rehearsals))
        need = burrell.need_many(histories, at, v=v, b=b, alpha=alpha, beta=beta)
        return need.reshape(self.rehearsals.shape)


def study_list(
    length: int,
    seconds_per_item: float,
    *,
    subjects: int = 500,
    buffer: int = 4,
    rehearsal: float = 0.2,
    step: float = 1,
    seed: int = 0,
) -> Study:
    """Show a list to simulated subjects, and return their rehearsals.

    Each word enters the buffer, in place of a random one if it is full. At the end of every `step` seconds,
    before any word that is due then, each word in the buffer is rehearsed with probability `rehearsal`.
    """
    _check_whole(1, length=length, subjects=subjects, buffer=buffer)
    _check_whole(0, seed=seed)
    check_positive(seconds_per_item=seconds_per_item, step=step)
    if not 0 <= rehearsal <= 1:
        raise InputError(f"rehearsal is a probability, so it must be from 0 to 1, not {rehearsal:g}.")
    slots = min(buffer, length)
    steps = length * seconds_per_item / step
    if subjects * slots * max(steps, length) > MOST_DRAWS:
        raise InputError(
            f"This list would take over {MOST_DRAWS:,} random draws. Use fewer subjects or a longer step."
        )
    rng = np.random.default_rng(seed)
    held = np.full((subjects, length, slots), -1)
    for word in range(length):
        slot = word if word < slots else rng.integers(slots, size=subjects)
        held[np.arange(subjects), word, slot] = word
    held = np.maximum.accumulate(held, axis=1)

    # Rounding keeps a step that ends with a word, such as 3 × 0.1 s and 0.3 s, from slipping past it.
    moments = step * np.arange(1, int(round(steps, 9)) + 1)
    showing = np.ceil(np.round(moments / seconds_per_item, 9)).astype(int) - 1
    words = held[:, showing]
    subject, moment, slot = np.nonzero((words >= 0) & (rng.random(words.shape) < rehearsal))
    position = words[subject, moment, slot]
    owner = subject * length + position
    ages = seconds_per_item * np.arange(length, 0, -1.0)
    times = np.minimum(moments[moment] - position * seconds_per_item, ages[position])
    counts = np.bincount(owner, minlength=subjects * length).reshape(subjects, length)
    return Study(counts, times[np.argsort(owner, kind="stable")], ages)


def free_recall(
    study: Study,
    *,
    seconds_per_unit: float = SECONDS_PER_UNIT,
    delay: float = 0,
    threshold: float = -4.33,
    noise: float = 0.09,
    **prior: float,
) -> pd.DataFrame:
    """Return the serial-position curve: mean rehearsals, need and recall, and recall's standard error.

    The sum of `recall` is the expected number of words recalled. `prior` may set v, b, alpha and beta.
    The paper gives no time unit, θ or s for free recall, so the defaults are fitted to Murdock (1962).
    """
    need = study.need(seconds_per_unit, delay=delay, **prior)
    recall = pd.DataFrame(recall_probability(need, threshold=threshold, noise=noise))
    curve = {
        "rehearsals": study.rehearsals.mean(axis=0),
        "need": need.mean(axis=0),
        "recall": recall.mean().to_numpy(),
        "recall_sem": recall.sem().to_numpy(),
    }
    return pd.DataFrame(curve, pd.RangeIndex(1, len(study.ages) + 1, name="position"))


def _check_whole(least: int, **parameters: int) -> None:
    for name, value in parameters.items():
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{name} must be a whole number, at least {least}, not {value!r}.")
