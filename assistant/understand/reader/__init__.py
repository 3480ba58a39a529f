"""Reads the structure out of a sentence. Its parts load on first use, since most commands only look."""

from collections.abc import Callable, Collection
from typing import Any

from assistant.understand.checkpoints import PARSER

VERSION = 4
"""Raise it when a release reads differently, and every stored memory is read again."""
UNREAD = 0


def version() -> int:
    """What is saved before the encoder has been downloaded is read once it has."""
    return VERSION if PARSER.base.folder.is_dir() else UNREAD


def read(text: str, kind: str, about: tuple[str, ...], parts: Collection[str]) -> dict[str, Any]:
    """Those parts of `Structure`, by name. `about` says whom the sentence's pronouns mean."""
    from assistant.understand.encoder import labels_of
    from assistant.understand.reader.amounts import amounts_of
    from assistant.understand.reader.claims import reading
    from assistant.understand.reader.items import list_of

    def amounts() -> tuple[object, ...]:
        return tuple(amount for part in labels_of(text) or () for amount in amounts_of(part, about))

    readers: dict[str, Callable[[], object]] = {
        "list": lambda: list_of(text) if kind in ("todo", "fact") else None,
        "amounts": lambda: amounts() if kind in ("fact", "event", "note") else (),
        "claims": lambda: reading(text, about).claims if kind in ("fact", "event") else (),
        "about": lambda: about or reading(text, about).about,
    }
    return {part: readers[part]() for part in parts}
