"""Where the names go in a drawing of the graph: never on each other or on a memory, and off the links."""

import numpy as np
from matplotlib import font_manager
from matplotlib.ft2font import LoadFlags

from fmie.plots.drawing.layout import CANVAS
from fmie.support.arrays import Flags, Floats, Ints

FONT_SIZE = 12.0
_GAP = 2.0
# Below, above, right, left and the corners, in order of preference.
_SIDES = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)])


def shortened(name: str, longest: int = 28) -> str:
    """A name that fits on an axis or beside a memory."""
    return name if len(name) <= longest else name[: longest - 1] + "…"


def half_sizes(texts: list[str]) -> Floats:
    """Half the width and height of each text in matplotlib's font, which is wider than a browser's."""
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    font.set_size(FONT_SIZE, 72)

    def advance(character: str) -> float:
        if not font.get_char_index(ord(character)):
            return FONT_SIZE
        return font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 2**16

    widths = {character: advance(character) for character in set("".join(texts))}
    return np.array([(sum(map(widths.__getitem__, text)) / 2 + 2, 0.62 * FONT_SIZE) for text in texts])


def boxes_with_label_below(radius: float, half: Floats) -> tuple[Floats, Floats]:
    """The offset from each memory, and the half size, of the box that holds it with its label below."""
    drop = half[:, 1] + _GAP / 2
    size = np.column_stack([np.maximum(half[:, 0], radius), radius + drop]) + 1
    return np.column_stack([np.zeros_like(drop), -drop]), size


def place_labels(position: Floats, radius: float, links: Ints, half: Floats, wanted: Ints) -> Floats:
    """The centre of each memory's label; NaN unless it is `wanted` (the first matter most) and has room."""
    centre = np.full_like(position, np.nan)
    along = np.linspace(0, 1, 24)[:, None, None]
    ink = (position[links[:, 0]] * along + position[links[:, 1]] * (1 - along)).reshape(-1, 2)

    def settle(memory: int, sides: Ints) -> None:
        size = half[memory]
        lean = np.where(np.abs(sides).sum(axis=1) == 2, 0.85, 1)[:, None]
        spots = position[memory] + sides * (size + lean * (radius + _GAP))
        centre[memory] = np.nan
        others = np.arange(len(position)) != memory
        blocked = _touch(spots, size, centre, half).any(axis=1)
        blocked |= _touch(spots, size, position[others], radius).any(axis=1)
        blocked |= ((spots < size) | (spots > CANVAS - size)).any(axis=1)
        crossings = _touch(spots, size, ink, 0.0).sum(axis=1)
        # A label that nearly touches another memory could be taken for that one's.
        rivals = _touch(spots, size + 5, position[others], radius).sum(axis=1)
        if not blocked.all():
            cost = crossings + 6 * rivals + 0.4 * np.arange(len(sides))
            centre[memory] = spots[np.argmin(np.where(blocked, np.inf, cost))]

    # Small graphs were laid out with room below every memory, so all start there and then look for better.
    for sides in (_SIDES[:1], _SIDES, _SIDES) if len(wanted) == len(position) else (_SIDES, _SIDES):
        for memory in wanted:
            settle(memory, sides)
    return centre


def _touch(spots: Floats, size: Floats, centres: Floats, halves: Floats | float) -> Flags:
    near = np.abs(spots[:, None] - centres) < size + halves
    return near[..., 0] & near[..., 1]
