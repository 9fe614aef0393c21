"""Cutting a graph down: to drawn features, a neighbourhood or its largest component."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fmie.support.arrays import Flags, Ints
from fmie.support.errors import InputError
from fmie.support.wording import counted
from fmie.tables.names import position
from fmie.topology.options import TopologyOptions
from fmie.topology.topology import components


def cut(
    names: list[str],
    links: sparse.csr_array,
    concepts: Flags | None,
    options: TopologyOptions,
    notes: list[str],
) -> tuple[list[str], sparse.csr_array, Flags | None]:
    """Apply each cut that is asked for, in a fixed order. The memories kept keep all links among them."""

    def keep(kept: Flags, what: str) -> None:
        nonlocal names, links, concepts
        notes.append(f"Kept {what}: {kept.sum():,} of {counted(len(names), 'memory', 'memories')}.")
        names = [names[index] for index in np.flatnonzero(kept)]
        links = links[kept][:, kept]
        concepts = None if concepts is None else concepts[kept]

    if options.concepts:
        chosen = _positions(options.concepts, names)
        kept = np.zeros(len(names), bool)
        kept[chosen] = True
        if concepts is None:
            concepts = kept.copy()
        kept[list(_draw_features(chosen, names, links, concepts, options, notes))] = True
        which = (
            "all their features"
            if options.features == "all"
            else f"their features drawn with seed {options.seed}"
        )
        keep(kept, f"{', '.join(options.concepts)} and {which}")
    if options.around:
        centres, radius = _positions(options.around, names), min(options.radius, len(names))
        steps = csgraph.dijkstra(links, False, centres, unweighted=True, limit=radius, min_only=True)
        keep(
            steps <= radius,
            f"what is within {counted(options.radius, 'link')} of {', '.join(options.around)}",
        )
    if options.largest_component:
        keep(components(links) == 0, "the largest component")
    return names, links, concepts


def _positions(wanted: tuple[str, ...], names: list[str]) -> list[int]:
    positions = dict(zip(names, range(len(names)), strict=True))
    return list(dict.fromkeys(position(name, positions) for name in wanted))


def _draw_features(
    chosen: list[int],
    names: list[str],
    links: sparse.csr_array,
    concepts: Flags,
    options: TopologyOptions,
    notes: list[str],
) -> Iterator[int]:
    """Each concept in turn draws from its features that no earlier concept drew."""
    rng = np.random.default_rng(options.seed)
    taken = concepts.copy()
    for concept in chosen:
        if not concepts[concept]:
            raise InputError(f"concepts: {names[concept]!r} is a feature in these norms. Name a concept.")
        linked: Ints = links.indices[links.indptr[concept] : links.indptr[concept + 1]]
        # By name, so that the draw does not depend on the order of the file's rows.
        free = sorted(linked[~taken[linked]].tolist(), key=names.__getitem__)
        count = len(free) if options.features == "all" else options.features
        if len(free) < count:
            notes.append(f"{names[concept]} had only {counted(len(free), 'feature')} left to draw.")
        for index in rng.permutation(len(free))[:count]:
            taken[free[index]] = True
            yield free[index]
