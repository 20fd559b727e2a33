from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsmith.formats import dates


@pytest.mark.parametrize(
    "text",
    [
        *("2027-01-05", " 2027/1/5 ", "2027.01.05", "20270105", "2027年1月5日", "2027 年 1 月 5 日"),
        *(
            "２０２７－０１－０５",
            "2027‑01‑05",
            "5 Jan 2027",
            "5th of January, 2027",
            "05-JAN-2027",
            "Jan. 5, 2027",
        ),
        *(
            "Tuesday, January 5, 2027",
            "2027-01-05T23:30:00Z",
            "2027-01-05 00:00:00",
            "2027-01-05T09:00+08:00",
        ),
    ],
)
def test_spellings_of_one_day(text):
    assert dates.parse(text) == date(2027, 1, 5)


def test_year_last_reads_where_only_one_day_is_possible():
    assert dates.parse("25/04/2027") == dates.parse("4/25/2027") == date(2027, 4, 25)
    assert dates.parse("04.04.2027") == date(2027, 4, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("03/04/2027", "ambiguous: write 2027-04-03 if the day comes first, 2027-03-04 if the month"),
        ("2027-02-30", "not a day in the calendar"),
        ("13/13/2027", "not a day in the calendar"),
        ("5/1/27", "four-digit year"),
        ("30d", "not a date"),
        ("5 Foo 2027", "not a date"),
        ("", "not a date"),
    ],
)
def test_refusals_say_why(text, message):
    with pytest.raises(ValueError, match=message):
        dates.parse(text)


@given(
    st.dates(min_value=date(1000, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d %b %Y", "%B %d, %Y", "%Y年%m月%d日"]),
)
def test_every_day_reads_back(day, form):
    assert dates.parse(day.strftime(form)) == day
