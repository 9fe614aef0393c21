"""Seeded graphs from a short description such as "small-world:1000:k=6", built with arrays."""

import math
import re
from collections.abc import Callable

import numpy as np

from fmie.support.arrays import Ints
from fmie.support.errors import InputError
from fmie.topology.links import Links
from fmie.topology.reading import Reading
from fmie.topology.shuffling import are_new, pair_keys
from fmie.topology.sources import GENERATORS

MAX_MEMORIES = 10**7
MAX_LINKS = 3 * 10**7
_MOST_LINKS_PER_NEWCOMER = 100

type Pairs = tuple[Ints, Ints]


def generate(description: str, seed: int) -> Links:
    """The links of the graph that is described."""
    kind, _, rest = description.partition(":")
    build, parameters = _BUILDERS[kind]
    try:
        size, *settings = re.split(r"[:,]", rest.replace(" ", ""))
        sides = [_whole(float(side), "the size", 1, MAX_MEMORIES) for side in size.lower().split("x")]
        _require(len(sides) <= (2 if kind == "grid" else 1), "the size must be one number")
        count = _whole(math.prod(sides), "the number of memories", 1, MAX_MEMORIES)
        values: dict[str, float] = {"rows": sides[0]} if len(sides) == 2 else {}
        _require(len(settings) <= len(parameters), "there are too many settings")
        for unnamed, setting in zip(parameters, settings, strict=False):
            name, _, value = setting.rpartition("=")
            # A bare 0.1 after "random:N" is the p of G(n, p).
            name = name or ("p" if kind == "random" and float(value) < 1 else unnamed)
            _require(name in parameters, f"there is no setting {name!r}")
            _require(name not in values, f"{name} is given twice")
            values[name] = float(value)
        source, target = build(count, np.random.default_rng(seed), **values)
    except ValueError as error:
        fault = error if isinstance(error, InputError) else "a number is missing or misspelt"
        raise InputError(f"{description!r}: {fault}. The pattern is {GENERATORS[kind][0]}.") from None
    reading = Reading(description, f"a generated graph (seed {seed})" if parameters else "a generated graph")
    return Links(list(map(str, range(count))), source, target, None, reading, directed=False)


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise InputError(fault)


def _whole(value: float, name: str, least: int, most: int) -> int:
    _require(
        least <= value <= most and value % 1 == 0, f"{name} must be a whole number from {least} to {most:,}"
    )
    return int(value)


def _check_links(links: float) -> None:
    _require(links <= MAX_LINKS, f"that is {links:,.0f} links, and the limit is {MAX_LINKS:,}")


def _complete(count: int, rng: np.random.Generator) -> Pairs:
    _check_links(count * (count - 1) / 2)
    source, target = np.triu_indices(count, 1)
    return source.astype(np.int32), target.astype(np.int32)


def _path(count: int, rng: np.random.Generator) -> Pairs:
    return np.arange(count - 1), np.arange(1, count)


def _ring(count: int, rng: np.random.Generator) -> Pairs:
    return (np.arange(count), np.arange(1, count + 1) % count) if count > 2 else _path(count, rng)


def _star(count: int, rng: np.random.Generator) -> Pairs:
    return np.zeros(count - 1, int), np.arange(1, count)


def _grid(count: int, rng: np.random.Generator, rows: int = 0) -> Pairs:
    rows = rows or max(side for side in range(1, math.isqrt(count) + 1) if count % side == 0)
    cells = np.arange(count, dtype=np.int32).reshape(rows, -1)
    return np.append(cells[:, :-1], cells[:-1]), np.append(cells[:, 1:], cells[1:])


def _small_world(count: int, rng: np.random.Generator, k: float = 4, p: float = 0.1) -> Pairs:
    """Watts and Strogatz's model. A link stays where it was until it has drawn a free place."""
    _require(2 <= k < count and k % 2 == 0, f"k = {k:g} must be even, at least 2, and less than N")
    _require(0 <= p <= 1, "p must be from 0 to 1")
    _check_links(count * k / 2)
    source = np.repeat(np.arange(count), int(k) // 2)
    target = (source + np.tile(np.arange(1, int(k) // 2 + 1), count)) % count
    moving = np.flatnonzero(rng.random(len(source)) < p)
    # In a nearly complete graph a memory may have no free place at all.
    for _ in range(50):
        if not len(moving):
            break
        ends = rng.integers(count, size=len(moving))
        free = are_new(pair_keys(source[moving], ends, count), pair_keys(source, target, count))
        free &= ends != source[moving]
        target[moving[free]] = ends[free]
        moving = moving[~free]
    return source, target


def _scale_free(count: int, rng: np.random.Generator, m: float = 2) -> Pairs:
    """Barabási and Albert's model, grown from a star of m links.

    To choose a memory in proportion to its links is to copy a uniformly chosen end of an earlier link. So
    a block of newcomers draws its ends at once, and each is settled when the ends it copies are.
    """
    _require(count > 1, "N must be at least 2")
    m = _whole(m, "m", 1, min(count - 1, _MOST_LINKS_PER_NEWCOMER))
    _check_links((count - m) * m)
    ends = np.full((count - m, 2, m), -1, np.int32)
    ends[0] = np.arange(1, m + 1), np.zeros(m)
    ends[1:, 0] = np.arange(m + 1, count)[:, None]
    start = 1
    while start < len(ends):
        rows = np.arange(start, min(start + 1 + start // m, len(ends)))
        start = int(rows[-1]) + 1
        copied = rng.integers(2 * m * rows[:, None], size=(len(rows), m))
        while len(rows):
            chosen = ends.ravel()[copied]
            order = np.argsort(chosen, axis=1)
            chosen, copied = np.take_along_axis(chosen, order, 1), np.take_along_axis(copied, order, 1)
            known = chosen[:, 0] >= 0
            row, slot = np.nonzero((chosen[:, 1:] == chosen[:, :-1]) & known[:, None])
            copied[row, slot] = rng.integers(2 * m * rows[row])
            known[row] = False
            ends[rows[known], 1] = chosen[known]
            rows, copied = rows[~known], copied[~known]
    return ends[:, 0].ravel(), ends[:, 1].ravel()


def _random(
    count: int, rng: np.random.Generator, degree: float | None = None, p: float | None = None
) -> Pairs:
    """Erdős and Rényi's G(n, p), by skipping through the numbered pairs in geometric steps."""
    _require(degree is None or p is None, "give degree or p, not both")
    if p is None:
        degree = min(6, count - 1) if degree is None else degree
        _require(0 <= degree <= count - 1, "degree must be from 0 to N - 1")
        p = degree / max(count - 1, 1)
    _require(0 <= p <= 1, "p must be from 0 to 1")
    pairs = count * (count - 1) // 2
    _check_links(p * pairs)
    draws = int(p * pairs + 10 * math.sqrt(p * pairs) + 50)
    steps = np.minimum(rng.geometric(p, draws), pairs + 1) if p else np.zeros(0, int)
    chosen = np.cumsum(steps) - 1
    chosen = chosen[chosen < pairs]
    later = ((1 + np.sqrt(1 + 8 * chosen)) / 2).astype(np.int64)
    return chosen - later * (later - 1) // 2, later


_BUILDERS: dict[str, tuple[Callable[..., Pairs], tuple[str, ...]]] = {
    "complete": (_complete, ()),
    "path": (_path, ()),
    "ring": (_ring, ()),
    "star": (_star, ()),
    "grid": (_grid, ()),
    "small-world": (_small_world, ("k", "p")),
    "scale-free": (_scale_free, ("m",)),
    "random": (_random, ("degree", "p")),
}
