"""The date of what the user tells: the parser says what each phrase is for, and the grammar what it means."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from assistant.core.catalogue import Language, say
from assistant.core.dates import Schedule, describe_day, starts_at
from assistant.core.dates.schedule import days_touched, named_zone, precision
from assistant.understand import templates
from assistant.understand.dates.clock import HALF_DAY, is_open
from assistant.understand.dates.options import literal, parse_schedule
from assistant.understand.dates.passage import Mark, Passage
from assistant.understand.dates.rules import Piece
from assistant.understand.dates.slots import CLOCK, PINNING, Slots, without
from assistant.understand.dates.spans import dates, phrases
from assistant.understand.dates.statements import Dated, dated, names_today, weightiest
from assistant.understand.labelled import Labelled
from assistant.understand.labels import TELLING

Occasions = Callable[[str], date | None]
"""The next day of "mum's birthday", if it is known."""

# A day and month are in doubt if they were put this far off, since the other year is so much nearer.
_FAR = timedelta(days=270)
# People keep these hours both in the morning and in the evening.
_EITHER_HALF = range(6, 9)
_CONTEXT = 200
_MAYBE, _SURE = 0.3, 0.8


@dataclass(frozen=True)
class Purposes:
    """What the parser made of a text."""

    marks: Sequence[Mark]
    is_plan: bool
    """It tells of an event or a task, and so is likely to have a date even where none is marked."""
    is_task: bool
    is_surely_past: bool

    @classmethod
    def of(cls, parts: Sequence[Labelled]) -> Self:
        telling = (part for part in parts if part.operation in TELLING)  # A question's dates are no plan.
        spans = [span.shifted(part.offset) for part in telling for span in part.tagged("when", "past")]
        is_plan = any(
            part.chance_of(("event", "todo")) > _MAYBE or part.operation not in TELLING for part in parts
        )
        # A medicine's hours and a deadline must not be missed, however like a habit or a fact they read.
        is_plan |= any(part.tagged("medicine") or templates.find("cues.is_due", part.text) for part in parts)
        return cls(
            [Mark(span.start, span.end, -1 if span.tag == "past" else 1) for span in spans],
            is_plan,
            is_task=all(part.operation == "todo" for part in parts),
            is_surely_past=not is_plan and all(s.confidence >= _SURE for s in spans if s.tag == "past"),
        )


@dataclass(frozen=True)
class Told:
    """A statement's date, and what its teller should hear about how it was read."""

    schedule: Schedule | None
    is_past: bool = False
    """The parser took it for the day of something that has happened."""
    is_task: bool = False
    unread: tuple[str, ...] = ()
    not_kept: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    def warnings(self, lang: Language) -> list[str]:
        lines = [say(lang, "when.unread", words=words) for words in self.unread]
        lines += [say(lang, "when.not_kept", words=words) for words in self.not_kept]
        if self.schedule:
            start = starts_at(self.schedule, ZoneInfo(self.schedule.zone))
            values = {"year": start.year, "day": describe_day(start.date(), lang)}
            values |= {"time": f"{start:%H:%M}", "other": f"{start + HALF_DAY:%H:%M}"}
            lines += [say(lang, f"when.doubt_{doubt}", **values) for doubt in self.doubts]
        return lines


def read_told(
    text: str,
    said_at: datetime,
    purposes: Purposes | None,
    is_task: bool = False,
    occasions: Occasions = lambda _: None,
) -> Told:
    """With no purposes, or none marked in a plan, every phrase that the grammar finds is a candidate."""
    marks, is_task = purposes.marks if purposes else (), is_task or bool(purposes and purposes.is_task)
    passage = Passage(text, marks, is_task)
    pieces = [_with_occasion(piece, occasions) for piece in phrases(passage)]
    if is_task and marks:  # In "remind me tomorrow to cancel the 3pm meeting", the hour is the meeting's.
        pieces = [piece for piece in pieces if passage.mark_of(piece) or not piece.slots.keys() <= CLOCK]
    pieces = dates(passage, pieces)
    found = dated(passage, pieces, said_at, lean=1 if is_task else 0)
    if marked := [each for each in found if passage.mark_of(each[0].piece)]:
        # In a plain fact, a time with no day is when something usually happens.
        is_fact = purposes and not (purposes.is_plan or is_task)
        found = [
            (m, each) for m, each in marked if not (is_fact and m.lean > 0 and m.piece.slots.keys() <= CLOCK)
        ]
    elif purposes and not (purposes.is_plan or is_task):
        # No habit, size or opening hour is "yesterday" or "3 May", whatever the parser has overlooked.
        found = [each for each in found if _is_one_known_day(each[0].piece.slots)]

    def words(start: int, end: int) -> str:
        return text[slice(*passage.origin(start, end))]

    unread = tuple(dict.fromkeys(words(*each) for each in _unread(passage, pieces, found)))
    if not found:
        return Told(None, is_task=is_task, unread=unread)
    best = mention, schedule = weightiest(passage, found, said_at)
    piece, mark = mention.piece, passage.mark_of(mention.piece)
    doubts = tuple(_doubts(best, said_at))
    if "year" in doubts and mention.lean < 0 and not (purposes and purposes.is_surely_past):
        ahead = replace(piece, slots=piece.slots | {"lean": 1})
        schedule = next((each for _, each in dated(passage, [ahead], said_at)), schedule)
        mark = None
    others = (
        m.piece for m, each in found if m is not mention and _is_lost(passage, (m, each), best, said_at)
    )
    not_kept = tuple(words(other.start, other.end) for other in others)
    return Told(schedule, bool(mark and mark.lean < 0), is_task, unread, not_kept, doubts)


def read_given(words: str, text: str, now: datetime, is_task: bool) -> Told:
    """Likewise for a date that is given apart from its text. Raises InputError if the words are no date."""
    schedule = parse_schedule(words, now, is_task)
    if literal(Passage(words), words, now):
        return Told(schedule)
    # A task's own words say whether "at 7" is for breakfast or for dinner.
    whole = f"{text[:_CONTEXT]} {words}" if is_task else words
    mark = Mark(len(whole) - len(words), len(whole), 1 if is_task else 0)
    told = read_told(whole, now, Purposes([mark], True, is_task, is_surely_past=True))
    return told if told.schedule and (is_task or told.schedule == schedule) else Told(schedule)


def _with_occasion(piece: Piece, occasions: Occasions) -> Piece:
    if "occasion" not in piece.slots or not (day := occasions(piece.slots["occasion"])):
        return piece
    known: Slots = {"year": day.year, "month": day.month, "day": day.day}
    return replace(piece, slots=without(piece.slots, {"occasion"}) | known)


def _is_one_known_day(slots: Slots) -> bool:
    return "every" not in slots and ("day_step" in slots or {"month", "day"} <= slots.keys())


def _unread(passage: Passage, pieces: list[Piece], found: list[Dated]) -> Iterator[tuple[int, int]]:
    """The words of a date that no rule took in, and the dates that do not exist."""
    wholes = [mention.piece for mention, _ in found]
    for mention, schedule in found:  # "At the weekend at 10" has no one day to put its hour on.
        if "hour" in mention.piece.slots and precision(schedule) != "time":
            yield mention.piece.start, mention.piece.end
    if not passage.marks:
        named = (
            p for p in pieces if p.slots.keys() & {"left", "occasion"} or {"month", "day"} <= p.slots.keys()
        )
        yield from ((piece.start, piece.end) for piece in named if not found)
        return
    # The days that bound a rule are a part of it, though they stand apart.
    repeats = any("every" in whole.slots for whole in wholes)
    read = [
        piece
        for piece in passage.marked_pieces
        if repeats or not piece.slots or any(whole.start <= piece.start < whole.end for whole in wholes)
    ]
    read += [Piece({}, start, end, True) for _, start, end in passage.search("notice") if found]
    for mark in passage.marks:
        # "The other day" has no day to lose, and nothing will fail to ring for it.
        if mark.lean >= 0 and (stretch := passage.unread(mark, read)):
            yield stretch


def _doubts(best: Dated, said_at: datetime) -> Iterator[str]:
    """The names of the guesses that the reading rests on."""
    (mention, schedule), zone = best, named_zone(said_at)
    slots, start = mention.piece.slots, starts_at(schedule, zone)
    is_exact = "day" in slots and precision(schedule) in ("day", "time")
    is_open_year = "month" in slots and not slots.keys() & (PINNING | {"step", "lunar", "holiday"})
    if is_exact and is_open_year and not schedule.repeats and abs(start - said_at) > _FAR:
        yield "year"
    is_off = slots.get("weekday", start.weekday()) != start.weekday()
    if is_exact and is_off and "shift" not in slots and not schedule.repeats:
        yield "weekday"
    if mention.lean >= 0 and names_today(mention.piece, said_at):
        yield "week"
    if "hour" in slots and is_open(slots) and slots["hour"] in _EITHER_HALF and mention.lean >= 0:
        is_settled = mention.piece.until or "more_times" in slots or slots.keys() <= CLOCK
        if not is_settled and not (start.date() == said_at.date() and start.hour > 12):
            yield "hour"


def _is_lost(passage: Passage, other: Dated, best: Dated, said_at: datetime) -> bool:
    """Whether a second date is one to come, which the kept one does not cover."""
    (mention, schedule), kept = other, best[1]
    is_vague = precision(schedule) not in ("day", "time") and not passage.mark_of(mention.piece)
    if is_vague or passage.role("dropped", mention.piece):
        return False
    zone = named_zone(said_at)
    is_same = days_touched(schedule, zone).overlaps(days_touched(kept, zone))
    is_ahead = bool(schedule.repeats) or starts_at(schedule, zone) > said_at
    return is_ahead and not (is_same and precision(schedule) != "time" and not schedule.repeats)
