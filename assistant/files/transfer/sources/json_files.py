"""Reads JSON: a value a line, or a document of any size whose array is taken an item at a time."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, TextIO

import ijson

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.files.transfer.dates import DATE_FIELDS, DateOrder
from assistant.files.transfer.entries import Entry, Origin, Values, digest, meaning, named
from assistant.files.transfer.reading import FENCE, MAX_ITEM, MAX_LINE, UNDECODED, NotAnExportError, Reading
from assistant.files.transfer.report import Report
from assistant.files.transfer.sources import assistants, keep

MAX_NESTING = 100
_WRAPPERS = ("results", "memories", "conversations", "data", "items")
_NO_MEMORY = ("transfer.no_text", "transfer.not_an_object")
_OPENS_AN_ARRAY = re.compile(r"\[\s*+(?:\{|\Z)")
_OPENS_AN_OBJECT = re.compile(r"\{(?:.{0,200}[\[{])?")


def is_json(head: list[str]) -> bool:
    """True of a blank file too, which is what an empty profile exports. One broken line may come first."""
    first, second = _opening(head)
    is_blank = not any(map(str.strip, head))
    return is_blank or first[:1] == "{" or _is_document(first, second) or second[:2] == '{"'


def read_json(reading: Reading) -> Iterator[Entry]:
    """Among other files, one that does not open with a memory is somebody's settings."""

    def glance() -> Iterator[Values]:
        return (entry.values for entry in _read(replace(reading, report=Report())))

    @cache
    def has_several_users() -> bool:
        return len({*map(assistants.mem0s_user, glance())} - {None}) > 1

    date_order = DateOrder(
        reading.options.day_first, (date for each in glance() for date in _dates(each).values())
    )
    for position, entry in enumerate(_read(reading)):
        if not position and entry.fault and entry.fault.key in _NO_MEMORY:
            if not reading.is_alone:
                raise NotAnExportError
            if reading.file.path.name.startswith("manifest"):
                raise InputError("transfer.only_a_manifest", name=reading.file.name)
        settled: Values = {name: date_order.settled(date) for name, date in _dates(entry.values).items()}
        if entry.origin and (user := assistants.mem0s_user(entry.values)) and has_several_users():
            settled |= {"speaker": user, "when": None}  # There is no telling which of them is this user.
        yield replace(entry, values=entry.values | settled) if settled else entry


def _dates(values: Values) -> dict[str, str]:
    return {name: values[name] for name in DATE_FIELDS if isinstance(values.get(name), str)}


def _read(reading: Reading) -> Iterator[Entry]:
    return _read_document(reading) if _is_document(*_opening(reading.head)) else _read_lines(reading)


def _opening(head: list[str]) -> list[str]:
    """A file's first two lines that could be JSON."""
    return [*(line.strip() for line in head if not _is_blank_or_comment(line)), "", ""][:2]


def _is_document(first: str, second: str) -> bool:
    """Whether JSON that starts like this must be read as a whole, not line by line."""
    if first.startswith("{") and not first.endswith("}"):
        return second.startswith('"') or _OPENS_AN_OBJECT.fullmatch(first) is not None
    return _OPENS_AN_ARRAY.match(first) is not None or (first, second) == ("[]", "")


def _is_blank_or_comment(line: str) -> bool:
    line = line.strip()
    return not line or line.startswith(("//", "#")) or FENCE.match(line) is not None


def _read_lines(reading: Reading) -> Iterator[Entry]:
    for number, line in enumerate(reading.lines(), 1):
        try:
            if line is None:
                raise InputError("transfer.line_too_long", limit=MAX_LINE)
            # Files joined end to end keep their byte order marks, and lines cut from an array their commas.
            if not _is_blank_or_comment(line := line.lstrip("\ufeff").strip().removesuffix(",")):
                yield from _entries(Entry("line", number), parsed(line), reading)
        except InputError as error:
            yield Entry("line", number, fault=error.phrase)


def parsed(line: str) -> Any:
    if UNDECODED.search(line):
        raise InputError("transfer.bad_bytes")
    try:
        value = json.loads(line, strict=False)
    except RecursionError:
        raise InputError("transfer.too_deep", limit=MAX_NESTING) from None
    except ValueError as error:
        raise InputError("transfer.bad_json", column=getattr(error, "colno", 1)) from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        holders = [each for each in level if isinstance(each, dict | list)]
        if not holders:
            return value
        level = [inner for each in holders for inner in (each.values() if isinstance(each, dict) else each)]
    raise InputError("transfer.too_deep", limit=MAX_NESTING)


def _read_document(reading: Reading) -> Iterator[Entry]:
    """Nothing after a fault in the syntax can be trusted, so reading ends there."""
    number = 0
    with reading.text() as text:
        try:
            for number, value in enumerate(_items(_Feed(text)), 1):
                yield from _entries(Entry("item", number), value, reading)
        except InputError as error:
            yield Entry("item", number + 1, fault=Phrase("transfer.rest_unread", cause=error.phrase))


class _Feed:
    """The text as UTF-8 for the parser, with a limit on how much one item may take."""

    # Exports hold emoji cut in half, whose escapes the parser would not accept.
    _ESCAPES = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self.taken = 0

    def read(self, size: int) -> bytes:
        piece = self._text.read(size)
        while "\\" in piece[-6:] and self.taken + len(piece) <= MAX_ITEM and (more := self._text.read(size)):
            piece += more
        self.taken += len(piece)
        if self.taken > MAX_ITEM:
            raise InputError("transfer.item_too_long", limit=MAX_ITEM)
        if UNDECODED.search(piece):
            raise InputError("transfer.bad_bytes")
        if "\n```" in piece:
            piece = FENCE.sub("", piece)
        return self._ESCAPES.sub(lambda found: found[1] or "\ufffd", piece).encode()


def _items(feed: _Feed) -> Iterator[Any]:
    """Each top-level value or, if that is an array, each of its items."""
    depth, builder = 0, ijson.ObjectBuilder()
    try:
        for event, value in ijson.basic_parse(feed, multiple_values=True, allow_comments=True):
            if not depth and event in ("start_array", "end_array"):
                continue
            builder.event(event, value)
            if event in ("start_map", "start_array"):
                depth += 1
                if depth > MAX_NESTING:
                    raise InputError("transfer.too_deep", limit=MAX_NESTING)
            elif event in ("end_map", "end_array"):
                depth -= 1
            if not depth:
                yield builder.value
                builder, feed.taken = ijson.ObjectBuilder(), 0
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        cause = shortened(str(error).partition("\n")[0].rstrip("."), 80)
        raise InputError("transfer.bad_document", cause=cause) from None


def _entries(entry: Entry, value: Any, reading: Reading) -> Iterator[Entry]:
    if not isinstance(value, dict):
        yield replace(entry, fault=Phrase("transfer.not_an_object"))
    elif keep.is_keeps(value):
        yield from keep.read_note(value, entry, reading)
    elif (converted := assistants.converted(value)) is not None:
        # mem0 rewrites a memory under its id. Exports give UTC, but "yesterday" was the user's.
        origin = Origin(digest("mem0", value["id"])) if "memory" in value and value.get("id") else None
        zone = {"zone": reading.context.zone.key}
        left_out = replace(entry, skipped="message")
        for values in converted:
            yield replace(entry, values=values | zone, origin=origin) if values else left_out
    elif "text" not in (values := named(value)) or isinstance(values["text"], list):
        wrapped = next((value[key] for key in _WRAPPERS if isinstance(value.get(key), list)), None)
        if wrapped is None:
            yield replace(entry, fault=Phrase("transfer.no_text"))
        elif value.get("next") or (isinstance(value.get("count"), int) and value["count"] > len(wrapped)):
            yield replace(entry, caveats=(Phrase("transfer.partial", count=len(wrapped)),))
        for position, item in enumerate(wrapped or (), 1):
            yield from _entries(Entry("item", position), item, reading)
    elif "text" not in value and any(meaning(key, "columns") == "amount" and value[key] for key in value):
        yield replace(entry, fault=Phrase("statements.in_json"))
    else:
        yield replace(entry, values=values)
