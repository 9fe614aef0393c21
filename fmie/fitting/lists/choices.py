"""Lists as a series of choices: at each response, what could have been said and what had just been said.

To tune, a long series is thinned. Only some responses are kept, and each is set against a sample of the other
candidates. With −log(chance of being sampled) added to each option's pull, the same exponents are estimated
(McFadden 1978). Scores are never thinned.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fmie.fitting.lists.corpus import Said
from fmie.fitting.lists.tasks import Task
from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.threads import slices

WINDOW = 3
"""How many earlier uses cue the next response."""
NO_CUE = -1
_OPTIONS_AT_ONCE = 2**17


class Choices(NamedTuple):
    """Choice c is among the options `offsets[c]:offsets[c + 1]`."""

    lists: Sequence[Said]
    source: Ints
    """For each choice, its place in `lists`."""
    person: Ints
    step: Ints
    """How many words had been said."""
    cues: Ints
    """On [choice, lag]: the last use first, or NO_CUE."""
    gaps: Floats
    """On [choice, lag]: the time from that cue to the next use."""
    offsets: Ints
    chosen: Ints
    """For each choice, the option that was said."""
    word: Ints
    """For each option."""
    terms: Floats
    """On [term, option]."""
    correction: Floats
    """For each option, what makes up for thinning."""

    def largest(self, values: Floats) -> Ints:
        """For each choice, its first option with the largest value."""
        peaks = np.repeat(np.maximum.reduceat(values, self.offsets[:-1]), np.diff(self.offsets))
        return (at := np.flatnonzero(values == peaks))[np.searchsorted(at, self.offsets[:-1])]


class Thinning(NamedTuple):
    """The share of the responses to keep, and about how many options to leave each."""

    share: float
    width: int
    rng: np.random.Generator


def choices_in(
    task: Task, lists: Sequence[Said], frequency: Floats, thinning: Thinning | None = None
) -> Iterator[Choices]:
    """Every response that is a candidate, a batch at a time. The others are only cues."""
    batch: list[Choices] = []
    size = 0
    for source, said in enumerate(lists):
        steps, own = np.arange(len(said.words)), frequency[said.category]
        if thinning:
            steps = steps[thinning.rng.random(len(steps)) < thinning.share]
        for some in slices(
            len(steps), _OPTIONS_AT_ONCE // (len(said.studied) or int(np.count_nonzero(own)) or 1)
        ):
            words, is_open = task.options(said, own, steps[some])
            is_said = is_open & (words == said.words[steps[some], np.newaxis])
            scored, kept = is_said.any(axis=1), np.ones(len(words))
            if thinning and len(words) > thinning.width:
                kept = np.minimum(thinning.width * own[words] ** 0.75 / (own[words] ** 0.75).sum(), 1)
                is_open = is_said | is_open & (thinning.rng.random(is_open.shape, np.float32) < kept)
            part = _choices(task, lists, source, own, steps[some][scored], words, is_open[scored])
            correction = np.broadcast_to(-np.log(kept), is_open.shape)[is_open & scored[:, np.newaxis]]
            batch.append(
                part._replace(chosen=np.flatnonzero(is_said[scored][is_open[scored]]), correction=correction)
            )
            if (size := size + len(part.word)) >= _OPTIONS_AT_ONCE // 2:
                yield joined(batch)
                batch, size = [], 0
    if size:
        yield joined(batch)


def next_choice(task: Task, said: Said, frequency: Floats, among: Ints | None = None) -> Choices:
    """The choice that follows a list, by default among the task's options. Nothing is chosen yet."""
    step = np.array([len(said.words)])
    options = (
        task.options(said, frequency, step) if among is None else (among, np.ones((1, len(among)), bool))
    )
    return _choices(task, [said], 0, frequency, step, *options)


def joined(parts: Iterable[Choices]) -> Choices:
    """Batches as one. Its `lists` are those of the first."""
    parts = list(parts)
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *(len(part.word) for part in parts)])
    moved = [
        part._replace(offsets=part.offsets[:-1] + start, chosen=part.chosen + start)
        for part, start in zip(parts, starts, strict=False)
    ]
    columns = list(zip(Choices._fields, zip(*moved, strict=True), strict=True))[1:]
    whole = Choices(
        parts[0].lists, *(np.concatenate(each, axis=int(name == "terms")) for name, each in columns)
    )
    return whole._replace(offsets=np.append(whole.offsets, starts[-1]))


def _choices(
    task: Task,
    lists: Sequence[Said],
    source: int,
    frequency: Floats,
    steps: Ints,
    words: Ints,
    is_open: Flags,
) -> Choices:
    said, word = lists[source], np.broadcast_to(words, is_open.shape)[is_open]
    offsets = np.append(0, np.cumsum(is_open.sum(axis=1)))
    # The study order goes before the recalls, as uses one time unit apart.
    uses = np.concatenate([np.full(WINDOW, NO_CUE), said.studied, said.words])
    gaps = np.concatenate([np.ones(WINDOW + len(said.studied)), said.gaps, [1]])
    at = steps[:, np.newaxis] + len(said.studied) + np.arange(WINDOW)[::-1]
    terms = task.terms(said, frequency, steps, offsets, word)
    return Choices(
        lists,
        np.full(len(steps), source),
        np.full(len(steps), said.person),
        steps,
        uses[at],
        gaps[at + 1],
        offsets,
        offsets[:0],
        word,
        terms,
        terms[0, :0],
    )
