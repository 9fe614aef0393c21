"""Cross-validation over people. A fold learns and tunes everything without the people that it scores."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from fmie.fitting.lists.choices import choices_in
from fmie.fitting.lists.corpus import Corpus, Said
from fmie.fitting.lists.learning import Learned
from fmie.fitting.lists.luce import log_chances
from fmie.fitting.lists.models import FMIE, FREQUENCY, Model
from fmie.fitting.lists.patterns import PEOPLE, patterns_of
from fmie.fitting.lists.speaker import Speaker
from fmie.fitting.lists.stopping import Stopping
from fmie.fitting.lists.tasks import Task
from fmie.fitting.lists.tuning import Tuned, Tuner, lessons, stage_for

_ENOUGH_TO_TUNE, _LONGEST_IMITATION = 2000, 200


class Fold(NamedTuple):
    """What was found for one share of the people."""

    learned: Learned
    tuned: dict[str, Tuned]
    responses: pd.DataFrame
    """For each that was scored: its list and step, the word that fmie `expected`, and each model's bits."""
    stopping: pd.Series
    """By list, the log-likelihood of where free recall ended."""
    patterns: pd.DataFrame


def held_out(
    corpus: Corpus,
    task: Task,
    models: Mapping[str, Model],
    taught: Sequence[Said],
    held: Sequence[Said],
    seed: int,
    tick: Callable[[], None],
) -> Fold:
    """Learn from the lists `taught`, and predict those `held`. `tick` follows each model, and the end."""
    tuner, tuned = Tuner(lessons(corpus, task, taught, seed), _ENOUGH_TO_TUNE), {}
    for name, model in models.items():
        tuned[name] = tuner.tuned(model)
        tick()
    del tuner
    learned = Learned(corpus, taught, seed)
    stage, parts = stage_for(learned, held, kept=2 * len(models)), []
    numbers = np.array([said.number for said in held])
    for choices in choices_in(task, held, learned.frequency):
        part = {"list": numbers[choices.source], "step": choices.step}
        for name, each in tuned.items():
            pulls = each.pulls(stage, choices)
            part[name] = -log_chances(choices.offsets, pulls, choices.chosen) / math.log(2)
            if name == FMIE:
                part["expected"] = choices.word[choices.largest(pulls)]
        parts.append(pd.DataFrame(part))

    stopping = Stopping.fitted(taught) if corpus.kind == "free recall" else None
    real = [said._replace(words=said.words[:_LONGEST_IMITATION]) for said in held]
    rng, lists = np.random.default_rng([seed, numbers[0]]), {PEOPLE: real}
    for name in (FMIE, FREQUENCY):
        lists[name] = Speaker(task, stage, tuned[name], stopping).imitations(real, rng)
    tick()
    return Fold(
        learned,
        tuned,
        pd.concat(parts) if parts else pd.DataFrame(),
        pd.Series([stopping.log_likelihood(said) if stopping else 0.0 for said in held], numbers),
        patterns_of(corpus, learned, taught, lists),
    )
