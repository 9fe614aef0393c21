"""The recorders, one to a module. A run has each of them that `is_wanted`."""

from importlib import import_module
from pkgutil import iter_modules

from fmie.experiment.recording import Job, Recorder


def recorders_for(job: Job) -> list[Recorder]:
    """A fresh recorder of each kind that the run calls for."""
    modules = [import_module(f"{__name__}.{module.name}").__name__ for module in iter_modules(__path__)]
    kinds = [kind for module in modules for kind in Recorder.__subclasses__() if kind.__module__ == module]
    return [kind(job) for kind in kinds if kind.is_wanted(job.setup)]
