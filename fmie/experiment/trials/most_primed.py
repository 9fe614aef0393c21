"""Each prime's most primed memories, for trials that name no targets."""

from collections.abc import Sequence
from copy import copy
from functools import cache

import numpy as np

from fmie.experiment.trials.model import TrialModel
from fmie.process.passage import rough_chances
from fmie.process.passage.network import tasks_by
from fmie.support.arrays import Floats, Ints
from fmie.support.progress import Done, part_of
from fmie.support.threads import slices

_ROUGH_VALUES = 2**21


def most_primed(
    model: TrialModel, primes: Sequence[tuple[int, ...]], count: int, delay: float, done: Done
) -> list[Ints]:
    """For each set of primes, up to `count` other memories with the highest ratios.

    The guide makes a shortlist, and sampling chooses from it. That sampling has a seed of its own, so that
    the luck which put a memory among the winners is not in the figures that are then reported for it.
    """
    lists = _shortlists(model, primes, 3 * count + 10, delay, part_of(done, 0, 0.2))
    prime, target = (
        np.repeat(np.arange(len(primes)), list(map(len, lists))),
        np.concatenate([[], *lists]).astype(int),
    )
    chooser = copy(model)
    chooser.network = model.network.reseeded()
    found = chooser.outcomes(primes, prime, target, delay, part_of(done, 0.2, 0.8))
    ratio = found.need / found.baseline_need
    for rows in tasks_by(prime, 1):
        lists[prime[rows[0]]] = target[rows[np.lexsort((-found.reached[rows], -ratio[rows]))[:count]]]
    return lists


def _shortlists(
    model: TrialModel, primes: Sequence[tuple[int, ...]], count: int, delay: float, done: Done
) -> list[Ints]:
    everyone = np.arange(model.network.size)
    lists: list[Ints] = []

    @cache
    def worth(span: float) -> Floats:
        return np.maximum(model.gains(everyone, span) - 1, 1e-9)

    for some in slices(len(primes), _ROUGH_VALUES // len(everyone)):
        sets = primes[some]
        scores = np.zeros((len(sets), len(everyone)))
        for lag in range(max(map(len, sets)) if model.interval else 1):
            span, rows = (
                delay + lag * model.interval,
                [row for row, each in enumerate(sets) if len(each) > lag],
            )
            used = [[sets[row][-1 - lag]] if model.interval else sets[row] for row in rows]
            scores[rows] += rough_chances(model.network, used, everyone, span) * worth(span)
        for own, score in zip(sets, scores, strict=True):
            score[list(own)] = 0
            best = np.argpartition(-score, min(count, len(score) - 1))[:count]
            lists.append(np.sort(best[score[best] > 0]))
        done(some.stop / len(primes))
    return lists
