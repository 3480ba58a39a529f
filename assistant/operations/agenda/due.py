"""What is due, and marking it done."""

import json
from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from assistant.core.agenda import CARRIED, Agenda
from assistant.core.dates import Period, Schedule, extent, precision, starts_at, touching
from assistant.core.errors import InputError
from assistant.core.memory import Memory, Status
from assistant.operations.agenda import recurring
from assistant.store.agenda import open_todos, revisions, scheduled_in
from assistant.store.memories import Store
from assistant.understand.dates import parse_period

DEFAULT_DAYS = 7
MAX_DAYS = 3660
_LONGEST_NOTICE = timedelta(days=366)


def days_from(first: date, days: int) -> Period:
    return Period(first, first + timedelta(min(days - 1, (date.max - first).days)))


def period_asked(start: str | None, days: int | None, now: datetime) -> Period:
    """The days that words such as "next month" name, or `days` from their first. By default, a week."""
    if start is None:
        return days_from(now.date(), days or DEFAULT_DAYS)
    named = parse_period(start, now)
    return days_from(named.first, days) if days else named


def agenda(store: Store, period: Period) -> Agenda:
    if (period.last - period.first).days >= MAX_DAYS:
        raise InputError("agenda.too_long", days=MAX_DAYS)
    now = store.clock()
    zone = ZoneInfo(str(now.tzinfo))
    due = [
        (starts_at(occurrence, zone), memory.id, memory.scheduled(occurrence))
        for memory in own_plans(store, period)
        for occurrence in _open_occurrences(memory, period, zone)
    ]
    todos = open_todos(store)
    cutoff = min(now.date(), period.first)
    return Agenda(
        period,
        due=[memory for *_, memory in sorted(due, key=lambda entry: entry[:2])],
        overdue=[m for m in todos if m.schedule and not m.repeats and extent(m.schedule, zone).last < cutoff],
        undated=[memory for memory in todos if not memory.schedule],
    )


def own_plans(store: Store, period: Period) -> list[Memory]:
    """What may occur in the period, less what others do regularly."""

    def is_anothers(memory: Memory) -> bool:
        from assistant.operations.people.records import is_anothers_habit

        return is_anothers_habit(store, memory)

    return [m for m in scheduled_in(store, period) if not (m.repeats and m.about and is_anothers(m))]


def _open_occurrences(memory: Memory, period: Period, zone: ZoneInfo) -> list[Schedule]:
    assert memory.schedule
    # Something for "this year" would otherwise crowd every week of it.
    if precision(memory.schedule) == "year" and extent(memory.schedule, zone).last not in period:
        return []
    return list(recurring.still_open(memory, period, zone))


def as_calendar(store: Store, period: Period) -> bytes:
    """An iCalendar file of what occurs in the period. A recurring item is one event with its rule."""
    from assistant.core.dates.ics import CalendarEntry, calendar

    now = store.clock()
    zone = ZoneInfo(str(now.tzinfo))
    memories = own_plans(store, period)
    changed = revisions(store, (memory.id for memory in memories))
    entries = [
        CalendarEntry(
            m.uid,
            m.text,
            m.schedule,
            datetime.fromisoformat(m.said_at),
            (*m.done_on, *m.skipped),
            recurring.alarm_offsets(m),
            revision,
            changed_at,
            json.dumps({name: getattr(m, name) for name in ("uid", *CARRIED)}, ensure_ascii=False),
        )
        for m in memories
        for revision, changed_at in [changed.get(m.id, (0, None))]
        if m.schedule and any(touching(m.schedule, period, zone))
    ]
    return calendar(entries, now)


def alarms(store: Store, after: datetime, until: datetime) -> list[recurring.Alarm]:
    period = Period(after.date(), until.date() + _LONGEST_NOTICE)
    found = (alarm for memory in own_plans(store, period) for alarm in recurring.alarms(memory, after, until))
    return sorted(found, key=lambda alarm: alarm.at.timestamp())


def mark_done(store: Store, memory_id: int, day: date | None = None) -> tuple[Memory, date | None]:
    """Returns the memory and, if it repeats, the one occurrence that is now done."""
    now = store.clock()
    with store.database.transaction():
        memory = store.changeable(memory_id)
        if memory.status in (Status.REPLACED, Status.FORGOTTEN):
            raise InputError("agenda.not_open", id=memory_id)
        occurrence = _occurrence_meant(memory, day, now) if memory.repeats else None
        if occurrence:
            done = replace(memory, done_on=tuple(sorted({*memory.done_on, str(occurrence)})))
        elif memory.status is Status.ACTIVE:
            done = replace(memory, status=Status.DONE, done_on=(str(day or now.date()),))
        else:
            done = memory
        return store.update(done, store.begin_change("done")), occurrence


def _occurrence_meant(memory: Memory, day: date | None, now: datetime) -> date | None:
    """A named day is the reader's, and the result is in the memory's own zone."""
    found = recurring.due_now(memory, datetime.combine(day, now.timetz()) if day else now)
    return recurring.day_of(found) if found else None
