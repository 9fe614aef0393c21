"""What a run's interventions did to the links of a drawing."""

from dataclasses import dataclass

import numpy as np

from fmie.plots.drawing.scene import Scene
from fmie.scenario import Intervention
from fmie.support.arrays import Floats


@dataclass(frozen=True)
class Rewiring:
    """How the links differ, from some time on, from those at the start."""

    time: float
    cut: Floats
    added: Floats
    """Both are [link, end, 2]."""

    @property
    def crosses(self) -> Floats:
        """The middle of each link that is gone."""
        return self.cut.mean(axis=1)


def rewirings(changes: list[Intervention], scene: Scene, names: list[str]) -> list[Rewiring]:
    """The start, and then the state after each change that touched the drawn links. Changes are in order."""
    place = {name: index for index, name in enumerate(names)}
    start = now = {frozenset(link) for link in scene.links.tolist()}

    def pairs(links: tuple[tuple, ...]) -> set[frozenset[int]]:
        return {frozenset((place[a], place[b])) for a, b, *_ in links if a in place and b in place}

    def ends(links: set[frozenset[int]]) -> Floats:
        return scene.position[np.array(sorted(map(sorted, links)), dtype=int).reshape(-1, 2)]

    states = [Rewiring(-np.inf, ends(set()), ends(set()))]
    for change in changes:
        silenced = {place[name] for name in change.silence if name in place}
        after = {link for link in now - pairs(change.cut) if not link & silenced} | pairs(change.link)
        if after != now:
            states.append(Rewiring(change.time, ends(start - after), ends(after - start)))
        now = after
    return states
