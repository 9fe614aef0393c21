"""The one error that bad input raises, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The message names the file, line or key, and the remedy.

    Examples
    --------
    >>> import fmie
    >>> try:
    ...     fmie.load_scenario("priming", {"meetings.rate": -1})
    ... except fmie.InputError as error:
    ...     print(error)
    meetings.rate must be at least 0, not -1.
    """


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the nearest known word, or "" if none is near."""
    spellings = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""
