"""The text that follows --vary."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from fmie.scenario import parse_value
from fmie.support.errors import InputError

MOST_POINTS = 1_000_000

_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})(?::(\d{{1,18}})(:log)?)?")
_PIECE = re.compile(r"""(?<!\w)(?:"(?:\\.|[^"\\])*"|'[^']*')|.""", re.DOTALL)


def parse_variations(texts: Iterable[str]) -> dict[str, list[Any]]:
    """Turn each "meetings.rate=0.1,1,10" into a key and its values. A value may be a range."""
    vary: dict[str, list[Any]] = {}
    for text in texts:
        key, _, listed = text.partition("=")
        key, items = key.strip(), _split(listed)
        if not key or not all(items):
            raise InputError(f"--vary {text!r} must have the form KEY=V1,V2, such as meetings.rate=0.1,1,10.")
        if key in vary:
            raise InputError(f"--vary gives {key} twice. List all of its values in one place.")
        vary[key] = [value for item in items for value in _values(key, item)]
    return vary


def _split(text: str) -> list[str]:
    """Cut at the commas that are outside brackets and quotes."""
    items, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in "[{") - (piece in "]}")
        if piece == "," and depth == 0:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in items]


def _values(key: str, item: str) -> Sequence[Any]:
    if not (match := _RANGE.fullmatch(item)):
        return [parse_value(item)]
    first, last = float(match[1]), float(match[2])
    problem = f"--vary {key}: the range {item}"
    if not match[3] and not (first.is_integer() and last.is_integer() and first <= last):
        raise InputError(f"{problem} needs a number of values, as in {item}:5 or {item}:5:log.")
    count = int(match[3] or last - first + 1)
    if not (2 if match[3] else 1) <= count <= MOST_POINTS:
        raise InputError(f"{problem} must have from 2 to {MOST_POINTS:,} values.")
    if not match[3]:
        return range(int(first), int(last) + 1)
    if match[4] and min(first, last) <= 0:
        raise InputError(f"{problem} is logarithmic, so both of its ends must be above 0.")
    shares = [step / (count - 1) for step in range(count)]
    if match[4]:
        spaced = [first * math.pow(last / first, share) for share in shares]
    else:
        spaced = [first * (1 - share) + last * share for share in shares]
    # 0.3 rather than 0.30000000000000004, so that a value can be selected by typing it.
    return [float(f"{value:.12g}") for value in spaced]
