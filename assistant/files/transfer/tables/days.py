"""The dates in a table or a chat, and the order in which it writes the day, the month and the year."""

import re
from calendar import monthrange
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from assistant.core.dates.schedule import YEARS
from assistant.files.transfer.statements.words import data, plain

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "dmy", "mdy", "ymd"

_LONGEST = 60
_CLOCK = re.compile(
    r"(?:(?<=\d)t|\b|(?=[上下]午))([上下]午 ?)?(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,:]\d+)?)?"
    r" ?([ap])?(?:\.? ?m\.?)?"
    r"(?: ?(z|utc|gmt|[a-z]{1,3}t)?([+-]\d\d:?\d\d)?)(?: \([^()]*\))?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |\(?(?:星期|周)[一二三四五六日天]\)?")
_NUMBERS = re.compile(r"(\d{1,4})([-/.年月년 ]) ?(\d\d?)(?:[-/.月월 '] ?(\d{4}|\d\d?))?[.日号일]?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d))?")
_RUN_TOGETHER = re.compile(r"(\d\d)(\d\d)((?:20)?\d\d)")
_WITH_A_NAME = (
    re.compile(
        r"(?P<d>\d\d?)(?:st|nd|rd|th)?[-/. ]*(?:de )?(?P<m>[^\W\d]{3,12})[-/.,' ]*(?:de )?(?P<y>\d{4}|\d\d)?"
    ),
    re.compile(r"(?P<m>[a-z]{3,10})[-/. ]*(?P<d>\d\d?)(?:st|nd|rd|th)?(?:[-/., ]+(?P<y>\d{4}|\d\d))?"),
    re.compile(r"(?P<y>\d{4})[-/. ](?P<m>[a-z]{3,10})[-/. ]+(?P<d>\d\d?)"),
)
_SERIAL = re.compile(r"[2-6]\d{4}(?:\.\d+)?")
_UNIX = re.compile(r"(1\d{9})(?:\d{3})?")
_SPREADSHEET_DAY_ZERO = datetime.fromisoformat("1899-12-30")
_UNIX_DAY_ZERO = datetime.fromisoformat("1970-01-01")
_LEAP_YEAR = 2000
_ERAS = {range(100, 150): 1911, range(2540, 2600): -543}  # Taiwan's and Thailand's.
_MOST_COMPARED = 2000


class WrittenDay(NamedTuple):
    readings: dict[str, tuple[int | None, int, int]]
    """Its year, month and day under each order that gives a real date, or under "" if it needs none."""
    clock: time | None = None
    is_utc: bool = False
    has_dots: bool = False
    is_plain: bool = True
    """It is a date whatever its column is called, unlike 12.05 or 46023."""

    def day(self, order: str, latest: date) -> date | None:
        """With no year, it is the last such day up to `latest`."""
        if not (reading := self.readings.get("") or self.readings.get(order)):
            return None
        year, month, day = reading
        year = year or latest.year - ((month, day) > (latest.month, latest.day))
        return date(year, month, day) if day <= monthrange(year, month)[1] else None

    @property
    def lacks_year(self) -> bool:
        return next(iter(self.readings.values()))[0] is None


@lru_cache(maxsize=4096)
def day_of(cell: str) -> WrittenDay | None:
    if len(cell) > _LONGEST:
        return None
    text = _WEEKDAY.sub("", plain(cell)).strip()
    clock, is_utc = None, False
    if found := _CLOCK.search(text):
        text, clock = text[: found.start()].removesuffix("at ").strip(" ,/-"), _clock(found)
        is_utc = found[7] in ("+0000", "+00:00") or (found[6] in ("z", "utc", "gmt") and not found[7])
    written = _date(text)
    return written and written._replace(clock=written.clock or clock, is_utc=is_utc or written.is_utc)


def clock_of(cell: str) -> time | None:
    found = _CLOCK.fullmatch(plain(cell))
    return found and _clock(found)


def _clock(found: re.Match[str]) -> time | None:
    hour = int(found[2])
    if (found[1] or found[5]) and hour <= 12:
        hour = hour % 12 + 12 * (found[5] == "p" or "下" in (found[1] or ""))
    return time(hour, int(found[3]), int(found[4] or 0)) if hour < 24 else None


def _date(text: str) -> WrittenDay | None:
    if found := _NUMBERS.fullmatch(text):
        first, mark, second, third = found.groups()
        if third and (len(first) > 2 or mark == "年"):
            return _real({"": (first, second, third)})
        if mark == "月":
            return _real({"": (None, first, second)})
        readings = {DAY_FIRST: (third, second, first), MONTH_FIRST: (third, first, second)}
        if third and len(first) == len(third) == 2:
            readings[YEAR_FIRST] = (first, second, third)
        written = _real(readings) if not third or len(third) > 1 else None
        return written and written._replace(has_dots=mark == ".", is_plain=bool(third) and mark != " ")
    if (found := _COMPACT.fullmatch(text)) and (written := _real({"": (found[1], found[2], found[3])})):
        return written._replace(clock=clock_of(":".join(found.groups("")[3:])))
    if found := _RUN_TOGETHER.fullmatch(text):
        written = _date("/".join(found.groups()))
        return written and written._replace(is_plain=False)
    if found := next(filter(None, (form.fullmatch(text) for form in _WITH_A_NAME)), None):
        month = _months().get(found["m"][:4]) or _months().get(found["m"][:3])
        return _real({"": (found["y"], month, found["d"])}) if month else None
    if found := _UNIX.fullmatch(text):
        moment = _UNIX_DAY_ZERO + timedelta(seconds=int(found[1]))
    elif _SERIAL.fullmatch(text):
        moment = _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(float(text) * 86_400))
    else:
        return None
    return WrittenDay(
        {"": (moment.year, moment.month, moment.day)}, moment.time(), bool(found), is_plain=False
    )


def _real(readings: dict[str, tuple[str | None, str, str]]) -> WrittenDay | None:
    real: dict[str, tuple[int | None, int, int]] = {}
    for order, (written, month, day) in readings.items():
        year = int(written) if written else None
        if year is not None and len(written or "") <= 2:
            year += 2000 if year < 69 else 1900
        elif year is not None:
            year += next((offset for years, offset in _ERAS.items() if year in years), 0)
        with suppress(ValueError):
            if date(_LEAP_YEAR if year is None else year, int(month), int(day)).year in YEARS:
                real[order] = (year, int(month), int(day))
    return WrittenDay(real) if real else None


@cache
def _months() -> dict[str, str]:
    return {name: str(n) for n, names in enumerate(data()["calendar"]["months"], 1) for name in names.split()}


class PossibleOrders:
    """The orders in which all of a table's dates are real, and what the dates look like under each."""

    def __init__(self, today: date) -> None:
        self._today = today
        self.possible = [DAY_FIRST, MONTH_FIRST, YEAR_FIRST]
        self.has_dots = self.lacks_year = False
        self._sequence: list[WrittenDay] = []

    def see(self, written: WrittenDay, is_in_sequence: bool) -> None:
        self.lacks_year |= is_in_sequence and written.lacks_year
        if "" in written.readings:
            return
        self.has_dots |= written.has_dots
        self.possible = [order for order in self.possible if order in written.readings]
        is_new = not self._sequence or self._sequence[-1].readings != written.readings
        if is_in_sequence and is_new and len(self._sequence) < _MOST_COMPARED:
            self._sequence.append(written)

    def days(self, order: str) -> list[date]:
        return [day for written in self._sequence if (day := written.day(order, self._today))]

    def span(self, order: str) -> int:
        days = self.days(order)
        return (max(days) - min(days)).days if days else 0

    def open(self) -> list[str]:
        """Those that differ. A year of two digits comes last, unless that scatters the rows over years."""
        usual = [order for order in self.possible if order != YEAR_FIRST]
        if YEAR_FIRST in self.possible and all(
            self.span(order) > 366 + 2 * self.span(YEAR_FIRST) for order in usual
        ):
            return [YEAR_FIRST]
        return usual[:1] if usual[1:] and self.days(usual[0]) == self.days(usual[1]) else usual

    def likely(self, payees: int) -> str | None:
        """The order in which alone the days are past, in sequence, or one month of varied payments."""
        both = {order: self.days(order) for order in (DAY_FIRST, MONTH_FIRST)}
        past = _only(order for order, days in both.items() if max(days) <= self._today + timedelta(days=1))
        in_sequence = _only(
            order for order, days in both.items() if len({a < b for a, b in pairwise(days)}) < 2
        )
        is_varied = payees >= 5 and len({*both[DAY_FIRST]}) >= 3
        in_a_month = _only(order for order in both if is_varied and self.span(order) < 31)
        return _only({*filter(None, [past, in_sequence, in_a_month])})


def _only(orders: Iterable[str]) -> str | None:
    found = list(orders)
    return found[0] if len(found) == 1 else None
