"""Which columns of a use log hold its times, memories and counts.

A column is a time if its heading says so or if it holds dates. Plain numbers under any other heading are
never one, and a column that would change the times is never passed over in silence.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fmie.support.errors import InputError
from fmie.tables.dates import CLOCK
from fmie.tables.options import LogOptions
from fmie.tables.read import below_header, read_cells
from fmie.tables.table import Table, has_columns, headed, heading_key, heading_words, looks_numeric, matches
from fmie.tables.text import quoted

# Whole headings, best first.
_TIMES = (
    *("datetime", "timestamp", "date", "time", "times", "dates", "unix", "unixtime", "createdat"),
    *("createdutc", "onset", "when", "t", "day"),
)
_MEMORIES = (
    *("memory", "word", "item", "concept", "term", "token", "lemma", "node", "stimulus", "memories"),
    *("words", "name"),
)
# A heading with a word of the first set is a time, unless it also has one of the second.
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "onset", "started", "unix", "ts", "clock", "elapsed"}
_TIME_WORDS |= {
    "epoch",
    "utc",
    "created",
    "hour",
    "minute",
    "second",
    "day",
    "week",
    "month",
    "year",
    "step",
    "tick",
}
_TIME_WORDS |= {f"{word}s" for word in _TIME_WORDS - {"time"}}
_SPAN_WORDS = {"response", "reaction", "rt", "duration", "latency", "taken", "spent", "reading", "interval"}
_SPAN_WORDS |= {"age", "birth", "zone", "due", "since", "per", "of"}
_COUNT = (
    r"n|(n|num|number|no|total|use|usage)?(of)?(counts?|uses|occurrences|mentions|repetitions|times(used)?)"
)
# These may as well describe the word itself.
_PERHAPS_COUNT = r"(word|token)?(freq|frequency|count)|total|tally|number|num"
_UNIX = r"1\d{9}(\d{3})*(\.\d+)?"
_REMEDY = "Name the time and the memory with the option columns."


def read_columns(path: Path, names: Sequence[str], options: LogOptions) -> tuple[Table, list[int], int]:
    """The table below its header, the columns that make up the time, and the column of memories."""

    def known(row: Sequence[str]) -> bool:
        has_time = headed(row, _TIMES) is not None or any(map(_says_time, row))
        usual = has_time and headed(row, _MEMORIES) is not None
        return options.header is not False and (usual or has_columns(row, options.columns))

    table = read_cells(path, options, known)
    first = table.row(0)
    is_header = known(first) or all(_holds([cell]) == "text" for cell in first if cell)
    if is_header if options.header is None else options.header:
        table = below_header(table)
    holds = [_holds(table.sample(index)) for index in range(table.width)]
    # Anki's table of reviews gives the moment as `id`. Its `time` is how long the answer took.
    anki = ("id", "cid") if has_columns(table.header or [], ("id", "cid", "ease", "ivl")) else None
    if given := options.columns or anki:
        time, memory, *_ = chosen = list(map(table.find, given))
        if len(set(chosen)) < len(chosen):
            raise InputError(f"columns names a column twice: {given}. Give each once.")
        return table, [time] if options.time_format else _with_clock(table, time, holds), memory

    times = [_time_column(table, holds)]
    if not options.time_format:
        times = _date_parts(table, times[0]) or _with_clock(table, times[0], holds)
    memory = _memory_column(table, times, names)
    for other in sorted(set(range(table.width)) - {*times, memory}):
        if _rivals(table, other, times, holds):
            both = " and ".join(quoted(table.label(at)) for at in (times[0], other))
            raise table.problem(0, f"both {both} may hold the time. {_REMEDY}")
    return table, times, memory


def _memory_column(table: Table, times: list[int], names: Sequence[str]) -> int:
    if (by_heading := table.headed(*_MEMORIES)) is not None:
        return by_heading
    found = [at for at in range(table.width) if at not in times]
    if len(found) > 1:
        folded, keys = {name.casefold() for name in names}, list(map(heading_key, table.header or []))
        found = [
            at for at in found if not (keys and re.fullmatch(f"|unnamed0|id|index|row|{_COUNT}", keys[at]))
        ]
        found = [at for at in found if any(cell.casefold() in folded for cell in table.sample(at))]
    if len(found) != 1:
        raise table.problem(0, f"it is not clear which of {table.labels()} holds the memory. {_REMEDY}")
    return found[0]


def _says_time(heading: str) -> bool:
    words = heading_words(heading)
    return heading_key(heading) == "timeofday" or bool(words & _TIME_WORDS and not words & _SPAN_WORDS)


def _holds(cells: list[str]) -> str:
    """What most cells are: a "number", "clock", "date", "moment" (both) or "text"."""

    def kind(cell: str) -> str:
        day = re.sub(CLOCK, " ", cell, count=1)
        if looks_numeric(cell) and cell.count(".") < 2:
            return "number"
        if re.search(r"\d+[\W_]+\w+[\W_]+\d\d|\d{4}-\d\d|[A-Za-z]{3}\W+\d\d?\w*\W+\d\d", day):
            return "date" if day == cell else "moment"
        return "text" if day.strip() else "clock"

    kinds = [kind(cell[:100]) for cell in cells[:20]]
    return max(kinds, key=kinds.count, default="nothing")


def _time_column(table: Table, holds: list[str]) -> int:
    others = sorted(set(range(table.width)) - {table.headed(*_MEMORIES)})
    found = [at for key in _TIMES if (at := table.headed(key)) is not None]
    if found:
        return next((at for at in found if holds[at] == "moment"), found[0])
    found = [at for at in others if _says_time(table.label(at)) and holds[at] not in ("text", "nothing")]
    dated = [at for at in others if holds[at] in ("date", "moment")]
    found = [at for at in found if at in dated] or found
    found = found or [at for at in dated if not heading_words(table.label(at)) & _SPAN_WORDS]
    if not found and table.width == 2 and not any(map(str.isalpha, (table.header or "0")[0])):
        found = [at for at in others if holds[at] != "text"][:1]
    if len(found) != 1:
        raise table.problem(
            0,
            f'it is not clear which of {table.labels()} holds the time. Head it "time", or name it and '
            "the memory with the option columns. Lists of words without times go in uses.lists.",
        )
    return found[0]


def _with_clock(table: Table, date: int, holds: list[str]) -> list[int]:
    """A column of dates, and the time of day if that has a column of its own."""
    clocks = [at for at, kind in enumerate(holds) if kind == "clock"]
    clocks = [at for at in clocks if table.header is None or _says_time(table.label(at))]
    if holds[date] != "date":
        return [date]
    return [date, *clocks] if len(clocks) == 1 else [date, *_clock_parts(table)]


def _clock_parts(table: Table) -> list[int]:
    parts = [table.headed(part) for part in ("hour", "minute", "second")]
    return [at for at in parts[: [*parts, None].index(None)] if at is not None]


def _date_parts(table: Table, day: int) -> list[int]:
    """The columns of year, month and day, and perhaps of hour, minute and second, if the date comes so."""
    year, month, within = table.headed("year"), table.headed("month"), table.headed("month", "week", "year")
    is_day = day == table.headed("day", "date")
    if not is_day or within is None or not matches(table.columns[day], r"\d{1,3}").all():
        return []
    if year is None or month is None or not matches(table.columns[year], r"\d{4}").all():
        raise table.problem(
            0,
            f"{quoted(table.label(day))} may start again in each {table.label(within)}. Give the year in "
            "four digits and the month too, or name the time and memory with the option columns.",
        )
    return [year, month, day, *_clock_parts(table)]


def _rivals(table: Table, other: int, times: list[int], holds: list[str]) -> bool:
    """Whether another column has a better claim to be the time, or tells more uses apart."""
    label, time = table.label(other), times[0]
    if heading_words(label) & _SPAN_WORDS or holds[other] in ("text", "nothing"):
        return False
    is_plain = times == [time] and holds[time] == "number" and not re.match(_UNIX, table.row(0)[time])
    if is_plain and (holds[other] in ("date", "moment") or re.fullmatch(_UNIX, table.row(0)[other])):
        return True
    if is_plain and heading_key(label) in ("day", "week", "month", "year"):
        # The time may start again in each of these.
        order = np.argsort(table.as_numbers(table.columns[time]), kind="stable")
        if (np.diff(table.as_numbers(table.columns[other])[order]) < 0).any():
            return True
    if holds[other] == "number" and not _says_time(label):
        return False
    is_clock = holds[other] == "clock" or heading_key(label) == "time"
    return (times == [time] and holds[time] == "date" and is_clock) or _is_finer(table, other, times)


def _is_finer(table: Table, other: int, columns: list[int]) -> bool:
    """Whether another column tells apart some rows that are the same in these."""
    rows = pa.table({str(at): table.columns[at] for at in (other, *columns)})
    values = rows.group_by(rows.column_names[1:], False).aggregate([(str(other), "count_distinct")])
    return bool(pc.max(values.columns[-1]).as_py() > 1)


def time_cells(table: Table, times: list[int]) -> pa.ChunkedArray:
    """The columns that make up the time, joined into one."""
    date, *rest = (table.columns[at] for at in times)
    if len(times) > 2 and times[0] == table.headed("year"):
        date, rest = pc.binary_join_element_wise(date, *rest[:2], "-"), rest[2:]
    if rest and table.is_numeric(times[-1]):
        parts = [pc.utf8_lpad(part, 2, "0") for part in rest]
        rest = [pc.binary_join_element_wise(*[*parts, "00", "00"][:3], ":")]
    return pc.utf8_rtrim_whitespace(pc.binary_join_element_wise(date, *rest, " ")) if rest else date


def count_column(table: Table, times: list[int], memory: int, options: LogOptions) -> int | None:
    """The column that says how many uses each row stands for, if there is one."""
    if options.columns and len(options.columns) == 3:
        return table.find(options.columns[2])
    keys = {at: heading_key(table.label(at)) for at in range(table.width) if at not in (*times, memory)}
    sure = [at for at, key in keys.items() if re.fullmatch(_COUNT, key)]
    doubtful = [at for at, key in keys.items() if re.fullmatch(_PERHAPS_COUNT, key) and table.is_numeric(at)]
    if not (found := sure or ([] if options.columns else doubtful)):
        return None
    cells = table.columns[found[0]]
    numbers_rows = keys[found[0]] in ("n", "num", "number") and len(table) > 2
    numbers_rows = numbers_rows and bool((np.diff(table.as_numbers(cells)) == 1).all())
    # A number that is the same wherever its word occurs may be a fact about the word.
    sure = sure or (found if _is_finer(table, found[0], [memory]) else [])
    if len(sure) == 1 and not numbers_rows:
        return sure[0]
    if options.columns and numbers_rows:
        return None
    raise table.problem(
        0,
        f"it is not clear whether {quoted(table.label(found[0]))} counts the uses in each row. With the "
        "option columns, name the time, the memory and, if there is one, the count.",
    )
