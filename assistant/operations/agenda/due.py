"""What is due."""

import json
from datetime import date, datetime, timedelta
from itertools import starmap
from zoneinfo import ZoneInfo

from assistant.core.agenda import CARRIED, Agenda
from assistant.core.catalogue import Language
from assistant.core.dates import Period, Schedule, extent, is_over, precision, starts_at, touching
from assistant.core.dates.schedule import days_touched, named_zone
from assistant.core.errors import InputError
from assistant.core.memory import Kind, Memory
from assistant.operations.agenda import recurring
from assistant.render.current import shown_text
from assistant.store.agenda import open_todos, revisions, scheduled_in
from assistant.store.diary import births
from assistant.store.memories import Store
from assistant.understand.dates import parse_period

DEFAULT_DAYS = 7
MAX_DAYS = 3660
_MONTH_DAYS = 28


def days_from(first: date, days: int) -> Period:
    return Period(first, first + timedelta(min(days - 1, (date.max - first).days)))


def period_asked(start: str | None, days: int | None, now: datetime) -> Period:
    """The days that words such as "next month" name, or `days` from their first. By default, a week."""
    if start is None:
        return days_from(now.date(), days or DEFAULT_DAYS)
    named = parse_period(start, now)
    return days_from(named.first, days) if days else named


def agenda(store: Store, period: Period) -> Agenda:
    """What is overdue or has no date is today's business, so it comes only with a period that holds today."""
    if (period.last - period.first).days >= MAX_DAYS:
        raise InputError("agenda.too_long", days=MAX_DAYS)
    now = store.clock()
    zone = named_zone(now)
    due = [
        (starts_at(occurrence, zone), memory.id, memory.scheduled(occurrence))
        for memory in own_plans(store, period)
        if period.last < now.date() or not _is_a_record(memory)
        for occurrence in recurring.still_open(memory, period, zone)
        if _has_a_place(memory, occurrence, period, zone)
    ]
    todos = open_todos(store) if now.date() in period else []
    return Agenda(
        period,
        due=[memory for *_, memory in sorted(due, key=lambda entry: entry[:2])],
        overdue=[memory for memory in todos if _is_overdue(memory, period.first, zone)],
        undated=[memory for memory in todos if not memory.schedule],
    )


def _is_overdue(todo: Memory, day: date, zone: ZoneInfo) -> bool:
    return bool(todo.schedule and not todo.repeats and extent(todo.schedule, zone).last < day)


def _is_a_record(memory: Memory) -> bool:
    """Whether it tells what had happened or how things stood, and so was never a plan."""
    assert memory.schedule
    if memory.repeats or memory.kind is Kind.TODO or memory.remind:
        return False
    said = datetime.fromisoformat(memory.said_at).astimezone(ZoneInfo(memory.zone))
    has_begun = starts_at(memory.schedule, named_zone(said)) <= said
    return has_begun and (memory.kind is Kind.FACT or bool(memory.amounts) or is_over(memory.schedule, said))


def _has_a_place(memory: Memory, occurrence: Schedule, period: Period, zone: ZoneInfo) -> bool:
    """Something for "this quarter" or "next year" is on no one day of it, and would crowd every week."""
    if precision(occurrence) in ("day", "time"):
        return True
    days, length = days_touched(occurrence, zone), (period.last - period.first).days + 1
    if memory.kind is Kind.TODO and days.last in period:
        return True
    if precision(occurrence) == "year":
        return days.last in period and length >= DEFAULT_DAYS
    is_at_an_end = days.first in period or days.last in period or memory.kind is Kind.TODO
    return length >= (DEFAULT_DAYS if is_at_an_end else _MONTH_DAYS)


def own_plans(store: Store, period: Period) -> list[Memory]:
    """What may occur in the period, less what others do regularly."""

    def is_anothers(memory: Memory) -> bool:
        from assistant.operations.people.records import is_anothers_habit

        return is_anothers_habit(store, memory)

    return [m for m in scheduled_in(store, period) if not (m.repeats and m.about and is_anothers(m))]


def as_calendar(store: Store, period: Period, lang: Language, name: str) -> bytes:
    """An iCalendar file of what occurs in the period or is overdue. What recurs is one event."""
    from assistant.core.dates.ics import CalendarEntry, calendar

    now = store.clock()
    zone = named_zone(now)
    plans = [m for m in own_plans(store, period) if period.last < now.date() or not _is_a_record(m)]
    late = [m for m in open_todos(store) if now.date() in period and _is_overdue(m, period.first, zone)]
    # "Born 19 March 2017" has no rule, and is a birthday all the same.
    birthdays = [
        (m, Schedule(m.when[:10], None, m.zone, "FREQ=YEARLY")) for m in births(store, now.date()) if m.when
    ]
    dated = [*((memory, memory.schedule) for memory in plans), *birthdays]
    shown = {m: each for m, each in dated if each and any(touching(each, period, zone))}
    shown |= {memory: memory.schedule for memory in late if memory.schedule}
    changed = revisions(store, (memory.id for memory in shown))

    def entry(memory: Memory, schedule: Schedule) -> CalendarEntry:
        title, (revision, changed_at) = shown_text(memory, lang), changed.get(memory.id, (0, None))
        carried = ("uid", *CARRIED, *(("text",) if title != memory.text else ()))
        return CalendarEntry(
            memory.uid,
            title,
            schedule,
            datetime.fromisoformat(memory.said_at),
            (*memory.done_on, *memory.skipped),
            recurring.alarm_offsets(memory.scheduled(schedule)),
            revision,
            changed_at,
            json.dumps({field: getattr(memory, field) for field in carried}, ensure_ascii=False),
        )

    return calendar(starmap(entry, shown.items()), now, name)
