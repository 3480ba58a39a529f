"""Reads the dates in statements, options and questions."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from assistant.errors import InputError
from assistant.when.checking import checked_schedule, is_iso
from assistant.when.schedule import Period, Schedule, days_touched, named_zone

_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1, "今天": 0, "明天": 1, "昨天": -1, "后天": 2}
_WEEKS = {"this week": 0, "next week": 1, "last week": -1, "这周": 0, "下周": 1, "上周": -1}


@dataclass(frozen=True)
class Reading:
    schedule: Schedule
    start: int
    end: int


@dataclass(frozen=True)
class PeriodReading:
    period: Period
    start: int
    end: int


def read_dates(text: str, said_at: datetime) -> list[Reading]:
    readings = []
    for found in re.finditer("|".join([*_DAYS, *_WEEKS]), text):
        day, until = said_at.date() + timedelta(_DAYS.get(found[0], 0)), None
        if found[0] in _WEEKS:
            day += timedelta(7 * _WEEKS[found[0]] - day.weekday())
            until = str(day + timedelta(6))
        readings.append(Reading(Schedule(str(day), until, named_zone(said_at).key, None), *found.span()))
    return readings


def read_schedule(text: str, said_at: datetime) -> Schedule | None:
    return next((reading.schedule for reading in read_dates(text, said_at)), None)


def parse_schedule(text: str, now: datetime) -> Schedule:
    if is_iso(text):
        return checked_schedule(text, None, named_zone(now).key, None)
    if schedule := read_schedule(text, now):
        return schedule
    raise InputError("when.no_date", text=text)


def read_period(question: str, now: datetime) -> PeriodReading | None:
    for reading in read_dates(question, now):
        return PeriodReading(days_touched(reading.schedule, named_zone(now)), reading.start, reading.end)
    return None


def parse_period(text: str, now: datetime) -> Period:
    return days_touched(parse_schedule(text, now), named_zone(now))
