"""Reads the period that a question asks about."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from assistant.core.dates.lunar import month_of
from assistant.core.dates.schedule import DAY, Period, days_touched, named_zone
from assistant.core.resources import table
from assistant.understand.dates.clock import time_of_day
from assistant.understand.dates.days import Days, days_named, monday_of, with_holiday
from assistant.understand.dates.passage import Passage
from assistant.understand.dates.resolution import days_spanned, resolved
from assistant.understand.dates.rules import Piece
from assistant.understand.dates.slots import CLOCK, PINNING, Lean, levels, without
from assistant.understand.dates.spans import date_phrases, phrases
from assistant.understand.dates.statements import DateMention, mentions

# Open ends are closed, so that a period can always be listed day by day.
_LONG_AGO = date(1900, 1, 1)
_FAR_AHEAD = timedelta(days=365)


@dataclass(frozen=True)
class PeriodReading:
    """A period, and where its words lie in the question."""

    period: Period
    start: int
    end: int


@dataclass(frozen=True)
class DayOfYear:
    """As much of a date as was said."""

    year: int | None
    month: int | None
    day: int | None
    is_lunar: bool


def read_days(text: str, now: datetime, lean: Lean) -> list[PeriodReading]:
    """Each date in words that are known to ask about one. "In three weeks" is a day, not that week."""
    passage, zone, found = Passage(text), named_zone(now), []
    for mention in mentions(passage, date_phrases(passage, is_sure=True), now):
        slots, piece = mention.piece.slots, mention.piece
        if "every" in slots or (slots.keys() <= CLOCK and "hour" not in slots):
            continue
        try:
            days = days_touched(resolved(slots, piece.until, now, lean), zone)
        except (ValueError, OverflowError):
            continue
        found.append(PeriodReading(days, *passage.origin(piece.start, piece.end)))
    return found


def read_hours(text: str) -> tuple[timedelta, timedelta] | None:
    """The stretch of a day, counted from midnight, of "at 3", "2-4pm", "after 5" or 下午."""
    passage = Passage(text)
    for piece in phrases(passage):
        slots = piece.slots
        if "hour" in slots:
            try:
                start = time_of_day(slots)
                last = {"hour": slots["last_hour"]} if "last_hour" in slots else piece.until or {}
                end = time_of_day(last) if "hour" in last else start + timedelta(hours=1)
            except ValueError:
                continue
            if re.search(r"\bafter\b|[以之]?后$", passage.text[max(piece.start - 6, 0) : piece.end + 2]):
                return start, DAY
            if re.search(r"\bbefore\b|[以之]前", passage.text[max(piece.start - 7, 0) : piece.end + 2]):
                return timedelta(), start
            return start, end if end > start else end + DAY / 2
        if "part" in slots:
            first, final = table("data/dates.toml")["parts_of_the_day"][slots["part"]]
            return timedelta(hours=first), timedelta(hours=final)
    return None


def read_day_of_year(text: str, said_at: datetime, past: bool) -> DayOfYear | None:
    """The first date that comes round each year, with its own year only if the words fix one."""
    passage = Passage(text)
    found = mentions(passage, date_phrases(passage, is_sure=True), said_at)
    for mention in sorted(found, key=lambda m: "day" not in m.piece.slots):
        slots = with_holiday(without(mention.piece.slots, CLOCK | {"every"}))
        try:
            days = days_spanned(slots, None, said_at.date(), -1 if past else mention.lean)
        except (ValueError, OverflowError):
            continue
        first, is_lunar = days.first, "lunar" in slots
        year = first.year if slots.keys() & PINNING else None
        if is_lunar:
            return DayOfYear(year and month_of(first).year, slots["month"], slots.get("day"), True)
        is_rough = slots.get("shift", {"day": 1}).keys() <= {"year", "month"}
        month = None if days.precision == "year" else first.month
        return DayOfYear(year, month, first.day if first == days.last and not is_rough else None, False)
    return None


def read_period(question: str, now: datetime) -> PeriodReading | None:
    passage = Passage(question)
    return period_among(passage, date_phrases(passage), now)


def period_among(
    passage: Passage, pieces: list[Piece], now: datetime, lean: Lean = 0
) -> PeriodReading | None:
    """The period of the first piece that names days, with any listed after it: "today and tomorrow"."""
    found: tuple[Period, int, Piece] | None = None
    named = [
        m
        for m in mentions(passage, pieces, now)
        if "every" not in m.piece.slots and not m.piece.slots.keys() <= CLOCK
    ]
    # "Last week, as of 6 May 2023" is about 2023, and "recently" yields to anything more exact.
    dated = [m for m in named if "year" in m.piece.slots or "year" in (m.piece.until or {})]
    for mention in dated or [m for m in named if m.piece.slots.get("only") != "questions"] or named:
        if found and not passage.links("list", found[2], mention.piece):
            break
        try:
            days = _days(replace(mention, lean=mention.lean or lean), now)
        except (ValueError, OverflowError):
            continue
        period = Period(days.first, days.last)
        if found:
            whole = Period(min(found[0].first, period.first), max(found[0].last, period.last))
            found = whole, found[1], mention.piece
        elif bounded := _bounded(passage, mention, period, now.date()):
            return bounded
        else:
            found = period, mention.piece.start, mention.piece
    return found and PeriodReading(found[0], *passage.origin(found[1], found[2].end))


def _days(mention: DateMention, now: datetime) -> Days:
    slots, today = mention.piece.slots, now.date()
    shift = slots.get("shift", {})
    if "within" in slots:
        slots = {"window": shift, "direction": -1 if mention.lean < 0 else 1}
    elif slots.get("only") == "ahead" and mention.lean < 0:
        raise ValueError("a duration")
    elif shift and not levels(slots):
        day = days_touched(resolved(slots, None, now, mention.lean), named_zone(now)).first
        return _around(day, set(shift))
    elif slots.get("edge") == "end" and not slots.keys() & {"year", "year_step", "week_step"}:
        slots = slots | {"edge": "late"}
    return days_spanned(without(slots, {"length"}), mention.piece.until, today, mention.lean)


def _around(day: date, units: set[str]) -> Days:
    """Someone who asks about "two months ago" means that month, not one day of it."""
    if units == {"year"}:
        return days_named({"year_step": 0}, day, 0)
    if units <= {"year", "month"}:
        return days_named({"month_step": 0}, day, 0)
    return (
        Days(monday_of(day), monday_of(day) + 6 * DAY) if units <= {"week", "fortnight"} else Days(day, day)
    )


def _bounded(passage: Passage, mention: DateMention, period: Period, today: date) -> PeriodReading | None:
    """The period of "since March", "after May", "by Friday" or "before 2020"."""
    piece, looks_back = mention.piece, mention.lean < 0
    if piece.until is not None or piece.slots.keys() & {"window", "shift"}:
        return None
    for role, first in (("since", period.first), ("after", period.last + DAY)):
        if words := passage.role(role, piece):
            last = (
                today
                if first <= today and (looks_back or role == "since")
                else max(first, today) + _FAR_AHEAD
            )
            return PeriodReading(Period(first, last), *passage.origin(*words))
    for role, last in (("before", period.first - DAY), ("until", period.last)):
        if words := passage.role(role, piece):
            first = today if today <= last and not looks_back else min(_LONG_AGO, last)
            return PeriodReading(Period(first, last), *passage.origin(*words))
    return None
