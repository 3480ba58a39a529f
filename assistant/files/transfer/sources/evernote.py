"""Reads Evernote's ENEX a note at a time, without ever holding an attachment."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import TextIO
from xml.etree.ElementTree import Element, ParseError, fromstring

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.files.notes.readers.hypertext import plain_text
from assistant.files.transfer.entries import Entry, Origin, Values, digest
from assistant.files.transfer.reading import BLOCK, MAX_LINE, UNDECODED, Reading
from assistant.files.transfer.sources.pages import note_entries

_MARK = re.compile(r"<(/?)(note|data|recognition|alternate-data)(?:\s[^<>]{0,100})?(?<!/)>")
_LONGEST_MARK = 120
_TWELVE_HOURS = re.compile(r"(\d{8}T)(\d\d?)(\d{4})\s?([AP])\.?M\.?Z?", re.IGNORECASE)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_notebook(reading: Reading) -> Iterator[Entry]:
    if not any("<en-export" in line for line in reading.head):
        raise InputError("transfer.not_of_its_kind", name=reading.file.name, kind="ENEX")
    with reading.text() as text:
        for number, source in enumerate(_notes(text), 1):
            entry = Entry("item", number)
            try:
                yield from _entries(_parsed(source), entry, reading)
            except InputError as error:
                yield replace(entry, fault=error.phrase)


def _notes(text: TextIO) -> Iterator[str]:
    """The XML of each note. They are cut apart first, so that a broken one costs no other."""
    kept: list[str] | None = None
    size, is_binary = 0, False
    for piece, mark in _stretches(text):
        if kept is not None and not is_binary and size <= MAX_LINE:
            kept.append(piece)
            size += len(piece)
        if mark and mark[2] != "note":
            is_binary = not mark[1]
        elif mark:
            if kept is not None:
                yield "".join([*kept, mark[0] if mark[1] else ""])
            kept, size, is_binary = None if mark[1] else ["<note>"], 0, False
    if kept is not None:
        yield "".join(kept)


def _stretches(text: TextIO) -> Iterator[tuple[str, re.Match[str] | None]]:
    """The text in pieces, each with the mark that ends it, if one does."""
    rest = ""
    for block in iter(partial(text.read, BLOCK), ""):
        rest, done = rest + block, 0
        for mark in _MARK.finditer(rest):
            yield rest[done : mark.start()], mark
            done = mark.end()
        cut = max(done, len(rest) - _LONGEST_MARK)
        yield rest[done:cut], None
        rest = rest[cut:]
    yield rest, None


def _parsed(source: str) -> Element:
    if len(source) > MAX_LINE:
        raise InputError("transfer.note_too_long", limit=MAX_LINE)
    if UNDECODED.search(source):
        raise InputError("transfer.bad_bytes")
    try:
        # With no DTD, it has no entities but XML's own.
        return fromstring(_NOT_IN_XML.sub("", source).replace("&nbsp;", "&#160;"))
    except ParseError as error:
        title, cause = re.search(r"<title>([^<]{0,100})", source), str(error).partition(":")[0]
        raise InputError("transfer.bad_note", title=title[1] if title else "", cause=cause) from None


def _entries(note: Element, entry: Entry, reading: Reading) -> Iterator[Entry]:
    """ENEX gives no id. A note is the same if made at the same second, with its title or its text."""
    say = reading.context.say
    title, created, content = (_text(note, name) for name in ("title", "created", "content"))
    files = [
        _text(each, "resource-attributes/file-name") or _text(each, "mime")
        for each in note.iterfind("resource")
    ]
    if files:
        reading.report.ignore("attachments")
    lines = [
        plain_text(content),
        _text(note, "note-attributes/source-url"),
        say("transfer.attachments", names=shortened(", ".join(files), 2000)) if files else "",
    ]
    body = "\n".join(filter(None, lines))
    key = digest("evernote", _text(note, "guid") or (created, title))
    alias, modified = digest("evernote", created, body), _text(note, "updated") or None
    origin = Origin(key, key, alias, modified=modified)
    values: Values = {"tags": [tag.text or "" for tag in note.iterfind("tag")], "said_at": _time(created)}
    values["zone"] = reading.context.zone.key
    encrypted = Phrase("transfer.encrypted_part", title=shortened(title, 60))
    caveats = (encrypted,) if "<en-crypt" in content else ()
    yield from note_entries(replace(entry, origin=origin, caveats=caveats), title, body, values)

    for task in _tasks(note, title):
        part = replace(origin, key=digest("evernote task", created, task["text"]), alias=None)
        yield replace(entry, values=values | task | {"kind": "todo", "source": "Evernote"}, origin=part)


def _tasks(note: Element, title: str) -> Iterator[Values]:
    for each in note.iterfind("task"):
        due, rings = _time(_text(each, "dueDate")), _time(_text(each, "reminder/reminderDate"))
        status = "done" if _text(each, "taskStatus") == "completed" else "active"
        task: Values = {"text": _text(each, "title"), "when": due or rings, "status": status}
        if rings:
            notice = datetime.fromisoformat(due or rings) - datetime.fromisoformat(rings)
            task["remind"] = [notice // timedelta(minutes=1)]
        yield from [task] if task["text"] else []
    if title and (reminder := _text(note, "note-attributes/reminder-time")):
        status = "done" if _text(note, "note-attributes/reminder-done-time") else "active"
        yield {"text": title, "when": _time(reminder), "status": status}


def _time(written: str) -> str | None:
    """Some versions write the hour as a clock of twelve does. A note matters more than its date."""
    if twelve := _TWELVE_HOURS.fullmatch(written):
        written = f"{twelve[1]}{int(twelve[2]) % 12 + 12 * (twelve[4].upper() == 'P'):02}{twelve[3]}Z"
    try:
        return written if datetime.fromisoformat(written).tzinfo else f"{written}Z"
    except ValueError:
        return None


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
