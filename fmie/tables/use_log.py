"""A log of uses: a table of times and memory names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError
from fmie.support.wording import counted
from fmie.tables.clock import read_clock
from fmie.tables.options import LogOptions
from fmie.tables.read import has_columns, read_table
from fmie.tables.table import Table, composed, encode_names, heading_key, looks_numeric, matches
from fmie.tables.text import quoted

MAX_USES = 10**8

# Headings, best first.
_TIMES = (
    *("datetime", "timestamp", "date", "time", "times", "dates", "unix", "unixtime", "createdat"),
    *("createdutc", "onset", "when", "t", "day"),
)
_MEMORIES = (
    *("memory", "word", "item", "concept", "term", "token", "lemma", "node", "stimulus", "memories"),
    *("words", "name"),
)
_COUNTS = ("count", "counts", "uses", "occurrences")
_ROW_NAMES = ("", "unnamed0", "id", "index", "row")


@dataclass(frozen=True, eq=False)
class UseLog:
    """Uses in order of time, then of memory.

    `time` counts from `origin` (a date or number of the log, as text) in `unit` (None for plain numbers), up
    to `span`. `unmatched` counts the uses of each name that is not in the graph, commonest first. `reading`
    says in sentences how the file was read.
    """

    memory: Ints
    time: Floats
    span: float
    origin: str
    unit: str | None
    unmatched: dict[str, int]
    reading: list[str]


def read_use_log(path: str | Path, names: Sequence[str], **options: Any) -> UseLog:
    """Read the uses of the memories called `names`. The options are the fields of `LogOptions`."""
    settings = LogOptions.checked(options)
    table, time_column, memory_column = _read_columns(Path(path), names, settings)
    cells, time_label = _time_cells(table, time_column, settings)
    clock = read_clock(table, cells, time_label, settings)
    logged, codes = encode_names(table.columns[memory_column])
    if "" in logged:
        raise table.problem(
            int((codes == logged.index("")).argmax()), "the name is missing. Fill it in, or delete the row."
        )
    positions, recased = _match(logged, names)
    counts, count_label = _counts(table, (time_column, memory_column))
    counts = counts * clock.inside
    totals = np.bincount(codes, counts, len(logged)).astype(np.int64)
    missing = [code for code in np.argsort(-totals, kind="stable") if positions[code] < 0 < totals[code]]
    unmatched = {logged[code]: int(totals[code]) for code in missing}

    rows = np.repeat(np.arange(len(table), dtype=np.int32), counts * (positions[codes] >= 0))
    if not len(rows):
        raise InputError(
            f"No name in {path} is a memory of the graph. Its {table.label(memory_column)} has "
            f"{', '.join(map(quoted, logged[:3]))}; the graph has {', '.join(map(quoted, names[:3]))}. "
            "Check the graph, and the options columns, start and end."
        )
    memory, time = positions[codes[rows]], clock.time[rows]
    order = np.lexsort((memory, time))
    columns = f"time = {time_label}, memory = {table.label(memory_column)}{count_label}"
    used = counted(int(np.count_nonzero(np.bincount(memory))), "memory", "memories")
    reading = [
        f"Read {counted(len(rows), 'use')} of {used} from {Path(path).name} ({columns}).",
        f"Its times are {clock.description}; the first of these is time 0.",
        *table.notes,
    ]
    if outside := int((~clock.inside).sum()):
        reading.append(f"Left out {counted(outside, 'row')} before start or after end.")
    if recased:
        reading.append(f"Matched {counted(recased, 'name')} in another letter case.")
    if unmatched:
        shown = ", ".join(f"{quoted(logged[code])} ({totals[code]:,})" for code in missing[:8])
        reading.append(
            f"Left out {counted(sum(unmatched.values()), 'use')} of {counted(len(unmatched), 'name')} "
            f"not in the graph: {shown}{', ..' * (len(unmatched) > 8)}."
        )
    return UseLog(memory[order], time[order], clock.span, clock.origin, clock.unit, unmatched, reading)


def _headed(header: Sequence[str] | None, headings: Sequence[str]) -> int | None:
    keys = [heading_key(heading) for heading in header or ()]
    return next((keys.index(heading) for heading in headings if heading in keys), None)


def _looks_like_time(cell: str) -> bool:
    return looks_numeric(cell) or len(re.findall(r"\d+", cell)) >= 2


def _read_columns(path: Path, names: Sequence[str], options: LogOptions) -> tuple[Table, int, int]:
    """The table below its header, and its time and memory columns: as named, by heading, or by content."""

    def recognize(row: Sequence[str]) -> bool:
        known = _headed(row, _TIMES) is not None and _headed(row, _MEMORIES) is not None
        return options.header is not False and (known or has_columns(row, options.columns))

    table = read_table(path, options, recognize)
    first = table.row(0)
    if (
        recognize(first) or not any(map(_looks_like_time, first))
        if options.header is None
        else options.header
    ):
        table = table.with_header()
        table = table.without(first)
        if not len(table):
            raise InputError(f"{path} has no rows below its header. Export it again.")
    if options.columns:
        time, memory = map(table.find, options.columns)
        if time == memory:
            raise InputError(f"columns names {quoted(table.label(time))} twice. Give a time and a memory.")
        return table, time, memory

    free = [
        at for at in range(table.width) if table.width == 2 or heading_key(table.label(at)) not in _ROW_NAMES
    ]
    if table.header and not table.header[0] and table.width > 2:
        free.remove(0)
    headed_time, headed_memory = _headed(table.header, _TIMES), _headed(table.header, _MEMORIES)
    samples = {at: table.sample(at) for at in free}
    times = [
        at
        for at in free
        if at != headed_memory and 2 * sum(map(_looks_like_time, samples[at])) > len(samples[at])
    ]
    times = times[:1] if table.width == 2 else times
    if headed_time is not None:
        times = [headed_time]
    memories = [at for at in free if [at] != times] if headed_memory is None else [headed_memory]
    if len(memories) > 1:
        known = {name.casefold() for name in names}
        memories = [at for at in memories if any(cell.casefold() in known for cell in samples[at])]
    if len(times) != 1 or len(memories) != 1:
        raise table.problem(
            0,
            f"it is not clear which of {table.labels()} hold the time and the memory. "
            'Head them "time" (or "date") and "memory", or name them with the option columns.',
        )
    return table, times[0], memories[0]


def _time_cells(table: Table, column: int, options: LogOptions) -> tuple[pa.ChunkedArray, str]:
    """The time column, joined to the time of day where that has a column of its own."""
    cells, label, clock = table.columns[column], table.label(column), _headed(table.header, ("time",))
    if heading_key(label) in ("day", "date") and not (options.columns or options.time_format):
        within = _headed(table.header, ("month", "week", "year"))
        if within is not None and matches(cells, r"\d{1,3}").all():
            return _date_from_parts(table, column, within)
    if clock not in (None, column) and heading_key(label) == "date" and not options.time_format:
        assert clock is not None
        if all(re.match(r"\d\d?:\d\d", cell) for cell in table.sample(clock)) and ":" not in cells[0].as_py():
            joined = pc.binary_join_element_wise(cells, table.columns[clock], " ")
            return pc.utf8_trim_whitespace(joined), f"{label} and {table.label(clock)}"
    return cells, label


def _date_from_parts(table: Table, day: int, within: int) -> tuple[pa.ChunkedArray, str]:
    """Dates from a column each for year, month and day, and perhaps for hour, minute and second."""
    year, month, *clock = (
        _headed(table.header, (part,)) for part in ("year", "month", "hour", "minute", "second")
    )
    if year is None or month is None or not matches(table.columns[year], r"\d{4}").all():
        raise table.problem(
            0,
            f"{quoted(table.label(day))} may start again in each {table.label(within)}. Give the year in "
            "four digits and the month too, or name the time and memory with the option columns.",
        )
    columns = [year, month, day]
    for column in clock:
        if column is None:
            break
        columns.append(column)
    parts = [pc.utf8_lpad(table.columns[column], 2, "0") for column in columns]
    cells = pc.binary_join_element_wise(*parts[:3], "-")
    if len(parts) > 3:
        time = pc.binary_join_element_wise(*[*parts[3:], "00", "00"][:3], ":")
        cells = pc.binary_join_element_wise(cells, time, " ")
    return cells, ", ".join(map(table.label, columns))


def _counts(table: Table, taken: tuple[int, int]) -> tuple[Ints, str]:
    """How many uses each row stands for."""
    column = _headed(table.header, _COUNTS)
    if column is None or column in taken:
        return np.ones(len(table), np.int32), ""
    cells = table.columns[column]
    counts = table.numbers(cells)
    if (bad := ~((counts >= 0) & (counts <= MAX_USES) & (counts == np.floor(counts)))).any():
        row = int(bad.argmax())
        raise table.problem(
            row, f"{quoted(cells[row])} is not a count of uses from 0 to {MAX_USES:,}. Correct it."
        )
    if counts.sum() > MAX_USES:
        raise InputError(f"{table.path} counts more than the limit of {MAX_USES:,} uses. Use a shorter log.")
    return counts.astype(np.int32), f", uses = {table.label(column)}"


def _match(logged: list[str], names: Sequence[str]) -> tuple[Ints, int]:
    """Each logged name's memory or -1, and how many were matched in another letter case."""
    exact = {composed(name): index for index, name in enumerate(names)}
    positions = np.array([exact.get(name, -1) for name in logged], np.int32)
    unknown = np.flatnonzero(positions < 0)
    if len(unknown):
        folded: dict[str, int] = {}
        for name, index in exact.items():
            folded[name.casefold()] = -1 if name.casefold() in folded else index
        positions[unknown] = [folded.get(logged[code].casefold(), -1) for code in unknown]
    return positions, int((positions[unknown] >= 0).sum())
