"""A time zone as a calendar file defines it: by yearly rules, the only form that Outlook reads."""

from bisect import bisect_left
from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from icalendar import Timezone, TimezoneDaylight, TimezoneStandard

from assistant.core.dates.rule import WEEKDAYS

_WEEK = 7 * 24 * 3600


class _OffsetChange(NamedTuple):
    at: datetime  # on the clock as it ran before
    before: timedelta
    after: timedelta
    name: str


def definition(zone: ZoneInfo, first_year: int, last_year: int) -> Timezone:
    """The zone in those years. A rule that still holds in the last of them has no end."""
    opening = datetime(first_year, 1, 1, tzinfo=zone)
    offset = opening.utcoffset() or timedelta()
    runs: list[list[_OffsetChange]] = []
    for change in _changes(zone, first_year, last_year):
        run = next((run for run in runs if _continues(run, change)), None)
        if run is None:
            runs.append([change])
        else:
            run.append(change)
    component = Timezone()
    component.add("tzid", zone.key)
    for run in [[_OffsetChange(opening.replace(tzinfo=None), offset, offset, opening.tzname() or "")], *runs]:
        first = run[0]
        part = TimezoneDaylight() if first.after > first.before else TimezoneStandard()
        part.add("dtstart", first.at)
        part.add("tzoffsetfrom", first.before)
        part.add("tzoffsetto", first.after)
        part.add("tzname", first.name)
        if run[1:]:
            # A day to spare, since some readers take this for local time.
            end = run[-1].at.replace(tzinfo=UTC) + timedelta(days=1)
            part.add("rrule", _rule(run) | ({"until": end} if run[-1].at.year < last_year else {}))
        component.add_component(part)
    return component


def _changes(zone: ZoneInfo, first_year: int, last_year: int) -> Iterator[_OffsetChange]:
    def clock(second: int) -> datetime:
        return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=second)).astimezone(zone)

    start, end = (int(datetime(year, 1, 1, tzinfo=zone).timestamp()) for year in (first_year, last_year + 1))
    for low in range(start, end, _WEEK):
        before = clock(low).utcoffset() or timedelta()
        if clock(low + _WEEK).utcoffset() != before:
            week = range(low, low + _WEEK)
            new = clock(low + bisect_left(week, True, key=lambda second: clock(second).utcoffset() != before))
            at = new.astimezone(UTC).replace(tzinfo=None) + before
            yield _OffsetChange(at, before, new.utcoffset() or timedelta(), new.tzname() or "")


def _continues(run: list[_OffsetChange], change: _OffsetChange) -> bool:
    """Whether it comes a year after the run's last, on the same weekday of the same seven days."""
    last, days = run[-1], [each.at.day for each in (*run, change)]
    pattern = (change.at.year - 1, change.at.month, change.at.weekday(), change.at.time(), change[1:])
    is_next = (last.at.year, last.at.month, last.at.weekday(), last.at.time(), last[1:]) == pattern
    return is_next and max(days) - min(days) < 7


def _rule(run: list[_OffsetChange]) -> dict[str, Any]:
    first, days = run[0].at, [change.at.day for change in run]
    rule, weekday = {"freq": "YEARLY", "bymonth": first.month}, WEEKDAYS[first.weekday()]
    if all(c.at.day + 7 > monthrange(c.at.year, c.at.month)[1] for c in run):
        return rule | {"byday": f"-1{weekday}"}
    if (min(days) + 6) // 7 == (max(days) + 6) // 7:
        return rule | {"byday": f"{(min(days) + 6) // 7}{weekday}"}
    return rule | {"byday": weekday, "bymonthday": list(range(min(days), max(days) + 1))}
