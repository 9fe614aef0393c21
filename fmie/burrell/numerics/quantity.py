"""The things that can be read from a history."""

from enum import IntEnum, auto


class Quantity(IntEnum):
    """What is read. All but the log-likelihood come from a posterior mean, whose integrand is the gain."""

    NEED = auto()
    LOG_LIKELIHOOD = auto()
    DESIRABILITY = auto()
    DECAY = auto()
    SILENCE = auto()
    """The log chance of no use within a horizon. Its gain is the chance of one."""
