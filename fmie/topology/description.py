"""What `fmie graph` says about a graph, for people and as JSON."""

from dataclasses import asdict
from typing import Any

import numpy as np

from fmie.support.wording import counted
from fmie.topology.topology import Topology


def facts(topology: Topology, top: int) -> dict[str, Any]:
    """Counts, the `top` memories by PageRank, and the reading, as plain values."""
    degree, weights = np.diff(topology.connectivity.indptr), topology.connectivity.data
    sizes = np.bincount(topology.component)
    # Rounding lets memories of equal rank keep their order.
    ranked = np.argsort(-topology.pagerank.astype(np.float32), kind="stable")[:top]
    return {
        "memories": len(topology),
        "links": topology.link_count,
        "components": len(sizes),
        "largest_component": int(sizes[0]),
        "unlinked": int((degree == 0).sum()),
        "concepts": None if topology.concepts is None else int(topology.concepts.sum()),
        "directed": topology.directed,
        "weights": {key: float(getattr(weights, key)()) for key in ("min", "mean", "max")}
        if len(weights)
        else None,
        "damping": topology.damping,
        "top": [
            {"memory": topology.names[at], "pagerank": float(topology.pagerank[at]), "links": int(degree[at])}
            for at in ranked
        ],
        "reading": asdict(topology.reading),
    }


def describe(topology: Topology, top: int) -> tuple[list[str], list[str]]:
    """Sentences, and the lines of a table of the top memories."""
    known = facts(topology, top)
    size = f"{counted(known['memories'], 'memory', 'memories')}, {counted(known['links'], 'link')}"
    sentences = [f"{size}, {counted(known['components'], 'component')}."]
    if known["components"] > 1:
        unlinked = f"; {known['unlinked']:,} without any link" if known["unlinked"] else ""
        sentences.append(f"Memories: {known['largest_component']:,} in the largest component{unlinked}.")
    if known["concepts"]:
        others = known["memories"] - known["concepts"]
        sentences.append(
            f"Feature norms: {counted(known['concepts'], 'concept')}, {counted(others, 'feature')}."
        )
    if known["weights"] and not known["weights"]["min"] == known["weights"]["max"] == 1:
        sentences.append(
            "Links weigh from {min:.4g} to {max:.4g}, {mean:.4g} on average.".format(**known["weights"])
        )
    ranking = [
        "",
        f"Top memories by PageRank (damping {topology.damping:.12g}):",
        "  PageRank    links  memory",
    ]
    ranking += [
        f"  {row['pagerank']:<#9.3g} {row['links']:>7,}  {' '.join(row['memory'].splitlines())}"
        for row in known["top"]
    ]
    return [*sentences, "", *topology.reading.sentences()], ranking if top else []
