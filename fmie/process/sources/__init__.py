"""Where uses come from. `source.py` says what a source must do.

A new environment is a file with a subclass of `Source`, which is listed here under its `uses.environment`.
"""

from fmie.process.setup import Setup
from fmie.process.sources.environments import Burrell, Steady, Walk
from fmie.process.sources.given import Given
from fmie.process.sources.source import Source

ENVIRONMENTS: dict[str, type[Source]] = {"none": Source, "steady": Steady, "burrell": Burrell, "walk": Walk}


def source_kinds(setup: Setup) -> tuple[type[Source], type[Source]]:
    """The sources of a run: that of its script and log, and its environment."""
    return Given, ENVIRONMENTS[setup.scenario.uses.environment]


def expected_uses(setup: Setup) -> float:
    """Roughly how many uses one replicate has."""
    return sum(kind.expected_uses(setup) for kind in source_kinds(setup))
