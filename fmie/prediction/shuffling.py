"""Deal uses out to the memories afresh, so that their order says nothing about the links.

Every moment keeps its number of memories used, and every memory its number of moments. No memory is dealt
twice to one moment, or a daily log would lose some of each day's words. Where moments are shared, that takes
Curveball trades: two moments pool the memories that they do not have in common, and deal them out again.
"""

import numpy as np

from fmie.support.arrays import Floats, Ints
from fmie.support.compiling import cached_kernel

_ROUNDS = 12
"""In each, every moment trades once, and a use stays where it is about half of the time."""


def shuffled_uses(memory: Ints, time: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Shuffle uses that are in order of time. Repeats of a memory at one moment count as one use."""
    if np.diff(time).all():
        return rng.permutation(memory), time
    order = np.lexsort((memory, time))
    memory, time = memory[order].astype(np.int64), time[order]
    distinct = np.append(True, (np.diff(time) > 0) | (np.diff(memory) != 0))
    memory, time = memory[distinct], time[distinct]
    edges = np.append(np.flatnonzero(np.diff(time, prepend=-np.inf)), len(time))
    for _ in range(_ROUNDS):
        _trade(memory, edges, rng.permutation(len(edges) - 1), rng.random(len(memory)))
    return memory, time


@cached_kernel()
def _trade(memory: Ints, edges: Ints, moments: Ints, luck: Floats) -> None:
    """Each two successive `moments` trade. Moment k has the uses `edges[k]:edges[k + 1]`."""
    held, pool = np.zeros(memory.max() + 1, np.int8), np.empty(len(memory), np.int64)
    for pair in range(len(moments) // 2):
        both, size = moments[2 * pair : 2 * pair + 2], 0
        for moment in both:
            for use in range(edges[moment], edges[moment + 1]):
                held[memory[use]] += 1
        for moment in both:
            for use in range(edges[moment], edges[moment + 1]):
                if held[memory[use]] == 1:
                    pool[size], size = use, size + 1
                held[memory[use]] = 0
        for k in range(1, size):
            one, other = pool[k], pool[int(luck[pool[k]] * (k + 1))]
            memory[one], memory[other] = memory[other], memory[one]
