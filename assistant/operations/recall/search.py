"""Finding memories."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from assistant.core.config import Settings
from assistant.core.memory import Filters, Kind, Memory
from assistant.profile import Profile
from assistant.understand.dates import parse_period

if TYPE_CHECKING:
    from assistant.search.ranking import Hit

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
class SearchPage:
    hits: "list[Hit]"
    total: int
    """How many pass the filters and hold every word of the query, or at least as many as have been shown."""


def search(
    profile: Profile, query: str, filters: Filters, limit: int, offset: int = 0, about: str | None = None
) -> SearchPage:
    """The best first or, with filters and no query, all that pass them in date order."""
    if query.strip():
        profile.warm_up()  # The models load while the search is imported.
    from assistant.search import listing, ranking

    if about:
        filters = replace(filters, about=(about,))
    if not query.strip() and filters != Filters():
        ids = listing.listed(profile.store, filters)
        return SearchPage(
            [ranking.Hit(m, 0, {}, None) for m in profile.store.many(ids[offset:][:limit])], len(ids)
        )
    hits = ranking.search(profile, query, filters, offset + limit)
    return SearchPage(hits[offset:], max(len(hits), ranking.count(profile, query, filters)))


def embedding_behind(profile: Profile) -> AbstractContextManager[None]:
    """For a server: within it, a thread downloads, embeds and indexes, and searches only read."""
    from assistant.search import worker

    return worker.embedding_behind(profile)


def related(profile: Profile, topic: str, limit: int, filters: Filters | None = None) -> list[Memory]:
    """All on a topic: what belongs to it, then what holds half of its words or is near it in meaning."""
    from assistant.search import matcher, ranking
    from assistant.search.question import subject_of
    from assistant.understand.terms import terms

    hits = ranking.search(profile, topic, filters or Filters(include_done=True), limit, rerank=False)
    sought, near = set(subject_of(topic)), NEAR if profile.settings.embeddings == "builtin" else 1
    chances = matcher.belonging(profile, topic, [hit.memory for hit in hits]) or [0] * len(hits)

    def mentions(memory: Memory) -> bool:
        held = terms(" ".join([*memory.tags, memory.list or "", memory.searched[:4000]]))
        return 2 * len(sought.intersection(held)) >= len(sought) > 0

    sure = [hit.memory for hit, each in zip(hits, chances, strict=True) if each >= matcher.CLOSEST]
    close = [hit.memory for hit in hits if (hit.similarity or 0) > near or mentions(hit.memory)]
    return list(dict.fromkeys([*sure, *close]))


def warm_up(settings: Settings) -> None:
    """Starts loading the models, for a process that will stay."""
    from assistant.index import warm_up as models

    models.warm_up(settings)
