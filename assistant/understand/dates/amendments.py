"""Reads a date that corrects another, and so may leave out what stays the same."""

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from assistant.core.dates.recurrence import ended, moved, next_occurrence, starting
from assistant.core.dates.rule import WEEKDAYS, Rule
from assistant.core.dates.schedule import (
    DAY,
    Period,
    Schedule,
    days_touched,
    is_over,
    precision,
    starts_at,
    written_time,
)
from assistant.understand.dates.days import monday_of, shifted
from assistant.understand.dates.durations import Duration, postponed, read_shift
from assistant.understand.dates.options import literal, wholly_marked
from assistant.understand.dates.passage import Passage
from assistant.understand.dates.resolution import resolved
from assistant.understand.dates.rules import Piece
from assistant.understand.dates.slots import CLOCK, PINNING, Slots, levels, only
from assistant.understand.dates.spans import dates, phrases, trusted
from assistant.understand.dates.statements import best_schedule

_BARE = 16  # Characters. In a correction this short, "May" can only be a date.
_HOURS_SHOWN = 12
_HOURS = {"small_hours": range(6), "morning": range(12), "noon": range(11, 15), "afternoon": range(12, 18)}
# The last word of "quiz night" or "parents evening" is part of the name.
_OCCASION = re.compile(r"(?i)(?<=[\w'] )(?:morning|evening|night) (?!of\b)")


def amended(
    old: Schedule, words: str, now: datetime, said: str = "", is_task: bool = False
) -> Schedule | None:
    """The schedule with only what the words name changed, or None if they name no date.

    "The 16th" keeps the month, "Thursday" the week, "4pm" the day, and each the length and the rule.
    Words that name one particular day of a daily, weekly or monthly rule give that day with no rule.
    A bare "two days" is later, unless the message that it was `said` in brings the plan forward.
    """
    try:
        new = _amended(old, words, now, said, is_task)
        return new and _with_its_times(new)
    except (ValueError, OverflowError):
        return None


def _amended(old: Schedule, words: str, now: datetime, message: str, is_task: bool) -> Schedule | None:
    passage, zone = Passage(words), ZoneInfo(old.zone)
    if new := literal(passage, words, now):
        return _with_time_and_length(old, new, {})
    for _, first, last in list(passage.search("same_time"))[:1]:
        first, last = passage.origin(first, last)
        passage = Passage(words := words[:first] + words[last:])
    if bare := next(passage.search("bare_number"), None):
        count = bare[0]["count"]
        words = f"at {count}" if precision(old) == "time" and count <= _HOURS_SHOWN else f"the {count}th"
    passage = wholly_marked(words, is_task) or Passage(words, is_task=is_task)
    if new := _counted_from(old, passage, now):
        return new
    direction = -1 if Passage(f"{message} {words}").says("advancing") else 1
    shift, pieces = read_shift(words, direction), _pieces(old, passage)
    wanted = [piece for piece in pieces if not passage.role("dropped", piece)]
    if shift and not any(passage.role("chosen", piece) for piece in wanted):
        return _shifted(old, shift, now.date())
    if not wanted:
        return None
    piece = next((each for each in wanted if "every" in each.slots), None) or next(
        (each for each in reversed(wanted) if passage.role("chosen", each)), wanted[-1]
    )
    said, current = piece.slots, next_occurrence(old, now.date(), zone) if old.repeats else None
    named = said.keys() - CLOCK - {"implied", "step" if old.repeats is None else ""}
    named -= PINNING if said.get("implied") else set()
    if day := _setting(current or old, named, passage, piece, now.date()):
        # Read alone, the date's words have no tense to pull them into the past: "it was 4pm".
        own = words[slice(*passage.origin(piece.start, piece.end))]
        alone = passage if passage.marks else wholly_marked(own, is_task) or Passage(own)
        there = replace(piece, slots=said | {"day_step": 0}) if said.get("implied") and not named else piece
        read = [there] if passage.marks else dates(alone, trusted(alone))
        new = best_schedule(alone, read, datetime.combine(day, time.min, zone))
    else:
        is_ahead = "every" in said or (bool(passage.marks) and not is_over(old, now))
        new = best_schedule(passage, wanted if "every" in said else [piece], now, 1 if is_ahead else 0)
    if new is None:
        return None
    if old.repeats is None and passage.role("new_end", piece):
        return replace(old, until=new.until or new.when) if new.when[:10] >= old.when[:10] else None
    if named == {"week_step"} and precision(old) in ("day", "time") and old.repeats is None:
        return moved(old, starts_at(new, zone).date() + starts_at(old, zone).weekday() * DAY)
    new = _with_time_and_length(old, new, said)
    if old.repeats is None:
        return new
    if not named:
        rule = Rule.parse(old.repeats)
        rule = rule.at_times(Rule.parse(new.repeats).times) if new.repeats else rule
        return replace(moved(new, starts_at(old, zone).date()), repeats=str(rule))
    return _with_rule(old, new, named, passage, pieces)


def _counted_from(old: Schedule, passage: Passage, now: datetime) -> Schedule | None:
    """ "The week after", "the following Monday" and 第二天 count from the old date, and not from today."""
    found = next(passage.search("from_old"), None)
    if not found or precision(old) not in ("day", "time"):
        return None
    zone, slots = ZoneInfo(old.zone), found[0]
    current = replace((old.repeats and next_occurrence(old, now.date(), zone)) or old, repeats=None)
    start = starts_at(current, zone).date()
    if "weekday" in slots:
        day = start + ((slots["weekday"] - start.weekday()) % 7 or 7) * DAY
    else:
        day = shifted(start, slots.get("shift", {"day": 1.0}), slots.get("direction", 1))
    new = moved(current, day)
    clock = next((piece.slots for piece in phrases(passage) if "hour" in piece.slots), None)
    if clock is None:
        return new
    timed = resolved(only(clock, CLOCK) | {"day_step": 0}, None, datetime.combine(day, time.min, zone), 0)
    return _with_time_and_length(new, timed, clock)


def _with_its_times(new: Schedule) -> Schedule:
    """In a rule of several times a day, a new time takes the place of the nearest."""
    rule, start = new.repeats and Rule.parse(new.repeats), starts_at(new, ZoneInfo(new.zone))
    if not (rule and rule.times) or start.time() in rule.times:
        return new
    if precision(new) != "time":
        return replace(new, repeats=str(rule.at_times([])))
    nearest = min(rule.times, key=lambda each: abs(datetime.combine(start, each, start.tzinfo) - start))
    return replace(new, repeats=str(rule.at_times({*rule.times, start.time()} - {nearest})))


def _pieces(old: Schedule, passage: Passage) -> list[Piece]:
    """Beside something that has a time, "at 8" is a time too."""
    is_timed, is_bare = precision(old) == "time", len(passage.text) <= _BARE
    firm = [replace(p, firm=p.firm or is_bare or (is_timed and "hour" in p.slots)) for p in phrases(passage)]
    # What is dropped must not lend its day to the new time: "not Monday, 4pm on Friday".
    dropped = [piece for piece in firm if levels(piece.slots) and passage.role("dropped", piece)]
    return dates(passage, dropped) + dates(passage, [piece for piece in firm if piece not in dropped])


def _setting(old: Schedule, named: set[str], passage: Passage, piece: Piece, today: date) -> date | None:
    """The day from which to read words that lean on the old date."""
    start = starts_at(old, ZoneInfo(old.zone)).date()
    if not named or ("every" in named and not levels(piece.slots)):
        return start if not named else max(start, today)
    if named not in ({"weekday"}, {"day"}) or "step" in piece.slots:
        return None
    if old.repeats and "YEARLY" not in old.repeats:
        return today
    if passage.says("postponing"):
        return max(start + DAY, today)
    opening = monday_of(start) if named == {"weekday"} else start.replace(day=1)
    is_history = (
        start < today and passage.lean(piece, 0, len(passage.text)) < 0 and not passage.says("moving")
    )
    return opening if is_history else max(opening, today)


def _with_time_and_length(old: Schedule, new: Schedule, said: Slots) -> Schedule:
    zone = ZoneInfo(old.zone)
    start, day = starts_at(old, zone), starts_at(new, ZoneInfo(new.zone)).date()
    if new.until or {precision(old), precision(new)} - {"day", "time"}:
        return new
    if precision(new) == "day":
        fits = "part" not in said or start.hour in _HOURS.get(said["part"], range(17, 24))
        narrows = day in days_touched(old, zone) and _is_a_whole(days_touched(old, zone))
        keeps = fits if precision(old) == "time" else not narrows
        return replace(moved(old, day), repeats=new.repeats) if keeps else new
    moment = datetime.fromisoformat(new.when)
    if precision(old) == "day":
        days = days_touched(old, zone)
        lasts = old.until and not _is_a_whole(days)
        return replace(new, until=str(day + (days.last - days.first))) if lasts else new
    if "hour" in said and 0 < said["hour"] < 12 and not said.keys() & {"meridiem", "part"}:
        # After 7pm, "make it 8" is in the evening too.
        hour = min(moment.hour % 12, moment.hour % 12 + 12, key=lambda each: abs(each - start.hour))
        is_as_early = start.hour < 8 and abs(hour - start.hour) <= 3
        moment = moment.replace(hour=hour) if hour >= moment.hour or is_as_early else moment
    return replace(new, when=written_time(moment), until=starting(old, moment).until)


def _is_a_whole(days: Period) -> bool:
    """Whether the days are "next week" or "early May", in which a day is yet to be picked."""
    is_a_week = days.first.weekday() == 0 and days.last - days.first == 6 * DAY
    is_a_third = days.first.day in (1, 11, 21) and (days.last + DAY).day == (days.first.day + 10) % 30
    return is_a_week or (is_a_third and days.last - days.first <= 10 * DAY)


def _with_rule(
    old: Schedule, new: Schedule, named: set[str], passage: Passage, said: list[Piece]
) -> Schedule:
    """The new date with as much of the old repetition as the words leave standing."""
    zone = ZoneInfo(old.zone)
    start, day = starts_at(old, zone), starts_at(new, zone).date()
    rule = Rule.parse(old.repeats or "").spelled_out(start.date())
    if new.repeats:
        changed = Rule.parse(new.repeats)
        if named <= {"every", "interval"} and changed.frequency == rule.frequency:
            changed = replace(rule, interval=changed.interval, count=None, until=None)
        new = replace(new, repeats=str(changed))
        last = rule.last_day(start.time(), zone)
        return (
            new if changed.until or changed.count or not day <= last < date.max else ended(new, last) or new
        )
    if named == {"weekday"} and "BYDAY" in rule.by:
        codes = {False: set[str](), True: set[str]()}
        for piece in (piece for piece in said if "weekday" in piece.slots):
            codes[bool(passage.role("dropped", piece))].add(WEEKDAYS[piece.slots["weekday"]])
        kept = {code[-2:] for code in rule.by["BYDAY"]} - codes[True] if codes[True] else set()
        nth = rule.by["BYDAY"][0][:-2]
        rule = replace(rule, by=rule.by | {"BYDAY": [nth + c for c in WEEKDAYS if c in kept | codes[False]]})
        day = next(replace(rule, interval=1).days(day, day))
    elif (named == {"day"} and rule.frequency == "MONTHLY") or (
        rule.frequency == "YEARLY" and "day" in named and not named & PINNING
    ):
        rule = replace(rule, by={}, is_lunar="lunar" in named).spelled_out(day)
    else:
        return new
    return replace(moved(new, day), repeats=str(rule))


def _shifted(old: Schedule, by: Duration, today: date) -> Schedule | None:
    """A rule moves with its next occurrence."""
    if old.repeats is None:
        return postponed(old, by)
    zone = ZoneInfo(old.zone)
    current = next_occurrence(old, today, zone) or old
    new, rule = postponed(current, by), Rule.parse(old.repeats)
    day = starts_at(new, zone).date()
    distance: timedelta = day - starts_at(current, zone).date()
    if rule.times:
        times = (by.after(datetime.combine(day, each, zone)).time() for each in rule.times)
        new = replace(new, repeats=str(rule := rule.at_times(times)))
    if not distance:
        return moved(new, starts_at(old, zone).date())
    by_day = {}
    if rule.frequency in ("DAILY", "WEEKLY") and "BYDAY" in rule.by:
        by_day["BYDAY"] = [WEEKDAYS[(WEEKDAYS.index(c[-2:]) + distance.days) % 7] for c in rule.by["BYDAY"]]
    return replace(new, repeats=str(replace(rule, by=by_day).spelled_out(day)))


def redated(text: str, date_words: str) -> str | None:
    """The text with other words for its date, or None unless it has just one."""
    passage = Passage(text)
    parts = phrases(passage)
    whole = dates(passage, parts)
    if len(whole) != 1:
        return None
    # A day and its time may lie apart. The first gives way to the new words, and the others go.
    spans = [
        passage.origin(part.start, part.end) for part in parts if whole[0].start <= part.start < whole[0].end
    ]
    if occasion := _OCCASION.match(text, spans[0][0]):
        spans = [(max(start, occasion.end()), end) for start, end in spans if end > occasion.end()] or spans
    for start, end in reversed(spans[1:]):
        text = re.sub(r"(?i)\s(?:at|on)\s*$", "", text[:start]).rstrip() + text[end:]
    start, end = spans[0]
    return re.sub(r"(?i)\b(?:at|the) $", "", text[:start]) + date_words + text[end:]
