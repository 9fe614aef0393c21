"""How long work reports where it is."""

from collections.abc import Callable

type Progress = Callable[[str, float], None]
"""Called with the name of the stage and the fraction of it that is done."""


def no_progress(stage: str, done: float) -> None:
    """The Progress of a caller who does not watch."""
