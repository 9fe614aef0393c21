"""From links as listed to a Topology: drop, merge, cut, symmetrize and rank."""

import numpy as np
from scipy import sparse

from fmie.support.checks import storable
from fmie.support.errors import InputError
from fmie.support.wording import counted
from fmie.topology.cuts import cut
from fmie.topology.links import Links, distinct_names
from fmie.topology.options import TopologyOptions
from fmie.topology.pagerank import pagerank
from fmie.topology.reading import IGNORED_WEIGHTS
from fmie.topology.topology import Topology, compact
from fmie.topology.weights import needs_weights


def assemble(listed: Links, options: TopologyOptions) -> Topology:
    """Every graph is made here, whatever its source."""
    reading = listed.reading
    if not listed.names:
        raise InputError(f"{reading.source} has no memories. Give a graph with at least one.")
    directed = _settle_direction(listed, options.directed)
    links = _merge(listed, options)
    if not directed:
        links = _symmetric(links, listed)
    if options.min_weight is not None:
        _drop_light(links, listed, options.min_weight, directed)
    if not options.weighted:
        links.data[:] = 1
        reading.weights = IGNORED_WEIGHTS
    names, links, concepts = cut(_storable(listed), links, listed.concepts, options, reading.notes)
    links = compact(links)
    connectivity = _symmetric(links, listed) if directed else links
    rank = pagerank(links, options.damping, directed)
    return Topology(names, connectivity, links, directed, rank, options.damping, concepts, reading)


def _storable(listed: Links) -> list[str]:
    """The names, with none that a result file cannot hold."""
    joined = "".join(listed.names)
    if (joined.isascii() and "\0" not in joined) or storable(joined) == joined:
        return listed.names
    return distinct_names(list(map(storable, listed.names)), listed.reading.source)


def _settle_direction(listed: Links, asked: bool | None) -> bool:
    """Direction can be given to links whose source is silent on it, and taken from any."""
    reason = listed.reading.direction
    if asked is not None and asked != listed.directed and listed.directed is not False:
        directed, reason = asked, "as asked"
    else:
        directed = bool(listed.directed)
        if listed.directed is None:
            reason = "since the file does not say (set directed to change that)"
        elif asked and not directed:
            listed.reading.notes.append("The option directed does not apply: each link runs both ways.")
    listed.reading.direction = ("directed" if directed else "undirected") + (reason and f", {reason}")
    return directed


def _merge(listed: Links, options: TopologyOptions) -> sparse.csr_array:
    """One entry for each ordered pair."""
    reading, count = listed.reading, len(listed.names)
    weight = np.ones(len(listed.source)) if listed.weight is None else listed.weight
    kept = listed.source != listed.target
    reading.self_links = int((~kept & (weight != 0)).sum())
    reading.zero_weights = int((kept & (weight == 0)).sum())
    kept &= weight != 0
    ends = [end[kept].astype(np.int32, copy=False) for end in (listed.source, listed.target)]
    links = compact(sparse.coo_array((weight[kept], ends), shape=(count, count)))
    reading.repeated = int(kept.sum()) - links.nnz
    if listed.weight is None or not needs_weights(options):
        links.data[:] = 1
    with np.errstate(over="ignore"):
        if not np.isfinite(2 * np.abs(links.data).sum()):
            raise InputError(f"{reading.source}: the weights are too large to add up. Scale them down.")
    return links


def _symmetric(links: sparse.csr_array, listed: Links) -> sparse.csr_array:
    symmetric = compact(links.maximum(links.T))
    listed.reading.opposite = int((links.data > 0).sum()) - symmetric.nnz // 2
    return symmetric


def _drop_light(links: sparse.csr_array, listed: Links, least: float, directed: bool) -> None:
    if listed.weight is None:
        raise InputError(f"min_weight is set, but {listed.reading.source} has no weights. Leave it out.")
    before, heaviest = links.nnz, links.data.max(initial=0)
    links.data[links.data < least] = 0
    links.eliminate_zeros()
    if before and not links.nnz:
        raise InputError(f"min_weight = {least:g} drops every link: the heaviest is {heaviest:g}. Lower it.")
    dropped = (before - links.nnz) // (1 if directed else 2)
    listed.reading.notes.append(f"Dropped {counted(dropped, 'link')} lighter than {least:g}.")
