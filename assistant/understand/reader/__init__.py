"""Reads the structure out of a sentence. Its parts load on first use, since most commands only look."""

from functools import lru_cache

from assistant.core.structure import Structure

VERSION = 1
"""Raise it when a release reads differently, and every stored memory is read again."""


@lru_cache(maxsize=8)  # A memory is read as a draft, and again as it is stored.
def read(text: str, kind: str, about: tuple[str, ...] = ()) -> Structure:
    """`about` says whom the sentence's pronouns mean."""
    from assistant.understand.reader.amounts.sentences import amounts_in
    from assistant.understand.reader.claims import reading
    from assistant.understand.reader.items import list_of

    people = reading(text, about)
    return Structure(
        list=list_of(text) if kind in ("todo", "fact") else None,
        amounts=amounts_in(text, about) if kind in ("fact", "event", "note") else (),
        claims=people.claims if kind in ("fact", "event") else (),
        about=about or people.about,
    )
