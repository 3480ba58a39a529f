"""A calendar's times and rules, restated in the zones and rules that the record has."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import cast
from zoneinfo import ZoneInfo, available_timezones

from icalendar import Timezone, vDuration
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from assistant.core.catalogue import Phrase
from assistant.core.dates.rule import WEEKDAYS, Rule
from assistant.core.dates.schedule import YEARS, named_zone
from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.files.transfer.sources.content_lines import Line


class Zones:
    """The zones of one calendar. `caveats` gathers what had to be assumed."""

    def __init__(self, home: ZoneInfo) -> None:
        self.home = home
        self.is_home_stated = False
        self.caveats: dict[str, Phrase] = {}
        self._defined: dict[str, tzinfo] = {}
        self._matched: dict[tuple[str, int], ZoneInfo | None] = {}

    def state_home(self, name: str) -> None:
        if zone := _named(name.strip()):
            self.home, self.is_home_stated = zone, True

    def define(self, name: str, source: list[str]) -> None:
        if _named(name) is None:
            with suppress(Exception):  # The library fails in many ways; the events then say what they lack.
                written = "\r\n".join(["BEGIN:VTIMEZONE", *source, "END:VTIMEZONE", ""])
                self._defined[name] = Timezone.from_ical(written).to_tz(lookup_tzid=False)  # type: ignore[attr-defined]

    def moment(self, line: Line, written: str | None = None, floating: tzinfo | None = None) -> date:
        """A day, or a time with its zone."""
        text = re.sub(r"[-:\s]", "", line.raw if written is None else written).upper()
        try:
            read = date.fromisoformat(text) if len(text) <= len("20260415") else datetime.fromisoformat(text)
        except ValueError:
            read = date.min
        if read.year not in YEARS:
            raise InputError("transfer.bad_time", field=line.name, value=shortened(line.raw, 60))
        if not isinstance(read, datetime) or read.tzinfo:
            return read
        name = line.parameters.get("TZID")
        return self._in_zone(read, name) if name else read.replace(tzinfo=floating or self.home)

    def placed(self, start: datetime, repeats: bool) -> datetime:
        """UTC is only how a time was written down, but a rule that is stated in it follows it."""
        if start.tzinfo is UTC:
            return start.astimezone(ZoneInfo("UTC") if repeats and not self.is_home_stated else self.home)
        return start

    def _in_zone(self, clock: datetime, name: str) -> datetime:
        if (name, clock.year) not in self._matched:
            defined = self._defined.get(name)
            self._matched[name, clock.year] = (
                _alike(defined, clock.year, [_resembled(name), self.home])
                if defined
                else _named(name) or _resembled(name)
            )
        if zone := self._matched[name, clock.year]:
            return clock.replace(tzinfo=zone)
        if name in self._defined:
            moment = clock.replace(tzinfo=self._defined[name])
            self.caveats[name] = Phrase(
                "transfer.zone_fixed", zone=shortened(name, 60), offset=f"{moment:%z}"
            )
            return moment.astimezone(named_zone(moment))
        self.caveats[name] = Phrase("transfer.zone_unknown", zone=shortened(name, 60), home=self.home.key)
        return clock.replace(tzinfo=self.home)


def duration(text: str) -> timedelta:
    try:
        return cast(timedelta, vDuration.from_ical(text.strip().upper()))  # type: ignore[no-untyped-call]
    except (ValueError, OverflowError):
        raise InputError("transfer.bad_time", field="DURATION", value=shortened(text, 60)) from None


def rule_of(written: str, start: date, later: int = 0) -> str:
    """The record's rule for the same days, or those so many `later`. Raises ValueError if it has none."""
    parts = dict(part.split("=") for part in written.upper().replace(" ", "").split(";") if part)
    units = {"BYHOUR": "hour", "BYMINUTE": "minute", "BYSECOND": "second"}
    own = {name: str(getattr(start, unit, 0)) for name, unit in units.items()}
    if parts.get("FREQ") == "HOURLY" and (hours := int(parts.pop("INTERVAL", 1))) > 0 and 24 % hours == 0:
        listed = {int(hour) for hour in parts.get("BYHOUR", "").split(",") if hour} or range(24)
        kept = (hour for hour in listed if (hour - int(own["BYHOUR"])) % hours == 0)
        parts |= {"FREQ": "DAILY", "BYHOUR": ",".join(map(str, kept))}
    if "," in parts.get("BYHOUR", "") + parts.get("BYMINUTE", ""):
        parts = {name: own.pop(name) for name in ("BYHOUR", "BYMINUTE")} | parts
    if any(int(parts.pop(name, value)) != int(value) for name, value in own.items()):
        raise ValueError(written)
    if parts.get("UNTIL", "") >= str(YEARS[-1]):  # Outlook's "for ever" is the year 4500.
        del parts["UNTIL"]
    rule = _delayed(Rule.parse(";".join(f"{name}={value}" for name, value in parts.items())), later)
    stated = rule.by.get("BYMONTHDAY") or [str(start.day)]
    spelled = rule.spelled_out(start).by
    # Our rules fall on the last day of a month that is too short. A calendar's skip that month.
    if not (rule.is_lunar or rule.times) and spelled.get("BYMONTHDAY", stated) != stated:
        positions = [str(position) for position in range(1, len(stated) + 1)]
        rule = replace(rule, by=spelled | {"BYMONTHDAY": stated, "BYSETPOS": positions})
    return str(rule)


def _delayed(rule: Rule, days: int) -> Rule:
    """A to-do's rule gives the days on which it starts, and ours those on which it is due."""
    if not days:
        return rule

    def weekday(name: str) -> str:
        return WEEKDAYS[(WEEKDAYS.index(name) + days) % 7]

    if rule.until:
        rule = replace(rule, until=f"{date.fromisoformat(rule.until[:8]) + timedelta(days):%Y%m%d}T235959")
    if rule.frequency in ("DAILY", "WEEKLY") and {*rule.by} == {"BYDAY"}:
        week_start = weekday(rule.week_start) if rule.interval > 1 else rule.week_start
        return replace(rule, by={"BYDAY": [*map(weekday, rule.by["BYDAY"])]}, week_start=week_start)
    of_month = [int(day) for day in rule.by.get("BYMONTHDAY", ())]
    if rule.by.keys() - {"BYMONTH", "BYMONTHDAY"} or not all(0 < day <= 28 - days for day in of_month):
        raise ValueError(rule)
    later = {"BYMONTHDAY": [str(day + days) for day in of_month]} if of_month else {}
    return replace(rule, by=rule.by | later)


@cache
def _names() -> dict[str, str]:
    return {re.sub(r"[\W_]", "", name).lower(): name for name in sorted(available_timezones())}


def _named(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(WINDOWS_TO_OLSON.get(name, name))
    except (KeyError, ValueError, OSError):
        return None


def _resembled(name: str) -> ZoneInfo | None:
    """As in `Europe_Berlin`, `/mozilla.org/20070129_1/America/Argentina/Salta` and `GMT+08:00`."""
    if offset := re.fullmatch(r"(?:GMT|UTC)([+-]\d\d?)(?::?00)?", name):
        return _named(f"Etc/GMT{-int(offset[1]):+d}")
    endings = (re.sub(r"[\W_]", "", "".join(name.split("/")[-parts:])).lower() for parts in (3, 2))
    return next((ZoneInfo(_names()[bare]) for bare in endings if bare in _names() and bare.isalpha()), None)


def _alike(defined: tzinfo, year: int, likely: list[ZoneInfo | None]) -> ZoneInfo | None:
    """A zone whose clocks agree with a calendar's own all that year or, if likely, its second half."""
    noons = [datetime.combine(date(year, 1, 1), time(12)) + timedelta(weeks=week) for week in range(53)]
    try:
        offsets = [(noon, noon.replace(tzinfo=defined).utcoffset()) for noon in noons]
    except (ValueError, OverflowError):
        return None
    # A definition often starts at the first change of the clocks that its events need.
    for zone in filter(None, likely):
        if all(zone.utcoffset(noon) == offset for noon, offset in offsets[26:]):
            return zone
    for zone in filter(None, map(_named, (*WINDOWS_TO_OLSON.values(), *_names().values()))):
        if all(zone.utcoffset(noon) == offset for noon, offset in offsets):
            return zone
    return None
