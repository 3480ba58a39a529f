"""One memory in the calendar: its occurrences and alarms, and skipping, moving or ending them.

Nothing here writes. What cannot be done raises InputError.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from assistant.core import dates
from assistant.core.dates import Period, Schedule, precision, starts_at
from assistant.core.dates.schedule import DAY, days_touched, named_zone, written_time
from assistant.core.errors import InputError
from assistant.core.memory import Kind, Memory, Status
from assistant.understand.dates import amended, means_now, parse_period, parse_schedule, read_duration

_USUAL_NOTICE = timedelta(minutes=15)
_MORNING = timedelta(hours=9)
_A_WHILE = timedelta(hours=2)
_BEDTIME = 21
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
    """An occurrence's first day, in its own zone."""
    return starts_at(occurrence, ZoneInfo(occurrence.zone)).date()


def mark_of(occurrence: Schedule) -> str:
    """What stands for it in `done_on` and `skipped`: its day, with its time if a day has several."""
    start = starts_at(occurrence, ZoneInfo(occurrence.zone))
    return f"{start:%Y-%m-%dT%H:%M}" if _has_times(occurrence.repeats) else str(start.date())


def _has_times(repeats: str | None) -> bool:
    return "BYHOUR" in (repeats or "").upper()


def _is_among(occurrence: Schedule, marks: tuple[str, ...]) -> bool:
    """A day stands for all of its times."""
    return bool(occurrence.repeats and marks) and not {mark := mark_of(occurrence), mark[:10]}.isdisjoint(
        marks
    )


def taking_place(memory: Memory, period: Period, zone: ZoneInfo) -> Iterator[Schedule]:
    """The occurrences that touch the period and are not skipped, in order."""
    found = dates.touching(memory.schedule, period, zone) if memory.schedule else ()
    return (each for each in found if not _is_among(each, memory.skipped))


def still_open(memory: Memory, period: Period, zone: ZoneInfo) -> Iterator[Schedule]:
    """Those of them that are not done either."""
    return (each for each in taking_place(memory, period, zone) if not _is_among(each, memory.done_on))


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


def alarms(memory: Memory, after: datetime, until: datetime, set_at: datetime | None = None) -> list[Alarm]:
    """Its alarms later than `after` and up to `until`, in order. Whole days ring in the zone of `until`.

    None comes before `set_at`, when it got its date, which by default is when it was said.
    """
    zone, offsets = named_zone(until), alarm_offsets(memory)
    set_at = (set_at or datetime.fromisoformat(memory.said_at)).astimezone(zone)
    period = Period((after - offsets[-1]).date() - DAY, (until - offsets[0]).date() + DAY)
    found = []
    for each in still_open(memory, period, zone) if memory.status is Status.ACTIVE else ():
        is_timed = precision(each) == "time"
        start = starts_at(each, ZoneInfo(each.zone) if is_timed else zone)
        # As in a calendar file, days keep the time on the clock and hours pass.
        usual = ((start.astimezone(UTC) if is_timed and by > -DAY else start) + by for by in offsets)
        moments = [at for at in usual if at.timestamp() > set_at.timestamp()]
        found += [
            Alarm(at.astimezone(zone), memory.scheduled(each))
            for at in moments or _in_their_place(memory, each, set_at)
            if after.timestamp() < at.timestamp() <= until.timestamp()
        ]
    return sorted(found, key=lambda alarm: alarm.at.timestamp())


def _in_their_place(memory: Memory, occurrence: Schedule, set_at: datetime) -> list[datetime]:
    """The alarm of something that was set too late for its usual ones, but is not over."""
    zone = named_zone(set_at)
    if precision(occurrence) == "time":
        start = starts_at(occurrence, zone)
        return [start] if start.timestamp() >= set_at.timestamp() else []
    last = days_touched(occurrence, zone).last
    if last < set_at.date() or not (memory.kind is Kind.TODO or memory.remind):
        return []
    morning = datetime.combine(last, time.min, zone) + _MORNING
    if morning > set_at:
        return [morning]
    on_the_hour = set_at.replace(minute=0, second=0, microsecond=0) + _A_WHILE
    is_too_late = on_the_hour.date() > last or on_the_hour.hour > _BEDTIME
    return [set_at.replace(second=0, microsecond=0) + _USUAL_NOTICE if is_too_late else on_the_hour]


def next_alarm(memory: Memory, now: datetime) -> datetime | None:
    """When a memory that has just been set will first ring."""
    zone = named_zone(now)
    ahead = (e for e in still_open(memory, Period(now.date(), date.max), zone) if not dates.is_over(e, now))
    # The first may be under way, and have no alarm left.
    if not (firsts := list(islice(ahead, 2))):
        return None
    until = datetime.combine(days_touched(firsts[-1], zone).last + 2 * DAY, time.min, zone)
    return next((alarm.at for alarm in alarms(memory, now - timedelta(seconds=1), until, now)), None)


def due_now(memory: Memory, now: datetime) -> Schedule | None:
    """The occurrence that "done" means: today's, else the latest, unless that is done or the next is near."""
    if _has_times(memory.repeats):
        near = taking_place(memory, Period(now.date() - DAY, now.date() + DAY), named_zone(now))
        if found := min(near, key=lambda each: _lateness(each, now), default=None):
            return found
    zone, today = named_zone(now), now.date()
    past = list(taking_place(memory, Period(today - _YEAR, today), zone))
    ahead = taking_place(memory, Period(today + DAY, date.max), zone)
    latest, following = past[-1] if past else None, next((e for e in ahead if e not in past[-1:]), None)
    if latest is None or following is None:
        return latest or following
    since, until = today - dates.extent(_once(latest), zone).last, starts_at(following, zone).date() - today
    if since <= timedelta():
        return latest
    return following if _is_among(latest, memory.done_on) or since > 2 * until else latest


def _lateness(occurrence: Schedule, now: datetime) -> timedelta:
    """A dose is likelier to be taken late than early."""
    since = now - starts_at(occurrence, named_zone(now))
    return max(since, -2 * since)


def moment_in(words: str, now: datetime) -> datetime | None:
    """`2026-03-10T20:00`, which is how a program names one of a day's several occurrences."""
    try:
        return datetime.strptime(words, "%Y-%m-%dT%H:%M").replace(tzinfo=now.tzinfo)
    except ValueError:
        return None


def day_named(words: str | None, now: datetime) -> date | None:
    """The day, or that moment, of the occurrence to mark done."""
    return (moment_in(words, now) or parse_period(words, now).first) if words else None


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
    moment = moment_in(words, now)
    period = Period(moment.date(), moment.date()) if moment else parse_period(words, now)
    period = Period(period.first, min(period.last, period.first + _MOST_SKIPPED * DAY))
    found = [
        e for e in dates.occurrences(memory.schedule, period, zone) if moment in (None, starts_at(e, zone))
    ]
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
    old, is_task = occurrences_named(memory, which, now)[0], memory.kind is Kind.TODO
    new = amended(_once(old), to, now, is_task=is_task) or parse_schedule(to, now, is_task)
    return _without(memory, [old]), _once(old), _once(new)


def snoozing(memory: Memory, words: str | None, now: datetime) -> tuple[Memory, Schedule | None, Schedule]:
    """Likewise for "till Friday" or "10 minutes", counted from now; by default, a day.

    A memory that does not repeat comes back on its new date.
    """
    due = due_now(memory, now) if memory.repeats else memory.schedule
    old, zone = due and _once(due), named_zone(now)
    length = read_duration(words or "1 day")
    if length and length.minutes < 24 * 60:
        new = Schedule(written_time(length.after(now.replace(microsecond=0))), None, zone.key, None)
    else:
        start = max(now, starts_at(old, zone)) if old else now
        target = str(length.after(start).date()) if length else words or ""
        # "Friday" is the next one, even for something a month overdue.
        today = old and dates.moved(old, now.date())
        new = (today and amended(today, target, now, is_task=True)) or parse_schedule(target, now, True)
    return (_without(memory, [due]) if memory.repeats and due else memory.scheduled(new)), old, new


def _without(memory: Memory, gone: list[Schedule]) -> Memory:
    return replace(memory, skipped=tuple(sorted({*memory.skipped, *map(mark_of, gone)})))


def _once(occurrence: Schedule) -> Schedule:
    return replace(occurrence, repeats=None)
