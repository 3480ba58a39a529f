"""Makes memories of a document's passages: cited, tagged and dated."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time

from assistant.core.memory import MAX_TAG, MAX_TAGS, Kind, Memory, checked_tags
from assistant.core.text import well_formed
from assistant.files.notes.document import Document
from assistant.files.notes.locations import is_address, name_of
from assistant.files.notes.passages import passages_of
from assistant.files.notes.readers.front_matter import date_in
from assistant.store.sources.skipped import SkippedError


def drafts_of(document: Document, location: str, said_at: datetime) -> list[Memory]:
    """Raises SkippedError if the document holds no text."""
    passages, tags = passages_of(document, name_of(location)), tags_of(document.tags)
    day = diary_day(location)
    if not passages:
        raise SkippedError("empty")
    return [
        Memory(
            text=passage.text,
            kind=Kind.NOTE,
            tags=tags,
            said_at=said_at.isoformat(),
            when=day.isoformat() if day else None,
            zone=str(said_at.tzinfo),
            source=well_formed(location) + (passage.place and f"#{passage.place}"),
        )
        for passage in passages
    ]


def diary_day(location: str) -> date | None:
    """The day whose diary the file is, by a name such as `2027_01_11` or `Jan 11th, 2027`."""
    name = name_of(location).replace("_", "-")
    if filed := re.search(r"(\d{4})[/\\](\d\d)[/\\](\d\d)\.\w+$", location):
        name = "-".join(filed.groups())
    found = date_in(name) if re.search(r"\d{4}", name) and not is_address(location) else None
    if found is None and re.match(r"\d{8}\b", name):
        found = date_in(name[:8])
    return found.date() if found and found.time() == time.min else None


def date_of(document: Document, location: str, now: datetime) -> datetime | None:
    """The date in the front matter or, as for a daily note, at the start of the file's name."""
    day = diary_day(location)
    for moment in filter(None, [document.written, datetime.combine(day, time.min) if day else None]):
        zoned = moment.replace(tzinfo=moment.tzinfo or now.tzinfo, microsecond=0)
        if zoned <= now:  # A later date is what the note is about, not when it was written.
            return zoned.astimezone(now.tzinfo)
    return None


def tags_of(written: Iterable[str]) -> tuple[str, ...]:
    """As in Obsidian, `#trip/japan` also counts as `#trip`."""
    nested = [tag.strip("#/").split("/") for tag in written if len(tag.lower()) <= MAX_TAG]
    tags = ("/".join(parts[:depth]) for parts in nested for depth in range(len(parts), 0, -1))
    return checked_tags(list(dict.fromkeys(tags))[:MAX_TAGS])
