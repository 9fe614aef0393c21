"""The event log of a batch, sorted into tiles of memories, and kept on disk if it grows long."""

import tempfile
import threading
from typing import IO

import numpy as np

from fmie.process.kernel.state import EVENT, USE, Records
from fmie.support.arrays import Ints
from fmie.support.errors import InputError

IN_MEMORY = 2**26
"""The most bytes that are kept off the disk."""


def log_store() -> IO[bytes]:
    """A place for a `TiledLog`, which is given back when it is closed."""
    return tempfile.SpooledTemporaryFile(IN_MEMORY)


class TiledLog:
    """A log in stretches that are each sorted by tile, so that a tile takes one read from each stretch.

    A tile holds `span` histories: its memories times the replicates of the batch.
    """

    def __init__(self, store: IO[bytes], span: int, tiles: int) -> None:
        self._store, self._span, self._tiles = store, span, tiles
        self._uses: list[Records] = []
        self._edges: list[Ints] = []
        self._reading = threading.Lock()

    @property
    def uses(self) -> Records:
        """The uses among the events, as they came."""
        return np.concatenate(self._uses)

    def take(self, events: Records) -> None:
        """Add the next stretch of the log."""
        self._uses.append(events.compress(events["source"] == USE))
        tile = events["memory"] // self._span
        sizes = np.bincount(tile, minlength=self._tiles) * EVENT.itemsize
        self._edges.append(self._store.tell() + np.append(0, np.cumsum(sizes)))
        if self._tiles > 1:
            events = events.take(np.argsort(tile.astype(np.min_scalar_type(self._tiles)), kind="stable"))
        try:
            self._store.write(events.view(np.uint8).data)
            self._store.flush()
        except OSError as error:
            raise InputError(
                f"The histories of this run do not fit in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a larger disk, or lower duration or meetings.rate."
            ) from None

    def tile(self, number: int) -> Records:
        """The events of one tile, in order of time for each history, and numbered from its first."""
        data = bytearray()
        with self._reading:
            for edges in self._edges:
                self._store.seek(edges[number])
                data += self._store.read(edges[number + 1] - edges[number])
        events = np.frombuffer(data, EVENT)
        events["memory"] -= number * self._span
        return events
