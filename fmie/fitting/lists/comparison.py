"""The whole comparison: every model on held-out people, and then fmie refitted on everyone."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from fmie.burrell import Prior
from fmie.fitting.lists.choices import joined
from fmie.fitting.lists.corpus import Corpus
from fmie.fitting.lists.estimates import estimates
from fmie.fitting.lists.folds import Fold, held_out
from fmie.fitting.lists.learning import Learned
from fmie.fitting.lists.meetings import use_gains
from fmie.fitting.lists.models import FMIE, Model, models_for
from fmie.fitting.lists.people import Shares, shrunk_exponents
from fmie.fitting.lists.speaker import Speaker
from fmie.fitting.lists.stopping import Stopping
from fmie.fitting.lists.tasks import REMEMBERED, Task
from fmie.fitting.lists.tuning import TOO_LITTLE, Tuner, lessons, splits, stage_for
from fmie.fitting.parameters import Estimate
from fmie.scenario.keys import MemorySection
from fmie.support.errors import InputError
from fmie.support.progress import Progress
from fmie.support.threads import ordered_map

_ENOUGH_TO_ESTIMATE = 6000


class Refit(NamedTuple):
    """fmie, fitted on everyone."""

    estimates: dict[str, Estimate]
    exponents: pd.DataFrame
    """For each person."""
    shares: Shares
    speaker: Speaker
    """It goes by the order of the words alone, since a list that is yet to be said has no times."""


def compare(
    corpus: Corpus,
    memory: MemorySection,
    held: Mapping[str, float],
    folds: int,
    seed: int,
    threads: int,
    progress: Progress,
) -> tuple[list[Fold], Refit]:
    """`held` has the settings that are not to be searched."""
    fixed = {"v": memory.v, "b": memory.b, "age": memory.age or 0.0}
    models = {name: model.holding(**held) for name, model in models_for(corpus, fixed).items()}
    after = np.arange(1.0, REMEMBERED + 1)
    own_need = np.log(use_gains(Prior(memory.v, memory.alpha, memory.beta), memory.b, fixed["age"], after))
    task, parts, ticks = (
        Task(corpus.kind, own_need),
        list(splits(corpus, corpus.lists, folds, seed)),
        count(1),
    )

    def tick() -> None:
        progress("Fitting", next(ticks) / (len(parts) * (len(models) + 1) + 1))

    jobs: list[Callable[[], Any]] = [
        partial(held_out, corpus, task, models, *part, seed, tick) for part in parts
    ]
    jobs.append(partial(refit, corpus, task, models[FMIE], seed))
    with threadpool_limits(1, "blas"):  # its threads would spin on the cores that the folds need
        *found, final = ordered_map(lambda job: job(), jobs, threads)
    if all(fold.responses.empty for fold in found):
        raise InputError(TOO_LITTLE)
    return found, final


def refit(corpus: Corpus, task: Task, model: Model, seed: int) -> Refit:
    """A person's exponents are judged on links and frequencies that were learned from other people."""
    offered = lessons(corpus, task, corpus.lists, seed)
    tuner = Tuner(offered, _ENOUGH_TO_ESTIMATE)
    tuned = tuner.tuned(model)
    parts, factors = [tuner.choices], [tuner.factor(model, tuned.setting)]
    for lesson in offered:
        parts.append(lesson.choices)
        factors.append(model.factor(*lesson, **tuned.setting).astype(float))
    group = pd.factorize(corpus.people["group"])[0]
    exponents, shares = shrunk_exponents(joined(parts), np.concatenate(factors), tuned.exponents, group)
    found = estimates(tuner, tuned)
    untimed = tuner.tuned(model.holding(clock=0.0)) if tuned.setting["clock"] else tuned
    stage = stage_for(Learned(corpus, corpus.lists, seed), [], kept=1)
    stopping = Stopping.fitted(corpus.lists) if corpus.kind == "free recall" else None
    return Refit(found, exponents, shares, Speaker(task, stage, untimed, stopping))
