"""Uses drawn at random. Each environment is a Poisson stream of candidates, and a way to place them."""

import math
from typing import NamedTuple

import numpy as np

from fmie.process.kernel.alias import alias_rows, choose
from fmie.process.kernel.draws import Stream, exponential, stream_keys, uniform
from fmie.process.kernel.jit import inner, int64, kernel
from fmie.process.kernel.state import EVENT, USE, Record, Records
from fmie.process.setup import Setup
from fmie.process.traits import draw_traits
from fmie.support.arrays import Floats, Ints

_STEADY, _BURRELL, _WALK = range(3)
_KINDS = {"steady": _STEADY, "burrell": _BURRELL, "walk": _WALK}
_DRAWS = 4  # for each candidate: its gap, its memory and two more
_CANDIDATES_AT_ONCE = 500_000
_SOURCE = np.dtype([("key", "u8"), ("rate", "f8"), ("candidate", "i8"), ("time", "f8"), ("position", "i8")])


class _Law(NamedTuple):
    kind: int
    tables: Ints
    """Alias tables of the candidates' memories: one for each replicate, or one for all."""
    decay: Floats
    beta: float
    offsets: Ints
    targets: Ints
    """With `offsets`, the links that the walk follows."""
    damping: float


class Environment:
    """Hands out the uses of a batch of replicates, which are the same however time is cut into stretches."""

    def __init__(self, setup: Setup, replicates: range) -> None:
        scenario, topology = setup.scenario, setup.topology
        kind = _KINDS[scenario.uses.environment]
        self.sources = np.zeros(len(replicates), _SOURCE)
        self.sources["key"] = stream_keys(scenario.seed, replicates, Stream.USES)
        self.sources["time"], self.sources["position"], self.sources["rate"] = -setup.age, -1, setup.use_rate
        weights = (topology.pagerank if kind == _WALK else 1 / setup.b)[np.newaxis]
        decay = np.empty((len(replicates), 0))
        if kind == _BURRELL:
            weights, decay = draw_traits(setup, replicates)
            self.sources["rate"] = weights.sum(axis=1)
        # For each memory, its last revival and the time up to which revivals have been drawn.
        self.revivals = np.full((*decay.shape, 2), -setup.age)
        links = (topology.links.indptr, topology.links.indices) if kind == _WALK else ((), ())
        offsets, targets = (np.array(part, np.int64) for part in links)
        self._law = _Law(
            kind, alias_rows(weights), decay, setup.prior.beta, offsets, targets, topology.damping
        )
        self._total_rate = float(self.sources["rate"].sum())
        self.end = math.inf if scenario.uses.until is None else scenario.uses.until

    def draw(self, start: float, limit: float) -> tuple[Records, Ints, float]:
        """The next stretch of uses, the end of each replicate's among them, and the time reached."""
        until = min(limit, self.end)
        if self._total_rate == 0 or start >= until:
            return np.empty(0, EVENT), np.zeros(len(self.sources), np.int64), limit
        until = min(until, max(start + _CANDIDATES_AT_ONCE / self._total_rate, math.nextafter(start, until)))
        uses = np.empty(int(self._total_rate * (until - start)) + 16, EVENT)
        ends = np.zeros(len(self.sources), np.int64)
        first = count = 0
        while True:
            first, count = _draw(self._law, self.sources, self.revivals, until, uses, ends, first, count)
            if first == len(ends):
                return uses[:count], ends, until
            uses = np.concatenate([uses, np.empty(len(uses) // 8 + 16, EVENT)])


@kernel
def _draw(
    law: _Law,
    sources: Records,
    revivals: Floats,
    until: float,
    uses: Records,
    ends: Ints,
    first: int,
    count: int,
) -> tuple[int, int]:
    """Fill `uses` from `count` on. Returns the replicate to go on with, and the new count."""
    for replicate in range(first, len(sources)):
        source = sources[replicate]
        table = law.tables[replicate % len(law.tables)]
        while True:
            key, counter = source["key"], source["candidate"] * _DRAWS
            time = source["time"] + exponential(key, counter) / source["rate"]
            if time > until:
                break
            if count == len(uses):
                return replicate, count
            source["time"] = time
            source["candidate"] += 1
            if source["position"] >= 0:
                memory = _step(law, source, counter, len(table))
            else:
                memory = choose(table, int64(0), len(table), uniform(key, counter + 1))
            if law.kind == _WALK:
                source["position"] = memory
            elif law.kind == _BURRELL:
                since = _since_revival(
                    revivals[replicate, memory], time, exponential(key, counter + 2) / law.beta
                )
                # Thinning: the candidate stands with probability exp(−δ·a).
                if exponential(key, counter + 3) < law.decay[replicate, memory] * since:
                    continue
            use = uses[count]
            use["time"], use["stamp"], use["memory"], use["source"] = time, time, memory, USE
            count += 1
        ends[replicate] = count
    return len(sources), count


@inner
def _step(law: _Law, source: Record, counter: int, memories: int) -> int:
    """The random surfer follows a link, or jumps anywhere."""
    start = law.offsets[source["position"]]
    degree, u = law.offsets[source["position"] + 1] - start, uniform(source["key"], counter + 1)
    if degree > 0 and uniform(source["key"], counter + 2) < law.damping:
        return law.targets[start + int64(u * degree)]
    return int64(u * memories)


@inner
def _since_revival(revival: Floats, now: float, look_back: float) -> float:
    """Revivals are drawn backwards from now, and count only in the time not yet drawn."""
    if now - look_back > revival[1]:
        revival[0] = now - look_back
    revival[1] = now
    return now - revival[0]
