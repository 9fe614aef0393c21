"""The refusal of settings under which the page would seem to hang."""

import numpy as np

from fmie.burrell import reading_seconds
from fmie.dashboard.neighbourhood import most_drawn
from fmie.process.setup import Setup
from fmie.process.sources.counts import expected_uses
from fmie.support.errors import InputError
from fmie.support.wording import number

LONGEST_WAIT = 60
"""Seconds, for the need of the drawn memories in both conditions."""


def check_wait(setup: Setup, time: float) -> None:
    """Raise an InputError if the uses up to a time are too many to show."""
    span, size = time - setup.uses_begin, len(setup.b)
    uses = expected_uses(setup) / size * span / (setup.duration - setup.uses_begin)
    if (
        2 * reading_seconds(np.full(most_drawn(size), uses), 0, 1, setup.age + time, setup.prior)
        > LONGEST_WAIT
    ):
        raise InputError(
            f"With these settings a memory has about {number(uses)} uses by time {time:g}, and need would "
            "take minutes to show. Make uses rarer (raise memory.b, or lower uses.walk_rate) in the scenario."
        )
