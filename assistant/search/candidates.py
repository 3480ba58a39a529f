"""Gathers the few hundred memories that are worth scoring for a query, however many there are."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from assistant.core.catalogue import Phrase
from assistant.core.errors import UnavailableError
from assistant.core.memory import OWN_KINDS, Filters
from assistant.index import recognition, vectors
from assistant.index.embedder import Vectors
from assistant.search import listing
from assistant.search.query import SearchQuery
from assistant.search.signals import WEIGHTS, Candidate, Evidence, candidate
from assistant.search.worker import worker_of
from assistant.store import keywords, lookups, threads

if TYPE_CHECKING:
    from assistant.profile import Profile

FROM_EACH = 60
"""How many memories each of keywords, meaning and the period puts forward."""
OWN = 5
"""How many of the user's own memories meaning puts forward at least."""
FOLLOWED = 20
"""How many of the best bring their neighbours in a thread with them."""


@dataclass(frozen=True)
class Gathered:
    pool: dict[int, Candidate]
    around: dict[int, threads.Neighbours]


def gather(profile: "Profile", query: SearchQuery, filters: Filters, limit: int, now: datetime) -> Gathered:
    database, count = profile.database, max(FROM_EACH, limit)
    recognition.before_a_search(profile.store, profile.context, is_read_behind=worker_of(profile) is not None)
    vector, ids = None, set()
    try:
        if worker := worker_of(profile):
            worker.before_a_search(profile.context)
        vector = profile.embedder.embed([query.text])[0][0]
        if not worker:
            vectors.embed_for_a_search(database, profile.embedder, profile.context)
        ids = _nearest(profile, vector, filters, count)
    except UnavailableError as error:
        vector = None
        profile.context.warn(Phrase("index.keywords_only", cause=error.phrase))
    ids |= keywords.candidates(database, query.sought, filters, count)
    if query.days:
        then = listing.narrowed(filters, query.days.period)
        dated = lookups.newest_ids(database, then, count)
        ids |= (
            dated if len(dated) < count else dated | keywords.candidates(database, query.sought, then, count)
        )

    def scored(memory_ids: set[int]) -> dict[int, Candidate]:
        terms = keywords.indexed(database, memory_ids)
        cosines = {} if vector is None else vectors.similarities(database, vector, memory_ids)
        memories = [m for m in profile.store.many(sorted(memory_ids)) if listing.passes(m, filters)]
        return {m.id: candidate(query, m, terms[m.id], cosines.get(m.id)) for m in memories}

    pool = scored(ids)
    around = threads.neighbours(database, (each.memory for each in pool.values()), filters)
    best = sorted(pool.values(), key=Evidence(query, pool, now).relevance, reverse=True)[:FOLLOWED]
    brought = scored({i for each in best if each.memory.thread for i in around[each.memory.id].all} - ids)
    around |= threads.neighbours(database, (each.memory for each in brought.values()), filters)
    return Gathered(pool | brought, around)


def _nearest(profile: "Profile", vector: Vectors, filters: Filters, count: int) -> set[int]:
    """The nearest memories and, where notes or messages may have crowded them out, the user's own."""
    near = profile.index.nearest(vector, filters, count)
    if len(near) < count or filters.kinds:
        return set(near)
    # One that is further off than all of these matters only if its importance or age can make that up.
    cosines = vectors.similarities(profile.database, vector, [near[OWN - 1], near[-1]]).values()
    if max(cosines, default=0) - min(cosines, default=0) < -2 * WEIGHTS["second_hand"]:
        own = replace(filters, kinds=OWN_KINDS)
        found = sum(memory.kind in own.kinds for memory in profile.store.many(near))
        if found < OWN and lookups.holds_any(profile.database, own):
            near += profile.index.nearest(vector, own, OWN)
    return set(near)
