"""Sets the slots of a phrase against a day. A date that does not exist raises ValueError."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

from assistant.core.dates import lunar
from assistant.core.dates.schedule import DAY, Period, Precision
from assistant.core.resources import table
from assistant.understand.dates.slots import Amount, Lean, Slots, only, without

WEEK = timedelta(weeks=1)
# With no tense to go by, a date this recent is taken to be past rather than eleven months away.
_JUST_GONE = timedelta(days=30)
# Leap days can be eight years apart, and a Friday the 13th fourteen months from the next.
_TRIES = 15
_DAYS_IN = {"night": 1, "fortnight": 14, "week": 7, "day": 1}
_THURSDAY, _SATURDAY = 3, 5
_MONTH_EDGES = {"early": (1, 10), "middle": (11, 20), "late": (21, -1), "end": (-1, -1)}
_YEAR_EDGES = {"early": (1, 3), "middle": (6, 2), "late": (10, 3), "end": (12, 1)}
_WEEK_EDGES = {"early": (0, 1), "middle": (2, 3), "late": (3, 6), "end": (4, 6)}


@dataclass(frozen=True)
class Days(Period):
    """A period, and whether it was named as days, as months or as a year."""

    precision: Precision = "day"


def days_named(slots: Slots, today: date, lean: Lean) -> Days:
    """The days that the slots name. Where they leave it open, `lean` chooses between past and future."""
    lean = slots.get("lean", lean)
    if "occasion" in slots:
        raise ValueError("an occasion whose day is not known")
    if "window" in slots:
        direction = slots.get("direction", 1 if lean > 0 else -1)
        far = shifted(today, slots["window"], direction)
        far -= direction * DAY if far != today and "hour" not in slots["window"] else timedelta()
        return Days(min(today, far), max(today, far))
    days = _shifted_days(slots, today, lean) if "shift" in slots else _plain_days(slots, today, lean)
    is_off = slots.get("weekday", days.first.weekday()) != days.first.weekday()
    if "near" in slots and "year" not in slots and is_off and abs(days.first - today) > 6 * _JUST_GONE:
        raise ValueError("the two halves disagree")
    if "whole_week" in slots:
        return _week_from(monday_of(days.first), only(slots, {"weekend"}))
    if "last_day" in slots:
        return Days(days.first, _plain_days({"day": slots["last_day"]}, days.first, 1).first)
    if "length" in slots and days.first == days.last:
        after = shifted(days.first, slots["length"], 1)
        # A stay ends on the day after its last night.
        return Days(days.first, after if "night" in slots["length"] else max(days.first, after - DAY))
    return days


def shifted(day: date, amount: Amount, direction: int) -> date:
    """The day moved by the amount. From the 31st, a month on is the last day of a shorter month."""
    months, half = divmod(amount.get("year", 0) * 12 + amount.get("month", 0), 1)
    month = Period.of_months(day.year, day.month + direction * int(months))
    day = month.first.replace(day=min(day.day, month.last.day))
    days = half * 30 + sum(amount.get(unit, 0) * length for unit, length in _DAYS_IN.items())
    day += direction * timedelta(days=ceil(days + amount.get("hour", 0) / 24))
    for _ in range(ceil(amount.get("workday", 0))):
        day += direction * DAY
        while day.weekday() >= _SATURDAY:
            day += direction * DAY
    return day


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def with_holiday(slots: Slots) -> Slots:
    """The slots with a holiday's own month and day filled in."""
    if "holiday" not in slots:
        return slots
    fixed: Slots = table("data/dates.toml")["holidays"][slots["holiday"]]
    return without(slots, {"weekday"}) | fixed


def _one(day: date) -> Days:
    return Days(day, day)


def _months(year: int, month: int, number: int = 1) -> Days:
    period = Period.of_months(year, month, number)
    return Days(period.first, period.last, "month")


def _shifted_days(slots: Slots, today: date, lean: Lean) -> Days:
    amount, direction, rest = slots["shift"], slots["direction"], without(slots, {"shift"})
    names_a_day = bool(rest.keys() & {"day_step", "holiday"}) or {"month", "day"} <= rest.keys()
    if "year" in rest and "anchored" not in slots:
        return _plain_days(rest, today, lean)
    if "anchored" in slots or (names_a_day and "year" not in amount):
        anchor = _plain_days(without(rest, {"weekday"}) if names_a_day else rest, today, lean)
        day = shifted(anchor.last if direction > 0 else anchor.first, amount, direction)
        if not amount:
            # "The Friday before Christmas" is the nearest one that way.
            return _one(day + direction * DAY * (direction * (rest["weekday"] - day.weekday()) % 7 or 7))
        if names_a_day and rest.get("weekday", day.weekday()) != day.weekday():
            raise ValueError("another weekday")
        return _one(day)
    # What else is said picks a day near the one reached: 两周后的周三, "two years ago in May".
    day = shifted(today, amount, direction)
    if rest.keys() & {"month", "season", "holiday"}:
        return _plain_days(rest | {"year": day.year}, day, 0)
    if "day" in rest:
        return _plain_days(rest | {"month_step": 0}, day, 0)
    return _plain_days(rest | {"week_step": 0}, day, 0) if rest.keys() & {"weekday", "weekend"} else _one(day)


def _plain_days(slots: Slots, today: date, lean: Lean) -> Days:
    slots = with_holiday(slots)
    if "day_step" in slots:
        # "This day last year"
        steps = {
            "year": slots.get("year_step", 0),
            "month": slots.get("month_step", 0),
            "week": slots.get("week_step", 0),
        }
        day = today + slots["day_step"] * DAY
        return _one(
            shifted(day, {unit: abs(n) for unit, n in steps.items()}, -1 if sum(steps.values()) < 0 else 1)
        )
    if "lunar" in slots and "month" not in slots:
        if "month_step" in slots:
            return _one(lunar.month_at(today, slots["month_step"]).day(slots["day"]))
        return _nearest(lambda step: _one(lunar.month_at(today, step).day(slots["day"])), today, lean)
    if "quarter_step" in slots:
        first = today.month - (today.month - 1) % 3 + 3 * slots["quarter_step"]
        if slots.get("edge") == "end":
            return _one(Period.of_months(today.year, first, 3).last)
        return _months(today.year, first, 3)
    if "month_step" in slots:
        year = slots.get("year", today.year + slots.get("year_step", 0))
        month = Period.of_months(year, today.month + slots["month_step"])
        if "implied" not in slots:
            return _in_month(slots, month)
    elif slots.keys() & {"year", "year_step", "month", "season", "holiday"}:
        return _by_year(slots, today, lean)
    elif "day" not in slots or "week_step" in slots:
        return _by_week(slots, today, lean)

    def in_month(step: int) -> Days:
        return _in_month(slots, Period.of_months(today.year, today.month + step))

    # The weekday tells the month, unless it points so far off that it is more likely a slip.
    days = _nearest(lambda step: _on_its_weekday(slots, in_month(step)), today, lean)
    is_a_slip = "near" in slots and abs(days.first - today) >= 3 * _JUST_GONE
    return _nearest(in_month, today, lean) if is_a_slip else days


def _by_week(slots: Slots, today: date, lean: Lean) -> Days:
    if not slots.keys() & {"week_step", "weekday", "weekend"}:
        return _one(today)
    if "week_step" in slots:
        days = _week_from(monday_of(today) + slots["week_step"] * WEEK, slots)
        if slots["week_step"] == 0 and days.last < today and lean > 0:
            return _week_from(monday_of(today) + WEEK, slots)
        return days
    # Nobody calls today "the coming Monday", or says "I went on Monday" that same day.
    skips_today = "weekday" in slots and "step" not in slots and (lean < 0 or "lean" in slots)
    start = (today + lean * DAY if skips_today else today) + lean * (slots.get("skips", 1) - 1) * WEEK
    return _nearest(lambda step: _week_from(monday_of(start) + step * WEEK, slots), start, lean)


def _week_from(monday: date, slots: Slots) -> Days:
    first, last = _WEEK_EDGES.get(slots.get("edge", ""), (0, 6))
    if "weekday" in slots:
        first = last = slots["weekday"]
    elif "weekend" in slots:
        first, last = _SATURDAY, 6
    return Days(monday + first * DAY, monday + last * DAY)


def _by_year(slots: Slots, today: date, lean: Lean) -> Days:
    def in_year(step: int) -> Days:
        return _in_year(slots, today.year + step)

    if "year" in slots:
        year = slots["year"] + slots.get("era", 0)
        if year < 100:
            year += 2000 if 2000 + year <= today.year + (0 if lean < 0 else 20) else 1900
        return _in_year(slots, year, lunar_year="holiday" not in slots)
    if "year_step" in slots:
        days = in_year(slots["year_step"])
        if slots["year_step"] == 0 and "season" in slots and today in in_year(-1):
            return in_year(-1)
        # In December, 今年春节 and 年初 are the ones about to come.
        turning = slots["year_step"] == 0 and ("lunar" in slots or "implied" in slots) and lean >= 0
        return in_year(1) if turning and today - days.last > 8 * _JUST_GONE else days
    if step := slots.get("step"):
        beyond = (days for days in _candidates(in_year, step) if today not in days)
        return next(days for days in beyond if (days.first > today) == (step > 0))
    if "weekday" in slots and "day" in slots and "lunar" not in slots:
        # The weekday tells the year, unless it points so far off that it is more likely a slip.
        for days in _existing(lambda step: _on_its_weekday(slots, in_year(step)), (0, 1, -1)):
            if abs(days.first - today) < 6 * _JUST_GONE:
                return days
    grace = (
        timedelta()
        if lean or slots.keys() & {"holiday", "lunar"}
        else _JUST_GONE * (4 if "step" in slots else 1)
    )
    return _nearest(in_year, today - grace, lean)


def _in_year(slots: Slots, year: int, lunar_year: bool = False) -> Days:
    if "easter" in slots:
        from dateutil.easter import easter

        return _one(easter(year) + slots["easter"] * DAY)
    if "listed" in slots:
        from assistant.core.dates.public_holidays import day_listed

        return _one(day_listed(slots["listed"][0], slots["listed"][1], year))
    if "solar_term" in slots:
        return _one(lunar.solar_term(year, slots["solar_term"]))
    if "lunar" in slots:
        days = _in_lunar_year(slots, year)
        return days if lunar_year or days.first.year == year else _in_lunar_year(slots, year - 1)
    if "month" in slots:
        return _in_month(slots, Period.of_months(year, date(year, slots["month"], 1).month))
    if "season" in slots:
        first, number = table("data/dates.toml")["seasons"][slots["season"]]
        if "edge" in slots:
            first, number = first + {"early": 0, "middle": number // 2}.get(slots["edge"], number - 1), 1
        return _months(year, first, number)
    if "edge" in slots:
        return _months(year, *_YEAR_EDGES[slots["edge"]])
    if slots.keys() & {"weekday", "nth", "week"} or slots.get("day", 1) not in (1, -1):
        raise ValueError("no month to find it in")
    if slots.get("day") in (1, -1):
        return _one(date(year, 1, 1) if slots["day"] == 1 else date(year, 12, 31))
    return Days(date(year, 1, 1), date(year, 12, 31), "year")


def _in_lunar_year(slots: Slots, year: int) -> Days:
    month = lunar.month_in(year, slots["month"], "leap" in slots)
    if "day" not in slots:
        return Days(month.first, month.day(-1))
    if not -1 <= slots["day"] <= 30 or not slots["day"]:
        raise ValueError("no such lunar day")
    return _one(month.day(slots["day"]))


def _in_month(slots: Slots, month: Period) -> Days:
    def numbered(day: int) -> date:
        return month.last if day == -1 else month.first.replace(day=day)

    if "workday" in slots:
        inwards = 1 if slots["day"] > 0 else -1
        return _one(shifted(numbered(inwards) - inwards * DAY, {"workday": abs(slots["day"])}, inwards))
    if "day" in slots:
        return _one(numbered(slots["day"]))
    if "nth" in slots and "weekday" in slots:
        days = [day for n in range(month.last.day) if (day := numbered(n + 1)).weekday() == slots["weekday"]]
        if slots["nth"] > len(days):
            raise ValueError("no such weekday")
        return _one(days[slots["nth"] - (slots["nth"] > 0)] + slots.get("days_later", 0) * DAY)
    if "week" in slots:
        # A week belongs to the month that holds its Thursday, a weekend to the one with its Saturday.
        inside = _in_month(
            {"nth": slots["week"], "weekday": _SATURDAY if "weekend" in slots else _THURSDAY}, month
        )
        return _week_from(monday_of(inside.first), slots)
    if "edge" in slots:
        first, last = _MONTH_EDGES[slots["edge"]]
        return Days(numbered(first), numbered(last))
    return Days(month.first, month.last, "month")


def _on_its_weekday(slots: Slots, days: Days) -> Days:
    if "day" in slots and slots.get("weekday", days.first.weekday()) != days.first.weekday():
        raise ValueError("another weekday")
    return days


def _nearest(at_step: Callable[[int], Days], day: date, lean: Lean) -> Days:
    """The last candidate that has begun by `day` if the lean is to the past, else the first not over."""
    if lean < 0:
        return next(days for days in _candidates(at_step, -1) if days.first <= day)
    return next(days for days in _candidates(at_step, 1) if days.last >= day)


def _candidates(at_step: Callable[[int], Days], direction: int) -> Iterator[Days]:
    yield from _existing(at_step, tuple(range(-direction, direction * _TRIES, direction)))
    raise ValueError("no such date")


def _existing(at_step: Callable[[int], Days], steps: tuple[int, ...]) -> Iterator[Days]:
    for step in steps:
        try:
            days = at_step(step)
        except ValueError:
            continue
        yield days
