"""Degree-preserving randomization by double swaps (Maslov and Sneppen's method), many at a time."""

import numpy as np
from scipy import sparse

from fmie.support.arrays import Flags, Ints

_ROUNDS = 20


def pair_keys(a: Ints, b: Ints, count: int) -> Ints:
    """One number for each unordered pair."""
    return np.minimum(a, b).astype(np.int64) * count + np.maximum(a, b)


def are_new(proposed: Ints, present: Ints) -> Flags:
    """Which proposed keys are neither present nor proposed twice."""
    order = np.argsort(proposed)
    keys, present = proposed[order], np.sort(present)
    new = present[np.searchsorted(present, keys) % len(present)] != keys
    repeated = keys[1:] == keys[:-1]
    new[1:] &= ~repeated
    new[:-1] &= ~repeated
    result = np.empty_like(new)
    result[order] = new
    return result


def swap_links(
    connectivity: sparse.csr_array, sides: Flags | None, rng: np.random.Generator
) -> sparse.csr_array:
    """Each round pairs off the links, and turns a-b and c-d into a-d and c-b where both are new."""
    count = connectivity.shape[0]
    pairs = sparse.triu(connectivity, format="coo")
    a, b = pairs.row.copy(), pairs.col.copy()
    two_sided = sides is not None and bool((sides[a] != sides[b]).all())
    # With half of a small graph's links resting in each round, no swap is forced and none blocks another.
    size = len(a) // 2 if len(a) > 1000 else (len(a) + 2) // 4
    for _ in range((_ROUNDS if len(a) > 1000 else 10 * _ROUNDS) if size else 0):
        turn = sides[b] if sides is not None and two_sided else rng.random(len(a)) < 0.5
        a, b = np.where(turn, b, a), np.where(turn, a, b)
        chosen = rng.permutation(len(a))[: 2 * size]
        ends = b[np.roll(chosen, size)]
        allowed = are_new(pair_keys(a[chosen], ends, count), pair_keys(a, b, count)) & (a[chosen] != ends)
        allowed &= np.tile(allowed[:size] & allowed[size:] & (rng.random(size) < 0.9), 2)
        b[chosen[allowed]] = ends[allowed]
    half = sparse.csr_array((pairs.data, (a, b)), shape=connectivity.shape)
    return half + half.T
