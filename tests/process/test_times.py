"""Creation comes before a log's first use, and a frame includes the events of its own moment."""

from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fmie
from fmie.process.setup import prepare

DATED = "date,word\n2024-01-01,dog\n2024-03-01,cat\n"


@pytest.fixture
def logged(tmp_path):
    def scenario(text=DATED, **keys):
        (tmp_path / "log.csv").write_text(text)
        keys = {key.replace("__", "."): value for key, value in keys.items()}
        return fmie.load_scenario({"uses": {"log": str(tmp_path / "log.csv")}}, keys)

    return scenario


@pytest.mark.parametrize(
    ("keys", "age"),
    [
        ({}, 60),
        ({"uses__unit": "hour"}, 60 * 24),
        ({"uses__start": "2024-01-01"}, 60),
        ({"uses__start": "2023-12-25"}, 0),
        ({"uses__start": "2023-12-25", "uses__script": [{"memory": "dog", "time": 0}]}, 60),
        ({"uses__script": [{"memory": "dog", "time": -5}]}, 65),
        ({"uses__end": "2024-02-01"}, 100),
    ],
)
def test_the_first_use_of_a_log_spreads(logged, keys, age):
    model = fmie.MemoryNetwork(logged(meetings__rate=50, **keys))
    model.run_until(20)
    assert model.settings.memory.age == age
    assert model["barks"].history[0].time in [event.time for event in model["dog"].history]
    assert model["barks"].age < model["barks"].baseline_age


def test_the_age_does_not_depend_on_the_later_part_of_a_log(logged):
    start = "time,word\n" + "".join(f"{time},dog\n{time},cat\n" for time in range(0, 24, 2))
    assert [prepare(logged(start + rest)).age for rest in ("", "900,cat\n")] == [2, 2]


def test_a_given_age_of_0_is_kept_unless_nothing_could_spread(logged):
    assert prepare(logged(memory__age=0)).age == 0
    with pytest.raises(fmie.InputError, match=r"uses\.log.*nothing could spread"):
        prepare(logged(memory__age=0, uses__end="2024-02-01"))


@given(step=st.decimals("0.001", "50", places=3), steps=st.integers(1, 60), data=st.data())
def test_a_frame_falls_on_a_use_or_an_intervention_of_its_moment(step, steps, data):
    used, cut = (data.draw(st.integers(0, steps)) for _ in range(2))
    scenario = {
        "duration": float(step) * steps,
        "frames": steps + 1,
        "uses": {"script": [{"memory": "dog", "time": float(step * used)}]},
        "interventions": [{"time": float(step * cut), "rate": 0}],
    }
    times = prepare(fmie.load_scenario(scenario)).times
    assert (times[used], times[cut]) == (float(step * used), float(step * cut))
    np.testing.assert_allclose(times, np.arange(steps + 1) * float(step), rtol=1e-14)


def test_a_use_has_age_0_in_its_own_frame():
    script = [{"memory": "dog", "time": 0.1}]
    result = fmie.run({"duration": 0.7, "frames": 8, "record": ["age"], "uses": {"script": script}})
    assert result.age.sel(memory="dog", time=0.1).values.tolist() == [0, 0]


@pytest.mark.parametrize("origin", [0, 10, 1_000_000])
@pytest.mark.parametrize("duration", [None, 0.7])
def test_logged_uses_have_age_0_in_their_own_frames(logged, origin, duration):
    rows = "".join(f"{origin + Decimal(tenths) / 10},dog\n" for tenths in range(1, 9))
    result = fmie.run(logged("time,word\n" + rows, duration=duration, frames=8, record=["age"]))
    assert not result.age.sel(memory="dog").values.any()
