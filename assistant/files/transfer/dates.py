"""Dates as programs and spreadsheets spell them in a field of their own."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from assistant.core.dates import Schedule
from assistant.core.dates.schedule import YEARS, named_zone, written_time
from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.understand.dates import parse_schedule

DATE_FIELDS = ("said_at", "when", "until", "repeated_at", "done_on")
_YEAR_LAST = re.compile(r"\s*(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"(?:\d{5}|\d{9,10}|\d{12,13})(?:\.\d+)?", re.ASCII)
_DAY_OR_YEAR = re.compile(r"[A-Za-z]{3}-\d\d")  # To a spreadsheet, Apr-26 is April 2026.
_SPREADSHEET_DAY_ZERO = "1899-12-30"
_LONGEST = 200


class DateOrder:
    """Whether a file puts the day or the month first in 3/4/2026: as told, or as its other dates show."""

    def __init__(self, day_first: bool | None, dates: Iterable[str]) -> None:
        self._told = day_first
        self._dates = dates

    def settled(self, text: str) -> str:
        """The text with such a date written year first, if the order is known."""
        found = _YEAR_LAST.match(text)
        if not found or not _either_way(found) or self._day_first is None:
            return text
        return _year_first(found, self._day_first)

    @cached_property
    def _day_first(self) -> bool | None:
        """None if the dates show nothing, or both. They are read only when one is in doubt."""
        if self._told is not None:
            return self._told
        found = filter(None, map(_YEAR_LAST.match, self._dates))
        orders = {int(match[1]) > 12 for match in found if (int(match[1]) > 12) != (int(match[3]) > 12)}
        return orders.pop() if len(orders) == 1 else None


def _either_way(found: re.Match[str]) -> bool:
    return int(found[1]) != int(found[3]) and max(int(found[1]), int(found[3])) <= 12


def _year_first(found: re.Match[str], day_first: bool) -> str:
    day, month = (found[1], found[3]) if day_first else (found[3], found[1])
    year = found[4] if len(found[4]) == 4 else ("20" if int(found[4]) < 69 else "19") + found[4]
    return f"{year}-{month:0>2}-{day:0>2}{found.string[found.end() :]}"


def moment_of(name: str, value: object, zone: ZoneInfo) -> datetime:
    """A time that stands on its own: unlike "Friday", it is the same whenever it is read."""
    text = _plain(name, value)
    read = _exact(text, zone)
    if read is None:
        with suppress(InputError):
            one, other = (parse_schedule(text, datetime(year, 6, 1, tzinfo=zone)) for year in (2022, 2028))
            read = _exact(one.when, zone) if one == other and not one.until else None
    if read is None:
        raise _refusal(name, value)
    moment = read if isinstance(read, datetime) else datetime.combine(read, time.min)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def schedule_of(name: str, value: object, said_at: datetime) -> Schedule:
    """Any date or phrase. A time keeps the offset that it was written with."""
    text, zone = _plain(name, value), named_zone(said_at)
    read = _exact(text, zone)
    if read is None:
        return parse_schedule(text, said_at)
    if not isinstance(read, datetime):
        when = read.isoformat()
    elif read.tzinfo:
        when = read.isoformat(timespec="seconds")
    elif read.time() == time.min:  # How spreadsheets write a day.
        when = read.date().isoformat()
    else:
        when = written_time(read.replace(tzinfo=zone))
    return Schedule(when, None, zone.key, None)


def _plain(name: str, value: object) -> str:
    """The value as text in which a date in numbers has its year first."""
    text = str(value).strip()
    if isinstance(value, list | dict) or len(text) > _LONGEST or _DAY_OR_YEAR.fullmatch(text):
        raise _refusal(name, value)
    if not (found := _YEAR_LAST.match(text)):
        return text
    # Where dates are written with dots, the day comes first.
    if _either_way(found) and found[2] != ".":
        raise InputError("transfer.ambiguous_date", field=name, value=text)
    return _year_first(found, day_first=int(found[3]) <= 12)


def _exact(text: str, zone: ZoneInfo) -> date | None:
    """An ISO day or time, a spreadsheet's count of days, or Unix time in seconds or milliseconds."""
    read: date
    try:
        if not _NUMBER.fullmatch(text):
            read = (date if len(text) <= len("2026-04-15") else datetime).fromisoformat(text)
        elif (number := float(text)) < 100_000:
            read = datetime.fromisoformat(_SPREADSHEET_DAY_ZERO) + timedelta(seconds=round(number * 86_400))
        else:
            read = datetime.fromtimestamp(int(number if number < 1e11 else number / 1000), zone)
    except ValueError:
        return None
    return read if read.year in YEARS else None


def _refusal(name: str, value: object) -> InputError:
    return InputError("transfer.bad_time", field=name, value=shortened(str(value)[:_LONGEST], 60))
