"""Filter one history at many nodes (λ, δ), at two orders of collocation. Time is in units of 1/β."""

import math
from typing import Any

import numpy as np

from fmie.arrays import Flags, Floats, Ints
from fmie.burrell.collocation import collocate
from fmie.burrell.histories import Events, Queries
from fmie.burrell.pending_modes import NOTHING
from fmie.burrell.quadrature import high_end
from fmie.burrell.vector_math import (
    EFFORT,
    WIDTH,
    aligned,
    exp,
    inline,
    kernel,
    larger,
    load,
    log,
    store,
    zeros,
)

ORDERS = 9, 12
MOST_DOUBT = 100.0

type Filter = tuple[Floats, Floats, Floats, Floats]  # the modes, and their amplitudes


class Nodes:
    """Follows one history. Later reads may add events, but may not go back."""

    def __init__(self, lam: Floats, delta: Floats, v: float, b: float) -> None:
        self._lam, self._delta, self._v, self._b = lam, delta, v, b
        tables = (collocate(lam, delta, order) for order in ORDERS)
        self._rough, self._fine = ((*modes, modes.fresh.copy()) for modes in tables)
        # Each node's log-likelihood, how far apart the orders are on it, and the farthest they have been.
        self._totals, self._seen = np.zeros((len(self._fine[0]), 3, WIDTH)), 0

    def estimate(self, events: Events, queries: Queries) -> Floats:
        """Return [field, query, node]: log-likelihood, need, and the doubt about them in nats."""
        blocks, order, _ = self._fine[0].shape
        seen, padded = queries.seen, aligned(3, len(queries.seen), blocks)
        filters = self._rough, self._fine, self._totals
        batch = max(1, int(EFFORT / (WIDTH * order**2 * (seen[-1] - self._seen + len(seen)))))
        for first in range(0, blocks, batch):
            last = min(blocks, first + batch)
            _follow(*filters, first, last, *events[:3], self._seen, seen, queries.elapsed, padded)
        self._seen = int(seen[-1])
        out, ceiling = np.empty((3, len(seen), len(self._lam))), high_end(self._v + queries.uses + 1, 6)
        _screen(padded.reshape(3, len(seen), -1), self._lam, self._delta, self._b, queries.age, ceiling, out)
        return out


@kernel
def _follow(
    rough: Filter,
    fine: Filter,
    totals: Floats,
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
    later, rough_later = np.empty(fine[0].shape[1:]), np.empty(rough[0].shape[1:])
    for block in range(first, last):
        e, query = start, 0
        scale, apart, farthest = load(totals, (block, 0)), load(totals, (block, 1)), load(totals, (block, 2))
        while query < len(seen):
            reading = seen[query] == e
            span = elapsed[query] if reading else gap[e]
            shrink, gained, need = _wait(fine[0], fine[3], block, span, later)
            rough_shrink, rough_gained, rough_need = _wait(rough[0], rough[3], block, span, rough_later)
            # Two failed filters can end up close by chance, but they do not stay close all along.
            now_apart = apart + gained - rough_gained
            doubt = larger(farthest, larger(now_apart, 0.0 - now_apart))
            if reading:
                ratio = rough_need / need - 1.0
                store(out, (0, query, block), scale + gained)
                store(out, (1, query, block), need)
                store(out, (2, query, block), doubt + larger(ratio, 0.0 - ratio))
                query += 1
            else:
                _happen(fine[1], fine[2], fine[3], block, later, shrink, is_use[e], coupling)
                _happen(rough[1], rough[2], rough[3], block, rough_later, rough_shrink, is_use[e], coupling)
                scale, apart, farthest, e = scale + gained, now_apart, doubt, e + 1
        store(totals, (block, 0), scale)
        store(totals, (block, 1), apart)
        store(totals, (block, 2), farthest)


@inline
def _wait(rate: Floats, state: Floats, block: int, span: float, later: Floats) -> tuple[Any, Any, Any]:
    """Put the amplitudes after `span` in `later`. Return their normalizer, the log survival and the need."""
    slowest, alive = load(rate, (block, 0)), load(state, (block, 0))
    flow = alive * slowest
    store(later, (0,), alive)
    for k in range(1, len(later)):
        speed = load(rate, (block, k))
        amplitude = load(state, (block, k)) * exp((slowest - speed) * span)
        store(later, (k,), amplitude)
        alive += amplitude
        flow += amplitude * speed
    shrink = 1.0 / alive
    return shrink, log(alive) - slowest * span, flow * shrink


@inline
def _happen(
    fresh: Floats,
    use: Floats,
    state: Floats,
    block: int,
    later: Floats,
    shrink: Any,
    is_use: bool,
    coupling: float,
) -> None:
    for k in range(len(later)):
        if is_use:
            amplitude = zeros()
            for source in range(len(later)):
                amplitude += load(use, (block, k, source)) * load(later, (source,))
            amplitude *= shrink
        else:
            amplitude = coupling * load(fresh, (block, k)) + (1 - coupling) * shrink * load(later, (k,))
        store(state, (block, k), amplitude)


@kernel
def _screen(
    raw: Floats, lam: Floats, delta: Floats, b: float, age: Floats, ceiling: Floats, out: Floats
) -> None:
    """Copy estimates, without those that cannot matter, and with the most doubt about any that are absurd."""
    for query in range(out.shape[1]):
        for node in range(out.shape[2]):
            likelihood, need, doubt = raw[0, query, node], raw[1, query, node], raw[2, query, node]
            sane = (abs(likelihood) < 1e20) & (need > 0) & (need < math.inf) & (doubt < MOST_DOUBT)
            # Whatever the revivals, the exposure is at least that of none, which rules out a λ this high.
            exposure = (1 - exp(-delta[node] * age[query])) / delta[node]
            possible = lam[node] * (b + exposure) < ceiling[query]
            out[0, query, node] = (likelihood if sane else 1e20) if possible else NOTHING
            out[1, query, node] = need if sane else lam[node]
            out[2, query, node] = (doubt if sane else MOST_DOUBT) if possible else 0.0
