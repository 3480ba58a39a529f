"""Skipping, moving, snoozing, ending and reminding, as the agenda, the alarms and a calendar show them."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import recurring_ical_events
from icalendar import Calendar

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.core.memory import Kind
from assistant.operations.agenda import scheduling
from assistant.operations.memories import saving

NOW = datetime(2027, 1, 12, 9, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.fixture
def user(profile, configure):
    configure(now=NOW.isoformat())
    return profile.within(Context(load_settings()))


def add(user, text, kind=None):
    return saving.add(user, text, saving.Edit(kind=kind)).added.memory.id


def starts(user):
    """The next three weeks, on which the agenda and an independent reader of the export must agree."""
    due = [memory.when[5:16] for memory in scheduling.due_in(user, days=21).due]
    book = recurring_ical_events.of(Calendar.from_ical(scheduling.calendar(user)))
    events = book.between(NOW.date(), NOW.date() + timedelta(21))
    assert sorted(event.start.isoformat()[5:16] for event in events) == due
    return due


def rings(user, days=9):
    return [f"{alarm.at:%d %H:%M}" for alarm in scheduling.alarms(user, NOW, NOW + timedelta(days))]


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ({"skip": "this week"}, ["01-21", "01-28"]),
        ({"skip": "next"}, ["01-21", "01-28"]),
        ({"skip": "2027-01-21"}, ["01-14", "01-28"]),
        ({"skip": "20 to 30 January"}, ["01-14"]),
        ({"end": "21 January"}, ["01-14", "01-21"]),
        ({"end": "now"}, []),
    ],
)
def test_skipped_and_ended_occurrences_are_gone_until_undone(user, change, left):
    scheduling.manage(user, add(user, "Recycling every Thursday"), **change)
    assert starts(user) == left
    assert rings(user, 21) == [f"{day[3:]} 09:00" for day in left]
    saving.undo(user)
    assert starts(user) == ["01-14", "01-21", "01-28"]


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("Recycling every Thursday", {"skip": "Friday"}),
        ("Recycling every Thursday", {"skip": "next", "remind": "whenever"}),
        ("Dentist on Friday", {"end": "now"}),
        ("My locker is 12", {"remind": "1 day"}),
    ],
)
def test_what_cannot_be_done_is_refused_whole(user, text, change):
    before = saving.show(user, add(user, text))
    with pytest.raises(InputError):
        scheduling.manage(user, before.id, **change)
    assert saving.show(user, before.id) == before


def test_one_occurrence_moves_and_the_rest_stay(user):
    moved = scheduling.move_one(user, add(user, "Yoga every Monday at 7pm"), "Wednesday", "next week")
    assert starts(user) == ["01-20T19:00", "01-25T19:00", "02-01T19:00"]
    assert "Monday" not in moved.written[1].text
    saving.undo(user)
    assert starts(user)[0] == "01-18T19:00"


@pytest.mark.parametrize(
    ("until", "start"),
    [
        ("till Friday", "01-15T08:30"),
        ("10 minutes", "01-12T09:10"),
        (None, "01-13T08:30"),
        ("下周一", "01-18T08:30"),
    ],
)
def test_a_snooze_counts_from_now(user, texts, until, start):
    scheduling.snooze(user, add(user, "Call the bank 2026-12-20 08:30", Kind.TODO), until)
    assert starts(user) == [start]
    assert len(texts()) == 1


def test_snoozing_what_repeats_puts_off_one_occurrence(user):
    scheduling.snooze(user, add(user, "Water the plants every Tuesday", Kind.TODO), "Friday")
    assert starts(user) == ["01-15", "01-19", "01-26"]


@pytest.mark.parametrize(
    ("text", "kind", "remind", "times"),
    [
        ("Call the bank at 3:30", Kind.TODO, "none", ["12 15:30"]),
        ("Dentist Friday 4pm", None, "none", ["15 15:45"]),
        ("Dentist Friday 4pm", None, "1 day, 半小时", ["14 16:00", "15 15:30"]),
        ("Ivo's birthday is 20 January", None, "3 days", ["17 09:00", "20 09:00"]),
    ],
)
def test_reminders_and_the_calendar_ring_together(user, text, kind, remind, times):
    scheduling.manage(user, add(user, text, kind), remind=remind)
    (event,) = Calendar.from_ical(scheduling.calendar(user)).walk("VEVENT")
    start = event.start if isinstance(event.start, datetime) else datetime(*event.start.timetuple()[:3])
    assert rings(user) == [f"{start + a['trigger'].dt:%d %H:%M}" for a in event.walk("VALARM")] == times


def test_a_change_raises_the_sequence(user, configure):
    def event():
        return Calendar.from_ical(scheduling.calendar(user)).walk("VEVENT")[0]

    number = add(user, "Recycling every Thursday")
    assert (event()["sequence"], event()["last-modified"].dt) == (0, NOW)
    configure(now="2027-01-13T10:00:00+08:00")
    scheduling.manage(user.within(Context(load_settings())), number, skip="next")
    assert (event()["sequence"], event()["last-modified"].dt) == (1, datetime(2027, 1, 13, 2, tzinfo=UTC))


@pytest.mark.parametrize("day", [None, date(2027, 1, 12)])
def test_done_means_the_occurrence_due_where_the_user_is(user, configure, zone, day):
    zone("America/Los_Angeles")
    configure(now="2027-01-05T09:00:00-08:00")
    number = add(user.within(Context(load_settings())), "Take the pill every day at 9pm", Kind.TODO)
    zone("Asia/Shanghai")
    configure(now="2027-01-12T13:00:00+08:00")
    memory, _ = scheduling.mark_done(user.within(Context(load_settings())), number, day)
    assert memory.done_on == ("2027-01-11",)
