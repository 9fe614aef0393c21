"""Find the posterior of (λ, δ) at one moment: all over on a coarse lattice, then finer around each peak."""

import math

import numpy as np

from fmie.burrell.adaptive.nodes import Nodes, Shelf
from fmie.burrell.adaptive.pending_modes import NOTHING
from fmie.burrell.adaptive.settling import Chains
from fmie.burrell.adaptive.sums import ABSENT, BELOW, RIPPLE, UNKNOWN, Layout, add_up
from fmie.burrell.histories import Events, Queries
from fmie.burrell.limits import LONGEST_TIME_BETA
from fmie.burrell.numerics.precision import Precision
from fmie.burrell.numerics.quadrature import UNIT, high_end, log_prior, low_end, value, widest_step
from fmie.burrell.numerics.vector_math import kernel
from fmie.support.arrays import Flags, Floats, Ints

COARSEST = 2**12  # the widest step, in units of the lattice
ROW = 2**22  # a node's key is ROW·(place of δ) + (place of λ)
WATCHED = 40.0  # nats below the heaviest node, down to which distant peaks are kept in view


class Search:
    """The result also suits later moments, with up to `most_uses`, for as long as the posterior stays put."""

    def __init__(
        self,
        v: float,
        b: float,
        alpha: float,
        events: Events,
        at: Queries,
        chains: Chains,
        precision: Precision,
        shelf: Shelf,
    ) -> None:
        self._v, self._b, self.chains, self._shelf = v, b, chains, shelf
        self._deviations, self._ripple = precision.deviations, precision.ripple
        # A grid surrounds every node within this many nats of the heaviest.
        self._reach = precision.nats + 3.3
        self._alpha, self._events, self.at = alpha, events, at
        uses = int(at.uses[0])  # a moment in a silence serves only the rest of that silence
        self._shape, self.most_uses = v + uses + 1, uses if at.elapsed[0] else 2 * uses + 2
        widest = widest_step(v + self.most_uses + 1, self._deviations)
        self._finest = max(
            step << k for step in (2, 3) for k in range(12) if step << k <= min(widest, COARSEST)
        )
        across = COARSEST * 3 // 4 if self._finest % 3 == 0 else COARSEST
        self._steps = across, COARSEST // 2
        # The likelihood is flat or negligible below this λ, so the lowest column stands for the whole tail.
        self._lowest = _place_below(1e-5 * min(v, 1) / (b + LONGEST_TIME_BETA), across)
        # Below the knee, rows spread out ever faster in log δ. Below `flat`, δ no longer matters.
        self._knee = _place_below(1 / (alpha + math.sqrt(self._shape)), 2 * COARSEST)
        self._flat = 10.0 ** math.floor(math.log10(1e-5 / (alpha + 3 * self._shape)))
        self._keys: Ints = np.empty(0, np.int64)
        self._values: Floats = np.empty((3, len(at.age), 0))
        self._passed: Flags = np.empty(0, bool)  # neither heavy nor a peak on a coarser lattice

    def run(self) -> tuple[Layout, Floats]:
        """Return the grid, and what `add_up` gives at the moment searched."""
        self._add(self._coarse_keys())
        self._sound_unknown_rows()
        while True:
            layout, fine = self._layout(self._keys), self._steps[0] <= self._finest
            # Exact filters are dear, and on a coarse lattice would mostly be spent far from any peak.
            careful = fine or self._steps[0] <= COARSEST // 4
            if fine:
                self.chains.settle(self._values, layout, self._events, self.at)
            depth = self._depth(layout.log_weight)
            peak = self._peaks(layout, depth)
            grow = peak | (depth < self._reach)
            new = self._neighbours(self._keys[grow])[layout.around[grow] == ABSENT]
            if len(new):
                self._add(np.unique(new))
            elif not (careful and self._resolve(layout, _next_to(layout, peak))):
                across, up = self._steps
                # While λ is coarse the error of the δ step is overstated, so that step is kept well behind.
                sums = add_up(self._values, layout)
                uneven = (fine or up > 3 * across) and sums[RIPPLE].max() > self._ripple / 2
                if fine and not uneven:
                    keep = _worth_keeping(layout, depth, depth < self._reach)
                    peaks = np.flatnonzero((peak & (depth < WATCHED))[keep])
                    return self._layout(self._keys[keep])._replace(peaks=peaks), sums
                self._passed = ~grow
                self._steps = across if fine else across // 2, up // 2 if uneven else up

    def nodes(self, lam: Floats, delta: Floats) -> Nodes:
        """Return these nodes' filters, as near to the moment searched as they have come."""
        return Nodes(lam, delta, self._v, self._b, self._shelf, int(self.at.seen[0]))

    def _sound_unknown_rows(self) -> None:
        """After a sharp burst no node may be known in a whole range of δ, so filter a few there exactly."""
        layout, sounded = self._layout(self._keys), np.zeros(len(self._keys), bool)
        rows, starts, counts = np.unique(layout.row, return_index=True, return_counts=True)
        known = ((self._values[2] <= UNKNOWN) & (self._values[0] > NOTHING)).all(0)
        sounded[starts + counts // 2] = ~np.logical_or.reduceat(known, starts) & (rows % 3 == 0)
        self._resolve(layout, sounded)

    def _peaks(self, layout: Layout, depth: Floats) -> Flags:
        """Return the nodes that top their neighbours, if a peak that matters could be hiding near them."""
        hidden = np.full(len(depth), self._shape * (UNIT * max(self._steps)) ** 2 / 2)
        if self._steps[0] > COARSEST // 8:  # next to the unknown, the step bounds nothing
            hidden[_next_to(layout, (self._values[2] > UNKNOWN).any(0))] += self._shape / 4
        hidden[self._passed] = 0  # it tops only those neighbours that it has so far
        highest_around = np.where(layout.around < 0, np.inf, depth[layout.around]).min(1)
        return (depth <= highest_around) & (depth < self._reach + hidden)

    def _resolve(self, layout: Layout, nodes: Flags) -> bool:
        """Filter exactly those of `nodes` whose values are unknown, and return whether there were any."""
        unknown = np.flatnonzero(nodes & (self._values[2] > UNKNOWN).any(0))
        for node in unknown.tolist():
            asked = np.flatnonzero(self._values[2, :, node] > UNKNOWN)
            at = self.at.only(asked)
            self._values[:2, asked, node] = self.chains.read(layout, node, self._events, at)
            self._values[2, asked, node] = 0
        return len(unknown) > 0

    def _layout(self, keys: Ints) -> Layout:
        (column, row), (across, up) = _places(keys), self._steps
        lam, delta = value(column), self._decay(row)
        log_weight = log_prior(self._v, self._b, lam) + log_prior(1, self._alpha, delta)
        height = UNIT * up * (1 + value(self._knee - row))
        log_weight += np.log(UNIT * across * height)
        log_weight[column == self._lowest] -= math.log(-math.expm1(-self._v * UNIT * across))
        sharpness = (self._v + self.most_uses + 1) * height**2
        around = _locate(keys, self._neighbours(keys), self._lowest)
        delta, peaks = np.maximum(delta, self._flat), np.empty(0, np.int64)
        return Layout(lam, delta, log_weight, around, row // up, sharpness, peaks)

    def _decay(self, row: Ints) -> Floats:
        return np.exp(UNIT * row - value(self._knee - row))

    def _neighbours(self, keys: Ints) -> Ints:
        across, up = self._steps[0], self._steps[1] * ROW
        return np.add.outer(keys, [-across, across, -up, up, -up - across, up + across])

    def _depth(self, log_weight: Floats) -> Floats:
        """Return how many nats each node is below the heaviest, in weight or in flow of uses."""
        weight = np.where(self._values[2] > UNKNOWN, NOTHING, self._values[0] + log_weight)
        both = np.concatenate((weight, weight + np.log(self._values[1])))
        return (both.max(1, keepdims=True) - both).min(0)

    def _coarse_keys(self) -> Ints:
        (across, up), high = self._steps, high_end(self._shape, self._deviations)
        rows = np.arange(self._knee - 3 * COARSEST, math.ceil(math.log(high / self._alpha) / UNIT), up)
        low = math.log(low_end(self._shape, self._deviations) / (self._b + self.at.age[-1])) / UNIT
        columns = across * np.arange(int(low // across), int(math.log(high / self._b) / UNIT // across) + 1)
        exposure = self._b - np.expm1(-self._decay(rows) * self.at.age[0]) / self._decay(rows)
        return np.add.outer(ROW * rows, columns)[np.outer(exposure, value(columns)) <= high]

    def _add(self, keys: Ints) -> None:
        column, row = _places(keys)
        nodes = self.nodes(value(column), np.maximum(self._decay(row), self._flat))
        values = nodes.estimate(self._events, self.at)
        nodes.shelve(self._shelf)
        keys = np.concatenate((self._keys, keys))
        order = np.argsort(keys)
        self._passed = np.append(self._passed, np.zeros(len(column), bool))[order]
        self._keys, self._values = keys[order], np.concatenate((self._values, values), axis=2).take(order, 2)


def _place_below(number: float, step: int) -> int:
    return step * math.floor(math.log(number) / UNIT / step)


def _places(keys: Ints) -> tuple[Ints, Ints]:
    row = (keys + ROW // 2) // ROW
    return keys - ROW * row, row


def _worth_keeping(layout: Layout, depth: Floats, heavy: Flags) -> Flags:
    """The heavy nodes, their neighbours, and the best of every row, to notice if a distant peak rises."""
    starts = np.flatnonzero(np.diff(layout.row, prepend=layout.row[0] - 1))
    best = np.minimum.reduceat(depth, starts).repeat(np.diff(starts, append=len(depth)))
    return heavy | _next_to(layout, heavy) | (depth == best) & (depth < -NOTHING / 2)


def _next_to(layout: Layout, nodes: Flags) -> Flags:
    marked, around = np.zeros(len(nodes), bool), layout.around[nodes]
    marked[around[around >= 0]] = True
    return marked


@kernel
def _locate(keys: Ints, wanted: Ints, lowest_column: int) -> Ints:
    """Return where each of `wanted` is in `keys`. Both ascend along their first axis."""
    found = np.empty_like(wanted)
    for side in range(wanted.shape[1]):
        place = 0
        for node in range(len(keys)):
            key = wanted[node, side]
            while place < len(keys) - 1 and keys[place] < key:
                place += 1
            below = (key + ROW // 2) % ROW - ROW // 2 < lowest_column
            found[node, side] = place if keys[place] == key else BELOW if below else ABSENT
    return found
