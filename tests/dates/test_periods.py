"""Periods in questions, and dates given on their own, at 09:00 on Tuesday 10 March 2026."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from assistant.core.dates import Period
from assistant.core.errors import InputError
from assistant.understand.dates import parse_period, parse_schedule, read_period

NOW = datetime(2026, 3, 10, 9, tzinfo=ZoneInfo("Asia/Shanghai"))

# The words that name the period are in brackets.
QUESTIONS = """
What did I note [last week]? | 2026-03-02 2026-03-08
What did I do [last weekend]? | 2026-03-07 2026-03-08
What's on [this weekend]? | 2026-03-14 2026-03-15
What did I do in [May]? | 2025-05-01 2025-05-31
What's on in [May]? | 2026-05-01 2026-05-31
Who came on [8 May, 2023]? | 2023-05-08 2023-05-08
What did she make last week, as told on [6 May 2023]? | 2023-05-06 2023-05-06
Where was I [the week before 9 June 2023]? | 2023-05-29 2023-06-04
What happened in the [last week of July 2023]? | 2023-07-24 2023-07-30
What did I read [two weeks ago]? | 2026-02-23 2026-03-01
Where did I move from [4 years ago]? | 2022-01-01 2022-12-31
What did I buy in [the past month]? | 2026-02-11 2026-03-10
What is due in [the next 10 days]? | 2026-03-10 2026-03-19
What did I read [recently]? | 2026-02-09 2026-03-10
What have I saved [since February]? | 2026-02-01 2026-03-10
What is due [by Friday]? | 2026-03-10 2026-03-13
What did I buy [before 2020]? | 1900-01-01 2019-12-31
[这周]有什么安排？ | 2026-03-09 2026-03-15
我[下周]出差要带什么？ | 2026-03-16 2026-03-22
[上個月]我去了哪 | 2026-02-01 2026-02-28
[最近三天]记了什么 | 2026-03-08 2026-03-10
[最近]有什么安排 | 2026-03-10 2026-04-08
[去年夏天]去了哪 | 2025-06-01 2025-08-31
[今天和明天]有什么事 | 2026-03-10 2026-03-11
[月底]有什么事 | 2026-03-21 2026-03-31
[二月以来]买了什么 | 2026-02-01 2026-03-10
"""


def period(days):
    return Period(*map(date.fromisoformat, days.split()))


@pytest.mark.parametrize(("marked", "days"), [row.split(" | ") for row in QUESTIONS.strip().splitlines()])
def test_period_of_a_question(marked, days):
    reading = read_period(marked.replace("[", "").replace("]", ""), NOW)
    assert reading.period == period(days)
    assert (reading.start, reading.end) == (marked.index("["), marked.index("]") - 1)


@pytest.mark.parametrize(
    "question",
    ["When is Mum's birthday?", "What did May say?", "最近的地铁站在哪", "What do I do every Monday?"],
)
def test_question_without_a_period(question):
    assert read_period(question, NOW) is None


@pytest.mark.parametrize(
    ("text", "when", "until"),
    [
        ("2026", "2026", None),
        (" 2026-4 ", "2026-04", None),
        ("2026/4/15", "2026-04-15", None),
        ("20260415", "2026-04-15", None),
        ("2026-04-15 15:00", "2026-04-15T15:00:00+08:00", None),
        ("2026/4/15 5:00", "2026-04-15T05:00:00+08:00", None),
        ("2026-04-15T07:00:00Z", "2026-04-15T15:00:00+08:00", None),
        ("4/15/2026 3:00 PM", "2026-04-15T15:00:00+08:00", None),
        ("2026-04-15/2026-04-18", "2026-04-15", "2026-04-18"),
        ("2026-04 to 2026-06", "2026-04", "2026-06"),
        ("May", "2026-05", None),
        ("15th", "2026-03-15", None),
        ("下周五", "2026-03-20", None),
    ],
)
def test_date_given_on_its_own(text, when, until):
    schedule = parse_schedule(text, NOW)
    assert (schedule.when, schedule.until, schedule.zone) == (when, until, "Asia/Shanghai")


@pytest.mark.parametrize("parse", [parse_schedule, parse_period])
@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("banana", "no date"),
        ("", "no date"),
        ("2026-02-30", "not a date or time that exists"),
        ("2026-13", "not a date or time that exists"),
        ("Feb 30", "not a date or time that exists"),
        ("2026-04-18/2026-04-15", "ends before it starts"),
    ],
)
def test_what_is_no_date_is_refused(parse, text, complaint):
    with pytest.raises(InputError, match=complaint):
        parse(text, NOW)


def test_period_given_on_its_own():
    assert parse_period("2024-02", NOW) == period("2024-02-01 2024-02-29")
    assert parse_period("last week", NOW) == period("2026-03-02 2026-03-08")
    assert parse_period("Monday", NOW) == period("2026-03-16 2026-03-16")
    assert parse_period("Monday", NOW, past=True) == period("2026-03-09 2026-03-09")
