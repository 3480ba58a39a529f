"""Everything on a topic, where a search gives only its best few."""

from assistant.language.sentence import Sentence, likeness
from assistant.memory import Filters, Memory
from assistant.profile import Profile
from assistant.service.search import answers, search

NEAR = 0.45
"""A cosine of the built-in embedder. Every other has its own scale, so there the words decide alone."""


def related(profile: Profile, topic: str, limit: int, filters: Filters | None = None) -> list[Memory]:
    """What answers it, then what holds half of its words or is near it in meaning, closest first."""
    filters, words = filters or Filters(include_done=True), Sentence(topic).words
    sought = [word for word in words if word.role == "content"] or words
    near = NEAR if profile.settings.embeddings == "builtin" else 1

    def mentions(memory: Memory) -> bool:
        held = Sentence(" ".join([*memory.tags, memory.list or "", memory.text[:4000]])).words
        return (
            2 * sum(any(likeness(word, other) > 0.5 for other in held) for word in sought) >= len(sought) > 0
        )

    hits = search(profile, topic, filters, limit).hits
    close = [hit.memory for hit in hits if (hit.similarity or 0) > near or mentions(hit.memory)]
    found = answers(profile, topic, filters, limit=limit)
    return list(dict.fromkeys([*(found.offered if found.verdict == "answer" else ()), *close]))[:limit]
