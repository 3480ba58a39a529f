"""Finds memories that look alike, and merges two of them when the user says that they are one."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from assistant.core.cards import Shape
from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError, UnavailableError
from assistant.core.memory import Kind, Memory, Status, checked_tags
from assistant.index.vectors import embed_pending
from assistant.profile import Profile
from assistant.store import vectors
from assistant.store.database import Database
from assistant.store.history import chain
from assistant.store.memories import Store
from assistant.store.upkeep import checks
from assistant.understand.terms import terms

# A pair must be very close in meaning, or fairly close in both meaning and words.
CLOSE_MEANING = 0.87
FAIR_MEANING = 0.7
FAIR_WORDING = 0.7

_NEIGHBOURS = 3
_BLOCK = 2048
_WORD_BUCKETS = 512

Matrix = NDArray[np.float16]


@dataclass(frozen=True)
class Pair(Shape):
    older: Memory
    newer: Memory
    likeness: float


def look_alikes(profile: Profile) -> list[Pair]:
    """Likest first. Only the user's own active memories, and only those with the same date or none."""
    by_meaning = _embedded(profile)
    groups: defaultdict[object, list[Memory]] = defaultdict(list)
    for memory in profile.store.mergeable():
        groups[memory.when, memory.until, memory.repeats, memory.speaker, memory.list].append(memory)
    crowded = [group for group in groups.values() if len(group) > 1]
    pairs = []
    with profile.context.progress(Phrase("duplicates.comparing"), sum(map(len, crowded))) as advance:
        for group in crowded:
            matrix = _meanings(profile.database, group) if by_meaning else _wordings(group)
            for older, newer, cosine in _neighbours(matrix, advance):
                is_close = by_meaning and cosine >= CLOSE_MEANING
                if is_close or _shared_words(group[older], group[newer]) >= FAIR_WORDING:
                    pairs.append(Pair(group[older], group[newer], round(min(cosine, 1.0), 2)))
    return sorted(pairs, key=lambda pair: (-pair.likeness, pair.newer.id, pair.older.id))


def merge(store: Store, kept_id: int, other_id: int) -> Memory:
    """One change: the other becomes part of the kept memory's history, and hands over its tags and pin."""
    with store.database.transaction():
        kept, other = store.get(kept_id), store.get(other_id)
        if kept.status is not Status.ACTIVE or other.status is not Status.ACTIVE:
            raise InputError("duplicates.changed_meanwhile")
        change = store.begin_change("merge")
        merged = replace(
            kept,
            kind=Kind.TODO if other.kind is Kind.TODO else kept.kind,
            tags=checked_tags(kept.tags + other.tags),
            pinned=kept.pinned or other.pinned,
            private=kept.private or other.private,
            importance=max(kept.importance, other.importance),
            repeated_on=tuple(sorted({*kept.repeated_on, *other.repeated_on})),
            remind=kept.remind or other.remind,
            done_on=tuple(sorted({*kept.done_on, *other.done_on})),
            skipped=tuple(sorted({*kept.skipped, *other.skipped})),
        )
        store.update(merged, change)
        store.update(replace(other, status=Status.REPLACED), change)
        # A memory replaces only one other, so the link goes where the kept one's history begins.
        linked = {memory.uid: memory for memory in chain(store, kept_id)}
        first = next((memory for memory in linked.values() if memory.replaces not in linked), None)
        if first and other.uid not in linked:
            store.update(replace(first, replaces=other.uid), change)
        return store.get(kept_id)


def decide(store: Store, pair: Pair, kept: Memory | None) -> Memory | None:
    """Merges the pair into the one that is kept or, with none, remembers that they are two."""
    if kept is None:
        store.database.set_meta(_apart_key(pair), True)
        return None
    return merge(store, kept.id, pair.older.id if kept.id == pair.newer.id else pair.newer.id)


def is_undecided(store: Store, pair: Pair) -> bool:
    """False once the user has kept both, or either has changed since the pair was found."""
    found = [(memory.text, memory.status) for memory in (pair.older, pair.newer)]
    current = [(memory.text, memory.status) for memory in store.many([pair.older.id, pair.newer.id])]
    return current == found and not store.database.meta(_apart_key(pair))


def _apart_key(pair: Pair) -> str:
    return f"apart {sorted([pair.older.id, pair.newer.id])}"


def _embedded(profile: Profile) -> bool:
    try:
        if checks.count(profile.database, "unembedded"):
            embed_pending(profile.database, profile.embedder, profile.context)
    except UnavailableError as error:
        profile.context.warn(Phrase("duplicates.words_only", cause=error.phrase))
        return False
    return True


def _meanings(database: Database, memories: list[Memory]) -> Matrix:
    """A row for each memory: the mean of its windows, or zeros if it has no vector."""
    size = max(map(len, vectors.after(database, 0, 1).values()), default=0)
    matrix = np.zeros((len(memories), size // 4), np.float16)
    for row, memory in zip(matrix, memories, strict=True):
        if stored := list(vectors.of_memories(database, [memory.id], size)):
            total = np.sum([np.frombuffer(vector, np.float32) for _, vector in stored], axis=0)
            row[:] = total / np.linalg.norm(total)
    return matrix


def _wordings(memories: list[Memory]) -> Matrix:
    """A row for each memory, whose cosines approximate the share of words in common."""
    matrix = np.zeros((len(memories), _WORD_BUCKETS), np.float16)
    for row, memory in zip(matrix, memories, strict=True):
        buckets = list({zlib.crc32(term.encode()) % _WORD_BUCKETS for term in _words(memory)})
        row[buckets] = len(buckets) ** -0.5
    return matrix


def _neighbours(matrix: Matrix, advance: Callable[[int], None]) -> Iterator[tuple[int, int, float]]:
    """For each row, the few nearest of the rows above it. No more than one block of cosines is held."""
    for start in range(0, len(matrix), _BLOCK):
        block = matrix[start : start + _BLOCK].astype(np.float32)
        best = np.zeros((len(block), _NEIGHBOURS), np.float32)
        best_at = np.zeros(best.shape, np.intp)
        for above in range(0, start + 1, _BLOCK):
            cosines = block @ matrix[above : above + _BLOCK].astype(np.float32).T
            if above == start:
                cosines = np.tril(cosines, -1)
            for _ in range(_NEIGHBOURS):
                nearest, weakest = cosines.argmax(axis=1), best.argmin(axis=1)
                every = np.arange(len(block))
                rows = np.flatnonzero(cosines[every, nearest] > best[every, weakest].clip(FAIR_MEANING))
                if not len(rows):
                    break
                best[rows, weakest[rows]] = cosines[rows, nearest[rows]]
                best_at[rows, weakest[rows]] = above + nearest[rows]
                cosines[rows, nearest[rows]] = 0
        for row, place in np.argwhere(best):
            yield int(best_at[row, place]), start + int(row), float(best[row, place])
        advance(len(block))


def _shared_words(one: Memory, other: Memory) -> float:
    ours, theirs = _words(one), _words(other)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _words(memory: Memory) -> set[str]:
    return set(terms(memory.text)) or {memory.text}
