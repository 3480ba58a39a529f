"""Turns a phrase that repeats into a schedule with a rule. One that never occurs raises ValueError."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from assistant.when.days import days_named, shifted, with_holiday
from assistant.when.recurrence import moved
from assistant.when.resolving import days_spanned, resolved
from assistant.when.rule import WEEKDAYS, Rule
from assistant.when.schedule import DAY, Period, Schedule, days_of, moment_in, precision, precision_of
from assistant.when.slots import CLOCK, Slots, levels, only, without

_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_EDGE_DAYS = {"early": 1, "middle": 15, "late": 21, "end": -1}
_REPETITION = frozenset({"every", "interval", "count", "also", "length"})
# The slots that say where in each cycle it falls. Others bound the whole: "every day next week".
_IN_CYCLE = {
    "day": {"weekday"},
    "week": {"weekday", "weekend"},
    "month": {"weekday", "nth", "day", "edge", "lunar", "week_step"},
}


def repeated(slots: Slots, end: Slots | None, bounds: Period, said_at: datetime) -> Schedule:
    """The schedule of "every…", which `bounds` and the phrase's own `end` may limit."""
    today, end = said_at.date(), end or {}
    bounds = Period(today if bounds.first == date.min else bounds.first, bounds.last)
    if slots["every"] == "year":
        if not without(end, CLOCK) or levels(end) == levels({"year": 0}):
            last = days_named(end, today, 1).last if without(end, CLOCK) else bounds.last
            bounds, end = Period(bounds.first, last), only(end, CLOCK)
        once = resolved(without(slots, _REPETITION) | {"lean": 1}, end or None, _on(bounds.first, said_at), 1)
        return _ended(yearly(once, slots), slots, bounds.last)
    bounds = _bounds(slots, without(end, CLOCK), bounds, today)
    rule = _rule(slots)
    clock = only(slots if "hour" in slots else slots | end, CLOCK)
    until = only(end, CLOCK) if "hour" in slots else {}
    once = resolved(clock | {"day_step": 1}, until, said_at, 1)
    home = ZoneInfo(once.zone)
    first = bounds.first
    if precision(once) == "time" and first == today and moment_in(moved(once, today).when, home) < said_at:
        first += DAY if rule.by or rule.frequency == "DAILY" else timedelta()
    day = next(replace(rule, interval=1).days(first, first), None)
    if day is None:
        raise ValueError("never occurs")
    return _ended(replace(moved(once, day), repeats=str(rule.spelled_out(day))), slots, bounds.last)


def yearly(once: Schedule, slots: Slots) -> Schedule:
    """The schedule repeated each year, by the calendar and in the way that the slots name it."""
    slots = with_holiday(slots)
    if slots.keys() & {"easter", "solar_term", "days_later"}:
        # No rule can say these, so the next one has to do.
        return once
    by = {}
    if "nth" in slots and "month" in slots:
        by = {"BYMONTH": [str(slots["month"])], "BYDAY": [f"{slots['nth']}{WEEKDAYS[slots['weekday']]}"]}
    elif "lunar" in slots and "day" in slots:
        by = {"BYMONTH": [str(slots["month"])], "BYMONTHDAY": [str(slots["day"])]}
    rule = Rule("YEARLY", by, slots.get("interval", 1), is_lunar="lunar" in slots)
    if precision_of(once.when) in ("day", "time"):
        rule = rule.spelled_out(days_of(once.when, ZoneInfo(once.zone)).first)
    return replace(once, repeats=str(rule))


def _on(day: date, said_at: datetime) -> datetime:
    return datetime.combine(day, said_at.timetz())


def _bounds(slots: Slots, end: Slots, bounds: Period, today: date) -> Period:
    first, last = bounds.first, bounds.last
    frame = without(slots, CLOCK | _REPETITION | _IN_CYCLE[slots["every"]])
    if levels(frame) or "window" in frame:
        days = days_spanned(frame, None, today, 1)
        first, last = max(days.first, today), last if days.first == days.last else days.last
    return Period(first, days_named(end, today, 1).last if end else last)


def _rule(slots: Slots) -> Rule:
    every, also, by = slots["every"], slots.get("also", []), {}
    if "weekday" in slots:
        weekdays = [WEEKDAYS[day] for day in sorted({slots["weekday"], *also})]
        # "Monthly on the last Friday" is first read as last week's.
        nth = slots.get("nth", -1 if slots.get("week_step") == -1 else 0) if every == "month" else 0
        by["BYDAY"] = [f"{nth or ''}{day}" for day in weekdays]
        every = every if nth else "week"
    elif every == "month" and slots.keys() & {"day", "edge"}:
        day = slots["day"] if "day" in slots else _EDGE_DAYS[slots["edge"]]
        by["BYMONTHDAY"] = [str(number) for number in sorted({day, *also})]
    rule = Rule(_FREQUENCIES[every], by, slots.get("interval", 1), is_lunar="lunar" in slots)
    return Rule.parse(str(rule))


def _ended(schedule: Schedule, slots: Slots, last: date) -> Schedule:
    if schedule.repeats is None:
        return schedule
    home = ZoneInfo(schedule.zone)
    rule, first = Rule.parse(schedule.repeats), days_of(schedule.when, home).first
    if slots.get("length", {}).keys() - {"hour", "minute", "second"}:
        last = shifted(first, slots["length"], 1) - DAY
    if last < first:
        raise ValueError("ends before it starts")
    if last != date.max:
        rule = rule.ending(last, home if precision(schedule) == "time" else None)
    elif slots.get("count"):
        rule = replace(rule, count=slots["count"])
    return replace(schedule, repeats=str(rule))
