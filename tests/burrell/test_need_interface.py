"""What users pass to `fmie.need`, `fmie.need_many` and the command, and what they get back."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from typer.testing import CliRunner

import fmie
from fmie.cli.app import app

TIMES = st.lists(st.floats(0, 300), max_size=8).map(np.array)


@settings(max_examples=20)
@given(uses=TIMES, revivals=TIMES, unit=st.sampled_from([1 / 365, 24, 86_400]))
def test_another_time_unit_only_rescales_need(uses, revivals, unit):
    at = np.array([0, 25, 100, 1000])
    prior = {"b": 100 * unit, "alpha": 2.5 * unit, "beta": 0.04 / unit}
    uses, revivals = uses.round(6), revivals.round(6)  # or scaling could merge two times
    scaled = fmie.need(uses * unit, at * unit, revivals=revivals * unit, **prior)
    assert_allclose(scaled * unit, fmie.need(uses, at, revivals=revivals), rtol=1e-9)


def test_another_time_unit_only_rescales_a_long_history():
    uses, at, day = np.arange(1.0, 101), np.array([100, 130]), 86_400
    seconds = fmie.need(uses * day, at * day, b=100 * day, alpha=2.5 * day, beta=0.04 / day)
    assert_allclose(seconds * day, fmie.need(uses, at), rtol=1e-9)


@given(uses=TIMES, at=TIMES)
def test_order_other_queries_and_later_uses_change_nothing(uses, at):
    alone = [fmie.need(np.sort(uses[uses <= time]), time) for time in at]
    assert_array_equal(fmie.need(uses, at), alone)


def test_simultaneous_uses_all_count():
    assert fmie.need([5, 5, 5], 5) == pytest.approx(fmie.need([5 - 2e-9, 5 - 1e-9, 5], 5), rel=1e-7)
    assert fmie.need([], 5) < fmie.need([5], 5) < fmie.need([5, 5], 5)


def test_the_result_is_shaped_like_at():
    assert isinstance(fmie.need([1], 2), float)
    assert fmie.need([1], [[3, 2], [9, 0]]).shape == (2, 2)
    assert fmie.need([1], []).shape == (0,)
    assert {field.shape for field in fmie.posterior([1], [2, 3])} == {(2,)}


def test_posterior_at_creation_is_the_prior():
    assert fmie.posterior([], 0, v=3, b=50, alpha=4) == pytest.approx(
        (0.06, 0, 0.06, 0.25), rel=3e-4, abs=3e-4 * 0.06
    )


def test_need_many_is_need_for_each():
    histories, b = [[2, 1], [], (4.5,), np.arange(70.0)], [100, 5, 1e4, 30]
    for at in [32, 1, 7, 80], [[32, 3], [1, 2], [7, 0], [80, 5]]:
        expected = [fmie.need(*case, b=rate) for *case, rate in zip(histories, at, b, strict=True)]
        assert_array_equal(fmie.need_many(histories, at, b=b), expected)
    assert_array_equal(fmie.need_many(iter(histories[:2]), 9), fmie.need_many(histories[:2], [9, 9]))
    assert fmie.need_many(histories[:3], [[1, 2]]).shape == (3, 2)
    assert fmie.need_many([], 3).shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"uses": [-1]}, "uses must be finite and not negative"),
        ({"uses": [[1], [2]]}, "need_many"),
        ({"uses": ["soon"]}, "plain numbers"),
        ({"uses": np.array(["2020-01-01"], "datetime64[D]")}, "plain numbers"),
        ({"at": np.nan}, "at must be finite"),
        ({"at": 1e12}, "time since creation"),
        ({"revivals": [np.inf]}, "revivals must be finite"),
        ({"coupling": 1.5}, "coupling must be from 0 to 1"),
        ({"v": 0}, "v must be from"),
        ({"v": None}, "v must be a number"),
        ({"b": [1, 2]}, "b must be a number"),
        ({"b": 1e-12}, "b must be from 2.5e-08"),
        ({"alpha": -1}, "alpha must be from"),
        ({"beta": 0}, "beta must be a positive"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(fmie.InputError, match=message):
        fmie.need(**{"uses": [1], "at": 2} | arguments)


@pytest.mark.parametrize(
    ("histories", "at", "message"),
    [
        ([1, 2], 3, "one list of times for each"),
        (7, 3, "one list"),
        ([[1], [2]], [1, 2, 3], r"pass \[times\]"),
    ],
)
def test_need_many_refuses_a_wrong_shape(histories, at, message):
    with pytest.raises(fmie.InputError, match=message):
        fmie.need_many(histories, at)


def command(line):
    return CliRunner().invoke(app, ["need", *line.split()])


def test_command_prints_a_table():
    header, first, second = (row.split() for row in command("--uses 1,2 --at 32,3").stdout.splitlines())
    assert (header, first[0], second[0]) == (["at", "need"], "32", "3")
    assert_allclose([float(first[1]), float(second[1])], [0.008634, 0.02564], rtol=1e-3)


def test_command_passes_on_every_option():
    options = {"coupling": 0.5, "v": 3, "b": 20, "alpha": 4, "beta": 0.1}
    flags = " ".join(f"--{name} {value}" for name, value in options.items())
    printed = json.loads(command(f"--uses 1 --uses 2 --revivals 7 --at 9 --posterior --json {flags}").stdout)
    expected = fmie.posterior([1, 2], [9], revivals=[7], **options)._asdict()
    assert printed == {"at": [9]} | {name: list(values) for name, values in expected.items()}


@pytest.mark.parametrize(
    ("line", "message"),
    [("--uses 1,x --at 3", "--uses takes"), ("--at ,", "at least one"), ("--at -1", "negative")],
)
def test_command_refuses_bad_input(line, message):
    result = command(line)
    assert result.exit_code == 2
    assert message in result.stderr
