"""Dates as programs and spreadsheets spell them in a field of their own."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal

from dateutil import parser

from assistant.errors import InputError
from assistant.text import folded
from assistant.transfer.entries import Values
from assistant.when.schedule import YEARS

_DATE_FIELDS = ("said_at", "when", "until", "repeated_at", "done_on")
_YEAR_LAST = re.compile(r"\s*(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"\d{5}(\.\d+)?|\d{9,10}(\.\d+)?|\d{12,13}", re.ASCII)
_CHINESE = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]|(?:星期|周)[一二三四五六日天]")
_HALF_DAY = re.compile(r"([上下])午 ?([\d:]+)")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|\([A-Z ]+\)$")
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)


def is_ambiguous(values: Values) -> bool:
    return any(_either_way(found) for found in _year_last(values).values())


def day_comes_first(rows: Iterable[Values]) -> bool | None:
    """What a file's dates such as 25/3/2026 show of its habit. None if nothing, or both."""
    found = (match for values in rows for match in _year_last(values).values())
    habits = {int(match[1]) > 12 for match in found if (int(match[1]) > 12) != (int(match[3]) > 12)}
    return habits.pop() if len(habits) == 1 else None


def settled(values: Values, day_first: bool) -> Values:
    """The values with each date such as 3/4/2026 written year first."""
    doubtful = {name: found for name, found in _year_last(values).items() if _either_way(found)}
    return values | {name: _year_first(found, day_first) for name, found in doubtful.items()}


def _year_last(values: Values) -> dict[str, re.Match[str]]:
    written = {name: values[name] for name in _DATE_FIELDS if isinstance(values.get(name), str)}
    return {name: found for name, value in written.items() if (found := _YEAR_LAST.match(value))}


def _either_way(found: re.Match[str]) -> bool:
    return int(found[1]) != int(found[3]) and max(int(found[1]), int(found[3])) <= 12


def _year_first(found: re.Match[str], day_first: bool) -> str:
    day, month = (found[1], found[3]) if day_first else (found[3], found[1])
    year = found[4] if len(found[4]) == 4 else ("20" if int(found[4]) < 69 else "19") + found[4]
    return f"{year}-{month:0>2}-{day:0>2}{found.string[found.end() :]}"


def absolute(name: str, value: object, zone: tzinfo) -> date | datetime | None:
    """The whole date or the time that the value spells, if it does. A time may lack its offset."""
    text = str(value).strip()
    if not isinstance(value, str | int | float | Decimal) or len(text) > 100:
        return None
    text = folded(text).upper()
    if found := _YEAR_LAST.match(text):
        # Where dates are written with dots, the day comes first.
        if _either_way(found) and found[2] != ".":
            raise InputError("transfer.ambiguous_date", field=name, value=text)
        text = _year_first(found, day_first=int(found[3]) <= 12)
    try:
        read = _from_number(float(text), zone) if _NUMBER.fullmatch(text) else _from_words(text)
    except (ValueError, ArithmeticError):
        return None
    return read if read and read.year in YEARS else None


def _from_number(number: float, zone: tzinfo) -> datetime:
    """A spreadsheet's count of days, or Unix time in seconds or milliseconds."""
    if number < 100_000:
        day_zero = datetime.combine(_SPREADSHEET_DAY_ZERO, datetime.min.time())
        return day_zero + timedelta(seconds=round(number * 86_400))
    return datetime.fromtimestamp(int(number if number < 1e11 else number / 1000), zone)


def _from_words(text: str) -> date | datetime | None:
    try:
        return date.fromisoformat(text) if len(text) <= len("2026-04-15") else datetime.fromisoformat(text)
    except ValueError:
        text = _CHINESE.sub(lambda found: f"{found[1]}-{found[2]}-{found[3]} " if found[1] else "", text)
        text = _HALF_DAY.sub(lambda found: f"{found[2]} {'AM' if found[1] == '上' else 'PM'}", text)
        text = _NAMED_OFFSET.sub("", text)
    # The parser fills what is missing from its default, so two defaults show what was really there.
    one, other = (
        parser.parse(text, default=datetime.fromisoformat(default), tzinfos=_offset)
        for default in ("2000-01-01T00:00", "2004-03-03T01:00")
    )
    if one.date() != other.date():
        return None
    return one if one.hour == other.hour else one.date()


def _offset(name: str | None, seconds: int | None) -> tzinfo | int | None:
    if name and seconds is None:
        raise ValueError(name)  # CST is in both China and Chicago.
    return UTC if seconds == 0 else seconds
