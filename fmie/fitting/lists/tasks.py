"""The three tasks: which words may come next, and the terms that every model has besides its network.

The first term is always the word's log frequency. In fluency its exponent changes along the list, since
people start with the commonest words; the first exponent is that of the tenth response. Free recall and
speech add the need that a word has from its own last use, as the core gives it without meetings, and
free-form terms for what else its own history says. They make the baseline a hard one, so that a gain over it
is the network's.
"""

from typing import NamedTuple

import numpy as np

from fmie.fitting.lists.corpus import Kind, Said
from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.compiling import cached_kernel

REMEMBERED = 1000
"""A word's own uses count for so many responses."""


class Task(NamedTuple):
    """`own_need[k]` is the log of what a use k + 1 responses ago multiplies need by."""

    kind: Kind
    own_need: Floats

    def options(self, said: Said, frequency: Floats, steps: Ints) -> tuple[Ints, Flags]:
        """The candidates, and on [step, candidate] which are open once so many words have been said."""
        words = np.unique(said.studied) if self.kind == "free recall" else np.flatnonzero(frequency)
        first = np.full(len(frequency), len(said.words))
        if self.kind != "speech":
            np.minimum.at(first, said.words, np.arange(len(said.words)))
        return words, first[words] >= steps[:, np.newaxis]

    def terms(self, said: Said, frequency: Floats, steps: Ints, offsets: Ints, word: Ints) -> Floats:
        """On [term, option]. The options `offsets[k]:offsets[k + 1]` are for `steps[k]`."""
        base = np.log(frequency[word])
        if self.kind == "fluency":
            step = np.repeat(steps, np.diff(offsets))
            return np.stack([base, base * np.log((step + 1) / 10), base * (step == 0)])
        if self.kind == "speech":
            return _speech_terms(
                said.words, frequency / frequency.sum(), self.own_need, steps, offsets, word, base
            )
        position = np.zeros(len(frequency), np.int64)
        position[said.studied] = np.arange(len(said.studied))
        recalled, size = position[said.words], len(said.studied)
        return _recall_terms(recalled, size, self.own_need, steps, offsets, position[word], base)


@cached_kernel()
def _recall_terms(
    recalled: Ints, size: int, own_need: Floats, steps: Ints, offsets: Ints, position: Ints, base: Floats
) -> Floats:
    """Primacy and recency, in the first recall and in later ones, and lags from the last two recalls."""
    terms = np.zeros((24, len(position)))
    for choice, step in enumerate(steps):
        for option in range(offsets[choice], offsets[choice + 1]):
            term, start, end = terms[:, option], position[option], size - 1 - position[option]
            term[0], term[1] = base[option], own_need[min(end + step, len(own_need) - 1)]
            if step == 0:
                term[2], term[3], term[4], term[5] = end == 0, end == 1, end == 2, np.log1p(end)
                term[6], term[7] = start == 0, np.log1p(start)
                continue
            lag = start - recalled[step - 1]
            far = np.log(max(abs(lag), 1))
            term[8], term[9], term[10], term[11] = start == 0, np.log1p(start), end == 0, np.log1p(end) / step
            term[12], term[13], term[14], term[15], term[16] = lag == 1, lag == -1, lag == 2, lag > 0, far
            term[17], term[18], term[19] = (lag == 1) / step, (lag == -1) / step, far / step
            if step > 1:
                before, older = recalled[step - 1] - recalled[step - 2], abs(start - recalled[step - 2])
                term[20], term[21] = older == 1, np.log(max(older, 1))
                term[22], term[23] = lag == before == 1, lag == before == -1
    return terms


@cached_kernel()
def _speech_terms(
    words: Ints, share: Floats, own_need: Floats, steps: Ints, offsets: Ints, word: Ints, base: Floats
) -> Floats:
    """Need, ACT-R's base level Σ age^(−½) against frequency, the count, and the last lags."""
    terms, fall = np.zeros((9, len(word))), np.arange(1, REMEMBERED + 1) ** -0.5
    level, count, last = np.zeros(len(share)), np.zeros(len(share)), np.zeros(len(share), np.int64)
    terms[0] = base
    for choice, step in enumerate(steps):
        start = max(step - REMEMBERED, 0)
        for use in range(start, step):
            said, last[words[use]] = words[use], step - 1 - use
            level[said], count[said] = level[said] + fall[step - 1 - use], count[said] + 1
        for option in range(offsets[choice], offsets[choice + 1]):
            own = word[option]
            if count[own]:
                term = terms[:, option]
                term[1], term[2] = own_need[last[own]], np.log1p(level[own] / share[own] / 100)
                term[3], term[4], term[5] = 1, np.log(count[own]), base[option]
                if last[own] < 3:
                    term[6 + last[own]] = 1
        level[words[start:step]], count[words[start:step]] = 0, 0
    return terms
