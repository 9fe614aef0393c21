"""A search over a grid of settings, one parameter at a time. Every model gets the same one."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

type Setting = dict[str, Any]


def climb(
    score: Callable[..., float], grid: Mapping[str, Sequence[Any]], start: Setting
) -> tuple[Setting, list[tuple[Setting, float]]]:
    """Step to better neighbours along each parameter until none is. Return that setting, and all that were tried."""
    tried: dict[tuple[Any, ...], float] = {}

    def value(setting: Setting) -> float:
        if (key := tuple(setting[name] for name in grid)) not in tried:
            tried[key] = score(**setting)
        return tried[key]

    best, before = dict(start), None
    while best != before:
        before = best
        for name, values in grid.items():
            for step in (1, -1):
                while 0 <= (place := values.index(best[name]) + step) < len(values):
                    if value(neighbour := best | {name: values[place]}) <= value(best):
                        break
                    best = neighbour
    return best, [(dict(zip(grid, key, strict=True)), result) for key, result in tried.items()]
