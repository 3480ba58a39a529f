"""The date of what the user tells: the parser says what each phrase is for, and the grammar what it means."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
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
from assistant.understand.dates.slots import CLOCK, PINNING, Slots, levels, without
from assistant.understand.dates.spans import dates, phrases
from assistant.understand.dates.statements import Dated, DateMention, dated, names_today, weightiest
from assistant.understand.labelled import Labelled, Span
from assistant.understand.labels import AMOUNTS, TELLING

Occasions = Callable[[str], date | None]
"""The next day of "mum's birthday", if it is known."""

# A day and month are in doubt if they were put this far off, since the other year is so much nearer.
_FAR = timedelta(days=270)
# People keep these hours both in the morning and in the evening.
_EITHER_HALF = range(6, 9)
_CONTEXT = 200
_MAYBE, _SURE = 0.3, 0.8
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
            is_surely_past=not is_plan and all(s.confidence >= _SURE for s in spans if s.tag == "past"),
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
    passage, is_plan = Passage(text, purposes.marks, is_task), purposes.is_plan or is_task
    if is_plan and (overlooked := _overlooked(passage, purposes)):
        passage = Passage(text, [*purposes.marks, *overlooked], is_task)
    pieces = [_with_occasion(p, occasions) for p in phrases(passage) if _may_be_a_date(passage, p, purposes)]
    if (
        is_task and passage.marks
    ):  # In "remind me tomorrow to cancel the 3pm meeting", it is the meeting's hour.
        pieces = [piece for piece in pieces if passage.mark_of(piece) or not piece.slots.keys() <= CLOCK]
    pieces = dates(passage, pieces)
    every = dated(passage, pieces, said_at, lean=1 if is_task else 0)
    found = _meant(passage, every, is_plan)

    def words(stretches: Iterable[tuple[int, int]]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text[slice(*passage.origin(*each))] for each in stretches))

    if not found:
        ahead = [
            (m.piece.start, m.piece.end) for m, each in every if _could_be_missed(passage, m, each, said_at)
        ]
        unread = () if ahead else words(_unread(passage, pieces, found))
        return Told(None, is_task=is_task, unread=unread, passed_over=words(ahead[:1]))
    best = weightiest(passage, found, said_at)
    asides = {piece.start for piece in pieces if _is_an_aside(passage, piece)}
    others = (each for each in every if each[0] is not best[0] and each[0].piece.start not in asides)
    lost = [each[0].piece for each in others if _is_lost(passage, each, best, said_at)]
    unread = words([*_unread(passage, pieces, found), *_loose_figures(passage, purposes, pieces, best)])
    doubts, mark = tuple(_doubts(best, said_at)), passage.mark_of(best[0].piece)
    is_past = bool(mark and mark.lean < 0)
    if "year" in doubts and (nearer := _in_the_other_year(passage, best[0], purposes, said_at)):
        best, is_past = nearer, mark is not None and mark.lean > 0
    not_kept = words((other.start, other.end) for other in lost)
    return Told(best[1], is_past, is_task, unread, not_kept, doubts=doubts)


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
    if not marked or passage.is_task or any(mark.lean < 0 for mark in passage.marks):
        return []
    if all(piece.slots.keys() <= CLOCK for piece in marked):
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
        return "interval" in slots and any(mark.lean > 0 for mark in passage.marks)
    if passage.role("yearly", mention.piece):
        return True
    is_past_day = mention.lean < 0 and bool(slots.keys() & {"weekday", "day", "shift"})
    return is_past_day or bool(slots.keys() & {"day_step", "week_step"}) or {"month", "day"} <= slots.keys()


def _in_the_other_year(
    passage: Passage, mention: DateMention, purposes: Purposes, said_at: datetime
) -> Dated | None:
    """The nearer reading of a far day and month, if there is reason to doubt which way it lies."""
    piece = mention.piece
    if mention.lean < 0:
        is_in_doubt = not purposes.is_surely_past
    else:
        is_in_doubt = not passage.is_task and passage.tense(piece, 0, len(passage.text)) < 0
    other = replace(piece, slots=piece.slots | {"lean": 1 if mention.lean < 0 else -1})
    return next(iter(dated(passage, [other], said_at)), None) if is_in_doubt else None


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
    return bool(passage.marks and is_slight) and not passage.mark_of(piece)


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


def _could_be_missed(passage: Passage, mention: DateMention, schedule: Schedule, said_at: datetime) -> bool:
    """Whether it is a day to come, and no shop's or doctor's hours."""
    is_ahead = precision(schedule) in ("day", "time") and not is_over(schedule, said_at)
    return (is_ahead or bool(schedule.repeats)) and not passage.mentions("opening", mention.piece)
