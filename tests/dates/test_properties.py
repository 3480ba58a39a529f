from calendar import monthrange
from contextlib import suppress
from dataclasses import astuple
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.core.dates import (
    Period,
    checked_schedule,
    describe,
    describe_day,
    extent,
    next_occurrence,
    occurrences,
)
from assistant.core.errors import InputError
from assistant.understand.dates import (
    Purposes,
    parse_period,
    parse_schedule,
    read_dates,
    read_period,
    read_schedule,
    read_told,
)
from assistant.understand.dates.passage import Mark

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)
zones = st.sampled_from(["Asia/Shanghai", "America/New_York", "Europe/London", "Australia/Lord_Howe"]).map(
    ZoneInfo
)
days = st.dates(date(1990, 1, 1), date(2060, 1, 1))
moments = st.builds(datetime.combine, days, st.times(), zones)
WORDS = """
every other next last this on at in the of to from until for since before after ago and end mid day days
week weekend month year Monday Fri May February 0 1 3 12 29 31 99 2026 1st 31st first fifth 3pm 0:00 24:00
2/29 - , . tomorrow tonight noon half quarter Easter Christmas birthday went London time UTC+99 hours times
summer daily now 每 隔 下 上 个 周 一 三 十 三十 零 两 月 号 年 天 点 半 后 前 内 到 从 起 了 底 初 末 农历
闰 正月 春节 清明 明天 晚上 生日 最后 第 最近 次 连续
"""
phrases = st.builds(
    str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(WORDS.split()), max_size=9)
)


@settings(seeded, max_examples=1500)
@given(phrases | st.text(st.characters(), max_size=30), moments)
def test_any_text_gives_valid_readings_or_none(text, now):
    for reading in read_dates(text, now):
        schedule = reading.schedule
        assert 0 <= reading.start < reading.end <= len(text)
        assert checked_schedule(*astuple(schedule)) == schedule
        assert describe(schedule, "en", now.tzinfo) and describe(schedule, "zh", now.tzinfo)
        assert next_occurrence(schedule, extent(schedule, now.tzinfo).first, now.tzinfo) == schedule
    if asked := read_period(text, now):
        assert asked.period.first <= asked.period.last
    for parse in (parse_schedule, parse_period):
        with suppress(InputError):
            parse(text, now)


@settings(seeded, max_examples=300)
@given(phrases, phrases, phrases, moments, st.sampled_from([-1, 1]), st.booleans(), st.booleans())
def test_whatever_the_parser_marks_gives_a_valid_date_or_none(
    before, marked, after, now, lean, is_plan, is_task
):
    text, mark = before + marked + after, Mark(len(before), len(before + marked), lean)
    told = read_told(text, now, Purposes([mark], is_plan, is_task, is_surely_past=False))
    assert told.schedule is None or checked_schedule(*astuple(told.schedule)) == told.schedule
    assert all(words and words in text for words in (*told.unread, *told.not_kept, *told.passed_over))


@seeded
@given(days, moments, st.sampled_from(["en", "zh"]))
def test_a_day_as_described_reads_back(day, now, lang):
    assert parse_schedule(describe_day(day, lang), now).when == day.isoformat()


@seeded
@given(moments, st.sampled_from(["月底交房租", "Pay by the end of the month"]))
def test_the_end_of_the_month_is_its_last_day(now, text):
    assert (
        read_schedule(text, now).when
        == now.date().replace(day=monthrange(now.year, now.month)[1]).isoformat()
    )


@seeded
@given(moments, st.integers(1, 31))
def test_a_monthly_day_falls_once_in_every_month(now, day):
    schedule, year = read_schedule(f"每月{day}号还款", now), now.year + 1
    found = occurrences(schedule, Period.of_months(year, 1, 12), now.tzinfo)
    expected = [date(year, month, min(day, monthrange(year, month)[1])) for month in range(1, 13)]
    assert [each.when for each in found] == [each.isoformat() for each in expected]


@seeded
@given(moments, st.integers(0, 120))
def test_a_leap_day_birthday_comes_every_year(now, later):
    schedule, year = read_schedule("Her birthday is 29 February", now), now.year + 1 + later
    (found,) = occurrences(schedule, Period.of_months(year, 1, 12), now.tzinfo)
    assert found.when == f"{year}-02-{monthrange(year, 2)[1]}"


@seeded
@given(moments, st.integers(4, 23))
def test_a_weekly_time_stays_on_the_clock_all_year(now, hour):
    schedule = read_schedule(
        f"every Sunday at {hour:02}:15 in the {'morning' if hour < 12 else 'afternoon'}", now
    )
    year = occurrences(schedule, Period.of_months(now.year + 1, 1, 12), now.tzinfo)
    local = [datetime.fromisoformat(each.when).astimezone(now.tzinfo) for each in year]
    assert len(local) in (52, 53)
    assert {(moment.weekday(), moment.time()) for moment in local} == {(6, time(hour, 15))}


@seeded
@given(moments, st.integers(1, 999))
def test_hours_from_now_are_real_hours(now, hours):
    when = datetime.fromisoformat(read_schedule(f"in {hours} hours", now).when)
    assert when - now.astimezone(UTC).replace(microsecond=0) == timedelta(hours=hours)


@seeded
@given(
    st.dates(date(2000, 1, 1), date(2010, 1, 1)),
    st.sampled_from(
        [
            "DAILY",
            "WEEKLY;BYDAY=MO,SU",
            "WEEKLY;WKST=SU;BYDAY=MO,SU",
            "MONTHLY;BYDAY=-1FR",
            "YEARLY;BYDAY=1MO",
        ]
    ),
    st.integers(1, 5),
    st.integers(0, 3000),
)
def test_skipping_ahead_changes_nothing(start, kind, interval, later):
    rule = f"FREQ={kind};INTERVAL={interval}"
    first = datetime.combine(start, time.min) + timedelta(later)
    last = first + timedelta(400)
    walked = rrulestr(rule, dtstart=start).between(first, last, inc=True)
    schedule = checked_schedule(start.isoformat(), None, "UTC", rule)
    found = occurrences(schedule, Period(first.date(), last.date()), ZoneInfo("UTC"))
    assert [each.when for each in found] == [f"{each:%Y-%m-%d}" for each in walked]


def test_a_long_text_is_read_to_its_end():
    text = "The quick brown fox may jump. " * 3300 + "Dentist on 3 May 2027"
    assert read_schedule(text, datetime(2026, 3, 10, tzinfo=UTC)).when == "2027-05-03"
