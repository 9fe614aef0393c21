"""The times at which peaks of need are looked for, which depend on neither `frames` nor `duration`.

After each use or intervention, delays grow by a constant factor, so that a peak is resolved equally well
whether it comes at once or late. A longer run only adds later times.
"""

import math

import numpy as np

from fmie.experiment.priming.limits import FEWEST_REPLICATES, MOST_ONSETS
from fmie.process.setup import Setup
from fmie.support.arrays import Floats

PER_DOUBLING = 4


def onsets(setup: Setup) -> Floats:
    """The moments at which something new can start to spread. Meetings start at time 0."""
    changes = [change.time for change in setup.scenario.interventions]
    times = np.unique(np.maximum(np.append(setup.given.time, changes), 0))
    return times[times < setup.duration]


def peak_times(setup: Setup) -> Floats:
    """In ascending order, up to the end of the run. There are none if the run measures no peaks."""
    scenario = setup.scenario
    if not (
        "need" in scenario.record
        and scenario.replicates >= FEWEST_REPLICATES
        and setup.shares_uses
        and (setup.given.time < setup.duration).any()
        and len(starts := onsets(setup)) <= MOST_ONSETS
    ):
        return np.empty(0)
    first, times = _first_delay(setup), [np.empty(0)]
    for start, stop in zip(
        starts, np.append(starts, math.nextafter(setup.duration, math.inf))[1:], strict=True
    ):
        steps = np.arange(PER_DOUBLING * math.log2((stop - start) / first) + 1)
        after = start + first * 2 ** (steps / PER_DOUBLING)
        times.append(after[after < stop])
    return np.unique(np.concatenate(times))


def meeting_frequency(setup: Setup) -> Floats:
    """Each memory's mean meetings per time unit on the starting graph, at a `rate` of 1."""
    links, desirability = setup.pace.weights, setup.desirability
    called = links.sum(axis=0 if setup.has_matrix else 1)
    return (links @ desirability + desirability * called) / setup.pace.unit


def _first_delay(setup: Setup) -> float:
    """The wait for the busiest memory's first meeting, kept well short of a revival's fading."""
    scenario = setup.scenario
    fading = min(scenario.memory.alpha, setup.b.min(), 1 / scenario.memory.beta)
    rate = max([setup.pace.rate, *(setup.pace.rate_after(change, 0) for change in scenario.interventions)])
    return fading / min(max(fading * rate * meeting_frequency(setup).max(), 8), 256)
