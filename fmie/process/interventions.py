"""Changes to the links or the meeting rate during a run."""

import numpy as np
from scipy import sparse

from fmie.process.lookup import positions
from fmie.process.rates import listed_weights, weight_unit
from fmie.scenario import Intervention
from fmie.scenario.keys import MeetingsSection
from fmie.support.errors import InputError
from fmie.topology import Topology


def without(change: Intervention, name: str) -> Intervention:
    """`change` less its cuts and links that involve one memory."""
    kept = {key: tuple(pair for pair in getattr(change, key) if name not in pair) for key in ("cut", "link")}
    return change.model_copy(update=kept)


def does_nothing(change: Intervention) -> bool:
    """Whether no part of it is left."""
    return (
        not (change.cut or change.link or change.silence)
        and change.rate is None
        and change.per_memory is None
    )


def rewire(
    connectivity: sparse.csr_array, change: Intervention, topology: Topology, meetings: MeetingsSection
) -> sparse.csr_array:
    """The links after `change`, which cuts, silences and then links. `topology` is the starting graph.

    Where links learn, any pair may have come to be linked, so any may be cut.
    """
    if not (change.cut or change.silence or change.link):
        return connectivity
    where = f"interventions: at time {change.time:g},"
    cut = [tuple(positions(topology, pair, where)) for pair in change.cut]
    silenced = positions(topology, change.silence, where)
    linked = [tuple(positions(topology, link[:2], where)) for link in change.link]
    for (a, b), pair in zip(change.cut, cut, strict=True):
        if not (connectivity[pair] or connectivity[pair[::-1]] or meetings.learning):
            raise InputError(f"{where} there is no link between {a!r} and {b!r} to cut.")
    usual = weight_unit(listed_weights(topology, meetings), normalize=True)
    added = {}
    for (_, _, *weight), (i, j) in zip(change.link, linked, strict=True):
        added[i, j] = added[j, i] = weight[0] if weight else usual

    size = connectivity.shape[0]
    old = connectivity.tocoo()
    dropped = [i * size + j for a, b in cut + linked for i, j in ((a, b), (b, a))]
    kept = ~np.isin(old.row * np.int64(size) + old.col, dropped)
    kept &= ~np.isin(old.row, silenced) & ~np.isin(old.col, silenced)
    rows, columns = np.array(list(added), np.int32).reshape(-1, 2).T
    weights = np.append(old.data[kept], list(added.values()))
    ends = np.append(old.row[kept], rows), np.append(old.col[kept], columns)
    rewired = sparse.csr_array((weights, ends), shape=old.shape)
    rewired.eliminate_zeros()
    return rewired
