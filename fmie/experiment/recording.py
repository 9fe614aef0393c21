"""What a recorder is, and what it is shown.

A recorder turns the replicates of a run into some of the result's variables. One pass (`one_pass.py`) shows
each batch of replicates to every recorder: its frames as they are simulated, then the batch as it ended, and
then its histories, a tile of memories at a time.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fmie.burrell import Histories
from fmie.process.histories import group_events
from fmie.process.kernel.state import Records
from fmie.process.learning import Learning
from fmie.process.setup import Setup
from fmie.process.simulation import Simulation
from fmie.process.wiring import Links
from fmie.support.arrays import Floats
from fmie.support.progress import Progress


@dataclass(frozen=True)
class Job:
    """A run that is about to start."""

    setup: Setup
    threads: int
    progress: Progress
    controls: bool = True
    """Whether recorders may simulate the controls that only a summary needs."""
    start: Callable[..., Simulation] = Simulation
    """Makes the simulation of a batch."""
    batch_size: int | None = None
    """By default it follows from what a replicate costs."""
    courses: bool = False
    """Whether to record the means over memories that a sweep draws over time, with their errors."""


@dataclass(frozen=True)
class Frames:
    """The last-use states of a batch at some consecutive frames."""

    replicates: range
    span: slice
    ages: Floats
    """[condition, replicate, frame, memory]. It has no baseline where an earlier batch gave the same."""
    agreement: Floats
    """[replicate, frame]"""


@dataclass
class Batch:
    """Some replicates, at the end of the run."""

    setup: Setup
    replicates: range
    conditions: int
    """2, or 1 if all replicates share the baseline and this is not the first batch."""
    cursors: Records
    desirability: Floats
    events: Records
    """The log. Unless a recorder `needs_whole_log`, it may hold the uses alone."""
    links: Links
    """Without what was learned."""
    learning: Learning | None
    baseline_events: Records | None = None
    """The uses of a baseline that is a run of its own."""

    @property
    def rows(self) -> slice:
        """Its place in an array over all replicates."""
        return slice(self.replicates.start, self.replicates.stop)

    @cached_property
    def arrivals(self) -> Floats:
        """[memory, replicate]: the time of the first event in each history, or infinity."""
        times = np.full((len(self.setup.b), len(self.replicates)), np.inf)
        np.minimum.at(times.ravel(), self.events["memory"], self.events["time"])
        return times

    @cached_property
    def holds_one_stamp(self) -> bool:
        """Whether every event passed on the same last use. A rule of one's own may have made others."""
        return bool(np.all(self.events["stamp"] == self.events["stamp"][:1]))


class Tile:
    """The histories of some consecutive memories in a batch, sorted out of the log when first asked for."""

    def __init__(
        self,
        batch: Batch,
        memories: slice,
        events: Callable[[], Records],
        baseline: Callable[[], Records] | None = None,
    ) -> None:
        self.batch, self.memories = batch, memories
        self._read_events, self._read_baseline = events, baseline
        self._histories: dict[bool, Histories] = {}

    @cached_property
    def events(self) -> Records:
        """Its part of the log, numbered from its first memory."""
        return self._read_events()

    def histories(self, network: bool) -> Histories:
        """Those of one condition. Its memory m in the batch's replicate r is number m · replicates + r."""
        if network not in self._histories:
            b = np.repeat(self.batch.setup.b[self.memories], len(self.batch.replicates))
            events = self.events if network or not self._read_baseline else self._read_baseline()
            self._histories[network] = group_events(self.batch.setup, events, b, network)
        return self._histories[network]


class Recorder:
    """The base of all recorders. Each module of `recorders/` holds one, which overrides what it needs.

    The `add_` methods are called for one batch at a time, in the order of the replicates, so they may keep
    running totals. The costly work belongs in `read_tile`, which runs on many threads at once.
    """

    needs_ages = False
    """Whether `Frames.ages` is to be filled."""
    values_per_history = 0
    """How many numbers `read_tile` computes for each history. With 0 it is shown no tiles."""

    @staticmethod
    def is_wanted(setup: Setup) -> bool:
        """Whether a run has this recorder."""
        return True

    def __init__(self, job: Job) -> None:
        self.job, self.setup = job, job.setup

    def needs_whole_log(self, replicates: range) -> bool:
        """Whether `Batch.events` must hold the adoptions of this batch too."""
        return False

    def add_frames(self, frames: Frames) -> None:
        """Take in some frames of a batch."""

    def add_batch(self, batch: Batch) -> None:
        """Take in a batch that has run to the end."""

    def read_tile(self, tile: Tile) -> Any:
        """Compute something from a tile, and change nothing."""

    def add_tile(self, tile: Tile, reading: Any) -> None:
        """Take in what `read_tile` gave. The tiles of a batch come in order of memory."""

    def variables(self) -> Mapping[Any, Any]:
        """The result's variables, as `xarray.Dataset` takes them, once the pass is over."""
        raise NotImplementedError
