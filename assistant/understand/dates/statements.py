"""Reads the dates in a statement, and picks the one that it is about."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from itertools import pairwise, zip_longest
from math import inf

from assistant.core.dates.recurrence import moved
from assistant.core.dates.schedule import (
    DAY,
    Period,
    Schedule,
    days_touched,
    named_zone,
    precision,
    starts_at,
)
from assistant.core.resources import table
from assistant.understand.dates.clock import is_open, with_hours
from assistant.understand.dates.passage import Passage
from assistant.understand.dates.repeats import repeated, several_times, yearly
from assistant.understand.dates.resolution import days_spanned, resolved
from assistant.understand.dates.rules import Piece
from assistant.understand.dates.slots import CLOCK, PINNING, Lean, Level, Slots, levels, only, without
from assistant.understand.dates.spans import coarser, date_phrases, dates, phrases

_ALWAYS = Period(date.min, date.max)
_MONTHS = 12
_RECURRING = CLOCK | {"weekday", "weekend", "season", "holiday", "edge", "implied", "month"}
_SEASONS = ("spring", "summer", "autumn", "winter")
_BOUNDS = ("since", "start", "until", "before")
_LONGEST_TRIP = 60 * DAY


@dataclass(frozen=True)
class DateReading:
    """A date, and where its words lie in the text."""

    schedule: Schedule
    start: int
    end: int


@dataclass(frozen=True)
class DateMention:
    """A whole phrase, and the tense around it."""

    piece: Piece
    lean: Lean
    tense: Lean
    """By its clause's verbs alone."""


Dated = tuple[DateMention, Schedule]


def read_dates(text: str, said_at: datetime) -> list[DateReading]:
    passage = Passage(text)
    found = dated(passage, dates(passage, phrases(passage, limit=inf)), said_at)
    return [DateReading(schedule, *passage.origin(m.piece.start, m.piece.end)) for m, schedule in found]


def has_date_words(text: str) -> bool:
    """Whether anything in the text could be a part of a date."""
    return any(Passage(text).pieces())


def date_places(text: str, is_sure: bool) -> list[tuple[int, int]]:
    """Where the whole phrases lie. If it `is_sure` that the text has a date, "Easter" and "May" are ones."""
    passage = Passage(text)
    return [passage.origin(piece.start, piece.end) for piece in date_phrases(passage, is_sure)]


def read_schedule(text: str, said_at: datetime) -> Schedule | None:
    """The one date that a statement is about, by the grammar alone."""
    passage = Passage(text)
    return best_schedule(passage, dates(passage, phrases(passage)), said_at)


def best_schedule(
    passage: Passage, pieces: list[Piece], said_at: datetime, lean: Lean = 0
) -> Schedule | None:
    found = dated(passage, pieces, said_at, lean)
    return weightiest(passage, found, said_at)[1] if found else None


def dated(passage: Passage, pieces: list[Piece], said_at: datetime, lean: Lean = 0) -> list[Dated]:
    """The real dates among the pieces. `lean` stands in where the text has no tense."""
    found = [replace(m, lean=m.lean or lean) for m in mentions(passage, pieces, said_at)]
    return _in_runs(passage, _schedules(passage, found, said_at))


def weightiest(passage: Passage, found: list[Dated], said_at: datetime) -> Dated:
    return max(found, key=lambda each: _weight(passage, each[0], each[1], said_at))


def mentions(passage: Passage, pieces: list[Piece], said_at: datetime) -> list[DateMention]:
    """The pieces with their tense, and with what they leave to their setting filled in."""
    zone = named_zone(said_at).key
    found: list[DateMention] = []
    for piece, following in zip_longest(pieces, pieces[1:]):
        previous = found[-1] if found else None
        around = previous.piece.end if previous else 0, following.start if following else len(passage.text)
        lean, tense = passage.lean(piece, *around), passage.tense(piece, *around)
        slots = _ordered(piece.slots, passage, zone)
        if previous and passage.are_near(previous.piece, piece, "sentence"):
            is_listed = passage.links("list", previous.piece, piece)
            lean = lean or (previous.lean if is_listed else 0)
            slots = _carried_over(passage, previous.piece, piece, lean < 0 or is_listed) | slots
        if slots.keys() == {"day"} and following and passage.links("list", piece, following):
            slots = only(following.slots, {"month", "month_step", "year"}) | slots  # "21 and 22 May"
        if {"month", "day"} <= slots.keys() and passage.role("lunar", piece):
            slots = slots | {"lunar": True}
        if levels(slots) == {Level.DAY, Level.WEEKDAY} and "day" in slots and passage.mark_of(piece):
            slots = slots | {"near": True}  # Its teller will hear if the two disagree.
        if "hour" in slots and is_open(slots):
            slots = slots | next(
                (Slots(part=p) for p in ("morning", "evening") if passage.mentions(p, piece)), Slots()
            )
        until = piece.until and _ordered(piece.until, passage, zone)
        if "times_a_day" in slots or "hours_apart" in slots or (passage.is_task and not until):
            slots = with_hours(slots, said_at)
        found.append(DateMention(replace(piece, slots=slots, until=until), lean, tense))
    return found


def _schedules(passage: Passage, found: list[DateMention], said_at: datetime) -> Iterator[Dated]:
    """Each mention that names a real date, with its schedule."""
    bounds = {at: _bounding(passage, found, at) for at, m in enumerate(found) if "every" in m.piece.slots}
    taken = {other for others in bounds.values() for other in others}
    for index, mention in enumerate(found):
        limits = [found[other] for other in bounds.get(index, [])]
        is_skipped = index in taken or _is_partial(passage, found, index)
        if not (is_skipped or _is_standing(passage, mention, bool(limits))):
            with suppress(ValueError, OverflowError):
                yield mention, _schedule(passage, mention, limits, said_at)


def _is_partial(passage: Passage, found: list[DateMention], index: int) -> bool:
    """Whether date words beside it were left unread. A wrong date is worse than none."""
    piece, around = found[index].piece, [each.piece for each in found[max(index - 1, 0) : index + 2]]
    if passage.mark_of(piece):  # Its unread words are known, and are told to the user.
        return bool(passage.role("unread", piece)) and "every" not in piece.slots
    is_framed = any(passage.links("frame", left, right) for left, right in pairwise(around))
    return "every" not in piece.slots and bool(is_framed or passage.role("unread", piece))


def _in_runs(passage: Passage, found: Iterable[Dated]) -> list[Dated]:
    """Days in a row, such as "Thursday and Friday", become one span. So do a way out and the way back."""
    runs: list[Dated] = []
    for mention, schedule in found:
        if runs and _runs_on(passage, runs[-1], (mention, schedule)):
            first, run = runs.pop()
            mention = replace(
                first, piece=replace(first.piece, end=mention.piece.end, until=mention.piece.slots)
            )
            schedule = replace(run, until=schedule.until or schedule.when)
        runs.append((mention, schedule))
    return runs


def _runs_on(passage: Passage, earlier: Dated, later: Dated) -> bool:
    (one, first), (other, second) = earlier, later
    if not all(precision(each) == "day" and each.repeats is None for each in (first, second)):
        return False
    if one.lean < 0 < other.lean or passage.role("dropped", one.piece):
        return False
    gap = days_touched(second, UTC).first - days_touched(first, UTC).last
    if passage.role("back", other.piece) and passage.are_near(one.piece, other.piece, "sentence"):
        return DAY <= gap <= _LONGEST_TRIP
    return gap == DAY and passage.links("list", one.piece, other.piece)


def _ordered(slots: Slots, passage: Passage, zone: str) -> Slots:
    """Settles what the language and the place decide: the month in 3/4, Mother's Day, and the seasons."""
    if slots.get("season") in _SEASONS and zone.startswith(tuple(table("data/dates.toml")["southern_zones"])):
        slots = slots | {"season": _SEASONS[_SEASONS.index(slots["season"]) - 2]}
    local: dict[str | None, str] = table("data/dates.toml")["local_holidays"].get(zone, {})
    if holiday := local.get(slots.get("holiday")):
        return slots | {"holiday": holiday}
    if "left" not in slots:
        return slots
    day_first = zone.startswith(tuple(table("data/dates.toml")["day_first_zones"]))
    if passage.language == "zh" or (passage.language is None and zone.startswith("Asia/") and not day_first):
        # Chinese goes from large to small; those who put the year last go from small to large.
        day_first = "year" in slots
    month, day = slots["left"], slots["right"]
    if month > _MONTHS or (day_first and day <= _MONTHS):
        month, day = day, month
    return without(slots, {"left", "right"}) | {"month": month, "day": day}


def _carried_over(passage: Passage, previous: Piece, piece: Piece, is_story: bool) -> Slots:
    """What a date takes from the one before: the week of 下周一和周三, the day of "Friday at 9, and at 3"."""
    if "every" in previous.slots or previous.until is not None:
        return {}
    if piece.slots.keys() <= CLOCK:
        same_half = "hour" in previous.slots and passage.role("chosen", piece) and is_open(piece.slots)
        return without(previous.slots, (CLOCK - {"part", "meridiem"} if same_half else CLOCK) | {"length"})
    if "year" in previous.slots and "month" in piece.slots and not piece.slots.keys() & (PINNING | {"step"}):
        # A story goes on in its own year, but what comes next for its teller does not.
        return only(previous.slots, {"year", "era"}) if is_story else {}
    is_tied = passage.role("chosen", piece) or passage.role("back", piece)
    return coarser(previous.slots, piece.slots) if is_tied or passage.links("list", previous, piece) else {}


def _bounding(passage: Passage, found: list[DateMention], index: int) -> list[int]:
    """The neighbours that say when a repetition starts or ends."""
    rule = found[index].piece
    # "Every three months" and "then weekly" have no day of their own, so any date beside them gives them one.
    lacks_a_day = ("interval" in rule.slots or passage.role("goes_on", rule)) and not levels(rule.slots)

    def bounds_it(other: int) -> bool:
        piece, (left, right) = found[other].piece, sorted((other, index))
        return (
            "every" not in piece.slots
            and not piece.slots.keys() <= CLOCK
            and passage.are_near(found[left].piece, found[right].piece, "sentence")
            and bool(lacks_a_day or piece.until or any(passage.role(role, piece) for role in _BOUNDS))
        )

    return [other for other in range(max(index - 2, 0), min(index + 3, len(found))) if bounds_it(other)]


def _is_standing(passage: Passage, mention: DateMention, is_bounded: bool) -> bool:
    """Whether the words tell of a habit, a rate or a duration, and not of something with a date."""
    slots, lean = mention.piece.slots, mention.lean
    # A doctor's or a shop's hours read just like a weekly class, also to the parser.
    if "every" in slots and not passage.is_task and passage.mentions("opening", mention.piece):
        return True
    if slots.get("only") == "questions" or ("every" in slots and lean < 0):
        return True
    if passage.mark_of(mention.piece):
        return False
    if slots.get("only") == "ahead" and lean < 0:
        return True
    if "every" in slots:
        is_slow = slots["every"] in ("month", "year")
        is_an_aside = is_slow and "," in passage.text[max(mention.piece.start - 3, 0) : mention.piece.start]
        pinning = {"edge", "hour", "length"} if is_an_aside else {"edge", "hour", "length", "interval"}
        is_loose = not (levels(slots) or is_bounded or slots.keys() & pinning)
        describes = is_slow or passage.mentions("subject", mention.piece)
        is_habit = (describes and not lean) or passage.mentions("habit", mention.piece)
        return is_loose and is_habit
    if slots == {"year_step": 0} and not lean:  # 侄子今年大一 says how things stand.
        return True
    if not levels(slots) & {Level.DAY, Level.WEEKDAY} and passage.mentions("musing", mention.piece):
        return True
    return slots.keys() <= _RECURRING and passage.mentions("habit", mention.piece)


def _schedule(
    passage: Passage, mention: DateMention, limits: list[DateMention], said_at: datetime
) -> Schedule:
    piece = mention.piece
    if "every" in piece.slots:
        bounds, slots = _ALWAYS, piece.slots
        for limit, lean in ((each.piece, each.lean) for each in limits):
            days = days_spanned(limit.slots, limit.until, said_at.date(), lean)
            is_start = limit.until is None and not (
                passage.role("until", limit) or passage.role("before", limit)
            )
            first = days.first if is_start or limit.until is not None else bounds.first
            bounds = Period(first, bounds.last if is_start else days.last)
            slots = only(limit.slots, CLOCK | {"length", "count"}) | slots
        return repeated(slots, piece.until, bounds, said_at)
    once = resolved(piece.slots, piece.until, said_at, mention.lean)
    if names_today(piece, said_at) and mention.lean > 0 and passage.mark_of(piece):
        # Who means today says "today", unless there is an hour or an evening still to come.
        is_ahead = starts_at(once, named_zone(said_at)) > said_at or piece.slots.keys() & CLOCK == {"part"}
        once = once if is_ahead else moved(once, said_at.date() + 7 * DAY)
    if "more_times" in piece.slots and precision(once) == "time":
        return several_times(once, piece.slots)
    is_one_day = precision(once) == "day" and once.until is None and "shift" not in piece.slots
    if is_one_day and is_yearly(passage, piece):
        return yearly(piece.slots, None, said_at, mention.lean or 1)
    return once


def is_yearly(passage: Passage, piece: Piece) -> bool:
    is_dated = {"month", "day"} <= piece.slots.keys()
    return bool(passage.role("yearly", piece) or (is_dated and passage.role("yearly_if_dated", piece)))


def names_today(piece: Piece, said_at: datetime) -> bool:
    """Whether it is a bare weekday, said on that weekday."""
    return without(piece.slots, CLOCK) == {"weekday": said_at.weekday()} and not levels(piece.until or {})


def _weight(
    passage: Passage, mention: DateMention, schedule: Schedule, said_at: datetime
) -> tuple[bool, ...]:
    """What makes a date the point of its statement, the strongest reason first."""
    piece, zone, today = mention.piece, named_zone(said_at), said_at.date()
    days = days_touched(schedule, zone)
    is_timed = precision(schedule) == "time"
    is_today = days == Period(today, today) and not is_timed
    if is_timed and days.last == today:
        is_ahead = starts_at(schedule, zone) >= said_at
    else:
        is_ahead = days.last > today or (is_today and mention.lean > 0)
    return (
        not passage.role("dropped", piece),
        bool(passage.role("chosen", piece)),
        schedule.repeats is not None,
        is_ahead,
        is_ahead or not is_today,
        not (is_ahead and mention.tense < 0),
        not passage.role("topic", piece),
        is_timed,
        precision(schedule) == "day" and (days.first == days.last or piece.until is not None),
        "holiday" not in piece.slots,
    )
