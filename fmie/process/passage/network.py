"""A graph made ready for first passage, and how much is sampled on it."""

from collections.abc import Sequence
from copy import copy
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fmie.process.kernel.draws import Keys
from fmie.process.kernel.passage.guide import Inflow, find_stems
from fmie.process.kernel.passage.halves import GROUP_SIZE
from fmie.process.kernel.passage.spread import GROUPS, Sets, spread_of
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError

ROUND = GROUPS * GROUP_SIZE
"""Samples from each end in one round. Smaller errors come from more rounds."""
MOST_MEETINGS_EACH = 10_000
_LINK_ROUNDS, _MOST_FREE_ROUNDS = 2**15, 64


class Estimate(NamedTuple):
    """Sampled values and their standard errors. An error of 0 marks an exact value."""

    mean: Floats
    sem: Floats


class Network:
    """`rates[i, j]` is the rate at which news passes from i to j: N + Nᵀ under min, and Nᵀ under pull.

    At least `samples` are drawn from each end. A small graph has few pairs to ask about, so it gets more.
    """

    def __init__(self, rates: sparse.sparray, seed: int = 0, samples: int = 1) -> None:
        onward = sparse.csr_array(rates, dtype=float, copy=True)
        onward.eliminate_zeros()
        onward.sum_duplicates()
        inward = sparse.csr_array(onward.T)
        self.size, self.seed = onward.shape[0], seed
        self.component = connected_components(onward, directed=False)[1]
        self.forward = spread_of(onward, self.component)
        self.backward = spread_of(inward, self.component) if (onward != inward).nnz else self.forward
        linked, stem = sparse.csr_array(onward + inward > 0, dtype=np.int64), np.full(self.size, -1, np.int32)
        find_stems(linked.sum(axis=1), linked @ np.arange(self.size), stem)
        self.inflow = Inflow(
            inward.indptr.astype(np.int64), inward.indices.astype(np.uint32), inward.data, stem
        )
        self.mean_rate = float(onward.sum()) / self.size
        self.rounds = max(-(-samples // ROUND), min(_LINK_ROUNDS // (onward.nnz + 1), _MOST_FREE_ROUNDS), 1)

    def key(self, *purpose: int) -> Keys:
        """The root of one of the seed's independent streams."""
        return (
            np.random.SeedSequence(self.seed, spawn_key=purpose)
            .generate_state(1, np.uint64)
            .astype(np.uint64)
        )

    def reseeded(self) -> "Network":
        """The same graph, with luck of its own."""
        other = copy(self)
        other.seed = int(self.key(4)[0])
        return other

    def check_span(self, span: float) -> None:
        """Refuse a trial that is too long to sample."""
        if (meetings := self.mean_rate * span) > MOST_MEETINGS_EACH:
            raise InputError(
                f"In a trial of {span:g} time units each memory would have {meetings:,.0f} meetings, and the "
                f"limit is {MOST_MEETINGS_EACH:,}. Shorten the delay, or slow the meetings."
            )


def as_sets(sets: Sequence[Sequence[int]]) -> Sets:
    """Each set in rising order, without repeats."""
    members = [sorted(set(each)) for each in sets]
    offsets = np.cumsum([0, *map(len, members)])
    return Sets(offsets, np.fromiter(chain.from_iterable(members), np.uint32, offsets[-1]))


def tasks_by(labels: Ints, most: int) -> list[Ints]:
    """The rows in order of their labels, cut into tasks of up to `most` distinct labels."""
    order = np.argsort(labels, kind="stable")
    firsts = np.unique(labels[order], return_index=True)[1]
    return np.split(order, firsts[most::most]) if len(labels) else []
