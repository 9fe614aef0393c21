"""CSV that R, pandas and spreadsheets all read, in which text stays text."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

if TYPE_CHECKING:
    import pandas as pd


def output_stream(path: str | Path) -> pa.NativeFile:
    """A file to write, gzipped if its name ends in .gz. Arrow itself opens only names that are UTF-8."""
    return pa.output_stream(
        Path(path).open("wb"), "gzip" if str(path).lower().endswith(".gz") else None, 1 << 20
    )


def write_csv(frame: "pd.DataFrame | Mapping[str, Any]", path: str | Path) -> None:
    """Write a data frame (without its index) or named columns as UTF-8, gzipped if the name ends in .gz.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which fmie's readers take off
    again. Numbers keep every digit; NaN is written as an empty cell.
    """
    columns = [_guarded(pa.array(values, from_pandas=True)) for _, values in frame.items()]
    headings = _guarded(pa.array([str(heading) for heading in frame], pa.string())).to_pylist()
    header = ",".join(map(_heading, headings)) + "\n"
    # Excel reads a file as UTF-8 only after a byte-order mark; plain ASCII is better off without one.
    mark = "" if header.isascii() and all(map(_is_ascii, columns)) else "\ufeff"
    with output_stream(path) as stream:
        stream.write((mark + header).encode())
        options = pyarrow.csv.WriteOptions(include_header=False, batch_size=1 << 13)
        pyarrow.csv.write_csv(pa.table(columns, headings), stream, options)


def _heading(text: str) -> str:
    return text if text.replace("_", "").isalnum() else '"' + text.replace('"', '""') + '"'


def _is_text(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _is_ascii(column: pa.Array) -> bool:
    if isinstance(column, pa.DictionaryArray):
        column = column.dictionary
    return not _is_text(column) or pc.all(pc.string_is_ascii(column)).as_py() is not False


def _guarded(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if isinstance(column, pa.DictionaryArray):
        return pa.DictionaryArray.from_arrays(column.indices, _guarded(column.dictionary))
    if not _is_text(column):
        return column
    return pc.replace_substring_regex(column, r"^([\t\r]|\s*'*[=+\-@])", r"'\1")
