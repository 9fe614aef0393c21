import re

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import fmie
from fmie.cli.app import app
from fmie.fitting.logs.split import check_recorded, first_later_window
from fmie.prediction.windows import Windows
from fmie.process.setup import prepare
from fmie.support.errors import InputError
from fmie.tables import read_use_log

NAMES = [str(i) for i in range(30)]
STEADY = {"uses": {"environment": "steady"}}


def write_log(path, days, per_day=6, dated=True):
    rng, days = np.random.default_rng(0), np.repeat(days, per_day)
    time = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D") if dated else days + 1000
    pd.DataFrame({"time": time, "memory": rng.choice(NAMES, len(days))}).to_csv(path, index=False)
    return {"topology": {"source": "ring:30"}, "uses": {"log": str(path)}}


@pytest.mark.parametrize(("days", "per_day"), [(100, 1), (15, 40), (2, 500)])
def test_a_log_too_short_is_refused(tmp_path, days, per_day):
    with pytest.raises(InputError, match=r"too short to fit.*longer log"):
        fmie.fit(write_log(tmp_path / "log.csv", np.arange(days), per_day))


def test_a_refusal_offers_no_remedy_that_is_refused_in_turn(tmp_path):
    with pytest.raises(InputError, match=r"disuse\. Its best-recorded part.*too short"):
        fmie.fit(write_log(tmp_path / "log.csv", np.add.outer([0, 150, 300], range(15)).ravel()))
    with pytest.raises(InputError, match=r"The run is too short.*Set a longer duration"):
        fmie.fit("everyday")
    with pytest.raises(InputError, match=r"Set train to 0\.75"):
        first_later_window(np.full(100, 2), 0.95, Windows(1, 100))
    assert first_later_window(np.full(100, 2), 0.75, Windows(1, 100)) == 75


def test_the_split_follows_the_uses_and_not_the_clock():
    uses = np.array([50] * 20 + [10] * 100)
    assert first_later_window(uses, 0.7, Windows(1, 120)) == 60
    assert first_later_window(uses, 0.5, Windows(1, 120)) == 20


def test_the_last_day_of_a_daily_log_is_a_whole_window(tmp_path):
    setup = prepare(fmie.load_scenario(write_log(tmp_path / "log.csv", np.arange(60))))
    assert Windows.of(setup) == Windows(1, 60, age=1)


@pytest.mark.parametrize("dated", [True, False])
def test_unrecorded_stretches_are_refused_with_a_start_and_end_that_work(tmp_path, dated):
    path = tmp_path / "log.csv"
    with pytest.raises(InputError, match="mistake that for disuse") as refusal:
        fmie.fit(write_log(path, np.array([0, 150, *range(400, 700), *range(900, 950)]), dated=dated))
    start, end = re.search(r'start = "?([\d-]+)"? and end = "?([\d-]+)', str(refusal.value)).groups()
    log = read_use_log(path, NAMES, start=start, end=end)
    check_recorded(log, Windows(1, int(log.span)))
    assert 280 < log.span < 300


@pytest.mark.parametrize("days", [[d for d in range(70) if d % 7 < 5], [*range(200), *range(214, 400)]])
def test_weekends_and_a_holiday_are_not_refused(tmp_path, days):
    write_log(tmp_path / "log.csv", np.array(days), 60)
    log = read_use_log(tmp_path / "log.csv", NAMES)
    assert check_recorded(log, Windows(1, int(log.span))) is None


def test_of_the_real_logs_only_the_whole_news_log_is_refused(shared_data):
    names = fmie.load_topology(shared_data / "norms/usf-cues.csv").names
    for name, cut in (("pepys", {}), ("cnn", {"start": "2022-08-01", "end": "2023-10-01"})):
        log = read_use_log(shared_data / f"logs/{name}.csv.gz", names, **cut)
        check_recorded(log, Windows(1, int(log.span)))
    log = read_use_log(shared_data / "logs/cnn.csv.gz", names)
    with pytest.raises(InputError, match='start = "2022-0'):
        check_recorded(log, Windows(1, int(log.span)))


@pytest.mark.parametrize(
    ("scenario", "options", "words"),
    [
        ({}, {}, "uses.log"),
        ("priming", {}, "too short"),
        (STEADY, {"progress": "yes"}, "progress must be"),
        ({"uses": {"environment": "steady", "walk_rate": 2}}, {}, "walk_rate has no effect"),
        (STEADY, {"train": 70}, "between 0 and 1"),
        (STEADY | {"meetings": {"adoption": "use"}}, {}, "meetings.adoption"),
        (STEADY | {"interventions": [{"time": 1, "rate": 2}]}, {}, "interventions"),
        (STEADY | {"topology": {"source": "random:30:degree=0"}}, {}, "links"),
        (STEADY | {"scoring": {"window": 1e-6}}, {}, "scoring.window"),
    ],
)
def test_what_cannot_be_fitted_is_named(scenario, options, words):
    with pytest.raises(InputError, match=words):
        fmie.fit(scenario, **options)


def test_the_command_refuses_with_status_2_and_leaves_nothing(tmp_path):
    outcome = CliRunner().invoke(app, ["fit", "priming", "--out", str(tmp_path / "fit")])
    assert (outcome.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "too short" in outcome.output
