"""Which lines a profile already holds, in whatever state, so that nothing is imported twice."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from assistant.core.memory import Memory, fingerprint
from assistant.files.transfer.entries import digest
from assistant.files.transfer.fields import Draft, draft_of
from assistant.store.memories import Store
from assistant.store.sources.imports import Imports
from assistant.store.structure import indexing


class Known:
    """Keeps digests in memory: a dry run needs them, and a thousand "thanks" share one fingerprint."""

    def __init__(self, store: Store, now: datetime) -> None:
        self._imports = Imports(store)
        self._now = now
        self._held: set[str] = set()
        self._copies: Counter[str] = Counter()
        self._lines: Counter[str] = Counter()
        self._undone: dict[str, int] = {}
        self._undone_ids = self._imports.taken_back()
        self._said_today: defaultdict[bytes, set[str]] = defaultdict(set)
        self.last_id = 0
        self.catch_up()
        for version in self._imports.overwritten():
            self._learn(version)

    def catch_up(self) -> None:
        """Learns what other processes have added meanwhile."""
        for memory in self._imports.memories_after(self.last_id):
            self._learn(memory)
            if memory.amounts and memory.id not in self._undone_ids:
                self._copies.update(_keys(memory)[1:])
            self.last_id = memory.id

    def holds(self, draft: Draft) -> bool:
        sought = _sought(draft)
        if not (draft.memory.ref or draft.values.get("uid")):
            self._lines[sought[0]] += 1
            # The same payment twice in a file is two payments.
            if self._lines[sought[0]] > max(self._copies[sought[0]], 1) and _is_a_payment(draft.memory):
                return False
        if not self._held.isdisjoint(sought):
            return True
        if not draft.memory.when or any(draft.values.get(name) for name in ("uid", "ref", "said_at")):
            return False
        # "In two hours" has moved since an earlier run today, so the line is read as it was then.
        earlier_runs = self._said_today.get(fingerprint(draft.memory.text), set()) - {draft.memory.said_at}
        moments = (datetime.fromisoformat(then).astimezone(self._now.tzinfo) for then in earlier_runs)
        return any(not self._held.isdisjoint(_sought(draft_of(draft.values, then))) for then in moments)

    def held_before(self, draft: Draft) -> bool:
        """Whether the same words with the same date came here in some other way."""
        return _keys(draft.memory)[1] in self._held

    def claim_id(self, memory_id: int | None) -> bool:
        """Whether `undo` took back the change that added the memory. It is true only once."""
        is_undone = memory_id in self._undone_ids
        self._undone_ids -= {memory_id}
        return is_undone

    def claim_undone(self, draft: Draft) -> int | None:
        """The id of this line's memory, if `undo` took back the change that added it."""
        for key in _sought(draft):
            if self.claim_id(memory_id := self._undone.get(key)):
                return memory_id
        return None

    def add(self, memory: Memory, earlier: Sequence[Memory] = ()) -> None:
        self._held.update(key for version in (memory, *earlier) for key in _keys(version))

    def _learn(self, memory: Memory) -> None:
        if memory.kind == "note" and memory.source:
            return
        if memory.id in self._undone_ids:
            self._undone.update(dict.fromkeys(_keys(memory), memory.id))
            return
        self.add(memory)
        if memory.when and not memory.ref and memory.said_at.startswith(str(self._now.date())):
            self._said_today[fingerprint(memory.text)].add(memory.said_at)


def _is_a_payment(memory: Memory) -> bool:
    return any(each.flow not in ("measured", "counted") for each in indexing.structured(memory).amounts)


def _keys(memory: Memory) -> list[str]:
    """By uid; then by ref and text or, with no ref, by text and date, without and with when it was said."""
    words = fingerprint(memory.text)
    if memory.ref:
        return [digest(memory.uid), digest(memory.ref, words)]
    listed = memory.list if memory.kind == "item" else None
    same = (words, memory.when, memory.until, memory.repeats, memory.speaker, memory.thread, listed)
    said = memory.said_at if memory.speaker or memory.thread else None if memory.when else memory.said_at[:10]
    return [digest(memory.uid), digest(*same), digest(*same, said)]


def _sought(draft: Draft) -> list[str]:
    keys = _keys(draft.memory)
    if draft.memory.ref:
        return keys
    if draft.values.get("uid"):
        return keys[:1]
    return [keys[2] if draft.values.get("said_at") else keys[1]]
