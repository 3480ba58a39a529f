"""What every reader hands on: one would-be memory under the record's field names, or why there is none."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal

from assistant.core.catalogue import Phrase
from assistant.core.memory import MAX_TEXT
from assistant.core.resources import table
from assistant.core.text import folded, well_formed

if TYPE_CHECKING:
    from assistant.files.transfer.statements.payments import Statement

Values = dict[str, Any]


UNREAD_PARTS: Values = {"given": ["amounts", "claims"]}
"""For text that is not the user's word on their own life: a price in it is nobody's spending."""


@dataclass(frozen=True)
class Origin:
    """What an entry is to its source, so that a newer export can update it."""

    key: str
    """Empty for something that the source says is gone."""
    family: str | None = None
    """The whole that it is part of. A part that the whole no longer has is forgotten."""
    alias: str | None = None
    """What it is known by if its key has changed."""
    uid: str | None = None
    modified: str | None = None
    """Sorts in the order of time, so that an older export changes nothing."""
    name: str | None = None
    """Set if another source may give the same key to something else. The parts of one whole share it."""
    place: str | None = None
    """A digest of where its file lay."""


@dataclass(frozen=True)
class Entry:
    unit: Literal["line", "item", "file"]
    number: int
    values: Values = field(default_factory=dict)
    fault: Phrase | None = None
    file: str | None = None
    skipped: str | None = None
    """Why it is left out by design: a `skipped_` entry of the catalogue."""
    caveats: tuple[Phrase, ...] = ()
    origin: Origin | None = None
    statement: "Statement | None" = None


def digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def is_unique(uid: str) -> bool:
    """Unlike 1 or event-2@example.org, which any program that counts its records may give."""
    return re.fullmatch(r"[^\d@]{0,20}\d{0,6}|\D{0,20}\d{1,4}@.*", uid) is None


def mapping(value: Any) -> Values:
    return value if isinstance(value, dict) else {}


def array(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


@lru_cache(maxsize=1000)
def meaning(word: str, vocabulary: str = "fields") -> str | None:
    """The field, kind, status or truth value that a heading or a cell spells, in either language."""
    return _spellings(vocabulary).get(_bare(word)) if len(word) <= 100 else None


@cache
def _spellings(vocabulary: str) -> dict[str, str]:
    words = table("data/import_words.toml")[vocabulary]
    return {_bare(spelling): name for name, others in words.items() for spelling in (name, *others)}


def _bare(word: str) -> str:
    return "".join(char for char in folded(well_formed(word)) if unicodedata.category(char)[0] in "LNS")


def named(values: Values) -> Values:
    """The values under the record's names. A key that is already one wins over other words for it."""
    renamed: Values = {}
    for key, value in values.items():
        name = meaning(key) or key
        renamed[key if name in values or name in renamed else name] = value
    return renamed


def pieces(text: str) -> Iterator[str]:
    """Parts that each fit in a memory, cut at the strongest break near the limit."""
    start = 0
    while len(text) - start > MAX_TEXT:
        limit = start + MAX_TEXT
        breaks = (text.rfind(mark, limit - MAX_TEXT // 4, limit) for mark in ("\n\n", "\n", "。", " "))
        end = next((found + 1 for found in breaks if found > 0), limit)
        yield text[start:end]
        start = end
    yield text[start:]
