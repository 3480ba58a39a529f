"""Reads a date that corrects another, and so may leave out what stays the same."""

import re
from dataclasses import replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from assistant.dates.grammar.passage import Passage
from assistant.dates.grammar.slots import CLOCK, PINNING, Slots
from assistant.dates.grammar.spans import dates, phrases
from assistant.dates.grammar.statements import best_schedule
from assistant.dates.options import trusted
from assistant.dates.schedule import Schedule, precision, starts_at

_BARE = 16  # Characters. In a correction this short, "at 8" can only be a time.
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
# The last word of "quiz night" or "parents evening" is part of the name.
_OCCASION = re.compile(r"(?i)(?<=[\w'] )(?:morning|evening|night) (?!of\b)")


def amended(old: Schedule, words: str, now: datetime) -> Schedule | None:
    """ "The 16th" keeps the old month, "Thursday" the old week, and "4pm" the old day. None if no date."""
    passage = Passage(words)
    pieces = dates(passage, trusted(passage) if len(words) <= _BARE else phrases(passage))
    if not pieces:
        return None
    zone = ZoneInfo(old.zone)
    start, said = starts_at(old, zone), pieces[-1].slots
    named = said.keys() - CLOCK - {"implied", *(PINNING if said.get("implied") else ())}
    if not named:
        day = start.date()
    elif named == {"weekday"}:
        day = max(start.date() - timedelta(start.weekday()), now.date())
    elif named == {"day"}:
        day = max(start.date().replace(day=1), now.date())
    else:
        day = None
    if day:  # Read alone, the date's words have no tense to pull them into the past: "it was 4pm".
        first, last = passage.origin(pieces[-1].start, pieces[-1].end)
        passage = Passage(("at " if words[first:last].isdecimal() else "") + words[first:last])
        pieces, now = dates(passage, trusted(passage)), datetime.combine(day, time.min, zone)
    new = best_schedule(passage, pieces, now)
    if new is None:
        return None
    if precision(old) == "time" and precision(new) == "day" and not new.until:
        kept = datetime.combine(starts_at(new, zone).date(), start.time(), zone)
        new = replace(new, when=kept.isoformat(), zone=old.zone)
    elif precision(old) == "time" and not named and not said.keys() & {"meridiem", "part"}:
        new = _in_the_same_half(new, start)
    return replace(new, repeats=_moved_rule(old.repeats, said, named) or new.repeats) if old.repeats else new


def _moved_rule(rule: str, said: Slots, named: set[str]) -> str | None:
    """The old repetition on its new day, or None if the words name one particular date."""
    if named == {"weekday"} and "FREQ=WEEKLY" in rule:
        part, value = "BYDAY", _WEEKDAYS[said["weekday"]]
    elif named == {"day"} and "FREQ=MONTHLY" in rule:
        part, value = "BYMONTHDAY", str(said["day"])
    else:
        return None if named else rule
    moved, count = re.subn(rf"{part}=\w+(?=;|$)", f"{part}={value}", rule)
    return moved if count else None


def _in_the_same_half(new: Schedule, old: datetime) -> Schedule:
    """After 7pm, "make it 8" is in the evening too."""
    moment = datetime.fromisoformat(new.when)
    if moment.hour >= 12 or new.until:
        return new
    nearest = min(moment, moment + timedelta(hours=12), key=lambda each: abs(each - old))
    return replace(new, when=nearest.isoformat())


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
