"""Choosing a model's setting and exponents from some people's lists.

A list fits links that were learned from it far too well. So those people are split again: links and
frequencies come from most of them, and the choices of the others judge the settings. Splits are added until
there are enough choices.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from fmie.fitting.lists.choices import Choices, Thinning, choices_in, joined
from fmie.fitting.lists.corpus import Corpus, Said
from fmie.fitting.lists.learning import Learned
from fmie.fitting.lists.luce import best_exponents, moments
from fmie.fitting.lists.models import Model
from fmie.fitting.lists.search import Setting, climb
from fmie.fitting.lists.stage import Stage
from fmie.fitting.lists.tasks import Task
from fmie.support.arrays import Floats
from fmie.support.errors import InputError

SPLITS = 5
TOO_LITTLE = (
    "These people's lists have too few words in common to predict one from the others. "
    "Add people, or check that the lists are of one category."
)
_WIDTH, _MOST_CHOICES = 100, 8000
"""About how many options a choice keeps, and how many choices a split."""
_LEAPS = 1, 2, 0.5
"""In Gauss-Newton steps."""
_WORTH_A_STEP = 0.5
"""In nats. Smaller gains are noise, and would keep the search wandering."""


class Tuned(NamedTuple):
    """A model with its setting, and the exponents of the task's terms and, last, of its network."""

    model: Model
    setting: Setting
    exponents: Floats

    def pulls(self, stage: Stage, choices: Choices) -> Floats:
        """For each option, the log of its chance but for a constant."""
        factor = self.model.factor(stage, choices, **self.setting)
        return self.exponents[:-1] @ choices.terms + self.exponents[-1] * factor


class Lesson(NamedTuple):
    """Thinned choices, and a stage that was learned from other people."""

    stage: Stage
    choices: Choices


def splits(
    corpus: Corpus, lists: Sequence[Said], count: int, seed: int
) -> Iterator[tuple[list[Said], list[Said]]]:
    """The lists to learn from and those held out. Each person is held out once. Groups are spread evenly."""
    people = np.random.default_rng(seed).permutation(np.unique([said.person for said in lists]))
    people = people[np.argsort(corpus.people["group"].to_numpy()[people], kind="stable")]
    for first in range(min(count, len(people))):
        held = set(people[first::count].tolist())
        yield (
            [said for said in lists if said.person not in held],
            [said for said in lists if said.person in held],
        )


def stage_for(learned: Learned, lists: Sequence[Said], kept: int) -> Stage:
    """Every candidate may cue and be cued, and so may cue whatever else these lists hold."""
    candidates = np.flatnonzero(learned.frequency.any(axis=0))
    return Stage(learned, np.concatenate([candidates, *(said.words for said in lists)]), candidates, kept)


def lessons(corpus: Corpus, task: Task, lists: Sequence[Said], seed: int) -> Iterator[Lesson]:
    """One for each split of the people, unless it has nothing to score."""
    rng = np.random.default_rng(seed)
    for taught, held in splits(corpus, lists, SPLITS, seed):
        learned = Learned(corpus, taught, seed)
        # Every person keeps enough choices for exponents of their own.
        most = max(_MOST_CHOICES, 100 * len({said.person for said in held}))
        thinning = Thinning(most / (sum(len(said.words) for said in held) or 1), _WIDTH, rng)
        if parts := list(choices_in(task, held, learned.frequency, thinning)):
            choices = joined(parts)
            cues = np.concatenate([choices.cues.ravel(), *(said.words for said in held)])
            yield Lesson(Stage(learned, cues, np.flatnonzero(learned.frequency.any(axis=0))), choices)


class Tuner:
    """Tunes every model on the same choices: those of as many lessons as it takes to have `enough`."""

    def __init__(self, offered: Iterator[Lesson], enough: int) -> None:
        self.lessons: list[Lesson] = []
        for lesson in offered:
            self.lessons.append(lesson)
            if sum(len(each.choices.step) for each in self.lessons) >= enough:
                break
        if not self.lessons:
            raise InputError(TOO_LITTLE)
        self.choices = joined(lesson.choices for lesson in self.lessons)
        self._alone = best_exponents(self.choices, self.choices.terms, fixed=self.choices.correction)[0]

    def factor(self, model: Model, setting: Setting) -> Floats:
        """For all the options."""
        return np.concatenate([model.factor(*lesson, **setting) for lesson in self.lessons])

    def tuned(self, model: Model) -> Tuned:
        """Climb along each setting in turn. Settings trade against each other, so then leap along any ridge.

        While settings are compared, the task's terms past the first keep their exponents.
        """
        choices, exponents = self.choices, np.array([self._alone[0], 1.0])
        base, fixed = choices.terms[0], self._alone[1:] @ choices.terms[1:] + choices.correction
        factor = lru_cache(4 * len(model.grid))(
            lambda *values: self.factor(model, dict(zip(model.grid, values, strict=True)))
        )

        def factor_at(setting: Setting) -> Floats:
            return factor(*(setting[name] for name in model.grid))

        @cache
        def fitted(*values: float) -> tuple[Floats, float]:
            return best_exponents(choices, np.stack([base, factor(*values)]), exponents, fixed)

        def nats(**setting: float) -> float:
            exponents[:], found = fitted(*(setting[name] for name in model.grid))
            return found

        start: Setting | None = model.start
        while start is not None:
            setting, best = climb(nats, model.grid, start, least=_WORTH_A_STEP)
            nats(**setting)
            slopes = slopes_at(model, setting, factor_at)
            features = np.stack(
                [base, factor_at(setting), *(exponents[1] * slope for slope in slopes.values())]
            )
            _, (slope,), (curvature,) = moments(choices, features, exponents @ features[:2] + fixed)
            step = np.linalg.solve(curvature + np.eye(len(slope)), slope)[2:]
            leaps = (_moved(model, setting, dict(zip(slopes, size * step, strict=True))) for size in _LEAPS)
            start = next((leap for leap in leaps if nats(**leap) > best + _WORTH_A_STEP), None)
        nats(**setting)
        guess = np.concatenate([exponents[:1], self._alone[1:], exponents[1:]])
        whole = best_exponents(
            choices, np.vstack([choices.terms, factor_at(setting)]), guess, choices.correction
        )
        return Tuned(model, setting, whole[0])


def slopes_at(model: Model, setting: Setting, factor_at: Callable[[Setting], Floats]) -> dict[str, Floats]:
    """For each setting that is searched, how much a step on its grid changes each option's factor."""
    slopes = {}
    for name, values in model.grid.items():
        low, high = (_moved(model, setting, {name: step}) for step in (-1, 1))
        if steps := values.index(high[name]) - values.index(low[name]):
            slopes[name] = (factor_at(high) - factor_at(low)) / steps
    return slopes


def _moved(model: Model, setting: Setting, steps: Mapping[str, float]) -> Setting:
    places = {name: round(model.grid[name].index(setting[name]) + step) for name, step in steps.items()}
    return setting | {
        name: model.grid[name][np.clip(at, 0, len(model.grid[name]) - 1)] for name, at in places.items()
    }
