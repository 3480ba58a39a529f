"""The date of what the user tells: the parser says what each phrase is for, and the grammar what it means."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Self
from zoneinfo import ZoneInfo

from assistant.core.catalogue import Language, say
from assistant.core.dates import Schedule, describe_day, is_over, starts_at
from assistant.core.dates.schedule import days_touched, named_zone, precision
from assistant.understand import templates
from assistant.understand.dates.clock import HALF_DAY, is_open
from assistant.understand.dates.options import literal, parse_schedule
from assistant.understand.dates.passage import Mark, Passage
from assistant.understand.dates.rules import Piece
from assistant.understand.dates.slots import CLOCK, PINNING, Lean, Slots, levels, without
from assistant.understand.dates.spans import corrected, phrases
from assistant.understand.dates.statements import (
    Dated,
    DateMention,
    dated,
    is_yearly,
    names_today,
    weightiest,
)
from assistant.understand.labelled import Labelled, Span
from assistant.understand.labels import AMOUNTS, TELLING

Occasions = Callable[[str], date | None]
"""The next day of "mum's birthday", if it is known."""

# A day and month are in doubt if they were put this far off, since the other year is so much nearer.
_FAR = timedelta(days=270)
# People keep these hours both in the morning and in the evening.
_EITHER_HALF = range(6, 9)
_SEASONS = ("christmas", "easter", "new_year", "spring_festival")
_CONTEXT = 200
_MAYBE, _SURE, _SURELY_PAST = 0.3, 0.8, 0.9
_NO_DATES = ("name", "alias", "likes", "dislikes", "address", "shoe_size", "phone", *AMOUNTS)


@dataclass(frozen=True)
class Purposes:
    """What the parser made of a text."""

    marks: Sequence[Mark]
    is_plan: bool
    """It tells of an event or a task, and so is likely to have a date even where none is marked."""
    is_task: bool
    is_surely_past: bool
    no_dates: Sequence[Mark] = ()
    """Names, titles and sums, whatever they look like."""

    @classmethod
    def of(cls, parts: Sequence[Labelled]) -> Self:
        telling = (part for part in parts if part.operation in TELLING)  # A question's dates are no plan.
        spans = [span.shifted(part.offset) for part in telling for span in part.tagged("when", "past")]
        others = [
            span.shifted(part.offset)
            for part in parts
            for span in (*part.spans, *part.people)
            if span.tag in _NO_DATES and span.confidence >= _SURE
        ]
        spans = [s for s in spans if not any(_outweighs(other, s) for other in others)]
        others = [other for other in others if not any(s.overlaps(other.start, other.end) for s in spans)]
        is_plan = any(part.chance_of(("event", "todo")) > _MAYBE for part in parts)
        is_plan |= any(part.operation == "move" or part.operation not in TELLING for part in parts)
        # A medicine's hours and a deadline must not be missed, however like a habit or a fact they read.
        is_plan |= any(part.tagged("medicine") or templates.find("cues.is_due", part.text) for part in parts)
        return cls(
            [Mark(span.start, span.end, -1 if span.tag == "past" else 1) for span in spans],
            is_plan,
            is_task=all(part.operation == "todo" for part in parts),
            is_surely_past=not is_plan
            and all(s.confidence >= _SURELY_PAST for s in spans if s.tag == "past"),
            no_dates=[Mark(span.start, span.end) for span in others],
        )


def _outweighs(other: Span, day: Span) -> bool:
    return other.start <= day.start and day.end <= other.end and other.confidence > day.confidence


@dataclass(frozen=True)
class Told:
    """A statement's date, and what its teller should hear about how it was read."""

    schedule: Schedule | None
    is_past: bool = False
    """The parser took it for the day of something that has happened."""
    is_task: bool = False
    unread: tuple[str, ...] = ()
    not_kept: tuple[str, ...] = ()
    """Further dates, beside the one that is kept."""
    passed_over: tuple[str, ...] = ()
    """What reads as a date to come, in what was taken for a plain fact."""
    doubts: tuple[str, ...] = ()

    def warnings(self, lang: Language) -> list[str]:
        left = {"unread": self.unread, "not_kept": self.not_kept, "passed_over": self.passed_over}
        lines = [say(lang, f"when.{key}", words=words) for key, each in left.items() for words in each]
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
    purposes = purposes or Purposes((), is_plan=True, is_task=False, is_surely_past=False)
    is_task = is_task or purposes.is_task
    marks, is_plan = purposes.marks, purposes.is_plan or is_task
    if is_task and all(mark.lean < 0 for mark in marks):  # Its text has lost its "remind me".
        marks = [replace(mark, lean=0) for mark in marks]
    passage = Passage(text, marks, is_task)
    if (is_plan or passage.says("journey")) and (overlooked := _overlooked(passage, purposes)):
        passage = Passage(text, [*marks, *overlooked], is_task)
    pieces = [_with_occasion(p, occasions) for p in phrases(passage) if _may_be_a_date(passage, p, purposes)]
    # In "remind me tomorrow to cancel the 3pm meeting", it is the meeting's hour.
    pieces = [p for p in pieces if not (is_task and p.slots.keys() <= CLOCK and _is_an_aside(passage, p))]
    pieces = corrected(passage, pieces)
    every = dated(passage, pieces, said_at, lean=1 if is_task else 0)
    found = [*_meant(passage, every, is_plan), *_next_steps(passage, every, said_at)]

    def words(stretches: Iterable[tuple[int, int]]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text[slice(*passage.origin(*each))] for each in stretches))

    if not found:
        ahead = [
            (m.piece.start, m.piece.end) for m, each in every if _could_be_missed(passage, m, each, said_at)
        ]
        unread = () if ahead else words(_unread(passage, pieces, found))
        return Told(None, is_task=is_task, unread=unread, passed_over=words(ahead[:1]))
    best = weightiest(passage, found, said_at)
    piece = best[0].piece
    asides = {piece.start, *(each.start for each in pieces if _is_an_aside(passage, each))}
    others = (each for each in every if each[0].piece.start not in asides)
    lost = [each[0].piece for each in others if _is_lost(passage, each, best, said_at)]
    unread = words([*_unread(passage, pieces, found), *_loose_figures(passage, purposes, pieces, best)])
    doubts, mention = tuple(_doubts(best, said_at)), best[0]
    if "year" not in doubts:
        doubts += ("tense",) * _may_lie_the_other_way(passage, best, purposes, said_at)
    elif mention.lean < 0:  # With reason to doubt which way it lies, a far day is in the nearer year.
        best = best if purposes.is_surely_past else _leaning(passage, best, 1, said_at)
    elif mention.tense < 0 and not is_task:
        best = _leaning(passage, best, -1, said_at)
    is_past = best[0].lean < 0 and bool(passage.mark_of(piece))
    return Told(best[1], is_past, is_task, unread, words((p.start, p.end) for p in lost), doubts=doubts)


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


def _may_be_a_date(passage: Passage, piece: Piece, purposes: Purposes) -> bool:
    start, end = passage.origin(piece.start, piece.end)
    return not any(other.start <= start and end <= other.end for other in purposes.no_dates)


def _overlooked(passage: Passage, purposes: Purposes) -> list[Mark]:
    """The other half of a plan's date: the hour of a marked day, or the day of a marked hour."""
    pieces = phrases(passage)
    marked = [piece for piece in pieces if passage.mark_of(piece)]
    if any(mark.lean < 0 for mark in passage.marks) or (marked and passage.is_task):
        return []
    if not marked:  # "Halloween party" names its day, but "Christmas party" only its season.
        halves = [p for p in pieces if p.slots.get("holiday", "easter") not in _SEASONS and not pieces[1:]]
        halves = [p for p in halves if not p.firm and passage.tense(p, 0, len(passage.text)) >= 0]
    elif all(piece.slots.keys() <= CLOCK for piece in marked):
        halves = [p for p in pieces if p.slots.keys() & {"holiday", "left"} and not passage.mark_of(p)]
    elif not any("hour" in piece.slots for piece in pieces):
        halves = [Piece({}, start, end, True) for _, start, end in passage.search("loose_time")]
    else:
        return []
    found = (
        piece for piece in halves if not passage.mark_of(piece) and _may_be_a_date(passage, piece, purposes)
    )
    return [Mark(*passage.origin(piece.start, piece.end), 1) for piece in found][:1]


def _meant(passage: Passage, every: list[Dated], is_plan: bool) -> list[Dated]:
    """Those of the grammar's dates that the statement is about."""
    marked = [(m, each) for m, each in every if passage.mark_of(m.piece)]
    if marked and not is_plan:  # In a plain fact, a time with no day is when something usually happens.
        return [(m, each) for m, each in marked if m.lean < 0 or not m.piece.slots.keys() <= CLOCK]
    return marked or [(m, each) for m, each in every if is_plan or _is_no_habit(passage, m)]


def _is_no_habit(passage: Passage, mention: DateMention) -> bool:
    """No habit, size or opening hour is "yesterday" or "3 May", whatever the parser has overlooked."""
    slots = mention.piece.slots
    if "every" in slots:  # "Every six weeks, next on 3 May" has only the day marked.
        is_tied = "interval" in slots or bool(passage.role("goes_on", mention.piece))
        return is_tied and any(mark.lean > 0 for mark in passage.marks)
    if is_yearly(passage, mention.piece) or passage.role("promised", mention.piece):
        return True
    is_past_day = mention.lean < 0 and bool(slots.keys() & {"weekday", "day", "shift"})
    return is_past_day or bool(slots.keys() & {"day_step", "week_step"}) or {"month", "day"} <= slots.keys()


def _next_steps(passage: Passage, every: list[Dated], said_at: datetime) -> Iterator[Dated]:
    """After a day gone by, one with no past verb is to come: "saw the GP on Monday, bloods on the 19th"."""
    for (one, first), (other, second) in pairwise(every):
        is_gone = one.lean <= 0 and starts_at(first, named_zone(said_at)) < said_at and not first.repeats
        is_a_day = precision(second) in ("day", "time") and levels(other.piece.slots)
        if is_gone and is_a_day and other.tense >= 0 and "year" not in one.piece.slots:
            last = _leaning(passage, (other, second), -1, said_at)[1]
            is_a_story = other.lean <= 0 and first.when <= last.when and is_over(last, said_at)
            ahead = _leaning(passage, (other, second), 1, said_at) if other.lean < 0 else (other, second)
            if not (is_a_story or is_over(ahead[1], said_at)):
                yield ahead


def _leaning(passage: Passage, each: Dated, lean: Lean, said_at: datetime) -> Dated:
    """The last or the next such day, if there is one."""
    mention = each[0]
    found = dated(passage, [replace(mention.piece, slots=mention.piece.slots | {"lean": lean})], said_at)
    return (replace(mention, lean=lean), found[0][1]) if found else each


def _may_lie_the_other_way(passage: Passage, best: Dated, purposes: Purposes, said_at: datetime) -> bool:
    """Whether the parser and the words disagree on which "Monday" or "19th" it is, the last or the next."""
    (mention, schedule), mark = best, passage.mark_of(best[0].piece)
    slots = mention.piece.slots
    is_pinned = slots.keys() & (PINNING | {"step", "lean", "month"}) and "implied" not in slots
    if is_pinned or schedule.repeats or slots.keys() <= CLOCK | {"day_step", "implied"}:
        return False
    if not is_over(schedule, said_at):
        is_doubted = bool(mark and mark.lean < 0) or (mention.tense < 0 and not purposes.is_plan)
        return is_doubted and not passage.role("promised", mention.piece)
    is_open_ended = mention.tense == 0 and (not purposes.is_surely_past or passage.says("journey"))
    return is_open_ended or mention.tense > 0 or passage.says("to_come")


def _loose_figures(
    passage: Passage, purposes: Purposes, pieces: list[Piece], best: Dated
) -> Iterator[tuple[int, int]]:
    """Figures in a plan that could be the day or the hour which its date lacks."""
    slots = best[0].piece.slots
    if purposes.is_plan and passage.marks and best[0].lean >= 0:
        name = "loose_day" if slots.keys() <= CLOCK else "loose_hour" if "hour" not in slots else None
        for _, start, end in passage.search(name) if name else ():
            is_read = any(piece.start <= start < piece.end for piece in pieces)
            if not is_read and _may_be_a_date(passage, Piece({}, start, end, True), purposes):
                yield start, end


def _unread(passage: Passage, pieces: list[Piece], found: list[Dated]) -> Iterator[tuple[int, int]]:
    """The words of a date that no rule took in, and the dates that do not exist."""
    wholes = [mention.piece for mention, _ in found]
    for mention, schedule in found:  # "At the weekend at 10" has no one day to put its hour on.
        if "hour" in mention.piece.slots and precision(schedule) != "time":
            yield mention.piece.start, mention.piece.end
    if not passage.marks:
        for piece in () if found else pieces:
            figures = min(piece.slots.get("left", 0), piece.slots.get("right", 0))  # 31/6, but not 60/40
            if 0 < figures <= 12 or "occasion" in piece.slots or {"month", "day"} <= piece.slots.keys():
                yield piece.start, piece.end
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
    if "every" in slots and not schedule.repeats:
        yield "once"
    is_adrift = slots.get("every") in ("month", "year") and not (levels(slots) or "edge" in slots)
    if is_adrift and start.date() == said_at.date():
        yield "start"
    if schedule.repeats and "workday" in slots:
        yield "workday"
    if mention.lean >= 0 and names_today(mention.piece, said_at):
        yield "week"
    if "hour" in slots and is_open(slots) and slots["hour"] in _EITHER_HALF and mention.lean >= 0:
        is_settled = mention.piece.until or "more_times" in slots or slots.keys() <= CLOCK
        if not is_settled and not (start.date() == said_at.date() and start.hour > 12):
            yield "hour"


def _is_an_aside(passage: Passage, piece: Piece) -> bool:
    """Whether it is no second date, as in "they shut at 6" or "remind me tonight to plan next week"."""
    is_slight = passage.is_task or piece.slots.keys() <= CLOCK or piece.slots.keys() & {"holiday", "shift"}
    is_meant = passage.mark_of(piece) or passage.role("corrected", piece)
    return bool(passage.marks and is_slight and not is_meant)


def _is_lost(passage: Passage, other: Dated, best: Dated, said_at: datetime) -> bool:
    """Whether a second date is one to come, which the kept one does not cover."""
    (mention, schedule), kept = other, best[1]
    is_vague = precision(schedule) not in ("day", "time") and not passage.mark_of(mention.piece)
    piece = mention.piece
    is_gone = mention.tense < 0 and piece.start < best[0].piece.start and not piece.slots.keys() & PINNING
    if is_vague or is_gone or passage.role("dropped", piece):
        return False
    zone = named_zone(said_at)
    is_same = days_touched(schedule, zone).overlaps(days_touched(kept, zone))
    is_ahead = bool(schedule.repeats) or starts_at(schedule, zone) > said_at
    return is_ahead and not (is_same and precision(schedule) != "time" and not schedule.repeats)


def _could_be_missed(passage: Passage, mention: DateMention, schedule: Schedule, said_at: datetime) -> bool:
    """Whether it is a day to come, and no shop's or doctor's hours."""
    is_ahead = precision(schedule) in ("day", "time") and not is_over(schedule, said_at)
    return (is_ahead or bool(schedule.repeats)) and not passage.mentions("opening", mention.piece)
