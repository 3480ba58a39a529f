"""Ranks memories for a query. The command line, the agent and the MCP server all search here."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from assistant.errors import InputError
from assistant.memory.model import Filters, Memory
from assistant.memory.search import reranking
from assistant.memory.search.candidates import gather
from assistant.memory.search.query import read_query
from assistant.memory.search.signals import Evidence, weighed

if TYPE_CHECKING:
    from assistant.memory.profile import Profile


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
    if not profile.database.value("SELECT 1 FROM memories LIMIT 1"):
        return []
    now = profile.settings.clock()
    sought = read_query(profile.database, query, now)
    found = gather(profile, sought, filters, limit, now)
    evidence = Evidence(sought, found.pool, now)
    reasons = {i: weighed(evidence.signals(each, found.around.get(i))) for i, each in found.pool.items()}

    def ranking() -> dict[int, float]:
        """Scores by id: the best first, and the newer first among equals."""
        scores = {i: sum(gains.values()) for i, gains in reasons.items()}
        order = sorted(scores, key=lambda i: (scores[i], found.pool[i].memory.last_said, i), reverse=True)
        return {i: scores[i] for i in order}

    if profile.settings.rerank:
        for memory_id, gain in reranking.gains(sought, found, ranking(), profile.reporter).items():
            reasons[memory_id]["reranker"] = gain
    best = list(ranking().items())[:limit]
    return [Hit(found.pool[i].memory, score, reasons[i], found.pool[i].similarity) for i, score in best]
