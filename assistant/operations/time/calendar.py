"""Questions that the calendar answers alone: a day, the days between two, and public holidays."""

from contextlib import suppress
from datetime import date, timedelta
from typing import TYPE_CHECKING

from assistant.core.context import Context
from assistant.core.dates import Period, describe_day, describe_lunar, describe_period
from assistant.core.dates.schedule import DAY
from assistant.core.errors import InputError
from assistant.operations.agenda.due import MAX_DAYS
from assistant.understand.dates import describe_distance
from assistant.understand.dates.durations import describe_count
from assistant.understand.terms import terms

if TYPE_CHECKING:
    from assistant.core.dates.public_holidays import Break, PublicHolidays

_YEAR = timedelta(days=366)
_MONTH = timedelta(days=27)
_TITLES = {"day", "holiday", "bank", "s", "late"}


def distance(context: Context, first: date, last: date, unit: str | None = None) -> str:
    """Working days are counted after `first`, up to and with `last`."""
    if unit != "workday":
        return describe_distance(first, last, context.lang, unit)
    days = _checked(Period(first + DAY, last)).days()
    return describe_count(sum(map(_holidays(context).is_worked, days)), "workday", context.lang)


def from_today(context: Context, days: Period, shown: str = "", unit: str | None = None) -> str:
    """The days, and how far off they are."""
    today, shown = context.now().date(), shown or describe_period(days, context.lang)
    if today in days and days.first != days.last:
        return context.say("time.under_way", day=shown, length=distance(context, today, days.last, unit))
    near = {today: "today", today + DAY: "tomorrow", today - DAY: "yesterday"}
    if days.first in near and not unit:
        return context.say(f"time.{near[days.first]}", day=shown)
    roughly = "roughly_" if days.last - days.first >= _MONTH else ""
    key = roughly + ("ago" if days.first < today else "ahead")
    first, last = sorted((today, days.first))
    return context.say(f"time.{key}", day=shown, length=distance(context, first, last, unit))


def about_day(context: Context, days: Period, unit: str | None = None, with_lunar: bool = False) -> str:
    """A day's date, weekday and distance, and in Chinese or if asked, its lunar date."""
    lines = [from_today(context, days, unit=unit)]
    if days.first == days.last and (with_lunar or context.lang == "zh"):
        lines += lunar_date(context, days.first)
    return context.say("when.space").join(lines)


def lunar_date(context: Context, day: date) -> list[str]:
    with suppress(ValueError):
        return [context.say("time.lunar", day=describe_lunar(day, context.lang))]
    return []


def between(context: Context, one: date, other: date, unit: str | None = None) -> str:
    first, last = sorted((one, other))
    shown = {"first": describe_day(first, context.lang), "last": describe_day(last, context.lang)}
    return context.say("time.between", length=distance(context, first, last, unit), **shown)


def holiday_named(context: Context, name: str) -> date | None:
    """The next public holiday with these words in its name, such as "spring bank holiday"."""
    from assistant.core.dates.public_holidays import region_of

    if not (region_of(context.zone) and (wanted := set(terms(name)) - {"the", "bank"})):
        return None
    today = context.now().date()
    named = _holidays(context).named(Period(today, today + _YEAR))
    return next((day for day, title in named if wanted <= set(terms(title)) <= wanted | _TITLES), None)


def public_holidays(context: Context, days: Period | None = None, region: str | None = None) -> str:
    """The breaks that touch the days or, with none, the next. One day is also said to be worked or not."""
    known, today = _holidays(context, region), context.now().date()
    if days is None:
        coming = known.breaks(Period(today, today + _YEAR))
        breaks = [each for each in coming if each.holidays.first >= today][:1]
    else:
        breaks = list(known.breaks(_checked(days)))
    asked = days or Period(today, today)
    lines = [_break(context, each, known.region == "CN") for each in breaks]
    if days and days.first == days.last:
        day, shown = days.first, describe_day(days.first, context.lang)
        if known.is_make_up_day(day):
            lines.insert(0, f"{context.say('time.plain', day=shown)} {context.say('time.make_up_day')}")
        elif not breaks:
            lines = [context.say("time.working_day" if known.is_worked(day) else "time.weekend", day=shown)]
    elif not breaks:
        lines = [context.say("time.no_holidays", days=describe_period(asked, context.lang))]
    year = (breaks[-1].days_off if breaks else asked).last.year
    if not known.is_announced(year):
        lines.append(context.say("time.not_announced", year=year))
    if known.region != "CN" or context.lang != "zh":
        lines.append(context.say("time.region", region=known.region))
    return "\n".join(lines)


def _break(context: Context, found: "Break", with_weekends: bool) -> str:
    comma, days = context.say("when.comma"), found.days_off if with_weekends else found.holidays
    name = comma.join(found.names)
    parts = [context.say("time.break", name=name, day=from_today(context, days))]
    if found.days_off.first != found.days_off.last:
        length = describe_count((found.days_off.last - found.days_off.first).days + 1, "day", context.lang)
        parts.append(context.say("time.days_off", length=length))
    if found.make_up_days:
        worked = comma.join(describe_day(day, context.lang) for day in found.make_up_days)
        parts.append(context.say("time.make_up_days", days=worked))
    return context.say("when.space").join(parts)


def _holidays(context: Context, region: str | None = None) -> "PublicHolidays":
    from assistant.core.dates.public_holidays import PublicHolidays, region_of

    if not (region := region or region_of(context.zone)):
        raise InputError("time.no_region")
    return PublicHolidays(region, context.lang)


def _checked(days: Period) -> Period:
    if (days.last - days.first).days >= MAX_DAYS:
        raise InputError("agenda.too_long", days=MAX_DAYS)
    return days
