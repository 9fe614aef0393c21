"""A source of uses hands them out a stretch of time at a time.

It is asked again only when a replicate has been simulated to the end of its last stretch. So a source that
can draw ahead gives long stretches, and one that reacts to the run ends each just before its next decision.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from fmie.process.kernel.state import EVENT, Records
from fmie.process.setup import Setup
from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.errors import InputError


class Runaway(InputError):
    """Activity reached `uses.limit`. All that happened before `time` stands."""

    time: float

    @classmethod
    def of(cls, name: str, time: float, limit: int) -> Self:
        """The error for a memory whose use at `time` would pass the limit."""
        error = cls(
            f"Activity ran away: at time {time:g}, {name!r} would pass uses.limit, which allows a memory "
            f"{limit:,} uses. Lower meetings.rate or the time, raise memory.b, or raise uses.limit."
        )
        error.time = time
        return error


class Request(NamedTuple):
    """A call for the next uses of some replicates, which are named by their rows in the batch."""

    rows: Ints
    known_until: Floats
    """For each of them, the end of its last stretch, which is as far as it has been simulated."""
    limit: float
    """No use is wanted yet beyond this time."""
    # The rest is told only to a source that reacts.
    next_given: Floats | float = math.inf
    """For each row, the time of the next use of the script or the log."""
    apart: bool = False
    """Whether no meeting can change a history up to `limit`."""
    undisturbed: bool = False
    """Whether the uses that it hands out are sure to be made, and no others but the given ones."""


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

    name = "none"
    """Its `uses.environment`."""
    reacts = False
    """Whether its uses depend on the run. It then observes the log, and never passes a request's `limit`."""

    def __init__(self, setup: Setup, replicates: range) -> None:
        self.setup, self.replicates = setup, replicates

    def observe(self, events: Records) -> None:
        """Take in the entries of the log since the last call, if it reacts."""

    def drew(self, uses: Records) -> Flags:
        """Which of these uses were its own, if it reacts."""
        return np.zeros(len(uses), bool)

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
