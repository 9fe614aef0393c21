"""`memory.start`: last-use states at time 0. A state s stands for a use at time −s."""

import numpy as np

from fmie.scenario.keys import MemorySection
from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError
from fmie.support.wording import named
from fmie.tables.names import composed, matching
from fmie.tables.weights import read_states
from fmie.topology import Topology


def start_states(memory: MemorySection, topology: Topology) -> Floats | None:
    """Each memory's state, or NaN where the table has none. A name that the graph lacks is refused."""
    if memory.start is None:
        return None
    if isinstance(memory.start, dict):
        owner, listed, values = "the table", list(memory.start), np.array([*memory.start.values()])
    else:
        owner, (listed, values) = memory.start, read_states(memory.start)
    places = matching(list(map(composed, listed)), list(map(composed, topology.names)))
    if len(unknown := np.flatnonzero(places < 0)):
        names = named((listed[at] for at in unknown[:5]), len(unknown))
        raise InputError(
            f"memory.start: {owner} names {names}, which the graph lacks. Correct or remove that."
        )
    if (counts := np.bincount(places)).max() > 1:
        raise InputError(
            f"memory.start: {owner} gives {topology.names[counts.argmax()]!r} several states. Keep one."
        )
    states = np.full(len(topology.names), np.nan)
    states[places] = values
    return states


def start_uses(states: Floats, age: float, topology: Topology) -> tuple[Ints, Floats]:
    """The memories and times of the uses. A state of `age` is that of a memory that was never used."""
    oldest = int(np.nanargmax(states))
    if states[oldest] > age:
        raise InputError(
            f"memory.start: {topology.names[oldest]!r} has the state {states[oldest]:g}, but memories were "
            f"created only {age:g} before time 0. Raise memory.age, or leave it out."
        )
    used = np.flatnonzero(states < age)
    return used, 0 - states[used]


def check_kept(states: Floats, memory: Ints, time: Floats, topology: Topology) -> None:
    """Refuse other uses before time 0 that would replace a state."""
    if len(clashes := np.flatnonzero((time < 0) & (time >= -states[memory]))):
        at, name = clashes[0], topology.names[memory[clashes[0]]]
        raise InputError(
            f"memory.start: {name!r} has the state {states[memory[at]]:g}, but uses.script uses it at time "
            f"{time[at]:g}, which is no earlier. Remove one of the two."
        )
