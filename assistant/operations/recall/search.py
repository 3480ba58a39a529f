"""Finding memories."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from assistant.core.config import Settings
from assistant.core.memory import Filters, Kind, Memory
from assistant.profile import Profile
from assistant.store import lookups
from assistant.understand.dates import parse_period

if TYPE_CHECKING:
    from assistant.search.ranking import Hit
    from assistant.search.recall import Recall

NEAR = 0.45
"""A cosine of the built-in embedder. Every other has its own scale, so there the words decide alone."""


def filters_of(
    profile: Profile,
    tags: Iterable[str] = (),
    kind: Kind | None = None,
    since: str | None = None,
    until: str | None = None,
    everything: bool = False,
) -> Filters:
    """Filters from a caller's words for the days."""
    now = profile.context.now()
    return Filters(
        tags=tuple(tags),
        kinds=(kind,) if kind else (),
        since=parse_period(since, now, past=True).first if since else None,
        until=parse_period(until, now).last if until else None,
        include_inactive=everything,
    )


@dataclass(frozen=True)
class Found:
    hits: "list[Hit]"
    total: int
    """How many pass the filters and hold every word of the query, or at least as many as have been shown."""


def search(
    profile: Profile, query: str, filters: Filters, limit: int, offset: int = 0, about: str | None = None
) -> Found:
    """The best first or, with filters and no query, all that pass them in date order."""
    if query.strip():
        profile.warm_up()  # The models load while the search is imported.
    from assistant.search import listing, ranking

    if about:
        filters = replace(filters, about=(about,))
    if not query.strip() and filters != Filters():
        ids = listing.listed(profile.store, filters)
        return Found(
            [ranking.Hit(m, 0, {}, None) for m in profile.store.many(ids[offset:][:limit])], len(ids)
        )
    hits = ranking.search(profile, query, filters, offset + limit)
    return Found(hits[offset:], max(len(hits), ranking.count(profile, query, filters)))


def answers(
    profile: Profile,
    question: str,
    filters: Filters,
    about: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> "Recall":
    """A page of what answers the question, or with none, of what passes the filters."""
    from assistant.operations.people import directory
    from assistant.search.recall import recall

    personal = directory.answers(profile, about, question, filters) if about else None
    if personal and (personal.inquiry.answers or not question):
        return personal.page(limit, offset)
    found = recall(profile, f"{about or ''} {question}".strip(), filters, limit, offset)
    if personal:  # No sentence about them is known to answer, and a note or a chat may.
        return replace(personal, ranked=[*found.offered, *found.ranked]).page(limit, offset)
    if found.is_a_set or found.after:  # The next page starts at the count of this one.
        return found
    return replace(found, offered=_with_replies(profile, found.offered))


def _with_replies(profile: Profile, memories: list[Memory]) -> list[Memory]:
    """An imported question matches a question well, but what answers it is the next message."""
    from assistant.understand.encoder import labels_of
    from assistant.understand.labels import KEPT

    quoted = []
    for memory in memories:
        quoted.append(memory)
        parts = (memory.thread and labels_of(memory.text)) or []
        if memory.thread and (not parts or parts[-1].operation not in KEPT):
            quoted += profile.store.many(lookups.thread(profile.database, memory.thread, memory.id, limit=1))
    return list(dict.fromkeys(quoted))


def embedding_behind(profile: Profile) -> AbstractContextManager[None]:
    """For a server: within it, a thread downloads, embeds and indexes, and searches only read."""
    from assistant.search import worker

    return worker.embedding_behind(profile)


def related(profile: Profile, topic: str, limit: int, filters: Filters | None = None) -> list[Memory]:
    """All on a topic: what answers it, then what holds half of its words or is near it in meaning."""
    from assistant.understand.sentence import Sentence, likeness

    filters, words = filters or Filters(include_done=True), Sentence(topic).words
    sought = [word for word in words if word.role == "content"] or words
    near = NEAR if profile.settings.embeddings == "builtin" else 1

    def mentions(memory: Memory) -> bool:
        held = Sentence(" ".join([*memory.tags, memory.list or "", memory.searched[:4000]])).words
        return (
            2 * sum(any(likeness(word, other) > 0.5 for other in held) for word in sought) >= len(sought) > 0
        )

    hits = search(profile, topic, filters, limit).hits
    close = [hit.memory for hit in hits if (hit.similarity or 0) > near or mentions(hit.memory)]
    found = answers(profile, topic, filters, limit=limit)
    return list(dict.fromkeys([*(found.offered if found.verdict == "answer" else ()), *close]))[:limit]


def warm_up(settings: Settings) -> None:
    """Starts loading the models, for a process that will stay."""
    from assistant.index import warm_up as models

    models.warm_up(settings)
