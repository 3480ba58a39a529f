"""What every reader hands on: one would-be memory under the record's field names, or why there is none."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, Literal, TextIO

from assistant.catalogue import Phrase
from assistant.resources import table
from assistant.text import folded

MAX_LINE = 10_000_000
MAX_ITEM = 50_000_000
MAX_NESTING = 100

# Bytes that the file's encoding has no character for, as `surrogateescape` reads them.
UNDECODED = re.compile("[\udc80-\udcff]")

# What surrounds data that was pasted from a chat or a web page.
FENCE = re.compile(r"^```\w*\s*$", re.MULTILINE)

Values = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """With neither values nor a fault, it stands for something that is left out by design."""

    unit: Literal["line", "item"]
    number: int
    values: Values = field(default_factory=dict)
    fault: Phrase | None = None
    file: str | None = None


@lru_cache(maxsize=1000)
def meaning(word: str, vocabulary: str = "fields") -> str | None:
    """The field, kind, status or truth value that a heading or a cell spells, in either language."""
    return _spellings(vocabulary).get(_bare(word)) if len(word) <= 100 else None


@cache
def _spellings(vocabulary: str) -> dict[str, str]:
    words = table("data/import_words.toml")[vocabulary]
    return {_bare(spelling): name for name, others in words.items() for spelling in (name, *others)}


def _bare(word: str) -> str:
    return "".join(char for char in folded(word) if unicodedata.category(char)[0] in "LNS")


def named(values: Values) -> Values:
    """The values under the record's names. A key that is already one wins over other words for it."""
    renamed: Values = {}
    for key, value in values.items():
        name = meaning(key) or key
        renamed[key if name in values or name in renamed else name] = value
    return renamed


def bounded_lines(text: TextIO) -> Iterator[str | None]:
    """Each line, or None for one past the limit, which is passed over in pieces."""
    while line := text.readline(MAX_LINE + 1):
        if len(line) <= MAX_LINE or line.endswith(("\n", "\r")):
            yield line
            continue
        while line and not line.endswith(("\n", "\r")):
            line = text.readline(MAX_LINE)
        yield None
