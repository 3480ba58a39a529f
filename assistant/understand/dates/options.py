"""Dates given on their own: in an option, a tool's argument or a cell of a table."""

import re
from dataclasses import replace
from datetime import datetime

from assistant.core.dates.schedule import (
    Period,
    Schedule,
    days_touched,
    moment_in,
    named_zone,
    precision_of,
    written_time,
)
from assistant.core.dates.validation import checked_schedule, is_iso
from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.understand.dates.passage import Mark, Passage
from assistant.understand.dates.questions import period_among
from assistant.understand.dates.rules import Piece
from assistant.understand.dates.slots import CLOCK
from assistant.understand.dates.spans import date_phrases, dates, trusted
from assistant.understand.dates.statements import best_schedule

_LONGEST_PHRASE = 200
_NOW = ("now", "right now", "现在")


def parse_schedule(text: str, now: datetime, is_task: bool = False) -> Schedule:
    """An ISO date or span, or any phrase. Raises InputError if that is no date."""
    passage = Passage(text)
    if schedule := literal(passage, text, now):
        return schedule
    passage = wholly_marked(text, is_task) or Passage(text, is_task=is_task)
    pieces = dates(passage, trusted(passage))
    if schedule := best_schedule(
        passage, pieces, now, lean=1 if any("every" in p.slots for p in pieces) else 0
    ):
        return schedule
    raise _refusal(text, pieces)


def parse_period(text: str, now: datetime, past: bool = False) -> Period:
    """The days of an ISO date or span, or of a phrase. With `past`, "Monday" is the last, not the next."""
    passage = Passage(text)
    if schedule := literal(passage, text, now):
        return days_touched(schedule, named_zone(now))
    pieces = date_phrases(passage, is_sure=True)
    if reading := period_among(passage, pieces, now, lean=-1 if past else 0):
        return reading.period
    raise _refusal(text, pieces)


def literal(passage: Passage, text: str, now: datetime) -> Schedule | None:
    zone, plain = named_zone(now), passage.text.strip()
    if means_now(plain):
        return Schedule(written_time(now.astimezone(zone)), None, zone.key, None)
    plain = re.sub(r"^(\d{4})[-/.](\d\d?)$", lambda found: f"{found[1]}-{found[2]:0>2}", plain)
    values = [value.upper() for value in re.split(r" ?(?:/|\.\.|~|到|至) ?| to | - ", plain, maxsplit=1)]
    # ISO would read the end of "2026-04-15 9:00-10:00" as an offset.
    if not all(map(is_iso, values)) or re.fullmatch(r"\S+ \d\d?:\d\d-\d\d?:\d\d", plain):
        return None
    try:
        checked = checked_schedule(values[0], values[1] if len(values) > 1 else None, zone.key, None)
    except InputError as error:
        key = "when.backwards" if error.phrase.key == "when.ends_before_start" else "when.no_such_date"
        raise InputError(key, text=shortened(text, 60)) from None

    def local(value: str) -> str:
        return written_time(moment_in(value, zone)) if precision_of(value) == "time" else value

    until = local(checked.until) if checked.until and checked.until != checked.when else None
    return replace(checked, when=local(checked.when), until=until)


def means_now(text: str) -> bool:
    return text.strip().lower() in _NOW


def wholly_marked(text: str, is_task: bool = False) -> Passage | None:
    """The words marked as a date, if there is nothing else in them."""
    if len(text) > _LONGEST_PHRASE:
        return None
    passage = Passage(text, [Mark(0, len(text))], is_task)
    is_whole = passage.marks and not passage.unread(passage.marks[0], passage.marked_pieces)
    return passage if is_whole else None


def _refusal(text: str, pieces: list[Piece]) -> InputError:
    has_numbers = any(piece.slots.keys() & (CLOCK | {"day", "month", "left"}) for piece in pieces)
    return InputError("when.no_such_date" if has_numbers else "when.no_date", text=shortened(text, 60))
