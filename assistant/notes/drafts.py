"""Makes memories of a document's passages: cited, tagged and dated, but never scheduled."""

from datetime import datetime

from assistant.memory import MAX_TAG, MAX_TAGS, Kind, Memory, checked_tags
from assistant.notes.document import Document, SkippedError
from assistant.notes.front_matter import date_in
from assistant.notes.locations import name_of
from assistant.notes.passages import passages_of
from assistant.text import well_formed


def drafts_of(document: Document, location: str, said_at: datetime) -> list[Memory]:
    """Raises SkippedError if the document holds no text."""
    passages, tags = passages_of(document, name_of(location)), _tags(document)
    if not passages:
        raise SkippedError("empty")
    return [
        Memory(
            text=passage.text,
            kind=Kind.NOTE,
            tags=tags,
            said_at=said_at.isoformat(),
            zone=str(said_at.tzinfo),
            source=well_formed(location) + (passage.place and f"#{passage.place}"),
        )
        for passage in passages
    ]


def date_of(document: Document, location: str, now: datetime) -> datetime | None:
    """The date in the front matter or, as for a daily note, at the start of the file's name."""
    name = name_of(location)
    for moment in filter(None, [document.written, date_in(name[:10]) if name[:4].isdigit() else None]):
        zoned = moment.replace(tzinfo=moment.tzinfo or now.tzinfo, microsecond=0)
        if zoned <= now:  # A later date is what the note is about, not when it was written.
            return zoned.astimezone(now.tzinfo)
    return None


def _tags(document: Document) -> tuple[str, ...]:
    """As in Obsidian, `#trip/japan` also counts as `#trip`."""
    nested = [tag.strip("#/").split("/") for tag in document.tags if len(tag.lower()) <= MAX_TAG]
    tags = ("/".join(parts[:depth]) for parts in nested for depth in range(len(parts), 0, -1))
    return checked_tags(list(dict.fromkeys(tags))[:MAX_TAGS])
