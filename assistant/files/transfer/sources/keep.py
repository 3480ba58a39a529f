"""Reads a note of Google Keep, as Takeout writes it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from assistant.core.memory import fingerprint
from assistant.files.transfer.entries import Entry, Origin, Values, array, digest, mapping
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.sources.pages import note_entries

_SECOND = 10**6
_LIST = re.compile(r"(?<=.)(?: list|清单)$")


def is_keeps(value: Values) -> bool:
    return not value.keys().isdisjoint(("textContent", "listContent", "userEditedTimestampUsec", "isTrashed"))


def read_note(note: Values, entry: Entry, reading: Reading) -> Iterator[Entry]:
    """Takeout gives no id. The microsecond at which a note was made is as good, where it has one."""
    title, body = _text(note.get("title")), _text(note.get("textContent"))
    created, edited = (_time(note.get(f"{name}TimestampUsec")) for name in ("created", "userEdited"))
    key = digest("keep", created, *() if created % _SECOND else [title or reading.file.path.name])
    alias = digest("keep", created, body) if body else None
    origin = Origin(key, key, alias, modified=f"{edited:020}" if edited else None)
    if note.get("isTrashed"):
        yield replace(entry, skipped="trash", origin=replace(origin, key=""))
        return
    for name in filter(note.get, ("attachments", "sharees")):
        reading.report.ignore(name)
    tags = [_text(mapping(label).get("name")) for label in array(note.get("labels"))]
    values: Values = {
        "tags": [*tags, "archived"] if note.get("isArchived") else tags,
        "importance": 4 if note.get("isPinned") else None,
        "said_at": (created or edited) // _SECOND or None,
    }
    links = (_text(mapping(link).get("url")) for link in array(note.get("annotations")))
    body = "\n".join([body, *(link for link in links if link not in body)]).strip()
    items = [item for item in map(mapping, array(note.get("listContent"))) if _text(item.get("text"))]
    if body or not items:
        yield from note_entries(replace(entry, origin=origin), title, body, values)
    name = _LIST.sub("", " ".join(title.lower().split())) or reading.context.say("transfer.untitled_list")
    met: Counter[bytes] = Counter()
    for item in items:
        text = _text(item["text"])
        met[words := fingerprint(text)] += 1
        told = {"text": text, "kind": "item", "list": name, "when": None, "source": "Google Keep"}
        told["status"] = "done" if item.get("isChecked") else "active"
        part = replace(origin, key=digest(key, words, met[words]), alias=None)
        yield replace(entry, values=values | told, origin=part)


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _time(value: Any) -> int:
    return int(value) if str(value).isdecimal() and len(str(value)) < 20 else 0
