"""The baseline of a run whose uses follow need: meetings change those uses, so it is a run of its own."""

from dataclasses import replace

import numpy as np

from fmie.process.kernel.state import USE
from fmie.process.setup import Setup, Uses
from fmie.process.simulation import Simulation
from fmie.process.wiring import Links


def without_meetings(setup: Setup, replicates: range, links: Links) -> Simulation:
    """The same replicates, on the same random numbers, with no meeting."""
    simulation = Simulation(setup, replicates, adoptions=False, links=links)
    simulation.replan([])
    simulation.rate = 0.0
    simulation.connect(links)
    return simulation


class Follower:
    """The baseline of a lone replicate. It shares the uses that the environment did not draw."""

    def __init__(self, network: Simulation, replicate: int) -> None:
        setup = replace(network.setup, given=Uses(np.empty(0, np.int64), np.empty(0)))
        self._network, self._seen = network, 0
        self._simulation = without_meetings(setup, range(replicate, replicate + 1), network.links)

    def at(self, time: float) -> Simulation:
        """The baseline at a time that the network has reached."""
        network, simulation = self._network, self._simulation
        network.show_log()
        events, self._seen = network.events[self._seen :], len(network.events)
        uses = events[events["source"] == USE]
        shared = uses[~network.environment.source.drew(uses)]
        for moment in np.split(shared, np.flatnonzero(np.diff(shared["time"])) + 1) if len(shared) else ():
            simulation.advance(moment["time"][0])
            simulation.apply(moment)
        simulation.advance(time)
        return simulation
