"""Which memories are drawn and offered: all of a small graph, or a large one's part round a memory."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from fmie.plots.drawing.scene import Scene, build_scene
from fmie.plots.drawing.view import DRAWN_WHOLE
from fmie.support.arrays import Floats, Ints
from fmie.support.wording import counted
from fmie.topology import Topology

_ASSOCIATES, _FURTHER = 14, 14
_SUGGESTIONS = 8


def scene_round(topology: Topology, centre: int) -> Scene:
    """The drawing in which a memory is shown. That of a small graph is the same for all."""
    return _scene(topology, centre if len(topology.names) > DRAWN_WHOLE else None)


def most_drawn(size: int) -> int:
    """How many memories a drawing of a graph of this size can hold."""
    return size if size <= DRAWN_WHOLE else 1 + _ASSOCIATES + _FURTHER


def associates(links: csr_array, centre: int) -> tuple[Ints, Ints]:
    """The neighbours of a memory, and the memories two links away, each with the most strongly tied first."""
    first = links[[centre]]
    second = (first @ links).toarray()[0]
    second[[centre, *first.indices]] = 0
    return _strongest(first.toarray()[0]), _strongest(second)


def find(topology: Topology, typed: str) -> int:
    """The memory of that name, in any letter case if that leaves no doubt."""
    if typed not in topology.positions:
        typed = typed.strip()
        alike = [name for name in topology.names if name.casefold() == typed.casefold()]
        typed = alike[0] if len(alike) == 1 else typed
    return topology.index(typed)


def suggestions(topology: Topology, typed: str) -> list[str]:
    """A few names that hold some text: the shortest that start with it, and then others."""
    if not (typed := typed.strip().casefold()):
        return []
    found = [name for name in topology.names if typed in name.casefold()]
    return sorted(found, key=lambda name: (not name.casefold().startswith(typed), len(name)))[:_SUGGESTIONS]


@lru_cache(32)
def _scene(topology: Topology, centre: int | None) -> Scene:
    names, links = topology.names, topology.connectivity
    if centre is None:
        drawn, note = np.argsort(-topology.pagerank, kind="stable"), ""
    else:
        near, far = associates(links, centre)
        shown = near[:_ASSOCIATES]
        # Each memory further out is drawn with a link that leads to it.
        far = far[links[far][:, shown].sum(axis=1) > 0][:_FURTHER]
        drawn = np.concatenate([[centre], shown, far])
        note = (
            f"{len(drawn)} of {len(names):,} memories are drawn: {names[centre]!r}, {len(shown)} of its "
            f"{counted(len(near), 'neighbour')}, and {len(far)} two links away. All take part."
        )
    return build_scene(drawn, [names[memory] for memory in drawn], links[drawn][:, drawn], note, seed=0)


def _strongest(ties: Floats) -> Ints:
    tied = np.flatnonzero(ties)
    return tied[np.argsort(-ties[tied], kind="stable")]
