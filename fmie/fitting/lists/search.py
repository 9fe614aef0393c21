"""A search over a grid of settings, by steps to better neighbours. Every model gets the same one."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

type Setting = dict[str, Any]
type Grid = Mapping[str, Sequence[Any]]


def climb(
    score: Callable[..., float], grid: Grid, start: Setting, diagonal: bool = False, least: float = 0
) -> tuple[Setting, float]:
    """The setting at which no neighbour scores over `least` higher, and its score. None is scored twice.

    A neighbour differs by one step in one parameter or, with `diagonal`, in any number, which follows a
    ridge.
    """
    tried: dict[tuple[int, ...], float] = {}

    def setting(places: tuple[int, ...]) -> Setting:
        return {name: values[place] for (name, values), place in zip(grid.items(), places, strict=True)}

    def value(places: tuple[int, ...]) -> float:
        if places not in tried:
            inside = all(
                0 <= place < len(values) for place, values in zip(places, grid.values(), strict=True)
            )
            tried[places] = score(**setting(places)) if inside else -float("inf")
        return tried[places]

    moves = [move for move in product((1, -1, 0), repeat=len(grid)) if diagonal or sum(map(abs, move)) == 1]
    best, before = tuple(values.index(start[name]) for name, values in grid.items()), None
    while best != before:
        before = best
        for move in moves:
            while value(best) + least < value(neighbour := tuple(map(sum, zip(best, move, strict=True)))):
                best = neighbour
    return setting(best), value(best)
