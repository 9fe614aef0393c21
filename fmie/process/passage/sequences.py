"""Primes used one after another: which of their stamps a target adopts, and so what its history is.

A target's need depends on every stamp that it adopted, but most on the last. The outcomes are therefore split
by that last stamp. Where it is likely to arrive, plain runs serve; where it is not, routes are planted for
it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fmie.process.kernel.passage.routes import Room, Script, run_plainly
from fmie.process.passage.network import ROUND, Estimate, Network, as_sets
from fmie.process.passage.rare import ROUTES, Planter, mean_of_routes
from fmie.support.arrays import Flags, Floats, Ints

_MORE_ROUTES, _PILOTS, _OFTEN = 4, 64, 0.4


class Adoptions(NamedTuple):
    """Weighted samples of what each target adopted. Bit k of a sample stands for the stamp of prime k."""

    stamps: Ints
    """On [target, sample]: the plain runs, and then the routes of each prime in turn."""
    weights: Floats
    runs: int
    primes: int
    is_likely: Flags
    """For each target, whether some stamp often arrives."""

    def mean(self, values: Floats) -> Estimate:
        """The expectation of a value, given for each sample, that is 0 when nothing was adopted."""
        weighted = values * self.weights
        plain = weighted[:, : self.runs]
        routes = mean_of_routes(weighted[:, self.runs :].reshape(len(values) * self.primes, -1))
        means, errors = (each.reshape(-1, self.primes) for each in routes)
        unseen = np.abs(plain).max(axis=1) / self.runs
        errors = np.column_stack([errors, plain.std(axis=1, ddof=1) / np.sqrt(self.runs), unseen])
        return Estimate(plain.mean(axis=1) + means.sum(axis=1), np.hypot.reduce(errors, axis=1))

    def reached(self) -> Estimate:
        """The chance of adopting any stamp."""
        share = (self.stamps[:, : self.runs] > 0).mean(axis=1)
        error = np.sqrt(share * (1 - share) / self.runs + 1 / self.runs**2)
        mean, sem = self.mean(np.ones(self.stamps.shape))
        return Estimate(
            np.where(self.is_likely, share, np.minimum(mean, 1)), np.where(self.is_likely, error, sem)
        )


def adoptions(
    network: Network, primes: Sequence[int], interval: float, delay: float, targets: Ints
) -> Adoptions:
    """For up to MOST_STAMPS `primes`, used `interval` apart, and read `delay` after the last."""
    count, runs = len(primes), ROUND * network.rounds
    times = (np.arange(count) * interval).astype(float)
    script = Script(np.array(primes, np.uint32), times, np.arange(count) + 1, float(times[-1] + delay))
    network.check_span(script.end)
    drawn = np.empty((len(targets), _PILOTS + runs), np.int64)
    run_plainly(network.forward, script, targets, network.key(3), Room.of(network.forward), drawn)
    pilot, plain = np.hsplit(
        drawn, [_PILOTS]
    )  # runs that choose the method are not counted, which would bias it
    sets, counted = as_sets([[prime] for prime in primes]), np.zeros(plain.shape)
    stamps, weights, is_likely = [plain], [counted], (pilot > 0).mean(axis=1) >= _OFTEN
    uses, routes = np.tile([0, count], (len(targets), 1)), _MORE_ROUTES * ROUTES * network.rounds
    for k, prime in enumerate(primes):
        weight, stamp = np.zeros((len(targets), routes)), np.zeros((len(targets), routes), np.int64)
        is_last, is_rare, span = plain >> k == 1, np.zeros(len(targets), bool), script.end - times[k]
        # Routes are of no use where this stamp or a later one often arrives.
        joined = np.flatnonzero(network.component[targets] == network.component[prime])
        open_rows = joined[(pilot[joined] >> k > 0).mean(axis=1) < _OFTEN]
        if span > 0 and len(open_rows):
            planter = Planter(network, span)
            for guided in planter.guides(sets, np.full(len(open_rows), k), targets[open_rows]):
                batch = planter.plant(script, uses[open_rows], k + 1, guided, targets[open_rows], routes)
                rows = open_rows[guided.rows]
                weight[rows], stamp[rows], is_rare[rows] = batch.weights, batch.adopted, True
        counted += is_last & ~is_rare[:, np.newaxis]
        stamps.append(stamp)
        weights.append(weight)
    return Adoptions(np.hstack(stamps), np.hstack(weights), runs, count, is_likely)
