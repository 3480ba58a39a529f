"""Long texts in pages: a note, a memory, an imported conversation, or the conversations of a day."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from assistant.core.dates import Period
from assistant.core.errors import InputError
from assistant.core.memory import Kind, Memory, Status
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.store import lookups, transcripts
from assistant.understand.dates import parse_period, read_period

PAGE = 6000  # Characters.

Part = tuple[str, list[int]]
"""Some text, and the memories that it may quote."""


@dataclass(frozen=True)
class Page:
    text: str
    pages: int
    memories: list[Memory]


def page(profile: Profile, ref: str, number: int = 1) -> Page:
    pages = _paged(_parts(profile, ref.strip()))
    if number > len(pages):
        raise InputError("search.no_such_page", pages=len(pages))
    text, ids = pages[number - 1]
    return Page(text, len(pages), profile.store.many(dict.fromkeys(ids)))


def conversations(profile: Profile, period: Period) -> list[Part]:
    say = profile.context.say
    return [
        (
            say("search.exchange", at=f"{each.at:%Y-%m-%d %H:%M}", message=each.message, answer=each.answer),
            each.memory_ids,
        )
        for each in transcripts.exchanges(profile.database, period, profile.context.zone)
    ]


def _parts(profile: Profile, ref: str) -> list[Part]:
    if number := re.fullmatch(r"#(\d{1,18})", ref):
        return _around(profile, profile.store.get(int(number[1])))
    now = profile.context.now()
    reading = read_period(ref, now)
    if not reading or ref[: reading.start] or ref[reading.end :]:
        return _note(profile, ref)
    parts = conversations(profile, parse_period(ref, now, past=True))
    with suppress(InputError):  # A diary's note has its day for a name.
        parts = [*_note(profile, ref), *parts]
    return parts or [(profile.context.say("search.no_conversation", days=ref), [])]


def _around(profile: Profile, memory: Memory) -> list[Part]:
    """The whole of which the memory is a piece."""
    if memory.status is Status.FORGOTTEN:
        raise InputError("memory.unknown_id", id=memory.id)
    if memory.kind is Kind.NOTE and memory.source:
        return _note(profile, f"#{memory.id}")
    whole = profile.store.many(lookups.thread(profile.database, memory.thread)) if memory.thread else []
    quote = Wording.of(profile.context).quote
    return [
        (quote(each, length=len(each.searched) * max(len(each.attachments), 1)), [each.id])
        for each in whole or [memory]
    ]


def _note(profile: Profile, ref: str) -> list[Part]:
    from assistant.operations import notes

    note = notes.show(profile, ref)
    return [(f"{note.name}\n\n{note.text}", [memory.id for memory in note.memories])]


def _paged(parts: list[Part]) -> list[Part]:
    pages: list[Part] = []
    for text, ids in parts:
        for piece in _pieces(text):
            if pages and len(pages[-1][0]) + len(piece) < PAGE:
                pages[-1] = (f"{pages[-1][0]}\n{piece}", pages[-1][1] + ids)
            else:
                pages.append((piece, ids))
    return pages


def _pieces(text: str) -> Iterator[str]:
    """Cut at the end of a line, or else of a word, where one is in the second half of the page."""
    start = 0
    while len(text) - start > PAGE:
        ends = (text.rfind(mark, start + PAGE // 2, start + PAGE) + 1 for mark in "\n。 ")
        end = next(filter(None, ends), start + PAGE)
        yield text[start:end]
        start = end
    yield text[start:]
