"""The meeting rates N = rate · d ⊗ X ⊗ (1 − I): memory i calls on memory j at rate · d_j · X_ij.

Under `meetings.matrix`, X is that matrix, and the rate and each d_j are 1.
"""

from functools import cached_property

from scipy import sparse

from fmie.process.weights import shaped_weights
from fmie.scenario.keys import Intervention, MeetingsSection
from fmie.support.arrays import Floats
from fmie.topology import Topology

MOST_MEETINGS = 1e15
"""Beyond this, double precision no longer tells the times of meetings apart."""


def listed_weights(topology: Topology, meetings: MeetingsSection) -> sparse.csr_array:
    """X at the start, as it was read."""
    return topology.connectivity if meetings.matrix is None else topology.links


def weight_unit(connectivity: sparse.csr_array, normalize: bool) -> float:
    """The link weight that counts as 1."""
    return float(connectivity.data.mean()) if normalize and connectivity.nnz else 1.0


def meeting_rates(
    connectivity: sparse.csr_array, desirability: Floats, rate: float = 1.0, normalize: bool = True
) -> sparse.csr_array:
    """N, with callers as rows and callees as columns. A pair meets at N + Nᵀ."""
    rates = sparse.csr_array(connectivity, dtype=float, copy=True)
    rates.data *= desirability[rates.indices] * (rate / weight_unit(connectivity, normalize))
    return rates


class Pace:
    """What the keys of `meetings` come to on a starting graph. `desirability` is the mean of d."""

    def __init__(
        self, connectivity: sparse.csr_array, desirability: Floats, meetings: MeetingsSection
    ) -> None:
        meetings = meetings.in_force()
        self._start, self._desirability, self._meetings = connectivity, desirability, meetings
        self.weights = self.shaped(connectivity)
        """X, after `power` and `balance`."""
        self.unit = weight_unit(self.weights, meetings.normalize)
        """The weight that counts as 1."""

    def shaped(self, connectivity: sparse.csr_array) -> sparse.csr_array:
        """X for the links as they are at some later time."""
        return shaped_weights(connectivity, self._meetings.power, self._meetings.balance, self._start)

    @cached_property
    def calls(self) -> float:
        """Mean meetings per time unit, at a `rate` of 1."""
        return float((self.weights @ self._desirability).sum()) / self.unit

    @property
    def rate(self) -> float:
        """`meetings.rate`, or the one that `meetings.per_memory` stands for."""
        return self.rate_after(self._meetings, 0.0)

    @property
    def step(self) -> float:
        """The weight that two successive uses add to their link."""
        return self._meetings.learning * weight_unit(self.weights, normalize=True)

    def rate_after(self, keys: MeetingsSection | Intervention, before: float) -> float:
        """The rate that these keys set, or `before` if they set none.

        Two memories take part in each meeting.
        """
        if keys.per_memory is None:
            return before if keys.rate is None else keys.rate
        # Where no pair can meet yet, the pace is that of a graph with one link for each memory.
        calls = self.calls or float(self._desirability.sum())
        return keys.per_memory * len(self._desirability) / (2 * calls) if calls else 0.0

    def matrix(self) -> sparse.csr_array:
        """N on the starting graph."""
        return meeting_rates(self.weights, self._desirability, self.rate, self._meetings.normalize)
