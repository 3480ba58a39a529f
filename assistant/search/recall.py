"""Decides what answers a question: one memory, a whole set, the closest, or nothing."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Literal, Self

from assistant.core.catalogue import Phrase
from assistant.core.dates import Period
from assistant.core.memory import OWN_KINDS, Filters, Kind, Memory, Status
from assistant.search import listing, second_pass
from assistant.search.ranking import search
from assistant.search.updates import Statement, updating
from assistant.search.verdict import COVERED, Candidate, Match, Meaning, Question, aliases_in, fit
from assistant.store import keywords, lookups
from assistant.store.history import chain
from assistant.understand.terms import terms
from assistant.understand.vocabulary import Word, lexicon, pattern

if TYPE_CHECKING:
    from assistant.profile import Profile

ANSWER, CLOSEST = (fit()["thresholds"][verdict] for verdict in ("answer", "closest"))
"""The least scores, in log-odds, for those verdicts."""
AS_GOOD = 0.1
"""An answer whose fit is this near the best one's is offered beside it."""
WHOLE = 0.93
BEHIND, FAR_BEHIND = 0.7, 4.5
"""How far below the best an answer may score, and one with a `WHOLE` fit, since only one can stand out."""
DOUBT = 0.45
"""A memory with this much against it is not one of a set."""
SURE = 2.0
"""A told memory that scores this much needs no second look, which spares most questions the reranker."""
CANDIDATES = 20
LIKELIEST, LIKEST = 5, 3
"""How many get the second look: the best by score, and the nearest in meaning."""
SEVERAL = 3
"""With this many equal answers there may be any number, so all are sought."""
MOST_READ = 2000
NEAREST, ANSWERS, SET = 5, 10, 20
"""How many make a page, unless the caller says."""

Scores = dict[Match, float]


@dataclass(frozen=True)
class Recall:
    verdict: Literal["answer", "closest", "nothing"]
    offered: list[Memory]
    """What to quote: a page of the answers, or the closest, or none."""
    ranked: list[Memory]
    """The search's best, in its order, for a model to judge."""
    is_a_set: bool = False
    """Then the answers are in date order, and otherwise newest first."""
    confirms: bool = False
    """The first answer says yes to the question."""
    before: int = 0
    after: int = 0
    """How many answers are on other pages."""

    @property
    def total(self) -> int:
        return self.before + len(self.offered) + self.after

    def page(self, limit: int | None, offset: int) -> Self:
        """Of a result that holds all its answers. What is only near to an answer follows the last."""
        page = self.offered[offset:][: limit or (SET if self.is_a_set else ANSWERS)]
        before = min(offset, self.total)
        earlier = {*self.offered[:offset]}
        ranked = [memory for memory in self.ranked if memory not in earlier][offset - before :]
        return replace(
            self, offered=page, ranked=ranked, before=before, after=self.total - before - len(page)
        )


def recall(
    profile: "Profile", question: str, filters: Filters, limit: int | None = None, offset: int = 0
) -> Recall:
    """With no question, it lists what passes the filters."""
    if not question.strip():
        return _listing(profile, listing.listed(profile.store, filters), limit or SET, offset, is_a_set=True)
    asked = Question(question, profile.context.now())
    if not asked.has_a_subject and asked.period:
        listed = _of_the_days(profile, asked, asked.period, filters)
        return Recall("answer" if listed else "nothing", listed, [], is_a_set=True).page(limit, offset)
    if not asked.has_a_subject and asked.is_about_the_telling and not listing.days_of(filters):
        ids = lookups.pinned_then_newest(profile.database, replace(filters, kinds=filters.kinds or OWN_KINDS))
        return _listing(profile, ids, limit or ANSWERS, offset, is_a_set=False)
    return _whole(profile, asked, filters, offset + (limit or NEAREST)).page(limit, offset)


def _listing(profile: "Profile", ids: list[int], limit: int, offset: int, is_a_set: bool) -> Recall:
    """Only the page is read, however many there are."""
    page, before = profile.store.many(ids[offset:][:limit]), min(offset, len(ids))
    after = len(ids) - before - len(page)
    return Recall("answer" if ids else "nothing", page, [], is_a_set, before=before, after=after)


def considered(
    profile: "Profile", asked: Question, filters: Filters, nearest: int = NEAREST
) -> tuple[list[Memory], list[Match], Meaning | None]:
    """The search's best, and all that is to be judged. Their order does not matter to a verdict."""
    hits = search(profile, asked.whole_text, filters, max(nearest, CANDIDATES), rerank=False)
    matches = _matches(profile, asked, filters, [hit.memory for hit in hits[:CANDIDATES]])
    has_vectors = any(hit.similarity is not None for hit in hits)
    meaning = _meaning(profile, asked, matches) if has_vectors else None
    return [hit.memory for hit in hits[:nearest]], matches, meaning


def second_look(profile: "Profile", asked: Question, matches: list[Match], meaning: Meaning) -> Meaning:
    """Adds what the reranker makes of the likeliest."""
    likeliest = sorted(matches, key=lambda match: -match.score(meaning))[:LIKELIEST]
    likest = sorted(matches, key=lambda match: -meaning.cosines.get(match.memory.id, 0))[:LIKEST]
    passages = {match.memory.id: match.candidate.text for match in (*likeliest, *likest)}
    return replace(meaning, logits=second_pass.read(profile, asked.text, passages))


def _whole(profile: "Profile", asked: Question, filters: Filters, nearest: int) -> Recall:
    ranked, matches, meaning = considered(profile, asked, filters, nearest)
    scores = at_first = {match: match.score(meaning) for match in matches}
    if asked.is_for_a_set and (members := _members(profile, filters, scores)):
        listed = listing.in_order((memory, asked.day_of(memory)) for memory in _current(members))
        return Recall(
            "answer" if listed else "nothing", listed, [] if asked.period else ranked, is_a_set=True
        )
    if profile.settings.rerank and not any(_is_sure(*each) for each in scores.items()):
        ranked = [hit.memory for hit in search(profile, asked.whole_text, filters, nearest)]
        meaning = meaning and second_look(profile, asked, matches, meaning)
        scores = {match: match.score(meaning) for match in matches}
    matches.sort(key=lambda match: -scores[match])
    if any(_answers(match, scores[match]) for match in matches):
        offered = _offered(profile, asked, filters, scores, at_first)
        confirms = any(match.memory == offered[0] and match.confirms for match in matches)
        return Recall("answer", offered, ranked, confirms=confirms)
    if matches and scores[matches[0]] >= CLOSEST:
        return Recall("closest", [matches[0].memory], ranked)
    return Recall("nothing", [], ranked)


def _answers(match: Match, score: float) -> bool:
    """A terse question embeds poorly, so a told memory that holds all of it needs only even odds."""
    return score >= (0 if _is_whole(match) else ANSWER) and not match.candidate.is_an_assistants


def _is_sure(match: Match, score: float) -> bool:
    return match.memory.kind in OWN_KINDS and score >= (0 if _is_whole(match) else SURE)


def _is_whole(match: Match) -> bool:
    return match.memory.kind in OWN_KINDS and match.fit >= WHOLE


def _of_the_days(profile: "Profile", asked: Question, period: Period, filters: Filters) -> list[Memory]:
    """The answer to a question about a time alone: what the user told or, failing that, their messages."""
    store, day_of = profile.store, listing.day_said if asked.is_about_the_telling else listing.day_of

    def within(*kinds: Kind) -> list[Memory]:
        return store.many(listing.listed(store, listing.narrowed(replace(filters, kinds=kinds), period)))

    days = [(memory, day_of(memory, period)) for memory in within(*filters.kinds or OWN_KINDS)]
    if filters.kinds:
        return listing.in_order(days)
    if not asked.is_about_the_telling:  # "Milk" on a list is nothing that happened.
        days = [(memory, day) for memory, day in days if not memory.list]
    # A note is of the day that it is dated, and not of the day on which its file was read.
    days += [(note, listing.day_of(note, period)) for note in within(Kind.NOTE) if note.when]
    return listing.in_order(days) or listing.in_order(
        (m, listing.day_said(m, period)) for m in within(Kind.MESSAGE)
    )


def _matches(profile: "Profile", asked: Question, filters: Filters, hits: list[Memory]) -> list[Match]:
    """The search's hits, and the memories that say the same in other words."""
    former = _former(profile, asked, filters) if pattern("formerly").search(asked.gist.text) else []
    memories = dict.fromkeys([*hits, *worded_like(profile, asked.words, filters), *former])
    candidates = [Candidate.of(memory, asked.text) for memory in memories if listing.passes(memory, filters)]
    aliases = aliases_in(candidate.gist for candidate in candidates if candidate.memory.kind in OWN_KINDS)
    return [Match(asked, candidate, aliases) for candidate in candidates]


def _members(profile: "Profile", filters: Filters, scores: Scores) -> list[Memory]:
    """All that the user told which holds as much of the question as an answer does."""
    told = [match for match in scores if match.memory.kind in OWN_KINDS and match.doubt < DOUBT]
    answers = [m for m in told if m.question.has_a_subject and (m.coverage >= WHOLE or scores[m] >= 0)]
    if not answers:
        return []
    best = max(answers, key=lambda match: match.coverage)
    least = max(best.coverage - AS_GOOD, COVERED)
    every = [*told, *_others_like(profile, best, filters, told)]
    return [m.memory for m in every if m in answers or (m.coverage >= least and m.doubt < DOUBT)]


def _others_like(profile: "Profile", best: Match, filters: Filters, known: list[Match]) -> list[Match]:
    """The rest of the memories that hold those of the question's words which this one holds."""
    groups = [
        {term for form in forms for term in (*terms(form.text), *lexicon().terms_like(form))}
        for word, forms in best.forms.items()
        if word.role == "content" and word not in best.missing
    ]
    own = replace(filters, kinds=filters.kinds or OWN_KINDS)
    ids = keywords.holding_each(profile.database, groups, own, MOST_READ + 1)
    if len(ids) > MOST_READ:
        profile.context.warn(Phrase("search.newest_only", count=f"{MOST_READ:,}"))
    memories = profile.store.many(set(ids[:MOST_READ]) - {match.memory.id for match in known})
    return [best.of_another(memory) for memory in memories if listing.passes(memory, filters)]


def _current(memories: list[Memory]) -> list[Memory]:
    """Where part of a memory has been overtaken, it answers only if no whole one does."""
    return [m for m in memories if not any(claim.retired for claim in m.claims)] or memories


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
    [vectors] = profile.embedder.embed([asked.text])
    cosines = similarities(profile.database, vectors[0], [match.memory.id for match in matches])
    return Meaning(cosines, frozenset(m.memory.id for m in matches if m.memory.kind in OWN_KINDS))


def worded_like(profile: "Profile", words: list[Word], filters: Filters) -> list[Memory]:
    """What the user told that holds the words, others of the same meaning, or words for their kinds."""
    telling = [word for word in words if word.role == "content"][:12] or words[:12]
    searches = [({term for word in telling for term in terms(word.text)}, CANDIDATES)]
    searches += [(lexicon().terms_like(word), CANDIDATES // 2) for word in telling[:4] if word.senses]
    database, filters = profile.database, replace(filters, kinds=filters.kinds or OWN_KINDS)
    found = (keywords.candidates(database, keywords.holders(database, t), filters, n) for t, n in searches)
    return profile.store.many(sorted(set().union(*found), reverse=True))


def _offered(
    profile: "Profile", asked: Question, filters: Filters, scores: Scores, at_first: Scores
) -> list[Memory]:
    """The best answer, those as good, and whatever has since updated it. Passages come last.

    The reranker always favours one of two equal answers, so they are compared as they stood `at_first`.
    """
    ranking = sorted((m for m in scores if not m.candidate.is_an_assistants), key=lambda m: -scores[m])
    told = (m for m in ranking if m.memory.kind is not Kind.NOTE and scores[m] >= 0)
    best = next(told, ranking[0])
    least_fit = min(best.fit, 1) - AS_GOOD
    equals = [
        match.memory
        for match in ranking
        if match.fit >= least_fit
        and at_first[match] >= at_first[best] - (FAR_BEHIND if match.fit >= WHOLE else BEHIND)
    ]
    memories = [memory for memory in equals if memory.kind is not Kind.NOTE]
    if best.memory.kind in OWN_KINDS:
        if len(memories) >= SEVERAL and best.fit >= WHOLE - AS_GOOD:
            every = [*ranking, *_others_like(profile, best, filters, ranking)]
            memories += [m.memory for m in every if m.fit >= least_fit and m.memory.kind in OWN_KINDS]
        old = Statement(best.memory)
        rest = [m.memory for m in ranking[:10] if m.memory not in memories]
        newer = [memory for memory in rest if memory.kind in OWN_KINDS and age(memory) > age(best.memory)]
        memories += [memory for memory in newer if updating(Statement(memory), old)]
    # What has been replaced is a candidate only if the question asks what used to be.
    former = (m.memory for m in ranking if m.memory.status is Status.REPLACED and scores[m] >= CLOSEST)
    memories += [memory for memory in former if memory not in memories][:1]
    if not pattern("formerly").search(asked.gist.text):
        memories = _current(memories)
    if asked.period:  # People misremember dates, so the days exclude only where something falls in them.
        memories = [memory for memory in memories if asked.day_of(memory)] or memories
    passages = [memory for memory in equals if memory.kind is Kind.NOTE][:2]
    return [*sorted(set(memories), key=age, reverse=True), *passages]


def age(memory: Memory) -> tuple[datetime, int]:
    return memory.last_said, memory.id


def is_due_in(memory: Memory, period: Period) -> bool:
    return listing.day_due(memory, period) is not None
