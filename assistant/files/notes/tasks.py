"""Finds the dated tasks in a note, as Obsidian, its plugins and Logseq write them."""

import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time

from assistant.core.dates import Schedule, checked_schedule
from assistant.core.errors import InputError
from assistant.core.memory import Kind, Memory, Status, fingerprint
from assistant.core.text import well_formed
from assistant.files.notes.document import Document
from assistant.understand.dates import parse_schedule, read_schedule

_LONGEST = 500
_BULLET = r"[ \t]*+(?:[-*+]|\d+[.)])[ \t]++"
_TASK = re.compile(
    rf"^{_BULLET}(?:\[(?P<box>[ xX/-])\]|(?P<word>TODO|DOING|NOW|LATER|WAITING|WAIT|DONE|CANCELL?ED))[ \t]"
    r"(?P<text>.*+(?:\n[ \t]*+(?:SCHEDULED|DEADLINE):.*+)*+)",
    re.MULTILINE,
)
_DAY = r"(\d{4}-\d\d-\d\d)(?: [A-Za-z]{3}\b)?(?:[ T](\d\d?:\d\d))?"
# The first that a task has is its date.
_MARKS = [
    re.compile(rf"(?:{mark})\ufe0f? ?{_DAY}(?: [.+]?\+(\d{{1,3}})([dwmy]))?[\])>}}]?")
    for mark in (r"📅|📆|🗓|[\[(]?due::?|DEADLINE: <|\(?@\{?", r"⏳|⏰|[\[(]?scheduled::|SCHEDULED: <", "🛫")
]
_RULE = re.compile(r"(?:🔁|\[repeat::) ?([\w ,]++)\]?")
_HOUSEKEEPING = re.compile(
    r"(?:[✅➕❌]|\[(?:completion|created)::) ?[\d-]{10}\]?|[🔺⏫🔼🔽⏬]\ufe0f?|\[#[ABC]\]"
)
_FREQUENCIES = {"d": "DAILY", "w": "WEEKLY", "m": "MONTHLY", "y": "YEARLY"}
_NAMESPACE = uuid.UUID("5d0f1c52-7a0b-4f0e-9d55-3c1f6f1b8a27")


def tasks_of(document: Document, day: date | None, now: datetime) -> Iterator[Memory]:
    """To-dos, done if ticked. Only in the diary of a `day` do words such as "on Friday" date a task.

    The same words with the same date have the same uid, in whichever note they stand.
    """
    written = datetime.combine(day, time.min, now.tzinfo) if day else now
    own = (section for section in document.sections if not section.page)  # A PDF may be a scan of anything.
    for found in (task for section in own for task in _TASK.finditer(section.text)):
        if len(found["text"]) > _LONGEST:
            continue
        words = _HOUSEKEEPING.sub("", found["text"])
        schedule = _marked(words, now)
        for mark in (*_MARKS, _RULE):
            words = mark.sub("", words)
        words = well_formed(" ".join(words.split()))
        schedule = schedule or (read_schedule(words, written) if day else None)
        is_open = found["box"] in (" ", "/") or (found["word"] or "DONE")[:3] not in ("DON", "CAN")
        if schedule and words:
            yield Memory(
                uid=str(uuid.uuid5(_NAMESPACE, f"{fingerprint(words).hex()} {schedule.when[:16]}")),
                text=words,
                kind=Kind.TODO,
                status=Status.ACTIVE if is_open else Status.DONE,
                said_at=min(written, now).isoformat(),
                zone=schedule.zone,
            ).scheduled(schedule)


def _marked(words: str, now: datetime) -> Schedule | None:
    found = next(filter(None, (mark.search(words) for mark in _MARKS)), None)
    if found is None:
        return None
    day, clock, interval, unit = found.groups()
    repeats = unit and f"FREQ={_FREQUENCIES[unit]}" + (f";INTERVAL={interval}" if interval != "1" else "")
    try:
        schedule = checked_schedule(f"{day}T{clock:0>5}" if clock else day, None, now.tzinfo, repeats)
    except InputError:
        return None
    if rule := _RULE.search(words):
        with suppress(InputError):
            start = datetime.fromisoformat(day).replace(tzinfo=now.tzinfo)
            return replace(schedule, repeats=parse_schedule(rule[1].removesuffix("when done"), start).repeats)
    return schedule
