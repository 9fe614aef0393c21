"""Means and standard errors over replicates, in memory that does not grow with their number.

Each value is kept as its running mean and its sum of squared deviations (Welford 1962).
"""

import math
from mmap import ACCESS_COPY, mmap

import numpy as np
from numba import types

from fmie.support.arrays import Floats
from fmie.support.compiling import cached_kernel

type Cells = tuple[slice, slice]
"""Frames and memories."""


class Moments:
    """For values on [condition, time, memory]. Each value's replicates must be added in order."""

    def __init__(self, shape: tuple[int, int, int], replicates: int, dtype: type = np.float64) -> None:
        self.mean: Floats = np.zeros(shape) if dtype is np.float64 else _sparing_zeros(shape, dtype)
        self._replicates = replicates
        self._squares = np.zeros(shape) if replicates > 1 else None

    def add(self, condition: int, cells: Cells, first: int, values: Floats) -> None:
        """Take in `values` on [replicate, time, memory], for the replicates from `first` on."""
        if first == 0:
            self.mean[condition, *cells] = values[0]
            first, values = 1, values[1:]
        if self._squares is not None and len(values):
            _welford(self.mean[condition, *cells], self._squares[condition, *cells], first, values)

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


# The signature has it compiled once, whatever the strides.
@cached_kernel(types.void(types.f8[:, :], types.f8[:, :], types.i8, types.f8[:, :, :]))
def _welford(mean: Floats, squares: Floats, first: int, values: Floats) -> None:
    for replicate in range(len(values)):
        weight = 1 / (first + replicate + 1)
        for frame in range(mean.shape[0]):
            for memory in range(mean.shape[1]):
                value = values[replicate, frame, memory]
                step = value - mean[frame, memory]
                mean[frame, memory] += step * weight
                squares[frame, memory] += step * step * (1 - weight)


class Course:
    """A value for each frame, of which each replicate has its own."""

    def __init__(self, name: str, frames: int, replicates: int) -> None:
        self._name, self._moments = name, Moments((1, frames, 1), replicates)

    def add(self, span: slice, first: int, values: Floats) -> None:
        """Take in `values` on [replicate, time], for the replicates from `first` on."""
        self._moments.add(0, (span, slice(None)), first, values[..., np.newaxis])

    def arrays(self) -> dict[str, Floats]:
        """The mean and its standard error, by name. Call it once."""
        mean, sem = self._moments.finish()
        return {self._name: mean.ravel(), f"{self._name}_sem": sem.flatten()}
