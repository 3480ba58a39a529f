"""When something happens, in the form that is stored, and runs of whole days."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Literal, Self
from zoneinfo import ZoneInfo

Precision = Literal["year", "month", "day", "time"]

YEARS = range(1000, 3000)
DAY = timedelta(days=1)

_PRECISIONS: dict[int, Precision] = {4: "year", 7: "month", 10: "day"}
# The Etc/GMT zones cover whole hours only.
_OFF_THE_HOUR = (
    "Asia/Kolkata",
    "Asia/Kathmandu",
    "Asia/Tehran",
    "Asia/Kabul",
    "Asia/Yangon",
    "Australia/Darwin",
    "Australia/Adelaide",
    "America/St_Johns",
)


@dataclass(frozen=True)
class Schedule:
    """`when` and `until` are a year, a month, a day or a time with its offset; `repeats` is an RRULE."""

    when: str
    until: str | None
    zone: str
    repeats: str | None


@dataclass(frozen=True)
class Period:
    """Whole days, both ends included."""

    first: date
    last: date

    @classmethod
    def of_months(cls, year: int, month: int, count: int = 1) -> Self:
        """`count` months from the given one on. Month 0 is the December before, 13 the January after."""
        first_year, first = divmod(year * 12 + month - 1, 12)
        last_year, last = divmod(year * 12 + month + count - 2, 12)
        last_day = date(last_year, last + 1, monthrange(last_year, last + 1)[1])
        return cls(date(first_year, first + 1, 1), last_day)

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def days(self) -> Iterator[date]:
        return (self.first + timedelta(days=n) for n in range((self.last - self.first).days + 1))

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last


def precision(schedule: Schedule) -> Precision:
    return precision_of(schedule.when)


def precision_of(value: str) -> Precision:
    return _PRECISIONS.get(len(value), "time")


def written(day: date, exactness: Precision) -> str:
    """The year, month or day that holds `day`, as a value of `when`."""
    return day.isoformat()[: {"year": 4, "month": 7}.get(exactness, 10)]


def written_time(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


def moment_in(value: str, zone: tzinfo) -> datetime:
    """The instant at which a value of `when` or `until` begins, on the clocks of `zone`."""
    if precision_of(value) == "time":
        stated = datetime.fromisoformat(value)
        # A time that the clocks skip stays as it was said, since a rule may repeat it on other days.
        on_the_clock = stated.replace(tzinfo=zone)
        return on_the_clock if on_the_clock.utcoffset() == stated.utcoffset() else stated.astimezone(zone)
    return datetime.combine(days_of(value, zone).first, time.min, zone)


def days_of(value: str, zone: tzinfo) -> Period:
    """The days that a value of `when` or `until` covers in `zone`."""
    match precision_of(value):
        case "year":
            return Period.of_months(int(value), 1, 12)
        case "month":
            return Period.of_months(int(value[:4]), int(value[5:]))
        case "day":
            day = date.fromisoformat(value)
        case "time":
            day = moment_in(value, zone).date()
    return Period(day, day)


def days_touched(schedule: Schedule, zone: tzinfo) -> Period:
    """The days in `zone` of the schedule's first occurrence."""
    start = days_of(schedule.when, zone)
    if schedule.until is None:
        return start
    last = days_of(schedule.until, zone).last
    if precision_of(schedule.until) == "time" and moment_in(schedule.until, zone).time() == time.min:
        last -= DAY
    return Period(start.first, max(start.first, last))


def starts_at(schedule: Schedule, zone: ZoneInfo) -> datetime:
    """A key that sorts schedules by their start; whole days start at the reader's midnight."""
    return moment_in(schedule.when, zone)


def is_over(schedule: Schedule, now: datetime) -> bool:
    """Whether its first occurrence has ended. A whole day lasts until the reader's midnight."""
    end, zone = schedule.until or schedule.when, named_zone(now)
    return moment_in(end, zone) < now if precision_of(end) == "time" else days_of(end, zone).last < now.date()


def named_zone(moment: datetime) -> ZoneInfo:
    """The moment's own zone or, if it has only an offset, a zone with that offset."""
    if isinstance(moment.tzinfo, ZoneInfo) and moment.tzinfo.key:
        return moment.tzinfo
    offset = moment.utcoffset() or timedelta()
    hours, rest = divmod(offset, timedelta(hours=1))
    if not rest and hours and -12 <= hours <= 14:
        return ZoneInfo(f"Etc/GMT{-hours:+d}")
    fitting = (zone for zone in map(ZoneInfo, _OFF_THE_HOUR) if moment.astimezone(zone).utcoffset() == offset)
    return next(fitting, ZoneInfo("UTC"))
