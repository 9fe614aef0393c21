"""Where uses come from. `source.py` says what a source must do.

A new environment is a module here with a subclass of `Source`, whose `name` the schema accepts.
"""

from importlib import import_module
from pkgutil import iter_modules

from fmie.process.setup import Setup
from fmie.process.sources.given import Given
from fmie.process.sources.source import Source

ENVIRONMENTS: dict[str, type[Source]] = {
    kind.name: kind
    for module in iter_modules(__path__)
    for kind in vars(import_module(f"{__name__}.{module.name}")).values()
    if isinstance(kind, type) and issubclass(kind, Source) and "name" in vars(kind)
}


def source_kinds(setup: Setup) -> tuple[type[Source], type[Source]]:
    """The sources of a run: that of its script and log, and its environment."""
    return Given, ENVIRONMENTS[setup.scenario.uses.environment]


def expected_uses(setup: Setup) -> float:
    """Roughly how many uses one replicate has."""
    return sum(kind.expected_uses(setup) for kind in source_kinds(setup))
