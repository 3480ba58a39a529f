"""Lengths of time: how far a plan moves, and how long before it a reminder rings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from assistant.core.catalogue import Language, say
from assistant.core.dates.recurrence import moved, starting
from assistant.core.dates.schedule import Schedule, moment_in, precision
from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.understand.dates.days import shifted
from assistant.understand.dates.passage import Mark, Passage
from assistant.understand.dates.slots import Amount

_DAY = 24 * 60
_MINUTES = {"year": 365 * _DAY, "month": 30 * _DAY, "fortnight": 14 * _DAY, "week": 7 * _DAY, "day": _DAY}
_MINUTES |= {"workday": _DAY, "hour": 60, "minute": 1, "second": 0}
_FEW_WORDS = 30
_MANY_DAYS = 60
_LONGEST_NOTICE = 366 * _DAY


@dataclass(frozen=True)
class Duration:
    """A length of time, and where its words lie in the text."""

    amount: Amount
    direction: int
    start: int
    end: int

    @property
    def minutes(self) -> int:
        return round(sum(_MINUTES[unit] * count for unit, count in self.amount.items()))

    def after(self, moment: datetime) -> datetime:
        """Days keep the time on the clock, and hours pass whatever the clocks do."""
        days = {unit: count for unit, count in self.amount.items() if _MINUTES[unit] >= _DAY}
        rest = replace(self, amount={unit: self.amount[unit] for unit in self.amount.keys() - days})
        start = datetime.combine(shifted(moment.date(), days, self.direction), moment.timetz())
        passed = timedelta(minutes=self.direction * rest.minutes)
        return (start.astimezone(UTC) + passed).astimezone(moment.tzinfo) if passed else start


def read_shift(text: str, direction: int = 1) -> Duration | None:
    """How far the words move a plan: "put back a week", "an hour earlier", 推迟两天.

    A length with nothing else, such as "by two days", goes in the given direction.
    """
    passage = _spoken(text)
    ways = (("earlier", -1), ("bare_length", direction), ("later", 1))
    return next((found for name, way in ways for found in _found(passage, name, way)), None)


def read_duration(text: str) -> Duration | None:
    """The first length of time in the words, whatever it is for."""
    return next(_found(_spoken(text), "any", 1), None)


def read_notice(text: str) -> Duration | None:
    """The "three days before" or 提前半小时 of a request to be reminded."""
    return next(_found(Passage(text), "notice", -1), None)


def parse_notice(text: str) -> tuple[int, ...]:
    """Minutes, from "3 days", "1h, 10m" or 提前半小时. "none" gives none. Raises InputError."""
    passage = Passage(text)
    if passage.says("no_notice"):
        return ()
    if passage.says("on_time"):
        return (0,)
    listed = re.split(r"[,，、;]|和| and (?!a half)", f"{text} min" if text.strip().isdecimal() else text)
    found = [read_notice(words) or read_duration(words) for words in listed if words.strip()]
    minutes = [each.minutes for each in found if each and each.minutes <= _LONGEST_NOTICE]
    if not found or len(minutes) < len(found) or re.search(r"(?<!\w)-\d|\d{4}", text):
        raise InputError("when.bad_notice", text=shortened(text, 60))
    return tuple(sorted(set(minutes), reverse=True))


def describe_notice(minutes: tuple[int, ...], lang: Language) -> str:
    """ "3 days before, 30 minutes before"."""

    def worded(count: int) -> str:
        unit = next(unit for unit in ("week", "day", "hour", "minute") if count % _MINUTES[unit] == 0)
        length = describe_count(count // _MINUTES[unit], unit, lang)
        return say(lang, "when.notice", length=length) if count else say(lang, "when.on_time")

    return say(lang, "when.comma").join(map(worded, minutes))


def describe_count(count: int, unit: str, lang: Language) -> str:
    return say(lang, f"when.one_{unit}" if count == 1 else f"when.{unit}s_count", count=count)


def describe_distance(first: date, last: date, lang: Language, unit: str | None = None) -> str:
    """ "51 days", and also in the unit asked for or, when that is many days, in months and years."""
    days, apart = (last - first).days, relativedelta(last, first)
    counts = {"year": apart.years, "month": apart.months, "day": apart.days * (not apart.years)}
    if unit == "week":
        counts = {"week": days // 7, "day": days % 7}
    elif unit == "month":
        counts = {"month": apart.years * 12 + apart.months, "day": apart.days}
    elif unit is None and days < _MANY_DAYS:
        counts = {}
    plain = describe_count(days, "day", lang)
    other = say(lang, "when.space").join(describe_count(n, name, lang) for name, n in counts.items() if n)
    return plain if other in ("", plain) else say(lang, "when.also", first=plain, second=other)


def postponed(schedule: Schedule, by: Duration) -> Schedule:
    """The whole of a schedule moved, its rule aside. One with no time of day moves by whole days."""
    home = ZoneInfo(schedule.zone)
    start = moment_in(schedule.when, home)
    if precision(schedule) != "time":
        return schedule if by.minutes < _DAY else moved(schedule, by.after(start).date())
    return starting(schedule, by.after(start))


def _spoken(text: str) -> Passage:
    """A few words are a length and little else, so their short forms and slips are read."""
    return Passage(text, [Mark(0, len(text))] if len(text) <= _FEW_WORDS else [])


def _found(passage: Passage, name: str, direction: int) -> Iterator[Duration]:
    for slots, start, end in passage.search(name):
        yield Duration(slots.get("shift") or {"day": 1.0}, direction, *passage.origin(start, end))
