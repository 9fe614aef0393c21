"""How much work an exact result may take. Work is counted before it is done, in units of roughly 50 ns."""

from typing import NamedTuple

from fmie.support.errors import InputError


class Limits(NamedTuple):
    """The most work allowed for each kind of exact result."""

    sets: float
    """Work in following a growing set."""
    path: float
    """Work in matrix exponentials."""
    factored: int
    """Memories in a sparse factorization, which fills in on a well-connected graph."""


ASKED = Limits(sets=6e7, path=2.5e8, factored=12_000)
UNASKED = Limits(sets=2e6, path=2e6, factored=2_000)
"""For the values in a summary, which nobody should wait for."""


class TooLargeError(InputError):
    """The exact result exists, but is past a stated size limit.

    Examples
    --------
    >>> from fmie.theory import TooLargeError, consensus_time
    >>> try:
    ...     consensus_time({"topology": {"source": "scale-free:100:m=3"}}, start=0)
    ... except TooLargeError:
    ...     print("simulate it")
    simulate it
    """
