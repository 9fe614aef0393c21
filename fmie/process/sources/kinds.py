"""The environments, found among the modules of this package."""

from importlib import import_module
from pkgutil import iter_modules

from fmie.process import sources
from fmie.process.setup import Setup
from fmie.process.sources.given import Given
from fmie.process.sources.source import Source

ENVIRONMENTS: dict[str, type[Source]] = {
    kind.name: kind
    for module in iter_modules(sources.__path__)
    for kind in vars(import_module(f"{sources.__name__}.{module.name}")).values()
    if isinstance(kind, type) and issubclass(kind, Source) and "name" in vars(kind)
}


def source_kinds(setup: Setup) -> tuple[type[Source], type[Source]]:
    """The sources of a run: that of its script and log, and its environment."""
    return Given, ENVIRONMENTS[setup.scenario.uses.environment]
