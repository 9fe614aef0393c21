"""Need for any one history, on a grid that follows the posterior. Time is in units of 1/β.

A grid is searched for at an anchor, which is a moment of the history, and is then carried forward. Each
result is checked on it, and one that fails is tried at a later anchor, and at last at its own moment. Anchors
are the query's own event count and elapsed time, rounded down, so no result depends on any other query.
"""

import math
from collections.abc import Iterator

import numpy as np

from fmie.arrays import Flags, Floats, Ints
from fmie.burrell.histories import Events, Queries
from fmie.burrell.limits import LONGEST_TIME_BETA
from fmie.burrell.nodes import Chains, Nodes
from fmie.burrell.quadrature import UNIT, high_end, log_prior, low_end, value, widest_step
from fmie.burrell.vector_math import exp, kernel, log

COARSEST = 2**12  # the widest step, in units of the lattice
ROW = 2**22  # a node's key is ROW·(place of δ) + (place of λ)
DEPTH = 15.0  # a grid surrounds every node within this many nats of the heaviest
WATCHED = 40.0  # it keeps lighter ones down to here, to notice if a distant peak rises
EDGE_TOLERANCE = 3e-5
STEP_TOLERANCE = 5e-5
QUERIES_AT_ONCE = 512

type Anchor = tuple[int, float, float]  # events seen, time since the last of them, horizon


class Adaptive:
    """One history's grids. Later reads may add events, but may not go back."""

    def __init__(self, v: float, b: float, alpha: float) -> None:
        self._prior = v, b, alpha
        self._grids: dict[Anchor, Grid] = {}

    def read(self, events: Events, seen: Ints, elapsed: Floats, horizon: float) -> Floats:
        """Return [field, query, end]: need, log-likelihood, mean λ and mean δ, now and after any horizon."""
        out = np.empty((4, len(seen), 2 if horizon else 1))
        waiting, kept = np.arange(len(seen)), {}
        tried = np.full((2, len(seen)), -1.0)
        for counts, times in _anchors(seen, elapsed):
            trying = waiting[((counts != tried[0]) | (times != tried[1]))[waiting]]
            starts = np.flatnonzero((np.diff(counts[trying]) != 0) | (np.diff(times[trying]) != 0)) + 1
            for group in np.split(trying, starts) if len(trying) else ():
                anchor = int(counts[group[0]]), float(times[group[0]]), horizon
                grid = self._grids.pop(anchor, None) or Search(*self._prior, events, anchor).grid()
                out[:, group] = grid.read(events, seen[group], elapsed[group], horizon)
                if group[-1] == len(seen) - 1:
                    kept[anchor] = grid
            tried[:], waiting = (counts, times), waiting[np.isnan(out[0, waiting, 0])]
            if not len(waiting):
                self._grids = kept
                return out
        raise AssertionError("a grid failed at its own anchor")


def _anchors(seen: Ints, elapsed: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Yield ever later anchors for each query."""
    digits = np.frexp(seen)[1]
    for kept in range(1, int(digits.max()) + 2, 2):
        dropped = np.maximum(digits - kept, 0)
        yield seen >> dropped << dropped, np.zeros(len(seen))
    octaves = np.log2(np.maximum(elapsed, 1e-300)) + 0.1  # so that round times do not fall on a boundary
    for parts in 1, 4, 16:
        yield seen, np.exp2(np.floor(octaves * parts) / parts - 0.1)
    yield seen, elapsed


def _queries(events: Events, seen: Ints, elapsed: Floats, horizon: float) -> Queries:
    if horizon:
        seen, elapsed = seen.repeat(2), (elapsed[:, None] + [0, horizon]).ravel()
    time, uses = (np.cumulative_sum(column[: seen[-1]], include_initial=True) for column in events[:2])
    return Queries(seen, elapsed, time[seen] + elapsed, uses[seen])


class Grid:
    """Nodes of a trapezoid rule, in rows of equal δ, that can tell when they no longer serve."""

    def __init__(self, search: "Search", keep: Flags) -> None:
        keys = search.keys[keep]
        self._nodes = Nodes(*_values(keys))
        self._v, self._b, self._chains, self._most_uses = search.v, search.b, search.chains, search.most_uses
        self._log_weight, self._edge = search.log_weight(keys), search.missing(keys).any(1)
        self._row = search.rows(keys)

    def read(self, events: Events, seen: Ints, elapsed: Floats, horizon: float) -> Floats:
        """Return values as `Adaptive.read` does, with NaN for those that fail a check."""
        queries = _queries(events, seen, elapsed, horizon)
        sums = np.full((6, len(queries.seen)), np.inf)
        count = int(np.searchsorted(queries.uses, self._most_uses, "right"))
        lam, delta = self._nodes.lam, self._nodes.delta
        for first in range(0, count, QUERIES_AT_ONCE):
            part = slice(first, min(count, first + QUERIES_AT_ONCE))
            some = Queries(*(column[part] for column in queries))
            values = self._nodes.estimate(events, some, self._v, self._b)
            self._chains.settle(values, lam, delta, self._log_weight, events, some)
            sums[:, part] = _add_up(values, self._log_weight, lam, delta, self._row, self._edge)
        sums = sums.reshape(6, len(seen), -1)
        passed = ((sums[4] < EDGE_TOLERANCE) & (sums[5] < STEP_TOLERANCE)).all(1, keepdims=True)
        return np.where(passed, sums[:4], np.nan)


def _places(keys: Ints) -> tuple[Ints, Ints]:
    row = (keys + ROW // 2) // ROW
    return keys - ROW * row, row


def _values(keys: Ints) -> tuple[Floats, Floats]:
    column, row = _places(keys)
    return value(column), value(row)


class Search:
    """Finds the posterior at an anchor: all over on a coarse lattice, then ever finer around each peak."""

    def __init__(self, v: float, b: float, alpha: float, events: Events, anchor: Anchor) -> None:
        self.v, self.b, self._alpha, self._events = v, b, alpha, events
        seen, elapsed, horizon = anchor
        self._queries = _queries(events, np.array([seen]), np.array([elapsed]), horizon)
        uses, age = int(self._queries.uses[0]), self._queries.age[0]
        self._shape = v + uses + 1
        self.most_uses = 2 * uses + 2
        widest = widest_step(v + self.most_uses + 1) / UNIT
        self._finest = max(step << k for step in (2, 3) for k in range(12) if step << k <= widest)
        self._steps = [COARSEST * 3 // 4 if self._finest % 3 == 0 else COARSEST, COARSEST]
        # Below these the likelihood is flat or negligible, so the lowest nodes stand for the whole tail.
        floors = 1e-5 * min(v, 1) / (b + LONGEST_TIME_BETA), 0.01 / (alpha + 3 * (v + self.most_uses))
        self._floors = [
            step * math.floor(math.log(low) / UNIT / step) for low, step in zip(floors, self._steps)
        ]
        self.chains = Chains()
        self.keys, self._values = np.empty(0, np.int64), np.empty((3, len(self._queries.age), 0))
        self._add(self._coarse_keys(age, age + horizon))

    def grid(self) -> Grid:
        while True:
            lam, delta = _values(self.keys)
            log_weight = self.log_weight(self.keys)
            self.chains.settle(self._values, lam, delta, log_weight, self._events, self._queries)
            depth = self._depth(log_weight)
            found, around = self._around(self.keys)
            peak = (depth[:, None] <= np.where(found < 0, np.inf, depth[found])).all(1)
            # Between two nodes, a peak can hide this far above them.
            hidden = self._shape * (UNIT * max(self._steps)) ** 2 / 2
            grow = (depth < DEPTH) | peak & (depth < DEPTH + hidden)
            missing = self.missing(self.keys)
            if (new := around[missing & grow[:, None]]).size:
                self._add(np.unique(new))
                continue
            errors = _add_up(self._values, log_weight, lam, delta, self.rows(self.keys), missing.any(1))[5]
            rough = [self._steps[0] > self._finest, errors.max() > STEP_TOLERANCE / 4]
            if not any(rough):
                keep = depth < WATCHED + hidden
                keep[found[(found >= 0) & (depth < DEPTH)[:, None]]] = True
                return Grid(self, keep)
            if rough[0] and self._steps[1] >= 2 * self._steps[0]:
                rough[1] = rough[1] and self._steps[1] > self._finest
            self._steps = [step // 2 if halve else step for step, halve in zip(self._steps, rough)]

    def log_weight(self, keys: Ints) -> Floats:
        total = np.zeros(len(keys))
        laws = (self.v, self.b), (1.0, self._alpha)
        for place, law, step, floor in zip(_places(keys), laws, self._steps, self._floors, strict=True):
            tail = -math.log(-math.expm1(-law[0] * UNIT * step))
            total += log_prior(*law, value(place)) + math.log(UNIT * step) + tail * (place == floor)
        return total

    def rows(self, keys: Ints) -> Ints:
        """Number the rows of δ so that neighbours differ by 1, and 0 is the floor."""
        return (_places(keys)[1] - self._floors[1]) // self._steps[1]

    def missing(self, keys: Ints) -> Flags:
        """Return, for each of a node's neighbours above the floors, whether `keys` lacks it."""
        found, around = self._around(keys)
        column, row = _places(around)
        return (found < 0) & (column >= self._floors[0]) & (row >= self._floors[1])

    def _around(self, keys: Ints) -> tuple[Ints, Ints]:
        across, up = self._steps[0], self._steps[1] * ROW
        around = keys[:, None] + [-across, across, -up, up, -up - across, up + across]
        found = np.searchsorted(keys, around)
        return np.where(keys.take(found, mode="clip") == around, found, -1), around

    def _depth(self, log_weight: Floats) -> Floats:
        """Return how many nats each node is below the heaviest, in weight or in flow of uses."""
        weight = self._values[0] + log_weight - self._values[2]
        both = np.concatenate((weight, weight + np.log(self._values[1])))
        return (both.max(1, keepdims=True) - both).min(0)

    def _coarse_keys(self, age: float, end: float) -> Ints:
        (across, up), keys = self._steps, []
        low = math.log(low_end(self._shape) / (self.b + end)) / UNIT
        for row in range(
            self._floors[1], math.ceil(math.log(high_end(self._shape) / self._alpha) / UNIT), up
        ):
            delta = math.exp(UNIT * row)
            high = math.log(high_end(self._shape) / (self.b - math.expm1(-delta * age) / delta)) / UNIT
            keys.append(ROW * row + across * np.arange(low // across, high // across + 1, dtype=np.int64))
        return np.concatenate(keys)

    def _add(self, keys: Ints) -> None:
        values = Nodes(*_values(keys)).estimate(self._events, self._queries, self.v, self.b)
        keys = np.concatenate((self.keys, keys))
        order = np.argsort(keys)
        self.keys, self._values = keys[order], np.concatenate((self._values, values), axis=2).take(order, 2)


@kernel
def _add_up(values: Floats, log_weight: Floats, lam: Floats, delta: Floats, row: Ints, edge: Flags) -> Floats:
    """Return for each query its four results, the share on the grid's edge, and the error of the δ step."""
    out, weight = np.empty((6, values.shape[1])), np.empty(len(lam))
    margins, logs = np.empty((2, row[-1] - row[0] + 1)), np.empty(row[-1] - row[0] + 1)
    for query in range(values.shape[1]):
        likelihood, need, peak = values[0, query], values[1, query], -math.inf
        mass = flow = mean_lam = mean_delta = edge_mass = edge_flow = 0.0
        for node in range(len(lam)):
            peak = max(peak, likelihood[node] + log_weight[node])
        for node in range(len(lam)):
            weight[node] = w = exp(likelihood[node] + log_weight[node] - peak)
            mass, flow = mass + w, flow + w * need[node]
            mean_lam, mean_delta = mean_lam + w * lam[node], mean_delta + w * delta[node]
            edge_mass, edge_flow = edge_mass + w * edge[node], edge_flow + w * need[node] * edge[node]
        margins[:] = 0.0
        for node in range(len(lam)):
            margins[0, row[node] - row[0]] += weight[node] / mass
            margins[1, row[node] - row[0]] += weight[node] * need[node] / flow
        error = 0.0
        for margin in margins:  # the trapezoid rule's error on a bump of each row's curvature
            for j in range(len(logs)):
                logs[j] = log(margin[j])
            for j in range(2 if row[0] == 0 else 1, len(logs) - 1):
                curvature = max(2 * logs[j] - logs[j - 1] - logs[j + 1], 1e-3)
                error += margin[j] * exp(-2 * math.pi**2 / curvature)
        out[0, query], out[1, query] = flow / mass, peak + math.log(mass)
        out[2, query], out[3, query] = mean_lam / mass, mean_delta / mass
        out[4, query], out[5, query] = max(edge_mass / mass, edge_flow / flow), error
    return out
