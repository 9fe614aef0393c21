"""Lists as a series of choices: at each response, what could have been said and what had just been said."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from fmie.support.arrays import Floats, Ints

WINDOW = 3
"""How many earlier responses cue the next."""
UNKNOWN = -1
"""Stands for a response that is not in the graph. It takes its time, but cues nothing and is not scored."""


class Choices(NamedTuple):
    """Choice c is among the options `offsets[c]:offsets[c + 1]`. Words are places in `vocabulary`."""

    vocabulary: Ints
    """The memories that occur."""
    person: Ints
    """For each choice, numbered from 0."""
    cues: Ints
    """On [choice, lag]: the last response first, or UNKNOWN."""
    offsets: Ints
    chosen: Ints
    """For each choice, the option that was said."""
    word: Ints
    """For each option."""
    log_base: Floats
    """For each option, the log of its word's frequency."""


def fluency_choices(lists: Sequence[Sequence[int]], people: Sequence[Hashable]) -> Choices:
    """From lists of memories and who said each. The options are what others said and this list has not.

    A word's frequency is the number of other people's lists that hold it. Repeats, and words that nobody else
    said, are cues but are not scored.
    """
    vocabulary = np.setdiff1d(np.concatenate([np.asarray(said, np.int64) for said in lists]), UNKNOWN)
    places = [np.where(np.equal(said, UNKNOWN), UNKNOWN, np.searchsorted(vocabulary, said)) for said in lists]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(people))}
    counts = np.zeros((len(numbers), len(vocabulary)))
    for said, name in zip(places, people, strict=True):
        counts[numbers[name], np.setdiff1d(said, UNKNOWN)] += 1
    total, rows = counts.sum(axis=0), []
    for said, name in zip(places, people, strict=True):
        base = total - counts[numbers[name]]
        is_open, before = base > 0, np.append(np.full(WINDOW, UNKNOWN), said)
        for position, word in enumerate(said):
            if word != UNKNOWN and is_open[word]:
                options = np.flatnonzero(is_open)
                cues = before[position : position + WINDOW][::-1]
                rows.append(
                    (numbers[name], cues, np.searchsorted(options, word), options, np.log(base[options]))
                )
                is_open[word] = False
    person, cues, chosen, words, bases = zip(*rows, strict=True)
    offsets = np.cumsum([0, *map(len, words)])
    return Choices(
        vocabulary,
        np.array(person),
        np.array(cues),
        offsets,
        offsets[:-1] + chosen,
        *map(np.concatenate, (words, bases)),
    )
