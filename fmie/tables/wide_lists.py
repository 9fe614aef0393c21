"""Tables with a row or a column for each list, as SemNeT keeps them, turned into a row for each response.

Headings say which way the lists run, if they can. Otherwise the cells must: a list leaves no blanks before
its end, and it seldom holds a word twice, whereas different people often say the same word at the same
position.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from fmie.support.arrays import Flags
from fmie.support.errors import InputError
from fmie.tables.table import Table, headed, heading_key

PERSON = ["person", "subject", "participant", "sid", "subj", "pid", "speaker", "respondent", "patient"]
PERSON += [stem + end for end in ("id", "number", "nr") for stem in PERSON] + ["id", "name"]
WORD = ["word", "item", "entry", "response", "answer", "words", "items", "responses", "answers"]
LIST = ["session", "timepoint", "block", "listnum", "list", "listnumber", "listid", "transcript", "trial"]
_LABELS = ["group", "category", "task", "condition", "diagnosis", "sex", "gender"]
_MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "<NA>", "-", ".", "99", "-99")
_NUMBERED = re.compile(r"(.*?)([0-9]{1,9})")
_FEWEST_POSITIONS, _PLAINLY = 3, 10


def is_missing(cells: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    """Which cells stand for no response. The words "none" and "null" are responses."""
    return cells.isin(_MISSING)


def is_wide_header(row: Sequence[str]) -> bool:
    """Whether a row numbers its columns, as in "response 1", "response 2" or "P01", "P02"."""
    numbers = _numbered(row)[1].values()
    return len(set(numbers)) >= _FEWEST_POSITIONS and max(numbers) - min(numbers) < 2 * len(numbers)


def lengthened(table: Table, named: Sequence[str]) -> Table:
    """From cells whose first row may be a header. The columns that are `named` describe a list."""
    cells = pd.DataFrame({at: table.names(at) for at in range(table.width)})
    first, (stem, numbered) = table.row(0), _numbered(table.row(0))
    described = set(PERSON + LIST + _LABELS) | set(map(heading_key, named))
    labels = [at for at, heading in enumerate(first) if heading_key(heading) in described]
    # A heading is no response, so a first row that shares words with the others is a list's.
    has_header = bool(labels) or not cells[1:].isin(set(first) - {""}).any(axis=None)
    body = cells[int(has_header) :]
    texts = [at for at in cells if at not in labels and not _holds_numbers(body[at])]
    is_numbered = has_header and len(numbered.keys() & texts) >= _FEWEST_POSITIONS
    if is_numbered and not first[0] and 0 in texts:  # R's row names
        first[0], labels, texts = "name", [*labels, 0], texts[1:]
    # Columns that share no word are different things, such as a name, a task and a response.
    given = body[texts].mask(is_missing(body[texts]))
    kinds = given.melt().dropna().drop_duplicates()
    if len(texts) < _FEWEST_POSITIONS or not kinds["value"].duplicated().any():
        raise InputError(
            f"{table.path}, line {table.lines[0]}: found no lists. Head one column 'person' and another "
            "'word', with a row for each response, or give each person a row or a column of words in order."
        )
    in_rows = _run_across(table, given, True if labels or stem in WORD else False if stem in PERSON else None)
    if in_rows and is_numbered:
        texts = sorted(numbered.keys() & texts, key=numbered.__getitem__)
    about = {first[at]: body[at] for at in cells if in_rows and has_header and at not in texts and first[at]}
    words = body[texts] if in_rows else body[texts].T
    if headed(list(about), PERSON) is None:
        ids = words.iloc[:, 0]
        if in_rows and ids.is_unique and not words.iloc[:, 1:].isin(set(ids)).any(axis=None):
            about["person"], words = ids, words.iloc[:, 1:]
        elif in_rows:
            about["person"] = pd.Series([f"line {line}" for line in table.lines[body.index]], body.index)
        else:
            about["person"] = pd.Series(
                {at: (has_header and first[at]) or f"column {at + 1}" for at in texts}
            )
    about = {key: values for key, values in about.items() if heading_key(key) not in WORD}
    if headed(list(about), ["listid"]) is None:
        about["list id"] = pd.Series(words.index.astype(str), words.index)
    owner, place = np.nonzero(~is_missing(words).to_numpy())
    columns = {key: values.to_numpy()[owner] for key, values in about.items()}
    columns["word"] = words.to_numpy()[owner, place]
    return replace(
        table,
        columns=[pa.chunked_array([pa.array(values, pa.string())]) for values in columns.values()],
        lines=table.lines[body.index][owner if in_rows else place],
        header=list(columns),
        notes=[*table.notes, f"Read each {'row' if in_rows else 'column'} as one list."],
    )


def _numbered(row: Sequence[str]) -> tuple[str, dict[int, int]]:
    """The commonest stem among the headings that end in a number, and those numbers by column."""
    parts = {at: found for at, cell in enumerate(row) if (found := _NUMBERED.fullmatch(heading_key(cell)))}
    stem = max(counts := Counter(found[1] for found in parts.values()), key=counts.__getitem__, default="")
    return stem, {at: int(found[2]) for at, found in parts.items() if found[1] == stem}


def _holds_numbers(cells: pd.Series) -> bool:
    return bool(cells[~is_missing(cells)].str.fullmatch(r"[-+\d.,:/ ]+").all())


def _run_across(table: Table, words: pd.DataFrame, by_headings: bool | None) -> bool:
    """Whether the lists are the rows. The headings are believed unless the cells plainly say otherwise."""

    def holes(filled: Flags) -> int:
        return int((filled[:, 1:] & ~filled[:, :-1]).sum())

    def repeats(lists: pd.DataFrame) -> int:
        return int((lists.count(axis=1) - lists.nunique(axis=1)).sum())

    filled = words.notna().to_numpy()
    across, down = holes(filled) + repeats(words), holes(filled.T) + repeats(words.T)
    if by_headings is None:
        is_clear = max(across, down) > 2 * min(across, down)
    else:
        is_clear = by_headings == (across < down) or max(across, down) < 2 * min(across, down) + _PLAINLY
    if not is_clear:
        raise InputError(
            f"{table.path}: the lists might be its rows or its columns. Head the columns 'person', "
            "'response 1', "
            "'response 2'... if each row is a list, or 'person 1', 'person 2'... if each column is."
        )
    return across < down if by_headings is None else by_headings
