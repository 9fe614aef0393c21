import pytest

from fmie import InputError
from fmie.tables import TableOptions, has_columns, read_table
from fmie.tables.names import matching, position


def test_columns_are_found_and_taken(tmp_path):
    path = tmp_path / "trials.csv"
    path.write_bytes("My trials\n\nPrime;RT (ms)\ncafe\u0301;512,5\nPrime;RT (ms)\n'=a;-1\n".encode())
    table = read_table(path, known=lambda row: has_columns(row, ["prime"]))
    assert (table.headed("cue", "prime"), table.headed("cue")) == (0, None)
    assert (table.find("rt_ms"), table.find(1)) == (1, 0)
    assert (table.names(0), table.numbers(1).tolist()) == (["café", "=a"], [512.5, -1])
    with pytest.raises(InputError, match=r"line 6: the RT \(ms\) '-1' is not a number of at least 0"):
        table.numbers(1, least=0)


def test_one_known_column_is_a_table(tmp_path):
    (tmp_path / "primes.csv").write_text("prime\nice cream\ndog\n")
    table = read_table(tmp_path / "primes.csv", known=lambda row: has_columns(row, ["prime"]))
    assert table.names(0) == ["ice cream", "dog"]


def test_a_table_without_a_header_keeps_its_first_row(tmp_path):
    (tmp_path / "weights.csv").write_text("dog,1\ncat,2\n")
    assert read_table(tmp_path / "weights.csv", TableOptions(header=False)).names(0) == ["dog", "cat"]


def test_names_are_looked_up():
    assert matching(["DOG", "polish", "POLISH", "fox"], ["dog", "Polish", "polish"]).tolist() == [
        0,
        2,
        -1,
        -1,
    ]
    with pytest.raises(InputError, match=r"The result has no term 'dgo'. Did you mean 'dog'"):
        position("dgo", {"dog": 0}, "The result", "term")
