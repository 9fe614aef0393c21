"""A fitted model as a speaker: it says what may come next, and makes up lists."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from fmie.fitting.lists.choices import NO_CUE, joined, next_choice
from fmie.fitting.lists.corpus import Said
from fmie.fitting.lists.stage import Stage
from fmie.fitting.lists.stopping import Stopping
from fmie.fitting.lists.tasks import Task
from fmie.fitting.lists.tuning import Tuned
from fmie.support.arrays import Floats, Ints
from fmie.support.threads import slices

UNHEARD = 0.5
"""A candidate that nobody said counts as said by half a list."""
_LISTS_AT_ONCE = 128


class Speaker(NamedTuple):
    """`stopping` is for free recall."""

    task: Task
    stage: Stage
    tuned: Tuned
    stopping: Stopping | None

    def chances(self, said: Said, among: Ints) -> Floats:
        """Of each word coming next. Words numbered past the last name are strangers, without links."""
        stage, known = self.stage, self.stage.learned.frequency[said.category]
        frequency = np.zeros(
            max(len(known), *(each.max(initial=0) + 1 for each in (among, said.words, said.studied)))
        )
        frequency[: len(known)] = known
        unheard = np.median(known[known > 0]) if self.task.kind == "free recall" else UNHEARD
        frequency[among] = np.where(frequency[among] > 0, frequency[among], unheard)
        choice = next_choice(self.task, said, frequency, among)
        cues, word = (np.where(each < len(known), each, NO_CUE) for each in (choice.cues, choice.word))
        if not stage.covers(cues[0], word):
            stage = Stage(stage.learned, cues[0], word)
        return softmax(self.tuned.pulls(stage, choice._replace(cues=cues, word=word)))

    def imitations(self, lists: Sequence[Said], rng: np.random.Generator) -> list[Said]:
        """For each list a new one, at its pace and as long. Free recall keeps the study, but not the end."""
        parts = (self._imitations(lists[some], rng) for some in slices(len(lists), _LISTS_AT_ONCE))
        return [said for part in parts for said in part]

    def _imitations(self, lists: Sequence[Said], rng: np.random.Generator) -> list[Said]:
        frequency = self.stage.learned.frequency
        lengths = np.array([self._length(said, frequency[said.category], rng) for said in lists])
        words, gaps = (
            np.zeros((len(lists), lengths.max()), np.int64),
            np.ones((len(lists), lengths.max() + 1)),
        )
        for said, length, row in zip(lists, lengths, gaps, strict=True):
            row[: min(length, len(said.gaps))] = said.gaps[:length]

        def begun(own: int, step: int) -> Said:
            return lists[own]._replace(words=words[own, :step], gaps=gaps[own, : step + 1])

        for step in range(lengths.max()):
            going = np.flatnonzero(lengths > step).tolist()
            choices = joined(
                next_choice(self.task, begun(k, step), frequency[lists[k].category]) for k in going
            )
            # The largest of the pulls plus Gumbel noise is a draw by Luce's rule.
            luck = self.tuned.pulls(self.stage, choices) + rng.gumbel(size=len(choices.word))
            words[going, step] = choices.word[choices.largest(luck)]
        return [begun(own, length) for own, length in enumerate(lengths)]

    def _length(self, said: Said, frequency: Floats, rng: np.random.Generator) -> int:
        if self.stopping:
            chances = self.stopping.chances(len(np.unique(said.studied)))
            return int(np.argmax(rng.random(len(chances)) < chances))
        candidates = int(np.count_nonzero(frequency))
        return (
            len(said.words) if self.task.kind == "speech" and candidates else min(len(said.words), candidates)
        )
