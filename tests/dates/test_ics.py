from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from icalendar import Calendar

from assistant.core.dates.ics import CalendarEntry, calendar
from assistant.understand.dates import read_schedule

NOW = datetime(2026, 3, 1, 9, tzinfo=ZoneInfo("America/New_York"))


def written(text, done_on=(), title="Title"):
    entry = CalendarEntry("uid-1", title, read_schedule(text, NOW), NOW, done_on, [timedelta(minutes=-15)])
    return Calendar.from_ical(calendar([entry], NOW))


def expanded(event, count):
    return list(rrulestr(event["rrule"].to_ical().decode(), dtstart=event.start)[:count])


def test_a_weekly_time_stays_on_the_clock_across_daylight_saving():
    book = written("Yoga every Tuesday at 7pm")
    (event,), (zone,) = book.walk("VEVENT"), book.walk("VTIMEZONE")
    assert event["dtstart"].params["TZID"] == zone["tzid"] == "America/New_York"
    own_zone = zone.to_tz(lookup_tzid=False)
    instants = [each.replace(tzinfo=own_zone).astimezone(UTC) for each in expanded(event, 2)]
    assert instants == [datetime(2026, 3, 4, 0, tzinfo=UTC), datetime(2026, 3, 10, 23, tzinfo=UTC)]


def test_an_event_has_its_id_and_an_alarm():
    (event,) = written("Dentist on 3 May at 4pm").walk("VEVENT")
    assert event["uid"] == "uid-1"
    assert [alarm["trigger"].dt for alarm in event.walk("VALARM")] == [timedelta(minutes=-15)]


def test_whole_days_end_on_the_day_after():
    (event,) = written("Trip May 3-5").walk("VEVENT")
    assert (event.start, event.end) == (date(2026, 5, 3), date(2026, 5, 6))


def test_a_month_marks_its_first_day_and_says_that_it_is_a_month():
    (event,) = written("next month").walk("VEVENT")
    assert (event.start, event.end, event["summary"]) == (
        date(2026, 4, 1),
        date(2026, 4, 2),
        "Title (2026-04)",
    )


def test_until_has_the_type_of_the_start():
    (timed,) = written("every Monday at 7am until 30 June").walk("VEVENT")
    (whole,) = written("every Monday until 30 June").walk("VEVENT")
    assert timed["rrule"]["UNTIL"] == [datetime(2026, 7, 1, 3, 59, 59, tzinfo=UTC)]
    assert whole["rrule"]["UNTIL"] == [date(2026, 6, 30)]


def test_done_occurrences_are_left_out():
    (event,) = written("every Monday at 7am", done_on=["2026-03-09"]).walk("VEVENT")
    assert [each.dt for each in event["exdate"].dts] == [NOW.replace(day=9, hour=7)]


def test_a_done_day_counts_in_the_zone_of_its_schedule():
    (event,) = written("every Monday at 7am Tokyo time", done_on=["2026-03-09"]).walk("VEVENT")
    assert [each.dt for each in event["exdate"].dts] == [
        datetime(2026, 3, 9, 7, tzinfo=ZoneInfo("Asia/Tokyo"))
    ]


def test_month_ends_hold_in_any_calendar_that_follows_the_standard():
    (event,) = written("on the 30th of every month").walk("VEVENT")
    assert [each.day for each in expanded(event, 12)] == [30] * 11 + [28]


def test_lunar_dates_are_written_out():
    events = written("妈妈生日是农历八月初三", done_on=["2028-09-21"]).walk("VEVENT")
    assert [event.start for event in events[:3]] == [date(2026, 9, 13), date(2027, 9, 3), date(2029, 9, 10)]
    assert len({event["uid"] for event in events}) == len(events) == 29
    assert not any("rrule" in event for event in events)


def test_a_title_stays_text():
    title = "a, b; 雨伞\nEND:VEVENT\nBEGIN:VEVENT"
    (event,) = written("tomorrow", title=title).walk("VEVENT")
    assert event["summary"] == title


def test_a_windows_path_survives():
    entry = CalendarEntry("uid-1", r"Back up C:\Notes\new", read_schedule("tomorrow", NOW), NOW)
    assert rb"SUMMARY:Back up C:\\Notes\\new" in calendar([entry], NOW)


def test_an_empty_calendar_still_has_a_component():
    assert [each.name for each in Calendar.from_ical(calendar([], NOW)).subcomponents] == ["VTIMEZONE"]


@pytest.mark.parametrize("name", ["Europe/London", "America/New_York", "Australia/Sydney", "Asia/Jerusalem"])
def test_zones_are_yearly_rules_that_give_the_true_offsets(name):
    said = datetime(2005, 6, 1, tzinfo=ZoneInfo(name))
    data = calendar([CalendarEntry("uid-1", "Yoga", read_schedule("every Monday 7pm", said), said)], NOW)
    (zone,) = Calendar.from_ical(data).walk("VTIMEZONE")
    endless = [part for part in zone.subcomponents if "UNTIL" not in part.get("rrule", ["UNTIL"])]
    assert b"RDATE" not in data and len(endless) == 2
    defined = zone.to_tz(lookup_tzid=False)
    for noon in (datetime(2005, 1, 1, 12) + timedelta(days) for days in range(0, 22_000, 5)):
        assert noon.replace(tzinfo=defined).utcoffset() == noon.replace(tzinfo=said.tzinfo).utcoffset()
