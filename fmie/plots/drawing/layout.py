"""Where the memories of a small graph go on a fixed canvas, so that near in links is near on the page.

Positions minimize stress by majorization (Gansner, Koren & North 2004), starting from classical scaling.
The canvas is scaled as a whole, text included, so what fits here fits in any figure or browser window.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from fmie.support.arrays import Floats, Ints

CANVAS = np.array([520.0, 420.0])
_LONGEST_LINK = 150.0
_MOST_STRETCH = 1.7


def lay_out(links: csr_array, margin: Floats, seed: int) -> Floats:
    """The position [memory, 2] of each memory, at least `margin` from the edges of the canvas."""
    if links.shape[0] == 1:
        return CANVAS[None] / 2
    distance = shortest_path(links, directed=False, unweighted=True)
    joined = np.isfinite(distance)
    distance[~joined] = distance[joined].max() * 0.6 + 1.5
    position = _widest_across(_least_stress(distance, np.random.default_rng(seed)))
    length, breadth = np.ptp(position, axis=0)
    if length > 4.5 and length > 6 * breadth:
        position = _bent(position, length)
    extent = np.maximum(np.ptp(position, axis=0), 1e-9)
    scale = np.minimum((CANVAS - 2 * margin) / extent, _LONGEST_LINK * max(1, np.sqrt(len(position) / 8)))
    scale = np.minimum(scale, _MOST_STRETCH * scale.min())
    return (position - position.min(axis=0) - extent / 2) * scale + CANVAS / 2


def _least_stress(distance: Floats, random: np.random.Generator) -> Floats:
    squared = distance**2
    centred = squared - squared.mean(axis=0) - squared.mean(axis=1)[:, None] + squared.mean()
    spread, axes = np.linalg.eigh(-centred / 2)
    start = axes[:, -2:] * np.sqrt(np.abs(spread[-2:])) @ np.array([1, 1j])

    pull = np.divide(1, distance, out=np.zeros_like(distance), where=distance > 0)
    weight = pull**2
    inverse = np.linalg.inv(np.diag(weight.sum(axis=1)) - weight + 1 / len(distance))
    # Memories with the same neighbours start on one spot, and only chance can part them, so small graphs
    # get several tries. Points are complex numbers [try, memory].
    tries = int(np.clip(6000 / distance.size, 1, 12))
    points = start + random.normal(0, 0.1, (tries, len(start), 2)) @ np.array([1, 1j])
    for _ in range(int(np.clip(6e6 / distance.size, 30, 200))):
        apart = np.maximum(np.abs(points[:, :, None] - points[:, None]), 1e-9)
        push = pull / apart
        points = (push.sum(axis=2) * points - np.einsum("tij,tj->ti", push, points)) @ inverse
    best = points[(weight * (apart - distance) ** 2).sum(axis=(1, 2)).argmin()]
    return np.column_stack([best.real, best.imag])


def _widest_across(position: Floats) -> Floats:
    """Turn the drawing to the angle at which it fills the canvas best, the first memory to the left."""
    points = position[:, 0] + 1j * position[:, 1]
    turned = (points - points.mean()) * np.exp(1j * np.radians(np.arange(180)))[:, None]
    width, height = np.ptp(turned.real, axis=1), np.ptp(turned.imag, axis=1)
    best = turned[np.argmin(np.where(width >= height, (width + 1) * (height + 0.01), np.inf))]
    return np.column_stack([best.real * (-1 if best[0].real > 0 else 1), best.imag])


def _bent(position: Floats, length: float) -> Floats:
    """Curl a long chain into a horseshoe, which gives it three times the room."""
    arc = 1.8 * np.pi
    angle = position[:, 0] / length * arc
    sag = np.polynomial.Polynomial.fit(position[:, 0], position[:, 1], 5)(position[:, 0])
    radius = length / arc + position[:, 1] - sag
    return np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])


def step_off_links(position: Floats, links: Ints, clearance: float) -> Floats:
    """Move memories a step away from links that pass close by, which would seem to end at them."""
    points = position[:, 0] + 1j * position[:, 1]
    start, span = points[links[:, 0]], points[links[:, 1]] - points[links[:, 0]]
    # In each link's own frame: how far along it a memory is, as a share, and how far to its side.
    relative = (points[:, None] - start) / span
    along, aside = relative.real, relative.imag * np.abs(span)
    close = (along > 0.01) & (along < 0.99) & (np.abs(aside) < clearance)
    push = close * np.copysign(clearance - np.abs(aside), aside) * 1j * span / np.abs(span) / 3
    points += push.sum(axis=1)
    np.subtract.at(points, links[:, 0], (push * (1 - along)).sum(axis=0))
    np.subtract.at(points, links[:, 1], (push * along).sum(axis=0))
    return np.column_stack([points.real, points.imag])


def part_boxes(centre: Floats, half: Floats) -> Floats:
    """Nudge boxes, given by their centres and half sizes, apart and into the canvas."""
    centre = centre.copy()
    reach = half[:, None] + half
    # Boxes on one spot part in the order of their numbers.
    order = 1e-6 * np.subtract.outer(np.arange(len(centre)), np.arange(len(centre)))[..., None]
    for _ in range(int(np.clip(2e6 / len(centre) ** 2, 10, 300))):
        centre = np.clip(centre, half, CANVAS - half)
        offset = centre[:, None] - centre + order
        overlap = reach - np.abs(offset)
        first, second = np.nonzero((overlap[..., 0] > 0) & (overlap[..., 1] > 0) & (order[..., 0] != 0))
        if not len(first):
            break
        axis = overlap[first, second].argmin(axis=1)
        step = np.sign(offset[first, second, axis]) * (overlap[first, second, axis] / 2 + 0.3)
        np.add.at(centre, (first, axis), step)
    return np.clip(centre, half, CANVAS - half)
