"""How much work an exact result may take. Work is counted before it is done, in units of roughly 50 ns."""

from fmie.errors import InputError

MOST_WORK = 6e7
QUICK_WORK = 2e6
"""For a result that nobody asked for by name, as in a summary."""
MOST_FACTORED = 12_000
"""Memories, given MOST_WORK. Sparse factors of a well-connected graph fill in, which costs seconds."""


class TooLargeError(InputError):
    """The exact result exists, but is past a stated size limit."""
