"""Whether the user is free, and what they have booked next."""

from datetime import datetime, timedelta

from assistant.core.dates import Period, is_over, precision, starts_at
from assistant.core.dates.schedule import moment_in, named_zone, precision_of
from assistant.core.memory import Kind, Memory
from assistant.operations.agenda import recurring
from assistant.operations.agenda.due import MAX_DAYS, agenda, days_from, own_plans
from assistant.store.memories import Store
from assistant.understand import templates
from assistant.understand.dates import read_hours

_USUAL_LENGTH = timedelta(hours=1)


def bookings(store: Store, days: Period, hours: tuple[timedelta, timedelta] | None) -> list[Memory]:
    """What falls on the days, between those times since midnight. Daily routines are left out."""
    now = store.clock()
    due = (m for m in agenda(store, days).due if m.schedule and precision(m.schedule) in ("day", "time"))
    return [
        memory
        for memory in due
        if memory.schedule
        and not (_is_daily(memory) or (is_over(memory.schedule, now - _USUAL_LENGTH) and now.date() in days))
        and (hours is None or _overlaps(memory, days, hours, now))
    ]


def takes_time(memory: Memory) -> bool:
    """A birthday, a deadline or an errand for some time that day leaves one free."""
    if memory.schedule and precision(memory.schedule) == "time":
        return True
    return memory.kind is not Kind.TODO and not templates.find("time.takes_no_time", memory.text)


def next_booking(store: Store, is_appointment: bool) -> Memory | None:
    """With its next occurrence as its date. An appointment is no weekly class or party, if there is one."""
    now = store.clock()
    zone = named_zone(now)
    coming = [
        (starts_at(found, zone), memory.id, memory.scheduled(found))
        for memory in own_plans(store, days_from(now.date(), MAX_DAYS))
        if not _is_daily(memory) and (found := recurring.coming(memory, now))
        if precision(found) in ("day", "time") and starts_at(found, zone).date() >= now.date()
        # What was told on its own day, with no time, is a line of a diary.
        if precision(found) == "time" or memory.last_said.astimezone(zone) < starts_at(found, zone)
    ]

    def rank(memory: Memory) -> tuple[bool, ...]:
        if not is_appointment:
            return (not takes_time(memory),)
        is_booked = precision_of(memory.when or "") == "time" and memory.kind is not Kind.TODO
        is_booked = is_booked and not (memory.repeats or templates.find("time.outing", memory.text))
        is_named = takes_time(memory) and templates.find("time.appointment", memory.text) is not None
        return not (is_booked or is_named), not takes_time(memory)

    return min(coming, key=lambda each: (rank(each[2]), *each[:2]))[2] if coming else None


def _is_daily(memory: Memory) -> bool:
    return memory.repeats == "FREQ=DAILY"


def _overlaps(memory: Memory, days: Period, hours: tuple[timedelta, timedelta], now: datetime) -> bool:
    assert memory.schedule
    zone, until = named_zone(now), memory.schedule.until
    if precision(memory.schedule) != "time":
        told = None if until else read_hours(memory.text)  # "Lunch with Bo on Friday"
        return told is None or (hours[0] < told[1] and told[0] < hours[1])
    start = starts_at(memory.schedule, zone)
    end = moment_in(until, zone) if until else start + _USUAL_LENGTH
    end += timedelta(days=bool(until and precision_of(until) == "day"))
    midnights = (moment_in(str(day), zone) for day in days.days())
    return any(start < midnight + hours[1] and midnight + hours[0] < end for midnight in midnights)
