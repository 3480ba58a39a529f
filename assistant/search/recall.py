"""Decides whether what a search found answers a question. No one similarity can tell."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo

from assistant.dates import Period, occurrences
from assistant.language.terms import terms
from assistant.language.vocabulary import Word, lexicon, pattern
from assistant.memory import OWN_KINDS, Filters, Kind, Memory, Status
from assistant.search.ranking import search
from assistant.search.updates import Statement, updating
from assistant.search.verdict import Candidate, Match, Meaning, Question, aliases_in
from assistant.store import keywords
from assistant.store.history import chain

if TYPE_CHECKING:
    from assistant.profile import Profile

ANSWER = 1.0
CLOSEST = -1.8
"""The least scores, in log-odds, for those verdicts."""
AS_GOOD = 0.1
"""An answer whose fit is this near the best one's is offered beside it."""
WHOLE = 0.93
FAR_BEHIND = 4.5
"""An answer with a `WHOLE` fit may score this much below the best, since only one can stand out."""
CANDIDATES = 20
LONGEST_LIST = 20


@dataclass(frozen=True)
class Recall:
    verdict: Literal["answer", "closest", "nothing"]
    offered: list[Memory]
    """What to quote: the answers, newest first, or the closest, or none."""
    ranked: list[Memory]
    """The search's best, in its order, for a model to judge."""


def recall(profile: "Profile", question: str, filters: Filters, limit: int = 5) -> Recall:
    hits = search(profile, question, filters, max(limit, CANDIDATES))
    ranked = [hit.memory for hit in hits[:limit]]
    asked = Question(question, profile.store.clock())
    if not asked.has_a_subject and (listed := _overview(profile, asked, filters, limit)) is not None:
        return Recall("answer" if listed else "nothing", listed, ranked)
    matches = _matches(profile, asked, filters, [hit.memory for hit in hits])
    has_vectors = any(hit.similarity is not None for hit in hits)
    meaning = _meaning(profile, asked, matches) if has_vectors else None
    scores = {match: match.score(meaning) for match in matches}
    matches.sort(key=lambda match: -scores[match])
    if any(_answers(match, scores[match]) for match in matches):
        return Recall("answer", _offered(scores, limit), ranked)
    if matches and scores[matches[0]] >= CLOSEST:
        return Recall("closest", [matches[0].memory], ranked)
    return Recall("nothing", [], ranked)


def _answers(match: Match, score: float) -> bool:
    """A terse question embeds poorly, so a told memory that holds all of it needs only even odds."""
    is_whole = match.memory.kind in OWN_KINDS and match.fit >= WHOLE
    return score >= (0 if is_whole else ANSWER) and not match.candidate.is_an_assistants


def _overview(profile: "Profile", asked: Question, filters: Filters, limit: int) -> list[Memory] | None:
    """The answer to a question about a time alone or about everything. None if it is neither."""
    store = profile.store
    if asked.period:
        since = max(asked.period.first, filters.since or asked.period.first)
        until = min(asked.period.last, filters.until or asked.period.last)
        within = replace(filters, since=since, until=until)
        told = store.newest(replace(within, kinds=filters.kinds or OWN_KINDS), 10 * LONGEST_LIST)
        asks_what_was_said = pattern("everything").search(asked.gist.text)
        listed = [
            memory
            for memory in told
            if memory.last_said.date() in asked.period
            or (not asks_what_was_said and is_due_in(memory, asked.period))
        ]
        if not listed and not filters.kinds:
            return list(store.newest(replace(within, kinds=(Kind.MESSAGE,)), limit))
        return listed[: max(limit, LONGEST_LIST)]
    if not pattern("everything").search(asked.gist.text):
        return None
    pinned = store.pinned(limit) if filters == Filters() else []
    newest = store.newest(replace(filters, kinds=filters.kinds or OWN_KINDS), 2 * limit)
    return list(dict.fromkeys([*pinned, *newest]))[: 2 * limit]


def _matches(profile: "Profile", asked: Question, filters: Filters, hits: list[Memory]) -> list[Match]:
    """The search's hits, and the memories that say the same in other words."""
    former = _former(profile, asked, filters) if pattern("formerly").search(asked.gist.text) else []
    memories = dict.fromkeys([*hits, *worded_like(profile, asked.words, filters), *former])
    candidates = [Candidate.of(memory, asked.text) for memory in memories]
    aliases = aliases_in(candidate.gist for candidate in candidates if candidate.memory.kind in OWN_KINDS)
    return [Match(asked, candidate, aliases) for candidate in candidates]


def _former(profile: "Profile", asked: Question, filters: Filters) -> list[Memory]:
    """Replaced memories in the question's words. Forgetting a fact hides its earlier values too."""
    worded = worded_like(profile, asked.words, replace(filters, include_inactive=True))
    replaced = [memory for memory in worded if memory.status is Status.REPLACED]
    return [
        memory for memory in replaced if chain(profile.store, memory.id)[-1].status is not Status.FORGOTTEN
    ]


def _meaning(profile: "Profile", asked: Question, matches: list[Match]) -> Meaning | None:
    """None unless the embedder is the built-in one, since every model has its own scale of cosines."""
    from assistant.index.embedder import BuiltinEmbedder
    from assistant.index.vectors import similarities

    if not isinstance(profile.embedder, BuiltinEmbedder):
        return None
    words = [word for word in asked.words if word.role == "content"][:8]
    ids = [match.memory.id for match in matches]
    embedded = profile.embedder.embed([asked.text, *(word.text for word in words)])
    whole, *each = (similarities(profile.database, vectors[0], ids) for vectors in embedded)
    own = frozenset(match.memory.id for match in matches if match.memory.kind in OWN_KINDS)
    return Meaning(whole, dict(zip(words, each, strict=True)), own)


def worded_like(profile: "Profile", words: list[Word], filters: Filters) -> list[Memory]:
    """What the user told that holds the words, others of the same meaning, or words for their kinds."""
    telling = [word for word in words if word.role == "content"][:12] or words[:12]
    searches = [({term for word in telling for term in terms(word.text)}, CANDIDATES)]
    searches += [(lexicon().terms_like(word), CANDIDATES // 2) for word in telling[:4] if word.senses]
    database, filters = profile.database, replace(filters, kinds=filters.kinds or OWN_KINDS)
    found = (keywords.candidates(database, keywords.holders(database, t), filters, n) for t, n in searches)
    return profile.store.many(sorted(set().union(*found), reverse=True))


def _offered(scores: dict[Match, float], limit: int) -> list[Memory]:
    """The best answer, those as good, and whatever has since updated it. Passages come last."""
    ranking = sorted((m for m in scores if not m.candidate.is_an_assistants), key=lambda m: -scores[m])
    told = (m for m in ranking if m.memory.kind is not Kind.NOTE and scores[m] >= 0)
    best = next(told, ranking[0])
    equals = [
        match.memory
        for match in ranking
        if match.fit >= min(best.fit, 1) - AS_GOOD
        and scores[match] >= scores[best] - (FAR_BEHIND if match.fit >= WHOLE else 0.7)
    ]
    memories = [memory for memory in equals if memory.kind is not Kind.NOTE][:limit]
    if best.memory.kind in OWN_KINDS:
        old = Statement(best.memory)
        rest = [m.memory for m in ranking[:10] if m.memory not in memories]
        newer = [memory for memory in rest if memory.kind in OWN_KINDS and age(memory) > age(best.memory)]
        memories += [memory for memory in newer if updating(Statement(memory), old)]
    # What has been replaced is a candidate only if the question asks what used to be.
    former = (m.memory for m in ranking if m.memory.status is Status.REPLACED and scores[m] >= CLOSEST)
    memories += [memory for memory in former if memory not in memories][:1]
    passages = [memory for memory in equals if memory.kind is Kind.NOTE][:2]
    return [*sorted(memories, key=age, reverse=True), *passages][:limit]


def age(memory: Memory) -> tuple[datetime, int]:
    return memory.last_said, memory.id


def is_due_in(memory: Memory, period: Period) -> bool:
    return bool(memory.schedule and occurrences(memory.schedule, period, ZoneInfo(memory.zone)))
