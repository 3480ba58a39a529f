"""One memory in the calendar: its occurrences and alarms, and skipping, moving or ending them.

Nothing here writes. What cannot be done raises InputError.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from assistant.core import dates
from assistant.core.dates import Period, Schedule, precision, starts_at
from assistant.core.dates.schedule import DAY, named_zone, written_time
from assistant.core.errors import InputError
from assistant.core.memory import Kind, Memory, Status
from assistant.understand.dates import amended, means_now, parse_period, parse_schedule, read_duration

_USUAL_NOTICE = timedelta(minutes=15)
_MORNING = timedelta(hours=9)
_YEAR = timedelta(days=400)
_MOST_SKIPPED = 400
NEXT = "next"
"""In place of a date: the occurrence that is due now, or else the next."""


@dataclass(frozen=True)
class Alarm:
    at: datetime
    occurrence: Memory
    """The memory, with the `when` of the occurrence that it rings for."""


def day_of(occurrence: Schedule) -> date:
    """The day that stands for an occurrence in `done_on` and `skipped`: its first, in its own zone."""
    return starts_at(occurrence, ZoneInfo(occurrence.zone)).date()


def taking_place(memory: Memory, period: Period, zone: ZoneInfo) -> Iterator[Schedule]:
    """The occurrences that touch the period and are not skipped, in order."""
    found = dates.touching(memory.schedule, period, zone) if memory.schedule else ()
    return (each for each in found if not (memory.repeats and str(day_of(each)) in memory.skipped))


def still_open(memory: Memory, period: Period, zone: ZoneInfo) -> Iterator[Schedule]:
    """Those of them that are not done either."""
    found = taking_place(memory, period, zone)
    return (each for each in found if not (memory.repeats and str(day_of(each)) in memory.done_on))


def coming(memory: Memory, now: datetime) -> Schedule | None:
    """The first open occurrence that is not over."""
    zone = named_zone(now)
    found = still_open(memory, Period(now.date(), date.max), zone)
    return next((each for each in found if not dates.is_over(each, now)), None)


def alarm_offsets(memory: Memory) -> list[timedelta]:
    """When it rings, counted from the start of each occurrence; a whole day starts at midnight."""
    is_timed = memory.schedule is not None and precision(memory.schedule) == "time"
    notices = {timedelta(minutes=minutes) for minutes in memory.remind}
    if not is_timed:
        return sorted(_MORNING - notice for notice in {*notices, timedelta()})
    if memory.kind is Kind.TODO:
        notices.add(timedelta())
    return sorted(-notice for notice in notices or {_USUAL_NOTICE})


def alarms(memory: Memory, after: datetime, until: datetime) -> list[Alarm]:
    """Its alarms later than `after` and up to `until`, in order. Whole days ring in the zone of `until`."""
    zone, offsets = named_zone(until), alarm_offsets(memory)
    period = Period((after - offsets[-1]).date() - DAY, (until - offsets[0]).date() + DAY)
    found = []
    for each in still_open(memory, period, zone) if memory.status is Status.ACTIVE else ():
        is_timed = precision(each) == "time"
        start = starts_at(each, ZoneInfo(each.zone) if is_timed else zone)
        for offset in offsets:
            # As in a calendar file, days keep the time on the clock and hours pass.
            at = (start.astimezone(UTC) if is_timed and offset > -DAY else start) + offset
            if after.timestamp() < at.timestamp() <= until.timestamp():
                found.append(Alarm(at.astimezone(zone), memory.scheduled(each)))
    return sorted(found, key=lambda alarm: alarm.at.timestamp())


def due_now(memory: Memory, now: datetime) -> Schedule | None:
    """The occurrence that "done" means: today's, else the latest, unless that is done or the next is near."""
    zone, today = named_zone(now), now.date()
    past = list(taking_place(memory, Period(today - _YEAR, today), zone))
    ahead = taking_place(memory, Period(today + DAY, date.max), zone)
    latest, following = past[-1] if past else None, next((e for e in ahead if e not in past[-1:]), None)
    if latest is None or following is None:
        return latest or following
    since, until = today - dates.extent(_once(latest), zone).last, starts_at(following, zone).date() - today
    if since <= timedelta():
        return latest
    return following if str(day_of(latest)) in memory.done_on or since > 2 * until else latest


def occurrences_named(memory: Memory, words: str | None, now: datetime) -> list[Schedule]:
    """The occurrences on a day or in a period. With no words or `NEXT`, today's or else the next."""
    if not memory.repeats:
        raise InputError("agenda.does_not_repeat", id=memory.id)
    zone = named_zone(now)
    if words in (None, NEXT):
        first = next(still_open(memory, Period(now.date(), date.max), zone), None)
        first = coming(memory, now) if memory.kind is not Kind.TODO else first
        if first is None:
            raise InputError("agenda.none_to_come", id=memory.id)
        return [first]
    assert memory.schedule and words
    period = parse_period(words, now)
    period = Period(period.first, min(period.last, period.first + _MOST_SKIPPED * DAY))
    found = dates.occurrences(memory.schedule, period, zone)
    if not found:
        raise InputError("agenda.not_on", id=memory.id, text=words)
    return [each for each in found if day_of(each) >= now.date() - DAY] or found


def skipping(memory: Memory, words: str | None, now: datetime) -> tuple[Memory, list[Schedule]]:
    """The memory without the occurrences that the words name, and those occurrences."""
    gone = occurrences_named(memory, words, now)
    return _without(memory, gone), [_once(each) for each in gone]


def ending(memory: Memory, words: str | None, now: datetime) -> Memory:
    """The memory with no occurrence after the day named or, with no words or "now", none still to come."""
    if not (memory.schedule and memory.repeats):
        raise InputError("agenda.does_not_repeat", id=memory.id)
    if words is None or means_now(words):
        over = dates.occurrences(memory.schedule, Period(now.date(), now.date()), named_zone(now))
        last = day_of(over[0]) if over and dates.is_over(over[0], now) else now.date() - DAY
        last = min(last, day_of(first) - DAY) if (first := coming(memory, now)) else last
    else:
        last = parse_period(words, now).last
    schedule = dates.ended(memory.schedule, last)
    # Ended before it began, it has no day left to keep.
    return memory.scheduled(schedule) if schedule else replace(memory, status=Status.DONE)


def moving_one(
    memory: Memory, which: str | None, to: str, now: datetime
) -> tuple[Memory, Schedule, Schedule]:
    """The memory without one occurrence, that occurrence, and where it goes."""
    old = _once(occurrences_named(memory, which, now)[0])
    new = amended(old, to, now) or parse_schedule(to, now)
    return _without(memory, [old]), old, _once(new)


def snoozing(memory: Memory, words: str | None, now: datetime) -> tuple[Memory, Schedule | None, Schedule]:
    """Likewise for "till Friday" or "10 minutes", counted from now; by default, a day.

    A memory that does not repeat comes back on its new date.
    """
    old = due_now(memory, now) if memory.repeats else memory.schedule
    old, zone = old and _once(old), named_zone(now)
    length = read_duration(words or "1 day")
    if length and length.minutes < 24 * 60:
        new = Schedule(written_time(length.after(now.replace(microsecond=0))), None, zone.key, None)
    else:
        start = max(now, starts_at(old, zone)) if old else now
        target = str(length.after(start).date()) if length else words or ""
        # "Friday" is the next one, even for something a month overdue.
        today = old and dates.moved(old, now.date())
        new = (today and amended(today, target, now)) or parse_schedule(target, now)
    return (_without(memory, [old]) if memory.repeats and old else memory.scheduled(new)), old, new


def _without(memory: Memory, gone: list[Schedule]) -> Memory:
    return replace(memory, skipped=tuple(sorted({*memory.skipped, *(str(day_of(each)) for each in gone)})))


def _once(occurrence: Schedule) -> Schedule:
    return replace(occurrence, repeats=None)
