"""Whether the user is free, and what they have booked next."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from assistant.core.dates import Period, Schedule, is_over, precision, starts_at
from assistant.core.dates.recurrence import is_daily
from assistant.core.dates.schedule import DAY, days_touched, moment_in, named_zone, precision_of
from assistant.core.memory import Kind, Memory
from assistant.operations.agenda import recurring
from assistant.operations.agenda.due import MAX_DAYS, agenda, days_from, own_plans
from assistant.store.memories import Store
from assistant.understand import templates
from assistant.understand.dates import read_hours

Hours = tuple[timedelta, timedelta]
"""A stretch of a day, counted from midnight."""

_USUAL_LENGTH = timedelta(hours=1)
_SHORTEST_GAP = timedelta(minutes=30)
_WAKING = timedelta(hours=8), timedelta(hours=22)


def bookings(store: Store, days: Period, hours: Hours | None) -> list[Memory]:
    """What falls on the days, between those times since midnight. Daily routines are left out."""
    now = store.clock()
    due = (m for m in agenda(store, days).due if m.schedule and precision(m.schedule) in ("day", "time"))
    return [
        memory
        for memory in due
        if memory.schedule
        and not (
            is_daily(memory.repeats) or (is_over(memory.schedule, now - _USUAL_LENGTH) and now.date() in days)
        )
        and (hours is None or _overlaps(memory, days, hours, now))
    ]


def takes_time(memory: Memory) -> bool:
    """A birthday, a deadline or an errand for some time that day leaves one free."""
    if memory.schedule and precision(memory.schedule) == "time":
        return True
    return memory.kind is not Kind.TODO and not templates.find("time.takes_no_time", memory.text)


def clashes(store: Store, memory: Memory) -> list[Memory]:
    """The other appointments that overlap the next occurrence of this one."""
    now = store.clock()
    zone, first = named_zone(now), recurring.coming(memory, now)
    if not (first and _is_an_appointment(memory)):
        return []
    start, end = _stretch(first, zone)
    others = (m for m in agenda(store, days_touched(first, zone)).due if m.id != memory.id)
    stretches = ((m, _stretch(m.schedule, zone)) for m in others if m.schedule and _is_an_appointment(m))
    return [other for other, (begins, ends) in stretches if begins < end and start < ends]


def gaps(
    busy: list[Memory], day: date, hours: Hours | None, now: datetime
) -> list[tuple[datetime, datetime]]:
    """The stretches of half an hour or more that the bookings leave of a day, or of those hours of it."""
    zone = named_zone(now)
    midnight = moment_in(str(day), zone)
    start, end = (midnight + each for each in hours or _WAKING)
    taken, found = [(end, end), (midnight, now)], []
    for memory in busy:
        assert memory.schedule
        if precision(memory.schedule) == "time":
            taken.append(_stretch(memory.schedule, zone))
        elif day in days_touched(memory.schedule, zone):
            told = _hours_told(memory) or ((timedelta(), DAY) if memory.until else None)
            taken += [(midnight + told[0], midnight + told[1])] if told else []
    for begins, ends in sorted(taken):
        if min(begins, end) - start >= _SHORTEST_GAP:
            found.append((start, min(begins, end)))
        start = max(start, ends)
    return found


def next_booking(store: Store, is_appointment: bool) -> Memory | None:
    """With its next occurrence as its date. An appointment is no weekly class or party, if there is one."""
    now = store.clock()
    zone = named_zone(now)
    coming = [
        (starts_at(found, zone), memory.id, memory.scheduled(found))
        for memory in own_plans(store, days_from(now.date(), MAX_DAYS))
        if not is_daily(memory.repeats) and (found := recurring.coming(memory, now))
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


def _is_an_appointment(memory: Memory) -> bool:
    return (
        memory.kind is Kind.EVENT
        and precision_of(memory.when or "") == "time"
        and not is_daily(memory.repeats)
    )


def _stretch(timed: Schedule, zone: ZoneInfo) -> tuple[datetime, datetime]:
    start, until = starts_at(timed, zone), timed.until
    end = moment_in(until, zone) if until else start + _USUAL_LENGTH
    return start, end + timedelta(days=bool(until and precision_of(until) == "day"))


def _hours_told(memory: Memory) -> Hours | None:
    """Those of a whole day's entry such as "Haircut on Friday morning"."""
    return None if memory.until else read_hours(memory.text)


def _overlaps(memory: Memory, days: Period, hours: Hours, now: datetime) -> bool:
    assert memory.schedule
    zone = named_zone(now)
    if precision(memory.schedule) != "time":
        told = _hours_told(memory)
        return told is None or (hours[0] < told[1] and told[0] < hours[1])
    start, end = _stretch(memory.schedule, zone)
    midnights = (moment_in(str(day), zone) for day in days.days())
    return any(start < midnight + hours[1] and midnight + hours[0] < end for midnight in midnights)
