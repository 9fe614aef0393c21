import contextlib
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fmie import InputError, load_topology
from fmie.tables import read_use_log

NAMES = ["dog", "cat", "NA", "Polish", "polish", "7"]
CLEAN = "date,word\n2020-02-01,dog\n2020-01-15,cat\n2020-01-03,NA\n2020-01-15,dog\n"


@pytest.fixture
def read(tmp_path):
    def load(text, **options):
        (tmp_path / "log.csv").write_bytes(text.encode())
        return read_use_log(tmp_path / "log.csv", NAMES, **options)

    return load


def uses(log):
    return [(time, NAMES[memory]) for time, memory in zip(log.time.tolist(), log.memory, strict=True)]


def rewritten(*dates):
    return "date,word\n" + "".join(
        f'"{day}",{word}\n' for day, word in zip(dates, ["dog", "cat", "NA", "dog"], strict=True)
    )


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "My diary, 2020\n\n" + CLEAN.replace(",", " ; "),
        CLEAN.partition("\n")[2],
        CLEAN.replace("date,word", "Datum,Wort"),
        CLEAN + "date,word\n",
        "WORD,Date\ndog,2020-02-01\ncat,2020-01-15\nNA,2020-01-03\nDOG,2020-01-15\n",
        '"","a","b"\n"1",2020-02-01,"dog"\n"2",2020-01-15,"cat"\n"3",2020-01-03,"NA"\n"4",2020-01-15,"dog"\n',
        rewritten("01/02/2020", "15/01/2020", "03/01/2020", "15.1.2020"),
        rewritten("2/1/20", "1/15/20", "1/3/20", "1/15/20"),
        rewritten("1 Feb 2020", "January 15th, 2020", "Fri, 03-Jan-20", "2020/01/15"),
        rewritten(20200201, 20200115, 20200103, 20200115),
        rewritten(20200201000000, 20200115000000, 20200103000000, 20200115000000),
        rewritten(202002010000, 202001150000, 202001030000, 202001150000),
        "year,month,day,word\n2020,2,1,dog\n2020,1,15,cat\n2020,1,3,NA\n2020,1,15,dog\n",
        "Date,Month,Year,word\n1,Feb,2020,dog\n15,Jan,2020,cat\n3,Jan,2020,NA\n15,Jan,2020,dog\n",
        rewritten(43862, 43845, 43833, 43845),
        rewritten(1580515200, 1579046400, 1578009600, 1579046400),
        rewritten(1580515200000, 1579046400000, 1578009600000, 1579046400000),
        rewritten(
            "2020-02-01T01:00+01:00", "2020-01-15T00:00Z", "2020-01-02T19:00-05:00", "2020-01-15T00:00Z"
        ),
        rewritten(
            *(
                f"{day} 00:00:00 +0000 2020"
                for day in ("Sat Feb 01", "Wed Jan 15", "Fri Jan 03", "Wed Jan 15")
            )
        ),
    ],
)
def test_a_log_as_people_save_it_reads_as_the_clean_one(read, text):
    log = read(text)
    assert uses(log) == [(0, "NA"), (12, "dog"), (12, "cat"), (29, "dog")]
    assert (log.span, log.origin, log.unit, log.unmatched) == (29, "2020-01-03", "day", {})


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.datetimes(datetime(1000, 1, 1)).map(lambda moment: moment.replace(microsecond=0)),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M:%S", "%b %d %Y %I:%M:%S %p", "%Y/%m/%d %H:%M:%S"]),
)
def test_times_of_any_century_agree_with_datetime(read, moments, pattern):
    text = "time,memory\n" + "".join(f"{moment:{pattern}},dog\n" for moment in moments)
    expected = sorted((moment - min(moments)) / timedelta(hours=1) for moment in moments)
    np.testing.assert_allclose(read(text, unit="hour", day_first=True).time, expected, rtol=1e-14)


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.integers(0, 10**6), st.sampled_from(NAMES), st.integers(1, 3)), min_size=1, max_size=6
    ),
    st.sampled_from(
        ["%Y-%m-%d %H:%M", "%d %B %Y %I:%M %p", "%Y/%m/%d %H:%M GMT+2", "%Y-%m-%d_%Hh%M.%S", None]
    ),
    st.permutations(range(3)),
    st.sampled_from(",;\t|"),
    st.sampled_from(["", "My diary\n\n", "\ufeff"]),
)
def test_any_valid_log_is_read_right(read, rows, pattern, order, delimiter, opening):
    def written(minutes):
        return f"{datetime(2020, 1, 1) + timedelta(minutes=minutes):{pattern}}" if pattern else minutes

    table = [("Time", "Word", "Count"), *((written(time), name, count) for time, name, count in rows)]
    text = "".join(delimiter.join(str(row[at]) for at in order) + "\n" for row in table)
    start = min(rows)[0]
    expected = [(time - start, name) for time, name, count in rows for _ in range(count)]
    assert sorted(uses(read(opening + text, unit="minute"))) == sorted(expected)


def test_plain_numbers(read):
    text = "memory;time\ndog;5,5\n7;2\ncat;9\n"
    assert uses(read(text)) == [(0, "7"), (3.5, "dog"), (7, "cat")]
    log = read(text, start=0, end=5.5)
    assert (uses(log), log.span, log.unit) == ([(2, "7"), (5.5, "dog")], 5.5, None)
    assert uses(read("1,7\n3,7\n")) == [(0, "7"), (2, "7")]


def test_start_end_and_unit(read):
    log = read(CLEAN, start=date(2020, 1, 8), end="2020-01-22", unit="week")
    assert (uses(log), log.span, log.origin) == ([(1, "dog"), (1, "cat")], 2, "2020-01-08")
    assert "Left out 2 rows before start or after end." in log.reading


def test_an_end_date_takes_in_its_whole_day(read):
    log = read(
        "date,time,word\n2020-01-01,0:00,dog\n2020-01-02,6:00 PM,cat\n2020-01-03,0:00,dog\n", end="2020-01-02"
    )
    assert (uses(log), log.span) == ([(0, "dog"), (1.75, "cat")], 2)


def test_options_settle_what_a_log_leaves_open(read):
    unclear = "date,word\n01/01/2020,dog\n01/02/2020,cat\n"
    assert (read(unclear, day_first=True).span, read(unclear, day_first=False).span) == (31, 1)
    assert read(unclear, time_format="%d/%m/%Y").span == 31
    large = "time,word\n1600000000,dog\n1600086400,cat\n"
    assert (read(large).span, read(large, time_format="number").span) == (1, 86_400)
    assert read(large, start=1_599_913_600).time.tolist() == [1, 2]
    assert read("time,word\n-9780998400,dog\n0,cat\n").origin == "1660-01-20"
    assert read("time,word\n0,dog\n43200,cat\n", time_format="unix").span == 0.5
    assert read("month,word\n202012,dog\n202101,cat\n").span == 31
    assert uses(read("a,b,c\n1,5,dog\n2,9,cat\n", columns=["b", 3])) == [(0, "dog"), (4, "cat")]
    assert len(read("1,dog\n2,cat\n", header=True).time) == 1


def test_names_match_in_another_case_only_if_unambiguous(read):
    log = read("time,word\n1,DOG\n2,polish\n3,POLISH\n4,fox\n5,fox\n")
    assert (uses(log), log.unmatched, log.span) == ([(0, "dog"), (1, "polish")], {"fox": 2, "POLISH": 1}, 4)
    assert log.reading[-1] == "Left out 3 uses of 2 names not in the graph: 'fox' (2), 'POLISH' (1)."


def test_a_count_column_repeats_its_rows(read):
    assert uses(read("time,word,count\n1,dog,2\n2,cat,0\n3,cat,1\n")) == [(0, "dog"), (0, "dog"), (2, "cat")]


def test_a_workbook_of_dates(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Date", "Word"], [date(2020, 1, 3), "dog"], [datetime(2020, 1, 4, 12), 7]):
        book.active.append(row)
    book.save(tmp_path / "log.xlsx")
    assert uses(read_use_log(tmp_path / "log.xlsx", NAMES)) == [(0, "dog"), (1.5, "7")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            "date,word\n01/01/2020,dog\n01/02/2020,cat\n",
            {},
            "line 3: '01/02/2020' may have the day.*day_first",
        ),
        ("date,word\n13/01/2020,dog\n01/13/2020,cat\n", {}, "line 3: .* opposite orders"),
        ("date,word\n20-01-13,dog\n", {}, "line 2: .*which number is the year"),
        ("date,word\n1/13/68,dog\n1/13/69,dog\n", {}, "line 2: .*century"),
        (CLEAN + "2021-02-29,dog\n", {}, "line 6: '2021-02-29' cannot be read"),
        (CLEAN + "2021-02-01 25:00,dog\n", {}, "line 6: '25:00' cannot be read"),
        (CLEAN + "2021-02-01T10:00Z,dog\n", {}, "line 6: only some times have a time zone"),
        ("time,word\n10:30,dog\n", {}, "line 2: '10:30' has no date"),
        (CLEAN + ",dog\n", {}, "line 6: the time is missing"),
        (CLEAN + "2021-02-01,\n", {}, "line 6: the name is missing"),
        ("time,word\n1,dog\n2,dog\nnan,dog\n", {}, "line 4: the time 'nan'"),
        ("time,word,count\n1,dog,1e30\n", {}, "line 2: '1e30' is not a count"),
        ("time,word\n1,fox\n", {}, "No name in .* is a memory of the graph"),
        ("a,b,c\n1,5,dog\n", {}, "not clear which"),
        ("date,word\n", {}, "no rows"),
        (CLEAN, {"start": "2021-01-01"}, "it runs from 2020-01-03 to 2020-02-01"),
        (CLEAN, {"start": 3}, "holds dates"),
        (CLEAN, {"end": "soon"}, "end: 'soon' cannot be read"),
        (CLEAN, {"time_format": "iso"}, "is not one of"),
        (CLEAN, {"unit": "fortnight"}, "unit must be one of .*, not 'fortnight'"),
        ("time,word\n1,dog\n", {"start": "2021-01-01"}, "plain numbers"),
    ],
)
def test_bad_logs(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.lists(st.sampled_from([*"0123:/-. TZ+e", "12", "2020", "Jan", "pm", "٣"])).map("".join),
        min_size=1,
        max_size=3,
    )
)
def test_any_time_cells_give_sound_times_or_an_input_error(read, cells):
    assert uses(read("time,word\n" + "12,dog\n" * len(cells))) == [(0, "dog")] * len(cells)
    with contextlib.suppress(InputError):
        log = read("time,word\n" + "".join(f"{cell},dog\n" for cell in cells))
        assert 0 == log.time[0] <= log.time[-1] == log.span < np.inf


@pytest.mark.parametrize(("name", "rows"), [("pepys", 291_041), ("cnn", 53_722)])
def test_real_logs_agree_with_pandas(shared_data, name, rows):
    path, graph = shared_data / f"logs/{name}.csv.gz", load_topology(shared_data / "norms/usf-cues.csv")
    log, table = read_use_log(path, graph.names), pd.read_csv(path, keep_default_na=False)
    days, memory = (
        table.date.to_numpy("datetime64[D]").astype(int),
        table.word.map(graph.positions).to_numpy(),
    )
    order = np.lexsort((memory, days))
    assert (len(log.time), log.unmatched) == (rows, {})
    assert np.array_equal(log.time, days[order] - days.min())
    assert np.array_equal(log.memory, memory[order])


def test_the_time_of_day_may_come_in_parts(read):
    log = read("year,month,day,hour,minute,word\n2020,1,31,23,5,dog\n2020,2,1,0,0,cat\n", unit="minute")
    assert uses(log) == [(0, "dog"), (55, "cat")]
    assert read("year,month,day,hour,word\n2020,1,31,18,dog\n2020,2,1,0,cat\n").span == 0.25


@pytest.mark.parametrize(
    ("text", "message", "settled", "span"),
    [
        ("week,day,word\n1,7,dog\n2,9,cat\n", "start again in each week", {"columns": ["day", "word"]}, 2),
        ("year,month,day,word\n20,1,3,dog\n20,1,4,cat\n", "four digits", {"columns": [3, 4]}, 1),
        ("date,word\n200131,dog\n200201,cat\n", "without separators", {"time_format": "%y%m%d"}, 1),
        ("date,word\n200131,dog\n200201,cat\n", "without separators", {"time_format": "number"}, 70),
    ],
)
def test_parts_of_dates_are_not_taken_for_plain_numbers(read, text, message, settled, span):
    with pytest.raises(InputError, match=message):
        read(text)
    assert read(text, **settled).span == span


def test_dates_to_the_hour_are_not_taken_for_unix_times(tmp_path):
    path = tmp_path / "uses.csv"
    path.write_text("time,word\n2024013123,dog\n2024020111,dog\n")
    with pytest.raises(InputError, match="without separators"):
        read_use_log(path, ["dog"])
    assert read_use_log(path, ["dog"], time_format="%Y%m%d%H").time.tolist() == [0, 0.5]
