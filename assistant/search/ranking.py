"""Ranks memories for a query. The command line, the agent and the MCP server all search here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from assistant.core.errors import InputError
from assistant.core.memory import Filters, Memory
from assistant.index.reranker import Logits
from assistant.search import listing, second_pass
from assistant.search.candidates import gather
from assistant.search.query import read_query
from assistant.search.signals import Evidence, weighed
from assistant.store import keywords, lookups

if TYPE_CHECKING:
    from assistant.profile import Profile


@dataclass(frozen=True)
class Hit:
    memory: Memory
    score: float
    reasons: dict[str, float]
    """What each signal added to the score."""
    similarity: float | None
    """The cosine between query and memory, or None without vectors."""
    logits: Logits | None = None
    """The reranker's view of it, if that read it."""


def search(
    profile: "Profile",
    query: str,
    filters: Filters | None = None,
    limit: int = 5,
    rerank: bool = True,
    wording: Callable[[Memory], str] | None = None,
) -> list[Hit]:
    """`wording` is for a question to be answered: it gives that as it is put to each memory."""
    if not query.strip():
        raise InputError("memory.empty_query")
    if not lookups.holds_any(profile.database, Filters(include_inactive=True)):
        return []
    profile.import_search()
    now, filters = profile.context.now(), filters or Filters()
    sought = read_query(profile.database, query, now)
    found = gather(profile, sought, filters, limit, now)
    evidence = Evidence(sought, found.pool, now)
    reasons = {i: weighed(evidence.signals(each, found.around.get(i))) for i, each in found.pool.items()}

    def ranking() -> dict[int, float]:
        """Scores by id: the best first, and the newer first among equals."""
        scores = {i: sum(gains.values()) for i, gains in reasons.items()}
        order = sorted(scores, key=lambda i: (scores[i], found.pool[i].memory.last_said, i), reverse=True)
        return {i: scores[i] for i in order}

    logits = second_pass.logits(sought, found, ranking(), profile, wording) if rerank else {}
    for memory_id, gain in second_pass.gains(logits, ranking()).items():
        reasons[memory_id]["reranker"] = gain
    best = ((i, found.pool[i], score) for i, score in list(ranking().items())[:limit])
    return [Hit(each.memory, score, reasons[i], each.similarity, logits.get(i)) for i, each, score in best]


def count(profile: "Profile", query: str, filters: Filters) -> int:
    """How many pass the filters and hold every telling word. Meaning finds more, but has no edge."""
    subject = read_query(profile.database, query, profile.context.now()).subject
    ids = keywords.holding_each(profile.database, ({term} for term in subject), filters, -1)
    return len({*ids} & {*listing.listed(profile.store, filters)}) if listing.days_of(filters) else len(ids)
