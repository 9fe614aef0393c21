"""The time column of a use log: plain numbers, Unix times or dates, and the part of it to use."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fmie.support.arrays import Flags, Floats, Ints
from fmie.support.errors import InputError
from fmie.tables.dates import CLOCK, DAY, SECOND, Dates, as_text, parse_dates
from fmie.tables.options import SECONDS_IN, LogOptions
from fmie.tables.table import Table, heading_key, looks_numeric, matches

UNITS = {unit: seconds * SECOND for unit, seconds in SECONDS_IN.items()}
# Dates written as a count: what to call them, the microseconds in one step, and the count at 1970.
_COUNTS = {
    "unix": ("Unix times", SECOND, 0),
    "unix_ms": ("Unix times in milliseconds", 1000, 0),
    "unix_us": ("Unix times in microseconds", 1, 0),
    "unix_ns": ("Unix times in nanoseconds", 0.001, 0),
    "excel": ("spreadsheet day numbers", DAY, 25_569),
}
_COMPACT_MONTH = r"([12]\d{3})(0[1-9]|1[0-2])"
_COMPACT_DATE = _COMPACT_MONTH + r"(0[1-9]|[12]\d|3[01])"
_COMPACT_CLOCK = r"[T_ ]?([01]\d|2[0-3])([0-5]\d)([0-5]\d)?"


@dataclass(frozen=True)
class Clock:
    """Each row's time since the start, and whether it is in the part to use."""

    time: Floats
    inside: Flags
    span: float
    origin: str
    unit: str | None
    description: str


def read_clock(table: Table, cells: pa.ChunkedArray, heading: str, options: LogOptions) -> Clock:
    """Read the times of a log from `cells`, which stand under `heading`."""
    table.refuse(pc.equal(cells, "").to_numpy(), cells, "the time is missing. Fill it in, or delete the row.")
    form, key = options.time_format, heading_key(heading)
    if form not in (None, "number", *_COUNTS) and "%" not in str(form):
        raise InputError(
            f"time_format = {form!r} is not one of number, {', '.join(_COUNTS)}, "
            'or a pattern such as "%d %b %Y".'
        )
    sample = cells[:200].to_pylist()
    numeric = 2 * sum(looks_numeric(cell) and cell.count(".") < 2 for cell in sample) >= len(sample)
    if form is None and _all_match(cells, f"{_COMPACT_DATE}({_COMPACT_CLOCK})?"):
        cells = pc.replace_substring_regex(cells, _COMPACT_DATE + _COMPACT_CLOCK, r"\1-\2-\3 \4:\5:\6")
        cells = pc.utf8_rtrim(cells, ":")  # where there are no seconds
    elif form is None and key in ("date", "month") and _all_match(cells, _COMPACT_MONTH):
        cells = pc.replace_substring_regex(cells, _COMPACT_MONTH, r"\1-\2")
    elif form in ("number", *_COUNTS) or (form is None and numeric):
        numbers = table.as_numbers(cells)
        table.refuse(~np.isfinite(numbers), cells, "the time {} is not a finite number. Correct it.")
        form = form or _kind_of_number(table, cells, float(np.median(numbers)), key)
        if form == "number":
            return _plain_clock(table, numbers, options)
        message = f'{{}} is out of range for {_COUNTS[form][0]}. Correct it, or set time_format = "number".'
        table.refuse(~_is_datable(numbers, form), cells, message)
        return _calendar_clock(table, Dates(_from_count(numbers, form)), form, options)
    return _calendar_clock(table, parse_dates(cells, options.day_first, form, table.problem), form, options)


def _all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(matches(cells[:1], pattern)[0] and matches(cells, pattern).all())


def _kind_of_number(table: Table, cells: pa.ChunkedArray, typical: float, heading: str) -> str:
    """Numbers of 1e8 or more are Unix times, in the unit that puts them within 3,000 years of 1970."""
    size = abs(typical)
    forms = [form for form, (_, step, zero) in _COUNTS.items() if not zero and 1e14 <= size * step < 1e17]
    if "date" in heading and 10_000 < typical < 100_000:
        forms.append("excel")
    form = [*forms, "unix" if re.search("unix|epochs[a-z]|epochtime|posix", heading) else "number"][0]
    to_the_hour = form == "unix" and _all_match(cells, r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d([01]\d|2[0-3])")
    if to_the_hour or (form == "number" and heading == "date" and typical >= 100_000):
        raise table.problem(
            0,
            f"'{cells[0]}' may be a date without separators. "
            f'Give its pattern in time_format, such as "%y%m%d", or set that to "{form}".',
        )
    return form


def _is_datable(numbers: Floats, form: str) -> Flags:
    _, step, zero = _COUNTS[form]
    return np.abs(numbers - zero) < 8000 * UNITS["year"] / step


def _from_count(numbers: Floats, form: str) -> Ints:
    _, step, zero = _COUNTS[form]
    # Whole steps are multiplied as integers, since a float cannot hold every microsecond of a distant year.
    whole = np.floor(numbers - zero) if step >= 1 else np.zeros_like(numbers)
    return whole.astype(np.int64) * int(step) + np.round((numbers - zero - whole) * step).astype(np.int64)


def _plain_clock(table: Table, numbers: Floats, options: LogOptions) -> Clock:
    def bound(key: str, value: float | str | None, default: float) -> float:
        if isinstance(value, str) and not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value):
            raise InputError(
                f"{key} = {value!r}, but the times in {table.path} are plain numbers. "
                'Give a number, or set time_format = "unix" if they are Unix times.'
            )
        return float(default if value is None else value)

    start, end = bound("start", options.start, numbers.min()), bound("end", options.end, numbers.max())
    if not np.isfinite(end - start):
        raise InputError(f"The times in {table.path} span more than a number can hold. Scale them down.")
    inside = (numbers >= start) & (numbers <= end)
    _check_window(table, inside, f"{numbers.min():.15g} to {numbers.max():.15g}")
    description = f"numbers from {start:.15g} to {end:.15g}"
    return Clock(
        np.clip(numbers, start, end) - start, inside, end - start, f"{start:.15g}", options.unit, description
    )


def _calendar_clock(table: Table, dates: Dates, form: str | None, options: LogOptions) -> Clock:
    def bound(key: str, value: float | str) -> int:
        if not isinstance(value, str):
            if form in _COUNTS and _is_datable(np.array([value]), form)[0]:
                return int(_from_count(np.array([value]), form)[0])
            raise InputError(
                f'{key} = {value:.15g}, but {table.path} holds dates. Give a date, such as "2024-01-31".'
            )
        order = dates.day_first if options.day_first is None else options.day_first
        cell = pa.chunked_array([[value.strip()]])
        read = parse_dates(cell, order, None, lambda _, message: InputError(f"{key}: {message}"))
        return int(read.moments[0])

    moments, unit = dates.moments, options.unit or "day"
    start = int(moments.min()) if options.start is None else bound("start", options.start)
    end = last = int(moments.max()) if options.end is None else bound("end", options.end)
    # An end that names a day takes in the whole of that day.
    if isinstance(options.end, str) and not re.search(rf"{CLOCK}|T\d", options.end) and (moments % DAY).any():
        end, last = end + DAY, end + DAY - 1
    inside = (moments >= start) & (moments <= last)
    _check_window(table, inside, f"{as_text(int(moments.min()))} to {as_text(int(moments.max()))}")
    kind = _COUNTS[form][0] if form in _COUNTS else "dates"
    kind += {True: " with the day first", False: " with the month first", None: ""}[dates.day_first]
    description = f"{kind} from {as_text(start)} to {as_text(end)}{' UTC' * dates.zoned}, counted in {unit}s"
    step = UNITS[unit]
    return Clock(
        (moments - start) / step, inside, (end - start) / float(step), as_text(start), unit, description
    )


def _check_window(table: Table, inside: Flags, extent: str) -> None:
    if not inside.any():
        raise InputError(
            f"No row of {table.path} falls between start and end: it runs from {extent}. Change them."
        )
