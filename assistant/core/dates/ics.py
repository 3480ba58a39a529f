"""Writes schedules as an iCalendar file, so that a phone can do the ringing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from icalendar import Alarm, Calendar, Event, vDuration, vRecur, vText

from assistant.core.dates.recurrence import moved, next_occurrence, occurrences, starting, touching
from assistant.core.dates.rule import Rule
from assistant.core.dates.schedule import (
    DAY,
    Period,
    Schedule,
    days_of,
    moment_in,
    named_zone,
    precision,
    precision_of,
)
from assistant.core.dates.zones import definition
from assistant.core.text import printable

_YEARS_AHEAD = 30
_REFRESH = timedelta(hours=1)
_ESCAPES = str.maketrans({"\\": r"\\", ";": r"\;", ",": r"\,", "\n": r"\n"})


@dataclass
class CalendarEntry:
    uid: str
    title: str
    schedule: Schedule
    said_at: datetime
    left_out: Sequence[str] = ()
    """The days, in the schedule's own zone, on which its done and skipped occurrences begin, or the times."""
    alarms: Sequence[timedelta] = ()
    """Counted from the start."""
    revision: int = 0
    changed_at: datetime | None = None
    record: str = ""
    """What the event cannot say, so that importing it gives the same memory."""


class _Text(vText):
    """The library would take the backslash and N in a Windows path for a line break."""

    def to_ical(self) -> bytes:
        return str(self).replace("\r\n", "\n").translate(_ESCAPES).encode()


def calendar(entries: Iterable[CalendarEntry], now: datetime, name: str = "Assistant") -> bytes:
    book = Calendar()
    book.add("prodid", "-//personal-knowledge-assistant//EN")
    book.add("version", "2.0")
    # RFC 7986 names these two; most calendars know only the older X- forms.
    for key in ("name", "x-wr-calname"):
        book.add(key, _Text(name))
    book.add("refresh-interval", vDuration(_REFRESH), parameters={"VALUE": "DURATION"})
    book.add("x-published-ttl", vDuration(_REFRESH))
    events = [event for entry in entries for event in _events(entry, now)]
    starts = [event.start for event in events if isinstance(event.start, datetime)]
    years = [now.year, *(start.year for start in starts)]
    # A calendar must hold something, so one with no events has the reader's zone.
    zones = {str(start.tzinfo) for start in starts} - {"UTC"} if events else {named_zone(now).key}
    for zone in sorted(zones):
        book.add_component(definition(ZoneInfo(zone), min(years) - 1, now.year + _YEARS_AHEAD))
    book.subcomponents += events
    return bytes(book.to_ical())


def _events(entry: CalendarEntry, now: datetime) -> Iterator[Event]:
    schedule, home = entry.schedule, ZoneInfo(entry.schedule.zone)
    if schedule.repeats is None:
        yield _event(entry, now)
        return
    rule = Rule.parse(schedule.repeats)
    if rule.times:
        yield from (event for each in _by_time(entry, rule) for event in _events(each, now))
        return
    done = [moved(schedule, date.fromisoformat(day[:10])) for day in sorted(set(entry.left_out))]
    if rule.is_lunar:
        # Phones ignore RSCALE, and some ignore RDATE, so each occurrence is an event of its own.
        years = _YEARS_AHEAD if rule.frequency == "YEARLY" else _YEARS_AHEAD // 3
        for each in occurrences(schedule, Period.of_months(now.year, 1, 12 * years), home):
            if each not in done:
                yield _event(replace(entry, uid=f"{entry.uid}-{each.when[:10]}", schedule=each), now)
        return
    start = moment_in(schedule.when, home)
    # Calendars disagree about a DTSTART that its own rule does not give.
    first = next_occurrence(schedule, start.date(), home) or schedule
    event = _event(replace(entry, schedule=first), now)
    rule = rule.spelled_out(start.date())
    if rule.until is not None:
        rule = rule.ending(rule.last_day(start.time(), home), home if precision(schedule) == "time" else None)
    event.add("rrule", vRecur.from_ical(str(rule)))
    for each in done:
        event.add("exdate", _bounds(each)[0])
    yield event


def _by_time(entry: CalendarEntry, rule: Rule) -> Iterator[CalendarEntry]:
    """Phones ignore BYHOUR, so each time of day has an entry of its own."""
    home = ZoneInfo(entry.schedule.zone)
    found = touching(entry.schedule, Period(date.min, date.max), home)
    # An endless rule shows each of its times within one round.
    listed = found if rule.count or rule.until else islice(found, len(rule.times))
    starts = [moment_in(each.when, home) for each in listed]
    for clock in rule.times:
        if own := [start for start in starts if start.time() == clock]:
            single = replace(rule, times=(), count=None).spelled_out(own[0].date())
            single = single.ending(own[-1].date(), home) if rule.count or rule.until else single
            yield replace(
                entry,
                uid=f"{entry.uid}-{clock:%H%M}",
                schedule=replace(starting(entry.schedule, own[0]), repeats=str(single)),
                left_out=[day for day in entry.left_out if day[11:] in ("", f"{clock:%H:%M}")],
            )


def _event(entry: CalendarEntry, now: datetime) -> Event:
    start, end = _bounds(entry.schedule)
    title = printable(entry.title)
    if precision(entry.schedule) in ("month", "year"):
        title = f"{title} ({'/'.join(filter(None, [entry.schedule.when, entry.schedule.until]))})"
    event = Event()
    event.add("uid", entry.uid)
    event.add("dtstamp", now.astimezone(UTC))
    event.add("created", entry.said_at.astimezone(UTC))
    event.add("last-modified", (entry.changed_at or entry.said_at).astimezone(UTC))
    event.add("sequence", entry.revision)
    event.add("summary", _Text(title))
    if entry.record:
        event.add("x-assistant-memory", _Text(entry.record))
    event.add("dtstart", start)
    if end is not None:
        event.add("dtend", end)
    if not isinstance(start, datetime):
        event.add("transp", "TRANSPARENT")
    for offset in entry.alarms:
        alarm = Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", _Text(title))
        alarm.add("trigger", offset)
        event.add_component(alarm)
    return event


def _bounds(schedule: Schedule) -> tuple[date, date | None]:
    """DTSTART and the exclusive DTEND. A month or a year marks its first day rather than fill them all."""
    home = ZoneInfo(schedule.zone)
    start, until = moment_in(schedule.when, home), schedule.until
    after = days_of(until or schedule.when, home).last + DAY
    match precision(schedule):
        case "year" | "month":
            return start.date(), start.date() + DAY
        case "day":
            return start.date(), after
    if until is None:
        return start, None
    end = moment_in(until, home) if precision_of(until) == "time" else datetime.combine(after, time.min, home)
    return start, end if end > start else None
