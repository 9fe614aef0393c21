"""Decide which estimates are too doubtful to use, and replace them with exact values.

That is decided for each query by itself, so a value never depends on what else was asked.
"""

import numpy as np

from fmie.burrell.adaptive.pending import Chain, most_pending
from fmie.burrell.adaptive.pending_modes import NOTHING
from fmie.burrell.adaptive.sums import UNKNOWN, Layout, weigh
from fmie.burrell.histories import Events, Queries
from fmie.burrell.numerics.precision import Precision
from fmie.burrell.numerics.vector_math import exp, kernel
from fmie.support.arrays import Flags, Floats, Ints

SLACK = 1.25  # a chain that is outgrown is replaced by one this much larger than needed


class Chains:
    """The exact filters of one history, made as they are called for."""

    def __init__(self, precision: Precision) -> None:
        self._tolerance, self._nats = precision.agreement, precision.chain_nats
        self._chains: dict[tuple[float, float], Chain] = {}
        self._older: dict[tuple[float, float], Chain] = {}

    def drop_idle(self) -> None:
        """Forget the chains that have not been read since this was last called."""
        self._chains, self._older = {}, self._chains

    def settle(self, values: Floats, layout: Layout, events: Events, queries: Queries) -> None:
        """Make estimates exact, in place, until the doubt about each query's sums is within tolerance."""
        wanted, unsettled = np.zeros(values.shape[1:], bool), np.ones(len(queries.seen), bool)
        exact, known = np.empty_like(values[:2]), np.zeros(len(layout.lam), bool)
        while _mark_doubtful(
            values, layout.log_weight, layout.around, layout.peaks, self._tolerance, unsettled, wanted
        ):
            for node in np.flatnonzero(wanted.any(0) & ~known).tolist():
                # Later rounds may want other queries, and the chain cannot go back for them.
                asked = np.flatnonzero(values[0, :, node] > NOTHING)
                some = queries if len(asked) == len(unsettled) else queries.only(asked)
                exact[:, asked, node], known[node] = self.read(layout, node, events, some), True
            np.copyto(values[:2], exact, where=wanted)
            values[2, wanted] = 0

    def read(self, layout: Layout, node: int, events: Events, queries: Queries) -> Floats:
        """Return one node's log-likelihood and need at each query."""
        lam, delta = key = float(layout.lam[node]), float(layout.delta[node])
        chain, age = self._chains.get(key) or self._older.get(key), float(queries.age.max())
        most = most_pending(events.use_time[: queries.uses[-1]], lam / delta, delta, self._nats)
        if chain is None or chain.seen > queries.seen[0]:
            chain = Chain(lam, delta, age, most, self._nats)
        elif chain.most < most or (chain.horizon < age and chain.lowest > 0):
            chain = Chain(lam, delta, SLACK * age, most + (SLACK - 1) * (most - chain.lowest), self._nats)
        self._chains[key] = chain
        return chain.read(events, queries.seen, queries.elapsed)


@kernel
def _mark_doubtful(
    values: Floats,
    log_weight: Floats,
    around: Ints,
    peaks: Ints,
    tolerance: float,
    unsettled: Flags,
    wanted: Flags,
) -> bool:
    """Mark the nodes that put each query's total weight, or total flow of uses, in doubt.

    A failed collocation can be too high by thousands of nats, so such a node is judged by its neighbours.
    """
    count, found = len(log_weight), False
    share, error = np.empty(count), np.empty(count)
    for query in np.flatnonzero(unsettled):
        need, doubt = values[1, query], values[2, query]
        wanted[query], lost = False, False
        for node in peaks:
            wanted[query, node] = doubt[node] > UNKNOWN
            lost |= doubt[node] > UNKNOWN
        if lost:
            found = True
            continue
        peak, mass, flow = weigh(values, query, log_weight, share)
        spread = worst = 0.0
        for node in range(count):
            share[node] *= (1 / mass + need[node] / flow) / 2
            error[node] = share[node] * doubt[node]
        for node in range(count):
            if doubt[node] > UNKNOWN and peak > NOTHING / 2:
                own = values[0, query, node] + log_weight[node] + 3 * doubt[node] + 5 - peak
                for other in around[node]:
                    error[node] = max(error[node], 5 * share[other]) if other >= 0 else error[node]
                error[node] = min(error[node], exp(min(own, 0.0)) * (1 / mass + need[node] / flow))
            spread, worst = spread + error[node], max(worst, error[node])
        # The worst go first, since putting them right changes what the rest count for.
        threshold = max(worst / 1e3, min(worst, tolerance / 30))
        for node in range(count):
            wanted[query, node] = spread > tolerance and error[node] >= threshold
        unsettled[query] = spread > tolerance
        found |= spread > tolerance
    return found
