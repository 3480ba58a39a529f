"""The occurrences of a schedule, as a reader in some time zone meets them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from assistant.core.dates.rule import Rule
from assistant.core.dates.schedule import (
    YEARS,
    Period,
    Schedule,
    days_of,
    days_touched,
    moment_in,
    precision_of,
    written,
    written_time,
)

# Two zones' dates are never further apart than this.
_ZONE_SLACK = timedelta(days=2)
_HORIZON = date(YEARS.stop, 1, 1)


def extent(schedule: Schedule, zone: ZoneInfo) -> Period:
    """The first and last day that the schedule touches; the last is `date.max` if it never ends."""
    once = days_touched(schedule, zone)
    if schedule.repeats is None:
        return once
    rule = Rule.parse(schedule.repeats)
    if rule.count is None and rule.until is None:
        return Period(once.first, date.max)
    final = deque(_starts(schedule, Period(date.min, _HORIZON)), maxlen=1)
    return Period(once.first, days_touched(_begun(schedule, final[0]), zone).last) if final else once


def occurrences(schedule: Schedule, period: Period, zone: ZoneInfo) -> list[Schedule]:
    """Each occurrence that touches the period, in order."""
    return list(touching(schedule, period, zone))


def next_occurrence(schedule: Schedule, day: date, zone: ZoneInfo) -> Schedule | None:
    """The first occurrence that touches `day` or a later one."""
    return next(touching(schedule, Period(day, date.max), zone), None)


def is_daily(repeats: str | None) -> bool:
    """Whether it is a routine of every single day."""
    rule = repeats and Rule.parse(repeats)
    return bool(rule and (rule.frequency, rule.interval, rule.by, rule.count) == ("DAILY", 1, {}, None))


def moved(schedule: Schedule, day: date) -> Schedule:
    """The schedule beginning on another day of its own zone, at the same time on the clock."""
    home = ZoneInfo(schedule.zone)
    distance = day - days_of(schedule.when, home).first
    if not distance:
        return schedule

    def shifted(value: str) -> str:
        moment, exactness = moment_in(value, home) + distance, precision_of(value)
        if exactness == "time":
            return written_time(moment)
        # Months differ in length, so aim at the middle of one.
        return written(moment.date() + timedelta(days=0 if exactness == "day" else 14), exactness)

    return replace(schedule, when=shifted(schedule.when), until=schedule.until and shifted(schedule.until))


def starting(schedule: Schedule, moment: datetime) -> Schedule:
    """A timed schedule that begins at another moment and lasts as long."""
    home, until = ZoneInfo(schedule.zone), schedule.until
    start = moment_in(schedule.when, home)
    if until and precision_of(until) == "time":
        distance = moment.astimezone(home).replace(tzinfo=None) - start.replace(tzinfo=None)
        until = written_time(moment_in(until, home) + distance)
    elif until:
        until = str(days_of(until, home).last + (moment.date() - start.date()))
    return replace(schedule, when=written_time(moment), until=until)


def ended(schedule: Schedule, last: date) -> Schedule | None:
    """The repeating schedule with no occurrence after that day, or None if that leaves none."""
    rule = replace(Rule.parse(schedule.repeats or ""), count=None)
    home = ZoneInfo(schedule.zone) if precision_of(schedule.when) == "time" else None
    if last < days_of(schedule.when, ZoneInfo(schedule.zone)).first:
        return None
    result = replace(schedule, repeats=str(rule.ending(last, home)))
    return result if any(_starts(result, Period(date.min, last))) else None


def touching(schedule: Schedule, period: Period, zone: ZoneInfo) -> Iterator[Schedule]:
    """Each occurrence that touches the period, found only when it is asked for."""
    once = days_touched(schedule, zone)
    candidates = iter([schedule])
    if schedule.repeats is not None:
        since = max(period.first, once.first) - (once.last - once.first) - _ZONE_SLACK
        starts = _starts(schedule, Period(since, min(period.last, _HORIZON) + _ZONE_SLACK))
        candidates = (_begun(schedule, start) for start in starts)
    return (each for each in candidates if days_touched(each, zone).overlaps(period))


def _begun(schedule: Schedule, start: date) -> Schedule:
    return starting(schedule, start) if isinstance(start, datetime) else moved(schedule, start)


def _starts(schedule: Schedule, within: Period) -> Iterator[date]:
    """The days, in its own zone, on which a repeating schedule begins; moments, if a day has several."""
    home = ZoneInfo(schedule.zone)
    rule, start = Rule.parse(schedule.repeats or ""), moment_in(schedule.when, home)
    last = min(within.last, rule.last_day(start.time(), home))
    if not rule.times:
        return rule.days(start.date(), within.first, last)
    # COUNT counts the occurrences from the very first, and not the days.
    days = replace(rule, count=None).days(start.date(), start.date() if rule.count else within.first, last)
    moments = (datetime.combine(day, clock, home) for day in days for clock in rule.times)
    counted = islice((moment for moment in moments if moment >= start), rule.count)
    ending = replace(rule, times=())
    return (m for m in counted if within.first <= m.date() <= ending.last_day(m.time(), home))
