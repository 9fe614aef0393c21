"""Need for any one history, on a grid that follows the posterior. Time is in units of 1/β.

A grid is searched for at an anchor, which is a moment of the history, and is then carried forward. Each
result is checked on it, and one that fails is tried at a later anchor, and at last at its own moment. Anchors
are the query's own event count and elapsed time, rounded down, so no result depends on any other query.
"""

import math
from collections.abc import Iterator

import numpy as np

from fmie.burrell.adaptive.nodes import Shelf
from fmie.burrell.adaptive.search import Search
from fmie.burrell.adaptive.settling import Chains
from fmie.burrell.adaptive.sums import EDGE, RIPPLE, add_up
from fmie.burrell.histories import Events
from fmie.burrell.numerics.cache import Cache
from fmie.burrell.numerics.precision import Precision
from fmie.burrell.numerics.vector_math import kernel, log
from fmie.support.arrays import Flags, Floats, Ints

QUERIES_AT_ONCE = 256
# Long silences call for higher orders of collocation, which cost less than the exact filters that they save.
ORDERS = (9, 12), (14, 18)
CALM = 7.0  # the most nats that a silence may have cost for the first pair to be used
SURPRISE = (
    250  # over the nats of the precision: the most that a silence may cost a grid that is carried across it
)

type Anchor = tuple[int, float]  # events seen, and the time since the last of them

_modes: Cache = Cache(60e6)


class Adaptive:
    """One history's grids. Later reads may add events, but may not go back."""

    def __init__(self, v: float, b: float, alpha: float, horizon: float, precision: Precision) -> None:
        self._prior, self._horizon, self._precision = (v, b, alpha), horizon, precision
        self._chains = Chains(precision)
        self._grids: dict[Anchor, Grid] = {}

    def read(self, events: Events, seen: Ints, elapsed: Floats) -> Floats:
        """Return [field, query, end]: need, log-likelihood, mean λ and mean δ, now and after any horizon."""
        out = np.empty((4, len(seen), 2 if self._horizon else 1))
        surprises = _surprise(events.time, events.is_use, np.arange(seen[-1]), events.gap, *self._prior[:2])
        anchors, shelves = (
            list(self._anchors(events, seen, elapsed, surprises)),
            [Shelf(pair) for pair in ORDERS],
        )
        older, self._grids = self._grids, {}

        def serve(queries: Ints, level: int, tried: Anchor | None) -> None:
            """Go through these queries in order of time, so that searches can resume each other's filters."""
            counts, times = (column[queries] for column in anchors[level])
            starts = np.flatnonzero((np.diff(counts, prepend=-1) != 0) | (np.diff(times, prepend=-1) != 0))
            for first, group in zip(starts, np.split(queries, starts[1:]), strict=True):
                anchor = int(counts[first]), float(times[first])
                if anchor != tried:
                    shelf = shelves[int(surprises[: anchor[0]].max(initial=0) > CALM)]
                    grid = older.pop(anchor, None) or self._search(events, anchor, shelf)
                    out[:, group] = grid.read(events, seen[group], elapsed[group], self._horizon)
                    if group[-1] == len(seen) - 1:
                        self._grids[anchor] = grid
                    group = group[np.isnan(out[0, group, 0])]
                if len(group):
                    serve(group, level + 1, anchor)

        serve(np.arange(len(seen)), 0, None)
        self._chains.drop_idle()
        return out

    def _search(self, events: Events, anchor: Anchor, shelf: Shelf) -> "Grid":
        queries = events.queries(np.array(anchor[:1]), np.array(anchor[1:]), self._horizon)
        return Grid(
            Search(*self._prior, events, queries, self._chains, self._precision, shelf), self._precision
        )

    def _anchors(
        self, events: Events, seen: Ints, elapsed: Floats, surprises: Floats
    ) -> Iterator[tuple[Ints, Floats]]:
        """Yield ever later anchors for each query.

        A silence that the posterior did not expect may hand the lead to a peak that no node is near, so
        no grid is carried across one.
        """
        limit, (v, b, _) = SURPRISE / self._precision.nats, self._prior
        shocks = np.flatnonzero(surprises > limit)
        earliest = np.append(0, shocks + 1)[shocks.searchsorted(seen)]
        shocked = _surprise(events.time, events.is_use, seen, elapsed, v, b) > limit
        octaves = np.log2(np.maximum(elapsed, 1e-300)) + 0.1  # so that round times do not fall on a boundary
        times = [np.exp2(np.floor(octaves * parts) / parts - 0.1) for parts in (1, 4, 16)]
        # Simultaneous events are known together, so an anchor among them moves to the last.
        pauses = np.append(np.flatnonzero(events.gap), len(events.gap))
        digits = np.frexp(seen)[1]
        for kept in range(1, int(digits.max()) + 2, 2):
            dropped = np.where(shocked, 0, np.maximum(digits - kept, 0))
            counts = pauses[pauses.searchsorted(np.maximum(seen >> dropped << dropped, earliest))]
            yield np.minimum(counts, seen), times[0] * shocked
        for time in *times, elapsed:
            yield seen, time


@kernel
def _surprise(time: Floats, is_use: Flags, seen: Ints, silence: Floats, v: float, b: float) -> Floats:
    """Return the most nats that each silence costs, at the rate of the last 8, 16, 32... uses."""
    out, used, uses, e = np.zeros(len(seen)), np.zeros(len(time)), 0, 0
    for i in range(len(seen)):
        while e < seen[i]:
            used[uses + 1], uses, e = time[e + 1], uses + is_use[e], e + 1
        recent = 4
        while recent == 4 or recent < uses:
            recent *= 2
            exposure = b + time[e] - used[max(uses - recent, 0)] + silence[i]
            out[i] = max(out[i], -(v + min(recent, uses)) * log(1 - silence[i] / exposure))
    return out


class Grid:
    """The nodes that a search found, which can tell when they no longer serve."""

    def __init__(self, search: Search, precision: Precision) -> None:
        (self._layout, self._found), self._at = search.run(), search.at
        self._nodes = search.nodes(self._layout.lam, self._layout.delta)
        self._chains, self._most_uses = search.chains, search.most_uses
        self._step_tolerance, self._most_surprise = precision.ripple, SURPRISE / precision.nats
        self._edge_tolerance = math.exp(-precision.nats)  # for the share of nodes that lack a neighbour

    def read(self, events: Events, seen: Ints, elapsed: Floats, horizon: float) -> Floats:
        """Return values as `Adaptive.read` does, with NaN for those that fail a check."""
        queries = events.queries(seen, elapsed, horizon)
        sums: Floats = np.full((6, len(queries.seen)), np.inf)
        count = int(np.searchsorted(queries.uses, self._most_uses, "right"))
        for first in range(0, count, QUERIES_AT_ONCE):
            part = slice(first, min(count, first + QUERIES_AT_ONCE))
            some = queries.only(part)
            values = self._nodes.estimate(events, some, _modes)
            self._chains.settle(values, self._layout, events, some)
            sums[:, part] = add_up(values, self._layout)
        sums = sums.reshape(6, len(seen), -1)
        passed = ((sums[EDGE] < self._edge_tolerance) & (sums[RIPPLE] < self._step_tolerance)).all(
            1, keepdims=True
        )
        if self._at.elapsed[0]:
            passed &= sums[1, :, :1] > self._found[1, 0] - self._most_surprise
        own = (seen == self._at.seen[0]) & (elapsed == self._at.elapsed[0])
        passed[own], sums[:, own] = True, self._found[:, None]
        return np.where(passed, sums[:4], np.nan)
