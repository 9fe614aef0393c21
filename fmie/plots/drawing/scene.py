"""A drawing of some of the graph's memories, in canvas units, for any figure or page to colour in."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, triu

from fmie.plots.drawing.labels import boxes_with_label_below, half_sizes, place_labels, shortened
from fmie.plots.drawing.layout import CANVAS, lay_out, part_boxes, step_off_links
from fmie.support.arrays import Floats, Ints

_MOST_LABELS = 60
_LABELS_IN_A_CROWD = 6
_MOST_LINKS = 2000
_PADDING = np.array([6, 16])


@dataclass(frozen=True)
class Scene:
    """Where the drawn memories, their links and their labels lie."""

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
        """The places of the memories that have a label."""
        return np.flatnonzero(np.isfinite(self.label_centre[:, 0]))

    @property
    def link_opacity(self) -> float:
        """The more links, the fainter each."""
        return float(np.clip(6 / np.sqrt(len(self.links) + 1), 0.12, 0.55))


def build_scene(memories: Ints, names: list[str], weights: csr_array, note: str, seed: int) -> Scene:
    """Lay out memories, the first of which matter most, given the symmetric weights among them."""
    # Working in the graph's own order gives every run on one graph the same picture.
    order = np.argsort(memories)
    by_claim, weights = np.argsort(order), weights[order][:, order]
    labels = [shortened(names[i]) for i in order]
    count, half = len(memories), half_sizes(labels)

    pairs = triu(weights).tocoo()
    shuffled = np.random.default_rng(seed).permutation(pairs.nnz)
    strongest = shuffled[np.argsort(-pairs.data[shuffled], kind="stable")[:_MOST_LINKS]]
    links = np.column_stack([pairs.row, pairs.col])[np.sort(strongest)]
    if pairs.nnz > _MOST_LINKS:
        note = f"{note} Only {_MOST_LINKS:,} of the {pairs.nnz:,} links are drawn, strongest first.".strip()

    radius = float(np.clip(52 / np.sqrt(count), 3.5, 11))
    offset, box = boxes_with_label_below(radius, half)
    roomy = count <= _MOST_LABELS and 4 * box.prod(axis=1).sum() < 0.5 * CANVAS.prod()
    if roomy:
        position = (
            part_boxes(lay_out(weights, np.median(box, axis=0) + _PADDING, seed) + offset, box) - offset
        )
        # Where links are many, no memory can be clear of them all.
        for _ in range(40 if len(links) <= 1.5 * count else 0):
            position = part_boxes(step_off_links(position, links, 2 * radius) + offset, box) - offset
        wanted = np.arange(count)
    else:
        box = np.full((count, 2), radius + (3 if count <= 120 else 0.5))
        position = part_boxes(lay_out(weights, np.array([30.0, 24.0]), seed), box)
        wanted = by_claim[: _MOST_LABELS if count <= 120 else _LABELS_IN_A_CROWD]
        if count > 120:
            gaps = np.linalg.norm(position[:, None] - position, axis=2) + np.diag(np.full(count, np.inf))
            radius = max(radius, 0.36 * float(gaps.min()))
    centres = place_labels(position, radius, links, half, wanted)
    return Scene(memories[order], position, radius, links, labels, centres, half, note)
