"""How the events of a simulation's log count in the histories of the network and the baseline."""

import numpy as np

from fmie.burrell import Tracker
from fmie.process.kernel.state import EVENT, USE, Records
from fmie.process.setup import Setup
from fmie.support.arrays import Flags, Floats, Ints


def use_events(memory: Ints, time: Floats) -> Records:
    """Uses as the loop and the log hold them."""
    events = np.empty(len(time), EVENT)
    events["time"], events["stamp"], events["memory"], events["source"] = time, time, memory, USE
    return events


def adoptions_matter(setup: Setup) -> bool:
    """With no coupling, the network's histories are the baseline's."""
    return setup.scenario.meetings.coupling > 0


def events_that_count(setup: Setup, events: Records, network: bool) -> Records:
    """Those that enter the histories of one condition."""
    return events if network and adoptions_matter(setup) else events[events["source"] == USE]


def counts_as_use(setup: Setup, events: Records) -> Flags:
    """Which events are uses to the need core. The others are known revivals."""
    return (events["source"] == USE) | (setup.scenario.meetings.adoption == "use")


class RunningNeed:
    """One condition's need in a batch that is still running. Each event of the log is taken in once."""

    def __init__(self, setup: Setup, replicates: int, network: bool) -> None:
        self._setup, self._network = setup, network
        self._tracker = Tracker(np.repeat(setup.b, replicates), setup.prior)
        self.seen = 0

    def add(self, events: Records) -> None:
        """Take in the events that follow the `seen` ones."""
        self.seen += len(events)
        setup, events = self._setup, events_that_count(self._setup, events, self._network)
        if len(events):
            self._tracker.add(events["memory"], events["stamp"] + setup.age, counts_as_use(setup, events))

    def at(self, histories: Ints, time: float) -> Floats:
        """Need at a clock time, for histories that are numbered as in the log."""
        return self._tracker.need(histories, time + self._setup.age)
