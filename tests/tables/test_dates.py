import datetime as dt

import numpy as np
import pytest
from babel.dates import format_date, format_datetime, format_skeleton

from headcount import InputError
from headcount._core.questions import Question
from headcount._tables.dates import read_date, read_dates, read_spans

LANGUAGES = "en ca cs da de de_AT el es fi fr hu id it nb nl pl pt ro ru sk sv tr uk"


def read(*cells, **options):
    return read_dates(cells, **options).astype(str).tolist()


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25", "2024/3/25", "20240325", " 2024-03-25 00:00:00", "2024.03.25"),
        *("25/03/2024", "3/25/24", "25.3.2024", "25. 3. 2024", "25-03-24", "3/25/2024 12:00 AM"),
        *("25 March 2024", "Mar 25, 2024", "25-Mar-24", "Monday, March 25th 2024"),
        *("45376", 45376, 45376.0, dt.date(2024, 3, 25), np.datetime64("2024-03-25T00", "ns")),
    ],
)
def test_a_day_however_it_is_written(cell):
    assert read(cell) == ["2024-03-25"]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25T14:30:15Z", "2024-03-25 16:30:15.25+02:00", "3/25/2024 2:30:15 PM"),
        *(
            "Mon, 25 Mar 2024 20:00:15 +0530",
            "25 March 2024 9:30:15 EST",
            "Mon Mar 25 14:30:15 2024",
        ),
        *(
            "25/03/2024 16:30:15 UTC+2",
            "25/03/2024 14:30:15 GMT",
            "25/03/2024 16:30:15 UTC +2",
            "Mar 25 2024 9:30:15 EST-0500",
            "20240325143015",
            "14:30:15 MAR 25 2024",
            "Mon Mar 25 2024 15:30:15 GMT+0100 (Central European Time)",
        ),
        *("45376.60434027", "45376,60434027", 1711377015, "1711377015000"),
        dt.datetime(2024, 3, 25, 6, 30, 15, tzinfo=dt.timezone(dt.timedelta(hours=-8))),
    ],
)
def test_a_moment_however_it_is_written(cell):
    beside_other_zones = read(cell, "2024-03-26T00:00:01-11:00", "2024-03-27T00:00:01+13:00")
    assert beside_other_zones[0] == "2024-03-25T14:30:15"


def test_one_date_settles_the_order_of_the_whole_column():
    assert read("3/4/2024", "13/4/2024", "2024/3/4") == ["2024-04-03", "2024-04-13", "2024-03-04"]
    assert read("3/4/2024", "4/13/2024") == ["2024-03-04", "2024-04-13"]
    assert read("3/4/2024", day_first=True) == ["2024-04-03"]
    assert read("4/4/2024") == ["2024-04-04"]


def test_the_unit_is_the_precision_of_the_column():
    assert read("2024-03-25", "April 2024") == ["2024-03", "2024-04"]
    assert read("2024-03-25", "2024-03-26 10:15") == ["2024-03-25", "2024-03-26"]
    assert read("2024-03-01", "2024-04-01") == ["2024-03-01", "2024-04-01"]
    assert read("2024-03-25 09:00", "2024-03-26 10:15") == ["2024-03-25T09:00", "2024-03-26T10:15"]


def test_blanks_and_skipped_values_are_missing():
    assert read(None, "", float("nan"), "soon", "2024", skip_unreadable=True)[:4] == ["NaT"] * 4
    with pytest.raises(InputError, match="3 of the 5 values are unreadable"):
        read("soon", "soon", "later", "2024-01-05", "2024-01-06", skip_unreadable=True)


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["3/4/2024", "5/6/2024"], {}, r"'3/4/2024' \(item 1\) could have the day or the month"),
        (["13/4/2024", "4/13/2024"], {}, r"\(item 1\) has the day first, but .*\(item 2\)"),
        (["13/4/2024"], {"day_first": False}, "not a date with the month first"),
        (["2024-01-01", "31/2/2024"], {}, r"\(item 2\) is not a date"),
        (["2024-13-05", "25/3/2024"], {}, r"\(item 1\) is not a date"),
        (["March 5"], {}, "lacks a year"),
        (["202403"], {}, "is not a date"),
        (["2024-03-25 10:00 IST"], {}, "unknown time zone IST"),
    ],
)
def test_what_cannot_be_read_is_named(cells, options, cause):
    with pytest.raises(InputError, match=cause):
        read(*cells, **options)


def test_months_as_excel_shows_them_and_plain_years():
    assert read("Jan-25", "Sep-24") == ["2025-01", "2024-09"]
    assert read("2019", None, 2021) == ["2019", "NaT", "2021"]


@pytest.mark.parametrize(
    ("cells", "years"),
    [
        (["1960", "c. 1960", "ca.1960", "1960?"], [(1960, 1960), *[(1958, 1962)] * 3]),
        (["1960s", "late 1960's", "1958-60"], [(1960, 1969), (1960, 1969), (1958, 1960)]),
        (["1958 to 1960", "1998/02", "1904-06"], [(1958, 1960), (1998, 2002), (1904, 1906)]),
        (["2008-09", "2009-10", "2010-11"], [(2008, 2009), (2009, 2010), (2010, 2011)]),
    ],
)
def test_years_as_collectors_write_them(cells, years):
    start, end = (each.tolist() for each in read_spans(cells))
    assert start == [dt.datetime(first, 1, 1) for first, _ in years]
    assert end == [dt.datetime(last + 1, 1, 1) for _, last in years]


def test_each_date_keeps_its_own_precision():
    start, end = read_spans(["1959", "1960-02", "14/06/1962", "1963 Q1", "1964-01-02 10:15"])
    assert ((end - start) / np.timedelta64(1, "D")).tolist() == [365, 29, 1, 90, 1 / 1440]
    assert read("2003-05", "2003-08", "2004-07") == ["2003-05", "2003-08", "2004-07"]


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_dates_as_babel_writes_them(language):
    times = [dt.datetime(2024, month, 13 + month, 14, 30) for month in range(1, 13)]
    iso = [time.isoformat() for time in times]
    for width in ("short", "medium", "long", "full"):
        assert read(*(format_date(t, width, language) for t in times)) == [t[:10] for t in iso]
    for skeleton in ("yMMM", "yMMMM"):
        written = (format_skeleton(skeleton, time, locale=language) for time in times)
        assert read(*written) == [time[:7] for time in iso]
    for width in ("short", "medium"):
        written = (format_datetime(time, width, locale=language) for time in times)
        assert read(*written) == [time[:16] for time in iso]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1/15/2025", "03.02.2025"], "no date written like it"),
        (["25-01-15", "25-03-20", "25-06-22"], "year first or last"),
    ],
)
def test_an_order_that_the_column_does_not_settle_is_asked_for(cells, cause):
    with pytest.raises(Question, match=cause) as asked:
        read_spans(cells)
    readings = [read_spans(cells, **choice.options).start for choice in asked.value.choices]
    assert str(readings[0][0]) == "2025-01-15T00:00:00"
    assert str(readings[0][1]) != str(readings[1][1])


def test_two_digit_years_at_the_end_need_no_question():
    assert read("15-01-25", "20-03-25") == ["2025-01-15", "2025-03-20"]


@pytest.mark.parametrize(
    "cell",
    [
        *("25. März 2024", "Montag, 25. März 2024", "25-Mrz-24", "25 mars 2024", "25 maart 2024"),
        *("25 de marzo de 2024", "25 marca 2024", "25 марта 2024", "2024年3月25日"),
        *("2024年3月25日月曜日", "2024년 3월 25일 월요일"),
    ],
)
def test_a_day_in_another_language(cell):
    assert read(cell) == ["2024-03-25"]


def test_old_years_and_quarters():
    assert read("1896", 1914.0) == ["1896", "1914"]
    assert read("4 July 1776", "25/03/1850") == ["1776-07-04", "1850-03-25"]
    quarters = read_dates(["2016 Q3", "Q1 2017", "2017-q4"])
    assert quarters.dtype == "datetime64[3M]"
    assert quarters.astype(str).tolist() == ["2016-07", "2017-01", "2017-10"]


def test_a_two_digit_year_is_never_in_the_future():
    now = dt.date.today().year
    for year in (now, now - 65, now - 99):
        assert read(f"15/03/{year % 100:02}", day_first=True) == [f"{year}-03-15"]


def test_an_offset_after_a_bare_hour_keeps_its_minutes():
    assert read("1 May 2024 10 AM +05:30", "1 May 2024 10:01 UTC")[0] == "2024-05-01T04:30"
    assert read("1 May 2024 10 AM IST+05:30", "1 May 2024 10:01 UTC")[0] == "2024-05-01T04:30"


def test_times_from_one_place_stay_on_its_clock():
    summer, winter = "2024-07-01T00:30+02:00", "2024-12-01T23:30+01:00"
    assert read(summer, winter) == ["2024-07-01T00:30", "2024-12-01T23:30"]
    spring = ["2024-03-30T13:00+01:00", "2024-03-31T01:30+01:00", "2024-03-31T03:30+02:00"]
    assert read(*spring, summer) == [time[:16] for time in (*spring, summer)]
    neighbours = [f"2024-07-01T{hour}:30+0{hour % 2}:00" for hour in (10, 13, 14)]
    assert read(*neighbours) == ["2024-07-01T10:30", "2024-07-01T12:30", "2024-07-01T14:30"]
    assert str(read_date("2024-07-01T10:00Z", like=summer).start[0]) == "2024-07-01T12:00:00"


def test_the_quick_route_for_iso_dates_agrees_with_the_other():
    plain = ["2024-03-25 14:30:15.5", "2024-03-26T09:05", ""]
    assert read(*plain) == read(*plain, "NULL")[:3]
