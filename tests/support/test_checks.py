"""The checks of single values."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fmie.support.checks import as_name, as_number, as_numbers, as_positive, as_whole, storable
from fmie.support.errors import InputError


@pytest.mark.parametrize(
    ("check", "value", "message"),
    [
        (as_number, True, "x must be a number, not true."),
        (as_number, np.False_, "x must be a number, not false."),
        (as_number, None, "x must be a number, not None."),
        (as_number, np.array([1.0]), "x must be a number, not [1.0]."),
        (as_number, np.complex128(1j), "x must be a number"),
        (as_number, np.datetime64("2024", "ns"), "x must be a number"),
        (as_number, np.timedelta64(5, "ns"), "x must be a number"),
        (as_number, np.nan, "x must be a finite number, not nan."),
        (as_number, 10**400, "x must be a finite number"),
        (as_positive, 0, "x must be greater than 0, not 0."),
        (as_whole, 2.5, "x must be a whole number, not 2.5."),
        (as_whole, 2**63, "x must be less than"),
        (as_name, 1.1, "x must be a name in quotes"),
        (as_numbers, [1, "a"], "x must be plain numbers"),
        (as_numbers, np.array(["2024"], "datetime64[Y]"), "x must be plain numbers"),
    ],
    ids=lambda value: repr(value)[:20] if not callable(value) else None,
)
def test_refusals(check, value, message):
    with pytest.raises(InputError, match=re.escape(message)):
        check("x", value)


def test_bounds_are_included():
    assert [as_number("x", value, 0, 1) for value in (0, np.float32(1))] == [0, 1]
    with pytest.raises(InputError, match="at most 1"):
        as_number("x", 1.001, 0, 1)


@given(st.integers(0, 2**63 - 1))
def test_whole_numbers_keep_every_digit(number):
    assert as_whole("x", number) == as_whole("x", np.int64(number)) == as_whole("x", str(number)) == number


@given(st.text(st.characters(min_codepoint=1, codec="utf-8")), st.sampled_from("\0\ud800\udfff"))
def test_only_what_cannot_be_stored_is_replaced(text, bad):
    assert storable(text + bad + text) == f"{text}\ufffd{text}"
