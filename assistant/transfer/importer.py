"""Stores entries in short transactions that together make one change."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from assistant.catalogue import Phrase
from assistant.errors import InputError
from assistant.memory import Memory, Status
from assistant.store.memories import Store
from assistant.transfer.entries import Entry, meaning
from assistant.transfer.fields import Draft, draft_of
from assistant.transfer.known import Known

MAX_FAULTS_KEPT = 1000

# A batch is checked without the write lock and stored with it, so others can write in between.
_BATCH_LINES = 500
_BATCH_CHARACTERS = 300_000
_MAX_IGNORED_KEPT = 20


@dataclass
class Tally:
    """`ignored` names the fields that held something and mean nothing here."""

    added: int = 0
    known: int = 0
    skipped: int = 0
    failed: int = 0
    faults: list[Entry] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


class Importer:
    def __init__(self, store: Store, dry_run: bool = False) -> None:
        self.tally = Tally()
        self._store = store
        self._dry_run = dry_run
        self._now = store.clock()
        self._known = Known(store, self._now)
        self._last_old_id = self._known.last_id
        self._change: int | None = None

    def run(self, entries: Iterable[Entry]) -> Tally:
        """If it is interrupted, `tally.added` counts what is safely stored."""
        for batch in _batches(self._drafts(entries)):
            with nullcontext() if self._dry_run else self._store.database.transaction():
                self._known.catch_up()
                added = sum(self._take(draft) for draft in batch)
            self.tally.added += added
            self.tally.known += len(batch) - added
        return self.tally

    def _drafts(self, entries: Iterable[Entry]) -> Iterator[Draft]:
        for entry in entries:
            if entry.fault:
                self._fail(entry, entry.fault)
            elif not entry.values:
                self.tally.skipped += 1
            else:
                self._note_ignored(entry)
                try:
                    yield draft_of(entry.values, self._now)
                except InputError as error:
                    self._fail(entry, error.phrase)

    def _fail(self, entry: Entry, cause: Phrase) -> None:
        self.tally.failed += 1
        if len(self.tally.faults) < MAX_FAULTS_KEPT:
            self.tally.faults.append(replace(entry, values={}, fault=cause))

    def _note_ignored(self, entry: Entry) -> None:
        ignored = self.tally.ignored
        for name, value in entry.values.items():
            if value and meaning(name) != name and name not in ignored and len(ignored) < _MAX_IGNORED_KEPT:
                ignored.append(name)

    def _take(self, draft: Draft) -> bool:
        """Whether the line adds anything."""
        if self._known.holds(draft):
            return False
        undone = self._known.claim_undone(draft)
        for version in (draft.memory, *draft.earlier):
            self._known.add(version)
        if undone and draft.memory.status is Status.FORGOTTEN:
            return False
        if not self._dry_run:
            self._write(draft, undone)
        return True

    def _write(self, draft: Draft, undone: int | None) -> None:
        store, change = self._store, self._open_change()
        if old := store.many([undone]) if undone else None:
            store.update(replace(draft.memory, id=old[0].id, uid=old[0].uid), change)
        else:
            stored = store.insert(draft.memory, change, self._free_id(draft.memory.id))
            store.keep_earlier(stored, draft.earlier)
            self._known.last_id = stored.id
        self._retire_predecessor(draft.memory, change)

    def _retire_predecessor(self, memory: Memory, change: int) -> None:
        """A newer export may replace what an older one brought, which must then stop being current."""
        if memory.replaces and memory.status is not Status.FORGOTTEN:
            outdated = "uid = ? AND +status = 'active' AND +id <= ?"
            for old in list(self._store.where(outdated, [memory.replaces, self._last_old_id])):
                self._store.update(replace(old, status=Status.REPLACED), change)

    def _free_id(self, wanted: int) -> int | None:
        """Ids are never reused, so a line keeps its own only if the profile has not got that far."""
        if not wanted:
            return None
        highest = self._store.database.value("SELECT seq FROM sqlite_sequence WHERE name = 'memories'")
        return wanted if wanted > (highest or 0) else None

    def _open_change(self) -> int:
        """The import's change, or a new one if somebody undid it meanwhile."""
        is_open = self._store.database.value("SELECT NOT undone FROM changes WHERE id = ?", [self._change])
        if self._change is None or not is_open:
            self._change = self._store.begin_change("import")
        return self._change


def _batches(drafts: Iterable[Draft]) -> Iterator[list[Draft]]:
    batch: list[Draft] = []
    characters = 0
    for draft in drafts:
        batch.append(draft)
        characters += len(draft.memory.text)
        if len(batch) == _BATCH_LINES or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
