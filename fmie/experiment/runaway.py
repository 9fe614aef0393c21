"""A run whose activity runs away ends at the last frame that every replicate reached."""

from dataclasses import replace

from fmie.process.setup import Setup
from fmie.process.sources.source import Runaway


def cut_short(setup: Setup, runaway: Runaway) -> Setup:
    """The run up to the frame before `runaway`. If that leaves no run, the error stands."""
    times = setup.times[setup.times < runaway.time]
    if len(times) < 2:
        raise runaway
    scenario = setup.scenario.model_copy(update={"frames": len(times)})
    return replace(setup, scenario=scenario, duration=float(times[-1]))
