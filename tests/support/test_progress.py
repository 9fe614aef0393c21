"""What users may pass as `progress`."""

import re

import pytest

from fmie.support.errors import InputError
from fmie.support.progress import part_of, reporting, watched


@pytest.mark.parametrize("choice", [None, False])
def test_nothing_is_shown_unasked(choice, capsys):
    with reporting(choice) as progress:
        progress("Simulating", 0.5)
    assert capsys.readouterr() == ("", "")


def test_true_rewrites_one_line_and_ends_it(capsys):
    with reporting(True) as progress:
        progress("A stage with a long name", 0.5)
    progress("Too late", 1)
    out, err = capsys.readouterr()
    _, first, last = err.split("\r")
    assert (out, first) == ("", "A stage with a long name: 50%")
    assert re.fullmatch(r"Done in [\d.]+ s +\n", last)
    assert len(last) > len(first)


def test_an_interrupted_job_is_not_called_done(capsys):
    with pytest.raises(KeyboardInterrupt), reporting(True) as progress:
        progress("Simulating", 0.5)
        raise KeyboardInterrupt
    assert "\rStopped after" in capsys.readouterr().err


@pytest.mark.parametrize("choice", ["bar", 1, []])
def test_anything_else_is_refused(choice):
    with pytest.raises(InputError, match="progress must be True, False or a function"), reporting(choice):
        pass


def test_a_function_hears_of_parts_as_shares_of_the_whole():
    heard = []
    with reporting(lambda *report: heard.append(report)) as progress:
        second_half = part_of(lambda done: progress("Fitting", done), 0.5, 0.5)
        assert list(watched("ab", 2, second_half)) == ["a", "b"]
    assert heard == [("Fitting", 0.75), ("Fitting", 1)]
