"""Schedules and periods in words, exact enough that a wrong reading is noticed."""

from dataclasses import replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

from assistant.core.catalogue import Language, say
from assistant.core.dates.lunar import month_of
from assistant.core.dates.rule import WEEKDAYS, Rule
from assistant.core.dates.schedule import (
    Period,
    Schedule,
    days_of,
    moment_in,
    precision,
    precision_of,
    written,
)

_MOST_WORKDAYS = 23


def describe(schedule: Schedule, lang: Language, zone: ZoneInfo) -> str:
    """The schedule for a reader in `zone`. A time set in another zone is given on both clocks."""
    home = ZoneInfo(schedule.zone)
    here, there = moment_in(schedule.when, zone), moment_in(schedule.when, home)
    abroad = precision(schedule) == "time" and here.utcoffset() != there.utcoffset()
    place = schedule.zone.rpartition("/")[2].replace("_", " ")
    if schedule.zone.startswith("Etc/GMT"):
        place = f"UTC{there.isoformat()[-6:]}"
    if schedule.repeats is not None:
        text = _repeating(schedule, Rule.parse(schedule.repeats), lang)
        if abroad:
            return say(lang, "when.repeats_abroad", rule=text, place=place, time=_clock(here, there, lang))
        return text
    text = _span(schedule.when, schedule.until, lang, zone)
    return (
        say(lang, "when.abroad", here=text, place=place, time=_clock(there, here, lang)) if abroad else text
    )


def describe_day(day: date, lang: Language) -> str:
    month, weekday = _name(lang, "months", day.month - 1), _name(lang, "short_weekdays", day.weekday())
    return say(lang, "when.day", year=day.year, month=month, day=day.day, weekday=weekday)


def describe_lunar(day: date, lang: Language) -> str:
    """Raises ValueError outside the years of the Chinese calendar."""
    month = month_of(day)
    return say(
        lang,
        "when.lunar_leap_date" if month.leap else "when.lunar_date",
        month=_name(lang, "lunar_months", month.number - 1),
        day=_name(lang, "lunar_days", (day - month.first).days),
        animal=_name(lang, "animals", (month.year - 4) % 12),
    )


def describe_period(period: Period, lang: Language) -> str:
    first, last = period.first, period.last
    if last == date.max:
        return say(lang, "when.from", first=describe_day(first, lang))
    if first == date.min:
        return say(lang, "when.up_to", last=describe_day(last, lang))
    utc = ZoneInfo("UTC")
    for value in (written(first, "day"), written(first, "month"), written(first, "year")):
        if days_of(value, utc) == period:
            return _value(value, lang, utc)
    return _span(first.isoformat(), last.isoformat(), lang, utc)


def _name(lang: Language, names: str, index: int) -> str:
    return say(lang, f"when.{names}").split()[index]


def _value(value: str, lang: Language, zone: ZoneInfo) -> str:
    moment = moment_in(value, zone)
    match precision_of(value):
        case "year":
            return say(lang, "when.year", year=moment.year)
        case "month":
            return say(lang, "when.month", year=moment.year, month=_name(lang, "months", moment.month - 1))
        case "day":
            return describe_day(moment.date(), lang)
        case "time":
            return say(
                lang, "when.day_and_time", day=describe_day(moment.date(), lang), time=f"{moment:%H:%M}"
            )


def _span(when: str, until: str | None, lang: Language, zone: ZoneInfo) -> str:
    first = _value(when, lang, zone)
    if until is None:
        return first
    if precision_of(when) == precision_of(until) == "time" and days_of(when, zone) == days_of(until, zone):
        return f"{first}–{moment_in(until, zone):%H:%M}"
    return say(lang, "when.span", first=first, last=_value(until, lang, zone))


def _clock(moment: datetime, beside: datetime, lang: Language) -> str:
    """The time of day, with its weekday if the clock shown beside it is on another day."""
    weekday = "" if moment.date() == beside.date() else _name(lang, "short_weekdays", moment.weekday())
    return f"{weekday} {moment:%H:%M}".strip()


def _repeating(schedule: Schedule, rule: Rule, lang: Language) -> str:
    home = ZoneInfo(schedule.zone)
    start = moment_in(schedule.when, home)
    if precision(schedule) in ("month", "year") and not rule.by:
        text = _every(rule, lang)
    else:
        text = _rule(rule.spelled_out(start.date()), lang)
    if precision(schedule) == "time":
        text += " " + say(lang, "when.comma").join(f"{each:%H:%M}" for each in rule.times or [start.time()])
    if schedule.until is not None:
        end = moment_in(schedule.until, home)
        if precision_of(schedule.until) == "time":
            text += f"–{_clock(end, start, lang)}"
        else:
            days = days_of(schedule.until, home).last - start.date()
            text = say(lang, "when.lasting", rule=text, count=days.days + 1)
    if rule.interval > 1 or (rule.times and rule.count) or precision(schedule) in ("month", "year"):
        first = schedule.when if precision(schedule) != "time" else start.date().isoformat()
        text = say(lang, "when.starting", rule=text, first=_value(first, lang, home))
    if rule.until is not None:
        return say(lang, "when.ending", rule=text, last=describe_day(rule.last_day(start.time(), home), lang))
    return say(lang, "when.times", rule=text, count=rule.count) if rule.count else text


def _every(rule: Rule, lang: Language) -> str:
    form = "every" if rule.interval == 1 else "every_few"
    return say(lang, f"when.{form}_{rule.frequency.lower()}", count=rule.interval)


def _rule(rule: Rule, lang: Language) -> str:
    by, every, comma = dict(rule.by), _every(rule, lang), say(lang, "when.comma")
    if by.get("BYSETPOS") == ["-1"] and by.get("BYMONTHDAY") in (["28", "29"], ["28", "29", "30"]):
        del by["BYSETPOS"]
        by["BYMONTHDAY"] = by["BYMONTHDAY"][-1:]
    months = [int(month.removesuffix("L")) for month in by.pop("BYMONTH", [])]
    if by.keys() == {"BYDAY", "BYSETPOS"} and set(by["BYDAY"]) == set(WEEKDAYS[:5]) and not months:
        places = [int(place) for place in by["BYSETPOS"]]
        if all(abs(place) <= _MOST_WORKDAYS for place in places):
            workday = say(lang, "when.workday")
            named = (say(lang, "when.nth_weekday", nth=_nth(n, lang), weekday=workday) for n in places)
            return say(lang, "when.on_days", every=every, days=comma.join(named))
    if by.keys() not in (set(), {"BYDAY"}, {"BYMONTHDAY"}) or (months and rule.frequency != "YEARLY"):
        return f"{every} ({replace(rule, count=None, until=None, times=())})"
    if not by:
        return every
    if rule.frequency in ("DAILY", "WEEKLY") and rule.interval == 1:
        if sorted(by["BYDAY"]) == sorted(WEEKDAYS[:5]):
            return say(lang, "when.every_weekday")
        return say(lang, "when.every_named", days=comma.join(_weekday(day, lang) for day in by["BYDAY"]))
    days = [_weekday(day, lang) for day in by.get("BYDAY", [])]
    days += [_day_of_month(int(day), rule.is_lunar, lang) for day in by.get("BYMONTHDAY", [])]
    names = comma.join(_name(lang, "lunar_months" if rule.is_lunar else "months", m - 1) for m in months)
    key = "when.on" + ("_lunar" if rule.is_lunar else "") + ("_days_of" if months else "_days")
    return say(lang, key, every=every, months=names, days=comma.join(days))


def _weekday(code: str, lang: Language) -> str:
    name = _name(lang, "weekdays", WEEKDAYS.index(code[-2:]))
    if not code[:-2]:
        return name
    return say(lang, "when.nth_weekday", nth=_nth(int(code[:-2]), lang), weekday=name)


def _nth(number: int, lang: Language) -> str:
    if number == -1:
        return say(lang, "when.last")
    ordinal = _name(lang, "ordinals", abs(number) - 1)
    return say(lang, "when.nth" if number > 0 else "when.nth_last", ordinal=ordinal)


def _day_of_month(number: int, is_lunar: bool, lang: Language) -> str:
    if number == -1:
        return say(lang, "when.last_day")
    if number < 0:
        return say(lang, "when.nth_last_day", ordinal=_name(lang, "ordinals", -number - 1))
    if is_lunar:
        return say(lang, "when.lunar_day", day=_name(lang, "lunar_days", min(number, 30) - 1))
    return say(lang, "when.day_of_month", ordinal=_name(lang, "ordinals", number - 1))
