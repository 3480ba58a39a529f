"""Checks an entry's values and makes a memory of them."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from assistant.dates import Schedule, checked_schedule, read_schedule
from assistant.dates.schedule import named_zone
from assistant.errors import InputError
from assistant.memory import MAX_TEXT, Kind, Memory, Status, checked_tags, checked_text
from assistant.text import shortened, well_formed
from assistant.transfer.cells import LIST_SEPARATORS
from assistant.transfer.dates import moment_of, schedule_of
from assistant.transfer.entries import Values, meaning
from assistant.transfer.json_files import parsed

MAX_LABEL = 2000
MAX_ID = 10**9

_LABELS = ("replaces", "speaker", "thread", "source", "ref")
_NOTHING = ("", "-", "null", "none", "n/a", "na", "nan", "无")
_FREE_TEXT = ("text", "original", "speaker", "thread", "source", "ref", "tags")


@dataclass(frozen=True)
class Draft:
    """`memory.id` is the id that it had in its old profile, or 0."""

    memory: Memory
    earlier: list[Memory]
    values: Values


def draft_of(given: Values, now: datetime) -> Draft:
    """Raises InputError with what is wrong. `now` stands in for a missing `said_at`."""
    values = {name: None if _is_blank(name, value) else value for name, value in given.items()}
    memory = _memory(values, now)
    history = values.get("history") or []
    versions = parsed(history) if isinstance(history, str) else history
    if not isinstance(versions, list) or not all(isinstance(version, dict) for version in versions):
        raise _bad("history", history)
    current = memory.as_json()
    return Draft(memory, [_memory(current | version, now) for version in versions], values)


def _memory(values: Values, now: datetime) -> Memory:
    text = _string(values, "text", MAX_TEXT)
    if text is None:
        raise InputError("transfer.no_text")
    uid = _label(values, "uid")
    said_at, zone = _said(values, now)
    schedule = _schedule(values, text, said_at.astimezone(zone))
    replaces, speaker, thread, source, ref = (_label(values, name) for name in _LABELS)
    usual = Kind.MESSAGE if speaker or thread else Kind.EVENT if schedule else Kind.FACT
    kind = Kind(_word(values, "kind") or usual)
    old_id, repeated_at = str(values.get("id")), _moment(values, "repeated_at", zone)
    memory = Memory(
        id=int(old_id) if uid and old_id.isdecimal() and len(old_id) < len(str(MAX_ID)) else 0,
        text=checked_text(text),
        original=_string(values, "original", 10 * MAX_TEXT),
        # A note with a source is read-only and follows its file, which this one would not have.
        kind=usual if kind is Kind.NOTE and source else kind,
        status=Status(_word(values, "status") or Status.ACTIVE),
        tags=checked_tags(_listed(values, "tags")),
        importance=_importance(values.get("importance")),
        pinned=_word(values, "pinned") == "true",
        said_at=(said_at if uid else said_at.astimezone(zone)).isoformat(),
        zone=zone.key,
        done_on=tuple(str(moment_of("done_on", day, zone).date()) for day in _listed(values, "done_on")),
        replaces=replaces,
        speaker=speaker,
        thread=thread,
        source=source,
        ref=ref,
        repeated_at=repeated_at.isoformat() if repeated_at else None,
    )
    return (replace(memory, uid=uid) if uid else memory).scheduled(schedule)


def _said(values: Values, now: datetime) -> tuple[datetime, ZoneInfo]:
    """When it was said, and the zone whose days count: the line's, its offset's, or else the user's."""
    named = values.get("zone")
    zone = named_zone(now)
    if named is not None:
        zone = ZoneInfo(checked_schedule(str(now.year), None, str(named).strip(), None).zone)
    said_at = _moment(values, "said_at", zone) or now
    if named is None and said_at.utcoffset() != said_at.astimezone(zone).utcoffset():
        zone = named_zone(said_at)
    return said_at, zone


def _moment(values: Values, name: str, zone: ZoneInfo) -> datetime | None:
    return None if values.get(name) is None else moment_of(name, values[name], zone)


def _schedule(values: Values, text: str, said_at: datetime) -> Schedule | None:
    until, repeats = values.get("until"), values.get("repeats")
    if "when" not in values:
        found = read_schedule(text, said_at)
    else:
        found = None if values["when"] is None else schedule_of("when", values["when"], said_at)
    if until is None and repeats is None:
        return found
    if found is None:
        raise InputError("transfer.needs_when", field="repeats" if until is None else "until")
    end = found.until if until is None else schedule_of("until", until, said_at).when
    return checked_schedule(found.when, end, found.zone, repeats or found.repeats)


def _string(values: Values, name: str, limit: int) -> str | None:
    if (value := values.get(name)) is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        raise _bad(name, value, "text")
    text = str(value)
    if len(text) > limit:
        raise InputError("transfer.field_too_long", field=name, length=len(text), limit=limit)
    return well_formed(text) if text.strip() else None


def _label(values: Values, name: str) -> str | None:
    label = _string(values, name, MAX_LABEL)
    return label and label.strip()


def _word(values: Values, name: str) -> str | None:
    if (value := values.get(name)) is None:
        return None
    if (word := meaning(str(value), name)) is None:
        raise _bad(name, value)
    return word


def _importance(value: object) -> int:
    if value is None:
        return 3
    with suppress(ValueError):
        if (number := float(str(value).replace(",", "."))) in range(1, 6):
            return int(number)
    raise _bad("importance", value)


def _listed(values: Values, name: str) -> list[str]:
    """An array, or a string that holds one, in JSON or as people list things."""
    value = values.get(name)
    if isinstance(value, str):
        try:
            value = parsed(value) if value.lstrip().startswith("[") else _split(value)
        except InputError:
            value = [item.strip("'\"") for item in _split(str(value).strip().strip("[]"))]
    items = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | int) for item in items):
        raise _bad(name, value, "list")
    return [str(item) for item in items]


def _split(text: str) -> list[str]:
    return [item.strip() for item in LIST_SEPARATORS.split(text.replace(" #", ",")) if item.strip()]


def _is_blank(name: str, value: object) -> bool:
    """Whether it is one of the ways to write "no value". In free text, those are words like any other."""
    if isinstance(value, float):
        return math.isnan(value)
    return name not in _FREE_TEXT and isinstance(value, str) and value.strip().lower() in _NOTHING


def _bad(name: str, value: object, expected: str | None = None) -> InputError:
    return InputError(f"transfer.bad_{expected or name}", field=name, value=shortened(str(value)[:200], 60))
