"""A drawing of some of the graph's memories, in canvas units, for any figure or page to colour in."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, triu

from fmie.arrays import Floats, Ints
from fmie.plots.labels import boxes_with_label_below, half_sizes, place_labels, shortened
from fmie.plots.layout import CANVAS, lay_out, part_boxes, step_off_links

_ALL_LABELLED = 36
_MOST_LABELS = 60
_LABELS_IN_A_CROWD = 12
_MOST_LINKS = 2000


@dataclass(frozen=True)
class Scene:
    memories: Ints
    """Positions in the result; all else is in this order."""
    position: Floats
    radius: float
    links: Ints
    labels: list[str]
    label_centre: Floats
    """NaN for a memory that has no label."""
    label_half: Floats
    note: str
    """What was left out, or nothing."""

    @property
    def labelled(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.label_centre[:, 0]))

    @property
    def link_opacity(self) -> float:
        return float(np.clip(6 / np.sqrt(len(self.links) + 1), 0.12, 0.55))


def build_scene(memories: Ints, names: list[str], weights: csr_array, note: str, seed: int) -> Scene:
    """Lay out memories, the first of which matter most, given the symmetric weights among them."""
    count = len(memories)
    labels = [shortened(name) for name in names]
    half = half_sizes(labels)
    radius = float(np.clip(56 / np.sqrt(count), 3.5, 11))
    radii = np.full(count, radius)

    pairs = triu(weights).tocoo()
    strongest = np.argsort(-pairs.data, kind="stable")[:_MOST_LINKS]
    links = np.column_stack([pairs.row, pairs.col])[strongest]
    if pairs.nnz > _MOST_LINKS:
        note = f"{note} Only {_MOST_LINKS:,} of the {pairs.nnz:,} links are drawn, strongest first.".strip()

    if count <= _ALL_LABELLED and 4 * (half[:, 0] * (half[:, 1] + radius)).sum() < 0.4 * CANVAS.prod():
        offset, box = boxes_with_label_below(radii, half)
        margin = np.array([np.median(box[:, 0]) + 6, 2 * box[0, 1]])
        position = part_boxes(lay_out(weights, margin, seed) + offset, box) - offset
        # Where links are many, no memory can be clear of them all.
        for _ in range(40 if len(links) <= 2 * count else 0):
            position = part_boxes(step_off_links(position, links, 2 * radius) + offset, box) - offset
    else:
        box = np.full((count, 2), radius + (3 if count <= 100 else 0.5))
        position = part_boxes(lay_out(weights, np.array([30.0, 24.0]), seed), box)

    wanted = np.arange(min(count, _MOST_LABELS if count <= 120 else _LABELS_IN_A_CROWD))
    centres = place_labels(position, radii, links, half, wanted)
    return Scene(memories, position, radius, links, labels, centres, half, note)
