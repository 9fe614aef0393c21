"""Checks of single values, for arguments and keys alike. Importing this loads only the standard library.

Each takes the value's name and the value, and returns it in its plain type or raises an InputError that
reads "NAME must be ..., not VALUE." `fields.py` makes pydantic types of the same checks.
"""

import math
import re
import reprlib
from collections.abc import Collection
from numbers import Integral
from typing import TYPE_CHECKING, Any

from fmie.support.errors import InputError, suggestion

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from fmie.support.arrays import Floats

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def refusal(name: str, wanted: str, value: Any, hint: str = "") -> InputError:
    """The error that says what a value must be."""
    shown = str(value).lower() if isinstance(value, bool) else reprlib.repr(plain(value))
    return InputError(f"{name} must be {wanted}, not {shown}.{hint}".lstrip())


def plain(value: Any) -> Any:
    """A numpy scalar or array as its Python equal; anything else as it is."""
    if type(value).__module__ != "numpy" or not hasattr(value, "tolist"):
        return value
    # A date or a span in nanoseconds would become a bare count.
    return value.astype(str).tolist() if value.dtype.kind in "mM" else value.tolist()


def as_number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    """One finite number from `least` to `most`. True and False are not numbers."""
    value = plain(value)
    if isinstance(value, bool):
        raise refusal(name, "a number", value)
    try:
        number = float(value)
    except (TypeError, ValueError):
        raise refusal(name, "a number", value) from None
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise refusal(name, "a finite number", value)
    if not least <= number <= most:
        raise refusal(name, f"at least {least:g}" if number < least else f"at most {most:g}", value)
    return number


def as_positive(name: str, value: Any) -> float:
    """One finite number above 0."""
    if (number := as_number(name, value)) <= 0:
        raise refusal(name, "greater than 0", value)
    return number


def as_whole(name: str, value: Any, least: float = -math.inf) -> int:
    """A whole number from `least` on that fits 64 bits. It may be spelled as 1e5."""
    number = as_number(name, value, least)
    if not number.is_integer():
        raise refusal(name, "a whole number", value)
    # A float holds only 53 bits, and a seed may have 63.
    exact = isinstance(value, Integral) or (isinstance(value, str) and value.isdecimal())
    if abs(whole := int(value if exact else number)) >= 2**63:
        raise refusal(name, f"less than {2**63:g}", value)
    return whole


def as_choice(name: str, value: Any, choices: Collection[str]) -> str:
    """One of some words."""
    if not isinstance(value, str) or value not in choices:
        known = ", ".join(map(repr, choices))
        raise refusal(name, f"one of {known}", value, suggestion(str(value), choices))
    return str(value)


def as_name(name: str, value: Any) -> str:
    """Text that can be stored. A whole number stands for its digits, as in generated graphs."""
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise refusal(name, "a name in quotes", value)
    return storable(str(value))


def storable(text: str) -> str:
    """The text with U+FFFD for each NUL and lone surrogate, which NetCDF, UTF-8 and paths cannot all hold."""
    return _UNSTORABLE.sub("\ufffd", text)


def as_numbers(name: str, values: "ArrayLike") -> "Floats":
    """An array of floats in the shape of `values`. They need not be finite."""
    import numpy as np

    try:
        given = np.asarray(values)
        if given.dtype.kind in "mMc":  # numpy would silently cast these
            raise TypeError(f"got {given.dtype}")
        return given.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be plain numbers, in a list or array ({error}).") from error
