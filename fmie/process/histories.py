"""From the event log of a simulation to the histories that the need core reads."""

from typing import NamedTuple

import numpy as np

from fmie.burrell import Histories
from fmie.process.events import adoptions_matter, counts_as_use, events_that_count
from fmie.process.kernel.jit import kernel
from fmie.process.kernel.state import Records
from fmie.process.setup import Setup
from fmie.process.simulation import Simulation
from fmie.support.arrays import Flags, Floats


class ReplicateHistories(NamedTuple):
    """Times count from creation, so they are clock times plus `setup.age`."""

    network: Histories
    baseline: Histories


def histories_of(simulation: Simulation, network: bool) -> Histories:
    """The histories of one condition. Memory m of replicate r is number m · replicates + r."""
    b = np.repeat(simulation.setup.b, len(simulation.state.cursors))
    return group_events(simulation.setup, simulation.events, b, network)


def group_events(setup: Setup, events: Records, b: Floats, network: bool) -> Histories:
    """One history for each `b`, from events that are in order of time within each."""
    events = events_that_count(setup, events, network)
    size = len(events)
    histories = Histories(
        np.zeros(len(b) + 1, np.int64), np.empty(size), np.empty(size, bool), np.empty(size), b
    )
    _group(events, counts_as_use(setup, events), setup.age, histories)
    return histories


def replicate_histories(setup: Setup, replicate: int = 0) -> ReplicateHistories:
    """Run one replicate to its end, without frames."""
    simulation = Simulation(setup, range(replicate, replicate + 1), adoptions=adoptions_matter(setup))
    simulation.advance(setup.duration)
    return ReplicateHistories(histories_of(simulation, network=True), histories_of(simulation, network=False))


@kernel
def _group(events: Records, is_use: Flags, age: float, histories: Histories) -> None:
    """A stable counting sort by memory. Filling each history from its end leaves its offset."""
    offsets = histories.offsets
    for k in range(len(events)):
        offsets[events[k]["memory"]] += 1
    for history in range(1, len(offsets)):
        offsets[history] += offsets[history - 1]
    for k in range(len(events) - 1, -1, -1):
        event = events[k]
        offsets[event["memory"]] -= 1
        slot = offsets[event["memory"]]
        histories.time[slot], histories.known[slot] = event["stamp"] + age, event["time"] + age
        histories.is_use[slot] = is_use[k]
