"""Checks the dates of an imported memory before anything relies on them."""

import re
from contextlib import suppress
from datetime import date, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from assistant.core.dates.rule import Rule
from assistant.core.dates.schedule import YEARS, Schedule, days_of, moment_in, precision_of, written_time
from assistant.core.errors import InputError
from assistant.core.text import shortened

_VALUE = re.compile(
    r"\d{4}(-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d(:?\d\d){0,2})?)?)?)?", re.ASCII
)
_LONGEST_RULE = 500


def checked_schedule(when: object, until: object, zone: object, repeats: object) -> Schedule:
    """The values as a schedule, unchanged but that a time with no offset is given its zone's."""
    home = _zone(zone)
    start = _value("when", when, home)
    end = None if until is None else _value("until", until, home)
    if end is not None and _ends_before(end, start, home):
        raise InputError("when.ends_before_start", when=start, until=end)
    rule = None if repeats is None else _rule(repeats, start, home)
    return Schedule(start, end, home.key, rule)


def is_iso(text: str) -> bool:
    """Whether the text has the shape of a `when`, be it a real date or not."""
    return _VALUE.fullmatch(text) is not None


def _value(field: str, value: object, zone: ZoneInfo) -> str:
    with suppress(ValueError):
        if isinstance(value, str) and is_iso(value) and int(value[:4]) in YEARS:
            if precision_of(value) != "time":
                date.fromisoformat(f"{value}-01-01"[:10])
                return value
            moment = datetime.fromisoformat(value)
            return value if moment.tzinfo else written_time(moment.replace(tzinfo=zone))
    raise InputError("when.bad_value", field=field, value=_shown(value))


def _zone(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError("when.bad_zone", value=_shown(name)) from None


def _ends_before(end: str, start: str, zone: ZoneInfo) -> bool:
    if precision_of(end) == "time":
        return moment_in(end, zone).timestamp() < moment_in(start, zone).timestamp()
    return days_of(end, zone).last < days_of(start, zone).first


def _rule(text: object, when: str, zone: ZoneInfo) -> str:
    if not isinstance(text, str) or len(text) > _LONGEST_RULE:
        raise InputError("when.bad_rule", value=_shown(text))
    start = moment_in(when, zone)
    text, day = text.removeprefix("RRULE:"), start.date()
    try:
        rule = Rule.parse(text)
        if rule.times and precision_of(when) != "time":
            raise ValueError("a whole day has no times")
        occurs = rule.ever_occurs(day) and any(rule.days(day, day, rule.last_day(start.time(), zone)))
    except ValueError:
        raise InputError("when.bad_rule", value=_shown(text)) from None
    if not occurs:
        raise InputError("when.rule_never_occurs", value=_shown(text))
    return text


def _shown(value: object) -> str:
    return shortened(str(value), 60)
