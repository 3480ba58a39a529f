from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from assistant.core.dates import (
    Period,
    Schedule,
    checked_schedule,
    describe,
    describe_period,
    extent,
    next_occurrence,
    occurrences,
    starts_at,
)
from assistant.core.errors import InputError
from assistant.understand.dates import read_schedule

SHANGHAI, NEW_YORK = ZoneInfo("Asia/Shanghai"), ZoneInfo("America/New_York")
NOW = datetime(2026, 3, 10, 9, tzinfo=SHANGHAI)


def period(first, last):
    return Period(date.fromisoformat(first), date.fromisoformat(last))


def whens(schedule, first, last, zone=SHANGHAI):
    return [each.when for each in occurrences(schedule, period(first, last), zone)]


def repeating(when, rule, until=None):
    return checked_schedule(when, until, "Asia/Shanghai", rule)


def test_local_time_is_kept_across_the_change_of_clocks():
    yoga = read_schedule("Yoga every Tuesday at 7pm", datetime(2026, 3, 1, tzinfo=NEW_YORK))
    expected = ["2026-03-03T19:00:00-05:00", "2026-03-10T19:00:00-04:00"]
    assert whens(yoga, "2026-03-01", "2026-03-10", NEW_YORK) == expected
    assert whens(yoga, "2026-03-04", "2026-03-10", SHANGHAI) == expected[:1]


def test_a_time_that_the_clocks_skip_moves_for_that_day_only():
    pill = read_schedule("every day at 2:30am", datetime(2026, 3, 7, tzinfo=NEW_YORK))
    moments = map(datetime.fromisoformat, whens(pill, "2026-03-07", "2026-03-09", NEW_YORK))
    assert [f"{moment.astimezone(NEW_YORK):%H:%M}" for moment in moments] == ["02:30", "03:30", "02:30"]


def test_a_rule_first_said_for_the_skipped_hour_keeps_its_time():
    pill = read_schedule("every day at 2:30am", datetime(2026, 3, 7, 12, tzinfo=NEW_YORK))
    assert whens(pill, "2026-03-20", "2026-03-20", NEW_YORK) == ["2026-03-20T02:30:00-04:00"]


def test_lunar_birthday():
    birthday = read_schedule("妈妈生日是农历八月初三", NOW)
    assert whens(birthday, "2026-01-01", "2027-12-31") == ["2026-09-13", "2027-09-03"]


def test_a_lunar_rule_may_begin_between_the_two_new_years():
    days = whens(repeating("2026-01-03", "RSCALE=CHINESE;FREQ=MONTHLY"), "2026-01-01", "2026-03-31")
    assert days == ["2026-01-03", "2026-02-02", "2026-03-03"]


def test_the_thirtieth_of_a_short_lunar_month_is_its_last_day():
    eve = read_schedule("每年农历腊月三十", NOW.replace(year=2024, month=1))
    assert whens(eve, "2024-01-01", "2026-12-31") == ["2024-02-09", "2025-01-28", "2026-02-16"]


@pytest.mark.parametrize("rule", ["FREQ=MONTHLY", "FREQ=MONTHLY;BYMONTHDAY=31"])
def test_an_imported_rule_skips_no_short_month(rule):
    days = whens(repeating("2026-01-31", rule), "2026-01-01", "2026-04-30")
    assert days == ["2026-01-31", "2026-02-28", "2026-03-31", "2026-04-30"]


def test_a_leap_day_falls_on_the_28th_in_other_years():
    days = whens(repeating("1948-02-29", "FREQ=YEARLY"), "2027-01-01", "2028-12-31")
    assert days == ["2027-02-28", "2028-02-29"]


def test_a_repeating_span_is_met_while_it_lasts():
    away = repeating("2026-03-06", "FREQ=WEEKLY", until="2026-03-08")
    assert next_occurrence(away, date(2026, 3, 15), SHANGHAI) == Schedule(
        "2026-03-13", "2026-03-15", "Asia/Shanghai", "FREQ=WEEKLY"
    )


def test_a_month_repeats_as_a_month():
    assert whens(repeating("2026-03", "FREQ=YEARLY"), "2028-03-20", "2029-03-01") == ["2028-03", "2029-03"]


@pytest.mark.parametrize(
    ("when", "until", "rule", "first", "last"),
    [
        ("2026", None, None, "2026-01-01", "2026-12-31"),
        ("2026-02", "2026-04", None, "2026-02-01", "2026-04-30"),
        ("2026-03-10T20:00:00+00:00", None, None, "2026-03-11", "2026-03-11"),
        ("2026-03-10T22:00:00+08:00", "2026-03-11T00:00:00+08:00", None, "2026-03-10", "2026-03-10"),
        ("2026-03-10", None, "FREQ=WEEKLY", "2026-03-10", "9999-12-31"),
        ("2026-03-10", None, "FREQ=WEEKLY;COUNT=3", "2026-03-10", "2026-03-24"),
        ("2026-03-10T19:00:00+08:00", None, "FREQ=DAILY;UNTIL=20260315T100000Z", "2026-03-10", "2026-03-14"),
    ],
)
def test_extent(when, until, rule, first, last):
    assert extent(repeating(when, rule, until), SHANGHAI) == period(first, last)


def test_nothing_comes_after_the_end():
    assert next_occurrence(repeating("2026-03-10", "FREQ=DAILY;COUNT=2"), date(2026, 3, 12), SHANGHAI) is None
    assert next_occurrence(repeating("2026-03-10", None), date(2026, 3, 11), SHANGHAI) is None


def test_schedules_sort_by_their_start():
    order = ["2026", "2026-03-10", "2026-03-10T09:00:00+08:00", "2026-03-10T02:00:00+00:00", "2026-04"]
    assert sorted(set(order), key=lambda when: starts_at(repeating(when, None), SHANGHAI)) == order


def test_valid_values_are_kept_as_they_are():
    values = ("2026-04-15T07:00:00Z", "2026-04-16", "Europe/London", "FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=-1")
    assert checked_schedule(*values) == Schedule(*values)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("when", "2026-02-30"),
        ("when", "2026-13"),
        ("when", "tomorrow"),
        ("when", 2026),
        ("when", "0001-01-01"),
        ("until", "2026-04-14"),
        ("zone", "Mars/Olympus"),
        ("zone", "Asia"),
        ("repeats", "FREQ=SECONDLY"),
        ("repeats", "FREQ=DAILY;INTERVAL=0"),
        ("repeats", "FREQ=DAILY;INTERVAL=7;BYDAY=MO"),
        ("repeats", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"),
        ("repeats", "FREQ=DAILY;UNTIL=20200101"),
        ("repeats", "FREQ=DAILY;UNTIL=20261340"),
        ("repeats", "RSCALE=HEBREW;FREQ=YEARLY"),
        ("repeats", "weekly"),
    ],
)
def test_bad_values_are_refused_by_name(field, value):
    values = {"when": "2026-04-15", "until": None, "zone": "Asia/Shanghai", "repeats": None, field: value}
    with pytest.raises(InputError, match=f"'{field}'"):
        checked_schedule(**values)


@pytest.mark.parametrize(
    ("text", "english", "chinese"),
    [
        ("on 15 April at 3pm", "Wed 15 Apr 2026 15:00", "2026年4月15日（周三）15:00"),
        ("next month", "Apr 2026", "2026年4月"),
        ("Friday 3-5pm", "Fri 13 Mar 2026 15:00–17:00", "2026年3月13日（周五）15:00–17:00"),
        ("May 3-5", "Sun 3 May 2026 – Tue 5 May 2026", "2026年5月3日（周日）至2026年5月5日（周二）"),
        ("every Tuesday at 7pm", "every Tuesday 19:00", "每周二 19:00"),
        ("every month on the 30th", "every month on the 30th", "每月30日"),
        ("每年农历八月初三", "every year on the 3rd of the 8th lunar month", "每年农历八月初三"),
        (
            "Call at 3pm London time",
            "Tue 10 Mar 2026 23:00 (15:00 London time)",
            "2026年3月10日（周二）23:00（London 时间 15:00）",
        ),
    ],
)
def test_description(text, english, chinese):
    schedule = read_schedule(text, NOW)
    assert (describe(schedule, "en", SHANGHAI), describe(schedule, "zh", SHANGHAI)) == (english, chinese)


def test_a_whole_month_is_described_as_that_month():
    assert describe_period(period("2026-02-01", "2026-02-28"), "en") == "Feb 2026"
    assert describe_period(period("2026-02-01", "2026-02-02"), "en") == "Sun 1 Feb 2026 – Mon 2 Feb 2026"
