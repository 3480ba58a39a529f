"""What is due, and marking it done."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from assistant.dates import (
    Period,
    Schedule,
    extent,
    next_occurrence,
    occurrences,
    parse_period,
    precision,
    starts_at,
)
from assistant.errors import InputError
from assistant.memory import Memory, Status
from assistant.store.memories import Store

DEFAULT_DAYS = 7
MAX_DAYS = 3660
# Dates inside notes and other people's messages are not the user's appointments.
_OWN = "status = 'active' AND kind IN ('fact', 'event', 'todo')"


@dataclass(frozen=True)
class Agenda:
    period: Period
    due: list[Memory]
    """One entry for each occurrence, in order, with that occurrence's `when`."""
    overdue: list[Memory]
    undated: list[Memory]

    def sections(self) -> list[tuple[str, list[Memory]]]:
        """Those that hold anything, by name."""
        named = {"due": self.due, "overdue": self.overdue, "undated": self.undated}
        return [(name, memories) for name, memories in named.items() if memories]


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
        for memory in scheduled_in(store, period)
        for occurrence in _open_occurrences(memory, period, zone)
    ]
    todos = list(store.where("kind = 'todo' AND status = 'active' ORDER BY first_day, importance DESC, id"))
    cutoff = min(now.date(), period.first)
    return Agenda(
        period,
        due=[memory for *_, memory in sorted(due, key=lambda entry: entry[:2])],
        overdue=[m for m in todos if m.schedule and not m.repeats and extent(m.schedule, zone).last < cutoff],
        undated=[memory for memory in todos if not memory.schedule],
    )


def scheduled_in(store: Store, period: Period) -> list[Memory]:
    """The memories that may occur in the period. The margin allows for other time zones."""
    return list(
        store.where(
            f"{_OWN} AND last_day >= date(?, '-2 days') AND date(first_day, '-2 days') <= ? ORDER BY id",
            [str(period.first), str(period.last)],
        )
    )


def _open_occurrences(memory: Memory, period: Period, zone: ZoneInfo) -> list[Schedule]:
    assert memory.schedule
    # Something for "this year" would otherwise crowd every week of it.
    if precision(memory.schedule) == "year" and extent(memory.schedule, zone).last not in period:
        return []
    found = occurrences(memory.schedule, period, zone)
    return [entry for entry in found if not (memory.repeats and entry.when[:10] in memory.done_on)]


def as_calendar(store: Store, period: Period) -> bytes:
    """An iCalendar file of what occurs in the period. A recurring item is one event with its rule."""
    from assistant.dates.ics import CalendarEntry, calendar

    now = store.clock()
    zone = ZoneInfo(str(now.tzinfo))
    entries = [
        CalendarEntry(m.uid, m.text, m.schedule, datetime.fromisoformat(m.said_at), list(m.done_on))
        for m in scheduled_in(store, period)
        if m.schedule
        and (first := next_occurrence(m.schedule, period.first, zone))
        and extent(replace(first, repeats=None), zone).overlaps(period)
    ]
    return calendar(entries, now)


def mark_done(store: Store, memory_id: int, day: date | None = None) -> tuple[Memory, date | None]:
    """Returns the memory and, if it repeats, the one occurrence that is now done."""
    today = store.clock().date()
    with store.database.transaction():
        memory = store.changeable(memory_id)
        if memory.status in (Status.REPLACED, Status.FORGOTTEN):
            raise InputError("agenda.not_open", id=memory_id)
        occurrence = _occurrence_meant(memory, day or today) if memory.repeats else None
        if occurrence:
            done = replace(memory, done_on=tuple(sorted({*memory.done_on, str(occurrence)})))
        elif memory.status is Status.ACTIVE:
            done = replace(memory, status=Status.DONE, done_on=(str(day or today),))
        else:
            done = memory
        return store.update(done, store.begin_change("done")), occurrence


def _occurrence_meant(memory: Memory, today: date) -> date | None:
    """The latest one, unless it is done already or the next is much nearer."""
    assert memory.schedule
    zone = ZoneInfo(memory.zone)
    past = occurrences(memory.schedule, Period(today - timedelta(400), today), zone)
    coming = next_occurrence(memory.schedule, today + timedelta(1), zone)
    latest = date.fromisoformat(past[-1].when[:10]) if past else None
    following = date.fromisoformat(coming.when[:10]) if coming else None
    if latest is None or following is None or latest == today:
        return latest or following
    if str(latest) in memory.done_on or (today - latest) > 2 * (following - today):
        return following
    return latest
