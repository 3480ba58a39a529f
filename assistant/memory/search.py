"""Ranks memories for a query. The command line, the agent and the MCP server all search here."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from assistant.catalogue import Phrase
from assistant.errors import InputError, UnavailableError
from assistant.memory import keywords, vectors
from assistant.memory.model import Filters, Memory

if TYPE_CHECKING:
    from assistant.memory.profile import Profile

CANDIDATES = 100


@dataclass(frozen=True)
class Hit:
    memory: Memory
    score: float
    reasons: dict[str, float]
    """What each signal added to the score."""
    similarity: float | None
    """The cosine between query and memory, or None without vectors."""


def search(profile: "Profile", query: str, filters: Filters, limit: int) -> list[Hit]:
    if not query.strip():
        raise InputError("memory.empty_query")
    database = profile.database
    words = keywords.matches(database, query, filters, max(CANDIDATES, limit))
    meaning: dict[int, float] = {}
    if database.value("SELECT 1 FROM memories LIMIT 1"):
        try:
            vector = profile.embedder.embed([query])[0][0]
            vectors.embed_pending(database, profile.embedder, profile.reporter)
            near = profile.index.nearest(vector, filters, max(CANDIDATES, limit))
            meaning = vectors.similarities(database, vector, {*near, *words})
        except UnavailableError as error:
            profile.reporter.warn(Phrase("index.keywords_only", cause=error.phrase))
    best = max(words.values(), default=1.0)
    reasons = {
        memory_id: {"keywords": 0.5 * words.get(memory_id, 0) / best, "meaning": meaning.get(memory_id, 0)}
        for memory_id in {*words, *meaning}
    }
    ranked = sorted(reasons, key=lambda memory_id: -sum(reasons[memory_id].values()))[:limit]
    return [
        Hit(m, sum(reasons[m.id].values()), reasons[m.id], meaning.get(m.id))
        for m in profile.store.many(ranked)
    ]
