"""Turns a phrase that repeats into a schedule with a rule. One that never occurs raises ValueError."""

from dataclasses import replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

from assistant.core.dates.recurrence import moved, starting
from assistant.core.dates.rule import WEEKDAYS, Rule
from assistant.core.dates.schedule import DAY, Period, Schedule, days_of, precision
from assistant.understand.dates.clock import times_of_day
from assistant.understand.dates.days import days_named, shifted, with_holiday
from assistant.understand.dates.resolution import days_spanned, resolved
from assistant.understand.dates.slots import CLOCK, Lean, Level, Slots, levels, only, without

_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_EDGE_DAYS = {"early": 1, "middle": 15, "late": 21, "end": -1}
_REPETITION = frozenset(
    {"every", "interval", "count", "length", "quarter_month", "times_a_day", "hours_apart"}
    | {"more_weekdays", "more_days", "more_nths", "but_weekday"}
)
# The slots that say where in each cycle it falls. Others bound the whole: "every day next week".
_IN_CYCLE = {
    "day": {"weekday"},
    "week": {"weekday", "weekend"},
    "month": {"weekday", "nth", "day", "edge", "lunar", "week_step", "workday"},
}


def repeated(slots: Slots, end: Slots | None, bounds: Period, said_at: datetime) -> Schedule:
    """The schedule of "every…", which `bounds` and the phrase's own `end` may limit."""
    today, end = said_at.date(), end or {}
    bounds = Period(today if bounds.first == date.min else bounds.first, bounds.last)
    if slots["every"] == "year":
        if levels(end) == {Level.YEAR}:
            bounds, end = Period(bounds.first, days_named(end, today, 1).last), only(end, CLOCK)
        opening = datetime.combine(bounds.first, said_at.timetz())
        return _ended(yearly(slots, end or None, opening, 1), slots, bounds.last)
    bounds = _bounds(slots, without(end, CLOCK), bounds, today)
    rule = _rule(slots)
    clock = only(slots if "hour" in slots else slots | end, CLOCK)
    until = only(end, CLOCK) if "hour" in slots else {}
    once = resolved(clock | {"day_step": 1}, until, said_at, 1)
    home = ZoneInfo(once.zone)
    first = bounds.first
    times = sorted(times_of_day(slots)) if "hour" in slots else []
    is_over = bool(times) and datetime.combine(first, times[-1], home) < said_at
    if is_over and (rule.by or rule.frequency == "DAILY"):
        first += DAY
    days = replace(rule, interval=1).days(first, first)
    month = slots.get("quarter_month")
    day = next((each for each in days if month is None or (each.month - month) % 3 == 0), None)
    if day is None:
        raise ValueError("never occurs")
    once, rule = moved(once, day), rule.spelled_out(day).at_times(times)
    if rule.times:
        moments = [datetime.combine(day, each, home) for each in rule.times]
        once = starting(once, next((each for each in moments if each >= said_at), moments[0]))
    return _ended(replace(once, repeats=str(rule)), slots, bounds.last)


def several_times(once: Schedule, slots: Slots) -> Schedule:
    """ "Tomorrow at 8am and 8pm" is a rule that lasts a day."""
    times = times_of_day(slots)
    return replace(once, repeats=str(Rule("DAILY", count=len(set(times))).at_times(times)))


def yearly(slots: Slots, end: Slots | None, said_at: datetime, lean: Lean) -> Schedule:
    """The date repeated each year, by the calendar and in the way that the slots name it."""
    named, by = with_holiday(slots), {}
    if (named.get("month"), named.get("day")) == (2, 29) and not named.keys() & {"lunar", "year"}:
        # A leap day is kept on the 28th until the next leap year comes.
        slots = named = named | {"day": -1}
    once = resolved(without(slots, _REPETITION), end, said_at, lean)
    first = days_of(once.when, ZoneInfo(once.zone)).first
    plain = Rule("YEARLY", interval=slots.get("interval", 1), is_lunar="lunar" in named)
    if precision(once) in ("month", "year"):
        return replace(once, repeats=str(plain))
    if {"month", "nth", "weekday"} <= named.keys():
        by = {"BYMONTH": [str(named["month"])], "BYDAY": [f"{named['nth']}{WEEKDAYS[named['weekday']]}"]}
    elif {"month", "day"} <= named.keys():
        by = {"BYMONTH": [str(named["month"])], "BYMONTHDAY": [str(named["day"])]}
    rule = _checked(replace(plain, by=by))
    if by and any(rule.days(first, first, first)):
        return replace(once, repeats=str(rule))
    # No rule can say "Easter" or "the day after Thanksgiving", so the next one has to do.
    moves = named.keys() & {"easter", "solar_term", "listed", "nth"}
    return once if moves else replace(once, repeats=str(plain.spelled_out(first)))


def _bounds(slots: Slots, end: Slots, bounds: Period, today: date) -> Period:
    first, last = bounds.first, bounds.last
    frame = without(slots, CLOCK | _REPETITION | _IN_CYCLE[slots["every"]])
    if levels(frame) or "window" in frame:
        days = days_spanned(frame, None, today, 1)
        first, last = max(days.first, today), last if days.first == days.last else days.last
    return Period(first, days_named(end, today, 1).last if end else last)


def _rule(slots: Slots) -> Rule:
    every, by = slots["every"], {}
    if "weekday" in slots:
        weekdays = [WEEKDAYS[day] for day in sorted({slots["weekday"], *slots.get("more_weekdays", [])})]
        # "Monthly on the last Friday" is first read as last week's.
        nth = slots.get("nth", -1 if slots.get("week_step") == -1 else 0) if every == "month" else 0
        nths = dict.fromkeys([nth, *slots.get("more_nths", [])])
        by["BYDAY"] = [f"{each or ''}{day}" for each in nths for day in weekdays]
        every = every if nth else "week"
    elif "but_weekday" in slots:
        by["BYDAY"] = [day for at, day in enumerate(WEEKDAYS) if at != slots["but_weekday"]]
    elif every == "month" and "workday" in slots:
        by = {"BYDAY": [*WEEKDAYS[:5]], "BYSETPOS": [str(slots["day"])]}
    elif "quarter_month" in slots and not slots.keys() & {"day", "edge"}:
        by["BYMONTHDAY"] = ["1"]
    elif every == "month" and slots.keys() & {"day", "edge"}:
        day = slots["day"] if "day" in slots else _EDGE_DAYS[slots["edge"]]
        by["BYMONTHDAY"] = [str(number) for number in sorted({day, *slots.get("more_days", [])})]
    return _checked(Rule(_FREQUENCIES[every], by, slots.get("interval", 1), is_lunar="lunar" in slots))


def _checked(rule: Rule) -> Rule:
    """Raises ValueError for the likes of "every 0 days" and "the 35th of every month"."""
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
