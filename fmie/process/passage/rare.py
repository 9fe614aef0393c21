"""Guides that reach far enough for their targets, and the routes that are planted under them."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammainc

from fmie.process.kernel.passage.guide import Worths, fill_guide
from fmie.process.kernel.passage.routes import Batch, Proposal, Room, Script, plant_routes
from fmie.process.kernel.passage.spread import Sets, strata
from fmie.process.kernel.passage.vectors import LANES
from fmie.process.passage.network import Estimate, Network
from fmie.support.arrays import Floats, Ints, on_cache_line

ROUTES = 20
"""For a pair, in one round."""
_FEWEST_STEPS, _MOST_FIRST_STEPS, _MOST_STEPS = 6, 24, 512
_ORDERS = strata(2)


class Guided(NamedTuple):
    """Some of the pairs, and a guide that serves them."""

    rows: Ints
    lane: Ints
    rough: Floats
    """The guide's own figure for each pair's chance."""
    reach: Floats
    """And for the number of memories that its primes reach."""
    proposal: Proposal

    def only(self, which: Any) -> "Guided":
        """The same guide, for fewer pairs."""
        return Guided(self.rows[which], self.lane[which], self.rough[which], self.reach[which], self.proposal)


class Planter:
    """One thread's means of planting routes that take `span` time units."""

    def __init__(self, network: Network, span: float) -> None:
        self._network, self._meetings, self._key = network, network.mean_rate * span, network.key(2)
        # A link that is all but sure to fire is worth less than its rate times the span.
        self._pulls = network.inflow.rates * span / (1 + network.inflow.rates * span / 4)
        steps = int(np.clip(math.ceil(1.5 * self._meetings), _FEWEST_STEPS, _MOST_FIRST_STEPS))
        self._first = Proposal(
            self._pulls.astype(np.float32),
            on_cache_line(np.zeros, (steps + 3, network.size, LANES), np.float32),
        )
        self._room = Room.of(network.forward)

    def rough(self, primes: Sets, lanes: Ints) -> Worths:
        """The first guide's chances, on [memory, lane]."""
        fill_guide(self._network.inflow, self._first.pulls, primes, lanes, self._first.guide)
        return self._first.guide[0, :, : len(lanes)]

    def guides(self, primes: Sets, prime: Ints, target: Ints) -> Iterator[Guided]:
        """For pairs with up to LANES sets of `primes` among them. Any that no guide reaches are left out."""
        lanes, lane = np.unique(prime, return_inverse=True)
        guided, left = self._guided(self._first, primes, lanes, lane, target, np.arange(len(target)))
        yield guided
        for own in np.unique(lane[left]):
            rows, steps = left[lane[left] == own], len(self._first.guide) - 3
            while len(rows) and steps < _MOST_STEPS:
                steps = min(2 * steps, _MOST_STEPS)
                deeper = Proposal(self._pulls, np.empty((steps + 3, self._network.size, 1)))
                guided, rows = self._guided(deeper, primes, lanes[own : own + 1], 0 * lane, target, rows)
                yield guided

    def _guided(
        self, proposal: Proposal, primes: Sets, lanes: Ints, lane: Ints, target: Ints, rows: Ints
    ) -> tuple[Guided, Ints]:
        """Fill a guide. Return the rows that it serves, and those that need a deeper one."""
        guide, steps = proposal.guide, len(proposal.guide) - 3
        fill_guide(self._network.inflow, proposal.pulls, primes, lanes, guide)
        # Routes of over twice the steps may be lost. A chain at the mean rate shows what they could carry.
        is_whole = steps >= min(self._network.size, _MOST_STEPS)
        lost = 0 if is_whole else min(100 * gammainc(2 * steps + 1, self._meetings / 2), 0.01)
        rough, nearness = guide[[[0], [steps]], target[rows], lane[rows]]
        served = (rough > max(lost, np.finfo(guide.dtype).tiny * 1e8)) & (nearness > 0)
        reach = np.einsum("ml->l", guide[0])[lane[rows]]
        return Guided(rows, lane[rows], rough, reach, proposal).only(served), rows[~served]

    def plant(
        self, scripts: Script, uses: Ints, stamp: int, guided: Guided, target: Ints, routes: int
    ) -> Batch:
        """So many routes for each guided pair. `uses` and `target` are for all the pairs."""
        network, shape = self._network, (len(guided.rows), routes)
        batch = Batch(
            guided.lane, target[guided.rows], uses[guided.rows], np.zeros(shape), np.zeros(shape, np.int64)
        )
        plant_routes(
            network.forward,
            network.inflow,
            scripts,
            stamp,
            guided.proposal,
            batch,
            self._key,
            _ORDERS,
            self._room,
        )
        return batch


def mean_of_routes(values: Floats) -> Estimate:
    """From values on [target, sample], in the twos in which they were planted."""
    groups = (values[:, ::2] + values[:, 1::2]) / 2
    count = groups.shape[1]
    mean = groups.sum(axis=1) / count
    # A kind of route that was never drawn might still count, so the error is never below about one sample.
    # Relative terms keep the squares of tiny chances from underflowing.
    scale = np.where(mean == 0, 1, np.abs(mean))
    squares = np.square((groups - mean[:, np.newaxis]) / scale[:, np.newaxis]).sum(axis=1)
    return Estimate(
        mean, np.abs(mean) * np.sqrt(squares / (count * (count - 1)) + 0.1 / values.shape[1] ** 2)
    )
