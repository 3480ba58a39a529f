"""What a phrase says about time, before it is set against the day it was said."""

from enum import IntEnum
from typing import Literal, TypedDict, cast

# Units ("day", "week", …) and how many of each.
Amount = dict[str, float]
# Towards the past, neither way, or towards the future.
Lean = Literal[-1, 0, 1]


class Level(IntEnum):
    """The parts of a date, from coarse to fine."""

    YEAR = 0
    MONTH = 1
    WEEK = 2
    DAY = 3
    WEEKDAY = 4


class Slots(TypedDict, total=False):
    year: int
    era: int  # the year before its first
    month: int
    day: int  # -1 is the last
    left: int  # the two numbers of 3/4, as yet neither day nor month
    right: int
    last_day: int  # the 5 of "May 3-5"
    lunar: bool
    leap: bool
    holiday: str
    easter: int  # days from Easter Sunday
    solar_term: str
    listed: list[str]  # a country that keeps it, and its name there
    days_later: int
    season: str
    edge: str  # early, middle, late or end
    week: int  # of its month
    whole_week: bool
    weekend: bool
    weekday: int  # 0 is Monday
    workday: bool  # `day` counts the working days of its month
    occasion: str  # "mum's birthday", whose day only the store knows
    skips: int  # the 2 of "two Sundays ago"
    nth: int  # which such weekday of its month

    year_step: int  # next year is 1
    quarter_step: int
    month_step: int
    week_step: int
    day_step: int
    step: int  # this, next or last, said of a named month, season or holiday
    lean: Lean
    near: bool  # it is not months away, as when "next Friday" stands beside it
    implied: bool  # the step was not said, so it gives way

    shift: Amount  # three days ago
    window: Amount  # the last three days
    length: Amount  # for three days
    direction: int
    anchored: bool  # the shift counts from another date
    within: bool
    only: str  # "questions", or "ahead" for what is a duration in the past tense

    hour: int
    minute: int
    minutes_to: int
    last_hour: int  # the 5 of "from 9 to 5"
    meridiem: str  # am, pm, or none on the 24-hour clock
    part: str  # of the day
    zone: str
    offset: str

    every: str  # day, week, month or year
    interval: int
    count: int
    more_weekdays: list[int]
    more_days: list[int]
    but_weekday: int
    more_nths: list[int]
    more_times: "list[Slots]"
    quarter_month: int  # which month of each quarter
    times_a_day: int
    hours_apart: int


CLOCK = frozenset(
    {"hour", "minute", "minutes_to", "last_hour", "meridiem", "part", "zone", "offset", "more_times"}
)
# Slots that place a phrase in time by themselves, whatever its tense.
PINNING = frozenset(
    {"year", "year_step", "quarter_step", "month_step", "week_step", "day_step", "shift", "window"}
)
# Slots that only qualify others.
QUALIFIERS = frozenset({"edge", "step", "length", "count", "whole_week", "week"}) | (CLOCK - {"hour"})

# A phrase names each level at most once.
_LEVELS = {
    Level.YEAR: {"year", "year_step"},
    Level.MONTH: {"month", "month_step", "quarter_step", "season", "holiday", "left", "occasion"},
    Level.WEEK: {"week", "week_step"},
    Level.DAY: {"day", "day_step", "holiday", "left", "nth", "occasion"},
    Level.WEEKDAY: {"weekday", "weekend"},
}
# Two pieces may both say these, if they agree: "first thing Monday morning".
_REPEATABLE = frozenset({"every", "part"})
_SHARED = _REPEATABLE | {"implied", "meridiem"}
_CLASHES = (
    (
        {"day_step"},
        {"year", "year_step", "month", "month_step", "week_step", "season", "edge", "weekend", "every"},
    ),
    ({"week_step"}, {"year", "year_step", "month", "month_step", "season"}),
    ({"window"}, {"year", "month", "day", "holiday", "weekday", "hour", "shift", *PINNING}),
    ({"edge"}, {"day", "weekday", "holiday"}),
)


def levels(slots: Slots) -> set[Level]:
    return {level for level, names in _LEVELS.items() if not names.isdisjoint(slots)}


def fit_together(one: Slots, other: Slots) -> bool:
    """Whether two pieces can be parts of one date."""
    if any(one.get(name) != other.get(name) for name in one.keys() & other.keys() & _REPEATABLE):
        return False
    if levels(one) & levels(other) or (one.keys() & other.keys()) - _SHARED:
        return False
    return not any(
        these & a.keys() and those & b.keys()
        for these, those in _CLASHES
        for a, b in ((one, other), (other, one))
    )


def only(slots: Slots, names: frozenset[str] | set[str]) -> Slots:
    return cast(Slots, {name: value for name, value in slots.items() if name in names})


def without(slots: Slots, names: frozenset[str] | set[str]) -> Slots:
    return only(slots, slots.keys() - names)
