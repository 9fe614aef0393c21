"""A rough chance that news reaches each memory, by which routes are proposed. It sets only their variance.

Routes of m links with small rates carry the chance Π rates · t^m / m!. Horner's rule sums those from the far
end: G_j(v) = t / (j + 1) · Σ_i rate(i → v) · G_(j+1)(i), with G_j = 1 at a prime. G_j(v) is then the worth of
standing at v after j steps back from a target, and G_0 is the chance itself. Each sum is bent to stay below
1, so that a busy part of the graph cannot outweigh all the rest.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fmie.process.kernel.jit import kernel
from fmie.process.kernel.passage.spread import Sets, Words
from fmie.process.kernel.passage.vectors import sum_rows
from fmie.support.arrays import Floats, Ints

type Worths = NDArray[np.floating]
"""G on [step, memory, lane], with a lane for each set of primes."""


class Inflow(NamedTuple):
    """For each memory, who can tell it and at what rate."""

    offsets: Ints
    tellers: Words
    rates: Floats
    stem: Ints
    """For a memory in a tree that dangles from the graph, its one way out; otherwise -1."""


@kernel
def find_stems(degree: Ints, neighbours: Ints, stem: Ints) -> None:
    """Pluck leaves until none is left. `neighbours` has the sum of each memory's, so a leaf's is its stem."""
    for start in range(len(degree)):
        leaf = start
        while degree[leaf] == 1:
            stem[leaf], degree[leaf] = neighbours[leaf], 0
            degree[stem[leaf]] -= 1
            neighbours[stem[leaf]] -= leaf
            leaf = stem[leaf]


@kernel
def fill_guide(inflow: Inflow, pulls: Worths, primes: Sets, lanes: Ints, guide: Worths) -> None:
    """Fill the steps of `guide`, from routes of up to twice as many links. Its last two rows are scratch.

    `pulls` has rate · t for each link, and `lanes` says which set of `primes` each lane is for.
    """
    steps, real = len(guide) - 3, guide.dtype.type
    before = guide[steps + 1]
    for step in range(2 * steps, -1, -1):
        now = guide[step if step <= steps else steps + 1 + step % 2]
        values = now.reshape(-1)
        if step == 2 * steps:
            for k in range(len(values)):
                values[k] = 0
        else:
            for memory in range(len(now)):
                start, stop = inflow.offsets[memory], inflow.offsets[memory + 1]
                sum_rows(before, inflow.tellers, start, stop, now[memory], pulls)
            share = real(1 / (step + 1))
            for k in range(len(values)):
                x = min(values[k] * share, real(1e3))
                x += real(0.5) * x * x
                values[k] = x / (real(1) + x)
        for lane in range(len(lanes)):
            for k in range(primes.offsets[lanes[lane]], primes.offsets[lanes[lane] + 1]):
                now[primes.members[k], lane] = 1
        before = now
