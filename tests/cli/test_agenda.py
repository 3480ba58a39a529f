from datetime import datetime
from zoneinfo import ZoneInfo

import icalendar
from dateutil.rrule import rrulestr


def due(cli, *options):
    return [memory["when"] for memory in cli("agenda", *options, "--json").json]


def test_overdue_and_undated_todos_stand_apart_in_the_table(cli):
    cli("memory", "add", "Dentist on Friday")
    cli("memory", "add", "Return the drill", "--kind", "todo", "--when", "2026-03-01")
    cli("memory", "add", "Buy a kettle", "--kind", "todo")
    cli("memory", "add", "Saw a film yesterday")
    table = cli("agenda").out
    places = [table.index(text) for text in ("Dentist", "Overdue", "drill", "no date", "kettle")]
    assert places == sorted(places)
    assert "film" not in table
    assert due(cli) == ["2026-03-13"]


def test_a_weekly_time_holds_across_the_change_of_clocks(cli, zone, monkeypatch):
    zone("America/New_York")
    monkeypatch.setenv("ASSISTANT_NOW", "2026-03-02T09:00")
    uid = cli("memory", "add", "Yoga every Tuesday at 7pm", "--json").json["uid"]
    assert due(cli, "--days", 14) == ["2026-03-03T19:00:00-05:00", "2026-03-10T19:00:00-04:00"]
    [event] = icalendar.Calendar.from_ical(cli("agenda", "--ics").out).walk("VEVENT")
    rule = rrulestr(event["RRULE"].to_ical().decode(), dtstart=event["DTSTART"].dt)
    assert rule[1] == datetime(2026, 3, 10, 19, tzinfo=ZoneInfo("America/New_York"))
    assert uid in event["UID"]
    assert event.walk("VALARM")


def test_the_calendar_holds_all_that_is_to_come_unless_days_are_given(cli):
    for text in ("Saw a film yesterday", "Dentist on Friday", "Passport expires on 2031-05-01"):
        cli("memory", "add", text)
    assert cli("agenda", "--ics").out.count("BEGIN:VEVENT") == 2
    assert cli("agenda", "--ics", "--days", 30).out.count("BEGIN:VEVENT") == 1


def test_a_lunar_birthday_moves_each_year(cli):
    cli("memory", "add", "妈妈生日是农历八月初三")
    assert due(cli, "--days", 700) == ["2026-09-13", "2027-09-03"]


def test_a_recurring_item_is_done_for_one_occurrence(cli, monkeypatch):
    cli("memory", "add", "Cat's pill every Monday")
    monkeypatch.setenv("ASSISTANT_NOW", "2026-03-16T09:00")
    for _ in range(2):
        done = cli("done", 1, "--json").json
        assert (done["status"], done["done_on"]) == ("active", ["2026-03-16"])
    assert due(cli, "--days", 8) == ["2026-03-23"]
    monkeypatch.setenv("ASSISTANT_NOW", "2026-03-25T09:00")
    assert cli("done", "cat's pill", "--json").json["done_on"] == ["2026-03-16", "2026-03-23"]
    cli("undo")
    assert cli("memory", "show", 1, "--json").json["done_on"] == ["2026-03-16"]


def test_one_of_a_days_doses_is_named_by_its_time(cli, monkeypatch):
    cli("memory", "add", "Take the tablets", "--when", "every day at 8am and 8pm")
    monkeypatch.setenv("ASSISTANT_NOW", "2026-03-17T08:05")
    assert cli("done", 1, "--on", "2026-03-16T20:00", "--json").json["done_on"] == ["2026-03-16T20:00"]


def test_a_time_in_another_zone_is_the_same_instant_and_shows_both(cli):
    said = cli("memory", "add", "Call at 3pm London time").out
    assert ("15:00" in said, "23:00" in said) == (True, True)
    [when] = due(cli)
    assert datetime.fromisoformat(when) == datetime.fromisoformat("2026-03-10T23:00:00+08:00")


def test_a_span_that_has_begun_and_a_bare_month_are_due(cli):
    cli("memory", "add", "Conference", "--when", "2026-03-08/2026-03-11")
    cli("memory", "add", "下个月要体检")
    assert due(cli) == ["2026-03-08"]
    assert due(cli, "--from", "next month") == ["2026-04"]
