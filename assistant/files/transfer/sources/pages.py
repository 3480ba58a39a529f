"""Notes as memories: from Markdown files, daily or not, and for the readers of other notebooks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from assistant.core.errors import InputError
from assistant.files.notes.drafts import date_of, diary_day, tags_of
from assistant.files.notes.formats import Format, format_of, read
from assistant.files.notes.tasks import tasks_of
from assistant.files.transfer.entries import UNREAD_PARTS, Entry, Origin, Values, digest, pieces
from assistant.files.transfer.reading import Reading
from assistant.store.sources.skipped import SkippedError

NOTION_ID = re.compile(r" ?\b([0-9a-f]{32})(?:_all)?$")
_OF_A_TASK = ("text", "kind", "status", "when", "until", "repeats")


def note_entries(entry: Entry, title: str, body: str, values: Values) -> Iterator[Entry]:
    """A note opens with its title. One that is too long for a memory is several."""
    assert entry.origin
    origin, text = entry.origin, "\n".join(filter(None, [title.strip(), body.strip()]))
    if not text:
        yield replace(entry, skipped="empty", origin=replace(origin, key=""))
    for number, piece in enumerate(filter(str.strip, pieces(text)), 1):
        part = origin if number == 1 else replace(origin, key=digest(origin.key, number), alias=None)
        yield replace(
            entry, values=UNREAD_PARTS | {"text": piece, "kind": "note", "when": None} | values, origin=part
        )
        entry = replace(entry, caveats=())


def read_page(reading: Reading) -> Iterator[Entry]:
    file, now, entry = reading.file, reading.context.now(), Entry("file", 0)
    kind = format_of(file.name) or Format.TEXT
    try:
        kind.check_size(file.size)
        with reading.data() as stream:
            document = read(stream.read(), kind, reading.encoding)
    except SkippedError as error:
        if error.cause != "empty":
            raise InputError("notes.not_added", path=file.name, cause=error.phrase) from None
        yield replace(entry, skipped="empty")
        return
    day, written = diary_day(file.name), date_of(document, file.name, now)
    if not written and file.modified and 0 < file.modified < now.timestamp():
        written = datetime.fromtimestamp(int(file.modified), now.tzinfo)
    name, notion = NOTION_ID.sub("", file.path.stem), NOTION_ID.search(file.path.stem)
    key = digest("page", notion[1] if notion else file.path.name if day else file.name)
    values: Values = {"tags": list(tags_of(document.tags)), "said_at": written and written.isoformat()}
    if day:  # What a diary says is about the user's own life, so its amounts and people are read.
        values |= {"when": str(day), "given": []}
    title = document.title if document.title.casefold() != name.casefold() else ""
    origin = Origin(key, key, alias=digest("page", name, document.text), name=None if notion else key)
    if document.text or document.title:
        yield from note_entries(replace(entry, origin=origin), name, f"{title}\n{document.text}", values)
    else:
        yield replace(entry, skipped="empty", origin=replace(origin, key=""))
    for task in {task.uid: task for task in tasks_of(document, day, now)}.values():
        told = {field: value for field, value in task.as_json().items() if field in _OF_A_TASK}
        origin = Origin(
            digest("task", task.uid), key, uid=task.uid, modified=str(day) if day else None, name=origin.name
        )
        yield replace(entry, values=told | {"said_at": values["said_at"], "source": name}, origin=origin)
