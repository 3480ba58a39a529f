"""Which lines a profile already holds, in whatever state, so that nothing is imported twice."""

import hashlib
import json
from collections import defaultdict
from datetime import datetime

from assistant.memory import Memory, fingerprint
from assistant.store.database import Database
from assistant.store.memories import Store
from assistant.transfer.fields import Draft, draft_of


class Known:
    """Keeps digests in memory: a dry run needs them, and a thousand "thanks" share one fingerprint."""

    def __init__(self, store: Store, now: datetime) -> None:
        self._store = store
        self._now = now
        self._held: set[bytes] = set()
        self._undone: dict[bytes, int] = {}
        self._undone_ids = _taken_back(store.database)
        self._said_today: defaultdict[bytes, set[str]] = defaultdict(set)
        self.last_id = 0
        self.catch_up()
        for (before,) in store.database.stream("SELECT before FROM versions WHERE before IS NOT NULL"):
            self._learn(Memory.from_json(json.loads(before)))

    def catch_up(self) -> None:
        """Learns what other processes have added meanwhile."""
        for memory in self._store.where("id > ? ORDER BY id", [self.last_id]):
            self._learn(memory)
            self.last_id = memory.id

    def holds(self, draft: Draft) -> bool:
        if not self._held.isdisjoint(_sought(draft)):
            return True
        if not draft.memory.when or any(draft.values.get(name) for name in ("uid", "ref", "said_at")):
            return False
        # "In two hours" has moved since an earlier run today, so the line is read as it was then.
        earlier_runs = self._said_today.get(fingerprint(draft.memory.text), set()) - {draft.memory.said_at}
        moments = (datetime.fromisoformat(then).astimezone(self._now.tzinfo) for then in earlier_runs)
        return any(not self._held.isdisjoint(_sought(draft_of(draft.values, then))) for then in moments)

    def claim_undone(self, draft: Draft) -> int | None:
        """The id of this line's memory, if `undo` took back the change that added it."""
        for key in _sought(draft):
            if (memory_id := self._undone.get(key)) in self._undone_ids:
                self._undone_ids.remove(memory_id)
                return memory_id
        return None

    def add(self, memory: Memory) -> None:
        self._held.update(_keys(memory))

    def _learn(self, memory: Memory) -> None:
        if memory.kind == "note" and memory.source:
            return
        if memory.id in self._undone_ids:
            self._undone.update(dict.fromkeys(_keys(memory), memory.id))
            return
        self.add(memory)
        if memory.when and not memory.ref and memory.said_at.startswith(str(self._now.date())):
            self._said_today[fingerprint(memory.text)].add(memory.said_at)


def _taken_back(database: Database) -> set[int]:
    """The memories that are forgotten only because every change to them was undone."""
    rows = database.stream(
        """SELECT id FROM memories WHERE status = 'forgotten' AND NOT EXISTS (
               SELECT 1 FROM versions JOIN changes ON changes.id = change_id
               WHERE memory_id = memories.id AND NOT undone AND action != 'undo')"""
    )
    return {row[0] for row in rows}


def _keys(memory: Memory) -> list[bytes]:
    """By uid; then by ref and text or, with no ref, by text and date, without and with when it was said."""
    words = fingerprint(memory.text)
    if memory.ref:
        return [_digest(memory.uid), _digest(memory.ref, words)]
    same = (words, memory.when, memory.until, memory.repeats, memory.speaker, memory.thread)
    said = memory.said_at if memory.speaker or memory.thread else None if memory.when else memory.said_at[:10]
    return [_digest(memory.uid), _digest(*same), _digest(*same, said)]


def _sought(draft: Draft) -> list[bytes]:
    keys = _keys(draft.memory)
    if draft.memory.ref:
        return keys
    if draft.values.get("uid"):
        return keys[:1]
    return [keys[2] if draft.values.get("said_at") else keys[1]]


def _digest(*parts: object) -> bytes:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).digest()
