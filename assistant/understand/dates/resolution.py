"""Turns a whole phrase into a schedule. A date that does not exist raises ValueError."""

from datetime import UTC, date, datetime, timedelta

from assistant.core.dates.schedule import DAY, YEARS, Schedule, named_zone, written, written_time
from assistant.understand.dates.clock import HALF_DAY, at, is_open, time_of_day, zone_named
from assistant.understand.dates.days import Days, days_named
from assistant.understand.dates.slots import CLOCK, PINNING, Amount, Lean, Level, Slots, levels, only, without

_CLOCK_UNITS = frozenset({"hour", "minute", "second"})


def resolved(start: Slots, end: Slots | None, said_at: datetime, lean: Lean) -> Schedule:
    """The schedule of a date, or of the span from `start` to `end`."""
    if "last_hour" in start:
        end = {"hour": start["last_hour"]}
    if _CLOCK_UNITS & start.get("shift", {}).keys() and not levels(start):
        moment = said_at.astimezone(UTC) + start["direction"] * _duration(start["shift"])
        return Schedule(
            written_time(moment.astimezone(named_zone(said_at))), None, named_zone(said_at).key, None
        )
    days = days_spanned(start, end, said_at.date(), lean)
    if days.first.year not in YEARS or days.last.year not in YEARS:
        raise ValueError("out of range")
    is_one_day = days.first == days.last
    if "hour" in start and days.precision == "day" and (is_one_day or not _is_vague(start)):
        return _timed(start, end or {}, days, said_at, lean)
    when, until = written(days.first, days.precision), written(days.last, days.precision)
    return Schedule(when, None if until == when else until, named_zone(said_at).key, None)


def days_spanned(start: Slots, end: Slots | None, today: date, lean: Lean) -> Days:
    """The days of a date or a span, each end of which may leave its month or year to the other."""
    start, end = without(start, CLOCK), without(end or {}, CLOCK)
    if not start or not end:
        return days_named(start or end, today, lean)

    def ending(first: Days) -> Days:
        return days_named(end, today if PINNING & end.keys() else first.first, 1)

    if not PINNING & start.keys() and min(levels(end), default=Level.WEEKDAY) < min(
        levels(start), default=Level.WEEKDAY
    ):
        last = days_named(end, today, lean)
        first = days_named(start, last.first, -1)
    else:
        first = days_named(start, today, -1)
        is_next = lean > 0 and start.keys() == {"weekday"} and first.first < today
        if lean < 0 or is_next or not first.first <= today < ending(first).last:
            first = days_named(start, today, lean)
        last = ending(first)
    if last.last < first.first:
        raise ValueError("ends before it starts")
    return Days(first.first, last.last, first.precision if first.precision == last.precision else "day")


def _is_vague(slots: Slots) -> bool:
    """Whether the slots name several days, of which a time could be on any."""
    return not slots.keys() & {"day", "day_step", "weekday", "holiday"}


def _duration(amount: Amount) -> timedelta:
    return timedelta(**{f"{unit}s": amount.get(unit, 0) for unit in ("week", "day", *_CLOCK_UNITS)})


def _timed(start: Slots, end: Slots, days: Days, said_at: datetime, lean: Lean) -> Schedule:
    zone = zone_named(end | start, said_at)
    clock = _starting_time(start, end)
    first, last = days.first, days.last
    if (start | end).keys() <= CLOCK | {"length"}:
        first, clock = _next_time(start | only(end, {"meridiem"}), clock, said_at.astimezone(zone), lean)
        last = first
    elif start.get("day_step") == 0 and is_open(start) and clock < HALF_DAY and lean >= 0:
        clock += HALF_DAY if at(first, clock, zone) < said_at else timedelta()
    begins = at(first, clock, zone)
    until = None if last == first else last.isoformat()
    if "hour" in end:
        until = written_time(_ending(end, begins, last))
    elif start.get("length", {}).keys() & _CLOCK_UNITS:
        until = written_time((begins.astimezone(UTC) + _duration(start["length"])).astimezone(zone))
    return Schedule(written_time(begins), until, zone.key, None)


def _starting_time(start: Slots, end: Slots) -> timedelta:
    """In "7 to 9pm" and "11 to 1pm" the end tells which half of the day the start is in."""
    if is_open(start) and "hour" in end and not is_open(end):
        morning = time_of_day(start | {"meridiem": "am"})
        return morning + HALF_DAY if morning + HALF_DAY < time_of_day(end) else morning
    return time_of_day(start)


def _next_time(slots: Slots, clock: timedelta, now: datetime, lean: Lean) -> tuple[date, timedelta]:
    """The day of a time said alone: when the clock next shows it or, in the past tense, last did."""
    today, passed = now.date(), timedelta(hours=now.hour, minutes=now.minute)
    clock %= DAY
    if lean < 0:
        return today if clock <= passed else today - DAY, clock
    if is_open(slots) and clock <= passed < clock + HALF_DAY < DAY:
        return today, clock + HALF_DAY
    return today if clock > passed else today + DAY, clock


def _ending(end: Slots, begins: datetime, day: date) -> datetime:
    step = HALF_DAY if is_open(end) and day == begins.date() else DAY
    moment = at(day, time_of_day(end) % step, named_zone(begins))
    while moment <= begins:
        moment += step
    return moment
