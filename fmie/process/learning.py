"""What a batch of replicates has learned, as Python handles it. `kernel/lessons.py` has the method."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fmie.process.kernel.block import BLOCK
from fmie.process.kernel.lessons import PROGRESS, Lessons
from fmie.process.kernel.state import Wiring
from fmie.process.lookup import positions
from fmie.process.wiring import entries
from fmie.scenario import Intervention
from fmie.support.arrays import Floats, Ints
from fmie.topology import Topology

_FIRST_ROOM = 64


class Learning:
    """The lessons of each replicate: the pairs of successive uses, each of which added `step` to a link."""

    def __init__(self, replicates: int, desirability: Floats, step: float) -> None:
        progress = np.zeros(replicates, PROGRESS)
        progress["previous"] = -1
        room, scratch = (replicates, _FIRST_ROOM), np.empty((2, BLOCK), np.uint32)
        terms, unheeded = (np.zeros(room, np.uint32), np.zeros(room)), np.full(desirability.shape[1], -np.inf)
        self.lessons = Lessons(progress, *terms, desirability, unheeded, step, 0.0, scratch)

    def pairs(self, replicate: int) -> Ints:
        """[lesson, 2]: the earlier memory and the later."""
        size = self.lessons.progress["size"][replicate]
        return self.lessons.callees[replicate, :size].reshape(-1, 2).astype(np.int32)

    def weights(self, replicate: int) -> sparse.csr_array:
        """The weight that each pair of memories has gained, as a symmetric matrix."""
        pairs, size = self.pairs(replicate), self.lessons.desirability.shape[1]
        counts = sparse.csr_array(
            (np.ones(pairs.size), (pairs.ravel(), pairs[:, ::-1].ravel())), (size, size)
        )
        return counts * self.lessons.step

    def new_links(self, connectivity: sparse.csr_array) -> Ints:
        """For each replicate, how many of the pairs that it has linked are not in `connectivity`."""
        sizes, size = self.lessons.progress["size"], connectivity.shape[0]
        held = np.arange(self.lessons.callees.shape[1]) < sizes[:, np.newaxis]
        low, high = np.sort(self.lessons.callees[held].reshape(-1, 2)).astype(np.int64).T
        owner, new = np.repeat(np.arange(len(sizes)), sizes // 2), entries(connectivity, low, high) == 0
        distinct = np.unique(((owner * size + low) * size + high)[new])
        return np.bincount(distinct // size**2, minlength=len(sizes))

    def bar(self, memory: int) -> None:
        """Let no later use link this memory."""
        self.lessons.unheeded_until[memory] = np.inf
        previous = self.lessons.progress["previous"]
        previous[previous == memory] = -1

    def replace(self, replicate: int, pairs: Ints) -> None:
        """Give a replicate these lessons in place of its own. `connect` must follow."""
        self.make_room(pairs.size)
        lessons, terms = self.lessons, pairs.ravel()
        sums = np.cumsum(lessons.step * lessons.desirability[replicate % len(lessons.desirability), terms])
        lessons.callees[replicate, : len(terms)], lessons.sums[replicate, : len(terms)] = terms, sums
        lessons.progress["size"][replicate] = len(terms)
        lessons.progress["learned"][replicate] = sums[-1] if len(sums) else 0

    def forget(self, change: Intervention, topology: Topology) -> None:
        """Drop the lessons of the links that `change` cuts or gives a weight. `connect` must follow."""
        links = [positions(topology, link[:2], "") for link in (*change.cut, *change.link)]
        memories = positions(topology, change.silence, "")
        if not (links or memories):
            return
        number = np.array([self.lessons.desirability.shape[1], 1], np.int64)
        dropped = np.sort(np.array(links, np.int64).reshape(-1, 2)) @ number
        for replicate in range(len(self.lessons.progress)):
            pairs = self.pairs(replicate)
            lost = np.isin(np.sort(pairs) @ number, dropped) | np.isin(pairs, memories).any(axis=1)
            self.replace(replicate, pairs[~lost])

    def make_room(self, terms: int) -> None:
        """Let each replicate hold at least this many terms."""
        lessons, room = self.lessons, self.lessons.callees.shape[1]
        if terms > room:
            more = (0, 0), (0, max(terms - room, room))
            self.lessons = lessons._replace(
                callees=np.pad(lessons.callees, more), sums=np.pad(lessons.sums, more)
            )

    def connect(self, wiring: Wiring, calls: Floats, pace: float) -> tuple[Wiring, Floats]:
        """Lay the lessons over a graph's wiring and its Σ_ij d_j · X_ij. Returns both with the lessons."""
        self.lessons = self.lessons._replace(pace=pace)
        progress = self.lessons.progress
        progress["given"] = calls
        groups, rings = (np.repeat(each, len(progress), axis=0) for each in (wiring.groups, wiring.rings))
        if groups.shape[1] > 1:
            for replicate in np.flatnonzero(progress["size"]).tolist():
                _group(wiring.component[self.pairs(replicate)], groups[replicate], rings[replicate])
        return wiring._replace(groups=groups, rings=rings), progress["given"] + progress["learned"]


def _group(joined: Ints, groups: Ints, ring: Ints) -> None:
    """Fill one replicate's groups and ring, from the pairs of components that its lessons join."""
    links = sparse.coo_array((np.ones(len(joined)), tuple(joined.T)), (len(groups),) * 2)
    found = connected_components(links, directed=False)[1]
    order = np.argsort(found, kind="stable")
    sizes = np.bincount(found)
    ends = np.cumsum(sizes)
    groups[:] = order[ends - sizes][found]
    ring[order] = np.roll(order, -1)
    ring[order[ends - 1]] = order[ends - sizes]
