"""Everything on a topic, where a search gives only its best few."""

from assistant.language.overlap import share_in
from assistant.memory import Filters, Memory
from assistant.profile import Profile
from assistant.service.search import search

NEAR = 0.4
"""A cosine of the built-in embedder. Every other has its own scale, so there the words decide alone."""


def related(profile: Profile, topic: str, limit: int, filters: Filters | None = None) -> list[Memory]:
    """Those that hold most of its words or are near it in meaning, closest first."""
    hits = search(profile, topic, filters or Filters(include_done=True), limit).hits
    near = NEAR if profile.settings.embeddings == "builtin" else 1
    return [
        hit.memory
        for hit in hits
        if (hit.similarity or 0) > near
        or share_in(topic, " ".join([hit.memory.text, *hit.memory.tags])) >= 0.5
    ]
