"""A long event log, packed to half its size until need is read from it, a tile of memories at a time."""

from mmap import ACCESS_COPY, mmap

import numpy as np

from fmie.process.kernel.state import ASSIGNED, EVENT, USE, Records
from fmie.support.arrays import Floats

_CHUNK_BYTES = 2**21


class Backlog:
    """It forgets where an adoption came from, and its time but for the first frame that shows it."""

    def __init__(self, frames: Floats, memories: int, replicates: int, tile: int) -> None:
        self.uses: list[Records] = []
        self._frames, self._span = frames, tile * replicates
        self._tile = tile
        fields = {"memory": self._span - 1, "mark": 2 * len(frames) - 1}
        self._packed = np.dtype(
            [("stamp", "f8"), *((name, np.min_scalar_type(top)) for name, top in fields.items())]
        )
        self._parts = [list[mmap]() for _ in range(0, memories, tile)]

    def take(self, events: Records) -> None:
        is_use = events["source"] == USE
        self.uses.append(events[is_use])
        packed = np.empty(len(events), self._packed)
        part, packed["memory"] = np.divmod(events["memory"], self._span)
        packed["stamp"], packed["mark"] = (
            events["stamp"],
            2 * np.searchsorted(self._frames, events["time"]) + is_use,
        )
        order = np.argsort(part.astype(np.min_scalar_type(len(self._parts))), kind="stable")
        ends = np.cumsum(np.bincount(part, minlength=len(self._parts)))
        for store, piece in zip(self._parts, np.split(packed.take(order), ends[:-1]), strict=True):
            if not store or store[-1].tell() + piece.nbytes > len(store[-1]):
                # Unlike the heap's, mapped pages go back to the system as soon as they are freed.
                store.append(mmap(-1, max(_CHUNK_BYTES, piece.nbytes), access=ACCESS_COPY))
            store[-1].write(piece.view(np.uint8).data)

    def release(self, tile: slice) -> Records:
        """The events of a tile, numbered from its first memory. They can be had only once."""
        part = tile.start // self._tile
        store, self._parts[part] = self._parts[part], []
        packed = np.frombuffer(b"".join(chunk[: chunk.tell()] for chunk in store), self._packed)
        events = np.empty(len(packed), EVENT)
        events["time"], events["stamp"] = self._frames[packed["mark"] >> 1], packed["stamp"]
        events["memory"], events["source"] = packed["memory"], np.where(packed["mark"] & 1, USE, ASSIGNED)
        return events
