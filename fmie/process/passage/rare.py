"""Guides that reach far enough for their targets, and the routes that are planted under them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import gammainc

from fmie.process.kernel.passage.guide import Worths, fill_guide
from fmie.process.kernel.passage.routes import Proposal, Room, Script, plant_routes
from fmie.process.kernel.passage.spread import GROUPS, Sets, strata
from fmie.process.kernel.passage.vectors import LANES
from fmie.process.passage.network import Estimate, Network
from fmie.support.arrays import Floats, Ints

_FEWEST_STEPS, _MOST_FIRST_STEPS, _MOST_STEPS = 7, 24, 512
_GROUP_SIZE = 4


class Guided(NamedTuple):
    """Some targets of one set of primes, and a guide that serves them."""

    lane: int
    rows: Ints
    """Among the targets that were given for this lane."""
    rough: Floats
    """The guide's own figure for their chances."""
    reach: float
    """Its figure for the number of memories reached."""
    proposal: Proposal


class Planter:
    """One thread's means of planting routes that take `span` time units."""

    def __init__(self, network: Network, span: float) -> None:
        self._network, self.span, self._key = network, span, network.key(2)
        # A link that is all but sure to fire is worth less than its rate times the span.
        self._pulls = network.inflow.rates * span / (1 + network.inflow.rates * span / 4)
        self._steps = int(np.clip(math.ceil(1.5 * network.mean_rate * span), _FEWEST_STEPS, _MOST_FIRST_STEPS))
        self._single_pulls = self._pulls.astype(np.float32)
        self._guide = _aligned((self._steps + 3, network.size, LANES))
        self._room, self._orders = Room.of(network.forward), strata(_GROUP_SIZE)

    def guides(self, primes: Sets, lanes: Ints, targets: list[Ints], stamp: int = 1) -> Iterator[Guided]:
        """For up to LANES sets of `primes`, each with its targets. Those too far for any guide are left out."""
        fill_guide(self._network.inflow, self._single_pulls, primes, lanes, self._guide)
        reach = self._guide[0].sum(axis=0)
        for lane, wanted in enumerate(targets):
            proposal, rows = Proposal(self._single_pulls, self._guide, lane, stamp), np.arange(len(wanted))
            while len(rows):
                guide, steps = proposal.guide[:, :, proposal.lane], len(proposal.guide) - 3
                # Routes of over twice the steps are lost. A chain at the mean rate shows what they could carry.
                lost = 100 * gammainc(2 * steps + 1, self._network.mean_rate * self.span / 2)
                rough, is_last = guide[0, wanted[rows]], steps >= min(self._network.size, _MOST_STEPS)
                least = np.finfo(guide.dtype).tiny * 1e8
                served = (rough > (least if is_last else max(min(lost, 0.01), least))) & (
                    guide[steps, wanted[rows]] > 0
                )
                if served.any():
                    yield Guided(lane, rows[served], rough[served], float(reach[lane]), proposal)
                rows = rows[~served]
                if is_last and guide.dtype == float:
                    break
                if len(rows):
                    deeper = np.empty((min(2 * steps, _MOST_STEPS) + 3, self._network.size, 1))
                    fill_guide(self._network.inflow, self._pulls, primes, lanes[lane : lane + 1], deeper)
                    proposal = Proposal(self._pulls, deeper, 0, stamp)

    def no_routes(self, targets: int, more: int) -> tuple[Floats, Ints]:
        """What `plant` returns for so many targets that cannot be reached."""
        shape = targets, GROUPS * _GROUP_SIZE * self._network.rounds * more
        return np.zeros(shape), np.zeros(shape, np.int64)

    def plant(self, script: Script, proposal: Proposal, targets: Ints, more: int = 1) -> tuple[Floats, Ints]:
        """Weights and adopted stamps on [target, sample], for `more` times the usual samples."""
        network, out = self._network, self.no_routes(len(targets), more)
        plant_routes(
            network.forward, network.inflow, script, proposal, targets, self._key, self._orders, self._room, *out
        )
        return out


def mean_of_routes(values: Floats) -> Estimate:
    """From values on [target, sample], in the groups in which they were planted."""
    groups = values.reshape(len(values), -1, _GROUP_SIZE).sum(axis=2) / _GROUP_SIZE
    count = groups.shape[1]
    mean = groups.sum(axis=1) / count
    # Relative terms keep the squares of tiny chances from underflowing.
    scale = np.where(mean == 0, 1, np.abs(mean))
    squares = np.square((groups - mean[:, np.newaxis]) / scale[:, np.newaxis]).sum(axis=1)
    return Estimate(mean, np.abs(mean) * np.sqrt(squares / (count * (count - 1)) + 0.1 / values.shape[1] ** 2))


def _aligned(shape: tuple[int, int, int]) -> Worths:
    """Single precision, with each row in one cache line."""
    room = np.empty(math.prod(shape) + LANES, np.float32)
    start = -room.ctypes.data // 4 % LANES
    return room[start : start + math.prod(shape)].reshape(shape)
