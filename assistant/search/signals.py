"""The evidence for each candidate, and what each piece is worth. A score is their weighted sum.

No signal is standardised over the candidates, so a score means much the same in a store of one
memory as in a large one. The unit is the embedder's cosine.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from assistant.core.memory import OWN_KINDS, Memory
from assistant.core.resources import table
from assistant.core.text import folded
from assistant.search.query import SearchQuery, holds_amount, spelled
from assistant.store import keywords
from assistant.store.threads import Neighbours
from assistant.understand.terms import speakers

# The benchmarks hardly have these signals, so they cannot judge these weights.
CHOSEN = {"exact": 0.3, "second_hand": -0.12, "importance": 0.02, "pinned": 0.04, "recent": 0.02}
WEIGHTS: dict[str, float] = table("data/ranking.toml")["weights"] | CHOSEN
# BM25's usual 1.2 and 0.75 suit long documents, where repeats and length say more than here.
K1, B = 0.3, 0.1
USUAL_LENGTH = 30
TRUST, MOST_TRUST = 1.0, 5.0
"""How fast, and how far, keywords gain weight as the best match of them gets better."""
ONLY_DAYS = 3.0
"""What a memory within the period counts for when the period is all that was asked."""
_ALWAYS = ("keywords", "meaning")

Signals = dict[str, float]


@dataclass(frozen=True)
class Candidate:
    memory: Memory
    similarity: float | None
    terms: Counter[str]
    matched: dict[str, float]
    """BM25's gain from each of the query's terms."""


def candidate(query: SearchQuery, memory: Memory, terms: Counter[str], similarity: float | None) -> Candidate:
    damping = K1 * (1 - B + B * terms.total() / USUAL_LENGTH)

    def gains(weights: dict[str, float]) -> dict[str, float]:
        return {
            t: weight * terms[t] * (K1 + 1) / (terms[t] + damping)
            for t, weight in weights.items()
            if t in terms
        }

    matched = gains(query.weights)
    for group in query.stand_ins:
        if found := gains(group.weights):
            best = max(found, key=found.__getitem__)
            lacking = found[best] - sum(matched.get(term, 0.0) for term in group.replaced)
            matched[best] = max(lacking, matched.get(best, 0.0))
    return Candidate(memory, similarity, terms, matched)


class Evidence:
    """The signals of one query's candidates."""

    def __init__(self, query: SearchQuery, pool: dict[int, Candidate], now: datetime) -> None:
        self._query = query
        self._pool = pool
        self._now = now
        # Where some memory has most of the query's words, it was asked for in its own words and they
        # decide. Where none has, the few shared words are mostly chance, and meaning decides.
        best = max((sum(each.matched.values()) for each in pool.values()), default=0.0)
        self._trust = min(1 + TRUST * best**2, MOST_TRUST)
        threads = defaultdict(list)
        for each in pool.values():
            threads[each.memory.thread].append(each)
        self._threads = {thread: self.relevance(*members) for thread, members in threads.items() if thread}

    def relevance(self, *members: Candidate) -> float:
        """The score for keywords and meaning of one memory, or of several read as one."""
        meaning = max(each.similarity or 0.0 for each in members)
        return WEIGHTS["keywords"] * self._keywords(members) + WEIGHTS["meaning"] * meaning

    def signals(self, each: Candidate, neighbours: Neighbours | None) -> Signals:
        context = self._context(each, neighbours) if neighbours else {}
        return self._match(each) | context | self._priors(each.memory)

    def _keywords(self, members: Iterable[Candidate]) -> float:
        best: dict[str, float] = {}
        for each in members:
            for term, gain in each.matched.items():
                best[term] = max(gain, best.get(term, 0.0))
        return self._trust * sum(best.values())

    def _match(self, each: Candidate) -> Signals:
        query, memory = self._query, each.memory
        found = {"keywords": self._keywords([each]), "meaning": each.similarity or 0.0}
        if query.exact and each.matched:
            text = spelled(folded(memory.searched))
            found["exact"] = self._trust * sum(wording in text for wording in query.exact) / len(query.exact)
        if query.days:
            fit = query.days.fit(memory)
            found["period"] = ONLY_DAYS if query.is_only_days and fit == 1 else fit
        # With no speaker, a memory that names the person is as much about them as their own message.
        names = map(keywords.spoken_by, query.names) if memory.speaker else query.names
        found["speaker"] = any(name in each.terms for name in names)
        found["answer_form"] = bool(
            (query.asks_when and memory.when) or (query.asks_amount and holds_amount(memory.text))
        )
        return found

    def _context(self, each: Candidate, neighbours: Neighbours) -> Signals:
        """What its conversation adds to a message, such as the question that "Yes, in May" answers."""
        own = self.relevance(each)
        near = [self._pool[memory_id] for memory_id in neighbours.all if memory_id in self._pool]
        found = {
            "nearby": self.relevance(each, *near) - own,
            "thread": self._threads[each.memory.thread or ""] - own,
            "question": each.memory.text.endswith(("?", "？")),
        }
        previous = self._pool.get(neighbours.previous or 0)
        if previous and re.search("[?？]", previous.memory.text):
            found["reply"] = self.relevance(previous)
        return found

    def _priors(self, memory: Memory) -> Signals:
        years = max((self._now - memory.last_said) / timedelta(days=365), 0)
        is_assistants = (memory.speaker or "").casefold() in speakers("assistants")
        return {
            "second_hand": (memory.kind not in OWN_KINDS) + is_assistants,
            "importance": memory.importance - 3,
            "pinned": memory.pinned,
            "recent": 1 / (1 + years),
        }


def weighed(signals: Signals) -> dict[str, float]:
    """What each signal adds. Keywords and meaning are listed even when that is nothing."""
    return {name: WEIGHTS[name] * value for name, value in signals.items() if value or name in _ALWAYS}
