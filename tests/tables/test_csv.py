import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fmie.tables import write_csv
from fmie.tables.delimited import read_delimited

NAMES = ["=1+1", "+a", "-1", "@b", "\tc", "a=b", "NA", 'x,"y"']
GUARDED = ["'=1+1", "'+a", "'-1", "'@b", "'\tc", "a=b", "NA", 'x,"y"']


@pytest.mark.parametrize("kind", [object, "str", "category"])
def test_text_that_a_spreadsheet_would_run_is_guarded(tmp_path, kind):
    write_csv(pd.DataFrame({"=name": pd.Series(NAMES, dtype=kind), "n": -1.5}), tmp_path / "t.csv")
    rows = list(csv.reader(io.StringIO((tmp_path / "t.csv").read_text())))
    assert rows == [["'=name", "n"], *([name, "-1.5"] for name in GUARDED)]


def test_pandas_reads_back_every_digit(tmp_path):
    frame = pd.DataFrame({"x": [np.pi, 1e-300, np.nan], "n": [1, 2, 3], "word": ["café", None, "b"]})
    write_csv(frame, tmp_path / "t.csv.gz")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv.gz"), frame, rtol=1e-15, atol=0)


def test_only_text_beyond_ascii_gets_the_mark_that_excel_needs(tmp_path):
    for word, opening in (("cafe", b"word"), ("café", b"\xef\xbb\xbfword")):
        write_csv({"word": [word]}, tmp_path / "t.csv")
        assert (tmp_path / "t.csv").read_bytes().startswith(opening)


def test_an_empty_frame_keeps_its_header(tmp_path):
    write_csv(pd.DataFrame({"a": [], "b": pd.Series([], dtype=object)}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "a,b\n"


CELLS = st.text('ab1 ,;"\n\\é', max_size=5)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(CELLS, CELLS), max_size=5), st.sampled_from(",;"), st.sampled_from([0, 1]))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path, rows, delimiter, quoting):
    rows = [("x", "y"), *rows]
    with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
    table = read_delimited(tmp_path / "t.csv", "utf-8", lambda row: list(row) == ["x", "y"])
    assert [table.row(index) for index in range(len(table))] == [
        [cell.strip() for cell in row] for row in rows
    ]
