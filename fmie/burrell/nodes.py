"""Filter one history at many nodes (λ, δ), with control of the error. Time is in units of 1/β.

Every node is filtered by collocation at two orders. Where the two differ by enough to matter to a result, the
exact chain of pending uses takes over, for that node and that result alone.
"""

import math

import numpy as np

from fmie.arrays import Flags, Floats, Ints
from fmie.burrell.collocation import collocate
from fmie.burrell.histories import Events, Queries
from fmie.burrell.pending import NOTHING, Chain, most_pending
from fmie.burrell.quadrature import high_end
from fmie.burrell.vector_math import EFFORT, WIDTH, aligned, exp, kernel, load, log, store, zeros

ORDERS = 9, 12
TOLERANCE = 2e-4  # for the lower order; the higher is used, and is as a rule ten times closer
MOST_DOUBT = 100.0
SLACK = 1.25  # a chain that is outgrown is replaced by one this much larger than needed


class Collocated:
    """Follows one history at one order."""

    def __init__(self, lam: Floats, delta: Floats, order: int) -> None:
        self._modes = collocate(lam, delta, order)
        self._state = aligned(len(self._modes.rate), order + 1)  # the amplitudes, then the log of their scale
        self._state[:, :order] = self._modes.fresh
        self._seen = 0

    def read(self, events: Events, seen: Ints, elapsed: Floats) -> Floats:
        """Return log-likelihood and need by [field, query, node], with padding after the last node."""
        blocks, order, _ = self._modes.rate.shape
        out = aligned(2, len(seen), blocks)
        batch = max(1, int(EFFORT / (WIDTH * order**2 * (seen[-1] - self._seen + len(seen)))))
        for first in range(0, blocks, batch):
            last = min(blocks, first + batch)
            _follow(*self._modes, self._state, first, last, *events, self._seen, seen, elapsed, out)
        self._seen = seen[-1]
        return out.reshape(2, len(seen), -1)


class Nodes:
    """Follows one history at these nodes. Later reads may add events, but may not go back."""

    def __init__(self, lam: Floats, delta: Floats) -> None:
        self.lam, self.delta = lam, delta
        self._filters = [Collocated(lam, delta, order) for order in ORDERS]

    def estimate(self, events: Events, queries: Queries, v: float, b: float) -> Floats:
        """Return [field, query, node]: log-likelihood, need, and the doubt about them in nats."""
        rough, fine = (one.read(events, queries.seen, queries.elapsed) for one in self._filters)
        out = np.empty((3, len(queries.seen), len(self.lam)))
        ceiling = high_end(v + queries.uses + 1, 5.5)
        _compare(rough, fine, self.lam, self.delta, b, queries.age, ceiling, out)
        return out


class Chains:
    """The exact filters of one history, made as they are called for."""

    def __init__(self) -> None:
        self._chains: dict[tuple[float, float], Chain] = {}

    def settle(
        self, values: Floats, lam: Floats, delta: Floats, log_weight: Floats, events: Events, queries: Queries
    ) -> None:
        """Make estimates exact, in place, until the doubt about each query's sums is within tolerance."""
        wanted, uses = np.empty(values.shape[1:], bool), None
        while _mark_doubtful(values, log_weight, wanted):
            uses = np.cumsum(events.gap)[events.is_use] if uses is None else uses
            for node in np.flatnonzero(wanted.any(0)):
                asked = np.flatnonzero(wanted[:, node])
                seen, last = queries.seen[asked], asked[-1]
                key = float(lam[node]), float(delta[node])
                chain = self._chain(*key, uses[: queries.uses[last]], queries.age[asked].max(), seen[0])
                values[:2, asked, node] = chain.read(events, seen, queries.elapsed[asked])
            values[2, wanted] = 0

    def _chain(self, lam: float, delta: float, uses: Floats, age: float, seen: int) -> Chain:
        chain, most = self._chains.get((lam, delta)), most_pending(uses, lam / delta, delta)
        if chain is None or chain.seen > seen:
            chain = Chain(lam, delta, age, most)
        elif chain.most < most or (chain.horizon < age and chain.lowest > 0):
            chain = Chain(lam, delta, SLACK * age, most + (SLACK - 1) * (most - chain.lowest))
        self._chains[lam, delta] = chain
        return chain


@kernel
def _follow(
    rate: Floats,
    fresh: Floats,
    use: Floats,
    state: Floats,
    first: int,
    last: int,
    gap: Floats,
    is_use: Flags,
    coupling: float,
    start: int,
    seen: Ints,
    elapsed: Floats,
    out: Floats,
) -> None:
    order = rate.shape[1]
    later = np.empty((order, WIDTH))
    for block in range(first, last):
        e, query = start, 0
        scale, slowest = load(state, (block, order)), load(rate, (block, 0))
        while query < len(seen):
            reading = seen[query] == e
            span = elapsed[query] if reading else gap[e]
            alive = load(state, (block, 0))
            flow = alive * slowest
            store(later, (0,), alive)
            for k in range(1, order):
                speed = load(rate, (block, k))
                amplitude = load(state, (block, k)) * exp((slowest - speed) * span)
                store(later, (k,), amplitude)
                alive += amplitude
                flow += amplitude * speed
            shrink, reached = 1.0 / alive, scale - slowest * span + log(alive)
            if reading:
                store(out, (0, query, block), reached)
                store(out, (1, query, block), flow * shrink)
                query += 1
                continue
            for k in range(order):
                if is_use[e]:
                    amplitude = zeros()
                    for source in range(order):
                        amplitude += load(use, (block, k, source)) * load(later, (source,))
                    amplitude *= shrink
                else:
                    amplitude = coupling * load(fresh, (block, k)) + (1 - coupling) * shrink * load(
                        later, (k,)
                    )
                store(state, (block, k), amplitude)
            scale, e = reached, e + 1
        store(state, (block, order), scale)


@kernel
def _compare(
    rough: Floats,
    fine: Floats,
    lam: Floats,
    delta: Floats,
    b: float,
    age: Floats,
    ceiling: Floats,
    out: Floats,
) -> None:
    for query in range(out.shape[1]):
        for node in range(out.shape[2]):
            likelihood, need = fine[0, query, node], fine[1, query, node]
            doubt = abs(likelihood - rough[0, query, node]) + abs(rough[1, query, node] / need - 1)
            doubt = doubt + (need <= 0) if doubt < MOST_DOUBT else MOST_DOUBT
            # Whatever the revivals, the exposure is at least that of none, which rules out a λ this high.
            exposure = (1 - exp(-delta[node] * age[query])) / delta[node]
            possible = lam[node] * (b + exposure) < ceiling[query] and abs(likelihood) < -NOTHING
            out[0, query, node] = likelihood if possible else NOTHING
            out[1, query, node] = abs(need) if 0 < abs(need) < math.inf else 1.0
            out[2, query, node] = doubt if possible else 0.0


@kernel
def _mark_doubtful(values: Floats, log_weight: Floats, wanted: Flags) -> bool:
    """Mark the nodes that put each query's total weight, or total flow of uses, in doubt."""
    count, found = len(log_weight), False
    error = np.empty(count)
    for query in range(values.shape[1]):
        likelihood, need, doubt = values[0, query], values[1, query], values[2, query]
        peak, mass, flow, spread, worst = -math.inf, 0.0, 0.0, 0.0, 0.0
        for node in range(count):
            peak = max(peak, likelihood[node] + log_weight[node] - doubt[node])
        for node in range(count):
            least = exp(likelihood[node] + log_weight[node] - doubt[node] - peak)
            mass += least
            flow += least * need[node]
        for node in range(count):
            most = exp(min(likelihood[node] + log_weight[node] + 3 * doubt[node] - peak, 100.0))
            error[node] = most * min(doubt[node], 1.0) * (1 / mass + need[node] / flow) / 2
            spread += error[node]
            worst = max(worst, error[node])
        for node in range(count):
            wanted[query, node] = spread > TOLERANCE and error[node] >= worst / 30
        found |= spread > TOLERANCE
    return found
