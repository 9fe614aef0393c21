"""Logs as people keep them. Each in cases/ stands for a kind, and has others of that kind beside it here."""

from pathlib import Path

import pytest

from fmie import InputError
from fmie.tables import LogOptions, read_log, read_use_log

CASES = Path(__file__).parent / "cases"
NAMES = ["owl", "bat", "cat", "1600000000001", "1600000000002"]
THREE = [(0, 0), (1, 1), (2.5, 0)]


def uses(path, **options):
    log = read_use_log(path, NAMES, **options)
    return list(zip(log.time.tolist(), log.memory.tolist(), strict=True))


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "log.csv").write_bytes(text.encode())
        return tmp_path / "log.csv"

    return save


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        *((f"{name}.csv", {}, THREE) for name in ("review-time", "zone", "narrow-space", "psychopy-date")),
        ("duration-as-time.csv", {}, [(0, 3), (1, 4), (2.5, 3)]),
        ("count-column.csv", {}, [(0, 0)] * 5 + [(2, 0)] * 7),
        ("time-of-day.csv", {}, [(0, 0), (0.25, 1), (1, 0)]),
        ("short-year.csv", {"time_format": "%y/%m/%d"}, [(0, 0), (1, 1)]),
        ("session-date.csv", {"columns": ["date", "word"]}, [(0, 0), (0, 1), (1, 1), (1, 2)]),
    ],
)
def test_cases_that_are_read(name, options, expected):
    assert uses(CASES / name, **options) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("id-as-time.txt", r"holds the time.*uses\.lists"),
        ("session-date.csv", r"both 'date' and 'word.started' may hold the time.*columns"),
        ("short-year.csv", "line 2: .*which number is the year.*day_first.*time_format"),
    ],
)
def test_cases_that_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        uses(CASES / name)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("date,hour", ["2024-03-01,8", "2024-03-02,8", "2024-03-03,20"]),
        ("Day,Time of day", ["1 Mar 2024,8am", "2 Mar 2024,8:00", "3 Mar 2024,8 p.m."]),
        ("date,time", ["2024-03-01,2024-03-01 08:00", "2024-03-02,2024-03-02 08:00", "x,2024-03-03 20:00"]),
        ("seenAt,response_time", ["2024-03-01 08:00,9", "2024-03-02 08:00,1", "2024-03-03 20:00,4"]),
        ("elapsed_days,subject", ["3,7", "4,7", "5.5,7"]),
        ("when", ["3/9/2024 8:00 AM EST", "3/10/2024 9:00 AM EDT", "2024/3/11 6:00 PM PDT"]),
        ("when", ["2024/03/01 9:00 GMT+1", "2024/03/02 13:30 GMT+5:30", "2024/03/03 10:00 UTC-10"]),
        ("when", [f"Fri Mar 0{day}:00 GMT+0100 (CET)" for day in ("1 2024 08", "2 2024 08", "3 2024 20")]),
        ("date", ["2024-03-01_08h00.00", "2024-Mar-02 08h00", "2024-03-03 20h00.00.000000"]),
        ("date", ["20240301T080000", "20240302T080000", "20240303T200000"]),
    ],
)
def test_others_of_each_kind_are_read(saved, header, rows):
    text = "".join(f"{row},{NAMES[memory]}\n" for row, (_, memory) in zip(rows, THREE, strict=True))
    assert uses(saved(f"{header},word\n{text}"), **{"day_first": False} if "EST" in text else {}) == THREE


@pytest.mark.parametrize("heading", ["n", "N_uses", "use count", "times used", "freq", "Frequency"])
def test_counts_under_other_headings(saved, heading):
    assert len(uses(saved(f"time,word,{heading}\n1,owl,5\n2,bat,0\n3,owl,7\n"))) == 12


@pytest.mark.parametrize(
    ("text", "message", "columns", "expected"),
    [
        ("trial,word\n1,owl\n3,bat\n", "holds the time", [1, 2], [(0, 0), (2, 1)]),
        ("word,response_time\nowl,5\nbat,7\n", "holds the time", [2, 1], [(0, 0), (2, 1)]),
        ("at,time,word\n2024-01-01,9,owl\n2024-01-02,4,bat\n", "both", [1, 3], [(0, 0), (1, 1)]),
        ("id,time,word\n1700000000,9,owl\n1700086400,4,bat\n", "both", [1, 3], [(0, 0), (1, 1)]),
        ("date,time,word\n2024-01-01,930,owl\n2024-01-02,45,bat\n", "both", [1, 3], [(0, 0), (1, 1)]),
        ("date,Uhr,word\n2024-01-01,9:30,owl\n2024-01-02,4:00,bat\n", "both", [1, 3], [(0, 0), (1, 1)]),
        ("day,time,word\n1,9,owl\n2,4,bat\n", "both", [1, 3], [(0, 0), (1, 1)]),
        ("time,word,freq\n1,owl,2\n2,bat,1\n", "whether 'freq' counts", [1, 2], [(0, 0), (1, 1)]),
        ("time,word,freq\n1,owl,2\n2,bat,1\n", "whether 'freq' counts", [1, 2, 3], [(0, 0), (0, 0), (1, 1)]),
        ("n,time,word\n1,0,owl\n2,1,bat\n3,2.5,owl\n", "whether 'n' counts", [2, 3], THREE),
    ],
)
def test_others_of_each_kind_are_refused_until_columns_settles_them(saved, text, message, columns, expected):
    with pytest.raises(InputError, match=f"{message}.*columns"):
        uses(saved(text))
    assert uses(saved(text), columns=columns) == expected


def test_rows_of_units_and_totals_are_skipped(saved):
    assert uses(saved("time,word,count\n(s),,-\n1,owl,1\n2,bat,1\nTotal,,2\n")) == [(0, 0), (1, 1)]


def test_a_log_without_a_header_may_have_the_time_of_day_apart(saved):
    path = saved("2024-03-01 08:00 owl\n2024-03-02 08:00 bat\n2024-03-03 20:00 owl\n")
    assert (uses(path), uses(path, end="2024-03-03 6 PM")) == (THREE, THREE[:2])


def test_years_of_two_digits(saved):
    assert uses(saved("date,word\n31/01/24,owl\n01/02/24,bat\n")) == [(0, 0), (1, 1)]
    assert uses(saved("date,word\n13/01/24,owl\n14/01/24,bat\n"), day_first=True) == [(0, 0), (1, 1)]
    assert read_use_log(saved("date,word\n3 Jan 70,owl\n"), NAMES).origin == "1970-01-03"


@pytest.mark.parametrize("cell", ["today", "Jan 3", "2020-13-01", "2021", "2020-01-03 10:00 XYZ"])
def test_no_part_of_a_date_is_made_up(saved, cell):
    with pytest.raises(InputError, match=r"line 4: .* cannot be read"):
        uses(saved(f"date,word\n2020-01-01,owl\n2020-01-02,owl\n{cell},bat\n"))


def test_a_log_in_json_is_refused_as_that(saved):
    with pytest.raises(InputError, match="is a JSON file"):
        uses(saved('{"time": 1, "word": "owl"}\n{"time": 2, "word": "bat"}\n'))


@pytest.mark.parametrize(
    "options", [{"sheet": 1}, {"day_first": True}, {"day_first": False, "time_format": "unix"}]
)
def test_an_option_that_cannot_act_is_refused_unless_the_caller_has_checked(saved, options):
    path, key, checked = saved("time,word\n1,owl\n"), next(iter(options)), LogOptions.checked(options)
    with pytest.raises(InputError, match=f"^{key} has no effect, because"):
        uses(path, **options)
    assert key in checked.idle(path) | read_log(path, NAMES, checked).idle
