"""The control for a claim that links help to predict: the same revivals, without the links' meaning.

Each memory keeps its own uses, and adopts what the same meetings on the same graph would have brought it had
the other uses been dealt out afresh among the other memories. So the control shares the timing of all uses,
how often each memory is used, and how much revival its place in the graph brings it. If the order of the
others' uses says nothing about a memory's own, its real and its control history have the same law, and the
network's expected gain over the control is 0. The graph is never changed, so any graph will do.

To the letter, that takes a simulation for each memory. Instead one serves a group of memories, all of which
keep their uses. Links within a group then keep their meaning, which can only hide a little of a true gain.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fmie.burrell import Histories
from fmie.prediction.shuffling import shuffled_uses
from fmie.process.histories import group_events
from fmie.process.kernel.state import USE, Records
from fmie.process.setup import Setup, Uses
from fmie.process.simulation import Simulation
from fmie.process.wiring import Links
from fmie.support.arrays import Flags, Ints

GROUPS = 8


def control_histories(setup: Setup, replicates: range, uses: list[Uses], cut: float = math.inf) -> Histories:
    """The control's histories, given each replicate's uses. They are numbered like those of a batch.

    Uses up to the time `cut` are shuffled apart from later ones, so that the future has no say in them.
    """
    group, links = _groups(setup), setup.links()
    events = [
        part
        for number in range(min(GROUPS, len(group)))
        for part in _events_of_group(setup, replicates, uses, group == number, cut, links)
    ]
    return group_events(setup, np.concatenate(events), np.repeat(setup.b, len(replicates)), network=True)


def uses_by_replicate(events: Records, replicates: int) -> list[Uses]:
    """The uses in the log of a batch of so many replicates."""
    uses = events[events["source"] == USE]
    memory, place = np.divmod(uses["memory"], replicates)
    parts = np.split(np.argsort(place, kind="stable"), np.bincount(place, minlength=replicates).cumsum()[:-1])
    return [Uses(memory[part], uses["time"][part]) for part in parts]


def _groups(setup: Setup) -> Ints:
    """Each memory's group. They are dealt in order of PageRank, which keeps the hubs apart."""
    luck = np.random.default_rng(setup.scenario.seed).random(len(setup.b))
    return np.argsort(np.lexsort((luck, setup.topology.pagerank))) % GROUPS


def _events_of_group(
    setup: Setup, replicates: range, uses: list[Uses], members: Flags, cut: float, links: Links
) -> Iterator[Records]:
    scenario = setup.scenario.changed({"uses.environment": "none"})
    for place, replicate in enumerate(replicates):
        key = setup.scenario.seed, replicate, int(members.argmax())
        given = _others_shuffled(uses[place], members, cut, key)
        one = range(replicate, replicate + 1)
        simulation = Simulation(
            replace(setup, scenario=scenario, given=given), one, adoptions=True, links=links
        )
        simulation.advance(setup.duration)
        events = simulation.events[members[simulation.events["memory"]]]
        events["memory"] = events["memory"] * len(replicates) + place
        yield events


def _others_shuffled(uses: Uses, members: Flags, cut: float, key: tuple[int, ...]) -> Uses:
    own, is_later = members[uses.memory], uses.time > cut
    parts = [(uses.memory[own], uses.time[own])]
    for later in (False, True):
        if (chosen := ~own & (is_later == later)).any():
            rng = np.random.default_rng([*key, later])
            parts.append(shuffled_uses(uses.memory[chosen], uses.time[chosen], rng))
    memory, time = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(time, kind="stable")
    return Uses(memory[order], time[order])
