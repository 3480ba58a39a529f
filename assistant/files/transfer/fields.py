"""Checks an entry's values and makes a memory of them."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any, get_args
from zoneinfo import ZoneInfo

from assistant.core.dates import Schedule, checked_schedule
from assistant.core.dates.schedule import named_zone
from assistant.core.errors import InputError
from assistant.core.memory import MAX_TEXT, PARTS, Kind, Memory, Status, checked_tags, checked_text
from assistant.core.structure import Amount, Claim, Flow
from assistant.core.text import shortened, well_formed
from assistant.files.attachments import imported
from assistant.files.transfer.dates import moment_of, schedule_of
from assistant.files.transfer.entries import Origin, Values, meaning
from assistant.files.transfer.sources.json_files import parsed
from assistant.files.transfer.tables.cells import LIST_SEPARATORS
from assistant.understand.dates import read_schedule

MAX_LABEL = 2000
MAX_ID = 10**9

_MOST_DIGITS = 60
_LABELS = ("replaces", "speaker", "thread", "source", "ref")
_NOTHING = ("", "-", "null", "none", "n/a", "na", "nan", "无")
_FREE_TEXT = ("text", "original", "speaker", "thread", "source", "ref", "tags", "list", "about")


@dataclass(frozen=True)
class Draft:
    """`memory.id` is the id that it had in its old profile, or 0."""

    memory: Memory
    earlier: list[Memory]
    values: Values
    origin: Origin | None = None
    files: tuple[bytes, ...] = ()


def draft_of(given: Values, now: datetime) -> Draft:
    """Raises InputError with what is wrong. `now` stands in for a missing `said_at`."""
    values = {name: None if _is_blank(name, value) else value for name, value in given.items()}
    memory = _memory(values, now)
    versions = _objects(values, "history")
    current = memory.as_json() if versions else {}
    earlier = [_memory(current | version, now) for version in versions]
    # Other programs have attachments too, of other shapes and with no uid.
    uploads = [imported(each) for each in _objects(values, "attachments")] if values.get("uid") else []
    memory = replace(memory, attachments=tuple(upload.attachment for upload in uploads))
    return Draft(memory, earlier, values, files=tuple(upload.data for upload in uploads if upload.data))


def _memory(values: Values, now: datetime) -> Memory:
    text = _string(values, "text", MAX_TEXT)
    if text is None:
        raise InputError("transfer.no_text")
    uid = _label(values, "uid")
    said_at, zone = _said(values, now)
    is_item = _word(values, "kind") == Kind.ITEM or (values.get("list") and not values.get("kind"))
    schedule = _schedule({"when": None} | values if is_item else values, text, said_at.astimezone(zone))
    replaces, speaker, thread, source, ref = (_label(values, name) for name in _LABELS)
    usual = (
        Kind.ITEM if is_item else Kind.MESSAGE if speaker or thread else Kind.EVENT if schedule else Kind.FACT
    )
    kind = Kind(_word(values, "kind") or usual)
    old_id, repeated_at = str(values.get("id")), _moment(values, "repeated_at", zone)
    # The first release knew only the last day on which a thing was said again.
    has_only_the_last = "repeated_on" not in values
    again = {str(repeated_at.date())} - {str(said_at.date())} if repeated_at and has_only_the_last else ()
    memory = Memory(
        id=int(old_id) if uid and old_id.isdecimal() and len(old_id) < len(str(MAX_ID)) else 0,
        text=checked_text(text),
        original=_string(values, "original", 10 * MAX_TEXT),
        # A note with a source is read-only and follows its file, which this one would not have.
        kind=usual if kind is Kind.NOTE and source else kind,
        status=Status(_word(values, "status") or Status.ACTIVE),
        tags=checked_tags(_listed(values, "tags")),
        importance=_importance(values.get("importance")),
        pinned=_word(values, "pinned", "truth") == "true",
        private=_word(values, "private", "truth") == "true",
        said_at=(said_at if uid else said_at.astimezone(zone)).isoformat(),
        zone=zone.key,
        done_on=_days(values, "done_on", zone),
        skipped=_days(values, "skipped", zone),
        repeated_on=_days(values, "repeated_on", zone) or tuple(again),
        remind=_minutes(values),
        replaces=replaces,
        speaker=speaker,
        thread=thread,
        source=source,
        ref=ref,
        repeated_at=repeated_at.isoformat() if repeated_at else None,
        **_structure(values),
    )
    return (replace(memory, uid=uid) if uid else memory).scheduled(schedule)


def _structure(values: Values) -> dict[str, Any]:
    """A line that does not say which parts were given gives all that it has."""
    parts = {
        "list": _label(values, "list"),
        "amounts": tuple(map(_amount, _objects(values, "amounts"))),
        "claims": tuple(map(_claim, _objects(values, "claims"))),
        "about": tuple(map(well_formed, _listed(values, "about"))),
    }
    given = _listed(values, "given") if "given" in values else [part for part in PARTS if parts[part]]
    return parts | {"given": tuple(part for part in PARTS if part in given)}


def _amount(values: Values) -> Amount:
    labels = {name: _label(values, name) for name in ("unit", "topic", "party", "flow")}
    with suppress(KeyError, ArithmeticError):
        amount = Amount.from_json(values | labels)
        is_sane = amount.value.is_finite() and abs(amount.value.adjusted()) < _MOST_DIGITS
        if is_sane and amount.flow in get_args(Flow):
            return amount
    raise _bad("amounts", values)


def _claim(values: Values) -> Claim:
    subject, relation, value = (_label(values, name) for name in ("subject", "relation", "value"))
    if not (subject and relation and value):
        raise _bad("claims", values)
    return Claim(subject, relation, value, bool(values.get("retired")))


def _objects(values: Values, name: str) -> list[Values]:
    written = values.get(name) or []
    objects = parsed(written) if isinstance(written, str) else written
    if not isinstance(objects, list) or not all(isinstance(each, dict) for each in objects):
        raise _bad(name, written, "history")
    return objects


def _days(values: Values, name: str, zone: ZoneInfo) -> tuple[str, ...]:
    """Under a rule of several times a day, one of them may be named."""
    form = "%Y-%m-%dT%H:%M" if "BYHOUR" in str(values.get("repeats")).upper() else None
    moments = ((len(day) > len("2026-04-15"), moment_of(name, day, zone)) for day in _listed(values, name))
    return tuple(at.strftime(form) if form and is_timed else str(at.date()) for is_timed, at in moments)


def _minutes(values: Values) -> tuple[int, ...]:
    minutes = _listed(values, "remind")
    if not all(re.fullmatch(r"-?\d{1,8}", each) for each in minutes):
        raise _bad("remind", values["remind"])
    return tuple(map(int, minutes))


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


def _word(values: Values, name: str, vocabulary: str | None = None) -> str | None:
    if (value := values.get(name)) is None:
        return None
    if (word := meaning(str(value), vocabulary or name)) is None:
        raise _bad(name, value, vocabulary)
    return word


def _importance(value: object) -> int:
    if value is None:
        return 3
    with suppress(ValueError):
        number = float((meaning(str(value), "importance") or str(value)).replace(",", "."))
        if number in range(1, 6):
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
