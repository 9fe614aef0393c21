"""Free recall with a rehearsal buffer, after the appendix of Anderson & Milson (1989).

A word's presentation creates its memory, and each rehearsal is a use. The list is recalled when it ends.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fmie import burrell
from fmie.retrieval.behaviour import recall_probability
from fmie.retrieval.sources import scale_of_prior
from fmie.support.arrays import Floats, Ints
from fmie.support.checks import as_number, as_positive, as_whole
from fmie.support.errors import InputError

SECONDS_PER_UNIT = 1.87
MOST_DRAWS = 50_000_000


class Study(NamedTuple):
    """What subjects did with one list, as `study_list` returns it. Times are in seconds since the word was
    shown.

    Attributes
    ----------
    rehearsals : array
        How often each word was rehearsed, shaped (subjects, positions).
    times : array
        Of every rehearsal, by subject, then position, then time.
    ages : array
        Of the word at each position when the list ends.

    Examples
    --------
    >>> from fmie.retrieval import study_list
    >>> study = study_list(10, seconds_per_item=2, subjects=5)
    >>> study.ages[[0, -1]]
    array([20.,  2.])
    """

    rehearsals: Ints
    times: Floats
    ages: Floats

    def need(self, seconds_per_unit: float = SECONDS_PER_UNIT, *, delay: float = 0, **prior: Any) -> Floats:
        """Return the need of each word after the list.

        Parameters
        ----------
        seconds_per_unit : float
            The length of the prior's time unit.
        delay : float
            Seconds without rehearsal between the list and the test.
        **prior
            Any of v, b, alpha and beta, as for `fmie.need`.

        Returns
        -------
        array
            Shaped (subjects, positions).

        Examples
        --------
        >>> from fmie.retrieval import study_list
        >>> study = study_list(10, seconds_per_item=2, subjects=5)
        >>> bool((study.need(delay=30) < study.need()).all())
        True
        """
        as_positive("seconds_per_unit", seconds_per_unit)
        as_number("delay", delay, least=0)
        histories = np.split(self.times / seconds_per_unit, np.cumsum(self.rehearsals)[:-1])
        at = np.tile((self.ages + delay) / seconds_per_unit, len(self.rehearsals))
        need = burrell.need_many(histories, at, **prior)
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
    """Show a list to seeded random subjects, and return their rehearsals.

    Parameters
    ----------
    length : int
        Words in the list.
    seconds_per_item : float
    subjects : int
    buffer : int
        Words held at once. Each word enters, in place of a random one if it is full.
    rehearsal, step : float
        At the end of every `step` seconds, before any word that is due then, each word in the buffer is
        rehearsed with probability `rehearsal`.
    seed : int

    Returns
    -------
    Study

    Examples
    --------
    >>> from fmie.retrieval import study_list
    >>> study = study_list(10, seconds_per_item=2, subjects=5)
    >>> study.rehearsals.shape
    (5, 10)
    """
    length, subjects = as_whole("length", length, 1), as_whole("subjects", subjects, 1)
    buffer, seed = as_whole("buffer", buffer, 1), as_whole("seed", seed, 0)
    as_positive("seconds_per_item", seconds_per_item)
    as_positive("step", step)
    as_number("rehearsal", rehearsal, 0, 1)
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
    """Return the serial-position curve of a studied list.

    The paper gives no time unit, θ or s for free recall, so the defaults are fitted to Murdock (1962).

    Parameters
    ----------
    study : Study
    seconds_per_unit : float
        The length of the prior's time unit.
    delay : float
        Seconds without rehearsal between the list and the test.
    threshold, noise : float
        As for `recall_probability`, which is given need × 0.02/(v/b).
    **prior
        Any of v, b, alpha and beta, as for `fmie.need`.

    Returns
    -------
    pandas.DataFrame
        By position: mean `rehearsals`, `need` and `recall`, and `recall_sem`. The sum of `recall` is the
        expected number of words recalled.

    Examples
    --------
    >>> from fmie.retrieval import free_recall, study_list
    >>> recall = free_recall(study_list(20, seconds_per_item=1, subjects=50)).recall
    >>> bool(recall[20] > recall[10])  # recency
    True
    """
    need = study.need(seconds_per_unit, delay=delay, **prior)
    recall = pd.DataFrame(recall_probability(need * scale_of_prior(prior), threshold=threshold, noise=noise))
    curve = {
        "rehearsals": study.rehearsals.mean(axis=0),
        "need": need.mean(axis=0),
        "recall": recall.mean().to_numpy(),
        "recall_sem": recall.sem().to_numpy(),
    }
    return pd.DataFrame(curve, pd.RangeIndex(1, len(study.ages) + 1, name="position"))
