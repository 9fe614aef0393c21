"""The meetings that changed something, so that a course can be gone over again without drawing any.

Holding just these, among the same uses, leads through the same states. The others need only be counted.
A journal that is full stops, and a replay draws its meetings again from that moment on.
"""

from typing import NamedTuple

import numpy as np

from fmie.process.kernel.block import BLOCK, EXACT, Block
from fmie.process.kernel.jit import inner, int64
from fmie.process.kernel.state import Records

_MEETING = np.dtype([("time", "f8"), ("caller", "u4"), ("callee", "u4")])
_COLUMN = np.dtype([("size", "i8"), ("read", "i8"), ("end", "f8")])


class Journal(NamedTuple):
    """While `writing`, the loop adds to it. Otherwise the loop replays it."""

    meetings: Records
    """[entry, replicate]. In this order, the part that is still empty takes no memory."""
    columns: Records
    """For each replicate: its entries, how many were replayed, and the time before which it is whole."""
    writing: bool

    @property
    def nbytes(self) -> int:
        """The memory that its meetings take."""
        return self.meetings.nbytes


def blank_journal(replicates: int, most_bytes: int) -> Journal:
    """A journal to write, or with too few bytes for that, one that replays nothing."""
    entries = most_bytes // (_MEETING.itemsize * replicates)
    columns = np.zeros(replicates, _COLUMN)
    columns["end"] = np.inf if entries else -np.inf
    return Journal(np.empty((entries, replicates), _MEETING), columns, bool(entries))


def closed(journal: Journal, now: float) -> Journal:
    """A copy to replay, of what was written up to and including `now`."""
    columns = journal.columns.copy()
    columns["end"] = np.minimum(columns["end"], np.nextafter(now, np.inf))
    # As plain words, the entries are copied many times faster.
    meetings = journal.meetings[: columns["size"].max()].view(np.int64).copy().view(_MEETING)
    return Journal(meetings, columns, False)


@inner
def note(journal: Journal, replicate: int, caller: int, callee: int, now: float) -> None:
    """Add a meeting, or end the replicate's column if that is full."""
    column = journal.columns[replicate]
    if column["size"] == len(journal.meetings):
        column["end"] = min(column["end"], now)
        return
    entry = journal.meetings[column["size"], replicate]
    entry["time"], entry["caller"], entry["callee"] = now, caller, callee
    column["size"] += 1


@inner
def replays_until(journal: Journal, replicate: int) -> float:
    """The last time up to which the journal stands in for the stream of meetings."""
    return -np.inf if journal.writing else np.nextafter(journal.columns[replicate]["end"], -np.inf)


@inner
def read(journal: Journal, replicate: int, until: float, block: Block) -> int:
    """Put the next meetings up to `until` at the front of the block, and return their number."""
    column, count = journal.columns[replicate], int64(0)
    while count < BLOCK and column["read"] < column["size"]:
        entry = journal.meetings[column["read"], replicate]
        if entry["time"] > until:
            break
        block.sums[count], block.slots[count] = entry["time"], count
        block.callers[count], block.callees[count] = entry["caller"], entry["callee"]
        column["read"] += 1
        count += 1
    if count:
        header = block.header[0]
        header["index"], header["pairs"], header["timing"] = -1, BLOCK, EXACT
        header["end"], header["total"], header["scale"] = 0.0, 0.0, 1.0  # so that each sum is its time
    return count
