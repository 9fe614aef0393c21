"""A log of uses: a table of times and memory names."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from fmie.support.arrays import Floats, Ints
from fmie.support.errors import InputError
from fmie.support.idle import idle_among, refuse_idle
from fmie.support.wording import counted
from fmie.tables.clock import read_clock
from fmie.tables.log_columns import count_column, read_columns, time_cells
from fmie.tables.names import composed, encode_names, matching
from fmie.tables.options import LogOptions
from fmie.tables.table import Table
from fmie.tables.text import quoted

MAX_USES = 10**8


@dataclass(frozen=True, eq=False)
class UseLog:
    """Uses in order of time, then of memory.

    `time` counts from `origin` (a date or number of the log, as text) in `unit` (None for plain numbers), up
    to `span`. `unmatched` counts the uses of each name that is not in the graph, commonest first. `reading`
    says in sentences how the file was read. `idle` gives the options that its times leave no use for.
    """

    memory: Ints
    time: Floats
    span: float
    origin: str
    unit: str | None
    unmatched: dict[str, int]
    reading: list[str]
    idle: dict[str, str] = field(default_factory=dict)


def read_use_log(path: str | Path, names: Sequence[str], **options: Any) -> UseLog:
    """Read the uses of the memories called `names`. The options are the fields of `LogOptions`."""
    settings = LogOptions.checked(options)
    refuse_idle(idle_among(settings, settings.idle(path)))
    log = read_log(path, names, settings)
    refuse_idle(idle_among(settings, log.idle))
    return log


def read_log(path: str | Path, names: Sequence[str], options: LogOptions) -> UseLog:
    """As `read_use_log`, for options that are checked already. Those that cannot act are passed over."""
    table, times, memory_column = read_columns(Path(path), names, options)
    table = table.without_margins(times[0], memory_column)
    time_label = " and ".join(map(table.label, times))
    clock = read_clock(table, time_cells(table, times), time_label, options)
    cells = table.columns[memory_column]
    table.refuse(table.blank(memory_column), cells, "the name is missing. Fill it in, or delete the row.")
    logged, codes = encode_names(cells)
    positions = matching(logged, names)
    recased = sum(at >= 0 and composed(names[at]) != name for name, at in zip(logged, positions, strict=True))
    counts, count_label = _counts(table, count_column(table, times, memory_column, options))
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
    written = (
        clock.description.startswith("dates")
        or isinstance(options.start, str)
        or isinstance(options.end, str)
    )
    idle = {} if written else {"day_first": f"the times in {Path(path).name} are numbers"}
    return UseLog(memory[order], time[order], clock.span, clock.origin, clock.unit, unmatched, reading, idle)


def _counts(table: Table, column: int | None) -> tuple[Ints, str]:
    """How many uses each row stands for, and the words for that."""
    if column is None:
        return np.ones(len(table), np.int32), ""
    counts = table.as_numbers(table.columns[column])
    whole = (counts >= 0) & (counts <= MAX_USES) & (counts == np.floor(counts))
    table.refuse(
        ~whole, table.columns[column], f"{{}} is not a count of uses from 0 to {MAX_USES:,}. Correct it."
    )
    if counts.sum() > MAX_USES:
        raise InputError(f"{table.path} counts more than the limit of {MAX_USES:,} uses. Use a shorter log.")
    return counts.astype(np.int32), f", uses = {table.label(column)}"
