"""What a memory is, and which memories a request is about."""

import hashlib
import re
import unicodedata
import uuid
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import date, datetime
from enum import StrEnum
from typing import Any, ClassVar, Self

from assistant.core.dates import Schedule
from assistant.core.errors import InputError
from assistant.core.structure import Amount, Claim, Structure
from assistant.core.text import HAN, well_formed

MAX_TEXT = 100_000
MAX_TAGS = 100
MAX_TAG = 200
USUAL_IMPORTANCE = 3


class Kind(StrEnum):
    FACT = "fact"
    EVENT = "event"
    TODO = "todo"
    ITEM = "item"
    NOTE = "note"
    MESSAGE = "message"


OWN_KINDS = (Kind.FACT, Kind.EVENT, Kind.TODO, Kind.ITEM)
"""What the user said in order to have it kept, as against files and imported conversations."""


class Status(StrEnum):
    ACTIVE = "active"
    DONE = "done"
    REPLACED = "replaced"
    FORGOTTEN = "forgotten"


PDF = "application/pdf"
SUFFIXES = {"image/jpeg": ".jpg", "image/png": ".png", PDF: ".pdf"}
"""The types in which attachments are kept."""


@dataclass(frozen=True, slots=True)
class Attachment:
    """A photo or a PDF. `id` is the SHA-256 of its bytes, and `text` what it says, once that is read."""

    id: str
    name: str
    type: str
    bytes: int
    text: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """The fields are the JSON that commands print, in order. `id` is 0 until it is stored."""

    __pydantic_config__: ClassVar = {  # For the API's schema.
        "json_schema_serialization_defaults_required": True,
        "use_attribute_docstrings": True,
    }

    id: int = 0
    uid: str = field(default_factory=lambda: str(uuid.uuid4()))
    text: str
    original: str | None = None
    kind: Kind = Kind.FACT
    status: Status = Status.ACTIVE
    tags: tuple[str, ...] = ()
    importance: int = USUAL_IMPORTANCE
    pinned: bool = False
    said_at: str
    when: str | None = None
    until: str | None = None
    zone: str
    repeats: str | None = None
    done_on: tuple[str, ...] = ()
    replaces: str | None = None
    speaker: str | None = None
    thread: str | None = None
    source: str | None = None
    ref: str | None = None
    repeated_at: str | None = None
    repeated_on: tuple[str, ...] = ()
    """The later days on which it was said again."""
    skipped: tuple[str, ...] = ()
    """The days, in its own zone, of occurrences that do not take place."""
    remind: tuple[int, ...] = ()
    """Minutes before each occurrence."""
    list: str | None = None
    amounts: tuple[Amount, ...] = ()
    claims: tuple[Claim, ...] = ()
    about: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    """Which of the four parts above came from a tool, a flag or a file. The others follow the text."""
    private: bool = False
    attachments: tuple[Attachment, ...] = ()

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """The inverse of `as_json`, today's or format 1's. It trusts its input."""
        typed: dict[str, Any] = {name: tuple(values.get(name, ())) for name in ARRAYS}
        typed |= {
            "kind": Kind(values["kind"]),
            "status": Status(values["status"]),
            "pinned": bool(values["pinned"]),
            "private": bool(values.get("private")),
            "amounts": tuple(map(Amount.from_json, typed["amounts"])),
            "claims": tuple(Claim(**claim) for claim in typed["claims"]),
            "attachments": tuple(Attachment(**each) for each in typed["attachments"]),
        }
        return cls(**values | typed)

    def as_json(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in FIELDS}
        return (
            values
            | {name: [*values[name]] for name in ARRAYS}
            | {"amounts": [a.as_json() for a in self.amounts], "claims": [asdict(c) for c in self.claims]}
            | {"attachments": [asdict(each) for each in self.attachments]}
        )

    def giving(self, **parts: Any) -> Self:
        """The memory with these parts of its structure set for good, whatever its text seems to say."""
        return replace(self, **parts, given=tuple(p for p in PARTS if p in parts or p in self.given))

    @property
    def searched(self) -> str:
        """The text with its attachments' words. Those are for finding it, and are not the user's own."""
        return "\n".join([self.text, *(each.text for each in self.attachments if each.text)])

    @property
    def last_said(self) -> datetime:
        """Saying a thing again makes it the newest word on its subject."""
        return datetime.fromisoformat(self.repeated_at or self.said_at)

    @property
    def schedule(self) -> Schedule | None:
        return Schedule(self.when, self.until, self.zone, self.repeats) if self.when else None

    def scheduled(self, schedule: Schedule | None) -> Self:
        if schedule is None:
            return replace(self, when=None, until=None, repeats=None, skipped=())
        return replace(
            self, when=schedule.when, until=schedule.until, zone=schedule.zone, repeats=schedule.repeats
        )


FIELDS = tuple(entry.name for entry in fields(Memory))
ARRAYS = tuple(entry.name for entry in fields(Memory) if entry.default == ())
PARTS = tuple(entry.name for entry in fields(Structure))


def checked_text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise InputError("memory.too_long", length=len(text), limit=MAX_TEXT)
    if not text.strip():
        raise InputError("memory.empty")
    return well_formed(text.strip())


def checked_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """Tags in lower case, without a leading `#` or repeats."""
    cleaned = (well_formed(tag).strip().removeprefix("#").lower() for tag in tags)
    kept = tuple(dict.fromkeys(filter(None, cleaned)))
    if len(kept) > MAX_TAGS or any(len(tag) > MAX_TAG for tag in kept):
        raise InputError("memory.too_many_tags", count=MAX_TAGS, length=MAX_TAG)
    return kept


def fingerprint(text: str) -> bytes:
    """Equal for texts that differ only in case, width, spacing or final punctuation."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    plain = re.sub(f" (?=[{HAN}])|(?<=[{HAN}]) ", "", plain)
    return hashlib.blake2b((plain.rstrip(".。!?,;~ ") or plain).encode(), digest_size=16).digest()


@dataclass(frozen=True)
class Filters:
    """A memory must have every tag, and have happened or been said within the days."""

    tags: tuple[str, ...] = ()
    kinds: tuple[Kind, ...] = ()
    since: date | None = None
    until: date | None = None
    include_done: bool = False
    include_inactive: bool = False
    about: tuple[str, ...] = ()
    """Names, of which it must be about one."""
