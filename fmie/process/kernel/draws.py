"""Random numbers addressed by a key and a counter, so that no draw depends on those made before it.

The generator is SplitMix64 (Steele, Lea & Flood 2014). Gamma variates follow Marsaglia & Tsang (2000).
"""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from fmie.process.kernel.jit import inner, int64, kernel

type Keys = NDArray[np.uint64]


class Stream(IntEnum):
    """Each replicate has one independent stream for each of these."""

    MEETINGS = 0
    USES = 1
    TRAITS = 2


def stream_keys(seed: int, replicates: range, stream: Stream) -> Keys:
    """The key of one stream in each replicate, which depends on the seed and its number alone."""
    keys = np.empty(len(replicates), np.uint64)
    root = np.random.SeedSequence(seed, spawn_key=(int(stream),)).generate_state(1, np.uint64)
    _fill_keys(root, replicates.start, keys)
    return keys


@kernel
def _fill_keys(root: Keys, first: int, keys: Keys) -> None:
    for k in range(len(keys)):
        keys[k] = bits(root[0], first + k)


@inner
def bits(key: np.uint64, counter: int) -> np.uint64:
    """64 random bits, which also serve as the key of a further stream."""
    z = key + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inner
def uniform(key: np.uint64, counter: int) -> float:
    """Strictly between 0 and 1."""
    return (int64(bits(key, counter) >> np.uint64(12)) + 0.5) * 2.0**-52


@inner
def exponential(key: np.uint64, counter: int) -> float:
    """Mean 1."""
    return minus_log(uniform(key, counter))


@inner
def minus_log(u: float) -> float:
    """It is spelled out, to 1e-15, since a loop that calls math.log is not vectorized."""
    raw = np.float64(u).view(np.int64)
    power = (raw - 0x3FE6A09E667F3BCD) >> 52  # leaves a mantissa between √½ and √2
    mantissa = int64(raw - (power << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    q = s * s
    tail = 1 / 9 + q * (1 / 11 + q * (1 / 13 + q * (1 / 15 + q / 17)))
    return -power * math.log(2) - 2 * s * (1 + q * (1 / 3 + q * (1 / 5 + q * (1 / 7 + q * tail))))


@inner
def gamma(key: np.uint64, shape: float) -> float:
    """Rate 1. Takes the whole stream of `key`."""
    scale = 1.0
    if shape < 1:
        scale = uniform(key, int64(0)) ** (1 / shape)
        shape += 1
    d = shape - 1 / 3
    counter = int64(1)
    while True:
        normal = math.sqrt(2 * exponential(key, counter)) * math.cos(math.tau * uniform(key, counter + 1))
        step = normal / math.sqrt(9 * d)
        growth = step * (3 + step * (3 + step))  # (1 + step)³ − 1, kept precise for huge shapes
        if step > -1 and -exponential(key, counter + 2) < normal**2 / 2 + d * (3 * math.log1p(step) - growth):
            return scale * d * (1 + growth)
        counter += 3
