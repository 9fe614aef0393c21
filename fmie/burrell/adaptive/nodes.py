"""Filter one history at many nodes (λ, δ), at two orders of collocation. Time is in units of 1/β."""

import math
from typing import Any

import numpy as np

from fmie.burrell.adaptive.pending_modes import NOTHING
from fmie.burrell.histories import Events, Queries, runs
from fmie.burrell.numerics.cache import Cache
from fmie.burrell.numerics.collocation import collocate
from fmie.burrell.numerics.quadrature import high_end
from fmie.burrell.numerics.vector_math import (
    EFFORT,
    WIDTH,
    aligned,
    exp,
    inline,
    kernel,
    larger,
    load,
    log,
    pack,
    store,
    zeros,
)
from fmie.support.arrays import Flags, Floats, Ints

MOST_DOUBT = 100.0

type Filter = tuple[Floats, Floats, Floats]  # `Modes`, as a plain tuple


class Shelf:
    """Where each node's filter was left, so that a later search need not start it again."""

    def __init__(self, orders: tuple[int, int]) -> None:
        self.orders = orders
        self.rows: dict[complex, Floats] = {}
        """By λ + iδ: the events seen, and then the state."""


class Nodes:
    """Follows one history, from no later than the event `start`. Reads may add events, but may not go back.

    A node's state is its amplitudes at each order; its log-likelihood; how far apart the orders are on that;
    and the farthest that they have been.
    """

    def __init__(self, lam: Floats, delta: Floats, v: float, b: float, shelf: Shelf, start: int) -> None:
        self._lam, self._delta, self._v, self._b, self._orders = lam, delta, v, b, shelf.orders
        unstarted = np.zeros(sum(shelf.orders) + 4)
        rows = np.array([shelf.rows.get(key, unstarted) for key in (lam + 1j * delta).tolist()])
        rows[rows[:, 0] > start] = 0
        # The nodes of a block move together, so each block takes nodes that were left at one event.
        order = np.argsort(rows[:, 0], kind="stable")
        counts = np.unique(rows[:, 0], return_counts=True)[1]
        room = -(-counts // WIDTH) * WIDTH
        self._place = np.empty(len(lam), np.int64)
        self._place[order] = runs(room.cumsum() - room, counts)
        filled = order[counts.cumsum() - 1].repeat(room)
        filled[self._place] = np.arange(len(lam))
        self._filled, self._state = (lam[filled], delta[filled]), pack(rows[filled, 1:])
        self._seen = rows[filled[::WIDTH], 0].astype(np.int64)

    def estimate(self, events: Events, queries: Queries, tables: Cache | None = None) -> Floats:
        """Return [field, query, node]: log-likelihood, need, and the doubt about them in nats."""
        rough, fine = (tuple(collocate(*self._filled, order, tables)) for order in self._orders)
        seen, blocks = queries.seen, len(self._seen)
        padded = aligned(3, len(seen), blocks)
        steps = seen[-1] - self._seen[0] + len(seen)
        batch = max(1, int(EFFORT / (WIDTH * self._orders[1] ** 2 * steps)))
        for first in range(0, blocks, batch):
            last = min(blocks, first + batch)
            _follow(
                rough, fine, self._state, first, last, *events[:3], self._seen, seen, queries.elapsed, padded
            )
        self._seen[:] = seen[-1]
        out, ceiling = np.empty((3, len(seen), len(self._lam))), high_end(self._v + queries.uses + 1, 6)
        raw = padded.reshape(3, len(seen), -1)
        _screen(raw, self._place, self._lam, self._delta, self._b, queries.age, ceiling, out)
        return out

    def shelve(self, shelf: Shelf) -> None:
        states = self._state[self._place // WIDTH, :, self._place % WIDTH]
        rows = np.column_stack((np.full(len(states), self._seen[0]), states))
        shelf.rows.update(zip((self._lam + 1j * self._delta).tolist(), rows, strict=True))


@kernel
def _follow(
    rough: Filter,
    fine: Filter,
    state: Floats,
    first: int,
    last: int,
    gap: Floats,
    is_use: Flags,
    coupling: float,
    start: Ints,
    seen: Ints,
    elapsed: Floats,
    out: Floats,
) -> None:
    later, rough_later = np.empty(fine[0].shape[1:]), np.empty(rough[0].shape[1:])
    split, end = len(rough_later), len(rough_later) + len(later)
    for block in range(first, last):
        e, query, totals = start[block], 0, state[block, end:]
        rough_now, now = state[block, :split], state[block, split:end]
        if e == 0:
            for k in range(len(rough_now)):
                store(rough_now, (k,), load(rough[1], (block, k)))
            for k in range(len(now)):
                store(now, (k,), load(fine[1], (block, k)))
        scale, apart, farthest = load(totals, (0,)), load(totals, (1,)), load(totals, (2,))
        while query < len(seen):
            reading = seen[query] == e
            span = elapsed[query] if reading else gap[e]
            shrink, gained, need = _wait(fine[0], now, block, span, later)
            rough_shrink, rough_gained, rough_need = _wait(rough[0], rough_now, block, span, rough_later)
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
                _happen(fine[1], fine[2], now, block, later, shrink, is_use[e], coupling)
                _happen(rough[1], rough[2], rough_now, block, rough_later, rough_shrink, is_use[e], coupling)
                scale, apart, farthest, e = scale + gained, now_apart, doubt, e + 1
        store(totals, (0,), scale)
        store(totals, (1,), apart)
        store(totals, (2,), farthest)


@inline
def _wait(rate: Floats, state: Floats, block: int, span: float, later: Floats) -> tuple[Any, Any, Any]:
    """Put the amplitudes after `span` in `later`. Return their normalizer, the log survival and the need."""
    slowest, alive = load(rate, (block, 0)), load(state, (0,))
    flow = alive * slowest
    store(later, (0,), alive)
    for k in range(1, len(later)):
        speed = load(rate, (block, k))
        amplitude = load(state, (k,)) * exp((slowest - speed) * span)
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
        store(state, (k,), amplitude)


@kernel
def _screen(
    raw: Floats, place: Ints, lam: Floats, delta: Floats, b: float, age: Floats, ceiling: Floats, out: Floats
) -> None:
    """Copy estimates, without those that cannot matter, and with the most doubt about any that are absurd."""
    for query in range(out.shape[1]):
        for node in range(out.shape[2]):
            at = place[node]
            likelihood, need, doubt = raw[0, query, at], raw[1, query, at], raw[2, query, at]
            sane = (abs(likelihood) < 1e20) & (need > 0) & (need < math.inf) & (doubt < MOST_DOUBT)
            # Whatever the revivals, the exposure is at least that of none, which rules out a λ this high.
            exposure = (1 - exp(-delta[node] * age[query])) / delta[node]
            possible = lam[node] * (b + exposure) < ceiling[query]
            out[0, query, node] = (likelihood if sane else 1e20) if possible else NOTHING
            out[1, query, node] = need if sane else lam[node]
            out[2, query, node] = (doubt if sane else MOST_DOUBT) if possible else 0.0
