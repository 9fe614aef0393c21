"""Dates as people write them, in microseconds since 1970, which reach every year from 1 to 9999.

pandas reads the days. It would guess the order of day and month cell by cell, take a century from today's
date and turn GMT+1 round, so those are settled here first. A day and its time of day are read apart,
each distinct one once, which keeps a long log quick.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fmie.support.arrays import Flags, Ints
from fmie.support.errors import InputError
from fmie.tables.text import quoted

SECOND = 10**6
DAY = 86_400 * SECOND
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
# 14:30:05.5, 2:30 p.m., 2 PM or PsychoPy's 14h30.05.500, perhaps with a zone.
_SPACE = "[ \u00a0\u202f]*"
_HALF = rf"{_SPACE}[ap]\.?m\b\.?"
CLOCK = (
    rf"(?i)(?:T|_|\b)(?P<clock>\d\d?(?:[:h]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?:{_HALF})?|{_HALF})"
    rf"{_SPACE}(?:(?:{'|'.join(_ZONES)})\b)?(?:[+-]\d\d?(?::?\d\d)?)?)(?: \(.*\))?"
)
_CLOCK_PARTS = re.compile(
    r"(\d+)(?:[:h](\d+)(?:[:.]([\d.,]+))?)?\s*(?:([ap])\.?m\.?)?\s*([a-z]+)?(?:([+-])(\d\d??):?(\d\d)?)?"
)
_FILLERS = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(of|at)\b"
_MONTH = r"(?:0?[1-9]|1[0-2])"
_NAMED = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
# What is handed to pandas names its year in full, and leaves no doubt about the month.
_WHOLE_DAY = rf"\d{{4}}( ({_MONTH}|{_NAMED})( \d\d?)?|{_MONTH}\d\d)|(\d\d? {_NAMED}|{_NAMED} \d\d?) \d{{4}}"
_HOW_TO_WRITE = 'Write it as 2024-01-31, or give its pattern in time_format, such as "%d %b %Y".'

type Fault = Callable[[int, str], InputError]
"""Makes the error for the cell at an index."""


@dataclass(frozen=True)
class Dates:
    """Moments, with the order of day and month if it mattered."""

    moments: Ints
    day_first: bool | None = None
    # Whether the cells gave time zones, so that the moments are in UTC.
    zoned: bool = False


def as_text(moment: int) -> str:
    """A moment in ISO form, as short as it allows."""
    return str(np.datetime64(int(moment), "us")).removesuffix(".000000").removesuffix("T00:00:00")


def parse_dates(cells: pa.ChunkedArray, day_first: bool | None, pattern: str | None, fault: Fault) -> Dates:
    """Read cells by a strptime pattern, or else in any spelling that is not ambiguous."""
    if pattern:
        # Without a year there is no telling whether February has a 29th.
        leap, year = (" 2000", " %Y") if "%d" in pattern and "%y" not in pattern.lower() else ("", "")
        texts, codes, refuse = _distinct(cells, fault)
        return Dates(_by_pandas(texts + leap, pattern + year, refuse)[codes])
    for zone in (None, "UTC"):
        try:
            # Trying one cell first saves a slow failure on all of them.
            pc.cast(cells[:1], pa.timestamp("us", zone))
            moments = pc.cast(cells, pa.timestamp("us", zone)).cast(pa.int64())
            return Dates(moments.to_numpy(), zoned=zone is not None)
        except pa.ArrowInvalid:
            pass
    days, codes, refuse = _distinct(pc.replace_substring_regex(cells, CLOCK, " ", max_replacements=1), fault)
    if (undated := (days == " ").to_numpy()[codes]).any():
        shown = quoted(cells[int(undated.argmax())])
        raise fault(
            int(undated.argmax()), f'{shown} has no date. Add one, or set time_format, such as "%H:%M".'
        )
    midnights, day_first = _midnights(days, day_first, refuse)
    clocks = pc.struct_field(pc.extract_regex(cells, CLOCK), "clock").fill_null("")
    clocks, clock_codes, refuse = _distinct(clocks, fault)
    times, zoned = map(np.array, zip(*map(_time_of_day, clocks.tolist()), strict=True))
    refuse(np.isnan(times), "{} cannot be read as a time of day. Correct it.")
    refuse(zoned != zoned[0], "only some times have a time zone. Give it in all or none.")
    return Dates(midnights[codes] + times.astype(np.int64)[clock_codes], day_first, bool(zoned[0]))


type _Refuse = Callable[[Flags, str], None]


def _distinct(cells: pa.ChunkedArray, fault: Fault) -> tuple[pd.Series, Ints, _Refuse]:
    """The distinct texts, each cell's place in them, and a way to refuse the first of some texts."""
    encoded = pc.dictionary_encode(cells).combine_chunks()
    texts, codes = pd.Series(encoded.dictionary.to_pylist(), dtype=object), encoded.indices.to_numpy()

    def refuse(bad: Flags, message: str) -> None:
        if bad.any():
            code = int(np.argmax(bad))
            raise fault(int((codes == code).argmax()), message.replace("{}", quoted(texts[code].strip())))

    return texts, codes, refuse


def _by_pandas(texts: pd.Series, pattern: str, refuse: _Refuse) -> Ints:
    try:
        # pandas takes these two words for the present moment, whatever the pattern.
        moments = pd.to_datetime(texts.mask(texts.isin(["now", "today"])), "coerce", utc=True, format=pattern)
    except (ValueError, re.error) as error:
        raise InputError(f"time_format is not a pattern of dates ({error}). Correct it.") from None
    refuse(moments.isna().to_numpy(), f"{{}} cannot be read as a date or time. {_HOW_TO_WRITE}")
    return moments.to_numpy("datetime64[us]").astype(np.int64)


def _midnights(days: pd.Series, day_first: bool | None, refuse: _Refuse) -> tuple[Ints, bool | None]:
    """The start of each day, and whether the day came before the month."""
    days = days.str.replace(_FILLERS, "", regex=True).str.replace(r"(?<=\d)(st|nd|rd|th)\b", "", regex=True)
    days = days.str.replace(r"(?<!^)[\W_]+|^[\s,.]+", " ", regex=True).str.strip()
    numbers = days.str.extract(r"^([0-9]{1,2}) ([0-9]{1,2}) ([0-9]{2}|[0-9]{4})$")
    if day_first is None:
        day_first = _settle_order(numbers, refuse)
    days = (numbers[2] + " " + numbers[1 if day_first else 0] + " " + numbers[0 if day_first else 1]).fillna(
        days
    )
    short = days.str.fullmatch(r"\w{1,9} \w{1,9} \d\d?") & ~days.str.contains(r"\d{4}")
    year = r"^(?=\d\d \d+ \d+$)|(?<= )(?=\d\d$)"
    days[short] = [re.sub(year, _century, day, count=1) for day in days[short]]
    midnights = _by_pandas(days.where(days.str.fullmatch(_WHOLE_DAY)), "mixed", refuse)
    if np.ptp(midnights) > 50 * 365 * DAY:
        refuse(short.to_numpy(), "the century of {} is not clear. Write years with four digits.")
    return midnights, day_first


def _century(year: re.Match[str]) -> str:
    return "19" if year.string[year.end() :][:2] >= "69" else "20"


def _settle_order(numbers: pd.DataFrame, refuse: _Refuse) -> bool | None:
    """Whether dates such as 01/02/2020 have the day first, going by those that can be read only one way."""
    first, second, last = numbers.to_numpy(float).T
    padded = (numbers.sum(axis=1).astype(str).str.len() == 6).to_numpy()
    may_be_year_first = (padded & (second <= 12) & (last <= 31) & (last > 0)).all()
    # Only a log that would last over ten years with the year first, and less with it last, leaves no doubt.
    if may_be_year_first and not np.ptp(last) <= 10 < np.ptp(first):
        refuse(
            padded,
            "it is not clear which number is the year in {}. If the last, set day_first; if not, give a "
            'pattern in time_format, such as "%y/%m/%d".',
        )
    day, month = (first > 12) & (second <= 12), (second > 12) & (first <= 12)
    if day.any() and month.any():
        later = day if day.argmax() > month.argmax() else month
        refuse(later, "{} and an earlier date put day and month in opposite orders. Write all as 2024-01-31.")
    if day.any() or month.any():
        return bool(day.any())
    refuse(
        (first != second) & (first <= 12),
        "{} may have the day or the month first, and no other date settles it. "
        "Set day_first = true or false under [uses], or write dates as 2024-01-31.",
    )
    return None


def _time_of_day(text: str) -> tuple[float, bool]:
    """Microseconds since midnight, or NaN if no clock shows it, and whether that is in UTC."""
    if not (found := _CLOCK_PARTS.fullmatch(text.lower())):
        return (np.nan if text else 0.0), False
    hour, minute, second, half, zone, sign, zone_hours, zone_minutes = found.groups("")
    hours, minutes, seconds = int(hour), int(minute or 0), float(second.replace(",", ".") or 0)
    if hours > (12 if half else 24) or minutes > 59 or seconds >= 61:
        return np.nan, False
    hours = (hours % 12 + 12 * (half == "p") if half else hours) - _ZONES.get(zone, 0)
    minutes -= int(sign + "1") * (60 * int(zone_hours or 0) + int(zone_minutes or 0))
    return (60 * hours + minutes) * 60 * SECOND + round(seconds * SECOND), bool(zone or sign)
