"""Uses drawn at random. Each environment is a Poisson stream of candidates, and a way to place them.

Candidate k has its own random numbers, so the uses are the same however time is cut into stretches.
"""

import math
from typing import NamedTuple

import numpy as np

from fmie.process.kernel.alias import alias_rows, choose
from fmie.process.kernel.draws import Stream, exponential, stream_keys, uniform
from fmie.process.kernel.jit import inner, int64, kernel
from fmie.process.kernel.state import EVENT, USE, Record, Records
from fmie.process.setup import Setup
from fmie.process.sources.counts import walk_rate
from fmie.process.sources.source import Request, Source, Stretch
from fmie.process.traits import draw_traits
from fmie.support.arrays import Floats, Ints

_DRAWS = 4  # for each candidate: its gap, its memory and two more
_CANDIDATES_AT_ONCE = 500_000
_STREAM = np.dtype([("key", "u8"), ("rate", "f8"), ("candidate", "i8"), ("time", "f8"), ("position", "i8")])


class _Law(NamedTuple):
    tables: Ints
    """Alias tables of the candidates' memories: one for each replicate, or one for all."""
    decay: Floats
    """[replicate, memory]; without columns if every candidate stands."""
    beta: float
    offsets: Ints
    targets: Ints
    """With `offsets`, the links that a walk follows; both are empty for any other environment."""
    damping: float


class _Candidates(NamedTuple):
    streams: Records
    revivals: Floats
    """For each replicate and memory, its last revival and the time up to which revivals have been drawn."""


class Steady(Source):
    """Memory i is used at the constant rate v/b_i (Burrell 1980)."""

    name = "steady"

    def __init__(self, setup: Setup, replicates: range) -> None:
        super().__init__(setup, replicates)
        streams = np.zeros(len(replicates), _STREAM)
        streams["key"] = stream_keys(setup.scenario.seed, replicates, Stream.USES)
        streams["time"], streams["position"], streams["rate"] = setup.uses_begin, -1, self._rate(setup)
        self._law = self._make_law(streams)
        self._candidates = _Candidates(streams, np.full((*self._law.decay.shape, 2), -setup.age))

    def draw(self, request: Request) -> Stretch:
        """All replicates get stretches of one length, and so are always asked for together."""
        streams, start = self._candidates.streams, request.known_until[0]
        until, rate = min(request.limit, self.setup.uses_end), float(streams["rate"].sum())
        if rate == 0 or start >= until:
            return super().draw(request)
        until = min(until, max(start + _CANDIDATES_AT_ONCE / rate, math.nextafter(start, until)))
        uses = np.empty(int(rate * (until - start)) + 16, EVENT)
        ends = np.zeros(len(streams), np.int64)
        first = count = 0
        while True:
            first, count = _draw(self._law, self._candidates, until, uses, ends, (first, count))
            if first == len(ends):
                return Stretch(uses[:count], np.append(0, ends[:-1]), ends, until)
            uses = np.concatenate([uses, np.empty(len(uses) // 8 + 16, EVENT)])

    def last_use_by(self) -> float:
        """`uses.until`, if that is set."""
        return self.setup.uses_end

    def arrays(self) -> dict[str, np.ndarray]:
        """The place in each stream of candidates, and the revivals drawn so far."""
        return {"sources": self._candidates.streams, "revivals": self._candidates.revivals}

    def is_sound(self) -> bool:
        """Only a walk has a position, and that must be a memory."""
        position = self._candidates.streams["position"]
        return bool(np.all((position >= -1) & (position < max(len(self._law.offsets) - 1, 0))))

    @classmethod
    def _rate(cls, setup: Setup) -> float:
        """Candidates per time unit, in the mean."""
        return float(np.sum(setup.prior.v / setup.b))

    def _make_law(self, streams: Records) -> _Law:
        return self._plain_law(1 / self.setup.b[np.newaxis])

    def _plain_law(self, weights: Floats) -> _Law:
        no_links, no_decay = np.empty(0, np.int64), np.empty((len(self.replicates), 0))
        return _Law(alias_rows(weights), no_decay, self.setup.prior.beta, no_links, no_links, 0.0)


class Burrell(Steady):
    """Each memory draws λ, δ and revivals from its prior, and is used at λ·exp(−δ·a), a after a revival."""

    name = "burrell"

    def _make_law(self, streams: Records) -> _Law:
        desirability, decay = draw_traits(self.setup, self.replicates)
        streams["rate"] = desirability.sum(axis=1)
        return self._plain_law(desirability)._replace(decay=decay)


class Walk(Steady):
    """PageRank's random surfer starts from π, takes Poisson steps, and uses each memory that it comes to."""

    name = "walk"

    @classmethod
    def _rate(cls, setup: Setup) -> float:
        return walk_rate(setup)

    def _make_law(self, streams: Records) -> _Law:
        topology = self.setup.topology
        return self._plain_law(topology.pagerank[np.newaxis])._replace(
            offsets=topology.links.indptr.astype(np.int64),
            targets=topology.links.indices.astype(np.int64),
            damping=topology.damping,
        )


@kernel
def _draw(
    law: _Law, candidates: _Candidates, until: float, uses: Records, ends: Ints, start: tuple[int, int]
) -> tuple[int, int]:
    """Fill `uses`, from a `start` of the replicate to go on with and the count so far. Returns the next."""
    (sources, revivals), (first, count) = candidates, start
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
            if len(law.offsets):
                source["position"] = memory
            elif law.decay.shape[1]:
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
