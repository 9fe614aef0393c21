"""Dates as people write them, in microseconds since 1970, which reach every year from 1 to 9999."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fmie.support.arrays import Ints
from fmie.support.errors import InputError
from fmie.tables.text import quoted

SECOND = 10**6
DAY = 86_400 * SECOND
_EPOCH = datetime(1970, 1, 1)
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_CLOCK = (
    r"(?i)T?(?P<clock>\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\.?)?"
    r"\s*(?:Z|UTC|GMT)?(?:[+-]\d\d(?::?\d\d)?)?)"
)
_CLOCK_PARTS = re.compile(
    r"(\d+):(\d+)(?::([\d.,]+))?\s*(?:([ap])\.?m\.?)?\s*(z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?)?"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W*")
_HOW_TO_WRITE = 'Write it as 2024-01-31, or give its pattern in time_format, such as "%d %b %Y".'

# Makes the error for the cell at an index.
type Fault = Callable[[int, str], InputError]


@dataclass(frozen=True)
class Dates:
    moments: Ints
    day_first: bool | None = None
    # Whether the cells gave time zones, so that the moments are in UTC.
    zoned: bool = False


def as_text(moment: int) -> str:
    return str(np.datetime64(int(moment), "us")).removesuffix(".000000").removesuffix("T00:00:00")


def parse_dates(cells: pa.ChunkedArray, day_first: bool | None, pattern: str | None, fault: Fault) -> Dates:
    if pattern:
        return Dates(_each_distinct(cells, lambda text: _by_pattern(text, pattern), fault))
    for zone in (None, "UTC"):
        try:
            # Trying one cell first saves a slow failure on all of them.
            pc.cast(cells[:1], pa.timestamp("us", zone))
            moments = pc.cast(cells, pa.timestamp("us", zone)).cast(pa.int64())
            return Dates(moments.to_numpy(), zoned=zone is not None)
        except pa.ArrowInvalid:
            pass
    days = pc.replace_substring_regex(cells, _CLOCK, " ", max_replacements=1)
    clocks = pc.struct_field(pc.extract_regex(cells, _CLOCK), "clock").fill_null("")
    if (undated := pc.index(days, " ").as_py()) >= 0:
        raise fault(
            undated, f'{quoted(cells[undated])} has no date. Add one, or set time_format, such as "%H:%M:%S".'
        )
    if day_first is None:
        day_first = _settle_order(days, fault)
    midnights = _each_distinct(days, lambda text: _midnight(text, bool(day_first)), fault)
    if (
        np.ptp(midnights) > 50 * 365 * DAY
        and (short := pc.index(pc.match_substring_regex(days, r"\d{4}"), False).as_py()) >= 0
    ):
        raise fault(
            short, f"the century of {quoted(cells[short])} is not clear. Write years with four digits."
        )
    zoned = pc.match_substring_regex(clocks, "(?i)[zug+-]").to_numpy()
    if zoned.any() and not zoned.all():
        raise fault(
            int((zoned != zoned[0]).argmax()), "only some times have a time zone. Give it in all or none."
        )
    return Dates(midnights + _each_distinct(clocks, _time_of_day, fault), day_first, bool(zoned.any()))


def _each_distinct(cells: pa.ChunkedArray, parse: Callable[[str], int], fault: Fault) -> Ints:
    encoded = pc.dictionary_encode(cells).combine_chunks()
    codes, values = encoded.indices.to_numpy(), []
    for code, text in enumerate(encoded.dictionary.to_pylist()):
        try:
            values.append(parse(text))
        except (ValueError, OverflowError, re.error) as error:
            raise fault(
                int((codes == code).argmax()),
                f"{quoted(text.strip())} cannot be read as a date or time: {error}. {_HOW_TO_WRITE}",
            ) from None
    return np.array(values, np.int64)[codes]


def _by_pattern(text: str, pattern: str) -> int:
    # Without a year there is no telling whether February has a 29th.
    moment = (
        datetime.strptime(text, pattern)
        if "%d" not in pattern or "%y" in pattern.lower()
        else datetime.strptime(f"{text} 2000", f"{pattern} %Y")
    )
    return (moment - _EPOCH.replace(tzinfo=moment.tzinfo and UTC)) // timedelta(microseconds=1)


def _settle_order(days: pa.ChunkedArray, fault: Fault) -> bool | None:
    """Whether dates such as 01/02/2020 have the day first, going by those that can be read only one way."""
    unclear = None
    seen: dict[bool, str] = {}
    for text in pc.unique(days).to_pylist():
        if found := re.fullmatch(
            r"(\d\d?)\W+(\d\d?)\W+(\d\d|\d{4})\W*", _WEEKDAY.sub("", text.lower()), re.ASCII
        ):
            first, second = int(found[1]), int(found[2])
            if (first > 12) != (second > 12):
                seen.setdefault(first > 12, text)
            elif first != second and first <= 12:
                unclear = unclear or text
    if len(seen) == 2:
        one, other = seen.values()
        message = f"{quoted(other.strip())} and {quoted(one.strip())} put day and month in opposite orders."
        raise fault(pc.index(days, other).as_py(), f"{message} Write all dates as 2024-01-31.")
    if unclear and not seen:
        raise fault(
            pc.index(days, unclear).as_py(),
            f"{quoted(unclear.strip())} may have the day or the month first, and no other date settles it. "
            "Set day_first = true or false under [uses], or write dates as 2024-01-31.",
        )
    return next(iter(seen), None)


def _midnight(text: str, day_first: bool) -> int:
    text = _WEEKDAY.sub("", text.strip().lower())
    parts = re.findall(r"[0-9]+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\b(of|at)\b", " ", text))
    if len(parts) == 1 and len(parts[0]) == 8:
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if len(parts) == 2 and len(parts[0]) == 4 and parts[0].isdecimal() and "-" in text:
        parts.append("1")
    if len(parts) != 3 or text.startswith("-"):
        raise ValueError("it needs just a year, a month and a day")
    named = [part for part in parts if not part.isdecimal()]
    if parts[0].isdecimal() and len(parts[0]) > 2:
        year, month, day = parts
    elif parts[0] in named or not (named or day_first):
        month, day, year = parts
    else:
        day, month, year = parts
    months = [number for number, name in enumerate(_MONTHS, 1) if len(month) > 2 and name.startswith(month)]
    if named not in ([], [month]) or (named and not months):
        raise ValueError("the month is not a number or an English name")
    century = 0
    if len(year) <= 2:
        if len(year) == 1 or ("-" in text and not named):
            raise ValueError("it is not clear which number is the year")
        century = 1900 if int(year) >= 69 else 2000
    return (
        date(century + int(year), months[0] if named else int(month), int(day)) - _EPOCH.date()
    ).days * DAY


def _time_of_day(text: str) -> int:
    if not text:
        return 0
    found = _CLOCK_PARTS.match(text.lower())
    assert found is not None
    hour, minute, second = int(found[1]), int(found[2]), float((found[3] or "0").replace(",", "."))
    if hour > (12 if found[4] else 24) or minute > 59 or second >= 61:
        raise ValueError("no clock shows it")
    if found[4]:
        hour = hour % 12 + 12 * (found[4] == "p")
    zone = int(found[6] + "1") * (60 * int(found[7]) + int(found[8] or 0)) if found[6] else 0
    return (60 * hour + minute - zone) * 60 * SECOND + round(second * SECOND)
