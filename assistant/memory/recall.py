"""Decides whether what a search found answers a question. No one similarity can tell."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo

from assistant.errors import UnavailableError
from assistant.memory import keywords
from assistant.memory.answering import EXCERPT, Candidate, Match, Question, aliases_in
from assistant.memory.changes import Statement, referring, undated, updating
from assistant.memory.gist import Gist
from assistant.memory.lexicon import Word, lexicon, pattern
from assistant.memory.model import Filters, Kind, Memory
from assistant.when import Period, occurrences, read_period

if TYPE_CHECKING:
    from assistant.memory.profile import Profile

ANSWER = 0.72
CLOSEST = 0.55
AS_GOOD = 0.1
"""An answer whose fit is this near the best one's is offered beside it."""
CANDIDATES = 20
LONGEST_LIST = 20
_TOLD = (Kind.FACT, Kind.EVENT, Kind.TODO)


@dataclass(frozen=True)
class Recall:
    verdict: Literal["answer", "closest", "nothing"]
    offered: list[Memory]
    """What to quote: the answers, newest first, or the closest, or none."""
    ranked: list[Memory]
    """The search's best, in its order, for a model to judge."""


def recall(profile: "Profile", question: str, filters: Filters, limit: int = 5) -> Recall:
    hits = profile.search(question, filters, max(limit, CANDIDATES))
    ranked = [hit.memory for hit in hits[:limit]]
    asked = Question(question, profile.store.clock())
    if not asked.has_a_subject and (listed := _overview(profile, asked, filters, limit)) is not None:
        return Recall("answer" if listed else "nothing", listed, ranked)
    found = [Candidate.of(hit.memory, asked.text, hit.similarity) for hit in hits]
    matches = _matches(profile, asked, filters, found)
    answers = [match for match in matches if match.score >= ANSWER and not match.candidate.is_an_assistants]
    if answers:
        return Recall("answer", _offered(answers, matches, limit), ranked)
    if matches and matches[0].score >= CLOSEST:
        return Recall("closest", [matches[0].memory], ranked)
    return Recall("nothing", [], ranked)


def related(profile: "Profile", memory: Memory) -> list[Memory]:
    """The user's older active memories that this one may update, likeliest first."""
    new = Statement(memory)
    others = _worded_like(profile, new.content, Filters(), new.states)
    older = [other for other in others if _age(other) < _age(memory)]
    scores = {other: updating(new, Statement(other)) for other in older}
    likely = sorted(filter(scores.get, older), key=lambda other: (scores[other], _age(other)), reverse=True)
    return likely[:2]


def meant(profile: "Profile", words: str, filters: Filters) -> list[Memory]:
    """The memories that words such as "bought the power bank" refer to: one if clear, several if not."""
    now, words = profile.store.clock(), words[:EXCERPT]
    reading = read_period(words, now)
    gist = Gist(f"{words[: reading.start]} ~ {words[reading.end :]}" if reading else words)
    candidates = _worded_like(profile, gist.words, filters)
    scores = {memory: referring(gist, Gist(undated(memory.text[:EXCERPT], memory))) for memory in candidates}
    fitting = sorted(filter(scores.get, candidates), key=lambda memory: -scores[memory])
    if reading:
        then = [memory for memory in fitting if _is_due_in(memory, reading.period)]
        # "Paid the rent today" says when it was done, but "Friday's meeting" says which.
        is_when_done = reading.period.first <= now.date()
        fitting = then or [m for m in fitting if not m.when or (is_when_done and m.kind is Kind.TODO)]
    return fitting[:5]


def _overview(profile: "Profile", asked: Question, filters: Filters, limit: int) -> list[Memory] | None:
    """The answer to a question about a time alone or about everything. None if it is neither."""
    store = profile.store
    if asked.period:
        since = max(asked.period.first, filters.since or asked.period.first)
        until = min(asked.period.last, filters.until or asked.period.last)
        within = replace(filters, since=since, until=until)
        told = store.newest(replace(within, kinds=filters.kinds or _TOLD), 10 * LONGEST_LIST)
        asks_what_was_said = pattern("everything").search(asked.gist.text)
        listed = [
            memory
            for memory in told
            if memory.last_said.date() in asked.period
            or (not asks_what_was_said and _is_due_in(memory, asked.period))
        ]
        return (
            listed or list(store.newest(replace(within, kinds=(Kind.MESSAGE,)), limit)) * (not filters.kinds)
        )[: max(limit, LONGEST_LIST)]
    if not pattern("everything").search(asked.gist.text):
        return None
    pinned = store.pinned(limit) if filters == Filters() else []
    newest = store.newest(replace(filters, kinds=filters.kinds or _TOLD), 2 * limit)
    return list(dict.fromkeys([*pinned, *newest]))[: 2 * limit]


def _matches(profile: "Profile", asked: Question, filters: Filters, found: list[Candidate]) -> list[Match]:
    """The search's hits and the memories that say the same in other words, best answer first."""
    seen = {candidate.memory.id for candidate in found}
    others = [m for m in _worded_like(profile, asked.words, filters) if m.id not in seen]
    candidates = [*found, *(Candidate.of(memory, asked.text) for memory in others)]
    aliases = aliases_in(c.gist for c in candidates if c.is_the_users_word)
    matches = [Match(asked, candidate, aliases) for candidate in candidates]
    unmeasured = [match.candidate for match in matches[len(found) :] if match.fit > CLOSEST / 2]
    if unmeasured and any(candidate.similarity is not None for candidate in found):
        _measure(profile, asked.text, unmeasured)
    return sorted(matches, key=lambda match: -match.score)


def _measure(profile: "Profile", question: str, candidates: list[Candidate]) -> None:
    from assistant.memory.vectors import similarities

    with suppress(UnavailableError):  # The words alone then decide.
        vector = profile.embedder.embed([question])[0][0]
        cosines = similarities(profile.database, vector, [candidate.memory.id for candidate in candidates])
        for candidate in candidates:
            candidate.similarity = cosines.get(candidate.memory.id)


def _worded_like(
    profile: "Profile", words: list[Word], filters: Filters, concepts: set[str] | None = None
) -> list[Memory]:
    """What the user told that holds the words, others of the same meaning, or words for their kinds."""
    telling = [word for word in words if word.role == "content"][:12] or words[:12]
    filters = replace(filters, kinds=filters.kinds or _TOLD)
    queries = [" ".join(word.text for word in telling)]
    queries += [" ".join(lexicon().wordings(word)) for word in telling[:4] if word.senses]
    ids = [
        memory_id
        for position, query in enumerate(queries)
        for memory_id in keywords.matches(
            profile.database, query, filters, CANDIDATES // (2 if position else 1)
        )
    ]
    return profile.store.many(dict.fromkeys(ids))


def _offered(answers: list[Match], matches: list[Match], limit: int) -> list[Memory]:
    """The best answer, those as good, and whatever has since updated them."""
    told = [match for match in answers if match.candidate.is_the_users_word]
    best = (told or answers)[0]
    equals = [m for m in answers if m.fit >= best.fit - AS_GOOD and m.score >= best.score - 2.5 * AS_GOOD]
    memories = [match.memory for match in equals if match.candidate.is_the_users_word][:limit]
    passages = [match.memory for match in equals if not match.candidate.is_the_users_word][:2]
    if best.memory.kind in _TOLD:
        old = Statement(best.memory)
        newer = [
            m.memory for m in matches[:10] if m.memory.kind in _TOLD and _age(m.memory) > _age(best.memory)
        ]
        memories += [
            memory for memory in newer if memory not in memories and updating(Statement(memory), old)
        ]
    return [*sorted(memories, key=_age, reverse=True), *passages][:limit]


def _age(memory: Memory) -> tuple[datetime, int]:
    return memory.last_said, memory.id


def _is_due_in(memory: Memory, period: Period) -> bool:
    return bool(memory.schedule and occurrences(memory.schedule, period, ZoneInfo(memory.zone)))
