"""Short names for array types, and arrays that start on a cache line."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.integer[Any]]
type Flags = NDArray[np.bool_]

_CACHE_LINE = 64


def on_cache_line(
    make: Callable[..., NDArray[Any]], shape: tuple[int, ...], dtype: DTypeLike
) -> NDArray[Any]:
    """An array from `np.zeros` or `np.empty` whose first byte starts a cache line, for quicker loads."""
    size, item = math.prod(shape), np.dtype(dtype).itemsize
    room = make(size + _CACHE_LINE // item, dtype)
    first = -room.ctypes.data % _CACHE_LINE // item
    return room[first : first + size].reshape(shape)
