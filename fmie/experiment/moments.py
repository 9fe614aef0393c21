"""Means and standard errors over replicates, in memory that does not grow with their number."""

import math
from mmap import ACCESS_COPY, mmap

import numpy as np
from numba import njit, types

from fmie.support.arrays import Floats

type Tile = tuple[slice, slice]
"""Frames and memories."""


class Moments:
    """For values on [condition, time, memory]. Each value's replicates must be added in order."""

    def __init__(self, shape: tuple[int, int, int], replicates: int, dtype: type = np.float64) -> None:
        self.mean: Floats = np.zeros(shape) if dtype is np.float64 else _sparing_zeros(shape, dtype)
        self._replicates = replicates
        self._squares = np.zeros(shape) if replicates > 1 else None

    def add(self, condition: int, tile: Tile, first: int, values: Floats) -> None:
        """Take in `values` on [replicate, time, memory], for the replicates from `first` on."""
        if first == 0:
            self.mean[condition, *tile] = values[0]
            first, values = 1, values[1:]
        if self._squares is not None and len(values):
            _welford(self.mean[condition, *tile], self._squares[condition, *tile], first, values)

    def finish(self) -> tuple[Floats, Floats]:
        """The mean and its standard error, which one replicate leaves undefined. Call it once."""
        if self._squares is None:
            return self.mean, np.broadcast_to(self.mean.dtype.type(np.nan), self.mean.shape)
        self._squares /= self._replicates * (self._replicates - 1)
        return self.mean, np.sqrt(self._squares, out=self._squares)


def _sparing_zeros(shape: tuple[int, int, int], dtype: type) -> Floats:
    """These take memory only as they are filled, where numpy's huge pages would take it at once."""
    pages = mmap(-1, math.prod(shape) * np.dtype(dtype).itemsize, access=ACCESS_COPY)
    return np.frombuffer(pages, dtype).reshape(shape)


class Arrivals:
    """When a single use first reached each memory, over the replicates in which it did."""

    def __init__(self, memories: int, replicates: int, use_time: float) -> None:
        self._count, self._sum, self._squares = np.zeros((3, memories))
        self._replicates, self._use_time = replicates, use_time

    def add(self, times: Floats) -> None:
        """Take in times on [memory, replicate], infinite where the use never came."""
        reached = times < np.inf
        delays = np.where(reached, times - self._use_time, 0)
        self._count += reached.sum(axis=1)
        self._sum += delays.sum(axis=1)
        self._squares += np.square(delays).sum(axis=1)

    def finish(self) -> tuple[Floats, Floats, Floats]:
        """The mean, its standard error and the share of replicates."""
        count = np.where(self._count > 0, self._count, np.nan)
        mean = self._sum / count
        spread = np.maximum(self._squares / count - mean**2, 0)
        sem = np.sqrt(spread / np.where(count > 1, count - 1, np.nan))
        return mean + self._use_time, sem, self._count / self._replicates


# The signature has it compiled once, whatever the strides.
@njit(types.void(types.f8[:, :], types.f8[:, :], types.i8, types.f8[:, :, :]), cache=True, nogil=True)
def _welford(mean: Floats, squares: Floats, first: int, values: Floats) -> None:
    for replicate in range(len(values)):
        weight = 1 / (first + replicate + 1)
        for frame in range(mean.shape[0]):
            for memory in range(mean.shape[1]):
                value = values[replicate, frame, memory]
                step = value - mean[frame, memory]
                mean[frame, memory] += step * weight
                squares[frame, memory] += step * step * (1 - weight)
