"""A long event log, packed to half its size until need is read from it, a part of the memories at a time."""

from collections.abc import Iterator
from mmap import ACCESS_COPY, mmap

import numpy as np

from fmie.arrays import Floats
from fmie.process.state import ASSIGNED, EVENT, USE, Records
from fmie.threads import slices

_CHUNK_BYTES = 2**23


class Backlog:
    """It forgets where an adoption came from, and its time but for the first frame that shows it."""

    def __init__(self, frames: Floats, memories: int, replicates: int, part: int) -> None:
        self.uses: list[Records] = []
        self._frames, self._span = frames, part * replicates
        self._memories = list(slices(memories, part))
        fields = {"memory": self._span - 1, "mark": 2 * len(frames) - 1}
        self._packed = np.dtype(
            [("stamp", "f8"), *((name, np.min_scalar_type(top)) for name, top in fields.items())]
        )
        self._parts = [list[mmap]() for _ in self._memories]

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

    def parts(self) -> Iterator[tuple[slice, Records]]:
        """Each part's memories and events, numbered from its first memory. It is freed as it is given."""
        for memories in self._memories:
            yield memories, self._unpack(self._parts.pop(0))

    def _unpack(self, store: list[mmap]) -> Records:
        packed = np.frombuffer(b"".join(chunk[: chunk.tell()] for chunk in store), self._packed)
        events = np.empty(len(packed), EVENT)
        events["time"], events["stamp"] = self._frames[packed["mark"] >> 1], packed["stamp"]
        events["memory"], events["source"] = packed["memory"], np.where(packed["mark"] & 1, USE, ASSIGNED)
        return events
