"""People's lists, from a table with a row for each response, or a wide one (`wide_lists.py`).

The headings are those of SNAFU, forager and psifr, and the plain ones that people type.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from fmie.support.errors import InputError, suggestion
from fmie.support.wording import counted, named
from fmie.tables.options import TableOptions
from fmie.tables.read import below_header, read_cells
from fmie.tables.table import Table, headed, heading_key
from fmie.tables.wide_lists import LIST, PERSON, WORD, is_missing, is_wide_header, lengthened

_POSITION = ["position", "pos", "order", "rank", "itemnum", "itemnumber", "responsenum", "responsenumber"]
_TIME = ["rtstart", "onset", "onsets", "onsetms", "time", "times", "timems", "seconds", "rt", "rtms", "irt"]
_STUDY, _RECALL = {"study", "word", "encoding"}, {"recall", "recword", "retrieval"}

type Selection = Mapping[str, Sequence[str]]
"""The values to keep, by column."""


@dataclass(frozen=True)
class Responses:
    """A table of lists, as it was typed.

    `rows` has person, group, category, list (numbered from 0), is_study, word and gap, in the order of
    events. `gap` is the time since the response before, in the file's unit, or NaN.
    """

    path: Path
    rows: pd.DataFrame
    notes: list[str]


def read_lists(
    path: Path, options: TableOptions, where: Selection | None = None, group: str | None = None
) -> Responses:
    """The lists in a file. `where` selects rows, and `group` names a column that sorts people into groups."""
    table = read_cells(path, options, lambda row: _is_long_header(row) or is_wide_header(row))
    if _is_long_header(table.row(0)):
        table = below_header(table)
    else:
        table = lengthened(table, [*(where or {}), *filter(None, [group])])
    person, word, kind = table.headed(*PERSON), table.headed(*WORD), table.headed("trialtype")
    assert word is not None
    cells = pd.DataFrame({at: table.names(at) for at in range(table.width)})
    # A column such as "trial" may count the lists or the responses.
    labels = [at for key in LIST if (at := table.headed(key)) is not None]
    is_recall = kind is not None and bool(cells[kind].map(heading_key).isin(_STUDY).any())
    category = None if is_recall else table.headed("category", "task")
    grouping = None if group is None else table.find(group)
    keys = [at for at in (person, category, *labels) if at is not None]
    cells = _filled_down(table, cells[~is_missing(cells[word])], [*keys, grouping])
    notes = [*table.notes]
    if blank := len(table) - len(cells):
        notes.append(f"Skipped {counted(blank, 'row')} without a word.")
    cells, position = _selected(table, cells, where or {}), table.headed(*_POSITION)
    if len(keys) > 1 and labels and not cells.duplicated(keys).any() and not _are_joined(cells[word]):
        position = keys.pop() if position is None else position

    rows = pd.DataFrame({"list": cells.groupby(keys, sort=False).ngroup(), "word": cells[word]})
    rows["person"] = cells[keys].agg(" ".join, axis=1) if person is None else cells[person]
    rows["group"], rows["category"] = ("" if at is None else cells[at] for at in (grouping, category))
    rows["is_study"] = _studied(table, cells[kind]) if is_recall else False
    rows = _in_order(table, rows, position)
    rows["gap"], clock = _gaps(table, rows, position)
    if not rows["list"].duplicated().any():
        if not _are_joined(rows["word"]):
            raise InputError(f"{path}: every list has just one word. Give each list's rows the same person.")
        rows = rows.assign(word=rows["word"].str.split(r"\s*[,;\n]\s*"), gap=np.nan).explode("word")
        rows, clock = rows[rows["word"] != ""], ["Split each cell into words at its commas and semicolons."]
    _check_groups(table, rows, group)
    return Responses(path, rows.reset_index(drop=True), notes + clock)


def _is_long_header(row: Sequence[str]) -> bool:
    return headed(row, WORD) is not None and headed(row, PERSON + LIST) is not None


def _are_joined(words: pd.Series) -> bool:
    return bool(words.str.contains(r"[,;\n]").mean() > 0.5)


def _filled_down(table: Table, cells: pd.DataFrame, columns: Sequence[int | None]) -> pd.DataFrame:
    """People type a label only on its first row, and not always alike. The first column is the owner's."""
    if cells.empty:
        raise InputError(f"{table.path} holds no words. Export it again.")
    cells, owner = cells.copy(), None
    for at in (at for at in columns if at is not None):
        alike = cells[at].str.normalize("NFKC").str.casefold().str.rstrip(".")
        given = cells[at].groupby(alike).transform("first").mask(cells[at] == "")
        cells[at] = (given if owner is None else given.groupby(owner)).ffill().fillna("")
        if owner is None and not (owner := cells[at]).iloc[0]:
            raise table.problem(cells.index[0], f"the {table.label(at)} is blank. Fill it in.")
    return cells


def _selected(table: Table, cells: pd.DataFrame, where: Selection) -> pd.DataFrame:
    for column, values in where.items():
        found = cells[table.find(column)]
        for value in values:
            if not (found.str.casefold() == value.casefold()).any():
                known = found.unique()
                raise InputError(
                    f"uses.where: no row of {table.path} that is left has {column} = {value!r}."
                    f"{suggestion(value, known)} There are {named(known[:8], len(known))}."
                )
        cells = cells[found.str.casefold().isin([value.casefold() for value in values])]
    return cells


def _studied(table: Table, kinds: pd.Series) -> pd.Series:
    keys = kinds.map(heading_key)
    if len(other := kinds[~keys.isin(_STUDY | _RECALL)]):
        raise table.problem(
            other.index[0],
            f"the trial type {other.iloc[0]!r} is neither 'study' nor 'recall'. Correct it, or keep "
            "the others with uses.where = { trial_type = ['study', 'recall'] }.",
        )
    return keys.isin(_STUDY)


def _in_order(table: Table, rows: pd.DataFrame, position: int | None) -> pd.DataFrame:
    if position is None:
        rows["position"] = np.nan
    else:
        rows["position"] = table.keep(np.isin(np.arange(len(table)), rows.index)).numbers(position)
        if len(again := rows.index[rows.duplicated(["list", "is_study", "position"])]):
            raise table.problem(
                again[0],
                f"this list already has a word at {table.label(position)} {rows['position'][again[0]]:g}. "
                "If a person has several lists, number them in a column headed 'list'.",
            )
    return rows.sort_values(["list", "is_study", "position"], ascending=[True, False, True], kind="stable")


def _gaps(table: Table, rows: pd.DataFrame, position: int | None) -> tuple[pd.Series, list[str]]:
    """Times that rise through the lists are onsets, and others intervals. Positions that skip serve too."""
    parts = [rows["list"], rows["is_study"]]
    if (at := table.headed(*_TIME)) is not None and table.is_numeric(at):
        times = pd.Series(table.as_numbers(table.columns[at]))[rows.index]
        times = times.where(np.isfinite(times))
        steps = times.groupby(parts).diff()
        are_onsets = (steps < 0).sum() <= 0.05 * steps.count()
        gaps, meaning = (steps, "each response's onset") if are_onsets else (times, "the time since the last")
        if (gaps > 0).any():
            notes = [f"Read {table.label(at)!r} as {meaning}."]
            if unknown := int((times.isna() & ~rows["is_study"]).sum() + (gaps < 0).sum()):
                notes.append(f"Took {counted(unknown, 'time')}, missing or out of order, as the median.")
            return gaps.where(gaps >= 0), notes
    notes = [] if at is None else [f"Left out {table.label(at)!r}, which holds no usable times."]
    steps = rows["position"].groupby(parts).diff()
    if position is not None and steps.nunique() > 1:
        return steps, [*notes, f"{table.label(position)!r} skips numbers, so it may serve as a clock."]
    return steps * np.nan, notes


def _check_groups(table: Table, rows: pd.DataFrame, group: str | None) -> None:
    if group is None:
        return
    if len(blank := rows.index[rows["group"] == ""]):
        raise table.problem(blank[0], f"the {group} is blank. Fill it in, or leave it out with uses.where.")
    firsts = rows.drop_duplicates(["person", "group"])
    if len(again := firsts[firsts.duplicated("person")]):
        raise table.problem(
            again.index[0],
            f"{again['person'].iloc[0]!r} has a second {group}, but uses.group compares different people. "
            "Give each person a name of their own, or fit one condition at a time with uses.where.",
        )
