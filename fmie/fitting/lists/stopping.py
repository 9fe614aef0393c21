"""When free recall ends: a logistic chance of stopping, by how much of the list has been recalled.

It is the same for every model, as it is in CMR, and is certain once every word has been recalled.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from fmie.fitting.lists.corpus import Said
from fmie.fitting.lists.luce import best_exponents
from fmie.support.arrays import Flags, Floats, Ints


class _GoOrStop(NamedTuple):
    offsets: Ints
    chosen: Ints


class Stopping(NamedTuple):
    """The weights of the log odds of stopping."""

    weights: Floats

    @classmethod
    def fitted(cls, lists: Sequence[Said]) -> "Stopping":
        """By maximum likelihood."""
        terms, stopped = (np.concatenate(each, axis=-1) for each in zip(*map(_decisions, lists), strict=True))
        features, offsets = np.zeros((len(terms), 2 * len(stopped))), 2 * np.arange(len(stopped) + 1)
        features[:, 1::2] = terms
        return cls(best_exponents(_GoOrStop(offsets, offsets[:-1] + stopped), features)[0])

    def chances(self, size: int) -> Floats:
        """Of stopping after 0, 1, 2... recalls from a list of so many words."""
        return np.append(expit(self.weights @ _terms(np.arange(size), size)), 1)

    def log_likelihood(self, said: Said) -> float:
        """Of going on for as long as a list did, and no longer."""
        terms, stopped = _decisions(said)
        return float(log_expit(self.weights @ terms * np.where(stopped, 1, -1)).sum())


def _decisions(said: Said) -> tuple[Floats, Flags]:
    size = len(np.unique(said.studied))
    steps = np.arange(min(len(said.words) + 1, size))
    return _terms(steps, size), steps == len(said.words)


def _terms(steps: Ints, size: int) -> Floats:
    return np.stack([np.ones(len(steps)), steps / size, (steps / size) ** 2, np.log1p(steps)])
