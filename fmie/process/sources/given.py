"""The uses of a script and a log, which are all known from the start."""

import math

import numpy as np

from fmie.process.events import use_events
from fmie.process.sources.source import Request, Source, Stretch


class Given(Source):
    """Hands out `setup.given` as one stretch."""

    def draw(self, request: Request) -> Stretch:
        """Replicates that have the same uses read the same array."""
        memory, time = self.setup.given
        if memory.ndim == 1:
            return Stretch(use_events(memory, time), 0, len(time), math.inf)
        starts = np.arange(len(memory)) * len(time)
        return Stretch(
            use_events(memory.ravel(), np.tile(time, len(memory))), starts, starts + len(time), math.inf
        )
