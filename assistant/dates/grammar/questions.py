"""Reads the period that a question asks about."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from assistant.dates.grammar.days import Days, days_named, monday_of
from assistant.dates.grammar.passage import Passage
from assistant.dates.grammar.resolution import days_spanned, resolved
from assistant.dates.grammar.rules import Piece
from assistant.dates.grammar.slots import CLOCK, Lean, levels, without
from assistant.dates.grammar.spans import is_date, phrases
from assistant.dates.grammar.statements import Mention, mentions
from assistant.dates.schedule import DAY, Period, days_touched, named_zone

# Open ends are closed, so that a period can always be listed day by day.
_LONG_AGO = date(1900, 1, 1)
_FAR_AHEAD = timedelta(days=365)


@dataclass(frozen=True)
class PeriodReading:
    """A period, and where its words lie in the question."""

    period: Period
    start: int
    end: int


def read_period(question: str, now: datetime) -> PeriodReading | None:
    passage = Passage(question)
    return period_among(passage, [piece for piece in phrases(passage) if is_date(piece)], now)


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
            period = _period(Mention(mention.piece, mention.lean or lean), now)
        except (ValueError, OverflowError):
            continue
        if found:
            whole = Period(min(found[0].first, period.first), max(found[0].last, period.last))
            found = whole, found[1], mention.piece
        elif bounded := _bounded(passage, mention, period, now.date()):
            return bounded
        else:
            found = period, mention.piece.start, mention.piece
    return found and PeriodReading(found[0], *passage.origin(found[1], found[2].end))


def _period(mention: Mention, now: datetime) -> Period:
    slots, today = mention.piece.slots, now.date()
    shift = slots.get("shift", {})
    if "within" in slots:
        slots = {"window": shift, "direction": -1 if mention.lean < 0 else 1}
    elif slots.get("only") == "ahead" and mention.lean < 0:
        raise ValueError("a duration")
    elif shift and not levels(slots):
        day = days_touched(resolved(slots, None, now, mention.lean), named_zone(now)).first
        return _plain(_around(day, set(shift)))
    elif slots.get("edge") == "end" and not slots.keys() & {"year", "year_step", "week_step"}:
        slots = slots | {"edge": "late"}
    return _plain(days_spanned(without(slots, {"length"}), mention.piece.until, today, mention.lean))


def _around(day: date, units: set[str]) -> Days:
    """Someone who asks about "two months ago" means that month, not one day of it."""
    if units == {"year"}:
        return days_named({"year_step": 0}, day, 0)
    if units <= {"year", "month"}:
        return days_named({"month_step": 0}, day, 0)
    return (
        Days(monday_of(day), monday_of(day) + 6 * DAY) if units <= {"week", "fortnight"} else Days(day, day)
    )


def _plain(days: Days) -> Period:
    return Period(days.first, days.last)


def _bounded(passage: Passage, mention: Mention, period: Period, today: date) -> PeriodReading | None:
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
