"""A source of uses hands them out a stretch of time at a time.

It is asked again only when a replicate has been simulated to the end of its last stretch. So a source that
can draw ahead gives long stretches, and one that depends on need ends each just before its next decision.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fmie.process.kernel.state import EVENT, Records
from fmie.process.setup import Setup
from fmie.support.arrays import Floats, Ints


class Request(NamedTuple):
    """A call for the next uses of some replicates, which are named by their rows in the batch."""

    rows: Ints
    known_until: Floats
    """For each of them, the end of its last stretch, which is as far as it has been simulated."""
    limit: float
    """No use is wanted yet beyond this time."""
    need: Callable[[int, Ints, float], Floats]
    """need(row, memories, time) is the network's need at a later time, if nothing happens before then."""


class Stretch(NamedTuple):
    """The answer to a request. Its k-th row has `uses[starts[k]:ends[k]]`, in order of time."""

    uses: Records
    starts: Ints | int
    ends: Ints | int
    until: Floats | float
    """They are all the uses up to and including this time. Here and above, one number serves all rows."""


class Source:
    """The uses of a batch of replicates. This base class has none.

    A replicate's uses must not depend on its batch, nor on the limits in the requests.
    """

    asks_for_need = False
    """Whether `draw` calls `request.need`, for which the simulation must keep the histories."""

    def __init__(self, setup: Setup, replicates: range) -> None:
        self.setup, self.replicates = setup, replicates

    @classmethod
    def expected_uses(cls, setup: Setup) -> float:
        """Roughly how many uses one replicate gets from it, to size a run."""
        return 0.0

    def draw(self, request: Request) -> Stretch:
        """The next stretch, which must end later than the last."""
        return Stretch(np.empty(0, EVENT), 0, 0, math.inf)

    def last_use_by(self) -> float:
        """The time after which it gives no uses but those already handed out."""
        return -math.inf

    def arrays(self) -> dict[str, np.ndarray]:
        """Its changing state, which a saved model stores and writes back in place."""
        return {}

    def is_sound(self) -> bool:
        """Whether state that was read from a file is safe to go on from."""
        return True
