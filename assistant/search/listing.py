"""Memories in the order of their dates, and exactly those that belong to some days."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from zoneinfo import ZoneInfo

from assistant.core.dates import Period, extent, next_occurrence, precision
from assistant.core.memory import Filters, Memory
from assistant.store import lookups
from assistant.store.memories import Store

Place = tuple[str, str, int]
"""Sorts by day, then by the hour, then by id."""


def days_of(filters: Filters) -> Period | None:
    is_limited = filters.since or filters.until
    return Period(filters.since or date.min, filters.until or date.max) if is_limited else None


def narrowed(filters: Filters, period: Period) -> Filters:
    since, until = max(period.first, filters.since or date.min), min(period.last, filters.until or date.max)
    return replace(filters, since=since, until=until)


def days_said(memory: Memory) -> list[date]:
    moments = (memory.said_at, memory.repeated_at, *memory.repeated_on)
    return sorted({date.fromisoformat(moment[:10]) for moment in moments if moment})


def day_said(memory: Memory, period: Period) -> date | None:
    return next((day for day in days_said(memory) if day in period), None)


def day_due(memory: Memory, period: Period) -> date | None:
    """When its first occurrence that touches the period begins."""
    zone = ZoneInfo(memory.zone)
    due = memory.schedule and next_occurrence(memory.schedule, period.first, zone)
    days = due and extent(replace(due, repeats=None), zone)
    return days.first if days and days.overlaps(period) else None


def day_of(memory: Memory, period: Period) -> date | None:
    """The day in the period that it tells of: that of its own date or, without one, when it was said."""
    if memory.schedule is None:
        return day_said(memory, period)
    # "This year" and "in March" touch every day of themselves, and tell of none of them.
    least = {"year": 364, "month": 27}.get(precision(memory.schedule), 0)
    return day_due(memory, period) if (period.last - period.first).days >= least else day_said(memory, period)


def anniversary(memory: Memory, period: Period) -> date | None:
    """The day in the period on which its date comes round, as that of a birth does."""
    if memory.repeats or not memory.schedule or precision(memory.schedule) not in ("month", "day", "time"):
        return day_due(memory, period)
    first = date.fromisoformat(f"{memory.schedule.when}-01"[:10])
    for year in range(period.first.year, min(period.last.year, period.first.year + 4) + 1):
        with suppress(ValueError):  # 29 February.
            if (day := first.replace(year=year)) in period:
                return day
    return None


def passes(memory: Memory, filters: Filters) -> bool:
    """The exact test of the days. In SQL, what repeats is taken to touch every day from its first."""
    period = days_of(filters)
    return not (period and memory.repeats) or bool(day_due(memory, period) or day_said(memory, period))


def place(memory: Memory, day: date) -> Place:
    return str(day), (memory.when or "")[11:16], memory.id


def in_order(days: Iterable[tuple[Memory, date | None]]) -> list[Memory]:
    """Those that have a day."""
    places = {memory: place(memory, day) for memory, day in days if day}
    return sorted(places, key=places.__getitem__)


def listed(store: Store, filters: Filters) -> list[int]:
    """The ids of all that pass the filters, in date order. Few of the memories are read for that."""
    period = days_of(filters) or Period(date.min, date.max)
    first, last, rows = str(period.first), str(period.last), lookups.dates(store.database, filters)
    places: list[Place] = []
    for row in rows:
        if row.is_plain:
            is_due = row.first_day and row.last_day and row.first_day <= last and row.last_day >= first
            day, hour = (row.first_day or "", (row.when or "")[11:16]) if is_due else (row.said_day, "")
            places.append((day, hour, row.id))
    for memory in store.many(row.id for row in rows if not row.is_plain):
        if exact := day_due(memory, period) or day_said(memory, period):
            places.append(place(memory, exact))
    return [memory_id for *_, memory_id in sorted(places)]
